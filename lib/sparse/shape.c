/* Cuts a rank's rows into parts, and makes the layouts of a matrix. */
#include "lib/runtime/context.h"
#include "lib/runtime/parallel.h"
#include "lib/runtime/ranks.h"
#include "lib/sparse/split.h"

#include <inttypes.h>

typedef struct {
  weft_pool pool;
  weft_matrix *matrix;
  weft_pattern pattern;
  weft_global first_row, first_column; /* of the rank */
  bool square;                         /* on every rank */
  weft_part_rows *parts;
} shaper;

static weft_status check_counts(const weft_context *context, const weft_pattern *pattern) {
  const weft_global most = (weft_global)INT32_MAX / 2 * context->part_count;
  WEFT_CHECK(pattern->row_count >= 0 && pattern->column_count >= 0 && pattern->row_count <= most &&
                 pattern->column_count <= most,
             WEFT_ERROR_ARGUMENT, "rank %d cannot have %" PRId64 " rows and %" PRId64 " columns in %d parts",
             context->rank, pattern->row_count, pattern->column_count, context->part_count);
  WEFT_CHECK(pattern->starts && pattern->starts[0] == 0, WEFT_ERROR_ARGUMENT,
             "`row_starts` on rank %d is NULL, or does not begin with 0", context->rank);
  return WEFT_OK;
}

static weft_status check_rows(const shaper *s) {
  const weft_global *starts = s->pattern.starts;
  for (weft_global row = 0; row < s->pattern.row_count; row++) {
    WEFT_CHECK(starts[row + 1] >= starts[row], WEFT_ERROR_ARGUMENT, "row %" PRId64 " ends before it starts",
               s->first_row + row);
    WEFT_CHECK(starts[row + 1] - starts[row] <= INT32_MAX, WEFT_ERROR_ARGUMENT, "row %" PRId64 " has over %d entries",
               s->first_row + row, INT32_MAX);
  }
  WEFT_CHECK(starts[s->pattern.row_count] == 0 || s->pattern.columns, WEFT_ERROR_ARGUMENT,
             "a matrix's `columns` is NULL");
  return WEFT_OK;
}

static weft_status allocate_parts(shaper *s, int count) {
  WEFT_NEW(&s->pool, s->parts, count);
  WEFT_NEW(&s->matrix->pool, s->matrix->parts, count);
  s->matrix->part_count = count;
  return WEFT_OK;
}

static weft_status adopt_parts(shaper *s) {
  const weft_matrix_facts *facts = &s->matrix->facts;
  const int count = weft_layout_part_count(facts->row_layout);
  WEFT_CHECK(count > 0 && count == weft_layout_part_count(facts->column_layout), WEFT_ERROR_ARGUMENT,
             "a matrix's layouts need the same number of parts");
  WEFT_TRY(allocate_parts(s, count));
  weft_global row = 0;
  for (int p = 0; p < count; row += s->parts[p++].row_count) {
    const weft_layout_part *columns = weft_layout_get_part(facts->column_layout, p);
    s->parts[p] = (weft_part_rows){s->first_row + row,
                                   row,
                                   weft_layout_get_part(facts->row_layout, p)->owned_count,
                                   {columns->first, columns->owned_count}};
  }
  WEFT_CHECK(row == s->pattern.row_count, WEFT_ERROR_ARGUMENT, "a matrix has other rows than its layout");
  return WEFT_OK;
}

/* A row costs about as much as two entries. */
static weft_status cut_parts(shaper *s) {
  const weft_pattern *pattern = &s->pattern;
  const int count = s->matrix->context->part_count;
  WEFT_TRY(allocate_parts(s, count));
  const double total = (double)(pattern->starts[pattern->row_count] + 2 * pattern->row_count);
  weft_global row = 0;
  for (int p = 0; p < count; p++) {
    const weft_global first = row;
    if (p == count - 1) row = pattern->row_count;
    for (const double share = total * (p + 1) / count;
         row < pattern->row_count && (double)(pattern->starts[row] + 2 * row) < share;)
      row++;
    WEFT_CHECK(row - first <= INT32_MAX, WEFT_ERROR_MEMORY,
               "a part of the matrix is too large: use more parts or ranks");
    const weft_global first_column = s->square ? first : weft_even_start(pattern->column_count, count, p);
    const weft_global end_column = s->square ? row : weft_even_start(pattern->column_count, count, p + 1);
    s->parts[p] = (weft_part_rows){s->first_row + first,
                                   first,
                                   (weft_local)(row - first),
                                   {s->first_column + first_column, (weft_local)(end_column - first_column)}};
  }
  return WEFT_OK;
}

static weft_status shape_part(void *data, int p) {
  const shaper *s = data;
  const weft_layout_part *given =
      s->matrix->borrows_layouts ? weft_layout_get_part(s->matrix->facts.column_layout, p) : NULL;
  for (weft_local g = 0; given && g < given->ghost_count; g++)
    WEFT_TRY(weft_reach_add(&s->parts[p].columns, given->ghosts[g]));
  return weft_matrix_split(s->matrix, p, &s->pattern, &s->parts[p]);
}

/* An order of zeros is never written, and so takes no memory. */
static weft_status shape_parts(shaper *s) {
  weft_matrix *matrix = s->matrix;
  WEFT_TRY(check_rows(s));
  WEFT_TRY(matrix->borrows_layouts ? adopt_parts(s) : cut_parts(s));
  if (!matrix->from_triplets) WEFT_NEW(&matrix->order_pool, matrix->order, s->pattern.starts[s->pattern.row_count]);
  WEFT_TRY(weft_parallel_outer(matrix->context, matrix->part_count, shape_part, s));
  bool ordered = matrix->from_triplets;
  for (int p = 0; p < matrix->part_count; p++) {
    const weft_value_run *end = &matrix->parts[p].runs[matrix->parts[p].run_count];
    matrix->facts.entries += end->entries[WEFT_OWNED_SIDE] + end->entries[WEFT_GHOST_SIDE];
    ordered = ordered || s->parts[p].reordered;
  }
  if (ordered) return WEFT_OK;
  weft_pool_free(&matrix->order_pool);
  matrix->order = NULL;
  return WEFT_OK;
}

static weft_status make_layout(const shaper *s, bool of_rows, weft_layout **layout) {
  weft_layout_part parts[WEFT_MAX_PARTS];
  for (int p = 0; p < s->matrix->part_count; p++) {
    const weft_reach *columns = &s->parts[p].columns;
    parts[p] = of_rows ? (weft_layout_part){s->parts[p].first_row, s->parts[p].row_count}
                       : (weft_layout_part){columns->first, columns->count, columns->ghost_count, columns->ghosts};
  }
  return weft_layout_create(s->matrix->context, s->matrix->part_count, parts, layout);
}

static weft_status shape(shaper *s) {
  weft_context *context = s->matrix->context;
  weft_matrix_facts *facts = &s->matrix->facts;
  const weft_pattern *pattern = &s->pattern;
  WEFT_TRY_ALL(context, check_counts(context, pattern));
  s->first_row = weft_ranks_offset(context->comm, pattern->row_count);
  s->first_column = weft_ranks_offset(context->comm, pattern->column_count);
  weft_global sums[] = {pattern->row_count, pattern->column_count, pattern->row_count != pattern->column_count};
  weft_ranks_allreduce(context->comm, sums, WEFT_COUNT(sums), MPI_INT64_T, MPI_SUM);
  facts->rows = sums[0];
  facts->columns = sums[1];
  s->square = sums[2] == 0;
  WEFT_TRY_ALL(context, shape_parts(s));
  weft_ranks_allreduce(context->comm, &facts->entries, 1, MPI_INT64_T, MPI_SUM);
  if (s->matrix->borrows_layouts) return WEFT_OK;
  WEFT_TRY(make_layout(s, false, &facts->column_layout));
  if (!s->square) return make_layout(s, true, &facts->row_layout);
  facts->row_layout = facts->column_layout;
  return WEFT_OK;
}

weft_status weft_matrix_shape(weft_matrix *matrix, const weft_pattern *pattern) {
  static const weft_global no_rows = 0;
  shaper s = {.matrix = matrix, .pattern = *pattern};
  if (pattern->row_count == 0) s.pattern.starts = &no_rows;
  const weft_status status = shape(&s);
  for (int p = 0; p < matrix->part_count; p++) weft_reach_free(&s.parts[p].columns);
  weft_pool_free(&s.pool);
  return status;
}
