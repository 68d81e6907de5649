/* The codelets of vector arithmetic. */
#include "codelets/vector/codelets.h"

WEFT_DEFINE_CODELET(vector_set, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(vector_copy, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(vector_combine, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(vector_add_scaled, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(vector_multiply, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(vector_divide, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(vector_dot, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(vector_sum, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(vector_min, .role = WEFT_COMPUTES);
WEFT_DEFINE_CODELET(vector_max, .role = WEFT_COMPUTES);
