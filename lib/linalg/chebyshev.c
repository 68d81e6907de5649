/* Chebyshev iteration: its coefficients, and the order of its tasks. */
#include "lib/linalg/chebyshev.h"

#include "codelets/smoother/codelets.h"
#include "lib/linalg/operator.h"
#include "lib/linalg/vector.h"
#include "lib/runtime/context.h"
#include "lib/runtime/ranks.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_DEGREE = 10000 };

weft_status weft_smoother_submit(weft_type type, weft_pointwise step) {
  step.call = "a smoother";
  step.mixed = true;
  step.variant |= type == WEFT_FLOAT ? WEFT_SMOOTHER_SINGLE : 0;
  return weft_pointwise_submit(&step);
}

static weft_status submit_step(const weft_chebyshev *c, weft_vector *b, weft_vector *pair[2], weft_pointwise step) {
  step.codelet = &weft_smoother_step_codelet;
  step.operands[0] = (weft_operand){pair[1], step.variant & WEFT_SMOOTHER_HAS_PREVIOUS ? STARPU_RW : STARPU_W};
  step.operands[1] = (weft_operand){c->inverse, STARPU_R};
  step.operands[2] = (weft_operand){b, STARPU_R};
  if (step.variant & WEFT_SMOOTHER_HAS_X) {
    WEFT_TRY(weft_operator_apply(c->op, pair[0], c->image));
    step.operands[3] = (weft_operand){pair[0], STARPU_R};
    step.operands[4] = (weft_operand){c->image, STARPU_R};
  }
  pair[1] = pair[0];
  pair[0] = step.operands[0].vector;
  return weft_smoother_submit(c->options.type, step);
}

/* With the interval's centre and half its width, rho_k is T_k / T_k+1 at their ratio. */
weft_status weft_chebyshev_steps(weft_chebyshev *chebyshev, weft_vector *b, weft_vector *pair[2], bool from_zero) {
  const weft_chebyshev_options *o = &chebyshev->options;
  WEFT_CHECK(chebyshev->version == chebyshev->op->version, WEFT_ERROR_ARGUMENT,
             "the operator has changed since its preconditioner was made");
  const double half_width = o->largest * (1 - 1 / o->range) / 2, centre = o->largest - half_width;
  double rho = half_width / centre;
  WEFT_TRY(submit_step(chebyshev, b, pair,
                       (weft_pointwise){.variant = from_zero ? 0 : WEFT_SMOOTHER_HAS_X, .b = 1 / centre}));
  for (int k = 1; k < o->degree; k++) {
    const double next = 1 / (2 * centre / half_width - rho);
    const int variant = WEFT_SMOOTHER_HAS_X | (from_zero && k == 1 ? 0 : WEFT_SMOOTHER_HAS_PREVIOUS);
    WEFT_TRY(submit_step(chebyshev, b, pair,
                         (weft_pointwise){.variant = variant, .a = rho * next, .b = 2 * next / half_width}));
    rho = next;
  }
  return WEFT_OK;
}

static weft_status check_vectors(const weft_chebyshev *c, const weft_vector *b, const weft_vector *x) {
  WEFT_CHECK(b && x && b != x, WEFT_ERROR_ARGUMENT, "Chebyshev iteration needs two different vectors");
  for (const weft_vector *v = b; v; v = v == b ? x : NULL) {
    WEFT_CHECK(v->layout == c->op->layout && v->block == c->spare->block && v->type == c->options.type,
               WEFT_ERROR_ARGUMENT, "this Chebyshev iteration takes %d columns of %s on its operator's layout",
               c->spare->block, c->options.type == WEFT_FLOAT ? "floats" : "doubles");
    WEFT_TRY(weft_vector_check_dense(v));
  }
  return weft_vector_check_dense(c->spare);
}

weft_status weft_chebyshev_smooth(weft_chebyshev *chebyshev, weft_vector *b, weft_vector *x) {
  WEFT_REQUIRE(chebyshev);
  WEFT_TRY(check_vectors(chebyshev, b, x));
  weft_vector *pair[2] = {x, chebyshev->spare};
  WEFT_TRY(weft_chebyshev_steps(chebyshev, b, pair, false));
  return pair[0] == x ? WEFT_OK : weft_vector_copy(pair[0], x);
}

static weft_status apply(void *data, weft_vector *b, weft_vector *x) {
  weft_chebyshev *c = data;
  WEFT_TRY(check_vectors(c, b, x));
  const bool odd = c->options.degree % 2;
  return weft_chebyshev_steps(c, b, (weft_vector *[]){odd ? c->spare : x, odd ? x : c->spare}, true);
}

static weft_status complete_options(const weft_operator *op, weft_chebyshev_options *o) {
  WEFT_CHECK(o->degree >= 0 && o->degree <= MAX_DEGREE, WEFT_ERROR_ARGUMENT,
             "Chebyshev iteration has a degree from 1 to %d, not %d", MAX_DEGREE, o->degree);
  WEFT_CHECK(o->largest >= 0 && isfinite(o->largest) && (o->range == 0 || (o->range > 1 && isfinite(o->range))),
             WEFT_ERROR_ARGUMENT, "Chebyshev iteration needs a positive `largest` and a `range` above 1, not %g and %g",
             o->largest, o->range);
  const weft_type own = op->methods.type;
  if (o->type == WEFT_DOUBLE) o->type = own;
  WEFT_CHECK(own <= WEFT_FLOAT && (o->type == own || (o->type == WEFT_FLOAT && op->methods.takes_floats)),
             WEFT_ERROR_UNSUPPORTED, "Chebyshev iteration takes doubles, or floats if its operator does");
  if (o->degree == 0) o->degree = 4;
  if (o->range == 0) o->range = 1 + o->degree * o->degree;
  return WEFT_OK;
}

static weft_status invert_diagonal(weft_chebyshev *c) {
  WEFT_TRY(weft_operator_diagonal(c->op, c->image));
  return weft_smoother_submit(
      c->options.type,
      (weft_pointwise){.codelet = &weft_smoother_prepare_codelet,
                       .operands = {{c->image, STARPU_R}, {c->inverse, STARPU_W}, {c->spare, STARPU_W}}});
}

static weft_status build(weft_chebyshev *c, int block) {
  weft_layout *layout = c->op->layout;
  weft_chebyshev_options *o = &c->options;
  WEFT_TRY_ALL(layout->context, complete_options(c->op, o));
  WEFT_TRY(weft_ranks_check_same(layout->context->comm,
                                 "a Chebyshev iteration's degree, and whether it is given `largest`",
                                 2 * o->degree + (o->largest > 0)));
  WEFT_TRY(weft_vector_create_typed(layout, block, o->type, &c->inverse));
  WEFT_TRY(weft_vector_create_typed(layout, block, o->type, &c->image));
  WEFT_TRY(weft_vector_create_typed(layout, block, o->type, &c->spare));
  WEFT_TRY(invert_diagonal(c));
  if (o->largest == 0) WEFT_TRY(weft_chebyshev_estimate(c));
  const weft_operator_methods methods = {apply, .recordable = c->op->methods.recordable, .type = o->type,
                                         .couples_columns = c->op->methods.couples_columns};
  return weft_operator_create(layout, &methods, c, &c->as_operator);
}

weft_status weft_chebyshev_create(weft_operator *op, int block, const weft_chebyshev_options *options,
                                  weft_chebyshev **chebyshev) {
  WEFT_REQUIRE(op);
  WEFT_REQUIRE(chebyshev);
  weft_chebyshev *made = NULL;
  *chebyshev = NULL;
  WEFT_NEW_ON_ALL(op->layout->context, made);
  *made = (weft_chebyshev){op, NULL, op->version, options ? *options : (weft_chebyshev_options){0}};
  const weft_status status = build(made, block);
  if (status != WEFT_OK) weft_chebyshev_destroy(made);
  *chebyshev = status == WEFT_OK ? made : NULL;
  return status;
}

void weft_chebyshev_destroy(weft_chebyshev *chebyshev) {
  if (!chebyshev) return;
  weft_operator_destroy(chebyshev->as_operator);
  weft_vector_destroy(chebyshev->spare);
  weft_vector_destroy(chebyshev->image);
  weft_vector_destroy(chebyshev->inverse);
  free(chebyshev);
}

weft_operator *weft_chebyshev_operator(const weft_chebyshev *chebyshev) { return chebyshev->as_operator; }

const weft_chebyshev_options *weft_chebyshev_get_options(const weft_chebyshev *chebyshev) {
  return &chebyshev->options;
}
