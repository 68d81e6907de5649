/* The codelets of sparse matrices. */
#include "codelets/sparse/codelets.h"

WEFT_DEFINE_CODELET(sparse_rows, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(sparse_scale, .role = WEFT_COMPUTES);
