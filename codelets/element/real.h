/* weft_reals: one number from each of the cells, or columns, that a kernel works on at once. A vector on a CPU, and one
 * number on a GPU thread. + - * / apply to it, also with a weft_real on one side.
 *
 * Define WEFT_SINGLE first for floats. Define WEFT_SCALAR for one lane on a CPU, and sizes known only at run time. */
#ifndef WEFT_ELEMENT_REAL_H
#define WEFT_ELEMENT_REAL_H

#include "codelets/common/portable.h"
#include "codelets/element/job.h"

#ifdef WEFT_SINGLE
typedef float weft_real;
typedef int32_t weft_code;
#define WEFT_PRECISION floats
#define WEFT_PACKED ps
#else
typedef double weft_real;
typedef int64_t weft_code;
#define WEFT_PRECISION doubles
#define WEFT_PACKED pd
#endif

#ifdef WEFT_SCALAR
#undef WEFT_UNROLL
#undef WEFT_INLINE
#define WEFT_UNROLL
#define WEFT_INLINE static inline
#endif

#if defined(__CUDACC__) || defined(WEFT_SCALAR)

enum { WEFT_LANES = 1 };
typedef weft_real weft_reals;
typedef int32_t weft_codes;

WEFT_INLINE weft_reals weft_broadcast(weft_real x) { return x; }
WEFT_INLINE weft_reals weft_read_doubles(const double *from) { return (weft_real)*from; }

/* `yes` in the lanes whose code has one of `bits`, and `no` in the others. */
WEFT_INLINE weft_reals weft_where(weft_codes codes, int32_t bits, weft_reals yes, weft_reals no) {
  return codes & bits ? yes : no;
}

#else

#include "codelets/common/simd.h"

enum { WEFT_LANES = sizeof(weft_simd) / sizeof(weft_real) };
typedef weft_real weft_reals __attribute__((vector_size(sizeof(weft_simd))));
typedef weft_code weft_codes __attribute__((vector_size(sizeof(weft_simd))));
typedef weft_real weft_reals_unaligned __attribute__((vector_size(sizeof(weft_simd)), aligned(sizeof(weft_real))));

WEFT_INLINE weft_reals weft_broadcast(weft_real x) { return x - (weft_reals){0}; }

WEFT_INLINE weft_reals weft_read_doubles(const double *from) {
#if __GNUC__ < 9 && !defined(__clang__)
  weft_reals x = {0};
  for (int lane = 0; lane < WEFT_LANES; lane++) x[lane] = (weft_real)from[lane];
  return x;
#else
  typedef double doubles __attribute__((vector_size(8 * WEFT_LANES), aligned(8)));
  return __builtin_convertvector(*(const doubles *)from, weft_reals);
#endif
}

WEFT_INLINE weft_reals weft_where(weft_codes codes, int32_t bits, weft_reals yes, weft_reals no) {
  const weft_codes mask = (codes & bits) != 0;
  return (weft_reals)((mask & (weft_codes)yes) | (~mask & (weft_codes)no));
}

#endif

/* a b + c, fused where the hardware does that. */
WEFT_INLINE weft_reals weft_product_add(weft_reals a, weft_reals b, weft_reals c) {
#if defined(__CUDACC__)
  return fma(a, b, c);
#elif !defined(WEFT_SCALAR) && defined(__AVX512F__)
  return WEFT_JOIN(_mm512_fmadd_, WEFT_PACKED)(a, b, c);
#elif !defined(WEFT_SCALAR) && defined(__AVX2__) && defined(__FMA__)
  return WEFT_JOIN(_mm256_fmadd_, WEFT_PACKED)(a, b, c);
#else
  return a * b + c;
#endif
}

/* Adds a b to a sum whose first term has `index` 0. Starting from zero would cost an operation. */
WEFT_INLINE weft_reals weft_sum_term(int index, weft_reals a, weft_reals b, weft_reals sum) {
  return index == 0 ? a * b : weft_product_add(a, b, sum);
}

/* 1 / x for a normal x. A GPU's division branches on special values; one cubic step from its 20-bit guess does not. */
WEFT_INLINE weft_reals weft_reciprocal(weft_reals x) {
#if defined(__CUDACC__) && defined(WEFT_SINGLE)
  return __fdividef(1, x);
#elif defined(__CUDACC__)
  double guess;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
  const double error = fma(-x, guess, 1.0);
  return fma(guess, fma(error, error, error), guess);
#else
  return 1 / x;
#endif
}

WEFT_INLINE const weft_real *weft_table(const weft_cell_job *job, int table) {
  return job->rule.tables.WEFT_PRECISION + table;
}

#endif
