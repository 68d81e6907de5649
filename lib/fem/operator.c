/* Makes the operator of a form: picks its kernels and their tables. */
#include "lib/fem/operator.h"

#include "lib/fem/rules.h"
#include "lib/linalg/operator.h"
#include "lib/linalg/vector.h"
#include "lib/runtime/error.h"
#include "lib/runtime/ranks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

_Static_assert((int)WEFT_FORM_PARAMETERS == (int)WEFT_MAX_PARAMETERS, "a job has room for a physics' parameters");

static weft_status apply(void *op, weft_vector *x, weft_vector *y) { return weft_form_submit(op, x, y); }
static weft_status diagonal(void *op, weft_vector *y) { return weft_form_submit(op, NULL, y); }

static weft_status mark_fixed(void *data, weft_vector *ones) {
  const weft_form_operator *op = data;
  for (int index = 0; index < op->space->part_count; index++) {
    const weft_form_part *part = &op->parts[index];
    const weft_form_clear_arguments arguments = {part->arrays.rows, part->arrays.owned_rows, weft_vector_block(ones)};
    const struct starpu_data_descr buffers[] = {{part->data.handle, STARPU_R},
                                                {weft_vector_owned(ones, index), STARPU_RW}};
    if (arguments.count > 0)
      WEFT_TRY(weft_submit(op->space->context, &(weft_task){.codelet = &weft_form_clear_codelet,
                                                            .worker = weft_home(op->space->context, index),
                                                            .arguments = &arguments,
                                                            .arguments_size = sizeof arguments,
                                                            .buffers = buffers,
                                                            .buffer_count = WEFT_COUNT(buffers)}));
  }
  return WEFT_OK;
}

static void destroy(void *data) {
  weft_form_operator *op = data;
  for (int part = 0; op && part < op->space->part_count; part++) weft_buffer_destroy(&op->parts[part].data);
  free(op);
}

weft_status weft_form_check(const weft_form *form) {
  WEFT_CHECK(isfinite(form->mass) && isfinite(form->diffusion), WEFT_ERROR_ARGUMENT,
             "a form cannot have mass %g and diffusion %g", form->mass, form->diffusion);
  WEFT_CHECK((unsigned)form->quadrature <= WEFT_QUADRATURE_LOBATTO, WEFT_ERROR_ARGUMENT, "%d is no weft_quadrature",
             (int)form->quadrature);
  const weft_physics *physics = form->physics;
  if (!physics) return WEFT_OK;
  WEFT_CHECK(form->mass == 0 && form->diffusion == 0, WEFT_ERROR_ARGUMENT,
             "a form with a physics has no mass or diffusion of its own");
  WEFT_CHECK(physics->components > 0 && physics->coefficients >= 0 && physics->coefficients <= WEFT_FORM_COEFFICIENTS,
             WEFT_ERROR_ARGUMENT, "a physics cannot have %d components and %d coefficients", physics->components,
             physics->coefficients);
  WEFT_CHECK((physics->coefficients > 0) == (form->coefficients != NULL), WEFT_ERROR_ARGUMENT,
             "the physics has %d coefficients, and the form has %s function for them", physics->coefficients,
             form->coefficients ? "a" : "no");
  return WEFT_OK;
}

/* On an affine cell p + 1 Gauss points integrate constant coefficients exactly, so more would give the same matrix. */
static void fill_rules(weft_form_operator *op, const weft_form *form) {
  const bool constant = !form->physics && !form->coefficients;
  const double own[WEFT_MAX_PARAMETERS] = {form->mass, form->diffusion};
  for (weft_cell_kind kind = 0; kind < WEFT_CELL_KINDS; kind++) {
    const bool exact = constant && kind <= WEFT_AFFINE && form->quadrature == WEFT_QUADRATURE_GAUSS_FINE;
    weft_cell_rule *rule = &op->plans[0].rules[kind], *single = &op->plans[1].rules[kind];
    weft_cell_rule_fill(op->space, exact ? WEFT_QUADRATURE_GAUSS : form->quadrature, constant && kind == WEFT_CARTESIAN,
                        rule);
    memcpy(rule->tables.doubles + WEFT_TABLE_PARAMETERS, form->physics ? form->physics->parameters : own, sizeof own);
    *single = *rule;
    for (int k = 0; k < WEFT_TABLE_SIZE; k++) single->tables.floats[k] = (float)rule->tables.doubles[k];
  }
}

/* A kernel that is given no cells says whether it could take them. */
static bool has_kernels(const weft_form_operator *op, const weft_form_plan *plan) {
  const weft_space *space = op->space;
  const weft_cell_job job = {space->dimension,
                             space->nodes.count,
                             .kind = WEFT_CURVED,
                             .components = plan->components,
                             .coefficient_count = plan->coefficient_count,
                             .single = plan != op->plans,
                             .rule = plan->rules[WEFT_CURVED]};
  bool all = true;
  for (int part = 0; part < space->part_count; part++)
    all = all && (space->parts[part].on_gpu ? plan->kernels.cuda && plan->kernels.cuda(&job, NULL)
                                            : plan->kernels.cpu[0] && plan->kernels.cpu[0](&job));
  return all;
}

static void pick_kernels(weft_form_operator *op, const weft_form *form) {
  const weft_physics *physics = form->physics;
  for (int single = 0; single < 2; single++) {
    weft_form_plan *plan = &op->plans[single];
    plan->components = physics ? physics->components : 1;
    plan->kernels = (form->coefficients ? weft_transport_kernels : weft_helmholtz_kernels)[single];
    plan->coefficient_count = form->coefficients ? WEFT_TRANSPORT_COEFFICIENTS : 0;
    if (physics) {
      const weft_kernels *given = single ? &physics->floats : &physics->doubles;
      plan->kernels = (weft_form_kernels){{given->cpu, given->cpu, given->cpu}, given->cuda};
      plan->coefficient_count = physics->coefficients;
    }
    op->supports[single] = has_kernels(op, plan);
  }
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is a weft_function
static void keep_coefficients(const double point[3], double *values, void *data) {
  (void)point, (void)values, (void)data;
}

/* The boundaries follow the parts, and take their names from the mesh. */
static weft_status allocate(weft_space *space, const weft_conditions *conditions, weft_form_operator **op) {
  const weft_form *form = conditions->form;
  *op =
      calloc(1, sizeof **op + space->part_count * sizeof *(*op)->parts + form->boundary_count * sizeof(weft_boundary));
  WEFT_CHECK(*op, WEFT_ERROR_MEMORY, "out of memory");
  weft_boundary *boundaries = (weft_boundary *)((*op)->parts + space->part_count);
  for (int i = 0; i < form->boundary_count; i++) {
    const int number = conditions->boundaries[i];
    boundaries[i] = (weft_boundary){number < 0 ? NULL : space->mesh->coarse->boundary_names[number],
                                    form->boundaries[i].condition, .robin = form->boundaries[i].robin};
  }
  (*op)->space = space;
  (*op)->form =
      (weft_form){form->mass, form->diffusion,      form->quadrature, form->coefficients ? keep_coefficients : NULL,
                  NULL,       form->boundary_count, boundaries};
  (*op)->has_physics = form->physics != NULL;
  return WEFT_OK;
}

static weft_status build(weft_space *space, const weft_conditions *conditions, bool fixes, weft_form_operator **made) {
  WEFT_TRY_ALL(space->context, allocate(space, conditions, made));
  weft_form_operator *op = *made;
  fill_rules(op, conditions->form);
  pick_kernels(op, conditions->form);
  weft_ranks_allreduce(space->mesh->coarse->comm, op->supports, 2, MPI_C_BOOL, MPI_LAND);
  WEFT_CHECK(op->supports[0] || op->supports[1], WEFT_ERROR_UNSUPPORTED,
             "no kernel was compiled for this device that has degree %d in %dD, %d components and %d coefficients",
             space->nodes.count - 1, space->dimension, op->plans[0].components, op->plans[0].coefficient_count);
  return weft_agree(space->context, weft_form_fill_parts(op, conditions, fixes));
}

weft_status weft_form_create_with(weft_space *space, const weft_conditions *conditions, bool fixes,
                                  weft_operator **op) {
  const weft_physics *physics = conditions->form->physics;
  const weft_operator_methods methods = {apply,
                                         diagonal,
                                         destroy,
                                         .recordable = true,
                                         .takes_floats = true,
                                         .approximate_inverse = weft_multigrid_offer,
                                         .mark_fixed = fixes ? mark_fixed : NULL,
                                         .couples_columns = physics && physics->components > 1};
  weft_form_operator *made = NULL;
  weft_status status = build(space, conditions, fixes, &made);
  if (status == WEFT_OK) status = weft_operator_create(space->layout, &methods, made, op);
  if (status == WEFT_OK && made)
    made->as_operator = *op;
  else
    destroy(made);
  return status;
}

weft_status weft_form_create_operator(weft_space *space, const weft_form *form, weft_operator **op) {
  WEFT_REQUIRE(space);
  WEFT_REQUIRE(form);
  WEFT_REQUIRE(op);
  *op = NULL;
  WEFT_TRY_ALL(space->context, weft_form_check(form));
  weft_conditions conditions;
  weft_status status = weft_conditions_find(space, form, &conditions);
  if (status == WEFT_OK) status = weft_form_create_with(space, &conditions, conditions.marks != NULL, op);
  weft_pool_free(&conditions.pool);
  return status;
}

weft_status weft_form_operator_of(const char *call, const weft_operator *op, const weft_form_operator **form) {
  WEFT_CHECK(op && op->methods.apply == apply, WEFT_ERROR_ARGUMENT, "%s needs the operator of a form", call);
  *form = op->data;
  return WEFT_OK;
}
