/* A species' thermodynamic functions. */
#ifndef WEFT_CHEMISTRY_THERMO_H
#define WEFT_CHEMISTRY_THERMO_H

#include "codelets/chemistry/plan.h"
#include "codelets/lanes/math.h"

typedef struct {
  weft_simd value, inverse, log; /* T, 1 / T, log2 T */
} gas_temperature;

WEFT_INLINE gas_temperature temperature_of(weft_simd value) {
  const gas_temperature temperature = {value, 1 / value, weft_log2(value)};
  return temperature;
}

typedef struct {
  weft_simd capacity, capacity_slope; /* cp/R, and T times its derivative */
  weft_simd enthalpy, entropy;        /* h/RT, s/R */
} species_thermo;

/* Outside its ranges a polynomial is extrapolated. Inlining drops the results that a caller does not use. */
WEFT_INLINE species_thermo thermo_of(const weft_thermo_range *ranges, int range_count, bool inverse_powers,
                                     gas_temperature temperature) {
  const weft_simd t = temperature.value, ln = temperature.log * WEFT_LN2;
  weft_simd a[9];
  WEFT_UNROLL
  for (int i = 0; i < 9; i++) a[i] = weft_splat(ranges->a[i]);
  for (int r = 1; r < range_count; r++) {
    const weft_mask above = t > ranges[r].above;
    WEFT_UNROLL
    for (int i = 0; i < 9; i++) a[i] = weft_select(above, weft_splat(ranges[r].a[i]), a[i]);
  }
  const weft_simd square = t * t;
  const weft_simd p1 = a[3] * t, p2 = a[4] * square, p3 = a[5] * (square * t), p4 = a[6] * (square * square);
  species_thermo s;
  s.capacity = (a[2] + p1) + (p2 + (p3 + p4));
  s.capacity_slope = weft_scale_add(4, p4, weft_scale_add(3, p3, weft_scale_add(2, p2, p1)));
  s.enthalpy =
      weft_scale_add(0.2, p4, weft_scale_add(0.25, p3, weft_scale_add(1.0 / 3, p2, weft_scale_add(0.5, p1, a[2]))));
  s.enthalpy = weft_fma(a[7], temperature.inverse, s.enthalpy);
  s.entropy = weft_scale_add(0.25, p4, weft_scale_add(1.0 / 3, p3, weft_scale_add(0.5, p2, p1 + a[8])));
  s.entropy = weft_fma(a[2], ln, s.entropy);
  if (inverse_powers) {
    const weft_simd m1 = a[1] * temperature.inverse, m2 = a[0] * (temperature.inverse * temperature.inverse);
    s.capacity += m1 + m2;
    s.capacity_slope -= weft_scale_add(2, m2, m1);
    s.enthalpy += weft_fma(m1, ln, -m2);
    s.entropy -= weft_scale_add(0.5, m2, m1);
  }
  return s;
}

WEFT_INLINE species_thermo plan_thermo(const weft_plan *plan, int species, gas_temperature temperature) {
  const weft_thermo_range *ranges = WEFT_PLAN_TABLE(weft_thermo_range, plan, ranges) + species * plan->range_count;
  if (plan->range_count == 2 && !plan->inverse_powers) return thermo_of(ranges, 2, false, temperature); /* NASA7 */
  return thermo_of(ranges, plan->range_count, true, temperature);
}

#endif
