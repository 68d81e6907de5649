/* The codelets of collectives. */
#include "codelets/collective/codelets.h"

WEFT_DEFINE_CODELET(collective_copy, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(collective_fold, .role = WEFT_COMPUTES);
