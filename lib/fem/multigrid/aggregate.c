/* Aggregation: which unknowns of a grid become one unknown of the next.
 *
 * Trilinear elements on cubes have pulls of 1, 1/2 and 0 times the
 * largest, across edges, corners and faces. On thin cells those along the short side are 4 times any other. */
#include "lib/fem/multigrid/grids.h"

#include "lib/runtime/parallel.h"
#include "lib/sparse/block.h"

#include <math.h>

enum { FREE = -2, ALONE = -1 };

/* A pull is strong from this share of the largest on. */
static const double STRONG = 0.3;

/* Over the row's l1 norm. 4/3 would suit a three-point stencil, and wider ones have a looser bound. */
static const double DAMPING = 1.65;

/* A row is left to the smoother if its sum is this share of its diagonal. */
static const double DOMINANT = 0.8;

typedef struct {
  const weft_rows *a;
  weft_global first;
  double *roots; /* of each row's largest pull */
  weft_local *aggregates, *marks, *members;
  weft_local count;
} grouping;

static weft_status summarise(void *data, int64_t first, int64_t end) {
  const weft_grid *grid = data;
  const weft_rows *a = &grid->matrix;
  for (int64_t row = first; row < end; row++) {
    weft_row_summary s = {0};
    for (weft_global e = a->starts[row]; e < a->starts[row + 1]; e++) {
      s.sum += a->values[e];
      if (a->columns[e] == grid->division.first + row)
        s.diagonal = a->values[e];
      else
        s.pull = -a->values[e] > s.pull ? -a->values[e] : s.pull;
    }
    grid->summaries[row] = s;
  }
  return WEFT_OK;
}

weft_status weft_grid_summarise(weft_grid *grid, weft_pool *pool) {
  const weft_rows *a = &grid->matrix;
  WEFT_NEW(pool, grid->summaries, a->count);
  return weft_parallel_runs(grid->division.context, a->count, weft_rows_in_run(a->count, a->size), summarise, grid);
}

/* The row of an entry's column, or -1 if it is the diagonal, another rank's, or takes no part. */
static weft_local neighbour(const grouping *g, weft_local row, weft_global e) {
  const weft_global j = g->a->columns[e] - g->first;
  return j >= 0 && j < g->a->count && j != row && g->aggregates[j] != ALONE ? (weft_local)j : -1;
}

static bool is_strong(const grouping *g, weft_local row, weft_local other, weft_global e) {
  return -g->a->values[e] >= STRONG * g->roots[row] * g->roots[other];
}

static bool is_tied_twice(const grouping *g, weft_local row, weft_local root) {
  int ties = 0;
  for (weft_global e = g->a->starts[row]; e < g->a->starts[row + 1] && ties < 2; e++) {
    const weft_local j = neighbour(g, row, e);
    ties += j >= 0 && g->marks[j] == root + 1 && is_strong(g, row, j, e);
  }
  return ties == 2;
}

/* Lists the root's strong neighbours, and then the others that are tied to two of those, as across the faces of cubes.
 * With `whole` it gives up at the first that is taken, and else it leaves those out. Returns how many it listed. */
static int list_members(grouping *g, weft_local root, bool whole) {
  int count = 0;
  for (int strong = 1; strong >= 0; strong--)
    for (weft_global e = g->a->starts[root]; e < g->a->starts[root + 1]; e++) {
      const weft_local j = neighbour(g, root, e);
      if (j < 0 || is_strong(g, root, j, e) != strong || (!strong && !is_tied_twice(g, j, root))) continue;
      if (g->aggregates[j] != FREE && whole) return 0;
      if (g->aggregates[j] != FREE) continue;
      if (strong) g->marks[j] = root + 1;
      g->members[count++] = j;
    }
  return count;
}

static void found_aggregates(grouping *g, bool whole, int fewest) {
  for (weft_local root = 0; root < g->a->count; root++) {
    if (g->aggregates[root] != FREE) continue;
    const int count = list_members(g, root, whole);
    if (count < fewest) continue;
    for (int i = 0; i < count; i++) g->aggregates[g->members[i]] = g->count;
    g->aggregates[root] = g->count++;
  }
}

/* Each free row picks the aggregate that pulls hardest, and leaves it in its mark. */
static weft_status pick_aggregates(void *data, int64_t first, int64_t end) {
  const grouping *g = data;
  enum { MOST = 64 }; /* of them next to a row that count */
  for (weft_local row = (weft_local)first; row < end; row++) {
    g->marks[row] = g->aggregates[row];
    if (g->aggregates[row] != FREE) continue;
    weft_local candidates[MOST];
    double pulls[MOST], hardest = 0;
    int count = 0;
    for (weft_global e = g->a->starts[row]; e < g->a->starts[row + 1] && count < MOST; e++) {
      const weft_local j = neighbour(g, row, e);
      if (j < 0 || g->aggregates[j] < 0 || -g->a->values[e] < STRONG * g->roots[row] * g->roots[row]) continue;
      int i = 0;
      while (i < count && candidates[i] != g->aggregates[j]) i++;
      if (i == count) pulls[count++] = 0;
      candidates[i] = g->aggregates[j];
      pulls[i] -= g->a->values[e];
    }
    for (int i = 0; i < count; i++)
      if (pulls[i] > hardest) hardest = pulls[i], g->marks[row] = candidates[i];
  }
  return WEFT_OK;
}

static weft_status group(const weft_grid *grid, grouping *g, weft_pool *pool) {
  const weft_local rows = g->a->count;
  WEFT_NEW(pool, g->roots, rows);
  WEFT_NEW(pool, g->marks, rows);
  WEFT_NEW(pool, g->members, rows);
  for (weft_local row = 0; row < rows; row++) {
    const weft_row_summary s = grid->summaries[row];
    g->roots[row] = sqrt(s.pull);
    g->aggregates[row] = s.pull > 0 && s.sum < DOMINANT * s.diagonal ? FREE : ALONE;
  }
  found_aggregates(g, true, 1);
  found_aggregates(g, false, 2); /* in the larger gaps, which would bloat their neighbours */
  WEFT_TRY(weft_parallel_runs(grid->division.context, rows, weft_rows_in_run(rows, g->a->size), pick_aggregates, g));
  for (weft_local row = 0; row < rows; row++) {
    g->aggregates[row] = g->marks[row];
    g->marks[row] = 0;
  }
  found_aggregates(g, false, 0);
  return WEFT_OK;
}

weft_status weft_grid_aggregate(const weft_grid *grid, weft_local *aggregates, weft_local *count) {
  grouping g = {&grid->matrix, grid->division.first};
  g.aggregates = aggregates;
  weft_pool pool = {0};
  const weft_status status = group(grid, &g, &pool);
  weft_pool_free(&pool);
  *count = g.count;
  return status;
}

typedef struct {
  const weft_grid *grid;
  const weft_factor *indicator;
} smoothing;

/* Dividing by the row's l1 norm bounds the eigenvalues by 1 without an estimate. Row sums are kept, and so constants.
 */
static weft_status smooth_row(const void *data, weft_local row, weft_row_writer *writer) {
  const smoothing *s = data;
  const weft_rows *a = &s->grid->matrix;
  const weft_row_summary summary = s->grid->summaries[row];
  const weft_global own = s->grid->division.first + row, first = writer->rows.size;
  double pulls = 0;
  for (weft_global e = a->starts[row]; e < a->starts[row + 1]; e++)
    if (a->columns[e] != own && -a->values[e] > STRONG * summary.pull) {
      WEFT_TRY(weft_row_add_product(writer, s->indicator, a->columns[e], -a->values[e]));
      pulls -= a->values[e];
    }
  const double diagonal = pulls + fmax(summary.sum, 0), step = pulls > 0 ? DAMPING / (diagonal + pulls) : 0;
  for (weft_global e = first; e < writer->rows.size; e++) writer->rows.values[e] *= step;
  return weft_row_add_product(writer, s->indicator, own, 1 - step * diagonal);
}

weft_status weft_grid_smooth(weft_grid *grid, const weft_factor *indicator) {
  const smoothing s = {grid, indicator};
  return weft_rows_make(grid->division.context, (weft_row_source){smooth_row, &s, grid->matrix.size, true},
                        grid->matrix.count, &grid->interpolation);
}
