/* Fields from functions, and measures of fields. */
#include "lib/fem/cell.h"
#include "lib/runtime/error.h"
#include "lib/runtime/ranks.h"

#include <math.h>

typedef struct {
  weft_function function;
  void *data;
  bool parallel;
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

static weft_status visit_nodes(const weft_space *space, interpolation *job, weft_pool *pool, weft_vector *u) {
  for (int part = 0; part < space->part_count; part++)
    WEFT_NEW(pool, job->done[part], space->parts[part].plan.owned_count);
  return (job->parallel ? weft_space_visit_parallel : weft_space_visit)(space, u, WEFT_READ_WRITE, interpolate_cell,
                                                                        job);
}

static weft_status interpolate(const weft_space *space, interpolation *job, weft_vector *u) {
  weft_pool pool = {0};
  const weft_status status = visit_nodes(space, job, &pool, u);
  weft_pool_free(&pool);
  return weft_agree(space->context, status);
}

weft_status weft_space_interpolate(weft_space *space, weft_function function, void *data, weft_vector *u) {
  WEFT_TRY(weft_space_check_vector(__func__, space, u));
  WEFT_REQUIRE(function);
  return interpolate(space, &(interpolation){function, data}, u);
}

weft_status weft_space_interpolate_parallel(const weft_space *space, weft_function function, void *data,
                                            weft_vector *u) {
  return interpolate(space, &(interpolation){function, data, true}, u);
}

static void copy_point(const double point[3], double *values, void *space) {
  for (int d = 0; d < ((const weft_space *)space)->dimension; d++) values[d] = point[d];
}

weft_status weft_space_get_nodes(weft_space *space, weft_vector *points) {
  WEFT_TRY(weft_space_check_vector(__func__, space, points));
  WEFT_CHECK(weft_vector_block(points) == space->dimension, WEFT_ERROR_ARGUMENT,
             "%s: the vector has %d columns, not %d", __func__, weft_vector_block(points), space->dimension);
  return weft_space_interpolate_parallel(space, copy_point, space, points);
}

typedef struct {
  weft_function function;
  void *data;
  weft_rule rule;
  weft_line_matrix basis;
  double *values; /* WEFT_CUBE for each column */
  double *exact, *sums;
} comparison;

static weft_status compare_cell(const weft_cell_view *cell, void *data) {
  const comparison *job = data;
  for (int column = 0; column < cell->block; column++) {
    double *values = job->values + (size_t)column * WEFT_CUBE;
    weft_cell_read(cell, column, values);
    weft_tensor_apply_all(cell->space->dimension, &job->basis, false, values);
  }
  for (int k = 0; k < weft_power(job->rule.count, cell->space->dimension); k++) {
    double weight = 0;
    const weft_map_point point = weft_cell_point(cell, &job->rule, k, &weight);
    if (job->function) job->function(point.position, job->exact, job->data);
    for (int column = 0; column < cell->block; column++) {
      const double error = job->values[column * WEFT_CUBE + k] - job->exact[column];
      job->sums[column] += weight * point.determinant * error * error;
    }
  }
  return WEFT_OK;
}

static weft_status compare(const weft_space *space, comparison *job, weft_pool *pool, weft_vector *u) {
  job->basis = weft_basis_values(&space->nodes, job->rule.count, job->rule.points);
  WEFT_NEW(pool, job->values, weft_vector_block(u) * WEFT_CUBE);
  WEFT_NEW(pool, job->exact, weft_vector_block(u));
  return weft_space_visit(space, u, WEFT_READ, compare_cell, job);
}

weft_status weft_space_error(weft_space *space, weft_vector *u, weft_function function, void *data, double *norms) {
  WEFT_TRY(weft_space_check_vector(__func__, space, u));
  WEFT_REQUIRE(norms);
  WEFT_TRY(weft_halo_update(u));
  const int block = weft_vector_block(u);
  for (int column = 0; column < block; column++) norms[column] = 0;
  weft_pool pool = {0};
  comparison job = {function, data, weft_rule_gauss(space->nodes.count + 2), .sums = norms};
  const weft_status status = compare(space, &job, &pool, u);
  weft_pool_free(&pool);
  WEFT_TRY(weft_agree(space->context, status));
  weft_ranks_allreduce(space->mesh->coarse->comm, norms, block, MPI_DOUBLE, MPI_SUM);
  for (int column = 0; column < block; column++) norms[column] = sqrt(norms[column]);
  return WEFT_OK;
}

typedef struct {
  int column;
  double *variations;
} variation;

static weft_status vary_cell(const weft_cell_view *cell, void *data) {
  const variation *job = data;
  double values[WEFT_CUBE], lowest = INFINITY, highest = -INFINITY;
  weft_cell_read(cell, job->column, values);
  for (int k = 0; k < cell->space->cell_size; k++) {
    if (values[k] < lowest || isnan(values[k])) lowest = values[k];
    if (values[k] > highest) highest = values[k];
  }
  job->variations[cell->leaf - cell->space->mesh->leaves] = highest - lowest;
  return WEFT_OK;
}

weft_status weft_space_variation(weft_space *space, weft_vector *u, int column, double *variations) {
  WEFT_TRY(weft_space_check_vector(__func__, space, u));
  WEFT_CHECK(column >= 0 && column < weft_vector_block(u), WEFT_ERROR_ARGUMENT, "%s: there is no column %d of %d",
             __func__, column, weft_vector_block(u));
  WEFT_TRY(weft_halo_update(u));
  variation job = {column};
  job.variations = variations;
  return weft_agree(space->context, variations || space->mesh->leaf_count == 0
                                        ? weft_space_visit(space, u, WEFT_READ, vary_cell, &job)
                                        : WEFT_FAIL(WEFT_ERROR_ARGUMENT, "%s: `variations` is NULL", __func__));
}
