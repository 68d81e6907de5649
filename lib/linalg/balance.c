/* Whether an operator's rows differ so much in size that the large ones hide the others in |b - A x|, as those of a
 * penalty or of another unit do, and the weights that even them out. */
#include "codelets/vector/codelets.h"
#include "lib/linalg/operator.h"
#include "lib/linalg/solver.h"
#include "lib/linalg/vector.h"

#include <math.h>

static weft_status find_diagonal(const weft_solver *solver, weft_vector *diagonal) {
  const weft_known_diagonal known = solver->inverse ? solver->inverse->known : (weft_known_diagonal){0};
  if (known.op != solver->op || known.version != solver->op->version || known.inverse->block != diagonal->block)
    return weft_operator_diagonal(solver->op, diagonal);
  WEFT_TRY(weft_pointwise_submit(&(weft_pointwise){.call = "weft_solver_create",
                                                   .codelet = &weft_vector_copy_codelet,
                                                   .operands = {{known.inverse, STARPU_R}, {diagonal, STARPU_W}},
                                                   .any_vectors = true,
                                                   .mixed = true}));
  return weft_solver_invert(diagonal, diagonal);
}

/* Without a matrix, the diagonal stands for the row. Empty and fixed rows get 0. */
static weft_status find_sizes(const weft_solver *solver, weft_vector *sizes) {
  weft_operator *op = solver->op;
  WEFT_TRY(op->row_sizes ? op->row_sizes(op->data, sizes) : find_diagonal(solver, sizes));
  return solver->is_free ? weft_vector_multiply(solver->is_free, sizes, sizes) : WEFT_OK;
}

weft_status weft_solver_invert(weft_vector *x, weft_vector *y) {
  return weft_pointwise_submit(&(weft_pointwise){.call = "weft_solver_solve",
                                                 .codelet = &weft_krylov_invert_codelet,
                                                 .operands = {{x, STARPU_R}, {y, STARPU_W}},
                                                 .any_vectors = true});
}

/* In magnitude. */
static weft_status find_largest(weft_vector *v, weft_scalar *maxima, double *largest) {
  double values[WEFT_MAX_BLOCK];
  *largest = 0;
  for (int sign = -1; sign <= 1; sign += 2) {
    WEFT_TRY(sign < 0 ? weft_vector_min(v, maxima) : weft_vector_max(v, maxima));
    WEFT_TRY(weft_scalar_get(maxima, values));
    for (int column = 0; column < v->block; column++) *largest = fmax(*largest, sign * values[column]);
  }
  return WEFT_OK;
}

/* The largest size over the smallest that is not 0. */
static weft_status find_spread(const weft_solver *solver, weft_vector *sizes, weft_vector *inverses,
                               weft_scalar *maxima, double *spread) {
  double largest = 0, largest_inverse = 0;
  WEFT_TRY(find_sizes(solver, sizes));
  WEFT_TRY(find_largest(sizes, maxima, &largest));
  WEFT_TRY(weft_solver_invert(sizes, inverses));
  WEFT_TRY(weft_vector_multiply(inverses, sizes, sizes)); /* 1, or 0 */
  WEFT_TRY(weft_vector_multiply(inverses, sizes, sizes));
  WEFT_TRY(find_largest(sizes, maxima, &largest_inverse));
  *spread = isfinite(largest + largest_inverse) ? largest * largest_inverse : 0;
  return WEFT_OK;
}

/* An absolute tolerance has the units of b, so the application has chosen the norm. */
weft_status weft_solver_needs_balance(const weft_solver *solver, bool *needs) {
  const weft_operator *op = solver->op;
  const bool is_complex = weft_type_is_complex(op->methods.type);
  const bool trusts_diagonal = solver->options.method == WEFT_METHOD_CG || solver->variant & WEFT_KRYLOV_JACOBI;
  const bool has_sizes = op->row_sizes || (op->methods.diagonal && trusts_diagonal && !is_complex);
  *needs = false;
  if (!has_sizes || solver->weights || solver->options.absolute_tolerance > 0) return WEFT_OK;
  const int block = op->row_sizes ? 1 : solver->block;
  const weft_type type = is_complex ? WEFT_DOUBLE : op->methods.type;
  weft_vector *sizes = NULL, *inverses = NULL;
  weft_scalar *maxima = NULL;
  double spread = 0;
  weft_status status = weft_vector_create_typed(op->layout, block, type, &sizes);
  if (status == WEFT_OK) status = weft_vector_create_typed(op->layout, block, type, &inverses);
  if (status == WEFT_OK) status = weft_scalar_create(solver->context, block, &maxima);
  if (status == WEFT_OK) status = find_spread(solver, sizes, inverses, maxima, &spread);
  weft_scalar_destroy(maxima);
  weft_vector_destroy(inverses);
  weft_vector_destroy(sizes);
  *needs = spread > (weft_type_is_single(op->methods.type) ? 1e3 : 1e5);
  return weft_agree(solver->context, status);
}

/* A complex vector gets each size in both parts. That common factor of 1 + i changes no relative residual. */
weft_status weft_solver_find_weights(weft_solver *solver) {
  WEFT_TRY(find_sizes(solver, solver->q));
  return weft_solver_invert(solver->q, solver->weights);
}

weft_status weft_solver_weigh(const weft_solver *solver, weft_vector *v) {
  return solver->weights ? weft_vector_multiply(solver->weights, v, v) : WEFT_OK;
}
