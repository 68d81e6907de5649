/* Distributed sparse matrices, of doubles, floats or complex numbers. */
#ifndef WEFT_MATRIX_H
#define WEFT_MATRIX_H

#include <weft/operator.h>

WEFT_BEGIN_API

typedef struct weft_matrix weft_matrix;

/** A rank's rows, which follow those of the lower ranks. Columns may come in any order; repeats are summed. */
typedef struct {
  weft_global row_count;
  weft_global column_count; /**< How many entries of x this rank owns; all ranks' add up to the matrix's columns. */
  const weft_global *row_starts; /**< Row i has the entries `row_starts[i]` to `row_starts[i + 1] - 1`, from 0. */
  const weft_global *columns;
  const void *values;
  weft_type type;
} weft_csr;

/** Collective. Keeps none of the arrays. */
weft_status weft_matrix_create_csr(weft_context *context, const weft_csr *csr, weft_matrix **matrix);

/** Any entries of the matrix, on any rank. Repeats are summed, by rank and then in order. */
typedef struct {
  weft_global row_count, column_count; /**< Of the whole matrix. Both are divided evenly among the ranks. */
  weft_global count;
  const weft_global *rows, *columns;
  const void *values;
  weft_type type;
} weft_triplets;

/** Collective. Keeps none of the arrays. */
weft_status weft_matrix_create_triplets(weft_context *context, const weft_triplets *triplets, weft_matrix **matrix);

/** Waits for the matrix's tasks. Destroy the vectors of its layouts first. Collective. */
void weft_matrix_destroy(weft_matrix *matrix);

/** Replaces the values by as many, in the same order, as the matrix was made from. Graphs that use it keep working.
 *  Collective. Waits for the matrix's tasks. */
weft_status weft_matrix_set_values(weft_matrix *matrix, const void *values);

typedef struct {
  weft_global rows, columns;
  weft_global entries; /**< Distinct positions, stored zeros included. */
  weft_type type;
  weft_layout *row_layout;    /**< Of y in y = A x. */
  weft_layout *column_layout; /**< Of x. The same layout, if each rank has as many rows as columns. */
} weft_matrix_facts;

const weft_matrix_facts *weft_matrix_get_facts(const weft_matrix *matrix);

typedef enum { WEFT_AS_IS = 0, WEFT_TRANSPOSED, WEFT_CONJUGATE_TRANSPOSED } weft_orientation;

/* Products take vectors and views of the matrix's type, or complex ones of its precision, column by column. They may
 * change the ghosts of x and y, which must differ. A zero in the matrix, stored or not, ignores a NaN in x. They are
 * collective, submit tasks and return at once. But the first transposed one waits, to store the transpose, and so
 * cannot be recorded. */

/** y = A x. */
weft_status weft_matrix_multiply(weft_matrix *matrix, weft_orientation orientation, weft_vector *x, weft_vector *y);

/** y += A x. */
weft_status weft_matrix_multiply_add(weft_matrix *matrix, weft_orientation orientation, weft_vector *x, weft_vector *y);

/** y = a A x + b x + c z in one pass, for a matrix with one layout. z may be x or y, or NULL if c is 0. */
weft_status weft_matrix_combine(weft_matrix *matrix, double a, weft_vector *x, double b, double c, weft_vector *z,
                                weft_vector *y);

/** Multiplies every value by a number, whose imaginary part is 0 for a real matrix. Submits tasks and returns at once.
 */
weft_status weft_matrix_scale(weft_matrix *matrix, double real, double imaginary);

typedef enum { WEFT_NORM_L1, WEFT_NORM_LINFTY, WEFT_NORM_FROBENIUS } weft_norm;

/** The largest sum of |a_ij| in a column, or in a row; or the root of the sum of all |a_ij|^2. Collective. Waits. */
weft_status weft_matrix_norm(weft_matrix *matrix, weft_norm norm, double *value);

/** Writes the diagonal of a matrix with one layout to each column of a vector of its type, or of doubles. Those get a
 *  complex one's real part in the even columns and its imaginary part in the odd ones. Submits tasks and returns at
 * once. */
weft_status weft_matrix_diagonal(weft_matrix *matrix, weft_vector *diagonal);

/** A matrix with one layout, for solvers. It must outlive the operator. After its values change, call
 *  weft_operator_changed(). Collective. */
weft_status weft_matrix_create_operator(weft_matrix *matrix, weft_operator **op);

WEFT_END_API
#endif
