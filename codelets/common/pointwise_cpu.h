/* Runs a pointwise body over a part on a CPU. Lanes take consecutive values, across the ends of entries. */
#ifndef WEFT_CODELETS_POINTWISE_CPU_H
#define WEFT_CODELETS_POINTWISE_CPU_H

#include "codelets/common/pointwise_body.h"

/* Folds the terms at `at` into the partial results, of which each sum has `period`. */
WEFT_INLINE void weft_visit(const weft_operands *operands, weft_span at, weft_pointwise_body *body, weft_fold fold,
                            int sums, double *partials, size_t period) {
  weft_terms terms;
  body(operands, at, &terms);
  WEFT_UNROLL
  for (int s = 0; s < sums; s++)
    weft_store_first(partials + s * period, at.count,
                     weft_fold_two(fold, weft_load(partials + s * period), terms.of[s]));
}

/* Consecutive values are one run; with views, each entry is. `general` is a constant. */
WEFT_INLINE void weft_sweep(const weft_operands *operands, bool general, weft_pointwise_body *body, weft_fold fold,
                            int sums, double *partials, size_t period) {
  const int block = operands->arguments.block;
  const bool by_entries = general && operands->arguments.has_views;
  const size_t size = (by_entries ? 1 : operands->arguments.entries) * (size_t)block;
  const int step = WEFT_WIDTH % block;
  for (size_t run = 0; run < (by_entries ? operands->arguments.entries : 1); run++) {
    weft_span at = {0, WEFT_WIDTH, 0, general, run};
    size_t slot = 0;
    for (; at.offset + WEFT_WIDTH <= size; at.offset += WEFT_WIDTH) {
      weft_visit(operands, at, body, fold, sums, partials + slot, period);
      at.column += at.column + step < block ? step : step - block;
      if (sums > 0) slot = slot + WEFT_WIDTH < period ? slot + WEFT_WIDTH : 0;
    }
    at.count = (int)(size - at.offset);
    if (at.count > 0) weft_visit(operands, at, body, fold, sums, partials + slot, period);
  }
}

WEFT_INLINE void weft_map_cpu(void *buffers[], const void *arguments, weft_pointwise_body *body) {
  const weft_operands operands = weft_operands_of(buffers, arguments);
  weft_sweep(&operands, false, body, WEFT_FOLD_SUM, 0, operands.data[0], 0);
}

/* For a codelet that takes floats and views too. */
WEFT_INLINE void weft_map_any_cpu(void *buffers[], const void *arguments, weft_pointwise_body *body) {
  const weft_operands operands = weft_operands_of(buffers, arguments);
  if (weft_are_general(arguments))
    weft_sweep(&operands, true, body, WEFT_FOLD_SUM, 0, operands.data[0], 0);
  else
    weft_sweep(&operands, false, body, WEFT_FOLD_SUM, 0, operands.data[0], 0);
}

WEFT_INLINE int weft_lanes_left(int size, int done) { return size - done < WEFT_WIDTH ? size - done : WEFT_WIDTH; }

/* A reduction's last buffer. */
typedef struct {
  double *results, *partials;
  size_t period; /* partial results of each sum */
} weft_totals;

WEFT_INLINE weft_totals weft_open_totals(const weft_operands *operands, weft_fold fold, int sums) {
  const size_t block = (size_t)operands->arguments.block;
  double *results = operands->data[operands->arguments.buffer_count - 1];
  const weft_totals totals = {results, results + ((size_t)sums * block + 7) / 8 * 8,
                              (size_t)operands->arguments.rows * block};
  for (size_t i = 0; i < sums * totals.period; i += WEFT_WIDTH)
    weft_store(totals.partials + i, weft_splat(weft_fold_identity(fold)));
  return totals;
}

WEFT_INLINE void weft_close_totals(weft_totals totals, int block, weft_fold fold, int sums) {
  for (size_t s = 0; s < (size_t)sums; s++) {
    for (int column = 0; column < block; column += WEFT_WIDTH) {
      const int count = weft_lanes_left(block, column);
      weft_simd result = weft_splat(weft_fold_identity(fold));
      for (size_t i = (size_t)column; i < totals.period; i += (size_t)block)
        result = weft_fold_two(fold, result, weft_load_first(totals.partials + s * totals.period + i, count));
      weft_store_first(totals.results + s * (size_t)block + column, count, result);
    }
  }
}

WEFT_INLINE void weft_reduce_as(void *buffers[], const void *arguments, bool general, weft_pointwise_body *body,
                                weft_fold fold, int sums) {
  const weft_operands operands = weft_operands_of(buffers, arguments);
  const weft_totals totals = weft_open_totals(&operands, fold, sums);
  weft_sweep(&operands, general, body, fold, sums, totals.partials, totals.period);
  weft_close_totals(totals, operands.arguments.block, fold, sums);
}

WEFT_INLINE void weft_reduce_cpu(void *buffers[], const void *arguments, weft_pointwise_body *body, weft_fold fold,
                                 int sums) {
  weft_reduce_as(buffers, arguments, false, body, fold, sums);
}

WEFT_INLINE void weft_reduce_any_cpu(void *buffers[], const void *arguments, weft_pointwise_body *body, weft_fold fold,
                                     int sums) {
  if (weft_are_general(arguments))
    weft_reduce_as(buffers, arguments, true, body, fold, sums);
  else
    weft_reduce_as(buffers, arguments, false, body, fold, sums);
}

#endif
