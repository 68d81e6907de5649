/* The next grid by smoothed aggregation, and the inverse of the last. */
#include "lib/fem/multigrid/grids.h"

#include "lib/runtime/ranks.h"

/* The interpolation P is the aggregates' indicator, smoothed, and the coarse matrix is P^T (A P). */
typedef struct {
  weft_pool pool;
  weft_local *aggregates;
  weft_rows indicator, restriction, image;
  weft_factor factor;
} coarsening;

static weft_status aggregate(coarsening *c, const weft_grid *fine, weft_local *count) {
  WEFT_NEW(&c->pool, c->aggregates, fine->matrix.count);
  return weft_grid_aggregate(fine, c->aggregates, count);
}

static weft_status make_indicator(coarsening *c, const weft_grid *fine, weft_global first) {
  WEFT_TRY(weft_rows_begin(&c->indicator, fine->matrix.count));
  for (weft_local row = 0; row < fine->matrix.count; row++) {
    if (c->aggregates[row] >= 0) weft_rows_push(&c->indicator, first + c->aggregates[row], 1);
    weft_rows_end_row(&c->indicator);
  }
  return WEFT_OK;
}

static weft_status coarsen(coarsening *c, weft_grid *fine, weft_pool *pool, weft_global least, weft_grid *coarse) {
  weft_context *context = fine->division.context;
  const weft_division *rows = &fine->division, *columns = &coarse->division;
  weft_local count = 0;
  weft_global first = 0;
  WEFT_TRY_ALL(context, aggregate(c, fine, &count));
  WEFT_TRY(weft_division_create(context, pool, count, least, &first, &coarse->division));
  if (columns->total == 0) return WEFT_OK;
  WEFT_TRY_ALL(context, make_indicator(c, fine, first));
  WEFT_TRY(weft_factor_fetch(&fine->matrix, rows, &c->indicator, &c->factor));
  WEFT_TRY_ALL(context, weft_grid_smooth(fine, &c->factor));
  WEFT_TRY_ALL(context, weft_rows_prune(context, &fine->matrix, 1e-14)); /* zeros that only aggregation needed */
  WEFT_TRY(weft_rows_multiply(&fine->matrix, rows, &fine->interpolation, false, &c->image));
  WEFT_TRY(weft_rows_collect(&(weft_piece){fine->interpolation, NULL, rows->first}, 1, true, columns, &c->restriction));
  WEFT_TRY(weft_rows_multiply(&c->restriction, rows, &c->image, true, &coarse->matrix));
  return weft_agree(context, weft_grid_summarise(coarse, pool));
}

weft_status weft_grid_coarsen(weft_grid *fine, weft_pool *pool, weft_global least, weft_grid *coarse) {
  coarsening c = {0};
  const weft_status status = coarsen(&c, fine, pool, least, coarse);
  weft_rows_free(&c.indicator);
  weft_factor_free(&c.factor);
  weft_rows_free(&c.restriction);
  weft_rows_free(&c.image);
  weft_pool_free(&c.pool);
  return status;
}

/* Gauss-Jordan elimination in place. An unknown whose pivot is only the rounding of its diagonal is held at zero. */
static void sweep(double *a, size_t n, size_t k, double diagonal) {
  double *pivot_row = a + k * n;
  const double inverse = pivot_row[k] > 1e-10 * diagonal ? 1 / pivot_row[k] : 0;
  pivot_row[k] = 1;
  for (size_t j = 0; j < n; j++) pivot_row[j] *= inverse;
  for (size_t i = 0; i < n; i++) {
    const double factor = a[i * n + k];
    if (i == k || factor == 0) continue;
    a[i * n + k] = 0;
#pragma omp simd
    for (size_t j = 0; j < n; j++) a[i * n + j] -= factor * pivot_row[j];
  }
}

static weft_status invert(weft_rows *rows, weft_pool *pool) {
  const size_t n = (size_t)rows->count;
  double *a = NULL, *diagonal = NULL;
  WEFT_NEW(pool, a, n * n);
  WEFT_NEW(pool, diagonal, n);
  for (size_t i = 0; i < n; i++) {
    for (weft_global e = rows->starts[i]; e < rows->starts[i + 1]; e++) a[i * n + rows->columns[e]] = rows->values[e];
    diagonal[i] = a[i * n + i];
  }
  for (size_t k = 0; k < n; k++) sweep(a, n, k, diagonal[k]);
  rows->size = rows->count = 0;
  WEFT_TRY(weft_rows_reserve(rows, (weft_global)(n * n)));
  for (size_t i = 0; i < n; i++) {
    for (size_t j = 0; j < n; j++)
      if (a[i * n + j] != 0) weft_rows_push(rows, (weft_global)j, a[i * n + j]);
    weft_rows_end_row(rows);
  }
  return WEFT_OK;
}

weft_status weft_grid_invert(weft_grid *grid) {
  weft_pool pool = {0};
  const weft_status status = invert(&grid->matrix, &pool);
  weft_pool_free(&pool);
  grid->inverted = true;
  return status;
}
