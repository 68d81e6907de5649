/* Linear elasticity at a point: the stress lambda div(u) I + mu (grad u + grad u^T) is the flux of each component. */
#define WEFT_PHYSICS elasticity
#define WEFT_PHYSICS_COMPONENTS 3
#define WEFT_PHYSICS_DIMENSION 3
#define WEFT_PHYSICS_MAX_DEGREE 3
#include <weft/physics.h>

WEFT_INLINE void weft_physics_point(weft_point *point) {
  const weft_real lambda = point->parameters[0], mu = point->parameters[1];
  weft_reals gradient[3][3];
  WEFT_UNROLL
  for (int i = 0; i < 3; i++) weft_point_gradient(point, i, gradient[i]);
  const weft_reals pressure = lambda * (gradient[0][0] + gradient[1][1] + gradient[2][2]);
  WEFT_UNROLL
  for (int i = 0; i < 3; i++) {
    weft_reals stress[3];
    WEFT_UNROLL
    for (int j = 0; j < 3; j++) stress[j] = mu * (gradient[i][j] + gradient[j][i]);
    stress[i] += pressure;
    weft_point_test_value(point, i, weft_broadcast(0));
    weft_point_test_gradient(point, i, stress);
  }
}

#include <weft/physics_kernel.h>
