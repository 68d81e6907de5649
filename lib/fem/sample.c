/* Samples a field at points, or at the pixels of a raster. Each rank finds those in its own cells. */
#include "lib/comm/route.h"
#include "lib/fem/cell.h"
#include "lib/runtime/error.h"
#include "lib/runtime/ranks.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
  int rank;
  int index;
  double value;
} pixel;

typedef struct {
  pixel *items;
  size_t count, room;
} pixel_list;

typedef struct {
  const weft_raster *raster;
  int column;
  pixel_list *lists; /* of each leaf */
} sampling;

static weft_status add_pixel(pixel_list *list, int index, double value) {
  WEFT_TRY(weft_grow(&list->items, list->count, &list->room, sizeof *list->items));
  list->items[list->count++] = (pixel){0, index, value};
  return WEFT_OK;
}

static double evaluate(const weft_cell_view *cell, const double *values, const double reference[3]) {
  const weft_space *space = cell->space;
  const weft_line_matrix basis = weft_basis_values(&space->nodes, space->dimension, reference);
  const int n = space->nodes.count;
  double sum = 0;
  for (int line = 0; line < space->cell_size / n; line++) {
    double along = 0;
    for (int i = 0; i < n; i++) along += basis.entries[i] * values[line * n + i];
    sum += along * basis.entries[n + line % n] * (space->dimension == 3 ? basis.entries[2 * n + line / n] : 1);
  }
  return sum;
}

static weft_status sample_cell(const weft_cell_view *cell, void *data) {
  const sampling *s = data;
  pixel_list *list = &s->lists[cell->leaf - cell->space->mesh->leaves];
  const weft_raster *raster = s->raster;
  double lower[3], upper[3], step[2], values[WEFT_CUBE];
  weft_geometry_bound(&cell->geometry, lower, upper);
  if (cell->space->dimension == 3 && !(lower[2] <= raster->z && raster->z <= upper[2])) return WEFT_OK;
  int first[2], end[2];
  for (int d = 0; d < 2; d++) {
    const int size = d ? raster->height : raster->width;
    step[d] = (raster->upper[d] - raster->lower[d]) / size;
    first[d] = (int)fmin(size, fmax(0, ceil((lower[d] - raster->lower[d]) / step[d] - 0.5)));
    end[d] = (int)fmin(size, fmax(0, floor((upper[d] - raster->lower[d]) / step[d] + 0.5)));
  }
  weft_cell_read(cell, s->column, values);
  const weft_locator locator = weft_geometry_locator(&cell->geometry);
  for (int j = first[1]; j < end[1]; j++)
    for (int i = first[0]; i < end[0]; i++) {
      const double point[3] = {raster->lower[0] + (i + 0.5) * step[0], raster->lower[1] + (j + 0.5) * step[1],
                               raster->z};
      double reference[3];
      if (weft_geometry_locate(&locator, point, reference))
        WEFT_TRY(add_pixel(list, j * raster->width + i, evaluate(cell, values, reference)));
    }
  return WEFT_OK;
}

static weft_status check_request(const weft_vector *u, int column, const weft_raster *raster) {
  WEFT_CHECK(column >= 0 && column < weft_vector_block(u), WEFT_ERROR_ARGUMENT, "cannot sample column %d of %d", column,
             weft_vector_block(u));
  WEFT_CHECK(raster->width > 0 && raster->height > 0 && raster->width <= INT32_MAX / raster->height,
             WEFT_ERROR_ARGUMENT, "a raster cannot have %d by %d pixels", raster->width, raster->height);
  for (int d = 0; d < 2; d++)
    WEFT_CHECK(raster->lower[d] < raster->upper[d] && isfinite(raster->upper[d] - raster->lower[d]),
               WEFT_ERROR_ARGUMENT, "a raster cannot reach from %g to %g along %c", raster->lower[d], raster->upper[d],
               'x' + d);
  return WEFT_OK;
}

/* Rank 0 paints its own pixels, and the others list theirs for it. */
static weft_status collect(const weft_space *space, weft_vector *u, sampling *s, weft_pool *pool, double *pixels,
                           weft_records *records) {
  const bool root = weft_rank(space->context) == 0;
  const weft_local leaves = space->mesh->leaf_count;
  WEFT_CHECK(pixels || !root, WEFT_ERROR_ARGUMENT, "weft_space_sample: `pixels` is NULL on rank 0");
  WEFT_NEW(pool, s->lists, leaves);
  WEFT_TRY(weft_space_visit_parallel(space, u, WEFT_READ, sample_cell, s));
  for (int i = 0; root && i < s->raster->width * s->raster->height; i++) pixels[i] = NAN;
  for (weft_local leaf = 0; !root && leaf < leaves; leaf++) records->count += s->lists[leaf].count;
  pixel *next = NULL;
  WEFT_NEW(pool, next, records->count);
  records->items = next;
  for (const pixel_list *list = s->lists; list < s->lists + leaves; list++)
    for (size_t i = 0; i < list->count; i++)
      if (root)
        pixels[list->items[i].index] = list->items[i].value;
      else
        *next++ = list->items[i];
  return WEFT_OK;
}

weft_status weft_space_sample(weft_space *space, weft_vector *u, int column, const weft_raster *raster,
                              double *pixels) {
  WEFT_TRY(weft_space_check_vector(__func__, space, u));
  WEFT_REQUIRE(raster);
  WEFT_TRY(check_request(u, column, raster));
  WEFT_TRY(weft_halo_update(u));
  sampling s = {raster, column};
  weft_pool pool = {0};
  weft_records records = {0};
  const weft_status status =
      weft_route(space->context, collect(space, u, &s, &pool, pixels, &records), &pool, sizeof(pixel), &records);
  const pixel *found = records.items;
  for (size_t i = 0; status == WEFT_OK && pixels && i < records.count; i++) pixels[found[i].index] = found[i].value;
  for (weft_local leaf = 0; s.lists && leaf < space->mesh->leaf_count; leaf++) free(s.lists[leaf].items);
  weft_pool_free(&pool);
  return status;
}

typedef struct {
  int count;
  const double *points;
  double *values;
} probing;

static weft_status probe_cell(const weft_cell_view *cell, void *data) {
  const probing *job = data;
  double lower[3], upper[3], reference[3], values[WEFT_CUBE];
  weft_geometry_bound(&cell->geometry, lower, upper);
  for (size_t i = 0; i < (size_t)job->count; i++) {
    const double *point = job->points + 3 * i;
    bool near = true;
    for (int d = 0; d < cell->space->dimension && near; d++)
      near = fabs(2 * point[d] - lower[d] - upper[d]) <= 1.001 * (upper[d] - lower[d]);
    if (!near) continue;
    const weft_locator locator = weft_geometry_locator(&cell->geometry);
    if (!weft_geometry_locate(&locator, point, reference)) continue;
    for (int column = 0; column < cell->block; column++) {
      weft_cell_read(cell, column, values);
      job->values[i * cell->block + column] = evaluate(cell, values, reference);
    }
  }
  return WEFT_OK;
}

/* Cells that share a point agree to rounding; the largest value is as good as any. */
weft_status weft_space_probe(weft_space *space, weft_vector *u, int count, const double *points, double *values) {
  WEFT_TRY(weft_space_check_vector(__func__, space, u));
  const int block = weft_vector_block(u);
  WEFT_CHECK(count >= 0 && count <= INT32_MAX / block, WEFT_ERROR_ARGUMENT, "cannot probe %d points", count);
  if (count == 0) return WEFT_OK;
  WEFT_REQUIRE(points);
  WEFT_REQUIRE(values);
  WEFT_TRY(weft_halo_update(u));
  for (int i = 0; i < count * block; i++) values[i] = -INFINITY;
  WEFT_TRY_ALL(space->context, weft_space_visit(space, u, WEFT_READ, probe_cell, &(probing){count, points, values}));
  weft_ranks_allreduce(space->mesh->coarse->comm, values, count * block, MPI_DOUBLE, MPI_MAX);
  for (int i = 0; i < count * block; i++)
    if (values[i] == -(double)INFINITY) values[i] = NAN;
  return WEFT_OK;
}
