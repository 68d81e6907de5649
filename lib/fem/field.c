/* Fields from functions. */
#include "lib/fem/cell.h"
#include "lib/runtime/error.h"

typedef struct {
  weft_function function;
  void *data;
  bool *done[WEFT_MAX_PARTS]; /* for each owned node */
} interpolation;

static weft_status interpolate_cell(const weft_cell_view *cell, void *data) {
  interpolation *job = data;
  bool *done = job->done[cell->part];
  for (int k = 0; k < cell->space->cell_size; k++) {
    if (cell->nodes[k] >= cell->owned_count || done[cell->nodes[k]]) continue;
    done[cell->nodes[k]] = true;
    double position[3];
    weft_cell_node_position(cell, k, position);
    job->function(position, weft_cell_entry(cell, k), job->data);
  }
  return WEFT_OK;
}

static weft_status interpolate(const weft_space *space, interpolation *job, weft_pool *pool, weft_vector *u) {
  for (int part = 0; part < space->part_count; part++)
    WEFT_NEW(pool, job->done[part], space->parts[part].plan.owned_count);
  return weft_space_visit(space, u, WEFT_READ_WRITE, interpolate_cell, job);
}

weft_status weft_space_interpolate(weft_space *space, weft_function function, void *data, weft_vector *u) {
  WEFT_TRY(weft_space_check_vector(__func__, space, u));
  WEFT_REQUIRE(function);
  weft_pool pool = {0};
  interpolation job = {function, data};
  const weft_status status = interpolate(space, &job, &pool, u);
  weft_pool_free(&pool);
  return weft_agree(space->context, status);
}

static void copy_point(const double point[3], double *values, void *space) {
  for (int d = 0; d < ((const weft_space *)space)->dimension; d++) values[d] = point[d];
}

weft_status weft_space_get_nodes(weft_space *space, weft_vector *points) {
  WEFT_TRY(weft_space_check_vector(__func__, space, points));
  WEFT_CHECK(weft_vector_block(points) == space->dimension, WEFT_ERROR_ARGUMENT,
             "%s: the vector has %d columns, not %d", __func__, weft_vector_block(points), space->dimension);
  return weft_space_interpolate(space, copy_point, space, points);
}
