/* Sparse algebra on the host, for set-up: each rank has some rows of a matrix, with global columns. */
#ifndef WEFT_SPARSE_ROWS_H
#define WEFT_SPARSE_ROWS_H

#include "lib/runtime/pool.h"
#include "lib/sparse/reach.h"

#include <weft/matrix.h>

/* How consecutive indices are divided among the ranks: rank r has those from starts[r] up to starts[r + 1]. */
typedef struct {
  weft_context *context;
  weft_global *starts;
  weft_global first, total;
  weft_local count; /* this rank's, like `first` */
} weft_division;

/* Each rank brings `count` indices, the first of which goes to `*brought`. Runs of ranks then hand theirs to one of
 * them, so that a rank that has any has at least `least`, or all. Collective. */
weft_status weft_division_create(weft_context *context, weft_pool *pool, weft_global count, weft_global least,
                                 weft_global *brought, weft_division *division);

int weft_division_owner(const weft_division *division, weft_global index);

/* Starts as {0}. Row `count` is the one that is being written, and it has the entries from starts[count] to `size`. */
typedef struct {
  weft_local count;
  weft_global *starts, *columns;
  double *values;
  weft_global size, room;
} weft_rows;

/* Makes room for `count` rows. */
weft_status weft_rows_begin(weft_rows *rows, weft_global count);

/* Makes room for `more` entries. */
weft_status weft_rows_reserve(weft_rows *rows, weft_global more);

static inline void weft_rows_push(weft_rows *rows, weft_global column, double value) {
  rows->columns[rows->size] = column;
  rows->values[rows->size++] = value;
}

static inline void weft_rows_end_row(weft_rows *rows) { rows->starts[++rows->count] = rows->size; }

/* By rising columns. */
void weft_entries_sort(weft_global *columns, double *values, weft_global count);

void weft_rows_free(weft_rows *rows);

/* Sums terms to the row that is being written. */
typedef struct {
  weft_rows rows;
  weft_global *table; /* by a column's hash: 1 + an entry. Those of earlier rows count as none. */
  int bits;           /* of a hash */
} weft_row_writer;

weft_status weft_row_grow(weft_row_writer *writer, weft_global more);

/* Makes room for `more` terms. */
static inline weft_status weft_row_reserve(weft_row_writer *writer, weft_global more) {
  const weft_rows *rows = &writer->rows;
  const bool fits = rows->size + more <= rows->room &&
                    2 * (rows->size - rows->starts[rows->count] + more) <= (weft_global)1 << writer->bits;
  return fits ? WEFT_OK : weft_row_grow(writer, more);
}

/* `first` is the row's first entry. */
static inline weft_global *weft_row_find(const weft_row_writer *writer, weft_global first, weft_global column) {
  size_t at = weft_hash_index(column, writer->bits);
  while (writer->table[at] > first && writer->rows.columns[writer->table[at] - 1] != column)
    at = (at + 1) & (((size_t)1 << writer->bits) - 1);
  return &writer->table[at];
}

/* A loop of these is fastest on a copy of the writer, which stays in registers. */
static inline void weft_row_add(weft_row_writer *writer, weft_global first, weft_global column, double value) {
  weft_global *place = weft_row_find(writer, first, column);
  if (*place > first) {
    writer->rows.values[*place - 1] += value;
  } else {
    weft_rows_push(&writer->rows, column, value);
    *place = writer->rows.size;
  }
}

/* Adds `factor` times a row of `rows`. */
static inline weft_status weft_row_add_row(weft_row_writer *writer, const weft_rows *rows, weft_local row,
                                           double factor) {
  const weft_global from = rows->starts[row], count = rows->starts[row + 1] - from;
  const weft_global *columns = rows->columns + from, first = writer->rows.starts[writer->rows.count];
  const double *values = rows->values + from;
  WEFT_TRY(weft_row_reserve(writer, count));
  weft_row_writer sum = *writer;
  for (weft_global e = 0; e < count; e++) weft_row_add(&sum, first, columns[e], factor * values[e]);
  writer->rows.size = sum.rows.size;
  return WEFT_OK;
}

typedef struct {
  weft_status (*write)(const void *data, weft_local row, weft_row_writer *writer); /* on any thread */
  const void *data;
  weft_global terms; /* about how many all rows take */
  bool sorts;
} weft_row_source;

/* Makes `count` rows, on all workers. Not collective. */
weft_status weft_rows_make(weft_context *context, weft_row_source source, weft_global count, weft_rows *rows);

/* Drops the entries that are no larger than `fraction` of the largest in their row. Not collective. */
weft_status weft_rows_prune(weft_context *context, weft_rows *rows, double fraction);

/* Some rows that count towards a matrix. Row i is the matrix's row indices[i], or without those `first` + i. */
typedef struct {
  weft_rows rows;
  const weft_global *indices;
  weft_global first;
} weft_piece;

/* Sums the pieces of all ranks, or their transposes, to sorted rows that are divided as `division` says. Collective. */
weft_status weft_rows_collect(const weft_piece *pieces, int piece_count, bool transposed, const weft_division *division,
                              weft_rows *sum);

/* The rows of a matrix b that a rank needs for a product a b. Starts as {0}. */
typedef struct {
  const weft_rows *own;
  weft_reach reach;
  weft_rows fetched; /* those of the ghosts */
} weft_factor;

/* `a` is sorted, and `inner` divides the rows of b. The caller frees the factor, even after an error. Collective. */
weft_status weft_factor_fetch(const weft_rows *a, const weft_division *inner, const weft_rows *b, weft_factor *factor);

void weft_factor_free(weft_factor *factor);

/* Adds `value` times row `index` of b. */
static inline weft_status weft_row_add_product(weft_row_writer *writer, const weft_factor *b, weft_global index,
                                               double value) {
  const bool own = weft_reach_owns(&b->reach, index);
  return weft_row_add_row(writer, own ? b->own : &b->fetched,
                          own ? (weft_local)(index - b->reach.first) : weft_reach_find(&b->reach, index), value);
}

/* a b, for the same arguments. Collective. */
weft_status weft_rows_multiply(const weft_rows *a, const weft_division *inner, const weft_rows *b, bool sorts,
                               weft_rows *product);

/* Adds the columns of sorted rows `first` up to `end` to the ghosts. */
weft_status weft_reach_extend(weft_reach *reach, const weft_rows *rows, weft_local first, weft_local end);

/* Rows that are cut into the context's parts: part p has those from cuts[p] up to cuts[p + 1]. */
typedef struct {
  const weft_rows *rows;
  const weft_local *cuts;
} weft_cut_rows;

/* Makes a layout for the columns of all `users`, which are sorted, cut as the first one's rows are. Collective. */
weft_status weft_rows_create_layout(const weft_division *division, int user_count, const weft_cut_rows *users,
                                    weft_layout **layout);

/* A matrix of sorted rows, in floats or doubles, on layouts that the caller keeps. Collective. */
weft_status weft_rows_to_matrix(const weft_rows *rows, weft_type type, weft_layout *row_layout,
                                weft_layout *column_layout, weft_matrix **matrix);

#endif
