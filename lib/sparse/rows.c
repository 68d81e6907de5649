/* Rows on the host: what a rank does with them alone, and how they are divided. */
#include "lib/sparse/rows.h"

#include "lib/comm/layout.h"
#include "lib/runtime/context.h"
#include "lib/runtime/ranks.h"
#include "lib/sparse/matrix.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static weft_status allocate_starts(weft_pool *pool, weft_division *division) {
  WEFT_NEW(pool, division->starts, division->context->rank_count + 1);
  return WEFT_OK;
}

weft_status weft_division_create(weft_context *context, weft_pool *pool, weft_global count, weft_global least,
                                 weft_global *brought, weft_division *division) {
  *division = (weft_division){context};
  WEFT_TRY_ALL(context, allocate_starts(pool, division));
  weft_global *starts = division->starts;
  const int ranks = context->rank_count;
  starts[context->rank + 1] = count;
  weft_ranks_allreduce(context->comm, starts, ranks + 1, MPI_INT64_T, MPI_SUM);
  for (int r = 0; r < ranks; r++) starts[r + 1] += starts[r];
  *brought = starts[context->rank];
  division->total = starts[ranks];
  weft_global most = 0;
  for (int leader = 0, end = 1; leader < ranks; leader = end++) {
    while (end < ranks && (starts[end] - starts[leader] < least || division->total - starts[end] < least)) end++;
    for (int r = leader + 1; r < end; r++) starts[r] = starts[end];
    if (starts[end] - starts[leader] > most) most = starts[end] - starts[leader];
  }
  WEFT_CHECK(most <= INT32_MAX / 2, WEFT_ERROR_MEMORY, "%" PRId64 " rows are too many for one rank", most);
  division->first = starts[context->rank];
  division->count = (weft_local)(starts[context->rank + 1] - division->first);
  return WEFT_OK;
}

int weft_division_owner(const weft_division *division, weft_global index) {
  int low = 0;
  for (int high = division->context->rank_count; high - low > 1;) {
    const int middle = (low + high) / 2;
    *(division->starts[middle] <= index ? &low : &high) = middle;
  }
  return low;
}

weft_status weft_rows_begin(weft_rows *rows, weft_global count) {
  WEFT_CHECK(count < INT32_MAX, WEFT_ERROR_MEMORY, "%" PRId64 " rows are too many for one rank", count);
  *rows = (weft_rows){.starts = calloc((size_t)count + 2, sizeof *rows->starts)};
  WEFT_CHECK(rows->starts, WEFT_ERROR_MEMORY, "out of memory for %" PRId64 " rows", count);
  return weft_rows_reserve(rows, count + 1);
}

weft_status weft_rows_reserve(weft_rows *rows, weft_global more) {
  if (rows->size + more <= rows->room) return WEFT_OK;
  const size_t room = (size_t)(2 * rows->size + more);
  weft_global *columns = reallocarray(rows->columns, room, sizeof *columns);
  if (columns) rows->columns = columns;
  double *values = reallocarray(rows->values, room, sizeof *values);
  if (values) rows->values = values;
  WEFT_CHECK(columns && values, WEFT_ERROR_MEMORY, "out of memory for %zu entries of a matrix", room);
  rows->room = (weft_global)room;
  return WEFT_OK;
}

/* Shell's method: most rows are short and nearly sorted, and qsort() would take most of a set-up. */
static void sort_entries(weft_global *columns, double *values, weft_global count) {
  weft_global gap = 1;
  while (40 * gap < count) gap = 3 * gap + 1;
  for (; gap > 0; gap /= 3)
    for (weft_global i = gap; i < count; i++) {
      const weft_global column = columns[i];
      const double value = values[i];
      weft_global to = i;
      for (; to >= gap && columns[to - gap] > column; to -= gap) {
        columns[to] = columns[to - gap];
        values[to] = values[to - gap];
      }
      columns[to] = column;
      values[to] = value;
    }
}

void weft_rows_sort(weft_rows *rows) {
  weft_global from = rows->size = 0;
  for (weft_local row = 0; row < rows->count; row++) {
    const weft_global end = rows->starts[row + 1];
    sort_entries(rows->columns + from, rows->values + from, end - from);
    for (; from < end; from++)
      if (rows->size > rows->starts[row] && rows->columns[rows->size - 1] == rows->columns[from])
        rows->values[rows->size - 1] += rows->values[from];
      else
        weft_rows_push(rows, rows->columns[from], rows->values[from]);
    rows->starts[row + 1] = rows->size;
  }
}

void weft_rows_prune(weft_rows *rows, double fraction) {
  weft_global from = rows->size = 0;
  for (weft_local row = 0; row < rows->count; row++) {
    const weft_global end = rows->starts[row + 1];
    double largest = 0;
    for (weft_global e = from; e < end; e++)
      largest = fabs(rows->values[e]) > largest ? fabs(rows->values[e]) : largest;
    for (; from < end; from++)
      if (!(fabs(rows->values[from]) <= fraction * largest))
        weft_rows_push(rows, rows->columns[from], rows->values[from]);
    rows->starts[row + 1] = rows->size;
  }
}

void weft_rows_free(weft_rows *rows) {
  free(rows->starts);
  free(rows->columns);
  free(rows->values);
  *rows = (weft_rows){0};
}

static int compare_indices(const void *a, const void *b) {
  return (*(const weft_global *)a > *(const weft_global *)b) - (*(const weft_global *)a < *(const weft_global *)b);
}

/* Nearby rows have many of the same ghosts, so a small table of the latest ones spares most of the sorting. */
weft_status weft_reach_extend(weft_reach *reach, const weft_rows *rows, weft_local first, weft_local end) {
  enum { REMEMBERED = 1021 };
  weft_global latest[REMEMBERED] = {0};
  for (weft_global e = rows->starts[first]; e < rows->starts[end]; e++) {
    const weft_global column = rows->columns[e];
    if ((uint64_t)(column - reach->first) < (uint64_t)reach->count || latest[column % REMEMBERED] == column + 1)
      continue;
    latest[column % REMEMBERED] = column + 1;
    WEFT_TRY(weft_grow(&reach->ghosts, reach->ghost_count, &reach->room, sizeof *reach->ghosts));
    reach->ghosts[reach->ghost_count++] = column;
  }
  const size_t listed = reach->ghost_count;
  if (listed > 0) qsort(reach->ghosts, listed, sizeof *reach->ghosts, compare_indices);
  reach->ghost_count = 0;
  for (size_t i = 0; i < listed; i++)
    if (i == 0 || reach->ghosts[i] != reach->ghosts[i - 1]) reach->ghosts[reach->ghost_count++] = reach->ghosts[i];
  WEFT_CHECK(reach->ghost_count <= INT32_MAX / 2, WEFT_ERROR_MEMORY, "a matrix has too many ghosts: use more ranks");
  return WEFT_OK;
}

static weft_status list_ghosts(int user_count, const weft_cut_rows *users, int part, weft_reach *reach) {
  for (const weft_cut_rows *user = users; user < users + user_count; user++)
    WEFT_TRY(weft_reach_extend(reach, user->rows, user->cuts[part], user->cuts[part + 1]));
  return WEFT_OK;
}

weft_status weft_rows_create_layout(const weft_division *division, int user_count, const weft_cut_rows *users,
                                    weft_layout **layout) {
  weft_context *context = division->context;
  weft_layout_part parts[WEFT_MAX_PARTS] = {{0}};
  weft_status status = WEFT_OK;
  for (int p = 0; p < context->part_count; p++) {
    weft_reach reach = {division->first + users->cuts[p], users->cuts[p + 1] - users->cuts[p]};
    if (status == WEFT_OK) status = list_ghosts(user_count, users, p, &reach);
    parts[p] = (weft_layout_part){reach.first, reach.count, (weft_local)reach.ghost_count, reach.ghosts};
  }
  status = weft_agree(context, status);
  if (status == WEFT_OK) status = weft_layout_create(context, context->part_count, parts, layout);
  for (int p = 0; p < context->part_count; p++) free((void *)parts[p].ghosts);
  return status;
}

static weft_status round_values(const weft_rows *rows, weft_pool *pool, weft_csr *csr) {
  float *values = NULL;
  WEFT_NEW(pool, values, rows->size);
  for (weft_global e = 0; e < rows->size; e++) values[e] = (float)rows->values[e];
  csr->values = values;
  return WEFT_OK;
}

weft_status weft_rows_to_matrix(const weft_rows *rows, weft_type type, weft_layout *row_layout,
                                weft_layout *column_layout, weft_matrix **matrix) {
  weft_csr csr = {rows->count, 0, rows->starts, rows->columns, rows->values, type};
  for (int p = 0; p < column_layout->part_count; p++) csr.column_count += column_layout->parts[p].owned_count;
  weft_pool pool = {0};
  weft_status status = weft_agree(row_layout->context, type == WEFT_FLOAT ? round_values(rows, &pool, &csr) : WEFT_OK);
  if (status == WEFT_OK) status = weft_matrix_create_on(row_layout, column_layout, &csr, matrix);
  weft_pool_free(&pool);
  return status;
}
