/* Symbolic elimination. */
#include "lib/cell/pattern.h"

typedef struct {
  int *in_row, *in_column; /* entries among the unknowns that are left */
  int *levels;             /* the longest chain of pivots that each must wait for */
  bool *gone;
  int *rows, *columns; /* of the current pivot's entries */
  int row_count, column_count;
} elimination;

static int64_t products_of(const elimination *e, int i) { return (int64_t)(e->in_row[i] - 1) * (e->in_column[i] - 1); }

/* Lists the rows and the columns that are left and have an entry beside the pivot. */
static void list_neighbours(const weft_pattern *pattern, elimination *e, int pivot) {
  e->row_count = e->column_count = 0;
  for (int i = 0; i < pattern->size; i++) {
    if (e->gone[i] || i == pivot) continue;
    if (*weft_entry(pattern, i, pivot)) e->rows[e->row_count++] = i;
    if (*weft_entry(pattern, pivot, i)) e->columns[e->column_count++] = i;
  }
}

static int fill_of(const weft_pattern *pattern, elimination *e, int pivot) {
  int fill = 0;
  list_neighbours(pattern, e, pivot);
  for (int r = 0; r < e->row_count; r++)
    for (int c = 0; c < e->column_count; c++) fill += !*weft_entry(pattern, e->rows[r], e->columns[c]);
  return fill;
}

/* Of the few unknowns whose elimination takes the fewest products, the one that fills the fewest entries, with a
 * penalty for its level: a team's solves take a round for each. */
static int choose_pivot(const weft_pattern *pattern, elimination *e, int count) {
  enum { CANDIDATES = 16 };
  int best = -1, least = INT32_MAX;
  int64_t passed = -1;
  for (int candidate = 0; candidate < CANDIDATES && least > 0; candidate++) {
    int64_t next = INT64_MAX;
    for (int i = 0; i < count; i++) {
      const int64_t key = products_of(e, i) * count + i;
      if (!e->gone[i] && key > passed && key < next) next = key;
    }
    if (next == INT64_MAX) break;
    passed = next;
    const int pivot = (int)(next % count), cost = fill_of(pattern, e, pivot) + e->levels[pivot];
    if (cost < least) best = pivot;
    if (cost < least) least = cost;
  }
  return best;
}

/* The neighbour loses one of its `entries`, and must wait for the pivot. */
static void pass_on(elimination *e, int pivot, int neighbour, int *entries) {
  entries[neighbour]--;
  if (e->levels[neighbour] <= e->levels[pivot]) e->levels[neighbour] = e->levels[pivot] + 1;
}

/* Returns the number of products. */
static double eliminate(weft_pattern *pattern, elimination *e, int pivot) {
  list_neighbours(pattern, e, pivot);
  const int row_count = e->row_count, column_count = e->column_count;
  e->gone[pivot] = true;
  for (int r = 0; r < row_count; r++) pass_on(e, pivot, e->rows[r], e->in_row);
  for (int c = 0; c < column_count; c++) pass_on(e, pivot, e->columns[c], e->in_column);
  for (int r = 0; r < row_count; r++)
    for (int c = 0; c < column_count; c++) {
      int *entry = weft_entry(pattern, e->rows[r], e->columns[c]);
      if (*entry) continue;
      *entry = 1;
      e->in_row[e->rows[r]]++;
      e->in_column[e->columns[c]]++;
    }
  return (double)row_count * column_count;
}

weft_status weft_pattern_eliminate(weft_pool *pool, weft_pattern *pattern, int free_count, double most_products) {
  const int size = pattern->size;
  elimination e;
  WEFT_NEW(pool, e.in_row, size);
  WEFT_NEW(pool, e.in_column, size);
  WEFT_NEW(pool, e.levels, size);
  WEFT_NEW(pool, e.gone, size);
  WEFT_NEW(pool, e.rows, size);
  WEFT_NEW(pool, e.columns, size);
  WEFT_NEW(pool, pattern->order, size);
  for (int i = 0; i < size; i++)
    for (int j = 0; j < size; j++) {
      e.in_row[i] += *weft_entry(pattern, i, j) != 0;
      e.in_column[j] += *weft_entry(pattern, i, j) != 0;
    }
  double products = 0;
  for (int k = 0; k < size; k++) {
    pattern->order[k] = k < free_count ? choose_pivot(pattern, &e, free_count) : k;
    products += eliminate(pattern, &e, pattern->order[k]);
    WEFT_CHECK(products <= most_products, WEFT_ERROR_UNSUPPORTED,
               "the mechanism's Jacobian is too dense: factoring it takes more than %g products", most_products);
  }
  return WEFT_OK;
}

int weft_pattern_fill_core(weft_pattern *pattern) {
  const int size = pattern->size, *order = pattern->order;
  int core = size - 1;
  for (int first = size - 2; first >= 0; first--) {
    int present = 0;
    for (int i = first + 1; i < size; i++)
      present +=
          (*weft_entry(pattern, order[first], order[i]) != 0) + (*weft_entry(pattern, order[i], order[first]) != 0);
    const int possible = 2 * (size - 1 - first);
    if (10 * (present + 2) < 8 * possible) break;
    core = first;
  }
  for (int i = core; i < size; i++)
    for (int j = core; j < size; j++) *weft_entry(pattern, order[i], order[j]) = 1;
  return core;
}
