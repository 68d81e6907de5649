/* Folding a few sources into a scalar. */
#ifndef WEFT_CODELETS_REDUCE_BODY_H
#define WEFT_CODELETS_REDUCE_BODY_H

#include "codelets/common/pointwise_body.h"
#include "codelets/reduce/codelets.h"

enum { REDUCE_BATCH = 32 };

typedef struct {
  weft_reduce_arguments arguments; /* with this batch's count of sources */
  double *scalar;
  const double *sources[REDUCE_BATCH];
} reduce_batch;

/* Takes sources from `*next` on. Every batch but the first starts from the scalar itself. */
static inline reduce_batch reduce_next_batch(void *buffers[], const weft_reduce_arguments *arguments, int *next) {
  reduce_batch batch = {*arguments, (double *)weft_data(buffers, 0), {0}};
  int count = 0;
  if (*next > 0) batch.sources[count++] = batch.scalar;
  while (count < REDUCE_BATCH && *next < arguments->source_count)
    batch.sources[count++] = (const double *)weft_data(buffers, 1 + (*next)++);
  batch.arguments.source_count = count;
  return batch;
}

WEFT_INLINE void reduce_numbers(const reduce_batch *batch, int first, int lanes) {
  weft_simd result = weft_splat(weft_fold_identity(batch->arguments.fold));
  for (int s = 0; s < batch->arguments.source_count; s++)
    result = weft_fold_two(batch->arguments.fold, result, weft_load_first(batch->sources[s] + first, lanes));
  weft_store_first(batch->scalar + first, lanes, result);
}

/* After all numbers. */
WEFT_INLINE void reduce_tail(const reduce_batch *batch) {
  const int count = batch->arguments.count;
  const int last = count + WEFT_COLUMN_WRAP;
  for (int i = count; i < last; i++) batch->scalar[i] = batch->scalar[i - count];
  double failed = batch->arguments.alarm && *batch->arguments.alarm ? batch->arguments.rank + 1 : 0;
  for (int s = 0; !batch->arguments.alarm && failed == 0 && s < batch->arguments.source_count; s++)
    failed = batch->sources[s][last];
  batch->scalar[last] = failed;
}

WEFT_INLINE void reduce_set(const weft_set_arguments *arguments, double *scalar, int i, int lanes) {
  weft_store_first(scalar + arguments->first + i, lanes, weft_load_first(arguments->values + i, lanes));
}

#endif
