/* LU factors by KLU, on rank 0. KLU takes columns, so it gets the rows and solves with the transpose. */
#include <weft/lu.h>

#include "lib/comm/layout.h"
#include "lib/comm/route.h"
#include "lib/linalg/vector.h"
#include "lib/runtime/context.h"
#include "lib/runtime/ranks.h"
#include "lib/sparse/matrix.h"

#include <stdlib.h>
#include <string.h>
#include <suitesparse/klu.h>
#include <unistd.h>

typedef struct {
  weft_pool pool;
  weft_context *context;
  int rows, width;
  int *counts, *firsts; /* of each rank's real numbers in a column */
  double *column;       /* the rank's part of one, and on rank 0 all of it */
  klu_common common;
  klu_symbolic *symbolic;
  klu_numeric *numeric;
} factors;

typedef struct {
  int rank, row, column;
  double value[2];
} entry;

static weft_status check_memory(double bytes) {
  const double most = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE) / 4;
  WEFT_CHECK(bytes <= most, WEFT_ERROR_MEMORY, "LU factors would take %.2g GB, and may have %.2g GB", 1e-9 * bytes,
             1e-9 * most);
  return WEFT_OK;
}

/* Stored zeros would be taken for pivots. */
static weft_status list_block(const weft_matrix *matrix, int part, weft_side_name side, weft_records *records) {
  weft_block *block = &matrix->parts[part].blocks[side];
  const weft_layout_part *nodes = &matrix->facts.column_layout->parts[part];
  const int width = matrix->type.width;
  WEFT_TRY(weft_buffer_acquire(matrix->context, &block->values, STARPU_R));
  for (weft_local row = 0; row < block->row_count; row++)
    for (int64_t e = block->starts[row]; e < block->starts[row + 1]; e++) {
      const double *value = (const double *)block->values.host + block->slots[e] * width;
      const weft_global column =
          side == WEFT_GHOST_SIDE ? nodes->ghosts[block->columns[e]] : nodes->first + block->columns[e];
      if (value[0] != 0 || value[width - 1] != 0)
        ((entry *)records->items)[records->count++] =
            (entry){0, (int)(nodes->first + row), (int)column, {value[0], value[width - 1]}};
    }
  weft_buffer_release(&block->values);
  return WEFT_OK;
}

static weft_status list_entries(const weft_matrix *matrix, weft_pool *pool, weft_records *records) {
  int64_t count = 0;
  entry *entries = NULL;
  for (const weft_matrix_part *part = matrix->parts; part < matrix->parts + matrix->part_count; part++)
    for (int side = 0; side < WEFT_SIDES; side++) count += part->runs[part->run_count].entries[side];
  WEFT_NEW(pool, entries, count);
  records->items = entries;
  for (int i = 0; i < WEFT_SIDES * matrix->part_count; i++)
    WEFT_TRY(list_block(matrix, i / WEFT_SIDES, (weft_side_name)(i % WEFT_SIDES), records));
  return WEFT_OK;
}

static weft_status factor_rows(factors *f, int *starts, int *columns, double *values, double most_operations) {
  klu_defaults(&f->common);
  f->common.tol = 0.01; /* a pivot on the diagonal keeps the factors sparse, and may be this much of the largest */
  f->symbolic = klu_analyze(f->rows, starts, columns, &f->common);
  WEFT_CHECK(f->symbolic, WEFT_ERROR_MEMORY, "out of memory for LU factors");
  WEFT_CHECK(f->symbolic->structural_rank == f->rows, WEFT_ERROR_NUMERICAL,
             "the matrix is singular, whatever the values of its entries");
  WEFT_CHECK(f->symbolic->est_flops <= most_operations, WEFT_ERROR_MEMORY,
             "LU factors would take %.2g operations, and may have %.2g", f->symbolic->est_flops, most_operations);
  WEFT_TRY(check_memory((f->symbolic->lnz + f->symbolic->unz) * (double)(sizeof(int) + f->width * sizeof(double))));
  f->numeric = (f->width == 2 ? klu_z_factor : klu_factor)(starts, columns, values, f->symbolic, &f->common);
  WEFT_CHECK(f->common.status != KLU_SINGULAR, WEFT_ERROR_NUMERICAL,
             "the matrix is singular: its LU factors have a pivot of zero");
  WEFT_CHECK(f->numeric, WEFT_ERROR_MEMORY, "out of memory for LU factors");
  return WEFT_OK;
}

static weft_status factor_entries(factors *f, weft_pool *pool, weft_records records, double most_operations) {
  const entry *entries = records.items, *end = entries + records.count;
  int *starts = NULL, *columns = NULL;
  double *values = NULL;
  WEFT_NEW(pool, starts, f->rows + 2);
  WEFT_NEW(pool, columns, records.count);
  WEFT_NEW(pool, values, records.count * f->width);
  int *ends = starts + 1; /* each row's start, until its entries have been put */
  for (const entry *e = entries; e < end; e++) ends[e->row + 1]++;
  for (int row = 0; row < f->rows; row++) ends[row + 1] += ends[row];
  for (const entry *e = entries; e < end; e++) {
    const size_t place = (size_t)ends[e->row]++;
    columns[place] = e->column;
    memcpy(values + place * f->width, e->value, f->width * sizeof *values);
  }
  return factor_rows(f, starts, columns, values, most_operations);
}

static weft_status allocate(factors *f, int own) {
  WEFT_NEW(&f->pool, f->counts, f->context->rank_count);
  WEFT_NEW(&f->pool, f->firsts, f->context->rank_count + 1);
  WEFT_NEW(&f->pool, f->column, f->context->rank == 0 ? f->rows * f->width : own);
  return WEFT_OK;
}

static weft_status build(factors *f, const weft_matrix *matrix, weft_pool *pool, double most_operations) {
  weft_context *context = f->context;
  int own = 0;
  for (int p = 0; p < matrix->part_count; p++) own += matrix->facts.row_layout->parts[p].owned_count * f->width;
  WEFT_TRY_ALL(context, allocate(f, own));
  weft_ranks_allgather(context->comm, &own, sizeof own, f->counts);
  for (int rank = 0; rank < context->rank_count; rank++) f->firsts[rank + 1] = f->firsts[rank] + f->counts[rank];
  weft_records records = {0};
  WEFT_TRY(weft_route(context, list_entries(matrix, pool, &records), pool, sizeof(entry), &records));
  return weft_agree(context,
                    context->rank == 0 && f->rows > 0 ? factor_entries(f, pool, records, most_operations) : WEFT_OK);
}

/* Between a column of the vector and the rank's part of f->column. */
static weft_status move_column(const factors *f, weft_vector *vector, int column, weft_access access) {
  double *next = f->column;
  for (int p = 0; p < vector->layout->part_count; p++) {
    void *owned = NULL;
    WEFT_TRY(weft_vector_acquire_any(vector, p, access, &owned, NULL));
    for (size_t row = 0; row < (size_t)vector->layout->parts[p].owned_count; row++, next += f->width) {
      double *number = (double *)owned + (row * vector->block + column) * f->width;
      memcpy(access == WEFT_READ ? next : number, access == WEFT_READ ? number : next, f->width * sizeof *next);
    }
    weft_vector_release(vector, p);
  }
  return WEFT_OK;
}

static void solve_column(factors *f) {
  MPI_Comm comm = f->context->comm;
  const int rank = f->context->rank;
  void *own = rank == 0 ? MPI_IN_PLACE : f->column;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Igatherv(own, f->counts[rank], MPI_DOUBLE, f->column, f->counts, f->firsts, MPI_DOUBLE, 0, comm, &request);
  weft_ranks_wait(&request);
  if (f->numeric && f->width == 2) klu_z_tsolve(f->symbolic, f->numeric, f->rows, 1, f->column, 0, &f->common);
  if (f->numeric && f->width == 1) klu_tsolve(f->symbolic, f->numeric, f->rows, 1, f->column, &f->common);
  MPI_Iscatterv(f->column, f->counts, f->firsts, MPI_DOUBLE, own, f->counts[rank], MPI_DOUBLE, 0, comm, &request);
  weft_ranks_wait(&request);
}

static weft_status apply(void *data, weft_vector *b, weft_vector *x) {
  factors *f = data;
  for (int column = 0; column < b->block; column++) {
    WEFT_TRY_ALL(f->context, move_column(f, b, column, WEFT_READ));
    solve_column(f);
    WEFT_TRY_ALL(f->context, move_column(f, x, column, WEFT_READ_WRITE));
  }
  return WEFT_OK;
}

static void destroy(void *data) {
  factors *f = data;
  if (f->numeric) (f->width == 2 ? klu_z_free_numeric : klu_free_numeric)(&f->numeric, &f->common);
  if (f->symbolic) klu_free_symbolic(&f->symbolic, &f->common);
  weft_pool_free(&f->pool);
  free(f);
}

weft_status weft_lu_create(weft_matrix *matrix, double most_operations, weft_operator **inverse) {
  WEFT_REQUIRE(matrix);
  WEFT_REQUIRE(inverse);
  const weft_matrix_facts *facts = &matrix->facts;
  *inverse = NULL;
  WEFT_CHECK(facts->row_layout == facts->column_layout && matrix->type.real == WEFT_MOVE_DOUBLE, WEFT_ERROR_ARGUMENT,
             "%s needs a square matrix of doubles, with as many rows as columns on each rank", __func__);
  WEFT_CHECK(facts->entries + facts->rows < INT32_MAX / 2, WEFT_ERROR_MEMORY, "the matrix is too large for LU factors");
  WEFT_TRY_ALL(matrix->context, check_memory(4.0 * sizeof(entry) * (double)facts->entries));
  factors *f = NULL;
  WEFT_NEW_ON_ALL(matrix->context, f);
  *f = (factors){.context = matrix->context, (int)facts->rows, matrix->type.width};
  weft_pool pool = {0};
  weft_status status = build(f, matrix, &pool, most_operations);
  weft_pool_free(&pool);
  if (status == WEFT_OK)
    status = weft_operator_create(facts->row_layout,
                                  &(weft_operator_methods){apply, .destroy = destroy, .type = facts->type}, f, inverse);
  if (status != WEFT_OK) destroy(f);
  return status;
}
