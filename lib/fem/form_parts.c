/* What a form adds to each part's cells: its coefficients, its fixed nodes, and the rows of its boundary conditions.
 *
 * A Robin face is a small dense matrix, kept as sparse rows so that one mechanism serves it and the identity rows of
 * Dirichlet nodes, under any physics. */
#include "lib/fem/operator.h"
#include "lib/fem/rules.h"
#include "lib/fem/slots.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* An entry of a boundary row. A column of -1 makes the row replace the cells' result. */
typedef struct {
  int part;
  weft_local row, column;
  size_t order; /* keeps the sort, and so the sums, the same everywhere */
  double value;
} triplet;

typedef struct {
  weft_form_operator *op;
  const weft_conditions *conditions;
  uint16_t *const *marks; /* NULL if no node is to be fixed */
  weft_rule rule;
  triplet *triplets;
  size_t count, room;
} filling;

static bool is_fixed(const filling *f, const weft_cell_view *cell, int k) {
  return f->marks && f->marks[cell->part][cell->nodes[k]];
}

static weft_status add_triplet(filling *f, int part, weft_local row, weft_local column, double value) {
  WEFT_TRY(weft_grow(&f->triplets, f->count, &f->room, sizeof *f->triplets));
  f->triplets[f->count] = (triplet){part, row, column, f->count, value};
  f->count++;
  return WEFT_OK;
}

static weft_status add_robin_face(filling *f, const weft_cell_view *cell, int face, double robin) {
  const weft_space *space = cell->space;
  weft_face_rule rule;
  weft_face_rule_make(cell, face, &f->rule, &rule);
  for (int j = 0; j < space->cell_size; j++) {
    if (!weft_face_has_node(space, face, j) || is_fixed(f, cell, j)) continue;
    double values[WEFT_CUBE];
    for (int k = 0; k < space->cell_size; k++) values[k] = k == j;
    weft_cell_resolve(cell, false, values);
    weft_tensor_apply(space->dimension, rule.basis, false, values);
    for (int k = 0; k < rule.count; k++) values[k] *= robin * rule.weights[k];
    weft_tensor_apply(space->dimension, rule.basis, true, values);
    weft_cell_resolve(cell, true, values);
    for (int i = 0; i < space->cell_size; i++)
      if (values[i] != 0 && !is_fixed(f, cell, i))
        WEFT_TRY(add_triplet(f, cell->part, cell->nodes[i], cell->nodes[j], values[i]));
  }
  return WEFT_OK;
}

static weft_status list_fixed_rows(filling *f, int part) {
  const weft_cell_plan *plan = &f->op->space->parts[part].plan;
  const uint16_t *marks = f->marks[part], none[16] = {0};
  for (weft_local node = 0, count = plan->owned_count + plan->ghost_count; node < count; node++) {
    while (node % WEFT_COUNT(none) == 0 && node + WEFT_COUNT(none) < count &&
           memcmp(marks + node, none, sizeof none) == 0)
      node += WEFT_COUNT(none);
    if (marks[node]) WEFT_TRY(add_triplet(f, part, node, -1, 0));
  }
  return WEFT_OK;
}

static weft_status list_robin_rows(const weft_cell_view *cell, void *data) {
  filling *f = data;
  for (int face = 0; face < 2 * cell->space->dimension; face++) {
    const weft_boundary *boundary = weft_face_condition(f->conditions, cell, face);
    if (boundary && boundary->robin != 0) WEFT_TRY(add_robin_face(f, cell, face, boundary->robin));
  }
  return WEFT_OK;
}

static int compare_triplets(const void *one, const void *other) {
  const triplet *a = one, *b = other;
  if (a->part != b->part) return a->part - b->part;
  if (a->row != b->row) return a->row - b->row;
  return a->column != b->column ? a->column - b->column : (a->order > b->order) - (a->order < b->order);
}

/* A fixed node's owner gets its own entry of x, and its ghosts get zero. */
static void write_rows(weft_form_part *part, weft_local owned_count, const triplet *first, const triplet *end) {
  weft_boundary_row *row = weft_form_array(part, part->arrays.rows);
  int32_t *columns = weft_form_array(part, part->arrays.columns), count = 0;
  double *values = weft_form_array(part, part->arrays.values);
  for (const triplet *t = first; t < end; t++) {
    const bool same_row = t > first && t->row == t[-1].row, replaces = t->column < 0;
    if (!same_row) {
      row += t > first;
      *row = (weft_boundary_row){t->row, count, 0, replaces};
      (*(t->row < owned_count ? &part->arrays.owned_rows : &part->arrays.ghost_rows))++;
      part->arrays.has_fixed = part->arrays.has_fixed || replaces;
    }
    if (same_row && t->column == t[-1].column) {
      values[count - 1] += t->value;
    } else if (!replaces || t->row < owned_count) {
      columns[count] = replaces ? t->row : t->column;
      values[count++] = replaces ? 1 : t->value;
      row->count++;
    }
  }
}

static weft_status make_part(const filling *f, int index, const triplet *first, const triplet *end) {
  const weft_cell_plan *plan = &f->op->space->parts[index].plan;
  weft_form_part *part = &f->op->parts[index];
  size_t lines = 1, rows = 0, entries = 0;
  for (const triplet *t = first; t < end; t++) {
    rows += t == first || t->row != t[-1].row;
    entries += t == first || t->row != t[-1].row || t->column != t[-1].column;
  }
  WEFT_CHECK(entries < INT32_MAX, WEFT_ERROR_ARGUMENT, "a part has too many Robin faces: use more parts or ranks");
  const size_t points = (size_t)plan->slot_count * weft_power(f->rule.count, plan->dimension);
  part->arrays.coefficients = weft_reserve(&lines, points * f->op->plans[0].coefficient_count, sizeof(double));
  part->arrays.fixed = weft_reserve(&lines, rows ? (size_t)plan->slot_count : 0, sizeof(int32_t));
  part->arrays.rows = weft_reserve(&lines, rows, sizeof(weft_boundary_row));
  part->arrays.columns = weft_reserve(&lines, entries, sizeof(int32_t));
  part->arrays.values = weft_reserve(&lines, entries, sizeof(double));
  /* Not a constant buffer: its dependencies are what makes destroying it wait for every task that has the plans. */
  WEFT_TRY(weft_buffer_create(f->op->space->context, WEFT_BUFFER_PLAIN, lines, 64, &part->data));
  WEFT_TRY(weft_buffer_zero(&part->data));
  write_rows(part, plan->owned_count, first, end);
  return WEFT_OK;
}

static weft_status write_coefficients(const weft_cell_view *cell, void *data) {
  const filling *f = data;
  const weft_form *form = f->conditions->form;
  const int count = f->op->plans[0].coefficient_count, points = weft_power(f->rule.count, cell->space->dimension);
  const int group = cell->space->parts[cell->part].plan.group;
  double *to = weft_form_coefficients(f->op, cell->part, cell->slot);
  for (int k = 0; k < points; k++) {
    const weft_map_point point = weft_cell_point(cell, &f->rule, k, NULL);
    double values[WEFT_FORM_COEFFICIENTS];
    for (int i = 0; i < count; i++) values[i] = i == 0 ? form->mass : i == 1 ? form->diffusion : 0;
    form->coefficients(point.position, values, form->data);
    for (int i = 0; i < count; i++, to += group) {
      WEFT_CHECK(isfinite(values[i]), WEFT_ERROR_ARGUMENT, "the form's coefficient %d is %g at (%g, %g, %g)", i,
                 values[i], point.position[0], point.position[1], point.position[2]);
      *to = values[i];
    }
  }
  return WEFT_OK;
}

/* An edge or a face is fixed with its ends. */
static weft_status write_codes(void *data, int index, weft_local first, weft_local end) {
  const filling *f = data;
  const weft_space *space = f->op->space;
  const weft_space_part *part = &space->parts[index];
  if (!f->op->parts[index].arrays.has_fixed) return WEFT_OK;
  int32_t *codes = weft_form_array(&f->op->parts[index], f->op->parts[index].arrays.fixed);
  const int vertices = 1 << space->dimension;

  /* The vertices, and then a node of each edge and face. */
  int places[27], count = 0;
  int32_t bits[27], seen = 0;
  for (int i = -vertices; i < space->cell_size; i++) {
    const int k = i >= 0 ? i : weft_corner_node(space, i + vertices);
    const int32_t bit = weft_space_fixed_bit(space, k);
    if (seen & bit) continue;
    seen |= bits[count] = bit;
    places[count++] = k * part->plan.group;
  }
  for (weft_local slot = first; slot < end; slot++) {
    const uint32_t *indices = weft_part_indices(part, slot);
    for (int i = 0; part->leaves[slot] >= 0 && i < count && (i < vertices || codes[slot]); i++)
      if (f->marks[index][weft_part_node(part, indices[places[i]])]) codes[slot] |= bits[i];
  }
  return WEFT_OK;
}

static weft_status fill(filling *f) {
  const weft_space *space = f->op->space;
  const weft_form *form = f->conditions->form;
  bool robin = false;
  for (int i = 0; i < form->boundary_count; i++) robin = robin || form->boundaries[i].robin != 0;
  for (int part = 0; f->marks && part < space->part_count; part++) WEFT_TRY(list_fixed_rows(f, part));
  if (robin) WEFT_TRY(weft_space_visit(space, NULL, WEFT_READ, list_robin_rows, f));
  if (robin && f->count > 0) qsort(f->triplets, f->count, sizeof *f->triplets, compare_triplets);
  size_t end = 0;
  for (int part = 0; part < space->part_count; part++) {
    const size_t first = end;
    while (end < f->count && f->triplets[end].part == part) end++;
    WEFT_TRY(make_part(f, part, first < end ? f->triplets + first : NULL, first < end ? f->triplets + end : NULL));
  }
  if (f->marks) WEFT_TRY(weft_space_for_slots(space, WEFT_SLOTS_IN_RUN, write_codes, f));
  /* An application's function runs on its own thread. The operator's is one whose values the caller will write. */
  return form->coefficients == f->op->form.coefficients
             ? WEFT_OK
             : weft_space_visit(space, NULL, WEFT_READ, write_coefficients, f);
}

weft_status weft_form_fill_parts(weft_form_operator *op, const weft_conditions *conditions, bool fixes) {
  filling f = {op, conditions, fixes ? conditions->marks : NULL,
               weft_quadrature_rule(op->space, conditions->form->quadrature)};
  const weft_status status = fill(&f);
  free(f.triplets);
  return status;
}
