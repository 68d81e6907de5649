/* What a physics sees at a quadrature point.
 *
 * A physics is a file that defines some of the macros below, includes this file, and defines
 *
 *   WEFT_INLINE void weft_physics_point(weft_point *point);
 *
 * For each component that function reads the trial function u, and then sets both what multiplies the test function v
 * and what multiplies its gradient. It must be linear in u. Then kernel.h makes kernels of it. */
#ifndef WEFT_ELEMENT_POINT_H
#define WEFT_ELEMENT_POINT_H

#include "codelets/element/mapping.h"

#ifndef WEFT_PHYSICS_COMPONENTS /* columns that it couples */
#define WEFT_PHYSICS_COMPONENTS 1
#endif
#ifndef WEFT_PHYSICS_COEFFICIENTS /* numbers that the form gives it at each point */
#define WEFT_PHYSICS_COEFFICIENTS 0
#endif
#ifndef WEFT_PHYSICS_DIMENSION /* the only one to compile, or 0 for both */
#define WEFT_PHYSICS_DIMENSION 0
#endif
#ifndef WEFT_PHYSICS_MAX_DEGREE /* the highest to compile */
#define WEFT_PHYSICS_MAX_DEGREE 8
#endif

typedef struct {
  int dimension;
  const weft_real *parameters;
  weft_reals coefficients[WEFT_PHYSICS_COEFFICIENTS + 1];
  weft_map_point map; /* map.position is the point */

  /* For the functions below. */
  weft_real weight;
  weft_reals value[WEFT_PHYSICS_COMPONENTS];
  weft_reals slope[WEFT_PHYSICS_COMPONENTS][3]; /* in the reference cell */
} weft_point;

WEFT_INLINE weft_reals weft_point_value(const weft_point *point, int component) { return point->value[component]; }

/* out = factor A in, where A is the adjugate or its transpose. `out` may be `in`. The loops have fixed bounds: nvcc
 * keeps the point in registers only if it can unroll them before it knows the point's dimension. */
WEFT_INLINE void weft_point_transform(const weft_point *point, bool transposed, weft_reals factor, const weft_reals *in,
                                      weft_reals *out) {
  weft_reals sum[3] = {weft_broadcast(0), weft_broadcast(0), weft_broadcast(0)};
  WEFT_UNROLL
  for (int n = 0; n < 9; n++) {
    const int to = n / 3, from = n % 3;
    if (to < point->dimension && from < point->dimension)
      sum[to] = weft_sum_term(from, transposed ? point->map.adjugate[from][to] : point->map.adjugate[to][from],
                              in[from], sum[to]);
  }
  WEFT_UNROLL
  for (int to = 0; to < 3; to++)
    if (to < point->dimension) out[to] = factor * sum[to];
}

/* Its third entry is 0 in 2D. */
WEFT_INLINE void weft_point_gradient(const weft_point *point, int component, weft_reals gradient[3]) {
  gradient[2] = weft_broadcast(0);
  weft_point_transform(point, true, weft_reciprocal(point->map.determinant), point->slope[component], gradient);
}

/* The integrand gets `factor` v. This replaces the component's value. */
WEFT_INLINE void weft_point_test_value(weft_point *point, int component, weft_reals factor) {
  point->value[component] = factor * (point->weight * point->map.determinant);
}

/* The integrand gets `flux` . grad v. This replaces the component's gradient. */
WEFT_INLINE void weft_point_test_gradient(weft_point *point, int component, const weft_reals flux[3]) {
  weft_point_transform(point, false, weft_broadcast(point->weight), flux, point->slope[component]);
}

/* weft_point_test_gradient() of `factor` times the gradient, in fewer operations. */
WEFT_INLINE void weft_point_diffuse(weft_point *point, int component, weft_reals factor) {
  weft_reals *slope = point->slope[component];
  weft_point_transform(point, true, weft_broadcast(1), slope, slope);
  weft_point_transform(point, false, factor * point->weight * weft_reciprocal(point->map.determinant), slope, slope);
}

#endif
