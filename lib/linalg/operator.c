/* Linear operators: checks around their methods, and copies of the vectors that those do not take. */
#include "lib/linalg/operator.h"

#include "codelets/vector/codelets.h"
#include "lib/linalg/pointwise.h"
#include "lib/linalg/vector.h"
#include "lib/runtime/context.h"
#include "lib/runtime/graph.h"
#include "lib/runtime/ranks.h"

#include <stdlib.h>

/* The vectors that an operator gets in place of those of one type and block size. */
typedef struct weft_stage {
  weft_vector *x, *y;
  struct weft_stage *next;
} stage;

weft_status weft_operator_create(weft_layout *layout, const weft_operator_methods *methods, void *data,
                                 weft_operator **op) {
  WEFT_REQUIRE(layout);
  WEFT_REQUIRE(op);
  *op = NULL;
  WEFT_CHECK(methods && methods->apply, WEFT_ERROR_ARGUMENT, "an operator needs an `apply` method");
  WEFT_CHECK((unsigned)methods->type <= WEFT_COMPLEX_FLOAT, WEFT_ERROR_ARGUMENT,
             "an operator's `type` must be one of floats or doubles");
  WEFT_NEW_ON_ALL(layout->context, *op);
  **op = (weft_operator){layout, *methods, data, 1};
  return WEFT_OK;
}

void weft_operator_destroy(weft_operator *op) {
  if (!op) return;
  weft_context *context = op->layout->context;
  weft_graph_forget(context, op);
  weft_backlog_drain(&context->backlog); /* which tasks use its data is not known */
  for (stage *s; (s = op->stages); free(s)) {
    op->stages = s->next;
    weft_vector_destroy(s->x);
    weft_vector_destroy(s->y);
  }
  if (op->methods.destroy) op->methods.destroy(op->data);
  free(op);
}

void weft_operator_changed(weft_operator *op) {
  op->version++;
  weft_graph_outdate(op->layout->context, op);
}

weft_layout *weft_operator_layout(const weft_operator *op) { return op->layout; }

static bool takes_type(const weft_operator *op, weft_type type) {
  return type == op->methods.type || (type == WEFT_FLOAT && op->methods.takes_floats);
}

/* The type in which the operator sees the vector. */
static weft_type type_seen(const weft_operator *op, const weft_vector *v) {
  if (!weft_type_is_complex(v->type) || weft_type_is_complex(op->methods.type) || op->methods.couples_columns)
    return v->type;
  return weft_type_is_single(v->type) ? WEFT_FLOAT : WEFT_DOUBLE;
}

static weft_status check_vector(const char *call, const weft_operator *op, const weft_vector *v) {
  WEFT_CHECK(op, WEFT_ERROR_ARGUMENT, "%s: the operator is NULL", call);
  WEFT_TRY(weft_vector_check_any(call, v));
  weft_type_facts type;
  WEFT_TRY(weft_type_describe(op->methods.type, &type));
  WEFT_CHECK(takes_type(op, type_seen(op, v)), WEFT_ERROR_ARGUMENT, "%s needs vectors of %ss", call, type.name);
  WEFT_CHECK(v->layout == op->layout, WEFT_ERROR_ARGUMENT, "%s: the vector's layout is not the operator's", call);
  return weft_graph_note(op->layout->context, op);
}

static weft_status check_pair(const char *call, const weft_operator *op, const weft_vector *x, const weft_vector *y) {
  WEFT_TRY(check_vector(call, op, x));
  WEFT_TRY(check_vector(call, op, y));
  WEFT_TRY(weft_vector_check_shapes(call, x, y));
  WEFT_CHECK(x->type == y->type, WEFT_ERROR_ARGUMENT, "%s: the vectors have different types", call);
  return WEFT_OK;
}

static weft_status check_product(const char *call, const weft_operator *op, const weft_vector *x,
                                 const weft_vector *y) {
  WEFT_TRY(check_pair(call, op, x, y));
  WEFT_CHECK(!weft_vectors_overlap(x, y), WEFT_ERROR_ARGUMENT, "%s needs two different vectors", call);
  return WEFT_OK;
}

static bool takes_as_is(const weft_operator *op, const weft_vector *v) {
  return op->methods.takes_views || (!v->viewed && takes_type(op, v->type));
}

/* Makes the stage's y, and its x too unless the operator takes `x` as it is. */
static weft_status find_stage(weft_operator *op, const weft_vector *x, stage **found) {
  const weft_type type = op->methods.takes_views ? x->type : type_seen(op, x);
  const int block = type == x->type ? x->block : 2 * x->block;
  stage *s = op->stages;
  while (s && !(s->y && s->y->type == type && s->y->block == block)) s = s->next;
  if (!s) {
    WEFT_NEW_ON_ALL(op->layout->context, s);
    s->next = op->stages;
    op->stages = s;
    WEFT_TRY(weft_vector_create_typed(op->layout, block, type, &s->y));
  }
  *found = s;
  return s->x || takes_as_is(op, x) ? WEFT_OK : weft_vector_create_typed(op->layout, block, type, &s->x);
}

/* Between vectors with as many real numbers in an entry. */
static weft_status copy_reals(weft_vector *from, weft_vector *to) {
  return weft_pointwise_submit(&(weft_pointwise){.call = "weft_operator_apply",
                                                 .codelet = &weft_vector_copy_codelet,
                                                 .operands = {{from, STARPU_R}, {to, STARPU_W}},
                                                 .any_vectors = true,
                                                 .mixed = true});
}

static weft_status apply_on_stage(weft_operator *op, weft_vector *x, weft_vector **product) {
  stage *s = NULL;
  WEFT_TRY(find_stage(op, x, &s));
  *product = s->y;
  if (takes_as_is(op, x)) return op->methods.apply(op->data, x, s->y);
  WEFT_TRY(copy_reals(x, s->x));
  return op->methods.apply(op->data, s->x, s->y);
}

weft_status weft_operator_apply(weft_operator *op, weft_vector *x, weft_vector *y) {
  WEFT_TRY(check_product(__func__, op, x, y));
  if (takes_as_is(op, x) && takes_as_is(op, y)) return op->methods.apply(op->data, x, y);
  weft_vector *product = NULL;
  WEFT_TRY(apply_on_stage(op, x, &product));
  return copy_reals(product, y);
}

weft_status weft_operator_combine(weft_operator *op, double a, weft_vector *x, double b, double c, weft_vector *z,
                                  weft_vector *y) {
  WEFT_TRY(check_product(__func__, op, x, y));
  if (c == 0) z = x;
  WEFT_TRY(check_pair(__func__, op, x, z));
  if (op->methods.combine && takes_as_is(op, x) && takes_as_is(op, y) && takes_as_is(op, z))
    return op->methods.combine(op->data, a, x, b, c, c == 0 ? NULL : z, y);
  weft_vector *product = NULL;
  WEFT_TRY(apply_on_stage(op, x, &product));
  return weft_pointwise_submit(&(weft_pointwise){.call = __func__,
                                                 .codelet = &weft_vector_combine_codelet,
                                                 .operands = {{product, STARPU_R},
                                                              {x, STARPU_R},
                                                              {y, weft_vectors_overlap(y, z) ? STARPU_RW : STARPU_W},
                                                              {z, STARPU_R}},
                                                 .a = a,
                                                 .b = b,
                                                 .c = c,
                                                 .any_vectors = true,
                                                 .mixed = true});
}

weft_status weft_operator_diagonal(weft_operator *op, weft_vector *diagonal) {
  WEFT_TRY(check_vector(__func__, op, diagonal));
  WEFT_TRY(weft_vector_check_dense(diagonal));
  WEFT_CHECK(takes_type(op, diagonal->type), WEFT_ERROR_ARGUMENT, "%s: a real operator needs a real vector", __func__);
  WEFT_CHECK(op->methods.diagonal, WEFT_ERROR_UNSUPPORTED, "the operator has no `diagonal` method");
  return op->methods.diagonal(op->data, diagonal);
}
