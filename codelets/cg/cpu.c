/* Conjugate gradients on a CPU. */
#include "codelets/cg/body.h"
#include "codelets/common/pointwise_cpu.h"

void WEFT_CPU(cg_start)(void *buffers[], void *arguments) {
  weft_reduce_cpu(buffers, arguments, cg_start, WEFT_FOLD_SUM, 3);
}

void WEFT_CPU(cg_direction)(void *buffers[], void *arguments) { weft_map_cpu(buffers, arguments, cg_direction); }

void WEFT_CPU(cg_residual)(void *buffers[], void *arguments) {
  weft_reduce_cpu(buffers, arguments, cg_residual, WEFT_FOLD_SUM, 2);
}

void WEFT_CPU(cg_products)(void *buffers[], void *arguments) {
  weft_reduce_cpu(buffers, arguments, cg_products, WEFT_FOLD_SUM, 2);
}

void WEFT_CPU(cg_finish)(void *buffers[], void *arguments) { weft_map_cpu(buffers, arguments, cg_finish); }

void WEFT_CPU(cg_decide)(void *buffers[], void *arguments) {
  cg_columns columns = {arguments, weft_data(buffers, 0), weft_data(buffers, 1), 0, 0};
  for (; columns.first < columns.arguments->block; columns.first += WEFT_WIDTH) {
    columns.lanes = weft_lanes_left(columns.arguments->block, columns.first);
    cg_decide_columns(columns);
  }
  cg_decide_tail(arguments, columns.state);
}
