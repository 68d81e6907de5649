/* Products of narrow real blocks. Memory sets their pace, and BLAS takes several times as long. Lanes take the columns
 * of y. */
#ifndef WEFT_CODELETS_DENSE_BODY_H
#define WEFT_CODELETS_DENSE_BODY_H

#include "codelets/common/simd.h"
#include "codelets/dense/codelets.h"

enum { DENSE_NARROW = 16, DENSE_TILE = 8 }; /* columns */

static inline bool dense_is_narrow(const weft_dense_arguments *a) {
  return !a->is_complex && a->x.count <= DENSE_NARROW && a->y.count <= DENSE_NARROW;
}

/* Adds one entry's terms to a tile of the Gram matrix, of which `rows` exist. */
WEFT_INLINE void dense_add_terms(const double *x, int rows, const double *y, int lanes, weft_simd sums[DENSE_TILE]) {
  const weft_simd values = weft_load_first(y, lanes);
  WEFT_UNROLL
  for (int i = 0; i < DENSE_TILE; i++)
    if (i < rows) sums[i] = weft_multiply_add(weft_splat(x[i]), values, sums[i]);
}

/* The lanes' columns of a s. */
WEFT_INLINE void dense_load_columns(const weft_dense_arguments *a, const double *s, int lanes,
                                    weft_simd columns[DENSE_NARROW]) {
  WEFT_UNROLL
  for (int i = 0; i < DENSE_NARROW; i++)
    columns[i] = i < a->x.count ? a->a * weft_load_first(s + i * a->y.count, lanes) : weft_splat(0);
}

/* As in BLAS, y is not read if b is 0. */
WEFT_INLINE void dense_transform_entry(const weft_dense_arguments *a, const double *x,
                                       const weft_simd columns[DENSE_NARROW], double *y, int lanes) {
  weft_simd sum = a->b == 0 ? weft_splat(0) : a->b * weft_load_first(y, lanes);
  WEFT_UNROLL
  for (int i = 0; i < DENSE_NARROW; i++)
    if (i < a->x.count) sum = weft_multiply_add(weft_splat(x[i]), columns[i], sum);
  weft_store_first(y, lanes, sum);
}

#endif
