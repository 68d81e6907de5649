/* Robertson's three reactions, with their Jacobian: A -> B, B + B -> B + C, B + C -> A + C. */
#include <weft/lanes.h>

#define SLOW 0.04
#define FAST 3e7
#define MEDIUM 1e4

WEFT_INLINE void slope(weft_point at) {
  if (!weft_single(at.team)) return; /* too little work to share */
  const weft_simd a = weft_unknown(at, 0), b = weft_unknown(at, 1), c = weft_unknown(at, 2);
  const weft_simd a_lost = SLOW * a - MEDIUM * b * c, c_made = FAST * b * b;
  weft_set_slope(at, 0, -a_lost);
  weft_set_slope(at, 1, a_lost - c_made);
  weft_set_slope(at, 2, c_made);
}

WEFT_INLINE void jacobian(weft_point at) {
  if (!weft_single(at.team)) return;
  const weft_simd b = weft_unknown(at, 1), c = weft_unknown(at, 2);
  weft_set_derivative(at, 0, 0, weft_splat(-SLOW));
  weft_set_derivative(at, 0, 1, MEDIUM * c);
  weft_set_derivative(at, 0, 2, MEDIUM * b);
  weft_set_derivative(at, 1, 0, weft_splat(SLOW));
  weft_set_derivative(at, 1, 1, -MEDIUM * c - 2 * FAST * b);
  weft_set_derivative(at, 1, 2, -MEDIUM * b);
  weft_set_derivative(at, 2, 1, 2 * FAST * b);
}

#define WEFT_KERNEL robertson
#define WEFT_KERNEL_UNKNOWNS 3
#define WEFT_KERNEL_SLOPE slope
#define WEFT_KERNEL_JACOBIAN jacobian
#include <weft/kernel.h>
