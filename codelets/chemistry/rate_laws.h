/* Rate coefficients, and their derivatives by temperature, pressure and third body. */
#ifndef WEFT_CHEMISTRY_RATE_LAWS_H
#define WEFT_CHEMISTRY_RATE_LAWS_H

#include "codelets/chemistry/thermo.h"

#define LOG10_OF_2 0.3010299956639812

/* k = factor 2^log. Keeping the logarithm lets the reverse rate be one exponential, which cannot meet 0 times infinity.
 */
typedef struct {
  weft_simd log, factor;
  weft_simd by_temperature; /* d ln k / d ln T */
  weft_simd by_pressure;    /* d ln k / d ln P */
  weft_simd by_third_body;  /* dk/dM over 2^log */
} rate_coefficient;

WEFT_INLINE weft_simd arrhenius_log(weft_arrhenius rate, gas_temperature t) {
  return weft_scale_add(rate.e, t.inverse, weft_scale_add(rate.b, t.log, weft_splat(rate.log_a)));
}

/* d ln k / d ln T */
WEFT_INLINE weft_simd arrhenius_slope(weft_arrhenius rate, gas_temperature t) {
  return weft_scale_add(rate.e, t.inverse * -WEFT_LN2, weft_splat(rate.b));
}

/* The broadening F of a falloff curve: log F, and d ln F by ln T and by the logarithm of the reduced pressure. */
typedef struct {
  weft_simd log, by_temperature, by_reduced;
} broadening;

WEFT_INLINE broadening troe(const double *s, gas_temperature t, weft_simd log_reduced) {
  const weft_simd x1 = s[1] * t.value, x3 = s[3] * t.value, x5 = s[5] * t.inverse;
  const weft_simd e1 = s[0] * weft_exp2(x1), e3 = s[2] * weft_exp2(x3), e5 = s[4] * weft_exp2(x5);
  const weft_simd sum = e1 + e3 + e5, centre = weft_max(weft_splat(1e-300), sum);
  const weft_simd log_centre = weft_log2(centre), decades = log_centre * LOG10_OF_2;
  const weft_simd u = weft_scale_add(LOG10_OF_2, log_reduced, weft_scale_add(-0.67, decades, weft_splat(-0.4)));
  const weft_simd n = weft_scale_add(-1.27, decades, weft_splat(0.75)), d = weft_scale_add(-0.14, u, n);
  /* log F = log F_cent w, where w = 1 / (1 + (u / d)^2). */
  const weft_simd inverse = 1 / weft_fma(u, u, d * d), w = d * d * inverse;
  const weft_simd bend = -2 * decades * (u * d) * (inverse * inverse);
  const weft_simd centre_slope = WEFT_LN2 * (e1 * x1 + e3 * x3 - e5 * x5) / centre;
  broadening f;
  f.log = log_centre * w;
  f.by_reduced = bend * n;
  f.by_temperature = weft_select(sum > 1e-300, centre_slope * (w + bend * (1.27 * u - 0.67 * n)), weft_splat(0));
  return f;
}

WEFT_INLINE broadening sri(const double *s, gas_temperature t, weft_simd log_reduced) {
  const weft_simd x1 = s[1] * t.inverse, x3 = s[3] * t.value;
  const weft_simd e1 = s[0] * weft_exp2(x1), e3 = s[2] * weft_exp2(x3);
  const weft_simd base = weft_max(weft_splat(1e-300), e1 + e3), log_base = weft_log2(base);
  const weft_simd decades = log_reduced * LOG10_OF_2, power = 1 / weft_horner(decades, decades, 1);
  broadening f;
  f.log = weft_fma(power, log_base, weft_scale_add(s[5], t.log, weft_splat(s[4])));
  f.by_reduced = -2 * LOG10_OF_2 * log_base * decades * (power * power);
  f.by_temperature = power * WEFT_LN2 * (e3 * x3 - e1 * x1) / base + s[5];
  return f;
}

/* From k0: a falloff rate is k0 M F / (1 + Pr), and a chemically activated one k0 F / (1 + Pr), with Pr = k0 M / k_inf.
 */
WEFT_INLINE void fall_off(const weft_general_reaction *reaction, gas_temperature t, weft_simd third_body,
                          rate_coefficient *k) {
  const weft_simd present = weft_max(weft_splat(1e-300), third_body);
  const weft_simd log_reduced = weft_clamp(k->log - arrhenius_log(reaction->high, t) + weft_log2(present), -996, 996);
  const weft_simd share = 1 / (1 + weft_exp2(log_reduced));
  broadening f = {weft_splat(0), weft_splat(0), weft_splat(0)};
  if (reaction->blend == WEFT_BLEND_TROE) f = troe(reaction->shape, t, log_reduced);
  if (reaction->blend == WEFT_BLEND_SRI) f = sri(reaction->shape, t, log_reduced);
  const weft_simd by_reduced = f.by_reduced + (share - 1);
  k->log += f.log;
  k->by_temperature += f.by_temperature + by_reduced * (k->by_temperature - arrhenius_slope(reaction->high, t));
  k->factor *= share;
  if (reaction->law == WEFT_LAW_FALLOFF) {
    k->by_third_body = k->factor * (f.by_reduced + share);
    k->factor *= third_body;
  } else {
    k->by_third_body = weft_select(third_body > 1e-30, k->factor * by_reduced / present, weft_splat(0));
  }
}

/* The sum of the expressions at one pressure. */
WEFT_INLINE void plog_level(const weft_plog_term *terms, int count, gas_temperature t, weft_simd *log,
                            weft_simd *slope) {
  if (count == 1) {
    *log = arrhenius_log(terms->rate, t);
    *slope = arrhenius_slope(terms->rate, t);
    return;
  }
  weft_simd sum = weft_splat(0), weighted = weft_splat(0);
  for (int i = 0; i < count; i++) {
    const weft_simd k = terms[i].sign * weft_exp2(arrhenius_log(terms[i].rate, t));
    sum += k;
    weighted = weft_fma(k, arrhenius_slope(terms[i].rate, t), weighted);
  }
  *log = weft_log2(weft_max(weft_splat(1e-300), sum));
  *slope = weft_select(sum > 1e-300, weighted / sum, weft_splat(0));
}

/* log k is linear in log P between the pressures, and constant beyond them: each pressure has a hat function. */
WEFT_INLINE void plog(const weft_plog_term *terms, int count, gas_temperature t, weft_simd log_pressure,
                      rate_coefficient *k) {
  const weft_simd x = weft_clamp(log_pressure, terms[0].log_pressure, terms[count - 1].log_pressure);
  const weft_simd inside = weft_select(x == log_pressure, weft_splat(1), weft_splat(0));
  k->log = k->by_temperature = weft_splat(0);
  for (int first = 0, end = 0; first < count; first = end) {
    const double at = terms[first].log_pressure;
    while (end < count && terms[end].log_pressure == at) end++;
    const double below = first > 0 ? terms[first - 1].log_pressure : -WEFT_INFINITY;
    const double above = end < count ? terms[end].log_pressure : WEFT_INFINITY;
    const weft_mask near = (x >= below) & (x < above);
    if (!weft_some(near)) continue;
    weft_simd log, slope;
    plog_level(terms + first, end - first, t, &log, &slope);
    const weft_simd gradient = 1 / (at - weft_select(x < at, weft_splat(below), weft_splat(above)));
    const weft_simd weight = weft_horner(gradient, x - at, 1);
    k->log = weft_select(near, weft_fma(weight, log, k->log), k->log);
    k->by_temperature = weft_select(near, weft_fma(weight, slope, k->by_temperature), k->by_temperature);
    k->by_pressure = weft_select(near, weft_fma(gradient * inside, log, k->by_pressure), k->by_pressure);
  }
}

/* A Chebyshev polynomial and its derivative, with those of the degree before. */
typedef struct {
  weft_simd value, slope, value_before, slope_before;
} chebyshev_term;

WEFT_INLINE chebyshev_term chebyshev_first(weft_simd x) {
  const chebyshev_term term = {weft_splat(1), weft_splat(0), x, weft_splat(1)}; /* T_-1 = T_1 */
  return term;
}

WEFT_INLINE chebyshev_term chebyshev_next(chebyshev_term p, weft_simd x) {
  const chebyshev_term term = {weft_fma(2 * x, p.value, -p.value_before),
                               weft_fma(2 * x, p.slope, 2 * p.value - p.slope_before), p.value, p.slope};
  return term;
}

WEFT_INLINE void chebyshev(const weft_general_reaction *reaction, const double *coefficients, gas_temperature t,
                           weft_simd log_pressure, rate_coefficient *k) {
  const double *s = reaction->shape;
  const weft_simd x = weft_scale_add(s[0], t.inverse, weft_splat(s[1]));
  const weft_simd y = weft_scale_add(s[2], log_pressure, weft_splat(s[3]));
  weft_simd by_x = weft_splat(0), by_y = weft_splat(0);
  k->log = weft_splat(0);
  chebyshev_term p = chebyshev_first(x);
  for (int row = 0; row < reaction->rows; row++, p = chebyshev_next(p, x)) {
    weft_simd sum = weft_splat(0), slope = weft_splat(0);
    chebyshev_term q = chebyshev_first(y);
    for (int column = 0; column < reaction->columns; column++, q = chebyshev_next(q, y)) {
      sum = weft_scale_add(coefficients[row * reaction->columns + column], q.value, sum);
      slope = weft_scale_add(coefficients[row * reaction->columns + column], q.slope, slope);
    }
    k->log = weft_fma(p.value, sum, k->log);
    by_x = weft_fma(p.slope, sum, by_x);
    by_y = weft_fma(p.value, slope, by_y);
  }
  k->by_temperature = by_x * t.inverse * (-WEFT_LN2 * s[0]);
  k->by_pressure = by_y * s[2];
}

WEFT_INLINE rate_coefficient coefficient_of(const weft_general_reaction *reaction, const double *numbers,
                                            gas_temperature t, weft_simd log_pressure, weft_simd third_body) {
  rate_coefficient k = {arrhenius_log(reaction->rate, t), weft_splat(reaction->sign),
                        arrhenius_slope(reaction->rate, t), weft_splat(0), weft_splat(0)};
  numbers += reaction->first_number;
  if (reaction->law == WEFT_LAW_THREE_BODY) {
    k.by_third_body = k.factor;
    k.factor *= third_body;
  } else if (reaction->law == WEFT_LAW_FALLOFF || reaction->law == WEFT_LAW_ACTIVATED) {
    fall_off(reaction, t, third_body, &k);
  } else if (reaction->law == WEFT_LAW_PLOG) {
    plog((const weft_plog_term *)numbers, reaction->rows, t, log_pressure, &k);
  } else if (reaction->law == WEFT_LAW_CHEBYSHEV) {
    chebyshev(reaction, numbers, t, log_pressure, &k);
  }
  return k;
}

#endif
