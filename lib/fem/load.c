/* The right-hand side of a form's equations. */
#include "lib/fem/operator.h"
#include "lib/fem/rules.h"
#include "lib/runtime/error.h"
#include "lib/runtime/ranks.h"

#include <string.h>

typedef struct {
  weft_space *space;
  weft_conditions conditions;
  weft_function source;
  void *data;
  int block;
  weft_rule rule;
  weft_line_matrix basis;
  weft_pool pool;
  double *values; /* a block for each point */
  weft_vector *lifted, *image;
  weft_operator *free_operator;
} loading;

/* Integrates the values at `count` points against the basis. */
static void add_values(const loading *l, const weft_cell_view *cell, const weft_line_matrix *const basis[3], int count,
                       const double *weights) {
  for (int column = 0; column < l->block; column++) {
    double values[WEFT_CUBE];
    for (int k = 0; k < count; k++) values[k] = weights[k] * l->values[k * l->block + column];
    weft_tensor_apply(l->space->dimension, basis, true, values);
    weft_cell_add(cell, column, values);
  }
}

static weft_status load_cell(const weft_cell_view *cell, void *data) {
  const loading *l = data;
  if (l->source) {
    const int count = weft_power(l->rule.count, l->space->dimension);
    double weights[WEFT_CUBE];
    for (int k = 0; k < count; k++) {
      const weft_map_point point = weft_cell_point(cell, &l->rule, k, &weights[k]);
      weights[k] *= point.determinant;
      l->source(point.position, l->values + (size_t)k * l->block, l->data);
    }
    add_values(l, cell, (const weft_line_matrix *const[]){&l->basis, &l->basis, &l->basis}, count, weights);
  }
  for (int face = 0; face < 2 * l->space->dimension; face++) {
    const weft_boundary *boundary = weft_face_condition(&l->conditions, cell, face);
    if (!boundary || !boundary->value || boundary->condition == WEFT_DIRICHLET) continue;
    weft_face_rule rule;
    weft_face_rule_make(cell, face, &l->rule, &rule);
    for (int k = 0; k < rule.count; k++)
      boundary->value(rule.positions[k], l->values + (size_t)k * l->block, boundary->data);
    add_values(l, cell, rule.basis, rule.count, rule.weights);
  }
  return WEFT_OK;
}

static weft_status integrate(loading *l, weft_vector *b) {
  WEFT_NEW(&l->pool, l->values, WEFT_CUBE * l->block);
  for (int part = 0; part < l->space->part_count; part++) {
    double *owned = NULL, *ghosts = NULL;
    WEFT_TRY(weft_vector_acquire(b, part, WEFT_WRITE, &owned, &ghosts));
    memset(owned, 0, sizeof *owned * l->block * l->space->parts[part].plan.owned_count);
    memset(ghosts, 0, sizeof *ghosts * l->block * l->space->parts[part].plan.ghost_count);
    weft_vector_release(b, part);
  }
  return weft_space_visit(l->space, b, WEFT_READ_WRITE, load_cell, l);
}

static weft_status fix_cell(const weft_cell_view *cell, void *data) {
  const loading *l = data;
  for (int k = 0; k < cell->space->cell_size; k++) {
    const int mark = cell->nodes[k] < cell->owned_count ? l->conditions.marks[cell->part][cell->nodes[k]] : 0;
    if (mark == 0) continue;
    const weft_boundary *boundary = &l->conditions.form->boundaries[mark - 1];
    double position[3], *entry = weft_cell_entry(cell, k);
    weft_cell_node_position(cell, k, position);
    memset(entry, 0, sizeof *entry * cell->block);
    if (boundary->value) boundary->value(position, entry, boundary->data);
  }
  return WEFT_OK;
}

/* Gives v the Dirichlet values at the fixed nodes. */
static weft_status set_fixed(loading *l, weft_vector *v) {
  return weft_agree(l->space->context, weft_space_visit(l->space, v, WEFT_READ_WRITE, fix_cell, l));
}

/* The operator drops the columns of fixed nodes, so what their values contribute moves to the right-hand side. */
static weft_status lift(loading *l, weft_vector *b) {
  const weft_form *form = l->conditions.form;
  bool has_values = false;
  for (int i = 0; i < form->boundary_count; i++)
    has_values = has_values || (form->boundaries[i].condition == WEFT_DIRICHLET && form->boundaries[i].value);
  weft_ranks_allreduce(l->space->mesh->coarse->comm, &has_values, 1, MPI_C_BOOL, MPI_LOR);
  if (!has_values) return set_fixed(l, b);
  WEFT_TRY(weft_vector_create(l->space->layout, l->block, &l->lifted));
  WEFT_TRY(weft_vector_create(l->space->layout, l->block, &l->image));
  WEFT_TRY(weft_form_create_with(l->space, &l->conditions, false, &l->free_operator));
  WEFT_TRY(set_fixed(l, l->lifted));
  WEFT_TRY(weft_operator_apply(l->free_operator, l->lifted, l->image));
  WEFT_TRY(weft_vector_combine(1, b, -1, l->image, b));
  return set_fixed(l, b);
}

static weft_status load(loading *l, const weft_form *form, weft_vector *b) {
  WEFT_TRY(weft_conditions_find(l->space, form, &l->conditions));
  l->basis = weft_basis_values(&l->space->nodes, l->rule.count, l->rule.points);
  WEFT_TRY_ALL(l->space->context, integrate(l, b));
  WEFT_TRY(weft_halo_accumulate(b));
  return l->conditions.marks ? lift(l, b) : WEFT_OK;
}

weft_status weft_form_load(weft_space *space, const weft_form *form, weft_function source, void *data, weft_vector *b) {
  WEFT_TRY(weft_space_check_vector(__func__, space, b));
  WEFT_REQUIRE(form);
  WEFT_TRY_ALL(space->context, weft_form_check(form));
  loading l = {space, .source = source, data, weft_vector_block(b), weft_quadrature_rule(space, form->quadrature)};
  const weft_status status = load(&l, form, b);
  weft_operator_destroy(l.free_operator);
  weft_vector_destroy(l.image);
  weft_vector_destroy(l.lifted);
  weft_pool_free(&l.conditions.pool);
  weft_pool_free(&l.pool);
  return status;
}
