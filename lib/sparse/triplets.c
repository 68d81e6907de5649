/* Matrices from triplets, which travel to the ranks that own their rows; and new values, which take the same way. */
#include "lib/comm/route.h"
#include "lib/runtime/context.h"
#include "lib/runtime/group.h"
#include "lib/runtime/parallel.h"
#include "lib/runtime/ranks.h"
#include "lib/sparse/matrix.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
  int rank;
  weft_global row, column;
} position;

enum { VALUE_OFFSET = 8 }; /* in a record, after the rank */

typedef struct {
  weft_pool pool, *index_pools;
  weft_matrix *matrix;
  const weft_triplets *triplets;

  /* The entries that this rank owns: the caller's own on a single rank, and else those that arrived. */
  size_t count;
  const weft_global *rows;
  weft_pattern pattern;
  weft_global first_row;
  int32_t *local_rows;
} sorting;

static weft_status check_places(void *data, int64_t first, int64_t end) {
  const sorting *s = data;
  const weft_triplets *t = s->triplets;
  for (weft_global i = first; i < end; i++)
    WEFT_CHECK(t->rows[i] >= 0 && t->rows[i] < t->row_count && t->columns[i] >= 0 && t->columns[i] < t->column_count,
               WEFT_ERROR_ARGUMENT,
               "triplet %" PRId64 " on rank %d is at (%" PRId64 ", %" PRId64 "), outside a matrix of %" PRId64
               " x %" PRId64,
               i, s->matrix->context->rank, t->rows[i], t->columns[i], t->row_count, t->column_count);
  return WEFT_OK;
}

static weft_status check(sorting *s) {
  const weft_triplets *t = s->triplets;
  WEFT_CHECK(t->row_count >= 0 && t->column_count >= 0 && t->count >= 0 && (t->count == 0 || (t->rows && t->columns)),
             WEFT_ERROR_ARGUMENT, "the triplets on rank %d have a negative count, or lack their indices",
             s->matrix->context->rank);
  return weft_parallel_runs(s->matrix->context, t->count, WEFT_RUN_ENTRIES, check_places, s);
}

static weft_status address(weft_matrix *matrix, weft_pool *pool, const weft_triplets *t, weft_records *records) {
  position *positions = NULL;
  WEFT_NEW(pool, positions, t->count);
  WEFT_NEW(&matrix->pool, matrix->owners, t->count);
  for (weft_global i = 0; i < t->count; i++) {
    matrix->owners[i] = weft_even_owner(t->row_count, matrix->context->rank_count, t->rows[i]);
    positions[i] = (position){matrix->owners[i], t->rows[i], t->columns[i]};
  }
  matrix->triplet_count = t->count;
  *records = (weft_records){positions, (size_t)t->count};
  return WEFT_OK;
}

static weft_status narrow_rows(void *data, int64_t first, int64_t end) {
  const sorting *s = data;
  for (int64_t i = first; i < end; i++)
    s->local_rows[i] = (int32_t)(s->rows[(size_t)i * s->pattern.stride] - s->first_row);
  return WEFT_OK;
}

static weft_status order_by_row(sorting *s, weft_pool *scratch, weft_global *starts) {
  weft_matrix *matrix = s->matrix;
  uint32_t *short_starts = NULL;
  WEFT_NEW(scratch, s->local_rows, s->count);
  WEFT_NEW(scratch, short_starts, s->pattern.row_count + 1);
  WEFT_TRY(weft_parallel_runs(matrix->context, (int64_t)s->count, WEFT_RUN_ENTRIES, narrow_rows, s));
  weft_pool_free(&s->index_pools[0]);
  WEFT_NEW(&matrix->order_pool, matrix->order, s->count);
  WEFT_TRY(weft_group_by_keys(matrix->context, s->local_rows, (uint32_t)s->count, (int32_t)s->pattern.row_count,
                              short_starts, (uint32_t *)matrix->order));
  for (weft_global row = 0; row <= s->pattern.row_count; row++) starts[row] = short_starts[row];
  return WEFT_OK;
}

static weft_status find_pattern(sorting *s) {
  const weft_triplets *t = s->triplets;
  const int rank = s->matrix->context->rank, ranks = s->matrix->context->rank_count;
  s->first_row = weft_even_start(t->row_count, ranks, rank);
  s->pattern.row_count = weft_even_start(t->row_count, ranks, rank + 1) - s->first_row;
  s->pattern.column_count =
      weft_even_start(t->column_count, ranks, rank + 1) - weft_even_start(t->column_count, ranks, rank);
  WEFT_CHECK(s->count <= INT32_MAX && s->pattern.row_count <= INT32_MAX, WEFT_ERROR_MEMORY,
             "%zu triplets in %" PRId64 " rows are too many for one rank", s->count, s->pattern.row_count);
  weft_global *starts = NULL;
  WEFT_NEW(&s->pool, starts, s->pattern.row_count + 1);
  s->pattern.starts = starts;
  weft_pool scratch = {0};
  const weft_status status = order_by_row(s, &scratch, starts);
  weft_pool_free(&scratch);
  return status;
}

static weft_status shape(weft_context *context, sorting *s) {
  const weft_triplets *triplets = s->triplets;
  WEFT_TRY(weft_matrix_allocate(context, triplets->type, &s->matrix));
  WEFT_TRY(weft_ranks_check_same(context->comm, "a matrix's number of rows", triplets->row_count));
  WEFT_TRY(weft_ranks_check_same(context->comm, "a matrix's number of columns", triplets->column_count));
  WEFT_TRY_ALL(context, check(s));
  s->matrix->from_triplets = true;
  s->count = (size_t)triplets->count;
  s->rows = triplets->rows;
  s->pattern = (weft_pattern){.columns = triplets->columns, .stride = 1};
  if (context->rank_count > 1) {
    weft_records records = {0};
    WEFT_TRY(
        weft_route(context, address(s->matrix, &s->pool, triplets, &records), &s->pool, sizeof(position), &records));
    const position *first = records.items;
    s->count = records.count;
    s->rows = &first->row;
    s->pattern = (weft_pattern){.columns = &first->column, .stride = sizeof *first / sizeof first->row};
  }
  WEFT_TRY_ALL(context, find_pattern(s));
  return weft_matrix_shape(s->matrix, &s->pattern);
}

weft_status weft_matrix_create_from(weft_context *context, const weft_triplets *triplets, weft_pool index_pools[2],
                                    weft_matrix **matrix) {
  sorting s = {.index_pools = index_pools, .triplets = triplets};
  weft_status status = shape(context, &s);
  weft_pool_free(&s.pool);
  weft_pool_free(&index_pools[1]);
  if (status == WEFT_OK) status = weft_matrix_set_values(s.matrix, triplets->values);
  if (status != WEFT_OK) weft_matrix_destroy(s.matrix);
  *matrix = status == WEFT_OK ? s.matrix : NULL;
  return status;
}

weft_status weft_matrix_create_triplets(weft_context *context, const weft_triplets *triplets, weft_matrix **matrix) {
  WEFT_REQUIRE(context);
  WEFT_REQUIRE(triplets);
  WEFT_REQUIRE(matrix);
  return weft_matrix_create_from(context, triplets, (weft_pool[2]){{0}}, matrix);
}

static weft_status address_values(const weft_matrix *matrix, weft_pool *pool, const char *values, size_t stride,
                                  weft_records *records) {
  const size_t count = (size_t)matrix->triplet_count, size = weft_matrix_value_bytes(matrix);
  WEFT_CHECK(values || count == 0, WEFT_ERROR_ARGUMENT, "a matrix's `values` is NULL");
  char *next = NULL;
  WEFT_NEW(pool, next, count * stride);
  *records = (weft_records){next, count};
  for (size_t i = 0; i < count; i++, next += stride) {
    memcpy(next, &matrix->owners[i], sizeof(int));
    memcpy(next + VALUE_OFFSET, values + i * size, size);
  }
  return WEFT_OK;
}

weft_status weft_matrix_set_values(weft_matrix *matrix, const void *values) {
  WEFT_REQUIRE(matrix);
  weft_context *context = matrix->context;
  if (!matrix->owners)
    return weft_agree(context, weft_matrix_fill(matrix, (weft_values){values, weft_matrix_value_bytes(matrix)}));
  const size_t stride = VALUE_OFFSET + weft_matrix_value_bytes(matrix);
  weft_pool pool = {0};
  weft_records records = {0};
  weft_status status =
      weft_route(context, address_values(matrix, &pool, values, stride, &records), &pool, stride, &records);
  if (status == WEFT_OK)
    status = weft_agree(context, weft_matrix_fill(matrix, (weft_values){(char *)records.items + VALUE_OFFSET, stride}));
  weft_pool_free(&pool);
  return status;
}
