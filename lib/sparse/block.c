/* The life of a block, apart from slicing. */
#include "lib/sparse/block.h"

#include "lib/runtime/error.h"
#include "lib/runtime/group.h"
#include "lib/runtime/parallel.h"

typedef struct {
  weft_pool pool;
  const weft_block *block;
  weft_block *transpose;
  weft_local *rows; /* of the block's entries */
  uint32_t *starts;
} transposition;

static weft_status note_rows(void *data, int64_t first, int64_t end) {
  const transposition *t = data;
  const int64_t *starts = t->block->starts;
  for (int64_t row = first; row < end; row++)
    for (int64_t e = starts[row]; e < starts[row + 1]; e++) t->rows[e] = (weft_local)row;
  return WEFT_OK;
}

static weft_status write_rows(void *data, int64_t first, int64_t end) {
  const transposition *t = data;
  const weft_block *transpose = t->transpose;
  for (int64_t row = first; row < end; row++) transpose->starts[row + 1] = t->starts[row + 1];
  for (int64_t e = t->starts[first], stop = t->starts[end]; e < stop; e++)
    transpose->columns[e] = t->rows[transpose->origins[e]];
  return WEFT_OK;
}

static weft_status transpose_pattern(weft_context *context, transposition *t) {
  const weft_block *block = t->block;
  weft_block *transpose = t->transpose;
  const int64_t count = block->starts[block->row_count];
  const weft_local rows = transpose->row_count = block->column_count;
  transpose->column_count = block->row_count;
  WEFT_CHECK(count <= UINT32_MAX, WEFT_ERROR_MEMORY,
             "a part of the matrix is too large to transpose: use more parts or ranks");
  WEFT_NEW(&t->pool, t->rows, count);
  WEFT_NEW(&t->pool, t->starts, (size_t)rows + 1);
  WEFT_NEW(&transpose->pool, transpose->starts, (size_t)rows + 1);
  WEFT_NEW(&transpose->pool, transpose->columns, count);
  WEFT_NEW(&transpose->pool, transpose->origins, count);
  if (count == 0) return WEFT_OK;
  WEFT_TRY(weft_parallel_runs(context, block->row_count, weft_rows_in_run(block->row_count, count), note_rows, t));
  WEFT_TRY(weft_group_by_keys(context, block->columns, (uint32_t)count, rows, t->starts, transpose->origins));
  return weft_parallel_runs(context, rows, weft_rows_in_run(rows, count), write_rows, t);
}

weft_status weft_block_transpose(weft_context *context, const weft_block *block, weft_block *transpose) {
  transposition t = {.block = block, .transpose = transpose};
  const weft_status status = transpose_pattern(context, &t);
  weft_pool_free(&t.pool);
  return status;
}

void weft_block_destroy(weft_block *block) {
  weft_buffer_destroy(&block->values);
  weft_buffer_destroy(&block->structure);
  weft_spills_destroy(block->spills);
  weft_pool_free(&block->pool);
  *block = (weft_block){0};
}
