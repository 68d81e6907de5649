/* Arithmetic and reductions on vectors. */
#include "codelets/vector/codelets.h"
#include "lib/linalg/pointwise.h"
#include "lib/linalg/scalar.h"
#include "lib/linalg/vector.h"

static weft_status submit(weft_pointwise operation) {
  operation.any_vectors = true;
  return weft_pointwise_submit(&operation);
}

/* The result keeps its values until it is written if an operand has them too. */
static weft_operand result_after(weft_vector *x, weft_vector *y, weft_vector *result) {
  const bool is_read = x && y && result && (weft_vectors_overlap(x, result) || weft_vectors_overlap(y, result));
  return (weft_operand){result, is_read ? STARPU_RW : STARPU_W};
}

weft_status weft_vector_set(weft_vector *y, double value) {
  return submit(
      (weft_pointwise){.call = __func__, .codelet = &weft_vector_set_codelet, .operands = {{y, STARPU_W}}, .a = value});
}

weft_status weft_vector_copy(weft_vector *x, weft_vector *y) {
  return submit((weft_pointwise){
      .call = __func__, .codelet = &weft_vector_copy_codelet, .operands = {{x, STARPU_R}, result_after(x, x, y)}});
}

static weft_status submit_binary(weft_pointwise operation, weft_vector *x, weft_vector *y, weft_vector *z) {
  operation.operands[0] = (weft_operand){x, STARPU_R};
  operation.operands[1] = (weft_operand){y, STARPU_R};
  operation.operands[2] = result_after(x, y, z);
  return submit(operation);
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
  WEFT_TRY(weft_vector_check_any(__func__, x));
  WEFT_TRY(weft_scalar_check(__func__, a, x->layout->context, weft_vector_reals(x).count));
  return submit((weft_pointwise){.call = __func__,
                                 .codelet = &weft_vector_add_scaled_codelet,
                                 .operands = {{x, STARPU_R}, {y, STARPU_RW}},
                                 .numbers = a->value.handle,
                                 .a = factor});
}

weft_status weft_vector_dot(weft_vector *x, weft_vector *y, weft_scalar *result) {
  return submit((weft_pointwise){.call = __func__,
                                 .codelet = &weft_vector_dot_codelet,
                                 .operands = {{x, STARPU_R}, {y, STARPU_R}},
                                 .result = result,
                                 .sums = 1});
}

static weft_status submit_fold(const char *call, weft_codelet *codelet, weft_fold fold, weft_vector *x,
                               weft_scalar *result) {
  WEFT_CHECK(!x || fold == WEFT_FOLD_SUM || !weft_type_is_complex(x->type), WEFT_ERROR_ARGUMENT,
             "%s: complex numbers have no order", call);
  return submit((weft_pointwise){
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
