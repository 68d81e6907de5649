/* Mixture-averaged transport at a point: on a CPU's lanes, or on one thread of a GPU. It has the same bits on both.
 *
 * `table` is a weft_transport's, on a boundary of 16 bytes. An array has an item for each of the `count` species,
 * `stride` apart. Nothing here depends on the pressure. */
#ifndef WEFT_TRANSPORT_MIXTURE_H
#define WEFT_TRANSPORT_MIXTURE_H

#include "codelets/lanes/math.h"
#include "codelets/transport/table.h"

/* A smaller mass fraction counts as this, so that a species' diffusivity has a limit in the pure gas. */
#define WEFT_TRANSPORT_TRACE 1e-12

typedef struct {
  weft_simd scale;            /* T^(2/3) */
  weft_simd species_variable; /* of weft_transport_species; it stops at the ends of the fits */
  weft_simd pair_variable;    /* of weft_transport_pair */
} transport_temperature;

WEFT_INLINE transport_temperature transport_temperature_of(weft_simd temperature) {
  const double coldest = -2.356143810225275, hottest = 1.773139206719691; /* log2 of the fits' ends over 1024 K */
  const weft_simd log = weft_log2(temperature) - 10, sixth_root = weft_exp2(log * (-1.0 / 6));
  const weft_simd cube_root = sixth_root * sixth_root;
  const transport_temperature result = {temperature * cube_root * 0.09921256574801246 /* 1024^(-1/3) */,
                                        weft_clamp(log, coldest, hottest), cube_root * sixth_root};
  return result;
}

WEFT_INLINE weft_simd transport_polynomial(const double *terms, int count, weft_simd x) {
  weft_simd sum = weft_splat(terms[count - 1]);
  WEFT_UNROLL
  for (int i = count - 2; i >= 0; i--) sum = weft_horner(sum, x, terms[i]);
  return sum;
}

/* Turns mass fractions into kmol/kg, as the two functions below take them. The arrays may be the same. */
WEFT_INLINE void transport_moles(const double *table, int count, const weft_simd *mass_fractions, weft_simd *moles,
                                 int stride) {
  const weft_transport_species *species = (const weft_transport_species *)table;
  for (int k = 0; k < count; k++)
    moles[k * stride] =
        weft_max(weft_splat(WEFT_TRANSPORT_TRACE), mass_fractions[k * stride]) * species[k].inverse_molar_mass;
}

/* In W/(m K): the mean of the species' conductivities in parallel and in series. */
WEFT_INLINE weft_simd transport_conductivity(const double *table, int count, transport_temperature temperature,
                                             const weft_simd *moles, int stride) {
  const weft_transport_species *species = (const weft_transport_species *)table;
  weft_simd total = weft_splat(0), parallel = total, series = total;
  for (int k = 0; k < count; k++) {
    const weft_simd own = moles[k * stride];
    const weft_simd conductivity =
        transport_polynomial(species[k].conductivity, WEFT_SPECIES_TERMS, temperature.species_variable);
    total += own;
    parallel = weft_fma(own, conductivity, parallel);
    series += own / conductivity;
  }
  return 0.5 * temperature.scale * (parallel / total + total / series);
}

/* Writes rho D_k, in kg/(m s), for the flux -rho D_k (W_k / W) grad X_k:
 *   D_k = (1 - Y_k) / sum over j other than k of X_j / D_jk. */
WEFT_INLINE void transport_diffusion(const double *table, int count, transport_temperature temperature,
                                     const weft_simd *WEFT_RESTRICT moles, weft_simd *WEFT_RESTRICT diffusion,
                                     int stride) {
  const weft_transport_species *species = (const weft_transport_species *)table;
  const weft_transport_pair *pair = (const weft_transport_pair *)(species + count);
  weft_simd mass = weft_splat(0);
  for (int k = 0; k < count; k++) {
    const weft_simd own = moles[k * stride];
    weft_simd sum = weft_splat(1e-200); /* a gas of one species has no pair */
    for (int j = 0; j < k; j++, pair++) {
      const weft_transport_pair terms = *pair;
      const weft_simd resistance = transport_polynomial(terms.resistance, WEFT_PAIR_TERMS, temperature.pair_variable);
      sum = weft_fma(moles[j * stride], resistance, sum);
      diffusion[j * stride] = weft_fma(own, resistance, diffusion[j * stride]);
    }
    diffusion[k * stride] = sum;
    mass += own * species[k].molar_mass;
  }
  for (int k = 0; k < count; k++)
    diffusion[k * stride] =
        (mass - moles[k * stride] * species[k].molar_mass) * temperature.scale / diffusion[k * stride];
}

#endif
