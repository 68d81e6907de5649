/* Measures contours without finding them. For a smooth step G(u) from 0 to 1, the coarea formula makes the integral of
 * |grad G| a mean of their sizes. It is taken as grad G . n, with the normal n of u: then the ripples of G's
 * interpolant cancel, and the size of a plane is exact however few nodes lie in the step. */
#include "lib/fem/contour.h"

#include "lib/fem/cell.h"
#include "lib/runtime/ranks.h"

#include <math.h>

typedef struct {
  const weft_contours *contours;
  weft_line_matrix slopes;
  double (*sums)[2]; /* of each leaf */
} measurement;

/* The map at node k, from the map at the centre if that is all there is to it. */
static weft_map_point find_point(const weft_cell_view *cell, const weft_map_point *centre, int k, double *weight) {
  const weft_rule *nodes = &cell->space->nodes;
  const int dimension = cell->space->dimension;
  if (cell->geometry.kind > WEFT_AFFINE) return weft_cell_point(cell, nodes, k, weight);
  weft_map_point point = *centre;
  *weight = 1;
  for (int a = 0; a < dimension; a++, k /= nodes->count) {
    *weight *= nodes->weights[k % nodes->count];
    for (int i = 0; i < dimension; i++)
      point.position[i] += cell->geometry.terms[dimension * (a + 1) + i] * nodes->points[k % nodes->count];
  }
  return point;
}

/* Writes u, scaled to rise from 0 to 1 through the step, and G. Returns whether the cell adds anything. */
static bool read_step(const weft_contours *contours, const weft_cell_view *cell, double values[2][WEFT_CUBE]) {
  const double scale = 1 / (contours->levels[1] - contours->levels[0]);
  bool crossed = false, open = cell->block == 1;
  weft_cell_read(cell, 0, values[0]);
  for (int k = 0; k < cell->space->cell_size; k++) {
    const double u = values[0][k] = (values[0][k] - contours->levels[0]) * scale, s = u < 0 ? 0 : u > 1 ? 1 : u;
    values[1][k] = s * s * s * (10 + s * (6 * s - 15));
    crossed = crossed || values[1][k] != values[1][0];
    open = open || weft_cell_entry(cell, k)[1] > contours->threshold;
  }
  return crossed && open;
}

static double dot(const double a[3], const double b[3]) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

typedef struct {
  double position[3];
  double gradients[2][3]; /* times the map's determinant; G's also times the node's weight */
} node_slopes;

static weft_status measure_cell(const weft_cell_view *cell, void *data) {
  const measurement *job = data;
  double *sums = job->sums[cell->leaf - cell->space->mesh->leaves];
  const int dimension = cell->space->dimension;
  double values[2][WEFT_CUBE], rise[3] = {0};
  if (!read_step(job->contours, cell, values)) return WEFT_OK;
  const weft_map_point centre = weft_geometry_at(&cell->geometry, (double[3]){0});
  node_slopes nodes[WEFT_CUBE];
  double slopes[2][3][WEFT_CUBE];
  for (int field = 0; field < 2; field++) weft_tensor_slopes(dimension, &job->slopes, values[field], slopes[field]);
  for (int k = 0; k < cell->space->cell_size; k++) {
    double weight = 0;
    const weft_map_point point = find_point(cell, &centre, k, &weight);
    nodes[k] = (node_slopes){{point.position[0], point.position[1], point.position[2]}};
    for (int field = 0; field < 2; field++)
      for (int a = 0; a < dimension; a++)
        for (int i = 0; i < dimension; i++) nodes[k].gradients[field][i] += point.adjugate[a][i] * slopes[field][a][k];
    for (int i = 0; i < 3; i++) rise[i] += nodes[k].gradients[1][i] *= weight;
  }
  for (int k = 0; k < cell->space->cell_size; k++) {
    /* Beside the step u may be flat, or ripple backwards. Its normal is then the cell's. */
    const double *normal = nodes[k].gradients[0];
    if (fabs(values[0][k] - 0.5) >= 0.5 && dot(normal, rise) <= 0) normal = rise;
    if (dot(normal, normal) == 0) continue;
    const double size = dot(normal, nodes[k].gradients[1]) / sqrt(dot(normal, normal));
    double value = 0;
    job->contours->function(nodes[k].position, &value, job->contours->data);
    sums[0] += size;
    sums[1] += size * value;
  }
  return WEFT_OK;
}

static weft_status measure(const weft_space *space, weft_vector *u, measurement *job, weft_pool *pool, double sums[2]) {
  WEFT_NEW(pool, job->sums, space->mesh->leaf_count);
  WEFT_TRY(weft_space_visit_parallel(space, u, WEFT_READ, measure_cell, job));
  for (weft_local leaf = 0; leaf < space->mesh->leaf_count; leaf++)
    for (int i = 0; i < 2; i++) sums[i] += job->sums[leaf][i];
  return WEFT_OK;
}

weft_status weft_contours_measure(weft_space *space, weft_vector *u, const weft_contours *contours, double *size,
                                  double *integral) {
  WEFT_TRY(weft_halo_update(u));
  weft_pool pool = {0};
  double sums[2] = {0};
  const weft_status status = measure(space, u, &(measurement){contours, weft_basis_slopes(&space->nodes)}, &pool, sums);
  weft_pool_free(&pool);
  WEFT_TRY_ALL(space->context, status);
  weft_ranks_allreduce(space->mesh->coarse->comm, sums, 2, MPI_DOUBLE, MPI_SUM);
  *size = sums[0];
  *integral = sums[1];
  return WEFT_OK;
}
