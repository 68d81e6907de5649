/* The codelets of conjugate gradients. */
#include "codelets/cg/codelets.h"

WEFT_DEFINE_CODELET(cg_start, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(cg_direction, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(cg_residual, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(cg_products, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(cg_finish, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(cg_decide, .role = WEFT_COMPUTES);
