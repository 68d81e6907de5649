/* The physics of doc/finite-elements.md, for the one kind of cell that the test uses. */
#define WEFT_PHYSICS_DIMENSION 2
#undef WEFT_PHYSICS_MAX_DEGREE
#define WEFT_PHYSICS_MAX_DEGREE 1

#define WEFT_PHYSICS layered
#include <weft/physics.h>

WEFT_INLINE void weft_physics_point(weft_point *point) {
  weft_reals gradient[3];
  weft_point_gradient(point, 0, gradient);
  gradient[0] *= point->parameters[0]; /* conducts better along x */
  weft_point_test_value(point, 0, weft_broadcast(0));
  weft_point_test_gradient(point, 0, gradient);
}

#include <weft/physics_kernel.h>
