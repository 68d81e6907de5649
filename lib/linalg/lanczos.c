/* Estimates the largest eigenvalue of D^-1 A by Lanczos' method, in the inner product of D. The vectors are left
 * unnormalised, so that a step has one reduction. */
#include "codelets/smoother/codelets.h"
#include "lib/linalg/chebyshev.h"
#include "lib/linalg/operator.h"
#include "lib/linalg/vector.h"

#include <math.h>

/* Enough to find a lone eigenvalue that is a quarter above the rest, among some hundred million. */
enum { STEPS = 12 };

/* The method nears the largest eigenvalue from below, and the polynomial grows fast beyond its interval. */
static const double MARGIN = 1.1;

typedef struct {
  weft_chebyshev *c;
  weft_vector *other;
  weft_scalar *sums;
  int count;
  double alpha[STEPS], beta_squared[STEPS]; /* of the tridiagonal matrix */
} lanczos;

/* x . A x and x . D x, over all columns. */
static weft_status measure(const lanczos *l, weft_vector *x, double moments[2]) {
  const weft_chebyshev *c = l->c;
  WEFT_TRY(weft_operator_apply(c->op, x, c->image));
  WEFT_TRY(weft_smoother_submit(
      c->options.type, (weft_pointwise){.codelet = &weft_smoother_moments_codelet,
                                        .operands = {{c->inverse, STARPU_R}, {x, STARPU_R}, {c->image, STARPU_R}},
                                        .result = l->sums,
                                        .sums = 2}));
  double sums[2 * WEFT_MAX_BLOCK];
  WEFT_TRY(weft_scalar_get(l->sums, sums));
  moments[0] = moments[1] = 0;
  for (int i = 0; i < 2 * x->block; i++) moments[i / x->block] += sums[i];
  WEFT_CHECK(isfinite(moments[0] + moments[1]) && moments[1] >= 0, WEFT_ERROR_NUMERICAL,
             "Chebyshev iteration needs an operator that is finite and has a positive diagonal");
  return WEFT_OK;
}

static weft_status iterate(lanczos *l) {
  const weft_chebyshev *c = l->c;
  double before = INFINITY;
  for (int k = 0; k < STEPS; k++) {
    weft_vector *x = k % 2 ? l->other : c->spare, *previous = k % 2 ? c->spare : l->other;
    double moments[2];
    WEFT_TRY(measure(l, x, moments));
    if (moments[1] <= (k > 0 ? 1e-8 * before : 0)) break; /* the vectors span an invariant space */
    l->alpha[k] = moments[0] / moments[1];
    l->beta_squared[k] = moments[1] / before;
    before = moments[1];
    if (++l->count == STEPS) break;
    WEFT_TRY(weft_smoother_submit(
        c->options.type,
        (weft_pointwise){
            .codelet = &weft_smoother_lanczos_codelet,
            .operands = {{previous, STARPU_RW}, {c->inverse, STARPU_R}, {x, STARPU_R}, {c->image, STARPU_R}},
            .a = l->alpha[k],
            .b = l->beta_squared[k]}));
  }
  return WEFT_OK;
}

/* Whether bound - T has only positive pivots. */
static bool is_above_all(const lanczos *l, double bound) {
  double pivot = 1;
  for (int k = 0; k < l->count && pivot > 0; k++) pivot = bound - l->alpha[k] - l->beta_squared[k] / pivot;
  return pivot > 0;
}

/* The eigenvalues of D^-1 A have a mean of 1, so the largest is no less. */
static double bisect(const lanczos *l) {
  double low = 1, high = 2;
  while (isfinite(high) && !is_above_all(l, high)) high *= 2;
  for (int halving = 0; halving < 40; halving++) *(is_above_all(l, (low + high) / 2) ? &high : &low) = (low + high) / 2;
  return high;
}

weft_status weft_chebyshev_estimate(weft_chebyshev *chebyshev) {
  lanczos l = {chebyshev};
  weft_layout *layout = chebyshev->op->layout;
  weft_status status = weft_vector_create_typed(layout, chebyshev->spare->block, chebyshev->options.type, &l.other);
  if (status == WEFT_OK) status = weft_scalar_create(layout->context, 2 * chebyshev->spare->block, &l.sums);
  if (status == WEFT_OK) status = iterate(&l);
  chebyshev->options.largest = MARGIN * bisect(&l);
  weft_scalar_destroy(l.sums);
  weft_vector_destroy(l.other);
  return status;
}
