/* Submits a pointwise codelet on every part of some vectors. */
#include "lib/linalg/pointwise.h"

#include "lib/linalg/scalar.h"
#include "lib/linalg/vector.h"
#include "lib/runtime/submit.h"

static weft_pointwise_arguments describe(const weft_pointwise *operation) {
  const weft_vector *first = operation->operands[0].vector;
  weft_pointwise_arguments arguments = {.block = weft_vector_reals(first).count,
                                        .variant = operation->variant,
                                        .a = operation->a,
                                        .b = operation->b,
                                        .c = operation->c,
                                        .is_complex = weft_type_is_complex(first->type)};
  for (int i = 0; operation->operands[i].mode; i++) {
    const weft_entry_reals reals = weft_vector_reals(operation->operands[i].vector);
    arguments.has_views |= reals.stride != reals.count;
    arguments.singles |= (unsigned)weft_type_is_single(operation->operands[i].vector->type) << i;
    arguments.firsts[i] = reals.first;
    arguments.strides[i] = reals.stride;
  }
  return arguments;
}

static weft_status submit_part(const weft_pointwise *operation, weft_pointwise_arguments arguments, int part) {
  const weft_vector *first = operation->operands[0].vector;
  arguments.entries = (size_t)first->layout->parts[part].owned_count;
  struct starpu_data_descr buffers[WEFT_MAX_OPERANDS];
  int count = 0;
  for (const weft_operand *operand = operation->operands; operand->mode; operand++)
    buffers[count++] = (struct starpu_data_descr){weft_vector_owned(operand->vector, part),
                                                  operand->vector->viewed ? operand->mode | STARPU_R : operand->mode};
  const double work = (double)count * (double)arguments.entries * arguments.block * sizeof(double);
  if (operation->numbers) buffers[count++] = (struct starpu_data_descr){operation->numbers, STARPU_R};
  if (operation->workspaces)
    buffers[count++] = (struct starpu_data_descr){operation->workspaces[part].handle, STARPU_RW};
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

static weft_status check_operand(const weft_pointwise *operation, const weft_vector *v) {
  const char *call = operation->call;
  const weft_vector *first = operation->operands[0].vector;
  if (!operation->any_vectors)
    return operation->mixed ? weft_vector_check_dense(v) : weft_vector_check_alike(call, first, v);
  WEFT_TRY(weft_vector_check_any(call, v));
  if (operation->mixed) return WEFT_OK;
  WEFT_TRY(weft_vector_check_shapes(call, first, v));
  WEFT_CHECK(weft_type_is_complex(first->type) == weft_type_is_complex(v->type), WEFT_ERROR_ARGUMENT,
             "%s: one vector is complex and another real", call);
  return WEFT_OK;
}

/* A value that is written must be the same one in each operand that has it. */
static weft_status check_overlaps(const weft_pointwise *operation) {
  for (const weft_operand *x = operation->operands; x->mode; x++)
    for (const weft_operand *y = operation->operands; x->mode & STARPU_W && y->mode; y++)
      WEFT_CHECK(x->vector->first_column == y->vector->first_column || !weft_vectors_overlap(x->vector, y->vector),
                 WEFT_ERROR_ARGUMENT, "%s: the result shares some of its columns with an operand", operation->call);
  return WEFT_OK;
}

weft_status weft_pointwise_submit(const weft_pointwise *operation) {
  const weft_vector *first = operation->operands[0].vector;
  for (const weft_operand *operand = operation->operands; operand->mode; operand++)
    WEFT_TRY(check_operand(operation, operand->vector));
  WEFT_TRY(check_overlaps(operation));
  const weft_pointwise_arguments arguments = describe(operation);
  if (operation->sums > 0)
    WEFT_TRY(weft_scalar_check(operation->call, operation->result, first->layout->context,
                               operation->sums * arguments.block));
  int parts[WEFT_MAX_PARTS];
  int count = 0;
  for (int p = 0; p < first->layout->part_count; p++) {
    if (first->layout->parts[p].owned_count == 0) continue;
    WEFT_TRY(submit_part(operation, arguments, p));
    parts[count++] = p;
  }
  return operation->result ? weft_scalar_fold(operation->result, operation->fold, parts, count) : WEFT_OK;
}
