/* Floats and complex numbers in a weft_simd. A complex number takes two neighbouring lanes, the real part first. On a
 * GPU those are two neighbouring threads, which must make these calls together. */
#ifndef WEFT_CODELETS_VALUES_H
#define WEFT_CODELETS_VALUES_H

#include "codelets/common/simd.h"

#ifdef __CUDACC__

WEFT_INLINE weft_simd weft_load_floats(const float *from, int) { return *from; }
WEFT_INLINE void weft_store_floats(float *to, int, weft_simd x) { *to = (float)x; }
WEFT_INLINE weft_simd weft_root(weft_simd x) { return sqrt(x); }
WEFT_INLINE weft_mask weft_imaginary_lanes(void) { return threadIdx.x % 2; }

WEFT_INLINE weft_simd weft_swap_parts(weft_simd x) {
  return __shfl_xor_sync(3U << ((threadIdx.y * blockDim.x + threadIdx.x) & 30), x, 1);
}

#else

typedef float weft_floats __attribute__((vector_size(4 * WEFT_WIDTH), aligned(4)));

WEFT_INLINE weft_simd weft_load_floats(const float *from, int count) {
#if defined(__clang__) || __GNUC__ >= 9
  if (count == WEFT_WIDTH) return __builtin_convertvector(*(const weft_floats *)from, weft_simd);
#endif
  weft_simd x = {0};
  // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the analyser supposes a task without operands
  for (int lane = 0; lane < count; lane++) x[lane] = (double)from[lane];
  return x;
}

WEFT_INLINE void weft_store_floats(float *to, int count, weft_simd x) {
#if defined(__clang__) || __GNUC__ >= 9
  if (count == WEFT_WIDTH) {
    *(weft_floats *)to = __builtin_convertvector(x, weft_floats);
    return;
  }
#endif
  for (int lane = 0; lane < count; lane++) to[lane] = (float)x[lane];
}

WEFT_INLINE weft_simd weft_root(weft_simd x) {
  for (int lane = 0; lane < WEFT_WIDTH; lane++) x[lane] = __builtin_sqrt(x[lane]);
  return x;
}

WEFT_INLINE weft_mask weft_imaginary_lanes(void) {
  weft_mask odd = {0};
  WEFT_UNROLL
  for (int lane = 1; lane < WEFT_WIDTH; lane += 2) odd[lane] = -1;
  return odd;
}

WEFT_INLINE weft_simd weft_swap_parts(weft_simd x) {
#if WEFT_WIDTH == 8
  return _mm512_permute_pd(x, 0x55);
#elif WEFT_WIDTH == 4
  return _mm256_permute_pd(x, 5);
#else
  return (weft_simd){x[1], x[0]};
#endif
}

#endif

WEFT_INLINE weft_simd weft_magnitude(weft_simd x) { return weft_select(x < 0, -x, x); }

/* The rest is for real numbers too. A real result is in both lanes of its pair. */

WEFT_INLINE weft_simd weft_conjugate(bool is_complex, weft_simd x) {
  return is_complex ? weft_select(weft_imaginary_lanes(), -x, x) : x;
}

WEFT_INLINE weft_simd weft_real_part(bool is_complex, weft_simd x) {
  return is_complex ? weft_select(weft_imaginary_lanes(), weft_swap_parts(x), x) : x;
}

WEFT_INLINE weft_simd weft_add_parts(bool is_complex, weft_simd x) { return is_complex ? x + weft_swap_parts(x) : x; }

/* |x|^2. */
WEFT_INLINE weft_simd weft_square(bool is_complex, weft_simd x) { return weft_add_parts(is_complex, x * x); }

/* A real result as a number. */
WEFT_INLINE weft_simd weft_from_real(bool is_complex, weft_simd x) {
  return is_complex ? weft_select(weft_imaginary_lanes(), weft_splat(0), x) : x;
}

/* a b + c. */
WEFT_INLINE weft_simd weft_add_product(bool is_complex, weft_simd a, weft_simd b, weft_simd c) {
  if (!is_complex) return weft_multiply_add(a, b, c);
  const weft_mask odd = weft_imaginary_lanes();
  const weft_simd other = weft_swap_parts(a);
  return weft_multiply_add(weft_select(odd, a, -other), weft_swap_parts(b),
                           weft_multiply_add(weft_select(odd, other, a), b, c));
}

WEFT_INLINE weft_simd weft_product(bool is_complex, weft_simd a, weft_simd b) {
  return is_complex ? weft_add_product(true, a, b, weft_splat(0)) : a * b;
}

/* conj(a) b. */
WEFT_INLINE weft_simd weft_inner(bool is_complex, weft_simd a, weft_simd b) {
  return weft_product(is_complex, weft_conjugate(is_complex, a), b);
}

/* a / b. Dividing by the size of b first keeps its square in range. */
WEFT_INLINE weft_simd weft_quotient(bool is_complex, weft_simd a, weft_simd b) {
  if (!is_complex) return a / b;
  const weft_simd size = weft_add_parts(true, weft_magnitude(b)), unit = b / size;
  return weft_inner(true, unit, a) / (weft_square(true, unit) * size);
}

#endif
