/* The 1D contraction: a small matrix, or its transpose, times a line of values. Sum factorisation is made of these. */
#ifndef WEFT_ELEMENT_CONTRACT_H
#define WEFT_ELEMENT_CONTRACT_H

#include "codelets/element/real.h"

/* A basis and points that are symmetric about the centre give A[rows-1-i][columns-1-j] = parity A[i][j]. */
typedef enum {
  WEFT_EVEN_ODD = 0, /* uses that to halve the multiplications; takes the matrix from weft_contraction_prepare() */
  WEFT_SYMMETRIC,    /* uses it to read only the upper half of the matrix */
  WEFT_GENERAL       /* any matrix */
} weft_variant;

enum { WEFT_MAX_LINE = 12 };

/* In a kernel, make every field a constant: the loops then unroll and the line stays in registers. */
typedef struct {
  int rows, columns; /* of the matrix, stored row by row; up to WEFT_MAX_LINE */
  int parity;        /* 1 for values and second derivatives, -1 for first derivatives */
  weft_variant variant;
  bool transposed;
  bool add; /* to the output, in place of overwriting it */
} weft_contraction;

/* Whether `matrix` has that symmetry, to rounding. */
static inline bool weft_matrix_has_parity(int rows, int columns, const double *matrix, int parity) {
  double largest = 0, defect = 0;
  for (int k = 0; k < rows * columns; k++) {
    const double difference = __builtin_fabs(matrix[k] - parity * matrix[rows * columns - 1 - k]);
    if (__builtin_fabs(matrix[k]) > largest) largest = __builtin_fabs(matrix[k]);
    if (difference > defect) defect = difference;
  }
  return defect <= 1e-14 * largest;
}

/* Picks the fastest variant that is valid for `matrix`, and writes the matrix as that variant takes it. For even-odd,
 * the left half of a row has the means of mirrored entries and the right half has half their differences. */
static inline weft_contraction weft_contraction_prepare(int rows, int columns, const double *matrix,
                                                        weft_real *prepared) {
  const int parity = weft_matrix_has_parity(rows, columns, matrix, 1) ? 1 : -1;
  const bool folds = weft_matrix_has_parity(rows, columns, matrix, parity);
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) {
      const double own = matrix[i * columns + j], mirrored = matrix[i * columns + columns - 1 - j];
      prepared[i * columns + j] = (weft_real)(!folds ? own : (2 * j < columns ? mirrored + own : mirrored - own) / 2);
    }
  const weft_contraction made = {rows, columns, parity, folds ? WEFT_EVEN_ODD : WEFT_GENERAL, false, false};
  return made;
}

WEFT_INLINE void weft_contract_put(weft_contraction c, weft_reals value, weft_reals *out) {
  *out = c.add ? *out + value : value;
}

/* The factor of input `from` in output `to`. */
WEFT_INLINE weft_reals weft_contract_entry(weft_contraction c, const weft_real *matrix, int to, int from) {
  const int row = c.transposed ? from : to, k = row * c.columns + (c.transposed ? to : from);
  if (c.variant != WEFT_SYMMETRIC || 2 * row < c.rows) return weft_broadcast(matrix[k]);
  return weft_broadcast((weft_real)c.parity * matrix[c.rows * c.columns - 1 - k]);
}

WEFT_INLINE void weft_contract_directly(weft_contraction c, const weft_real *WEFT_RESTRICT matrix, const weft_reals *in,
                                        int in_stride, weft_reals *out, int out_stride) {
  const int inputs = c.transposed ? c.rows : c.columns, outputs = c.transposed ? c.columns : c.rows;
  weft_reals line[WEFT_MAX_LINE];
  WEFT_UNROLL
  for (int k = 0; k < inputs; k++) line[k] = in[k * in_stride];
  WEFT_UNROLL
  for (int o = 0; o < outputs; o++) {
    weft_reals sum = weft_broadcast(0);
    WEFT_UNROLL
    for (int k = 0; k < inputs; k++) sum = weft_sum_term(k, weft_contract_entry(c, matrix, o, k), line[k], sum);
    weft_contract_put(c, sum, out + o * out_stride);
  }
}

/* The line's even part gives the even part of the result, and its odd part the odd one; a parity of -1 swaps the two
 * on the side of the rows. */
WEFT_INLINE void weft_contract_folded(weft_contraction c, const weft_real *WEFT_RESTRICT matrix, const weft_reals *in,
                                      int in_stride, weft_reals *out, int out_stride) {
  const int inputs = c.transposed ? c.rows : c.columns, outputs = c.transposed ? c.columns : c.rows;
  const bool swap_in = c.transposed && c.parity < 0, swap_out = !c.transposed && c.parity < 0;
  const int evens = (inputs + !swap_in) / 2, odds = inputs - evens;
  weft_reals even[WEFT_MAX_LINE / 2], odd[WEFT_MAX_LINE / 2];
  WEFT_UNROLL
  for (int k = 0; k < (inputs + 1) / 2; k++) {
    const weft_reals low = in[k * in_stride], high = in[(inputs - 1 - k) * in_stride];
    const bool middle = 2 * k + 1 == inputs;
    even[k] = middle ? low : swap_in ? low - high : low + high;
    odd[k] = middle ? low : swap_in ? low + high : low - high;
  }
  WEFT_UNROLL
  for (int o = 0; o < (outputs + 1) / 2; o++) {
    weft_reals e = weft_broadcast(0), d = weft_broadcast(0);
    WEFT_UNROLL
    for (int k = 0; k < (inputs + 1) / 2; k++) {
      const weft_real *row = matrix + (c.transposed ? k : o) * c.columns;
      const int column = c.transposed ? o : k;
      if (k < evens) e = weft_sum_term(k, weft_broadcast(row[column]), even[k], e);
      if (k < odds) d = weft_sum_term(k, weft_broadcast(row[c.columns - 1 - column]), odd[k], d);
    }
    const bool middle = 2 * o + 1 == outputs;
    weft_contract_put(c, !middle ? e + d : swap_out ? d : e, out + o * out_stride);
    if (!middle) weft_contract_put(c, swap_out ? d - e : e - d, out + (outputs - 1 - o) * out_stride);
  }
}

/* out = A in, or as `c` says. The line is read before anything is written, so `out` may be `in`. */
WEFT_INLINE void weft_contract(weft_contraction c, const weft_real *matrix, const weft_reals *in, int in_stride,
                               weft_reals *out, int out_stride) {
  if (c.variant == WEFT_EVEN_ODD)
    weft_contract_folded(c, matrix, in, in_stride, out, out_stride);
  else
    weft_contract_directly(c, matrix, in, in_stride, out, out_stride);
}

#endif
