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
  double sums[2];
} measurement;

/* Both gradients at node k, times the map's determinant. */
static void find_gradients(const measurement *job, int dimension, int k, const weft_map_point *point,
                           double values[2][WEFT_CUBE], double gradients[2][3]) {
  const int n = job->slopes.rows;
  for (int a = 0, stride = 1; a < dimension; a++, stride *= n) {
    const int place = k / stride % n;
    for (int field = 0; field < 2; field++) {
      double slope = 0;
      for (int j = 0; j < n; j++) slope += job->slopes.entries[place * n + j] * values[field][k + (j - place) * stride];
      for (int i = 0; i < dimension; i++) gradients[field][i] += point->adjugate[a][i] * slope;
    }
  }
}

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

static weft_status measure_cell(const weft_cell_view *cell, void *data) {
  measurement *job = data;
  const double *levels = job->contours->levels, scale = 1 / (levels[1] - levels[0]);
  double values[2][WEFT_CUBE]; /* u, which is scaled to rise through the step, and G */
  bool crossed = false;
  weft_cell_read(cell, 0, values[0]);
  for (int k = 0; k < cell->space->cell_size; k++) {
    const double u = values[0][k] = (values[0][k] - levels[0]) * scale, s = u < 0 ? 0 : u > 1 ? 1 : u;
    values[1][k] = s * s * s * (10 + s * (6 * s - 15));
    crossed = crossed || values[1][k] != values[1][0];
  }
  if (!crossed) return WEFT_OK;
  double gate[WEFT_CUBE];
  if (cell->block > 1) weft_cell_read(cell, 1, gate);
  const weft_map_point centre = weft_geometry_at(&cell->geometry, (double[3]){0});
  for (int k = 0; k < cell->space->cell_size; k++) {
    if (cell->block > 1 && gate[k] <= job->contours->threshold) continue;
    double weight = 0, gradients[2][3] = {{0}}, product = 0, square = 0, value = 0;
    const weft_map_point point = find_point(cell, &centre, k, &weight);
    find_gradients(job, cell->space->dimension, k, &point, values, gradients);
    for (int i = 0; i < 3; i++) {
      product += gradients[0][i] * gradients[1][i];
      square += gradients[0][i] * gradients[0][i];
    }
    if (square == 0) continue;
    job->contours->function(point.position, &value, job->contours->data);
    job->sums[0] += weight * product / sqrt(square);
    job->sums[1] += weight * product / sqrt(square) * value;
  }
  return WEFT_OK;
}

weft_status weft_contours_measure(weft_space *space, weft_vector *u, const weft_contours *contours, double *size,
                                  double *integral) {
  measurement job = {contours, weft_basis_slopes(&space->nodes)};
  WEFT_TRY(weft_halo_update(u));
  WEFT_TRY_ALL(space->context, weft_space_visit(space, u, WEFT_READ, measure_cell, &job));
  weft_ranks_allreduce(space->mesh->coarse->comm, job.sums, 2, MPI_DOUBLE, MPI_SUM);
  *size = job.sums[0];
  *integral = job.sums[1];
  return WEFT_OK;
}
