/* The codelet that folds results. */
#include "codelets/reduce/codelets.h"

WEFT_DEFINE_CODELET(reduce_fold, .role = WEFT_COMPUTES);
