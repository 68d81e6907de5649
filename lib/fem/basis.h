/* Polynomials on [-1, 1]: quadratures, Lagrange bases, and their tensor products, on the host. */
#ifndef WEFT_FEM_BASIS_H
#define WEFT_FEM_BASIS_H

#include <stdbool.h>

/* Room for p + 3 points at the highest degree. */
enum { WEFT_LINE = 11, WEFT_CUBE = WEFT_LINE * WEFT_LINE * WEFT_LINE };

/* Points in rising order, with their weights. */
typedef struct {
  int count;
  double points[WEFT_LINE], weights[WEFT_LINE];
} weft_rule;

weft_rule weft_rule_gauss(int count);
weft_rule weft_rule_lobatto(int count);

/* Row by row. */
typedef struct {
  int rows, columns;
  double entries[WEFT_LINE * WEFT_LINE];
} weft_line_matrix;

/* Row i has the Lagrange polynomials of `nodes` at at[i]. */
weft_line_matrix weft_basis_values(const weft_rule *nodes, int count, const double *at);

/* Their derivatives at the nodes themselves. */
weft_line_matrix weft_basis_slopes(const weft_rule *nodes);

/* Applies matrices[d], or its transpose, in each direction d of `values`, which has room for WEFT_CUBE. */
void weft_tensor_apply(int dimension, const weft_line_matrix *const matrices[3], bool transposed, double *values);

/* The same matrix in every direction. */
void weft_tensor_apply_all(int dimension, const weft_line_matrix *matrix, bool transposed, double *values);

/* The derivatives of `values` along each direction, by the matrix from weft_basis_slopes(). */
void weft_tensor_slopes(int dimension, const weft_line_matrix *matrix, const double *values,
                        double slopes[][WEFT_CUBE]);

#endif
