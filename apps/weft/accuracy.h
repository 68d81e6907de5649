/* How far the solution of a linear system may be from the truth, which its residual does not tell. */
#ifndef WEFT_APP_ACCURACY_H
#define WEFT_APP_ACCURACY_H

#include <weft/operator.h>

/* Both take vectors of doubles, real or complex, on a matrix's layout. They are collective, and wait. */

/* The largest number of a column of `change` over that of x, in the worst column. Infinite for a NaN. */
weft_status relative_size(weft_vector *change, weft_vector *x, double *size);

/* The relative size of the change in x that its residual and the rounding of the operator's entries can cause. */
weft_status estimate_error(weft_operator *op, weft_operator *inverse, weft_vector *b, weft_vector *x, double *error);

#endif
