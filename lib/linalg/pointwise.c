/* Submits a pointwise codelet on every part of some vectors. */
#include "lib/linalg/pointwise.h"

#include "lib/linalg/scalar.h"
#include "lib/linalg/vector.h"
#include "lib/runtime/submit.h"

static weft_status submit_part(const weft_pointwise *operation, int part) {
  const weft_vector *first = operation->operands[0].vector;
  weft_pointwise_arguments arguments = {.entries = (size_t)first->layout->parts[part].owned_count,
                                        .block = first->block,
                                        .variant = operation->variant,
                                        .a = operation->a,
                                        .b = operation->b};
  struct starpu_data_descr buffers[WEFT_MAX_OPERANDS];
  int count = 0;
  for (const weft_operand *operand = operation->operands; operand->mode; operand++)
    buffers[count++] = (struct starpu_data_descr){weft_vector_owned(operand->vector, part), operand->mode};
  const double work = (double)count * (double)arguments.entries * arguments.block * sizeof(double);
  if (operation->numbers) buffers[count++] = (struct starpu_data_descr){operation->numbers, STARPU_R};
  if (operation->result) {
    buffers[count].mode = STARPU_W;
    WEFT_TRY(weft_scalar_partial(operation->result, part, &buffers[count++].handle, &arguments.rows));
  }
  arguments.buffer_count = count;
  return weft_submit(first->layout->context, &(weft_task){.codelet = operation->codelet,
                                                          .worker = first->parts[part].worker,
                                                          .arguments = &arguments,
                                                          .arguments_size = sizeof arguments,
                                                          .buffers = buffers,
                                                          .buffer_count = count,
                                                          .work = work});
}

weft_status weft_pointwise_submit(const weft_pointwise *operation) {
  const weft_vector *first = operation->operands[0].vector;
  for (const weft_operand *operand = operation->operands; operand->mode; operand++)
    WEFT_TRY(operation->mixed ? weft_vector_check_dense(operand->vector)
                              : weft_vector_check_alike(operation->call, first, operand->vector));
  if (operation->sums > 0)
    WEFT_TRY(
        weft_scalar_check(operation->call, operation->result, first->layout->context, operation->sums * first->block));
  int parts[WEFT_MAX_PARTS];
  int count = 0;
  for (int p = 0; p < first->layout->part_count; p++) {
    if (first->layout->parts[p].owned_count == 0) continue;
    WEFT_TRY(submit_part(operation, p));
    parts[count++] = p;
  }
  return operation->result ? weft_scalar_fold(operation->result, operation->fold, parts, count) : WEFT_OK;
}
