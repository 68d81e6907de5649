/* Quadratures and Lagrange bases. */
#include "lib/fem/basis.h"

#define WEFT_SCALAR
#include "codelets/element/contract.h"

#include <math.h>
#include <string.h>

typedef struct {
  long double value, slope;
} legendre_value;

static legendre_value legendre(int degree, long double x) {
  long double before = 0;
  legendre_value p = {1, 0};
  for (int k = 1; k <= degree; k++) {
    const legendre_value next = {((2 * k - 1) * x * p.value - (k - 1) * before) / k, k * p.value + x * p.slope};
    before = p.value;
    p = next;
  }
  return p;
}

/* Mirroring keeps the rule exactly symmetric. */
static void set_pair(weft_rule *rule, int i, long double point, long double weight) {
  const int mirror = rule->count - 1 - i;
  rule->points[mirror] = (double)-point;
  rule->points[i] = i == mirror ? 0 : (double)point;
  rule->weights[i] = rule->weights[mirror] = (double)weight;
}

enum { NEWTON_STEPS = 8 };

weft_rule weft_rule_gauss(int count) {
  weft_rule rule = {count};
  for (int i = 0; 2 * i < count; i++) {
    long double x = -cos(M_PI * (i + 0.75) / (count + 0.5));
    for (int step = 0; step < NEWTON_STEPS; step++) x -= legendre(count, x).value / legendre(count, x).slope;
    const long double slope = legendre(count, x).slope;
    set_pair(&rule, i, x, 2 / ((1 - x * x) * slope * slope));
  }
  return rule;
}

/* The points are the roots of (1 - x^2) P_p', whose derivative is -p (p + 1) P_p. */
weft_rule weft_rule_lobatto(int count) {
  const int p = count - 1;
  weft_rule rule = {count};
  for (int i = 0; 2 * i < count; i++) {
    long double x = -cos(M_PI * i / p);
    for (int step = 0; step < NEWTON_STEPS; step++)
      x += (1 - x * x) * legendre(p, x).slope / (p * count * legendre(p, x).value);
    const long double value = legendre(p, x).value;
    set_pair(&rule, i, x, 2 / (p * count * value * value));
  }
  return rule;
}

/* The product of x - x_k over the nodes other than j. */
static double node_product(const weft_rule *nodes, int j, double x) {
  double product = 1;
  for (int k = 0; k < nodes->count; k++) product *= k == j ? 1 : x - nodes->points[k];
  return product;
}

weft_line_matrix weft_basis_values(const weft_rule *nodes, int count, const double *at) {
  weft_line_matrix matrix = {count, nodes->count};
  for (int j = 0; j < nodes->count; j++) {
    const double scale = node_product(nodes, j, nodes->points[j]);
    for (int i = 0; i < count; i++) matrix.entries[i * nodes->count + j] = node_product(nodes, j, at[i]) / scale;
  }
  return matrix;
}

/* Each row sums to zero, as the derivative of a constant must. */
weft_line_matrix weft_basis_slopes(const weft_rule *nodes) {
  const int n = nodes->count;
  const double *x = nodes->points;
  weft_line_matrix matrix = {n, n};
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      if (i == j) continue;
      matrix.entries[i * n + j] = node_product(nodes, i, x[i]) / (node_product(nodes, j, x[j]) * (x[i] - x[j]));
      matrix.entries[i * n + i] -= matrix.entries[i * n + j];
    }
  return matrix;
}

void weft_tensor_apply(int dimension, const weft_line_matrix *const matrices[3], bool transposed, double *values) {
  int below = 1, above = 1;
  for (int d = 0; d < dimension && d < 3; d++) above *= transposed ? matrices[d]->rows : matrices[d]->columns;
  for (int d = 0; d < dimension && d < 3; d++) {
    const weft_contraction c = {matrices[d]->rows, matrices[d]->columns, 1, WEFT_GENERAL, transposed};
    const int inputs = transposed ? c.rows : c.columns, outputs = transposed ? c.columns : c.rows;
    double before[WEFT_CUBE];
    memcpy(before, values, sizeof *values * below * above);
    above /= inputs;
    for (int high = 0; high < above; high++)
      for (int low = 0; low < below; low++)
        weft_contract(c, matrices[d]->entries, before + low + high * below * inputs, below,
                      values + low + high * below * outputs, below);
    below *= outputs;
  }
}

void weft_tensor_apply_all(int dimension, const weft_line_matrix *matrix, bool transposed, double *values) {
  weft_tensor_apply(dimension, (const weft_line_matrix *const[]){matrix, matrix, matrix}, transposed, values);
}
