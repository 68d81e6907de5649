/* A matrix's life, and its values. */
#include "lib/sparse/matrix.h"

#include "lib/runtime/context.h"
#include "lib/runtime/ranks.h"
#include "lib/runtime/submit.h"

#include <string.h>

weft_global weft_even_start(weft_global count, int rank_count, int rank) {
  return count / rank_count * rank + (rank < count % rank_count ? rank : count % rank_count);
}

int weft_even_owner(weft_global count, int rank_count, weft_global index) {
  const weft_global size = count / rank_count, larger = count % rank_count;
  return (int)(index < larger * (size + 1) ? index / (size + 1) : (index - larger) / size);
}

static weft_status allocate(weft_context *context, weft_type type, weft_matrix **matrix) {
  weft_matrix made = {.context = context, .facts.type = type};
  WEFT_TRY(weft_type_describe(type, &made.type));
  WEFT_CHECK(type != WEFT_INT32 && type != WEFT_INT64, WEFT_ERROR_ARGUMENT, "a matrix cannot hold %s values",
             made.type.name);
  WEFT_NEW(&made.pool, *matrix, 1);
  **matrix = made;
  return WEFT_OK;
}

weft_status weft_matrix_allocate(weft_context *context, weft_type type, weft_matrix **matrix) {
  WEFT_TRY(weft_ranks_check_same(context->comm, "a matrix's type", type));
  return weft_agree(context, allocate(context, type, matrix));
}

static weft_status fill_from_csr(weft_matrix *matrix, weft_layout *rows, weft_layout *columns, const weft_csr *csr) {
  matrix->borrows_layouts = rows != NULL;
  matrix->facts.row_layout = rows;
  matrix->facts.column_layout = columns;
  WEFT_TRY(weft_matrix_shape(matrix, csr));
  return weft_matrix_set_values(matrix, csr->values);
}

static weft_status create_from_csr(weft_context *context, weft_layout *rows, weft_layout *columns, const weft_csr *csr,
                                   weft_matrix **matrix) {
  weft_matrix *made = NULL;
  weft_status status = weft_matrix_allocate(context, csr->type, &made);
  if (status == WEFT_OK && made) status = fill_from_csr(made, rows, columns, csr);
  if (status != WEFT_OK) weft_matrix_destroy(made);
  *matrix = status == WEFT_OK ? made : NULL;
  return status;
}

weft_status weft_matrix_create_csr(weft_context *context, const weft_csr *csr, weft_matrix **matrix) {
  WEFT_REQUIRE(context);
  WEFT_REQUIRE(csr);
  WEFT_REQUIRE(matrix);
  return create_from_csr(context, NULL, NULL, csr, matrix);
}

weft_status weft_matrix_create_on(weft_layout *rows, weft_layout *columns, const weft_csr *csr, weft_matrix **matrix) {
  return create_from_csr(weft_layout_context(rows), rows, columns, csr, matrix);
}

void weft_matrix_destroy(weft_matrix *matrix) {
  if (!matrix) return;
  for (weft_matrix_part *part = matrix->parts; part < matrix->parts + matrix->part_count; part++) {
    for (int side = 0; side < WEFT_SIDES; side++) {
      weft_block_destroy(&part->blocks[side]);
      weft_block_destroy(&part->transposes[side]);
    }
  }
  if (!matrix->borrows_layouts) {
    if (matrix->facts.row_layout != matrix->facts.column_layout) weft_layout_destroy(matrix->facts.row_layout);
    weft_layout_destroy(matrix->facts.column_layout);
  }
  weft_pool_free(&matrix->pool);
}

const weft_matrix_facts *weft_matrix_get_facts(const weft_matrix *matrix) { return &matrix->facts; }

static weft_status acquire_zeroed(const weft_matrix *matrix, weft_block *block) {
  WEFT_TRY(weft_buffer_acquire(matrix->context, &block->values, STARPU_W));
  memset(block->values.host, 0, (size_t)block->slot_count * weft_matrix_value_bytes(matrix));
  return WEFT_OK;
}

static weft_status fill_transpose(const weft_matrix *matrix, weft_block *block, weft_block *transpose) {
  const size_t size = weft_matrix_value_bytes(matrix);
  WEFT_TRY(weft_buffer_acquire(matrix->context, &block->values, STARPU_R));
  WEFT_TRY(acquire_zeroed(matrix, transpose));
  for (int64_t e = 0; e < transpose->starts[transpose->row_count]; e++)
    memcpy((char *)transpose->values.host + (size_t)transpose->slots[e] * size,
           (char *)block->values.host + (size_t)transpose->origins[e] * size, size);
  weft_buffer_release(&transpose->values);
  weft_buffer_release(&block->values);
  return WEFT_OK;
}

static void add_values(const weft_matrix *matrix, const weft_matrix_part *part, const char *values, size_t stride) {
  const int width = matrix->type.width;
  for (int64_t i = part->first_value; i < part->end_value; i++) {
    const void *value = values + (size_t)(matrix->order ? matrix->order[i] : i) * stride;
    void *stored = part->blocks[matrix->slots[i] % 2].values.host;
    for (int w = 0; w < width; w++) {
      const int64_t at = matrix->slots[i] / 2 * width + w;
      if (matrix->type.real == WEFT_MOVE_DOUBLE)
        ((double *)stored)[at] += ((const double *)value)[w];
      else
        ((float *)stored)[at] += ((const float *)value)[w];
    }
  }
}

weft_status weft_matrix_fill(weft_matrix *matrix, const char *values, size_t stride) {
  WEFT_CHECK(values || matrix->parts[matrix->part_count - 1].end_value == 0, WEFT_ERROR_ARGUMENT,
             "a matrix's `values` is NULL");
  for (weft_matrix_part *part = matrix->parts; part < matrix->parts + matrix->part_count; part++) {
    for (int side = 0; side < WEFT_SIDES; side++) WEFT_TRY(acquire_zeroed(matrix, &part->blocks[side]));
    if (values) add_values(matrix, part, values, stride);
    for (int side = 0; side < WEFT_SIDES; side++) weft_buffer_release(&part->blocks[side].values);
    for (int side = 0; matrix->has_transpose && side < WEFT_SIDES; side++)
      WEFT_TRY(fill_transpose(matrix, &part->blocks[side], &part->transposes[side]));
  }
  return WEFT_OK;
}

static weft_status transpose_parts(weft_matrix *matrix) {
  for (int p = 0; p < matrix->part_count; p++) {
    for (int side = 0; side < WEFT_SIDES; side++) {
      weft_block *block = &matrix->parts[p].blocks[side], *transpose = &matrix->parts[p].transposes[side];
      weft_block_destroy(transpose); /* what an earlier try left */
      WEFT_TRY(weft_block_transpose(block, transpose));
      WEFT_TRY(weft_block_slice(matrix->context, weft_home_is_gpu(matrix->context, p), false,
                                weft_matrix_value_bytes(matrix), transpose));
      WEFT_TRY(fill_transpose(matrix, block, transpose));
    }
  }
  return WEFT_OK;
}

weft_status weft_matrix_need_transpose(weft_matrix *matrix) {
  if (!matrix->has_transpose) WEFT_TRY_ALL(matrix->context, transpose_parts(matrix));
  matrix->has_transpose = true;
  return WEFT_OK;
}
