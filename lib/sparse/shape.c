/* Cuts a rank's rows into parts, and each part's into the block on its own columns and the block on its ghosts. */
#include "lib/runtime/context.h"
#include "lib/runtime/ranks.h"
#include "lib/runtime/submit.h"
#include "lib/sparse/matrix.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
  weft_global column;
  int64_t value; /* its place in CSR order, or among a part's ghosts */
} entry;

typedef struct {
  weft_pool pool;
  weft_matrix *matrix;
  const weft_csr *csr;
  weft_global first_row, first_column; /* of the rank */
  bool square;                         /* on every rank */
  weft_layout_part *rows, *columns;
  entry *row;    /* room for the longest */
  entry *ghosts; /* of the part at hand, by column */
} shaper;

static weft_status check_counts(const weft_context *context, const weft_csr *csr) {
  const weft_global most = (weft_global)INT32_MAX / 2 * context->part_count;
  WEFT_CHECK(csr->row_count >= 0 && csr->column_count >= 0 && csr->row_count <= most && csr->column_count <= most,
             WEFT_ERROR_ARGUMENT, "rank %d cannot have %" PRId64 " rows and %" PRId64 " columns in %d parts",
             context->rank, csr->row_count, csr->column_count, context->part_count);
  WEFT_CHECK(csr->row_count == 0 || (csr->row_starts && csr->row_starts[0] == 0), WEFT_ERROR_ARGUMENT,
             "`row_starts` on rank %d is NULL, or does not begin with 0", context->rank);
  return WEFT_OK;
}

static weft_global start_of(const weft_csr *csr, weft_global row) { return row > 0 ? csr->row_starts[row] : 0; }

static weft_status check_rows(shaper *s) {
  const weft_csr *csr = s->csr;
  weft_global longest = 0;
  for (weft_global row = 0; row < csr->row_count; row++) {
    const weft_global length = csr->row_starts[row + 1] - csr->row_starts[row];
    WEFT_CHECK(length >= 0, WEFT_ERROR_ARGUMENT, "row %" PRId64 " ends before it starts", s->first_row + row);
    WEFT_CHECK(length == 0 || csr->columns, WEFT_ERROR_ARGUMENT, "a matrix's `columns` is NULL");
    longest = length > longest ? length : longest;
    for (weft_global e = csr->row_starts[row]; e < csr->row_starts[row + 1]; e++)
      WEFT_CHECK(csr->columns[e] >= 0 && csr->columns[e] < s->matrix->facts.columns, WEFT_ERROR_ARGUMENT,
                 "row %" PRId64 " has an entry in column %" PRId64 ", but the matrix has %" PRId64 " columns",
                 s->first_row + row, csr->columns[e], s->matrix->facts.columns);
  }
  WEFT_NEW(&s->pool, s->row, longest);
  WEFT_NEW(&s->matrix->pool, s->matrix->slots, start_of(csr, csr->row_count));
  return WEFT_OK;
}

static weft_status allocate_parts(shaper *s, int count) {
  WEFT_NEW(&s->matrix->pool, s->matrix->parts, count);
  WEFT_NEW(&s->pool, s->rows, count);
  WEFT_NEW(&s->pool, s->columns, count);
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
  for (int p = 0; p < count; p++) {
    s->columns[p] = *weft_layout_get_part(facts->column_layout, p);
    s->rows[p] = (weft_layout_part){.first = s->first_row + row,
                                    .owned_count = weft_layout_get_part(facts->row_layout, p)->owned_count};
    s->matrix->parts[p].first_value = start_of(s->csr, row);
    row += s->rows[p].owned_count;
    WEFT_CHECK(row <= s->csr->row_count, WEFT_ERROR_ARGUMENT, "a matrix has fewer rows than its layout");
    s->matrix->parts[p].end_value = start_of(s->csr, row);
  }
  return WEFT_OK;
}

/* A row costs about as much as two entries. */
static weft_status cut_parts(shaper *s) {
  const weft_csr *csr = s->csr;
  const int count = s->matrix->context->part_count;
  WEFT_TRY(allocate_parts(s, count));
  const double total = (double)(start_of(csr, csr->row_count) + 2 * csr->row_count);
  weft_global row = 0;
  for (int p = 0; p < count; p++) {
    const weft_global first = row;
    while (row < csr->row_count && (p == count - 1 || (double)(start_of(csr, row) + 2 * row) < total * (p + 1) / count))
      row++;
    WEFT_CHECK(row - first <= INT32_MAX, WEFT_ERROR_MEMORY,
               "a part of the matrix is too large: use more parts or ranks");
    s->matrix->parts[p].first_value = start_of(csr, first);
    s->matrix->parts[p].end_value = start_of(csr, row);
    s->columns[p] = s->rows[p] =
        (weft_layout_part){.first = s->first_row + first, .owned_count = (weft_local)(row - first)};
    const weft_global first_column = weft_even_start(csr->column_count, count, p);
    if (!s->square)
      s->columns[p] = (weft_layout_part){
          .first = s->first_column + first_column,
          .owned_count = (weft_local)(weft_even_start(csr->column_count, count, p + 1) - first_column)};
  }
  return WEFT_OK;
}

static bool owns(const weft_layout_part *part, weft_global index) {
  return index >= part->first && index < part->first + part->owned_count;
}

static int compare_indices(const void *a, const void *b) {
  return (*(const weft_global *)a > *(const weft_global *)b) - (*(const weft_global *)a < *(const weft_global *)b);
}

/* `outside` counts the entries on the ghosts' side. */
static weft_status list_ghosts(shaper *s, int p, int64_t outside) {
  const weft_matrix_part *part = &s->matrix->parts[p];
  const weft_global *columns = s->csr->columns;
  weft_global *ghosts = NULL;
  WEFT_NEW(&s->pool, ghosts, outside);
  int64_t count = 0;
  for (int64_t e = part->first_value; e < part->end_value; e++)
    if (!owns(&s->columns[p], columns[e])) ghosts[count++] = columns[e];
  qsort(ghosts, (size_t)count, sizeof *ghosts, compare_indices);
  count = 0;
  for (int64_t g = 0; g < outside; g++)
    if (count == 0 || ghosts[g] != ghosts[count - 1]) ghosts[count++] = ghosts[g];
  WEFT_CHECK(count <= INT32_MAX, WEFT_ERROR_MEMORY, "a part of the matrix is too large: use more parts or ranks");
  s->columns[p].ghosts = ghosts;
  s->columns[p].ghost_count = (weft_local)count;
  return WEFT_OK;
}

static weft_status sort_ghosts(shaper *s, const weft_layout_part *columns) {
  WEFT_NEW(&s->pool, s->ghosts, columns->ghost_count);
  for (weft_local g = 0; g < columns->ghost_count; g++) s->ghosts[g] = (entry){columns->ghosts[g], g};
  qsort(s->ghosts, (size_t)columns->ghost_count, sizeof *s->ghosts, compare_indices);
  return WEFT_OK;
}

/* Leaves in the matrix's slots 2 entry + side. */
static weft_status split_row(shaper *s, int p, weft_local local_row) {
  const weft_layout_part *columns = &s->columns[p];
  const weft_global row = s->rows[p].first - s->first_row + local_row;
  const int64_t first = s->csr->row_starts[row], length = s->csr->row_starts[row + 1] - first;
  bool sorted = true;
  for (int64_t i = 0; i < length; i++) {
    s->row[i] = (entry){s->csr->columns[first + i], first + i};
    sorted &= i == 0 || s->row[i - 1].column <= s->row[i].column;
  }
  if (!sorted) qsort(s->row, (size_t)length, sizeof *s->row, compare_indices);
  weft_block *blocks = s->matrix->parts[p].blocks;
  int64_t ends[WEFT_SIDES] = {blocks[0].starts[local_row], blocks[1].starts[local_row]};
  for (int64_t i = 0; i < length; i++) {
    const weft_global column = s->row[i].column;
    const int side = owns(columns, column) ? WEFT_OWNED_SIDE : WEFT_GHOST_SIDE;
    if (i == 0 || column != s->row[i - 1].column) {
      const entry *ghost = side == WEFT_GHOST_SIDE ? bsearch(&column, s->ghosts, (size_t)columns->ghost_count,
                                                             sizeof *ghost, compare_indices)
                                                   : NULL;
      WEFT_CHECK(ghost || side == WEFT_OWNED_SIDE, WEFT_ERROR_ARGUMENT, "the layout has no ghost of column %" PRId64,
                 column);
      blocks[side].columns[ends[side]++] = (weft_local)(ghost ? ghost->value : column - columns->first);
    }
    s->matrix->slots[s->row[i].value] = 2 * (ends[side] - 1) + side;
  }
  for (int side = 0; side < WEFT_SIDES; side++) blocks[side].starts[local_row + 1] = ends[side];
  return WEFT_OK;
}

static weft_status shape_part(shaper *s, int p) {
  weft_matrix *matrix = s->matrix;
  weft_matrix_part *part = &matrix->parts[p];
  int64_t outside = 0;
  for (int64_t e = part->first_value; e < part->end_value; e++) outside += !owns(&s->columns[p], s->csr->columns[e]);
  if (!matrix->borrows_layouts) WEFT_TRY(list_ghosts(s, p, outside));
  WEFT_TRY(sort_ghosts(s, &s->columns[p]));
  for (int side = 0; side < WEFT_SIDES; side++) {
    weft_block *block = &part->blocks[side];
    block->row_count = s->rows[p].owned_count;
    block->column_count = side == WEFT_OWNED_SIDE ? s->columns[p].owned_count : s->columns[p].ghost_count;
    WEFT_NEW(&block->pool, block->starts, (size_t)block->row_count + 1);
    WEFT_NEW(&block->pool, block->columns,
             side == WEFT_OWNED_SIDE ? part->end_value - part->first_value - outside : outside);
  }
  for (weft_local row = 0; row < s->rows[p].owned_count; row++) WEFT_TRY(split_row(s, p, row));
  for (int side = 0; side < WEFT_SIDES; side++) {
    weft_block *block = &part->blocks[side];
    WEFT_TRY(weft_block_slice(matrix->context, weft_home_is_gpu(matrix->context, p), side == WEFT_GHOST_SIDE,
                              weft_matrix_value_bytes(matrix), block));
    matrix->facts.entries += block->starts[block->row_count];
  }
  for (int64_t *slot = matrix->slots + part->first_value; slot < matrix->slots + part->end_value; slot++)
    *slot = 2 * part->blocks[*slot % 2].slots[*slot / 2] + *slot % 2;
  return WEFT_OK;
}

static weft_status shape_parts(shaper *s) {
  WEFT_TRY(check_rows(s));
  WEFT_TRY(s->matrix->borrows_layouts ? adopt_parts(s) : cut_parts(s));
  for (int p = 0; p < s->matrix->part_count; p++) WEFT_TRY(shape_part(s, p));
  return WEFT_OK;
}

static weft_status shape(shaper *s) {
  weft_context *context = s->matrix->context;
  weft_matrix_facts *facts = &s->matrix->facts;
  WEFT_TRY_ALL(context, check_counts(context, s->csr));
  s->first_row = weft_ranks_offset(context->comm, s->csr->row_count);
  s->first_column = weft_ranks_offset(context->comm, s->csr->column_count);
  weft_global sums[] = {s->csr->row_count, s->csr->column_count, s->csr->row_count != s->csr->column_count};
  weft_ranks_allreduce(context->comm, sums, WEFT_COUNT(sums), MPI_INT64_T, MPI_SUM);
  facts->rows = sums[0];
  facts->columns = sums[1];
  s->square = sums[2] == 0;
  WEFT_TRY_ALL(context, shape_parts(s));
  weft_ranks_allreduce(context->comm, &facts->entries, 1, MPI_INT64_T, MPI_SUM);
  if (s->matrix->borrows_layouts) return WEFT_OK;
  WEFT_TRY(weft_layout_create(context, s->matrix->part_count, s->columns, &facts->column_layout));
  if (!s->square) return weft_layout_create(context, s->matrix->part_count, s->rows, &facts->row_layout);
  facts->row_layout = facts->column_layout;
  return WEFT_OK;
}

weft_status weft_matrix_shape(weft_matrix *matrix, const weft_csr *csr) {
  shaper s = {.matrix = matrix, .csr = csr};
  const weft_status status = shape(&s);
  weft_pool_free(&s.pool);
  return status;
}
