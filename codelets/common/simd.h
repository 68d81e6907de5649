/* weft_simd: the doubles that one instruction works on. A vector of WEFT_WIDTH on a CPU, one double on a GPU thread.
 * + - * / and comparisons apply to it directly. Contraction is off, so a fused multiply-add is always written out. */
#ifndef WEFT_CODELETS_SIMD_H
#define WEFT_CODELETS_SIMD_H

#include "codelets/common/portable.h"

#include <stdbool.h>
#include <stdint.h>

#ifdef __CUDACC__

#define WEFT_WIDTH 1
typedef double weft_simd;
typedef bool weft_mask;

WEFT_INLINE weft_simd weft_splat(double x) { return x; }
WEFT_INLINE weft_simd weft_fma(weft_simd a, weft_simd b, weft_simd c) { return fma(a, b, c); }
WEFT_INLINE weft_simd weft_select(weft_mask mask, weft_simd yes, weft_simd no) { return mask ? yes : no; }
WEFT_INLINE weft_simd weft_load(const double *from) { return *from; }
WEFT_INLINE void weft_store(double *to, weft_simd x) { *to = x; }
WEFT_INLINE weft_simd weft_load_first(const double *from, int) { return *from; }
WEFT_INLINE void weft_store_first(double *to, int, weft_simd x) { *to = x; }

#else

#if defined(__AVX512F__)
#define WEFT_WIDTH 8
#elif defined(__AVX2__)
#define WEFT_WIDTH 4
#else
#define WEFT_WIDTH 2
#endif

#if WEFT_WIDTH > 2
#include <immintrin.h>
#endif

typedef double weft_simd __attribute__((vector_size(8 * WEFT_WIDTH)));
typedef int64_t weft_mask __attribute__((vector_size(8 * WEFT_WIDTH))); /* all bits of a lane set, or none */
typedef double weft_simd_unaligned __attribute__((vector_size(8 * WEFT_WIDTH), aligned(8)));

/* Subtracting zero keeps the sign of a negative zero, which adding it would lose. */
WEFT_INLINE weft_simd weft_splat(double x) { return x - (weft_simd){0}; }

/* a b + c, rounded once. */
WEFT_INLINE weft_simd weft_fma(weft_simd a, weft_simd b, weft_simd c) {
#if WEFT_WIDTH == 8
  return _mm512_fmadd_pd(a, b, c);
#elif WEFT_WIDTH == 4
  return _mm256_fmadd_pd(a, b, c);
#else
  return (weft_simd){__builtin_fma(a[0], b[0], c[0]), __builtin_fma(a[1], b[1], c[1])};
#endif
}

WEFT_INLINE weft_simd weft_select(weft_mask mask, weft_simd yes, weft_simd no) {
  return (weft_simd)((mask & (weft_mask)yes) | (~mask & (weft_mask)no));
}

WEFT_INLINE weft_simd weft_load(const double *from) { return *(const weft_simd_unaligned *)from; }
WEFT_INLINE void weft_store(double *to, weft_simd x) { *(weft_simd_unaligned *)to = x; }

/* The first `count` lanes, 1 to WEFT_WIDTH; the others are zero and their memory is not touched. */
WEFT_INLINE weft_simd weft_load_first(const double *from, int count) {
  if (__builtin_constant_p(count) && count == WEFT_WIDTH) return weft_load(from);
#if WEFT_WIDTH == 8
  return _mm512_maskz_loadu_pd((__mmask8)((1U << count) - 1), from);
#elif WEFT_WIDTH == 4
  return _mm256_maskload_pd(from, (__m256i)((weft_mask){0, 1, 2, 3} < count));
#else
  return (weft_simd){from[0], count > 1 ? from[1] : 0};
#endif
}

WEFT_INLINE void weft_store_first(double *to, int count, weft_simd x) {
  if (__builtin_constant_p(count) && count == WEFT_WIDTH) {
    weft_store(to, x);
    return;
  }
#if WEFT_WIDTH == 8
  _mm512_mask_storeu_pd(to, (__mmask8)((1U << count) - 1), x);
#elif WEFT_WIDTH == 4
  _mm256_maskstore_pd(to, (__m256i)((weft_mask){0, 1, 2, 3} < count), x);
#else
  to[0] = x[0];
  if (count > 1) to[1] = x[1];
#endif
}

#endif

/* a b + c, for work that need not have the same bits on every CPU: fused only where the hardware does it. */
WEFT_INLINE weft_simd weft_multiply_add(weft_simd a, weft_simd b, weft_simd c) {
#if defined(__CUDACC__) || defined(__FP_FAST_FMA) || defined(__FMA__)
  return weft_fma(a, b, c);
#else
  return a * b + c;
#endif
}

#endif
