/* The physics of a M + b K with constant factors, which are its parameters. */
#ifndef WEFT_FORM_HELMHOLTZ_H
#define WEFT_FORM_HELMHOLTZ_H

#define WEFT_PHYSICS_BY_KIND 1
#define WEFT_PHYSICS_SKIPS_VALUES(parameters) ((parameters)[0] == 0)
#include "codelets/element/point.h"

WEFT_INLINE void weft_physics_point(weft_point *point) {
  weft_point_test_value(point, 0, point->parameters[0] * weft_point_value(point, 0));
  weft_point_diffuse(point, 0, weft_broadcast(point->parameters[1]));
}

#endif
