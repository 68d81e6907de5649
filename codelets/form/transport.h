/* The physics of a u v + b grad u . grad v + (w . grad u) v, with {a, b, w} given at each point. */
#ifndef WEFT_FORM_TRANSPORT_H
#define WEFT_FORM_TRANSPORT_H

#define WEFT_PHYSICS_COEFFICIENTS 5 /* WEFT_TRANSPORT_COEFFICIENTS */
#include "codelets/element/point.h"

WEFT_INLINE void weft_physics_point(weft_point *point) {
  const weft_reals *given = point->coefficients;
  weft_reals gradient[3], source = given[0] * weft_point_value(point, 0);
  weft_point_gradient(point, 0, gradient);
  WEFT_UNROLL
  for (int d = 0; d < 3; d++) {
    source = weft_product_add(given[2 + d], gradient[d], source);
    gradient[d] *= given[1];
  }
  weft_point_test_value(point, 0, source);
  weft_point_test_gradient(point, 0, gradient);
}

#endif
