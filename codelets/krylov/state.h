/* How the solvers' steps and decisions reach the state and the sums. */
#ifndef WEFT_CODELETS_KRYLOV_STATE_H
#define WEFT_CODELETS_KRYLOV_STATE_H

#include "codelets/common/pointwise_body.h"
#include "codelets/krylov/codelets.h"

WEFT_INLINE double *krylov_row(double *state, int block, int row) {
  return state + WEFT_KRYLOV_COUNTERS + (size_t)row * (block + WEFT_COLUMN_WRAP);
}

WEFT_INLINE int krylov_step(const double *state) { return (int)state[WEFT_KRYLOV_STEP]; }

/* For vector steps. `state` is its place among the buffers; d, where there is one, comes first. */

WEFT_INLINE weft_simd krylov_get(const weft_operands *o, int state, int row, weft_span at) {
  return weft_get_columns(krylov_row(o->data[state], o->arguments.block, row), at);
}

WEFT_INLINE weft_simd krylov_jacobi(const weft_operands *o, weft_span at, weft_simd r) {
  return o->arguments.variant & WEFT_KRYLOV_JACOBI ? weft_product(o->arguments.is_complex, weft_get(o, 0, at), r) : r;
}

/* Adds a step of the scaled iteration to the solution. */
WEFT_INLINE void krylov_correct(const weft_operands *o, int state, int solution, weft_span at, weft_simd step) {
  weft_put(o, solution, at,
           weft_multiply_add(krylov_get(o, state, WEFT_KRYLOV_UNSCALE, at), step, weft_get(o, solution, at)));
}

/* Decisions treat a few columns at a time. */
typedef struct {
  const weft_krylov_arguments *arguments;
  const double *sums;
  double *state;
  int first, lanes;
  int member, team; /* of the GPU threads that share these columns */
} krylov_columns;

WEFT_INLINE void krylov_meet(krylov_columns c) {
#ifdef __CUDACC__
  if (c.team > 1) __syncthreads();
#else
  (void)c;
#endif
}

WEFT_INLINE weft_simd krylov_sum(krylov_columns c, int sum) {
  const double *sums = c.sums + (size_t)sum * c.arguments->block;
  if (!c.arguments->coupled) return weft_load_first(sums + c.first, c.lanes);
  double even = 0, odd = 0;
  for (int column = 0; column < c.arguments->block; column++)
    *(c.arguments->is_complex && column % 2 ? &odd : &even) += sums[column];
  return weft_select(weft_imaginary_lanes(), weft_splat(c.arguments->is_complex ? odd : even), weft_splat(even));
}

/* A sum whose terms were taken lane by lane, as r * r is. */
WEFT_INLINE weft_simd krylov_real_sum(krylov_columns c, int sum) {
  return weft_add_parts(c.arguments->is_complex, krylov_sum(c, sum));
}

WEFT_INLINE weft_simd krylov_recall(krylov_columns c, int row) {
  return weft_load_first(krylov_row(c.state, c.arguments->block, row) + c.first, c.lanes);
}

/* For other decisions. */
WEFT_INLINE void krylov_note(krylov_columns c, int row, weft_simd value) {
  weft_store_first(krylov_row(c.state, c.arguments->block, row) + c.first, c.lanes, value);
}

/* For vector steps too, so it wraps the row. */
WEFT_INLINE void krylov_keep(krylov_columns c, int row, weft_simd value) {
  const int block = c.arguments->block;
  double *numbers = krylov_row(c.state, block, row);
  krylov_note(c, row, value);
  for (int column = c.first; column < c.first + c.lanes; column++)
    for (int i = column; i < WEFT_COLUMN_WRAP; i += block) numbers[block + i] = numbers[column];
}

WEFT_INLINE weft_mask krylov_going(krylov_columns c) { return krylov_recall(c, WEFT_KRYLOV_END) == WEFT_KRYLOV_GOING; }

WEFT_INLINE weft_simd krylov_if_going(krylov_columns c, weft_simd value) {
  return weft_select(krylov_going(c), value, weft_splat(0));
}

/* Stops the columns that are going and for which `holds`. */
WEFT_INLINE void krylov_stop(krylov_columns c, weft_mask holds, weft_krylov_end end) {
  const weft_simd before = krylov_recall(c, WEFT_KRYLOV_END);
  krylov_note(c, WEFT_KRYLOV_END, weft_select((before == WEFT_KRYLOV_GOING) & holds, weft_splat(end), before));
}

/* `real` is the same in both lanes of a pair. */
WEFT_INLINE void krylov_need_finite(krylov_columns c, weft_simd real) {
  krylov_stop(c, real * 0 != 0, WEFT_KRYLOV_NOT_FINITE);
}

WEFT_INLINE void krylov_need_above(krylov_columns c, weft_simd real, weft_simd least) {
  krylov_need_finite(c, real + least);
  krylov_stop(c, real <= least, WEFT_KRYLOV_BREAKDOWN);
}

/* The test of the |r|^2 that a method carries along. It ends a cycle; only the true residual ends a solve. */
WEFT_INLINE void krylov_test(krylov_columns c, weft_simd rr) {
  krylov_need_finite(c, rr);
  krylov_stop(c, rr <= krylov_recall(c, WEFT_KRYLOV_TARGET), WEFT_KRYLOV_CONVERGED);
}

/* A square this far below another is rounding noise. */
#define KRYLOV_NEGLIGIBLE 1e-30

#endif
