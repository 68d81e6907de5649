/* Arithmetic and reductions on vectors. */
#include "codelets/vector/codelets.h"
#include "lib/linalg/pointwise.h"
#include "lib/linalg/scalar.h"
#include "lib/linalg/vector.h"
#include "lib/runtime/submit.h"

weft_status weft_vector_set(weft_vector *y, double value) {
  return weft_pointwise_submit(&(weft_pointwise){
      .call = __func__, .codelet = &weft_vector_set_codelet, .operands = {{y, STARPU_W}}, .a = value});
}

weft_status weft_vector_copy(weft_vector *x, weft_vector *y) {
  return weft_pointwise_submit(&(weft_pointwise){.call = __func__,
                                                 .codelet = &weft_vector_copy_codelet,
                                                 .operands = {{x, STARPU_R}, {y, x == y ? STARPU_RW : STARPU_W}}});
}

static weft_status submit_binary(weft_pointwise operation, weft_vector *x, weft_vector *y, weft_vector *z) {
  operation.operands[0] = (weft_operand){x, STARPU_R};
  operation.operands[1] = (weft_operand){y, STARPU_R};
  operation.operands[2] = (weft_operand){z, z == x || z == y ? STARPU_RW : STARPU_W};
  return weft_pointwise_submit(&operation);
}

weft_status weft_vector_combine(double a, weft_vector *x, double b, weft_vector *y, weft_vector *z) {
  return submit_binary((weft_pointwise){.call = __func__, .codelet = &weft_vector_combine_codelet, .a = a, .b = b}, x,
                       y, z);
}

weft_status weft_vector_multiply(weft_vector *x, weft_vector *y, weft_vector *z) {
  return submit_binary((weft_pointwise){.call = __func__, .codelet = &weft_vector_multiply_codelet}, x, y, z);
}

weft_status weft_vector_divide(weft_vector *x, weft_vector *y, weft_vector *z) {
  return submit_binary((weft_pointwise){.call = __func__, .codelet = &weft_vector_divide_codelet}, x, y, z);
}

weft_status weft_vector_add_scaled(double factor, weft_scalar *a, weft_vector *x, weft_vector *y) {
  WEFT_TRY(weft_vector_check(__func__, x));
  WEFT_TRY(weft_scalar_check(__func__, a, x->layout->context, x->block));
  return weft_pointwise_submit(&(weft_pointwise){.call = __func__,
                                                 .codelet = &weft_vector_add_scaled_codelet,
                                                 .operands = {{x, STARPU_R}, {y, STARPU_RW}},
                                                 .numbers = a->value.handle,
                                                 .a = factor});
}

static weft_status check_columns(const weft_vector *v, int first, int count) {
  WEFT_TRY(weft_vector_check("weft_vector_copy_columns", v));
  WEFT_CHECK(first >= 0 && count >= 0 && count <= v->block - first, WEFT_ERROR_ARGUMENT,
             "%d columns from column %d on are not within a block of %d", count, first, v->block);
  return WEFT_OK;
}

weft_status weft_vector_copy_columns(weft_vector *x, int x_first, int count, weft_vector *y, int y_first) {
  WEFT_TRY(check_columns(x, x_first, count));
  WEFT_TRY(check_columns(y, y_first, count));
  WEFT_CHECK(x != y && x->layout == y->layout, WEFT_ERROR_ARGUMENT, "%s needs two different vectors of one layout",
             __func__);
  for (int p = 0; p < x->layout->part_count; p++) {
    const weft_columns_arguments arguments = {
        (size_t)x->layout->parts[p].owned_count, count, x->block, x_first, y->block, y_first};
    const struct starpu_data_descr buffers[] = {{weft_vector_owned(x, p), STARPU_R},
                                                {weft_vector_owned(y, p), STARPU_RW}};
    WEFT_TRY(weft_submit(x->layout->context, &(weft_task){.codelet = &weft_vector_copy_columns_codelet,
                                                          .worker = y->parts[p].worker,
                                                          .arguments = &arguments,
                                                          .arguments_size = sizeof arguments,
                                                          .buffers = buffers,
                                                          .buffer_count = WEFT_COUNT(buffers),
                                                          .work = 16.0 * (double)arguments.entries * count}));
  }
  return WEFT_OK;
}

weft_status weft_vector_dot(weft_vector *x, weft_vector *y, weft_scalar *result) {
  return weft_pointwise_submit(&(weft_pointwise){.call = __func__,
                                                 .codelet = &weft_vector_dot_codelet,
                                                 .operands = {{x, STARPU_R}, {y, STARPU_R}},
                                                 .result = result,
                                                 .sums = 1});
}

static weft_status submit_fold(const char *call, weft_codelet *codelet, weft_fold fold, weft_vector *x,
                               weft_scalar *result) {
  return weft_pointwise_submit(&(weft_pointwise){
      .call = call, .codelet = codelet, .operands = {{x, STARPU_R}}, .result = result, .fold = fold, .sums = 1});
}

weft_status weft_vector_sum(weft_vector *x, weft_scalar *result) {
  return submit_fold(__func__, &weft_vector_sum_codelet, WEFT_FOLD_SUM, x, result);
}

weft_status weft_vector_min(weft_vector *x, weft_scalar *result) {
  return submit_fold(__func__, &weft_vector_min_codelet, WEFT_FOLD_MIN, x, result);
}

weft_status weft_vector_max(weft_vector *x, weft_scalar *result) {
  return submit_fold(__func__, &weft_vector_max_codelet, WEFT_FOLD_MAX, x, result);
}
