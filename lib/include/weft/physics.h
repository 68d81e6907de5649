/* What an application's integrand is written with, once for CPUs and GPUs. Its file defines these macros, includes this
 * header, defines WEFT_INLINE void weft_physics_point(weft_point *point), and ends with <weft/physics_kernel.h>.
 *
 *   WEFT_PHYSICS               a name
 *   WEFT_PHYSICS_COMPONENTS    optional: the columns that it couples. Default: 1.
 *   WEFT_PHYSICS_COEFFICIENTS  optional: the numbers that the form gives it at each point
 *   WEFT_PHYSICS_DIMENSION     optional: the only one to compile
 *   WEFT_PHYSICS_MAX_DEGREE    optional: the highest to compile
 *   WEFT_SINGLE                optional: compute in floats
 *
 * The function sees the point's `dimension`, `parameters`, `coefficients` and `map.position`. For each component it
 * reads the trial function u, in which it must be linear, and then sets both terms of the test function v:
 *
 *   weft_point_value(point, component)                 returns u
 *   weft_point_gradient(point, component, gradient)    gives grad u, in three weft_reals
 *   weft_point_test_value(point, component, factor)    the integrand gets factor v
 *   weft_point_test_gradient(point, component, flux)   and flux . grad v
 *   weft_point_diffuse(point, component, factor)       or else factor grad u . grad v
 *
 * <weft.h> leaves this header out. */
#if defined(WEFT_PHYSICS) && !defined(WEFT_PHYSICS_H)
#define WEFT_PHYSICS_H

#include "codelets/element/point.h"

#endif
