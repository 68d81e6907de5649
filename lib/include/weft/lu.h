/* The inverse of a sparse matrix by LU factors, for systems that iteration alone does not solve. Rank 0 holds the whole
 * matrix and its factors, on the host, so it suits up to some hundred thousand rows. It needs WEFT_HAVE_KLU. */
#ifndef WEFT_LU_H
#define WEFT_LU_H

#include <weft/matrix.h>

WEFT_BEGIN_API

/** Factors a square matrix of doubles, real or complex, as it is now. The operator waits when it
 *  is applied, and is meant for a solver's `approximate_inverse`. The matrix must outlive it. Collective. Waits.
 *
 *  The status is WEFT_ERROR_NUMERICAL for a matrix that is found singular, and WEFT_ERROR_MEMORY if the factors are
 *  expected to take over `most_operations`, or over a quarter of the node's memory. */
weft_status weft_lu_create(weft_matrix *matrix, double most_operations, weft_operator **inverse);

WEFT_END_API
#endif
