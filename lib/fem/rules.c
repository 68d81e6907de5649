/* The tables with which the kernels integrate a form. */
#include "lib/fem/rules.h"

#include "codelets/element/contract.h"

#include <string.h>

weft_rule weft_quadrature_rule(const weft_space *space, weft_quadrature quadrature) {
  if (quadrature == WEFT_QUADRATURE_LOBATTO) return space->nodes;
  return weft_rule_gauss(space->nodes.count + (quadrature == WEFT_QUADRATURE_GAUSS_FINE));
}

void weft_rule_fold(weft_line_matrix matrix, int parity, double *table) {
  const int size = matrix.rows * matrix.columns;
  for (int k = 0; 2 * k < size; k++) {
    matrix.entries[k] = (matrix.entries[k] + parity * matrix.entries[size - 1 - k]) / 2;
    matrix.entries[size - 1 - k] = parity * matrix.entries[k];
  }
  weft_contraction_prepare(matrix.rows, matrix.columns, matrix.entries, table);
}

/* a^T diag(weights) b, or a b without weights. */
static weft_line_matrix product(const weft_line_matrix *a, const double *weights, const weft_line_matrix *b) {
  const int n = a->rows;
  weft_line_matrix result = {n, n};
  for (int at = 0; at < n * n; at++)
    for (int k = 0, i = at / n; k < n; k++)
      result.entries[at] +=
          (weights ? a->entries[k * n + i] * weights[k] : a->entries[i * n + k]) * b->entries[k * n + at % n];
  return result;
}

/* With as many points as nodes the values B have an inverse, which interpolates back. Then M = B^T W B, and
 * M^-1 K = B^-1 W^-1 (D^T W D) B, where D differentiates at the points. */
static void fill_separable(const weft_space *space, const weft_rule *points, double *tables) {
  const int n = points->count;
  const weft_line_matrix values = weft_basis_values(&space->nodes, n, points->points);
  const weft_line_matrix back = weft_basis_values(points, n, space->nodes.points), slopes = weft_basis_slopes(points);
  weft_line_matrix stiffness = product(&slopes, points->weights, &slopes);
  for (int at = 0; at < n * n; at++) stiffness.entries[at] /= points->weights[at / n];
  stiffness = product(&stiffness, NULL, &values);
  weft_rule_fold(product(&values, points->weights, &values), 1, tables + WEFT_TABLE_VALUES);
  weft_rule_fold(product(&back, NULL, &stiffness), 1, tables + WEFT_TABLE_SLOPES);
}

void weft_cell_rule_fill(const weft_space *space, weft_quadrature quadrature, bool separable, weft_cell_rule *rule) {
  const weft_rule points = weft_quadrature_rule(space, quadrature);
  const int n = space->nodes.count, q = points.count;
  *rule = (weft_cell_rule){q, quadrature == WEFT_QUADRATURE_LOBATTO};
  double *tables = rule->tables.doubles;
  if (separable) {
    fill_separable(space, &points, tables);
  } else {
    weft_rule_fold(weft_basis_values(&space->nodes, q, points.points), 1, tables + WEFT_TABLE_VALUES);
    weft_rule_fold(weft_basis_slopes(&points), -1, tables + WEFT_TABLE_SLOPES);
  }
  memcpy(tables + WEFT_TABLE_HALF, space->half.entries, sizeof *tables * n * n);
  memcpy(tables + WEFT_TABLE_POINTS, points.points, sizeof *tables * q);
  memcpy(tables + WEFT_TABLE_WEIGHTS, points.weights, sizeof *tables * q);
}
