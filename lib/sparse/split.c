/* Splits a part's rows into the block on its own columns and the block on its ghosts, with rising columns and without
 * repeats. */
#include "lib/sparse/split.h"

#include "lib/runtime/parallel.h"
#include "lib/runtime/submit.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
  const weft_matrix *matrix;
  const weft_pattern *pattern;
  weft_matrix_part *part;
  weft_part_rows *rows;
  const weft_global *starts; /* from the part's first row on */
  int64_t grain;
  /* For each of the part's values. Both have a pool, since only one of them outlasts this. */
  weft_pool column_pool, kind_pool;
  weft_local *columns; /* among the part's own */
  uint8_t *kinds;
  weft_global *places; /* from list_ghosts() */
} splitter;

typedef struct {
  weft_global column;
  int64_t source;
} entry;

static weft_global column_of(const splitter *s, int64_t value) {
  return s->pattern->columns[(size_t)weft_matrix_source(s->matrix, value) * s->pattern->stride];
}

static int compare_entries(const void *one, const void *other) {
  const entry *a = one, *b = other;
  return a->column != b->column ? (a->column > b->column) - (a->column < b->column)
                                : (a->source > b->source) - (a->source < b->source);
}

static void sort_entries(entry *entries, int64_t count) {
  if (count > 100) qsort(entries, (size_t)count, sizeof *entries, compare_entries);
  for (int64_t i = 1; i < count; i++) {
    const entry next = entries[i];
    int64_t to = i;
    for (; to > 0 && entries[to - 1].column > next.column; to--) entries[to] = entries[to - 1];
    entries[to] = next;
  }
}

static weft_status sort_row(const splitter *s, int64_t first, int64_t count) {
  entry few[256], *entries = few;
  weft_pool pool = {0};
  if (count > WEFT_COUNT(few)) WEFT_NEW(&pool, entries, count);
  for (int64_t i = 0; i < count; i++)
    entries[i] = (entry){column_of(s, first + i), weft_matrix_source(s->matrix, first + i)};
  sort_entries(entries, count);
  for (int64_t i = 0; i < count; i++)
    s->matrix->order[first + i] = (int32_t)(entries[i].source - (s->matrix->from_triplets ? 0 : first + i));
  weft_pool_free(&pool);
  __atomic_store_n(&s->rows->reordered, true, __ATOMIC_RELAXED);
  return WEFT_OK;
}

/* Counts the row's entries on each side. False if its columns fall. */
static bool read_row(const splitter *s, weft_local row, int64_t end_of_run) {
  const weft_reach reach = s->rows->columns;
  const int64_t first = s->starts[row], end = s->starts[row + 1];
  weft_local *columns = s->columns + (first - s->starts[0]);
  int64_t counts[WEFT_SIDES] = {end - first, 0};
  weft_global before = INT64_MIN;
  for (int64_t value = first; value < end; value++) {
    weft_matrix_prefetch(s->matrix, value, end_of_run, s->pattern->columns, s->pattern->stride * sizeof(weft_global));
    const weft_global column = column_of(s, value);
    *columns++ = (weft_local)((uint64_t)column - (uint64_t)reach.first);
    if (column <= before || !weft_reach_owns(&reach, column)) {
      if (column < before) return false;
      const bool ghost = !weft_reach_owns(&reach, column), repeat = column == before;
      s->kinds[value - s->starts[0]] = (uint8_t)(ghost * WEFT_VALUE_GHOST + repeat * WEFT_VALUE_REPEAT);
      counts[WEFT_OWNED_SIDE]--;
      counts[WEFT_GHOST_SIDE] += ghost && !repeat;
    }
    before = column;
  }
  s->part->blocks[WEFT_OWNED_SIDE].starts[row + 1] = counts[WEFT_OWNED_SIDE];
  s->part->blocks[WEFT_GHOST_SIDE].starts[row + 1] = counts[WEFT_GHOST_SIDE];
  return true;
}

static weft_status check_column(const splitter *s, weft_local row, int64_t value) {
  const weft_global column = column_of(s, value), count = s->matrix->facts.columns;
  WEFT_CHECK(column >= 0 && column < count, WEFT_ERROR_ARGUMENT,
             "row %" PRId64 " has an entry in column %" PRId64 ", but the matrix has %" PRId64 " columns",
             s->rows->first_row + row, column, count);
  return WEFT_OK;
}

static weft_status read_rows(void *data, int64_t first_row, int64_t end_row) {
  const splitter *s = data;
  for (weft_local row = (weft_local)first_row; row < end_row; row++) {
    const int64_t first = s->starts[row], end = s->starts[row + 1];
    if (!read_row(s, row, s->starts[end_row])) {
      WEFT_TRY(sort_row(s, first, end - first));
      for (int64_t value = first; value < end; value++) s->kinds[value - s->starts[0]] = 0;
      read_row(s, row, end);
    }
    if (first == end) continue;
    WEFT_TRY(check_column(s, row, first));
    WEFT_TRY(check_column(s, row, end - 1));
  }
  return WEFT_OK;
}

/* Leaves each ghost's value with a first number in `columns`, and its place among the sorted ghosts in `places`. */
static weft_status list_ghosts(splitter *s) {
  const int64_t *ghost_starts = s->part->blocks[WEFT_GHOST_SIDE].starts, end = s->starts[s->rows->row_count];
  weft_reach *reach = &s->rows->columns;
  for (weft_local row = 0; row < s->rows->row_count; row++)
    for (int64_t value = s->starts[row]; value < s->starts[row + 1] && ghost_starts[row + 1] > ghost_starts[row];
         value++) {
      weft_matrix_prefetch(s->matrix, value, end, s->pattern->columns, s->pattern->stride * sizeof(weft_global));
      if (s->kinds[value - s->starts[0]] == WEFT_VALUE_GHOST)
        WEFT_TRY(weft_reach_place(reach, column_of(s, value), &s->columns[value - s->starts[0]]));
    }
  WEFT_NEW(&s->column_pool, s->places, reach->ghost_count);
  for (weft_local g = 0; g < reach->ghost_count; g++) s->places[g] = reach->ghosts[g];
  weft_reach_sort(reach);
  for (weft_local g = 0; g < reach->ghost_count; g++) s->places[g] = weft_reach_find(reach, s->places[g]);
  return WEFT_OK;
}

static weft_status deal_columns(void *data, int64_t first_row, int64_t end_row) {
  const splitter *s = data;
  const weft_block *blocks = s->part->blocks;
  weft_local *owned = blocks[WEFT_OWNED_SIDE].columns + blocks[WEFT_OWNED_SIDE].starts[first_row];
  weft_local *ghost = blocks[WEFT_GHOST_SIDE].columns + blocks[WEFT_GHOST_SIDE].starts[first_row];
  for (int64_t i = s->starts[first_row] - s->starts[0], end = s->starts[end_row] - s->starts[0]; i < end; i++) {
    if (s->kinds[i] == 0) *owned++ = s->columns[i];
    if (s->kinds[i] != WEFT_VALUE_GHOST) continue;
    if (s->places) {
      *ghost++ = (weft_local)s->places[s->columns[i]];
      continue;
    }
    const weft_global column = column_of(s, s->starts[0] + i);
    *ghost = weft_reach_find(&s->rows->columns, column);
    WEFT_CHECK(*ghost++ >= 0, WEFT_ERROR_ARGUMENT, "the layout has no ghost of column %" PRId64, column);
  }
  return WEFT_OK;
}

static weft_status find_columns(splitter *s) {
  weft_matrix_part *part = s->part;
  const weft_local rows = s->rows->row_count;
  if (part->blocks[WEFT_OWNED_SIDE].starts[rows] == s->starts[rows] - s->starts[0]) {
    part->blocks[WEFT_OWNED_SIDE].columns = s->columns;
    weft_pool_take(&part->pool, &s->column_pool);
    return WEFT_OK;
  }
  part->kinds = s->kinds;
  weft_pool_take(&part->pool, &s->kind_pool);
  if (!s->matrix->borrows_layouts) WEFT_TRY(list_ghosts(s));
  for (weft_block *block = part->blocks; block < part->blocks + WEFT_SIDES; block++)
    WEFT_NEW(&part->pool, block->columns, block->starts[rows]);
  return weft_parallel_runs(s->matrix->context, rows, s->grain, deal_columns, s);
}

static weft_status mark_runs(const splitter *s) {
  weft_matrix_part *part = s->part;
  part->run_count = (int)((s->rows->row_count + s->grain - 1) / s->grain);
  WEFT_NEW(&part->pool, part->runs, part->run_count + 1);
  for (int run = 0; run <= part->run_count; run++) {
    const int64_t row = run < part->run_count ? run * s->grain : s->rows->row_count;
    part->runs[run] = (weft_value_run){s->starts[row], {part->blocks[0].starts[row], part->blocks[1].starts[row]}};
  }
  return WEFT_OK;
}

static weft_status split(splitter *s) {
  weft_block *blocks = s->part->blocks;
  const weft_local rows = s->rows->row_count;
  const int64_t values = s->starts[rows] - s->starts[0];
  s->grain = weft_rows_in_run(rows, values);
  WEFT_NEW(&s->column_pool, s->columns, values);
  WEFT_NEW(&s->kind_pool, s->kinds, values);
  for (int side = 0; side < WEFT_SIDES; side++) {
    blocks[side].row_count = rows;
    WEFT_NEW(&blocks[side].pool, blocks[side].starts, (size_t)rows + 1);
  }
  WEFT_TRY(weft_parallel_runs(s->matrix->context, rows, s->grain, read_rows, s));
  for (weft_local row = 0; row < rows; row++)
    for (int side = 0; side < WEFT_SIDES; side++) blocks[side].starts[row + 1] += blocks[side].starts[row];
  WEFT_TRY(find_columns(s));
  blocks[WEFT_OWNED_SIDE].column_count = s->rows->columns.count;
  blocks[WEFT_GHOST_SIDE].column_count = s->rows->columns.ghost_count;
  return mark_runs(s);
}

weft_status weft_matrix_split(const weft_matrix *matrix, int index, const weft_pattern *pattern, weft_part_rows *rows) {
  weft_matrix_part *part = &matrix->parts[index];
  splitter s = {matrix, pattern, part, rows, pattern->starts + rows->row_in_rank};
  const weft_status status = split(&s);
  weft_pool_free(&s.column_pool);
  weft_pool_free(&s.kind_pool);
  WEFT_TRY(status);
  for (int side = 0; side < WEFT_SIDES; side++)
    WEFT_TRY(weft_block_slice(matrix->context, weft_home_is_gpu(matrix->context, index), side == WEFT_GHOST_SIDE,
                              weft_matrix_value_bytes(matrix), &part->blocks[side]));
  return WEFT_OK;
}
