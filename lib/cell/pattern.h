/* The pattern of a sparse matrix and of its LU factors, with pivots on the diagonal. */
#ifndef WEFT_CELL_PATTERN_H
#define WEFT_CELL_PATTERN_H

#include "lib/runtime/pool.h"

typedef struct {
  int size;
  int *entries; /* [row][column]; 0 where the matrix has none */
  int *order;   /* in which the unknowns are eliminated */
} weft_pattern;

static inline int *weft_entry(const weft_pattern *pattern, int row, int column) {
  return &pattern->entries[(size_t)row * (size_t)pattern->size + (size_t)column];
}

/* Orders the first `free_count` unknowns for little fill, the others following in turn, and sets the entries that
 * elimination fills to 1. Fails if that takes more than `most_products` products. */
weft_status weft_pattern_eliminate(weft_pool *pool, weft_pattern *pattern, int free_count, double most_products);

/* Fills the largest corner at the end of the order that is nearly full. Returns the place where it starts. */
int weft_pattern_fill_core(weft_pattern *pattern);

#endif
