/* Aggregation: which unknowns of a grid become one unknown of the next.
 *
 * A row's pull on a column is minus their entry. Trilinear elements on cubes have pulls of 1, 1/2 and 0 times the
 * largest, across edges, corners and faces. On thin cells those along the short side are 4 times any other. */
#include "lib/fem/multigrid/grids.h"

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

typedef struct {
  double diagonal, sum, pull;
} row_summary;

static row_summary summarise(const weft_rows *a, weft_global first, weft_local row) {
  row_summary s = {0};
  for (weft_global e = a->starts[row]; e < a->starts[row + 1]; e++) {
    s.sum += a->values[e];
    if (a->columns[e] == first + row)
      s.diagonal = a->values[e];
    else if (-a->values[e] > s.pull)
      s.pull = -a->values[e];
  }
  return s;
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

/* Each free row joins the aggregate that pulls hardest, of those that there were before. */
static void join_aggregates(grouping *g, double *pulls) {
  for (weft_local row = 0; row < g->a->count; row++) {
    g->marks[row] = g->aggregates[row];
    if (g->aggregates[row] != FREE) continue;
    int count = 0;
    for (weft_global e = g->a->starts[row]; e < g->a->starts[row + 1]; e++) {
      const weft_local j = neighbour(g, row, e);
      if (j >= 0 && g->aggregates[j] >= 0 && -g->a->values[e] >= STRONG * g->roots[row] * g->roots[row])
        pulls[g->members[count++] = g->aggregates[j]] -= g->a->values[e];
    }
    double hardest = 0;
    for (int i = 0; i < count; i++) {
      if (pulls[g->members[i]] > hardest) hardest = pulls[g->marks[row] = g->members[i]];
      pulls[g->members[i]] = 0;
    }
  }
  for (weft_local row = 0; row < g->a->count; row++) {
    g->aggregates[row] = g->marks[row];
    g->marks[row] = 0;
  }
}

static weft_status group(grouping *g, weft_pool *pool) {
  const weft_local rows = g->a->count;
  double *pulls = NULL;
  WEFT_NEW(pool, g->roots, rows);
  WEFT_NEW(pool, g->marks, rows);
  WEFT_NEW(pool, g->members, rows);
  WEFT_NEW(pool, pulls, rows);
  for (weft_local row = 0; row < rows; row++) {
    const row_summary s = summarise(g->a, g->first, row);
    g->roots[row] = sqrt(s.pull);
    g->aggregates[row] = s.pull > 0 && s.sum < DOMINANT * s.diagonal ? FREE : ALONE;
  }
  found_aggregates(g, true, 1);
  found_aggregates(g, false, 2); /* in the larger gaps, which would bloat their neighbours */
  join_aggregates(g, pulls);
  found_aggregates(g, false, 0);
  return WEFT_OK;
}

weft_status weft_grid_aggregate(const weft_grid *grid, weft_local *aggregates, weft_local *count) {
  grouping g = {&grid->matrix, grid->division.first};
  g.aggregates = aggregates;
  weft_pool pool = {0};
  const weft_status status = group(&g, &pool);
  weft_pool_free(&pool);
  *count = g.count;
  return status;
}

/* Dividing by the row's l1 norm bounds the eigenvalues by 1 without an estimate. Row sums are kept, and so constants.
 */
weft_status weft_grid_relaxation(const weft_grid *grid, weft_rows *relaxation) {
  const weft_rows *a = &grid->matrix;
  const weft_global first = grid->division.first;
  WEFT_TRY(weft_rows_begin(relaxation, a->count));
  WEFT_TRY(weft_rows_reserve(relaxation, a->size + a->count));
  for (weft_local row = 0; row < a->count; row++) {
    const row_summary s = summarise(a, first, row);
    double pulls = 0;
    for (weft_global e = a->starts[row]; e < a->starts[row + 1]; e++)
      if (a->columns[e] != first + row && -a->values[e] > STRONG * s.pull) {
        weft_rows_push(relaxation, a->columns[e], -a->values[e]);
        pulls -= a->values[e];
      }
    const double diagonal = pulls + fmax(s.sum, 0), step = pulls > 0 ? DAMPING / (diagonal + pulls) : 0;
    for (weft_global e = relaxation->starts[row]; e < relaxation->size; e++) relaxation->values[e] *= step;
    weft_rows_push(relaxation, first + row, 1 - step * diagonal);
    weft_rows_end_row(relaxation);
  }
  return WEFT_OK;
}
