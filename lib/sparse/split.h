/* A part's rows while they become its blocks: shape.c cuts a rank's rows into parts, and split.c does the rest. */
#ifndef WEFT_SPARSE_SPLIT_H
#define WEFT_SPARSE_SPLIT_H

#include "lib/sparse/matrix.h"
#include "lib/sparse/reach.h"

typedef struct {
  weft_global first_row, row_in_rank; /* the first one's index in the matrix, and among the rank's */
  weft_local row_count;
  weft_reach columns; /* has its ghosts already if the matrix borrows its layouts */
  bool reordered;     /* the matrix's order has changed */
} weft_part_rows;

/* Gives a part of the matrix its sliced blocks, without values. Suits weft_parallel_outer(). */
weft_status weft_matrix_split(const weft_matrix *matrix, int index, const weft_pattern *pattern, weft_part_rows *rows);

#endif
