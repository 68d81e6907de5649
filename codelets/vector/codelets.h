/* Arithmetic on vectors. Arguments are weft_pointwise_arguments; buffers are listed beside each. */
#ifndef WEFT_CODELETS_VECTOR_H
#define WEFT_CODELETS_VECTOR_H

#include "codelets/common/codelet.h"
#include "codelets/common/pointwise.h"

WEFT_DECLARE_CODELET(vector_set);        /* y = a */
WEFT_DECLARE_CODELET(vector_copy);       /* x, y: y = x */
WEFT_DECLARE_CODELET(vector_combine);    /* x, y, z, and w unless c is 0: z = a x + b y + c w */
WEFT_DECLARE_CODELET(vector_add_scaled); /* x, y, wrapped numbers s: y += a s x */
WEFT_DECLARE_CODELET(vector_multiply);   /* x, y, z: z = x y */
WEFT_DECLARE_CODELET(vector_divide);     /* x, y, z: z = x / y */
WEFT_DECLARE_CODELET(vector_dot);        /* x, y, results */
WEFT_DECLARE_CODELET(vector_sum);        /* x, results */
WEFT_DECLARE_CODELET(vector_min);        /* x, results */
WEFT_DECLARE_CODELET(vector_max);        /* x, results */

#endif
