/* The codelets that write scalars. */
#include "codelets/reduce/codelets.h"

WEFT_DEFINE_CODELET(reduce_fold, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(reduce_set, .role = WEFT_COMPUTES);
