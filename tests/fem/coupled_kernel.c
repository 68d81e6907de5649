/* A physics in which every value and derivative of two components meets every other, with no symmetry. */
#define WEFT_PHYSICS coupled
#define WEFT_PHYSICS_COMPONENTS 2
#define WEFT_PHYSICS_MAX_DEGREE 2
#define WEFT_PHYSICS_DIMENSION 3
#include "codelets/element/point.h"

WEFT_INLINE void weft_physics_point(weft_point *point) {
  const weft_reals u[2] = {weft_point_value(point, 0), weft_point_value(point, 1)};
  weft_reals gradient[2][3];
  for (int c = 0; c < 2; c++) weft_point_gradient(point, c, gradient[c]);
  for (int c = 0; c < 2; c++) {
    const weft_reals *own = gradient[c], *other = gradient[1 - c];
    const weft_reals flux[3] = {own[0] + 0.3 * own[1] + 0.2 * u[c], own[1] + 0.1 * own[2] + 0.4 * other[0],
                                (2.0 + c) * own[2] + point->map.position[1] * own[0]};
    weft_point_test_value(point, c, u[c] + (0.5 + c) * u[1 - c] + 0.7 * own[1] - other[2]);
    weft_point_test_gradient(point, c, flux);
  }
}

#include "codelets/element/kernel.h"
