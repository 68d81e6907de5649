/* A gas's transport properties as polynomials in the temperature: one block of doubles, for any device.
 *
 * Molecules that only repel, as r^-12, have a conductivity and a density times diffusivity that go as T^(2/3). The
 * polynomials hold what is left, which varies little. */
#ifndef WEFT_TRANSPORT_TABLE_H
#define WEFT_TRANSPORT_TABLE_H

enum { WEFT_SPECIES_TERMS = 6, WEFT_PAIR_TERMS = 4 };

/* The fits span these temperatures, in K. */
#define WEFT_TRANSPORT_COLDEST 200.0
#define WEFT_TRANSPORT_HOTTEST 3500.0

/* The table has one of these for each species, */
typedef struct __attribute__((aligned(16))) {
  double molar_mass, inverse_molar_mass;
  double conductivity[WEFT_SPECIES_TERMS]; /* lambda / T^(2/3), in powers of log2(T / 1024 K) */
} weft_transport_species;

/* and then one of these for each pair j < k, with j running fastest. */
typedef struct __attribute__((aligned(16))) {
  double resistance[WEFT_PAIR_TERMS]; /* R T^(5/3) / (P D_jk), in powers of (T / 1024 K)^(-1/2) */
} weft_transport_pair;

#endif
