/* Meshes and fields to and from lists of cells. */
#include "lib/fem/listing.h"

#include "lib/fem/cell.h"
#include "lib/runtime/ranks.h"

#include <math.h>
#include <p4est_io.h>
#include <p8est_io.h>
#include <string.h>

enum { BYTES_A_CELL = 128 };

void weft_mesh_list_cells(const weft_mesh *mesh, int64_t *rows) {
  for (const weft_leaf *leaf = mesh->leaves; leaf < mesh->leaves + mesh->leaf_count; leaf++, rows += WEFT_CELL_ROW) {
    const int64_t row[] = {leaf->tree, leaf->level, leaf->position[0], leaf->position[1], leaf->position[2]};
    memcpy(rows, row, sizeof row);
  }
}

int weft_mesh_points_a_cell(const weft_mesh *mesh) {
  return weft_power(mesh->coarse->order + 1, mesh->coarse->dimension);
}

void weft_mesh_list_points(const weft_mesh *mesh, double *points) {
  for (weft_local i = 0; i < mesh->leaf_count; i++, points += (size_t)3 * weft_mesh_points_a_cell(mesh)) {
    weft_geometry geometry;
    weft_mesh_geometry(mesh->coarse, &mesh->leaves[i], &geometry);
    weft_geometry_nodes(&geometry, mesh->coarse->order, points);
  }
}

typedef struct {
  weft_pool pool;
  int32_t *quadrants; /* as p4est takes them: each has its coordinates, and then its level */
  int64_t *firsts;    /* the first cell of each tree, and the end */
} deflated;

static bool is_cell(const weft_coarse_mesh *coarse, const int64_t *row) {
  bool sound = row[0] >= 0 && row[0] < coarse->tree_count && row[1] >= coarse->base_level &&
               row[1] <= coarse->methods->max_level;
  for (int d = 0; d < coarse->dimension; d++) sound = sound && row[2 + d] >= 0 && row[2 + d] >> row[1] == 0;
  return sound;
}

static weft_status deflate(const weft_coarse_mesh *coarse, int64_t count, const int64_t *rows, deflated *cells) {
  const int deepest = coarse->dimension == 2 ? P4EST_MAXLEVEL : P8EST_MAXLEVEL;
  WEFT_CHECK(count >= 0 && count < WEFT_NODE_MASK, WEFT_ERROR_ARGUMENT, "a rank would have over %d cells",
             WEFT_NODE_MASK);
  WEFT_NEW(&cells->pool, cells->quadrants, count * (coarse->dimension + 1));
  WEFT_NEW(&cells->pool, cells->firsts, coarse->tree_count + 1);
  int32_t *next = cells->quadrants;
  for (const int64_t *row = rows; row < rows + count * WEFT_CELL_ROW; row += WEFT_CELL_ROW) {
    WEFT_CHECK(is_cell(coarse, row), WEFT_ERROR_INPUT, "a cell lies outside the mesh");
    for (int d = 0; d < coarse->dimension; d++) *next++ = (int32_t)(row[2 + d] << (deepest - row[1]));
    *next++ = (int32_t)row[1];
    cells->firsts[row[0] + 1]++;
  }
  return weft_mesh_check_memory((double)count * BYTES_A_CELL, "the mesh");
}

static weft_status inflate(const weft_coarse_mesh *coarse, const int64_t *firsts, const int64_t *rows, deflated *cells,
                           void **forest) {
  const int64_t *own = firsts + weft_rank(coarse->context), count = own[1] - own[0];
  WEFT_TRY_ALL(coarse->context, deflate(coarse, count, rows, cells));
  weft_ranks_allreduce(coarse->comm, cells->firsts, coarse->tree_count + 1, MPI_INT64_T, MPI_SUM);
  for (int32_t tree = 0; tree < coarse->tree_count; tree++) {
    WEFT_CHECK(cells->firsts[tree + 1] > 0, WEFT_ERROR_INPUT, "the cells do not fill the mesh");
    cells->firsts[tree + 1] += cells->firsts[tree];
  }
  sc_array_t view;
  sc_array_init_data(&view, cells->quadrants, sizeof *cells->quadrants, (size_t)(count * (coarse->dimension + 1)));
  if (coarse->dimension == 2)
    *forest = p4est_inflate(coarse->comm, coarse->trees, firsts, cells->firsts, &view, NULL, NULL);
  else
    *forest = p8est_inflate(coarse->comm, coarse->trees, firsts, cells->firsts, &view, NULL, NULL);
  return WEFT_OK;
}

weft_status weft_mesh_from_cells(const weft_mesh *like, const int64_t *firsts, const int64_t *rows, bool spread,
                                 weft_mesh **mesh) {
  deflated cells = {0};
  void *forest = NULL;
  const weft_status status = inflate(like->coarse, firsts, rows, &cells, &forest);
  weft_pool_free(&cells.pool);
  WEFT_TRY(status);
  if (spread) like->coarse->methods->partition(forest, NULL);
  return weft_mesh_wrap(like->coarse, forest, mesh);
}

typedef struct {
  double *values;
  int columns;
} listing;

static double *row_of(const weft_cell_view *cell, const listing *list) {
  return list->values + (size_t)(cell->leaf - cell->space->mesh->leaves) * cell->space->cell_size * list->columns;
}

static weft_status list_cell(const weft_cell_view *cell, void *data) {
  const int size = cell->space->cell_size, columns = ((const listing *)data)->columns;
  double *row = row_of(cell, data), resolved[WEFT_CUBE];
  for (int column = 0; cell->hanging && column < columns; column++) {
    weft_cell_read(cell, column, resolved);
    for (int k = 0; k < size; k++) row[k * columns + column] = resolved[k];
  }
  for (int k = 0; k < size; k++)
    if (!cell->hanging || !weft_cell_node_hangs(cell, k))
      memcpy(row + (size_t)k * columns, weft_cell_entry(cell, k), sizeof *row * columns);
  return WEFT_OK;
}

weft_status weft_space_list_values(const weft_space *space, weft_vector *u, int columns, double *values) {
  listing list = {.columns = columns};
  list.values = values;
  return weft_space_visit_parallel(space, u, WEFT_READ, list_cell, &list);
}

static weft_status clear_cell(const weft_cell_view *cell, void *data) {
  const listing *list = data;
  for (int k = 0; k < cell->space->cell_size; k++)
    for (int column = 0; column < list->columns; column++) weft_cell_entry(cell, k)[column] = -INFINITY;
  return WEFT_OK;
}

static weft_status set_cell(const weft_cell_view *cell, void *data) {
  const listing *list = data;
  const double *row = row_of(cell, list);
  for (int k = 0; k < cell->space->cell_size; k++)
    if (!cell->hanging || !weft_cell_node_hangs(cell, k))
      memcpy(weft_cell_entry(cell, k), row + (size_t)k * list->columns, sizeof *row * list->columns);
  return WEFT_OK;
}

/* A node may hang in all of its owner's cells. The others then bring its value, as the largest one. */
weft_status weft_space_set_values(const weft_space *space, const double *values, int columns, weft_vector *u) {
  listing list = {(double *)values, columns};
  WEFT_TRY_ALL(space->context, weft_space_visit_parallel(space, u, WEFT_READ_WRITE, clear_cell, &list));
  WEFT_TRY_ALL(space->context, weft_space_visit_parallel(space, u, WEFT_READ_WRITE, set_cell, &list));
  WEFT_TRY(weft_halo_accumulate_with(u, &(weft_halo_options){.column_count = columns, .reduction = WEFT_MAX}));
  return weft_halo_update(u);
}
