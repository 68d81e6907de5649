/* Arithmetic on weft_simd that has the same bits on every CPU and GPU: only operations that IEEE 754 rounds exactly. */
#ifndef WEFT_LANES_MATH_H
#define WEFT_LANES_MATH_H

#include "codelets/common/simd.h"

#define WEFT_LN2 0.6931471805599453
#define WEFT_LOG2E 1.4426950408889634
#define WEFT_INFINITY __builtin_huge_val()

#ifdef __CUDACC__

typedef uint64_t weft_bits;

WEFT_INLINE weft_bits weft_to_bits(weft_simd x) { return __double_as_longlong(x); }
WEFT_INLINE weft_simd weft_from_bits(weft_bits bits) { return __longlong_as_double(bits); }
WEFT_INLINE weft_mask weft_not(weft_mask mask) { return !mask; }
WEFT_INLINE bool weft_holds(weft_mask mask, int) { return mask; }
WEFT_INLINE bool weft_some(weft_mask mask) { return mask; }

#else

typedef uint64_t weft_bits __attribute__((vector_size(8 * WEFT_WIDTH)));

WEFT_INLINE weft_bits weft_to_bits(weft_simd x) { return (weft_bits)x; }
WEFT_INLINE weft_simd weft_from_bits(weft_bits bits) { return (weft_simd)bits; }
WEFT_INLINE weft_mask weft_not(weft_mask mask) { return ~mask; }

/* Whether the mask is set for one of the vector's cells. */
WEFT_INLINE bool weft_holds(weft_mask mask, int cell) { return mask[cell] != 0; }

/* Whether it is set for any of them: for skipping work whose result weft_select() would drop. */
WEFT_INLINE bool weft_some(weft_mask mask) {
#if WEFT_WIDTH == 8
  return _mm512_test_epi64_mask((__m512i)mask, (__m512i)mask) != 0;
#elif WEFT_WIDTH == 4
  return _mm256_movemask_pd((__m256d)mask) != 0;
#else
  return (mask[0] | mask[1]) != 0;
#endif
}

#endif

/* A vector's WEFT_WIDTH numbers, one for each of its cells. */
WEFT_INLINE double *weft_cells(weft_simd *x) { return (double *)x; }

/* These two give `b` if either is a NaN. */
WEFT_INLINE weft_simd weft_max(weft_simd a, weft_simd b) {
#if WEFT_WIDTH == 8
  return _mm512_max_pd(a, b);
#elif WEFT_WIDTH == 4
  return _mm256_max_pd(a, b);
#else
  return weft_select(a > b, a, b);
#endif
}

WEFT_INLINE weft_simd weft_min(weft_simd a, weft_simd b) {
#if WEFT_WIDTH == 8
  return _mm512_min_pd(a, b);
#elif WEFT_WIDTH == 4
  return _mm256_min_pd(a, b);
#else
  return weft_select(a < b, a, b);
#endif
}

/* Keeps a NaN. */
WEFT_INLINE weft_simd weft_clamp(weft_simd x, double least, double most) {
  return weft_min(weft_splat(most), weft_max(weft_splat(least), x));
}

WEFT_INLINE weft_simd weft_abs(weft_simd x) { return weft_from_bits(weft_to_bits(x) & (UINT64_MAX >> 1)); }
WEFT_INLINE weft_mask weft_is_finite(weft_simd x) { return weft_abs(x) < WEFT_INFINITY; }
WEFT_INLINE weft_mask weft_is_nan(weft_simd x) { return weft_not(weft_abs(x) <= WEFT_INFINITY); }

/* a b + c, for a constant a. */
WEFT_INLINE weft_simd weft_scale_add(double a, weft_simd b, weft_simd c) { return weft_fma(weft_splat(a), b, c); }

/* A step of Horner's rule. */
WEFT_INLINE weft_simd weft_horner(weft_simd sum, weft_simd x, double c) { return weft_fma(sum, x, weft_splat(c)); }

/* 2^x to 3 ulp. It is zero below 2^-1022.5 and stops growing at 2^1023. */
WEFT_INLINE weft_simd weft_exp2(weft_simd x) {
  const double shifter = 0x1.8p52 + 1023; /* adding it leaves the biased, rounded x in the lowest bits */
  const weft_simd clamped = weft_clamp(x, -1023, 1023), shifted = clamped + shifter;
  const weft_simd r = clamped - (shifted - shifter), square = r * r;
  /* (2^r - 1) / r, interpolated at Chebyshev points of [-1/2, 1/2]; two chains halve the latency. */
  weft_simd odd = weft_horner(weft_splat(7.070977866508138e-09), square, 1.3215451633221434e-06);
  weft_simd even = weft_horner(weft_splat(1.0205905413765595e-07), square, 1.5252672924850737e-05);
  odd = weft_horner(odd, square, 0.00015403530424776529);
  even = weft_horner(even, square, 0.0013333558200794592);
  odd = weft_horner(odd, square, 0.009618129107618665);
  even = weft_horner(even, square, 0.05550410866465167);
  odd = weft_horner(odd, square, 0.24022650695910075);
  even = weft_horner(even, square, 0.6931471805599462);
  return weft_horner(weft_fma(odd, r, even), r, 1) * weft_from_bits(weft_to_bits(shifted) << 52);
}

/* log2 x to 3 ulp. An x from zero to 2^-1022 counts as that; a negative one gives a NaN. */
WEFT_INLINE weft_simd weft_log2(weft_simd x) {
  const uint64_t one = 0x3ff0000000000000, root_half = 0x3fe6a09e667f3bcd, two_to_52 = 0x4330000000000000;
  const weft_bits bits = weft_to_bits(weft_max(weft_splat(0x1p-1022), x));
  const weft_bits biased = (bits + (one - root_half)) >> 52;
  const weft_simd m = weft_from_bits(bits - (biased << 52) + one); /* in [sqrt(1/2), sqrt(2)) */
  const weft_simd s = (m - 1) / (m + 1), square = s * s;
  /* 2 atanh(s) / (s ln 2), interpolated in s^2. */
  weft_simd sum = weft_horner(weft_splat(0.21366107459216888), square, 0.22091288172814738);
  sum = weft_horner(sum, square, 0.26233436006605354);
  sum = weft_horner(sum, square, 0.32059853477492645);
  sum = weft_horner(sum, square, 0.41219858584220176);
  sum = weft_horner(sum, square, 0.5770780163455145);
  sum = weft_horner(sum, square, 0.9617966939259898);
  sum = weft_horner(sum, square, 2.8853900817779268);
  const weft_simd result = weft_fma(sum, s, weft_from_bits(biased | two_to_52) - (0x1p52 + 1023));
  return weft_select((x >= 0) & (x < WEFT_INFINITY), result, weft_select(x > 0, x, weft_splat(__builtin_nan(""))));
}

/* Its relative error is about |x| + 3 ulp. */
WEFT_INLINE weft_simd weft_exp(weft_simd x) { return weft_exp2(x * WEFT_LOG2E); }
WEFT_INLINE weft_simd weft_log(weft_simd x) { return weft_log2(x) * WEFT_LN2; }
WEFT_INLINE weft_simd weft_pow(weft_simd x, weft_simd power) { return weft_exp2(power * weft_log2(x)); }

#endif
