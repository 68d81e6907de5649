/* Chebyshev iteration: a preconditioner and a smoother that needs no inner products. */
#ifndef WEFT_CHEBYSHEV_H
#define WEFT_CHEBYSHEV_H

#include <weft/operator.h>

WEFT_BEGIN_API

/** For a symmetric positive definite operator A with a diagonal D. It multiplies the error by the polynomial in
 *  D^-1 A of a given degree that is smallest on the eigenvalues from `largest` / `range` to `largest`. */
typedef struct weft_chebyshev weft_chebyshev;

typedef struct {
  int degree;     /**< Default 4. Each costs one apply, except the first from x = 0. */
  double largest; /**< A bound on the eigenvalues of D^-1 A. Default: an estimate by Lanczos' method, with a margin. */
  double range;   /**< Above 1. Default: 1 + the square of the degree. */
  weft_type type; /**< Of the vectors: WEFT_FLOAT, if the operator takes that. Default: the operator's own. */
} weft_chebyshev_options;

/** For vectors of `block` columns. `options` may be NULL. Collective. Waits. `op` must outlive it; after
 *  weft_operator_changed() it refuses to run, and must be made again. */
weft_status weft_chebyshev_create(weft_operator *op, int block, const weft_chebyshev_options *options,
                                  weft_chebyshev **chebyshev);

/** Waits for its tasks. Collective. */
void weft_chebyshev_destroy(weft_chebyshev *chebyshev);

/** Improves x as a solution of A x = b. Collective. Submits tasks and returns at once. */
weft_status weft_chebyshev_smooth(weft_chebyshev *chebyshev, weft_vector *b, weft_vector *x);

/** The operator that smooths from x = 0: a solver's `approximate_inverse`. Belongs to `chebyshev`. */
weft_operator *weft_chebyshev_operator(const weft_chebyshev *chebyshev);

/** The options with their defaults filled in, the estimate included. */
const weft_chebyshev_options *weft_chebyshev_get_options(const weft_chebyshev *chebyshev);

WEFT_END_API
#endif
