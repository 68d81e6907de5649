/* Matrices from triplets, which travel to the ranks that own their rows; and new values, which take the same way. */
#include "lib/comm/route.h"
#include "lib/runtime/context.h"
#include "lib/runtime/ranks.h"
#include "lib/sparse/matrix.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
  int rank;
  weft_global row, column;
} position;

enum { VALUE_OFFSET = 8 }; /* in a record, after the rank */

/* The places of the entries that a rank owns: the caller's own on a single rank, and else those that arrived. */
typedef struct {
  const weft_global *rows, *columns;
  size_t count, stride;
} places;

static weft_status check(const weft_matrix *matrix, const weft_triplets *t) {
  WEFT_CHECK(t->row_count >= 0 && t->column_count >= 0 && t->count >= 0 && (t->count == 0 || (t->rows && t->columns)),
             WEFT_ERROR_ARGUMENT, "the triplets on rank %d have a negative count, or lack their indices",
             matrix->context->rank);
  for (weft_global i = 0; i < t->count; i++)
    WEFT_CHECK(t->rows[i] >= 0 && t->rows[i] < t->row_count && t->columns[i] >= 0 && t->columns[i] < t->column_count,
               WEFT_ERROR_ARGUMENT,
               "triplet %" PRId64 " on rank %d is at (%" PRId64 ", %" PRId64 "), outside a matrix of %" PRId64
               " x %" PRId64,
               i, matrix->context->rank, t->rows[i], t->columns[i], t->row_count, t->column_count);
  return WEFT_OK;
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

static weft_status sort_by_row(weft_matrix *matrix, weft_pool *pool, const weft_triplets *t, places arrived,
                               weft_csr *csr) {
  const int rank = matrix->context->rank, ranks = matrix->context->rank_count;
  const weft_global first = weft_even_start(t->row_count, ranks, rank);
  csr->row_count = weft_even_start(t->row_count, ranks, rank + 1) - first;
  csr->column_count = weft_even_start(t->column_count, ranks, rank + 1) - weft_even_start(t->column_count, ranks, rank);
  weft_global *starts = NULL, *columns = NULL;
  WEFT_NEW(pool, starts, (size_t)csr->row_count + 2);
  WEFT_NEW(pool, columns, arrived.count);
  WEFT_NEW(&matrix->pool, matrix->order, arrived.count);
  weft_global *ends = starts + 1; /* each row's start, until its entries have been put */
  for (size_t i = 0; i < arrived.count; i++) ends[arrived.rows[i * arrived.stride] - first + 1]++;
  for (weft_global row = 0; row < csr->row_count; row++) ends[row + 1] += ends[row];
  for (size_t i = 0; i < arrived.count; i++) {
    const weft_global place = ends[arrived.rows[i * arrived.stride] - first]++;
    columns[place] = arrived.columns[i * arrived.stride];
    matrix->order[place] = (int64_t)i;
  }
  csr->row_starts = starts;
  csr->columns = columns;
  return WEFT_OK;
}

static weft_status shape(weft_context *context, weft_pool *pool, const weft_triplets *triplets, weft_matrix **matrix) {
  WEFT_TRY(weft_matrix_allocate(context, triplets->type, matrix));
  WEFT_TRY(weft_ranks_check_same(context->comm, "a matrix's number of rows", triplets->row_count));
  WEFT_TRY(weft_ranks_check_same(context->comm, "a matrix's number of columns", triplets->column_count));
  WEFT_TRY_ALL(context, check(*matrix, triplets));
  places own = {triplets->rows, triplets->columns, (size_t)triplets->count, 1};
  if (context->rank_count > 1) {
    weft_records records = {0};
    WEFT_TRY(weft_route(context, address(*matrix, pool, triplets, &records), pool, sizeof(position), &records));
    const position *first = records.items;
    own = (places){&first->row, &first->column, records.count, sizeof *first / sizeof first->row};
  }
  weft_csr csr = {0};
  WEFT_TRY_ALL(context, sort_by_row(*matrix, pool, triplets, own, &csr));
  return weft_matrix_shape(*matrix, &csr);
}

weft_status weft_matrix_create_triplets(weft_context *context, const weft_triplets *triplets, weft_matrix **matrix) {
  WEFT_REQUIRE(context);
  WEFT_REQUIRE(triplets);
  WEFT_REQUIRE(matrix);
  weft_pool pool = {0};
  weft_matrix *made = NULL;
  weft_status status = shape(context, &pool, triplets, &made);
  weft_pool_free(&pool);
  if (status == WEFT_OK) status = weft_matrix_set_values(made, triplets->values);
  if (status != WEFT_OK) weft_matrix_destroy(made);
  *matrix = status == WEFT_OK ? made : NULL;
  return status;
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
  if (!matrix->owners) return weft_agree(context, weft_matrix_fill(matrix, values, weft_matrix_value_bytes(matrix)));
  const size_t stride = VALUE_OFFSET + weft_matrix_value_bytes(matrix);
  weft_pool pool = {0};
  weft_records records = {0};
  weft_status status =
      weft_route(context, address_values(matrix, &pool, values, stride, &records), &pool, stride, &records);
  if (status == WEFT_OK)
    status = weft_agree(context, weft_matrix_fill(matrix, (char *)records.items + VALUE_OFFSET, stride));
  weft_pool_free(&pool);
  return status;
}
