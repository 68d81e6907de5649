/* A matrix as the library sees it. */
#ifndef WEFT_SPARSE_MATRIX_H
#define WEFT_SPARSE_MATRIX_H

#include "lib/comm/plan.h"
#include "lib/comm/types.h"
#include "lib/sparse/block.h"

#include <weft/matrix.h>

/* A rank's values are numbered row by row, with rising columns. One without these bits begins an entry of the block on
 * the part's own columns. */
enum { WEFT_VALUE_GHOST = 1, WEFT_VALUE_REPEAT = 2 };

/* Where a run of rows begins among the rank's values, and among the entries of each block. */
typedef struct {
  int64_t value, entries[WEFT_SIDES];
} weft_value_run;

typedef struct {
  weft_pool pool;
  weft_block blocks[WEFT_SIDES], transposes[WEFT_SIDES]; /* by the side of x that their columns are on */
  const uint8_t *kinds;                                  /* of the part's values, or NULL if all are 0 */
  int run_count;
  weft_value_run *runs; /* and the end */
} weft_matrix_part;

struct weft_matrix {
  weft_pool pool, order_pool;
  weft_context *context;
  weft_matrix_facts facts;
  weft_type_facts type;
  int part_count;
  weft_matrix_part *parts;
  bool borrows_layouts, has_transpose, from_triplets;
  int32_t *order; /* see weft_matrix_source() */

  /* Made from triplets on several ranks. */
  weft_global triplet_count;
  int *owners; /* of each triplet given here */
};

/* The place of a value among those that were given, or that arrived. CSR arrays may be too long for 32 bits, but their
 * values move only within a row. */
static inline int64_t weft_matrix_source(const weft_matrix *matrix, int64_t value) {
  return (matrix->order ? matrix->order[value] : 0) + (matrix->from_triplets ? 0 : value);
}

/* Triplets may lie anywhere, so a loop over values up to `end` asks for those that it will need. */
static inline __attribute__((always_inline)) void weft_matrix_prefetch(const weft_matrix *matrix, int64_t value,
                                                                       int64_t end, const void *first, size_t stride) {
  enum { AHEAD = 48 };
  if (matrix->from_triplets && value + AHEAD < end)
    __builtin_prefetch((const char *)first + (size_t)matrix->order[value + AHEAD] * stride);
}

static inline size_t weft_matrix_value_bytes(const weft_matrix *matrix) {
  return matrix->type.real_bytes * (size_t)matrix->type.width;
}

/* weft_matrix_create_csr() on layouts that the caller keeps, and that may be one. Their parts are ranges, in order of
 * rank and part, and the ghosts of `columns` rise and include all that the rows need. The values are doubles, whatever
 * the type. */
weft_status weft_matrix_create_on(weft_layout *rows, weft_layout *columns, const weft_csr *csr, weft_matrix **matrix);

/* weft_matrix_create_triplets(), which frees the pools of the rows and of the columns as soon as it can. */
weft_status weft_matrix_create_from(weft_context *context, const weft_triplets *triplets, weft_pool index_pools[2],
                                    weft_matrix **matrix);

/* An empty matrix. Collective; the type is checked. Destroy it even if this fails. */
weft_status weft_matrix_allocate(weft_context *context, weft_type type, weft_matrix **matrix);

/* As in weft_csr, but a value's column is at `stride` times its source. */
typedef struct {
  weft_global row_count, column_count;
  const weft_global *starts, *columns;
  size_t stride;
} weft_pattern;

/* Collective. */
weft_status weft_matrix_shape(weft_matrix *matrix, const weft_pattern *pattern);

/* A value is `stride` bytes times its source after `first`. */
typedef struct {
  const char *first;
  size_t stride;
  bool doubles; /* even if the matrix holds floats */
} weft_values;

/* Not collective. */
weft_status weft_matrix_fill(weft_matrix *matrix, weft_values values);

/* Stores the transpose, unless it is. Collective. */
weft_status weft_matrix_need_transpose(weft_matrix *matrix);

/* Where an even division of `count` among the ranks starts for one of them, and whose an index is. */
weft_global weft_even_start(weft_global count, int rank_count, int rank);
int weft_even_owner(weft_global count, int rank_count, weft_global index);

#endif
