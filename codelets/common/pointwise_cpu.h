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

WEFT_INLINE void weft_sweep(const weft_operands *operands, weft_pointwise_body *body, weft_fold fold, int sums,
                            double *partials, size_t period) {
  const int block = operands->arguments.block;
  const size_t size = operands->arguments.entries * (size_t)block;
  const int step = WEFT_WIDTH % block;
  weft_span at = {0, WEFT_WIDTH, 0};
  size_t slot = 0;
  for (; at.offset + WEFT_WIDTH <= size; at.offset += WEFT_WIDTH) {
    weft_visit(operands, at, body, fold, sums, partials + slot, period);
    at.column += at.column + step < block ? step : step - block;
    if (sums > 0) slot = slot + WEFT_WIDTH < period ? slot + WEFT_WIDTH : 0;
  }
  at.count = (int)(size - at.offset);
  if (at.count > 0) weft_visit(operands, at, body, fold, sums, partials + slot, period);
}

WEFT_INLINE void weft_map_cpu(void *buffers[], const void *arguments, weft_pointwise_body *body) {
  const weft_operands operands = weft_operands_of(buffers, arguments);
  weft_sweep(&operands, body, WEFT_FOLD_SUM, 0, operands.data[0], 0);
}

WEFT_INLINE int weft_lanes_left(int size, int done) { return size - done < WEFT_WIDTH ? size - done : WEFT_WIDTH; }

WEFT_INLINE void weft_reduce_cpu(void *buffers[], const void *arguments, weft_pointwise_body *body, weft_fold fold,
                                 int sums) {
  const weft_operands operands = weft_operands_of(buffers, arguments);
  const int block = operands.arguments.block;
  const size_t period = (size_t)operands.arguments.rows * (size_t)block;
  double *results = weft_data(buffers, operands.arguments.buffer_count - 1);
  double *partials = results + ((size_t)sums * (size_t)block + 7) / 8 * 8;
  const weft_simd identity = weft_splat(weft_fold_identity(fold));
  for (size_t i = 0; i < sums * period; i += WEFT_WIDTH) weft_store(partials + i, identity);
  weft_sweep(&operands, body, fold, sums, partials, period);
  for (size_t s = 0; s < (size_t)sums; s++) {
    for (int column = 0; column < block; column += WEFT_WIDTH) {
      const int count = weft_lanes_left(block, column);
      weft_simd result = identity;
      for (size_t i = (size_t)column; i < period; i += (size_t)block)
        result = weft_fold_two(fold, result, weft_load_first(partials + s * period + i, count));
      weft_store_first(results + s * (size_t)block + column, count, result);
    }
  }
}

#endif
