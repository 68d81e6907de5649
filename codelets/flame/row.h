/* Lanes across the columns of one node's row: those of a vector on a CPU, and four neighbouring threads on a GPU.
 * A double has the same value on all of them. */
#ifndef WEFT_FLAME_ROW_H
#define WEFT_FLAME_ROW_H

#include "codelets/flame/codelets.h"
#include "codelets/lanes/math.h"

#ifdef __CUDACC__

enum { ROW_WIDTH = 4, ROW_THREADS = 4 };

WEFT_INLINE int row_thread(void) { return threadIdx.x % ROW_THREADS; }
WEFT_INLINE unsigned row_members(void) { return 15U << (threadIdx.x & 28); }
WEFT_INLINE weft_simd row_columns(int first) { return first + row_thread(); }
WEFT_INLINE double row_lane(weft_simd x, int lane) { return __shfl_sync(row_members(), x, lane, ROW_THREADS); }

/* Between one lane's use of a number in memory and another's change of it. */
WEFT_INLINE void row_sync(void) { __syncwarp(row_members()); }

WEFT_INLINE double row_sum(weft_simd x) {
  x += __shfl_xor_sync(row_members(), x, 1);
  return x + __shfl_xor_sync(row_members(), x, 2);
}

/* Writes or adds the sums of two sets of lanes. Each half of the lanes takes one. */
WEFT_INLINE void row_put_sums(weft_simd one, weft_simd other, bool adds, double *first_sum, double *second_sum) {
  const bool odd = threadIdx.x & 1;
  double x = (odd ? other : one) + __shfl_xor_sync(row_members(), odd ? one : other, 1);
  x += __shfl_xor_sync(row_members(), x, 2);
  double *sum = odd ? second_sum : first_sum;
  if (row_thread() < 2) *sum = adds ? *sum + x : x;
}

#else

enum { ROW_WIDTH = WEFT_WIDTH, ROW_THREADS = 1 };

WEFT_INLINE int row_thread(void) { return 0; }
WEFT_INLINE double row_lane(weft_simd x, int lane) { return x[lane]; }
WEFT_INLINE void row_sync(void) {}

WEFT_INLINE weft_simd row_columns(int first) {
  static const double lanes[] = {0, 1, 2, 3, 4, 5, 6, 7};
  return weft_load(lanes) + (double)first;
}

WEFT_INLINE double row_sum(weft_simd x) {
#if WEFT_WIDTH == 8
  return _mm512_reduce_add_pd(x);
#elif WEFT_WIDTH == 4
  return (x[0] + x[2]) + (x[1] + x[3]);
#else
  return x[0] + x[1];
#endif
}

WEFT_INLINE void row_put_sums(weft_simd one, weft_simd other, bool adds, double *first_sum, double *second_sum) {
#if WEFT_WIDTH == 8
  const __m512d pairs = _mm512_unpacklo_pd(one, other) + _mm512_unpackhi_pd(one, other);
  const __m256d half = _mm512_castpd512_pd256(pairs) + _mm512_extractf64x4_pd(pairs, 1);
  const __m128d sums = _mm256_castpd256_pd128(half) + _mm256_extractf128_pd(half, 1);
#else
  const double sums[2] = {row_sum(one), row_sum(other)};
#endif
  *first_sum = adds ? *first_sum + sums[0] : sums[0];
  *second_sum = adds ? *second_sum + sums[1] : sums[1];
}

#endif

/* Runs the next statement with `first` at the start of each set of lanes. */
#define ROW_EACH(first, columns) for (int first = 0; (first) < (columns); (first) += ROW_WIDTH) // NOLINT(*-parentheses)

/* True on the one thread that writes what all have. */
WEFT_INLINE bool row_leads(void) { return row_thread() == 0; }

WEFT_INLINE weft_simd row_load(const double *row, int first) { return weft_load(row + first + row_thread()); }
WEFT_INLINE void row_store(double *row, int first, weft_simd x) { weft_store(row + first + row_thread(), x); }

/* `x` in the species' columns and the padding, and zero before. */
WEFT_INLINE weft_simd row_species(int first, weft_simd x) {
  return weft_select(row_columns(first) >= (double)WEFT_SPECIES, x, weft_splat(0));
}

/* `x`, but for `value` in one column. */
WEFT_INLINE weft_simd row_with(int first, weft_simd x, int column, double value) {
  return weft_select(row_columns(first) == (double)column, weft_splat(value), x);
}

/* `x` in the columns that are conserved, and zero in the others. */
WEFT_INLINE weft_simd row_conserved(int first, weft_simd x) {
  return row_with(first, row_with(first, x, WEFT_THERMAL, 0), WEFT_POTENTIAL, 0);
}

/* Sets the columns before the species. */
WEFT_INLINE void row_put_head(double *row, double energy, double thermal, double potential) {
  row_sync();
  ROW_EACH (first, WEFT_SPECIES) {
    const weft_simd x = row_with(first, row_load(row, first), WEFT_ENERGY, energy);
    row_store(row, first, row_with(first, row_with(first, x, WEFT_THERMAL, thermal), WEFT_POTENTIAL, potential));
  }
}

#endif
