/* Assembles the matrix of a form's operator from those of its cells, row by row. */
#include "lib/fem/assemble.h"

#include "lib/fem/cell_matrices.h"
#include "lib/fem/slots.h"
#include "lib/runtime/context.h"
#include "lib/runtime/group.h"
#include "lib/runtime/ranks.h"
#include "lib/sparse/matrix.h"

/* Each node of the rank's parts has a key. Those whose rows the rank gets come first, in their order; the others are
 * strays, whose rows are sent. An unknown is a node's component. */
typedef struct {
  const weft_form_operator *op;
  const weft_division *division;
  weft_pool pool;
  int components, size; /* a cell's unknowns */
  weft_local own_count, key_count;
  int32_t *part_keys[WEFT_MAX_PARTS]; /* of each node; -1 for a fixed one */
  weft_global *indices;               /* of each key's unknowns */

  weft_cell_matrices matrices;
  int32_t *keys;               /* of each slot's nodes */
  uint32_t *use_starts, *uses; /* of each key, as places in `keys` */

  weft_piece pieces[2]; /* the strays' rows, and those of the boundary conditions */
  weft_rows arrived;
} assembly;

static weft_status number_nodes(assembly *a) {
  const weft_space *space = a->op->space;
  const weft_global first = a->division->first / a->components;
  weft_global most = a->key_count = a->own_count = a->division->count / a->components;
  for (int p = 0; p < space->part_count; p++)
    most += space->parts[p].plan.owned_count + space->parts[p].plan.ghost_count;
  WEFT_CHECK(most * a->components < INT32_MAX, WEFT_ERROR_MEMORY, "the matrix has too many rows for one rank");
  WEFT_NEW(&a->pool, a->indices, most * a->components);
  for (weft_local row = 0; row < a->division->count; row++) a->indices[row] = a->division->first + row;
  for (int p = 0; p < space->part_count; p++) {
    const weft_local count = space->parts[p].plan.owned_count + space->parts[p].plan.ghost_count;
    WEFT_NEW(&a->pool, a->part_keys[p], count);
    for (weft_local node = 0; node < count; node++) {
      const weft_global index = weft_space_node_index(space, p, node);
      const bool own = index >= first && index < first + a->own_count;
      for (int c = 0; !own && c < a->components; c++)
        a->indices[a->key_count * a->components + c] = index * a->components + c;
      a->part_keys[p][node] = own ? (int32_t)(index - first) : a->key_count++;
    }
  }
  return WEFT_OK;
}

/* This also takes the fixed nodes' keys. */
static weft_status add_conditions(assembly *a, int index, weft_global *indices, weft_rows *rows) {
  const weft_form_part *part = &a->op->parts[index];
  const weft_boundary_row *row = weft_form_array(part, part->arrays.rows);
  const int32_t *columns = weft_form_array(part, part->arrays.columns);
  const double *values = weft_form_array(part, part->arrays.values);
  for (const weft_boundary_row *end = row + part->arrays.owned_rows + part->arrays.ghost_rows; row < end; row++) {
    if (row->replaces) a->part_keys[index][row->node] = -1;
    WEFT_TRY(weft_rows_reserve(rows, (weft_global)row->count * a->components));
    for (int c = 0; c < a->components; c++) {
      for (int k = row->first; k < row->first + row->count; k++)
        weft_rows_push(rows, weft_space_node_index(a->op->space, index, columns[k]) * a->components + c, values[k]);
      indices[rows->count] = weft_space_node_index(a->op->space, index, row->node) * a->components + c;
      weft_rows_end_row(rows);
    }
  }
  return WEFT_OK;
}

static weft_status list_conditions(assembly *a, weft_piece *piece) {
  const weft_form_operator *op = a->op;
  weft_global count = 0, *indices = NULL;
  for (int p = 0; p < op->space->part_count; p++)
    count += op->parts[p].arrays.owned_rows + op->parts[p].arrays.ghost_rows;
  WEFT_NEW(&a->pool, indices, count * a->components);
  piece->indices = indices;
  WEFT_TRY(weft_rows_begin(&piece->rows, count * a->components));
  for (int p = 0; p < op->space->part_count; p++) WEFT_TRY(add_conditions(a, p, indices, &piece->rows));
  return WEFT_OK;
}

static weft_status write_keys(void *data, int index, weft_local first, weft_local end) {
  const assembly *a = data;
  const weft_space *space = a->op->space;
  const weft_space_part *part = &space->parts[index];
  int32_t *keys = a->keys + (size_t)(a->matrices.firsts[index] + first) * space->cell_size;
  for (weft_local slot = first; slot < end; slot++) {
    const uint32_t *indices = weft_part_indices(part, slot);
    for (int k = 0; k < space->cell_size; k++)
      *keys++ = part->leaves[slot] < 0 ? -1 : a->part_keys[index][weft_part_node(part, indices[k * part->plan.group])];
  }
  return WEFT_OK;
}

static weft_status list_uses(assembly *a) {
  const weft_space *space = a->op->space;
  const uint32_t count = (uint32_t)a->matrices.firsts[space->part_count] * (uint32_t)space->cell_size;
  WEFT_NEW(&a->pool, a->keys, count);
  WEFT_NEW(&a->pool, a->uses, count);
  WEFT_NEW(&a->pool, a->use_starts, a->key_count + 1);
  WEFT_TRY(weft_space_for_slots(space, WEFT_SLOTS_IN_RUN, write_keys, a));
  return weft_group_by_keys(space->context, a->keys, count, a->key_count, a->use_starts, a->uses);
}

static inline __attribute__((always_inline)) weft_status add_cells(const assembly *a, int cell_size, int components,
                                                                   weft_local row, weft_row_writer *writer) {
  const uint32_t *start = a->use_starts + row / components;
  const size_t size = (size_t)cell_size * components;
  WEFT_TRY(weft_row_reserve(writer, (weft_global)((start[1] - start[0]) * size)));
  weft_row_writer sum = *writer;
  const weft_global first = sum.rows.starts[sum.rows.count], *indices = a->indices;
  for (const uint32_t *use = a->uses + start[0], *end = a->uses + start[1]; use < end; use++) {
    const size_t slot = *use / (uint32_t)cell_size, node = *use % (uint32_t)cell_size;
    const int32_t *keys = a->keys + slot * cell_size;
    const double *values =
        a->matrices.values + (a->matrices.numbers[slot] * size + node * components) * size + row % components;
    for (int k = 0; k < cell_size; k++)
      for (int c = 0; c < components && keys[k] >= 0; c++)
        weft_row_add(&sum, first, indices[keys[k] * components + c], values[(k * components + c) * components]);
  }
  writer->rows.size = sum.rows.size;
  return WEFT_OK;
}

/* Multigrid's case gets constant sizes. */
static weft_status add_row(const assembly *a, weft_local row, weft_row_writer *writer) {
  return a->size == 8 && a->components == 1 ? add_cells(a, 8, 1, row, writer)
                                            : add_cells(a, a->op->space->cell_size, a->components, row, writer);
}

static weft_status write_stray_row(const void *data, weft_local row, weft_row_writer *writer) {
  const assembly *a = data;
  return add_row(a, a->division->count + row, writer);
}

static weft_status write_own_row(const void *data, weft_local row, weft_row_writer *writer) {
  const assembly *a = data;
  WEFT_TRY(add_row(a, row, writer));
  return weft_row_add_row(writer, &a->arrived, row, 1);
}

static weft_status make_rows(const assembly *a, bool own, weft_rows *rows) {
  const weft_local first = own ? 0 : a->own_count, end = own ? a->own_count : a->key_count;
  const weft_global terms = (weft_global)(a->use_starts[end] - a->use_starts[first]) * a->components * a->size;
  return weft_rows_make(a->division->context, (weft_row_source){own ? write_own_row : write_stray_row, a, terms, own},
                        (weft_global)(end - first) * a->components, rows);
}

static weft_status make_pieces(assembly *a) {
  WEFT_TRY(weft_cell_matrices_create(a->op, &a->pool, &a->matrices));
  WEFT_TRY(number_nodes(a));
  WEFT_TRY(list_conditions(a, &a->pieces[1]));
  WEFT_TRY(list_uses(a));
  a->pieces[0].indices = a->indices + a->division->count;
  return make_rows(a, false, &a->pieces[0].rows);
}

static weft_status assemble(assembly *a, weft_rows *rows) {
  WEFT_TRY_ALL(a->division->context, make_pieces(a));
  WEFT_TRY(weft_rows_collect(a->pieces, WEFT_COUNT(a->pieces), false, a->division, &a->arrived));
  return weft_agree(a->division->context, make_rows(a, true, rows));
}

weft_status weft_form_assemble(const weft_form_operator *op, const weft_division *division, weft_rows *rows) {
  const int components = op->plans[0].components;
  assembly a = {op, division, .components = components, .size = components * op->space->cell_size};
  const weft_status status = assemble(&a, rows);
  for (int i = 0; i < WEFT_COUNT(a.pieces); i++) weft_rows_free(&a.pieces[i].rows);
  weft_rows_free(&a.arrived);
  weft_pool_free(&a.pool);
  return status;
}

weft_status weft_form_divide(const weft_form_operator *op, weft_pool *pool, weft_global least,
                             weft_division *division) {
  weft_global count = 0, first = 0;
  for (int p = 0; p < op->space->part_count; p++) count += op->space->parts[p].plan.owned_count;
  return weft_division_create(op->space->context, pool, count * op->plans[0].components, least, &first, division);
}

static weft_status make_matrix(const weft_form_operator *op, weft_type type, weft_pool *pool, weft_rows *rows,
                               weft_matrix **matrix) {
  weft_division division;
  weft_local cuts[WEFT_MAX_PARTS + 1] = {0};
  WEFT_TRY(weft_form_divide(op, pool, 0, &division));
  WEFT_TRY(weft_form_assemble(op, &division, rows));
  WEFT_TRY_ALL(division.context, weft_rows_prune(division.context, rows, 0));
  for (int p = 0; p < op->space->part_count; p++)
    cuts[p + 1] = cuts[p] + op->space->parts[p].plan.owned_count * op->plans[0].components;
  weft_layout *layout = NULL;
  WEFT_TRY(weft_rows_create_layout(&division, 1, &(weft_cut_rows){rows, cuts}, &layout));
  const weft_status status = weft_rows_to_matrix(rows, type, layout, layout, matrix);
  if (status == WEFT_OK)
    (*matrix)->borrows_layouts = false;
  else
    weft_layout_destroy(layout);
  return status;
}

weft_status weft_form_create_matrix(weft_operator *op, weft_type type, weft_matrix **matrix) {
  const weft_form_operator *form = NULL;
  WEFT_TRY(weft_form_operator_of(__func__, op, &form));
  WEFT_REQUIRE(matrix);
  *matrix = NULL;
  WEFT_CHECK(type == WEFT_DOUBLE || type == WEFT_FLOAT, WEFT_ERROR_ARGUMENT, "a form's matrix holds doubles or floats");
  weft_pool pool = {0};
  weft_rows rows = {0};
  const weft_status status = make_matrix(form, type, &pool, &rows, matrix);
  weft_rows_free(&rows);
  weft_pool_free(&pool);
  return status;
}
