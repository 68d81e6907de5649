/* Noble's model of a Purkinje fibre of the heart, in mV and ms. Its Jacobian is left to finite differences.
 * The unknowns are the voltage and the gates m, h and n; a cell's parameter is its leak conductance in mS/cm^2. */
#include <weft/lanes.h>

/* x / (e^x - 1), which is 0 / 0 at zero. Cells take no branches of their own: they select. */
WEFT_INLINE weft_simd ramp(weft_simd x) {
  return weft_select(weft_abs(x) < 1e-3, 1 - x / 2 + x * x / 12, x / (weft_exp(x) - 1));
}

WEFT_INLINE weft_simd voltage_slope(weft_point at) {
  const weft_simd v = weft_unknown(at, 0), m = weft_unknown(at, 1), h = weft_unknown(at, 2), n = weft_unknown(at, 3);
  const weft_simd sodium = 400 * m * m * m * h + 0.14;
  const weft_simd potassium = 1.2 * weft_exp((-v - 90) / 50) + 0.015 * weft_exp((v + 90) / 60) + 1.2 * n * n * n * n;
  return (sodium * (40 - v) - potassium * (v + 100) - weft_parameter(at, 0) * (v + 60)) / 12;
}

WEFT_INLINE weft_simd gate_slope(weft_point at, int gate) {
  const weft_simd v = weft_unknown(at, 0), open = weft_unknown(at, gate);
  if (gate == 1) return 1.5 * ramp((-v - 48) / 15) * (1 - open) - 0.6 * ramp((v + 8) / 5) * open;
  if (gate == 2) return 0.17 * weft_exp((-v - 90) / 20) * (1 - open) - open / (1 + weft_exp((-v - 42) / 10));
  return 0.001 * ramp((-v - 50) / 10) * (1 - open) - 0.002 * weft_exp((-v - 90) / 80) * open;
}

/* The lanes of a team share the four equations. */
WEFT_INLINE void slope(weft_point at) {
  WEFT_FOR_EACH (at.team, i, 4) weft_set_slope(at, i, i == 0 ? voltage_slope(at) : gate_slope(at, i));
}

#define WEFT_KERNEL heart
#define WEFT_KERNEL_UNKNOWNS 4
#define WEFT_KERNEL_PARAMETERS 1
#define WEFT_KERNEL_SLOPE slope
#include <weft/kernel.h>
