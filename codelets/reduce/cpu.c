/* Folding results on a CPU. */
#include "codelets/common/pointwise_cpu.h"
#include "codelets/reduce/body.h"

void WEFT_CPU(reduce_fold)(void *buffers[], void *arguments) {
  const weft_reduce_arguments *all = arguments;
  int next = 0;
  do {
    const reduce_batch batch = reduce_next_batch(buffers, all, &next);
    for (int i = 0; i < all->count; i += WEFT_WIDTH) reduce_numbers(&batch, i, weft_lanes_left(all->count, i));
    reduce_tail(&batch);
  } while (next < all->source_count);
}

void WEFT_CPU(reduce_set)(void *buffers[], void *arguments) {
  const weft_set_arguments *set = arguments;
  for (int i = 0; i < set->count; i += WEFT_WIDTH)
    reduce_set(set, weft_data(buffers, 0), i, weft_lanes_left(set->count, i));
}
