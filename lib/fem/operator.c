/* Makes the operator of a form. */
#include "lib/fem/operator.h"

#include "lib/fem/rules.h"
#include "lib/runtime/error.h"

#include <math.h>
#include <stdlib.h>

static weft_status apply(void *op, weft_vector *x, weft_vector *y) { return weft_form_submit(op, x, y); }
static weft_status diagonal(void *op, weft_vector *y) { return weft_form_submit(op, NULL, y); }

static void destroy(void *data) {
  weft_form_operator *op = data;
  for (int part = 0; op && part < op->space->part_count; part++) weft_buffer_destroy(&op->parts[part].data);
  free(op);
}

/* On an affine cell p + 1 Gauss points integrate constant coefficients exactly, so more would give the same matrix. */
static void fill_rules(weft_form_operator *op, const weft_form *form) {
  for (weft_cell_kind kind = 0; kind < WEFT_CELL_KINDS; kind++) {
    const bool exact = kind <= WEFT_AFFINE && form->quadrature == WEFT_QUADRATURE_GAUSS_FINE;
    weft_cell_rule *rule = &op->plan.rules[kind];
    weft_cell_rule_fill(op->space, exact ? WEFT_QUADRATURE_GAUSS : form->quadrature, kind == WEFT_CARTESIAN, rule);
    rule->tables.doubles[WEFT_TABLE_PARAMETERS] = form->mass;
    rule->tables.doubles[WEFT_TABLE_PARAMETERS + 1] = form->diffusion;
  }
}

static weft_status build(weft_space *space, const weft_form *form, weft_form_operator **made) {
  WEFT_CHECK(isfinite(form->mass) && isfinite(form->diffusion), WEFT_ERROR_ARGUMENT,
             "a form cannot have mass %g and diffusion %g", form->mass, form->diffusion);
  WEFT_CHECK((unsigned)form->quadrature <= WEFT_QUADRATURE_LOBATTO, WEFT_ERROR_ARGUMENT, "%d is no weft_quadrature",
             (int)form->quadrature);
  weft_form_operator *op = *made = calloc(1, sizeof *op + space->part_count * sizeof *op->parts);
  WEFT_CHECK(op, WEFT_ERROR_MEMORY, "out of memory");
  op->space = space;
  fill_rules(op, form);
  /* Pinned, not constant: its dependencies are what makes destroying it wait for every task that has the plan. */
  for (int part = 0; part < space->part_count; part++)
    WEFT_TRY(weft_buffer_create(space->context, WEFT_BUFFER_PINNED, 1, 64, &op->parts[part].data));
  return WEFT_OK;
}

weft_status weft_form_create_operator(weft_space *space, const weft_form *form, weft_operator **op) {
  static const weft_operator_methods methods = {apply, diagonal, destroy, .recordable = true};
  WEFT_REQUIRE(space);
  WEFT_REQUIRE(form);
  WEFT_REQUIRE(op);
  *op = NULL;
  weft_form_operator *made = NULL;
  weft_status status = weft_agree(space->context, build(space, form, &made));
  if (status == WEFT_OK) status = weft_operator_create(space->layout, &methods, made, op);
  if (status != WEFT_OK) destroy(made);
  return status;
}
