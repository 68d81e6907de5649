/* The codelets of finite element operators. */
#include "codelets/form/codelets.h"

WEFT_DEFINE_CODELET(form_cells, .role = WEFT_COMPUTES);
