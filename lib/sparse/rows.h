/* Sparse algebra on the host, for set-up: each rank has some rows of a matrix, with global columns. */
#ifndef WEFT_SPARSE_ROWS_H
#define WEFT_SPARSE_ROWS_H

#include "lib/runtime/pool.h"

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

/* Adds to the row that is being written. Columns have local `places`, with their global `indices`; `latest` starts as
 * zeros, and has 1 + the entry that each place last went to. */
static inline void weft_rows_add(weft_rows *rows, weft_global *latest, const weft_global *indices, weft_local place,
                                 double value) {
  if (latest[place] > rows->starts[rows->count]) {
    rows->values[latest[place] - 1] += value;
  } else {
    weft_rows_push(rows, indices[place], value);
    latest[place] = rows->size;
  }
}

static inline void weft_rows_end_row(weft_rows *rows) { rows->starts[++rows->count] = rows->size; }

/* Gives each row rising columns, and sums repeats. */
void weft_rows_sort(weft_rows *rows);

/* Drops the entries that are no larger than `fraction` of the largest in their row. */
void weft_rows_prune(weft_rows *rows, double fraction);

void weft_rows_free(weft_rows *rows);

/* Some rows that count towards a matrix. Row i is the matrix's row indices[i], or without those `first` + i. */
typedef struct {
  weft_rows rows;
  const weft_global *indices;
  weft_global first;
} weft_piece;

/* Sums the pieces of all ranks, or their transposes, to sorted rows that are divided as `division` says. Collective. */
weft_status weft_rows_collect(const weft_piece *pieces, int piece_count, bool transposed, const weft_division *division,
                              weft_rows *sum);

/* a b, unsorted. `inner` divides the rows of b, and `outer` its columns. Collective. */
weft_status weft_rows_multiply(const weft_rows *a, const weft_division *inner, const weft_rows *b,
                               const weft_division *outer, weft_rows *product);

/* A range of indices, and a list of others that grows. Starts with its range, and the caller frees `ghosts`. */
typedef struct {
  weft_global first;
  weft_local count;
  weft_global *ghosts;
  size_t ghost_count, room;
} weft_reach;

/* Adds the columns of rows `first` up to `end` to the ghosts, which it leaves sorted and without repeats. */
weft_status weft_reach_extend(weft_reach *reach, const weft_rows *rows, weft_local first, weft_local end);

/* Rows that are cut into the context's parts: part p has those from cuts[p] up to cuts[p + 1]. */
typedef struct {
  const weft_rows *rows;
  const weft_local *cuts;
} weft_cut_rows;

/* Makes a layout for the columns of all `users`, cut as the first one's rows are. Collective. */
weft_status weft_rows_create_layout(const weft_division *division, int user_count, const weft_cut_rows *users,
                                    weft_layout **layout);

/* A matrix of sorted rows, in floats or doubles, on layouts that the caller keeps. Collective. */
weft_status weft_rows_to_matrix(const weft_rows *rows, weft_type type, weft_layout *row_layout,
                                weft_layout *column_layout, weft_matrix **matrix);

#endif
