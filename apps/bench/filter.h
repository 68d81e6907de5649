/* The work of the `filter` benchmark and of its peers: steps Y = a A X + b X - Y of Chebyshev's recurrence, with X and
 * Y changing places, on 200 complex vectors that start as X = the input and Y = 0. */
#ifndef WEFT_BENCH_FILTER_H
#define WEFT_BENCH_FILTER_H

#include "apps/bench/matrices.h"

enum { FILTER_COLUMNS = 200, FILTER_STEPS = 4 };

/* Small enough for the vectors to stay finite however often the filter is repeated. */
static const double FILTER_A = 1e-5, FILTER_B = 0.5;

/* Of real number `i` of X, which lies by rows. */
static inline double filter_input(int64_t i) { return recipe_input(i + i / (2L * FILTER_COLUMNS)); }

/* Gives each value an imaginary part after it. */
static inline void filter_make_complex(recipe_csr *csr) {
  const int64_t count = csr->values && csr->starts ? csr->starts[csr->row_count] : 0;
  double *pairs = (double *)calloc(2 * (size_t)count + 1, sizeof(double));
  for (int64_t e = 0; pairs && e < count; e++) {
    pairs[2 * e] = csr->values[e];
    pairs[2 * e + 1] = 0.2 - csr->values[e] / 2;
  }
  free(csr->values);
  csr->values = pairs;
}

#endif
