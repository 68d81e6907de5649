/* Quadratures and Lagrange bases. */
#include "lib/fem/basis.h"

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

/* Contracts the lines along the fastest direction, and makes that the slowest: after all directions each is back in its
 * place. `inputs` is a constant where it is small. */
static inline __attribute__((always_inline)) void rotate(const weft_line_matrix *matrix, bool transposed, int inputs,
                                                         int lines, const double *in, double *out) {
  const int outputs = transposed ? matrix->columns : matrix->rows;
  for (int o = 0; o < outputs; o++) {
    double row[WEFT_LINE];
    for (int i = 0; i < inputs; i++) row[i] = matrix->entries[transposed ? i * outputs + o : o * inputs + i];
    for (const double *line = in; line < in + lines * inputs; line += inputs) {
      double sum = 0;
#pragma GCC unroll 4
      for (int i = 0; i < inputs; i++) sum += row[i] * line[i];
      *out++ = sum;
    }
  }
}

void weft_tensor_apply(int dimension, const weft_line_matrix *const matrices[3], bool transposed, double *values) {
  double other[WEFT_CUBE], *in = values, *out = other;
  int count = 1;
  for (int d = 0; d < dimension && d < 3; d++) count *= transposed ? matrices[d]->rows : matrices[d]->columns;
  for (int d = 0; d < dimension && d < 3; d++) {
    const int inputs = transposed ? matrices[d]->rows : matrices[d]->columns, lines = count / inputs;
    if (inputs == 2)
      rotate(matrices[d], transposed, 2, lines, in, out);
    else if (inputs == 3)
      rotate(matrices[d], transposed, 3, lines, in, out);
    else if (inputs == 5)
      rotate(matrices[d], transposed, 5, lines, in, out);
    else
      rotate(matrices[d], transposed, inputs, lines, in, out);
    count = lines * (transposed ? matrices[d]->columns : matrices[d]->rows);
    out = in;
    in = in == values ? other : values;
  }
  if (in != values) memcpy(values, in, sizeof *values * count);
}

void weft_tensor_apply_all(int dimension, const weft_line_matrix *matrix, bool transposed, double *values) {
  weft_tensor_apply(dimension, (const weft_line_matrix *const[]){matrix, matrix, matrix}, transposed, values);
}

void weft_tensor_slopes(int dimension, const weft_line_matrix *matrix, const double *values,
                        double slopes[][WEFT_CUBE]) {
  const int n = matrix->rows, size = dimension == 2 ? n * n : n * n * n;
  for (int d = 0, step = 1; d < dimension; d++, step *= n)
    for (int plane = 0; plane < size; plane += step * n)
      for (int start = plane; start < plane + step; start++)
        for (int i = 0; i < n; i++) {
          double sum = 0;
          for (int j = 0; j < n; j++) sum += matrix->entries[i * n + j] * values[start + j * step];
          slopes[d][start + i * step] = sum;
        }
}
