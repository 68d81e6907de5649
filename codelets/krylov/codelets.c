/* The codelets of the Krylov solvers. */
#include "codelets/krylov/codelets.h"

WEFT_DEFINE_CODELET(krylov_decide, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(krylov_invert, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(krylov_mask, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(krylov_load, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(krylov_residual, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(krylov_dots, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(krylov_unload, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(cg_direction, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(cg_residual, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(cg_close, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(bicgstab_direction, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(bicgstab_half, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(bicgstab_update, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(gmres_extend, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(gmres_project, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(gmres_update, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(gmres_close, .role = WEFT_COMPUTES);
