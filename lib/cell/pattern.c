/* Symbolic elimination. */
#include "lib/cell/pattern.h"

typedef struct {
  int *in_row, *in_column; /* entries among the unknowns that are left */
  bool *gone;
  int *rows, *columns; /* of the current pivot's entries */
} elimination;

/* The unknown whose elimination takes the fewest products; the first of them. */
static int cheapest(const elimination *e, int count) {
  int best = -1;
  int64_t least = INT64_MAX;
  for (int i = 0; i < count; i++) {
    const int64_t cost = (int64_t)(e->in_row[i] - 1) * (e->in_column[i] - 1);
    if (e->gone[i] || cost >= least) continue;
    least = cost;
    best = i;
  }
  return best;
}

/* Returns the number of products. */
static double eliminate(weft_pattern *pattern, elimination *e, int pivot) {
  int row_count = 0, column_count = 0;
  e->gone[pivot] = true;
  for (int i = 0; i < pattern->size; i++) {
    if (!e->gone[i] && *weft_entry(pattern, i, pivot)) e->in_row[e->rows[row_count++] = i]--;
    if (!e->gone[i] && *weft_entry(pattern, pivot, i)) e->in_column[e->columns[column_count++] = i]--;
  }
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
    pattern->order[k] = k < free_count ? cheapest(&e, free_count) : k;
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
