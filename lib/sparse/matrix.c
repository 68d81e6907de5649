/* A matrix's life. */
#include "lib/sparse/matrix.h"

#include "lib/runtime/context.h"
#include "lib/runtime/ranks.h"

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
  WEFT_TRY(
      weft_matrix_shape(matrix, &(weft_pattern){csr->row_count, csr->column_count, csr->row_starts, csr->columns, 1}));
  if (!rows) return weft_matrix_set_values(matrix, csr->values);
  return weft_agree(matrix->context, weft_matrix_fill(matrix, (weft_values){csr->values, sizeof(double), true}));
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
    weft_pool_free(&part->pool);
  }
  if (!matrix->borrows_layouts) {
    if (matrix->facts.row_layout != matrix->facts.column_layout) weft_layout_destroy(matrix->facts.row_layout);
    weft_layout_destroy(matrix->facts.column_layout);
  }
  weft_pool_free(&matrix->order_pool);
  weft_pool_free(&matrix->pool);
}

const weft_matrix_facts *weft_matrix_get_facts(const weft_matrix *matrix) { return &matrix->facts; }
