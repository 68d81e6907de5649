/* Assembles the matrix of a form's operator. Its own CPU kernel gives the cells' matrices, applied to unit vectors, so
 * any physics has a matrix, and the same one. */
#include "lib/fem/assemble.h"

#include "lib/runtime/context.h"
#include "lib/runtime/engine.h"
#include "lib/runtime/ranks.h"
#include "lib/sparse/matrix.h"

#include <string.h>

/* The rank's nodes are numbered here part after part, each part's ghosts included. An unknown is a node's component. */
typedef struct {
  const weft_form_operator *op;
  weft_pool pool;
  int components, size; /* a cell's unknowns */
  weft_local *part_starts;
  weft_local *cell_nodes;
  double *matrices; /* for each cell and node: for each unit vector, the components */
  size_t cell_count;

  /* The cells that wait for the kernel. */
  weft_cell_job job;
  int32_t hanging[WEFT_CPU_GROUP];
  double maps[WEFT_CPU_GROUP * WEFT_MAX_MAP], *coefficients;

  bool *fixed;
  weft_local *use_starts, *uses; /* of each node, as places in `cell_nodes` */
  weft_global *indices, *latest; /* of each unknown */
} assembly;

static void run_kernel(assembly *a) {
  const size_t first = a->cell_count - (size_t)a->job.count;
  a->job.y = a->matrices + first * a->size * a->size;
  a->job.touched = (const int32_t[]){0, 0};
  a->job.rule = a->op->plans[0].rules[a->job.kind];
  a->op->plans[0].kernels.cpu[weft_engine_isa()](&a->job);
  a->job.count = 0;
}

/* The first cell also fills the lanes after it, so that empty ones compute with ordinary numbers. */
static weft_status take_cell(const weft_cell_view *cell, void *data) {
  assembly *a = data;
  const weft_space *space = cell->space;
  if (a->job.count == WEFT_CPU_GROUP || (a->job.count > 0 && a->job.kind != cell->geometry.kind)) run_kernel(a);
  a->job.kind = cell->geometry.kind;
  const int lane = a->job.count++, group = space->parts[cell->part].plan.group;
  for (int k = 0; k < weft_map_size(space->dimension, a->job.kind); k++)
    for (int to = lane; to < (lane ? lane + 1 : WEFT_CPU_GROUP); to++)
      a->maps[k * WEFT_CPU_GROUP + to] = cell->geometry.terms[k];
  a->hanging[lane] = cell->hanging;
  const double *coefficients = weft_form_coefficients(a->op, cell->part, cell->slot);
  for (int k = 0, count = weft_form_coefficient_count(a->op); k < count; k++)
    a->coefficients[k * WEFT_CPU_GROUP + lane] = coefficients[k * group];
  for (int k = 0; k < space->cell_size; k++)
    a->cell_nodes[a->cell_count * space->cell_size + k] = a->part_starts[cell->part] + cell->nodes[k];
  a->cell_count++;
  return WEFT_OK;
}

/* Each lane's cell has nodes of its own, and x has a set of columns for each unit vector. */
static weft_status prepare_job(assembly *a) {
  const weft_space *space = a->op->space;
  const int block = a->size * a->components;
  const int lanes = space->mesh->leaf_count < WEFT_CPU_GROUP ? space->mesh->leaf_count : WEFT_CPU_GROUP;
  uint32_t *indices = NULL;
  double *x = NULL;
  WEFT_NEW(&a->pool, indices, space->cell_size * WEFT_CPU_GROUP);
  WEFT_NEW(&a->pool, x, (size_t)lanes * space->cell_size * block);
  WEFT_NEW(&a->pool, a->coefficients, weft_form_coefficient_count(a->op) * WEFT_CPU_GROUP);
  for (int lane = 0; lane < lanes; lane++)
    for (int unit = 0; unit < a->size; unit++) {
      const int k = unit / a->components, node = lane * space->cell_size + k;
      indices[k * WEFT_CPU_GROUP + lane] = (uint32_t)node;
      x[(size_t)node * block + unit * a->components + unit % a->components] = 1;
    }
  a->job = (weft_cell_job){space->dimension,
                           space->nodes.count,
                           .indices = indices,
                           .maps = a->maps,
                           .coefficients = a->coefficients,
                           .hanging = a->hanging,
                           .components = a->components,
                           .coefficient_count = a->op->plans[0].coefficient_count,
                           .block = block,
                           .x = x,
                           .rule = a->op->plans[0].rules[WEFT_CURVED]};
  const weft_cpu_kernel kernel = a->op->plans[0].kernels.cpu[weft_engine_isa()];
  WEFT_CHECK(kernel && kernel(&a->job), WEFT_ERROR_UNSUPPORTED,
             "assembling a matrix needs the physics' CPU kernel for doubles");
  return WEFT_OK;
}

static weft_status number_unknowns(assembly *a) {
  const weft_space *space = a->op->space;
  WEFT_NEW(&a->pool, a->part_starts, space->part_count + 1);
  for (int p = 0; p < space->part_count; p++)
    a->part_starts[p + 1] = a->part_starts[p] + space->parts[p].plan.owned_count + space->parts[p].plan.ghost_count;
  const size_t nodes = (size_t)a->part_starts[space->part_count];
  WEFT_CHECK(nodes * a->components < INT32_MAX, WEFT_ERROR_MEMORY, "the matrix has too many rows for one rank");
  WEFT_NEW(&a->pool, a->fixed, nodes);
  WEFT_NEW(&a->pool, a->indices, nodes * a->components);
  WEFT_NEW(&a->pool, a->latest, nodes * a->components);
  weft_global *index = a->indices;
  for (int p = 0; p < space->part_count; p++) {
    weft_form_find_fixed(a->op, p, a->fixed + a->part_starts[p]);
    for (weft_local node = 0; node < a->part_starts[p + 1] - a->part_starts[p]; node++)
      for (int c = 0; c < a->components; c++) *index++ = weft_space_node_index(space, p, node) * a->components + c;
  }
  return WEFT_OK;
}

static weft_status list_uses(assembly *a) {
  const weft_space *space = a->op->space;
  const weft_local nodes = a->part_starts[space->part_count], count = space->mesh->leaf_count * space->cell_size;
  WEFT_NEW(&a->pool, a->use_starts, nodes + 2);
  WEFT_NEW(&a->pool, a->uses, count);
  weft_local *ends = a->use_starts + 1; /* each node's start, until its uses have been put */
  for (weft_local use = 0; use < count; use++) ends[a->cell_nodes[use] + 1]++;
  for (weft_local node = 0; node < nodes; node++) ends[node + 1] += ends[node];
  for (weft_local use = 0; use < count; use++) a->uses[ends[a->cell_nodes[use]]++] = use;
  return WEFT_OK;
}

static weft_status add_cells(const assembly *a, weft_local node, int component, weft_rows *rows) {
  const int cell_size = a->op->space->cell_size, components = a->components;
  WEFT_TRY(weft_rows_reserve(rows, (weft_global)(a->use_starts[node + 1] - a->use_starts[node]) * a->size));
  weft_rows sum = *rows; /* stays in registers */
  for (weft_local u = a->use_starts[node]; u < a->use_starts[node + 1]; u++) {
    const weft_local *nodes = a->cell_nodes + (a->uses[u] - a->uses[u] % cell_size);
    const double *values = a->matrices + (size_t)a->uses[u] * a->size * components + component;
    for (int k = 0; k < cell_size; k++)
      for (int c = 0; c < components && !a->fixed[nodes[k]]; c++)
        weft_rows_add(&sum, a->latest, a->indices, nodes[k] * components + c,
                      values[(k * components + c) * components]);
  }
  *rows = sum;
  return WEFT_OK;
}

static weft_status add_part(const assembly *a, int index, weft_rows *rows) {
  const weft_form_part *part = &a->op->parts[index];
  const weft_boundary_row *extra = weft_form_array(part, part->arrays.rows);
  const weft_boundary_row *end = extra + part->arrays.owned_rows + part->arrays.ghost_rows;
  const int32_t *columns = weft_form_array(part, part->arrays.columns);
  const double *values = weft_form_array(part, part->arrays.values);
  const weft_local first = a->part_starts[index];
  for (weft_local node = first; node < a->part_starts[index + 1]; node++) {
    const weft_boundary_row row = extra < end && first + extra->node == node ? *extra++ : (weft_boundary_row){0};
    for (int c = 0; c < a->components; c++) {
      if (!a->fixed[node]) WEFT_TRY(add_cells(a, node, c, rows));
      WEFT_TRY(weft_rows_reserve(rows, row.count));
      for (int k = row.first; k < row.first + row.count; k++)
        weft_rows_add(rows, a->latest, a->indices, (first + columns[k]) * a->components + c, values[k]);
      weft_rows_end_row(rows);
    }
  }
  return WEFT_OK;
}

static weft_status sum_cells(assembly *a, weft_rows *rows) {
  const weft_space *space = a->op->space;
  const size_t cells = (size_t)space->mesh->leaf_count;
  weft_pool scratch = {0};
  WEFT_TRY(prepare_job(a));
  WEFT_TRY(number_unknowns(a));
  WEFT_NEW(&a->pool, a->cell_nodes, cells * space->cell_size);
  WEFT_NEW(&scratch, a->matrices, cells * a->size * a->size);
  weft_status status = weft_space_visit(space, NULL, WEFT_READ, take_cell, a);
  run_kernel(a);
  if (status == WEFT_OK) status = list_uses(a);
  if (status == WEFT_OK) status = weft_rows_begin(rows, (weft_global)a->part_starts[space->part_count] * a->components);
  for (int part = 0; status == WEFT_OK && part < space->part_count; part++) status = add_part(a, part, rows);
  weft_pool_free(&scratch);
  return status;
}

weft_status weft_form_assemble(const weft_form_operator *op, const weft_division *division, weft_rows *rows) {
  const int components = op->plans[0].components;
  assembly a = {op, .components = components, .size = components * op->space->cell_size};
  weft_piece piece = {0};
  weft_status status = weft_agree(op->space->context, sum_cells(&a, &piece.rows));
  piece.indices = a.indices;
  if (status == WEFT_OK) status = weft_rows_collect(&piece, 1, false, division, rows);
  weft_rows_free(&piece.rows);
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
  weft_rows_prune(rows, 0);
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
