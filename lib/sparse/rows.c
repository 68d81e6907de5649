/* Rows on the host: what a rank does with them alone, and how they are divided. */
#include "lib/sparse/rows.h"

#include "lib/comm/layout.h"
#include "lib/runtime/context.h"
#include "lib/runtime/parallel.h"
#include "lib/runtime/ranks.h"
#include "lib/sparse/matrix.h"

#include <inttypes.h>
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
  weft_advise_huge_pages(columns, room * sizeof *columns);
  weft_advise_huge_pages(values, room * sizeof *values);
  rows->room = (weft_global)room;
  return WEFT_OK;
}

/* Shell's method: most rows are short and nearly sorted, and qsort() would take most of a set-up. */
void weft_entries_sort(weft_global *columns, double *values, weft_global count) {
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

void weft_rows_free(weft_rows *rows) {
  free(rows->starts);
  free(rows->columns);
  free(rows->values);
  *rows = (weft_rows){0};
}

/* A row's ghosts are at its ends. */
weft_status weft_reach_extend(weft_reach *reach, const weft_rows *rows, weft_local first, weft_local end) {
  for (weft_local row = first; row < end; row++) {
    weft_global low = rows->starts[row], high = rows->starts[row + 1];
    while (low < high && !weft_reach_owns(reach, rows->columns[low]))
      WEFT_TRY(weft_reach_add(reach, rows->columns[low++]));
    while (low < high && !weft_reach_owns(reach, rows->columns[--high]))
      WEFT_TRY(weft_reach_add(reach, rows->columns[high]));
  }
  return WEFT_OK;
}

typedef struct {
  const weft_division *division;
  int user_count;
  const weft_cut_rows *users;
  weft_reach reaches[WEFT_MAX_PARTS];
} ghost_search;

static weft_status list_ghosts(void *data, int part) {
  ghost_search *s = data;
  const weft_local *cuts = s->users->cuts;
  weft_reach *reach = &s->reaches[part];
  *reach = (weft_reach){s->division->first + cuts[part], cuts[part + 1] - cuts[part]};
  for (const weft_cut_rows *user = s->users; user < s->users + s->user_count && reach->count < s->division->total;
       user++)
    WEFT_TRY(weft_reach_extend(reach, user->rows, user->cuts[part], user->cuts[part + 1]));
  weft_reach_sort(reach);
  return WEFT_OK;
}

weft_status weft_rows_create_layout(const weft_division *division, int user_count, const weft_cut_rows *users,
                                    weft_layout **layout) {
  weft_context *context = division->context;
  ghost_search s = {division, user_count, users};
  weft_layout_part parts[WEFT_MAX_PARTS];
  weft_status status = weft_agree(context, weft_parallel(context, context->part_count, list_ghosts, &s));
  for (int p = 0; p < context->part_count; p++)
    parts[p] =
        (weft_layout_part){s.reaches[p].first, s.reaches[p].count, s.reaches[p].ghost_count, s.reaches[p].ghosts};
  if (status == WEFT_OK) status = weft_layout_create(context, context->part_count, parts, layout);
  for (int p = 0; p < context->part_count; p++) weft_reach_free(&s.reaches[p]);
  return status;
}

weft_status weft_rows_to_matrix(const weft_rows *rows, weft_type type, weft_layout *row_layout,
                                weft_layout *column_layout, weft_matrix **matrix) {
  weft_csr csr = {rows->count, 0, rows->starts, rows->columns, rows->values, type};
  for (int p = 0; p < column_layout->part_count; p++) csr.column_count += column_layout->parts[p].owned_count;
  return weft_matrix_create_on(row_layout, column_layout, &csr, matrix);
}
