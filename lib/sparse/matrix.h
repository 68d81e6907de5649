/* A matrix as the library sees it. */
#ifndef WEFT_SPARSE_MATRIX_H
#define WEFT_SPARSE_MATRIX_H

#include "lib/comm/plan.h"
#include "lib/comm/types.h"
#include "lib/sparse/block.h"

#include <weft/matrix.h>

typedef struct {
  weft_block blocks[WEFT_SIDES], transposes[WEFT_SIDES]; /* by the side of x that their columns are on */
  int64_t first_value, end_value;                        /* the part's among the rank's, in CSR order */
} weft_matrix_part;

struct weft_matrix {
  weft_pool pool;
  weft_context *context;
  weft_matrix_facts facts;
  weft_type_facts type;
  int part_count;
  weft_matrix_part *parts;
  bool borrows_layouts, has_transpose;
  int64_t *slots; /* for each value in CSR order: 2 slot + side */

  /* Made from triplets. */
  weft_global triplet_count;
  int *owners;    /* of each triplet given here */
  int64_t *order; /* for each value in CSR order: its place among those that arrive here */
};

static inline size_t weft_matrix_value_bytes(const weft_matrix *matrix) {
  return matrix->type.real_bytes * (size_t)matrix->type.width;
}

/* weft_matrix_create_csr() on layouts that the caller keeps, and that may be one. Their parts are ranges, in order of
 * rank and part, and the ghosts of `columns` include all that the rows need. */
weft_status weft_matrix_create_on(weft_layout *rows, weft_layout *columns, const weft_csr *csr, weft_matrix **matrix);

/* An empty matrix. Collective; the type is checked. Destroy it even if this fails. */
weft_status weft_matrix_allocate(weft_context *context, weft_type type, weft_matrix **matrix);

/* Gives it the pattern of `csr`. Collective. */
weft_status weft_matrix_shape(weft_matrix *matrix, const weft_csr *csr);

/* Value i in CSR order starts `stride` order[i] bytes into `values`, or without an order, `stride` i. Not collective.
 */
weft_status weft_matrix_fill(weft_matrix *matrix, const char *values, size_t stride);

/* Stores the transpose, unless it is. Collective. */
weft_status weft_matrix_need_transpose(weft_matrix *matrix);

/* Where an even division of `count` among the ranks starts for one of them, and whose an index is. */
weft_global weft_even_start(weft_global count, int rank_count, int rank);
int weft_even_owner(weft_global count, int rank_count, weft_global index);

#endif
