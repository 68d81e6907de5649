/* Linear operators: checks around their methods. */
#include "lib/linalg/operator.h"

#include "lib/linalg/vector.h"
#include "lib/runtime/context.h"
#include "lib/runtime/graph.h"

#include <stdlib.h>

weft_status weft_operator_create(weft_layout *layout, const weft_operator_methods *methods, void *data,
                                 weft_operator **op) {
  WEFT_REQUIRE(layout);
  WEFT_REQUIRE(op);
  *op = NULL;
  WEFT_CHECK(methods && methods->apply, WEFT_ERROR_ARGUMENT, "an operator needs an `apply` method");
  weft_operator *made = malloc(sizeof *made);
  if (made) *made = (weft_operator){layout, *methods, data, 1};
  const weft_status status =
      weft_agree(layout->context, made ? WEFT_OK : WEFT_FAIL(WEFT_ERROR_MEMORY, "out of memory"));
  if (status == WEFT_OK)
    *op = made;
  else
    free(made);
  return status;
}

void weft_operator_destroy(weft_operator *op) {
  if (!op) return;
  weft_context *context = op->layout->context;
  weft_graph_forget(context, op);
  weft_backlog_drain(&context->backlog); /* which tasks use its data is not known */
  if (op->methods.destroy) op->methods.destroy(op->data);
  free(op);
}

void weft_operator_changed(weft_operator *op) {
  op->version++;
  weft_graph_outdate(op->layout->context, op);
}

weft_layout *weft_operator_layout(const weft_operator *op) { return op->layout; }

static weft_status check_vector(const char *call, const weft_operator *op, const weft_vector *v) {
  WEFT_CHECK(op, WEFT_ERROR_ARGUMENT, "%s: the operator is NULL", call);
  WEFT_TRY(v && v->type == WEFT_FLOAT && op->methods.takes_floats ? weft_vector_check_dense(v)
                                                                  : weft_vector_check(call, v));
  WEFT_CHECK(v->layout == op->layout, WEFT_ERROR_ARGUMENT, "%s: the vector's layout is not the operator's", call);
  return weft_graph_note(op->layout->context, op);
}

weft_status weft_operator_apply(weft_operator *op, weft_vector *x, weft_vector *y) {
  WEFT_TRY(check_vector(__func__, op, x));
  WEFT_TRY(check_vector(__func__, op, y));
  WEFT_CHECK(x->block == y->block, WEFT_ERROR_ARGUMENT, "%s: the vectors have blocks of %d and %d", __func__, x->block,
             y->block);
  WEFT_CHECK(x->type == y->type, WEFT_ERROR_ARGUMENT, "%s: the vectors have different types", __func__);
  WEFT_CHECK(x != y, WEFT_ERROR_ARGUMENT, "%s needs two different vectors", __func__);
  return op->methods.apply(op->data, x, y);
}

weft_status weft_operator_diagonal(weft_operator *op, weft_vector *diagonal) {
  WEFT_TRY(check_vector(__func__, op, diagonal));
  WEFT_CHECK(op->methods.diagonal, WEFT_ERROR_UNSUPPORTED, "the operator has no `diagonal` method");
  return op->methods.diagonal(op->data, diagonal);
}
