/* The plain, slow reference. It works on [0, 1]^d, finds points by bisection, and evaluates every shape function at
 * every point. */
#include "tests/fem/slow.h"

#include <check.h>
#include <math.h>

enum { MOST = 10, MOST_NODES = 729 };

typedef struct {
  int count;
  double at[MOST], weight[MOST];
} line;

static double legendre(int degree, double x) {
  double before = 0, value = 1;
  for (int k = 0; k < degree; k++) {
    const double next = ((2 * k + 1) * (2 * x - 1) * value - k * before) / (k + 1);
    before = value;
    value = next;
  }
  return value;
}

/* The roots of P_n, or of P_n - P_(n-2), which are the Lobatto points. */
static line make_line(int count, bool lobatto) {
  line l = {count};
  for (int step = 0, found = 0; step < 999; step++) {
    double low = -1e-4 + step * 1.0003 / 999, high = -1e-4 + (step + 1) * 1.0003 / 999;
    const bool sign = legendre(count, low) > lobatto * legendre(count - 2, low);
    if (sign == (legendre(count, high) > lobatto * legendre(count - 2, high))) continue;
    for (int cut = 0; cut < 60; cut++) {
      const double middle = (low + high) / 2;
      *(sign == (legendre(count, middle) > lobatto * legendre(count - 2, middle)) ? &low : &high) = middle;
    }
    const double square = pow(legendre(count - 1, low), 2);
    l.weight[found] = lobatto ? 1 / (count * (count - 1) * square) : 4 * low * (1 - low) / (count * count * square);
    l.at[found++] = low;
  }
  return l;
}

static int tensor_size(int dimension, const line *l) { return (int)pow(l->count, dimension); }

static void tensor_point(int dimension, const line *l, int k, double point[3], double *weight) {
  *weight = 1;
  for (int d = 0; d < dimension; d++, k /= l->count) {
    point[d] = l->at[k % l->count];
    *weight *= l->weight[k % l->count];
  }
}

/* shape[0] is the value of function k, and shape[1 + d] its derivative in direction d. */
static void shape_at(int dimension, const line *nodes, int k, const double point[3], double shape[4]) {
  shape[0] = 1;
  shape[1] = shape[2] = shape[3] = 0;
  for (int d = 0; d < dimension; d++, k /= nodes->count)
    for (int other = 0, own = k % nodes->count; other < nodes->count; other++) {
      if (other == own) continue;
      const double gap = nodes->at[own] - nodes->at[other], before = shape[0];
      for (int i = 0; i < 4; i++) shape[i] *= (point[d] - nodes->at[other]) / gap;
      shape[1 + d] += before / gap;
    }
}

typedef struct {
  int dimension;
  line corners;
  double positions[27][3];
} cell_shape;

static cell_shape make_cell(const weft_box *box, int index) {
  cell_shape cell = {box->dimension, box->curved ? (line){3, {0, 0.5, 1}} : (line){2, {0, 1}}};
  for (int k = 0; k < tensor_size(box->dimension, &cell.corners); k++) {
    double *x = cell.positions[k], weight = 0;
    tensor_point(box->dimension, &cell.corners, k, x, &weight);
    for (int d = 0, rest = index; d < box->dimension; rest /= box->cells[d++])
      x[d] = box->lower[d] + (box->upper[d] - box->lower[d]) * (rest % box->cells[d] + x[d]) / box->cells[d];
    if (box->map) box->map(x, box->data);
  }
  return cell;
}

/* map[0] is the position, and map[1 + a] its derivative in direction a. */
static void map_at(const cell_shape *cell, const double point[3], double map[4][3]) {
  for (int n = 0; n < 12; n++) map[n / 3][n % 3] = n == 11 && cell->dimension == 2;
  for (int k = 0; k < tensor_size(cell->dimension, &cell->corners); k++) {
    double shape[4];
    shape_at(cell->dimension, &cell->corners, k, point, shape);
    for (int n = 0; n < 12; n++) map[n / 3][n % 3] += shape[n / 3] * cell->positions[k][n % 3];
  }
}

/* Of the Jacobian, with column `column` replaced by `with` unless it is negative: Cramer's rule. */
static double determinant(double map[4][3], int column, const double *with) {
  double m[3][3], sum = 0;
  for (int n = 0; n < 9; n++) m[n / 3][n % 3] = n % 3 == column ? with[n / 3] : map[1 + n / 3][n % 3];
  for (int i = 0; i < 3; i++)
    sum += m[0][i] * (m[1][(i + 1) % 3] * m[2][(i + 2) % 3] - m[1][(i + 2) % 3] * m[2][(i + 1) % 3]);
  return sum;
}

static int find_node(const weft_box *box, int count, const double *nodes, const double position[3]) {
  for (int i = 0; i < count; i++) {
    double distance = 0;
    for (int d = 0; d < box->dimension; d++) {
      const double gap = nodes[i * box->dimension + d] - position[d];
      distance += fabs(box->periodic[d] ? remainder(gap, box->upper[d] - box->lower[d]) : gap);
    }
    if (distance < 1e-10) return i;
  }
  ck_abort_msg("no node at (%g, %g, %g)", position[0], position[1], position[2]);
  return 0;
}

static void add_point(const weft_form *form, double weight, int size, double shapes[][4], const int *entries, int block,
                      const double *x, double *y, double *diagonal) {
  const double factors[4] = {form->mass, form->diffusion, form->diffusion, form->diffusion};
  for (int i = 0; i < 4; i++) {
    for (int k = 0; k < size; k++) diagonal[entries[k]] += weight * factors[i] * shapes[k][i] * shapes[k][i];
    for (int column = 0; column < block; column++) {
      double u = 0;
      for (int k = 0; k < size; k++) u += shapes[k][i] * x[entries[k] * block + column];
      for (int k = 0; k < size; k++) y[entries[k] * block + column] += weight * factors[i] * u * shapes[k][i];
    }
  }
}

void slow_apply(const weft_box *box, int degree, const weft_form *form, int count, const double *nodes, int block,
                const double *x, double *y, double *diagonal) {
  const int dimension = box->dimension;
  const line basis = make_line(degree + 1, true);
  const line rule = make_line(degree + 1 + (form->quadrature == WEFT_QUADRATURE_GAUSS_FINE),
                              form->quadrature == WEFT_QUADRATURE_LOBATTO);
  const int size = tensor_size(dimension, &basis);
  for (int index = 0; index < box->cells[0] * box->cells[1] * (dimension == 3 ? box->cells[2] : 1); index++) {
    const cell_shape cell = make_cell(box, index);
    int entries[MOST_NODES];
    double point[3] = {0}, weight = 0, map[4][3], shapes[MOST_NODES][4];
    for (int k = 0; k < size; k++) {
      tensor_point(dimension, &basis, k, point, &weight);
      map_at(&cell, point, map);
      entries[k] = find_node(box, count, nodes, map[0]);
    }
    for (int q = 0; q < tensor_size(dimension, &rule); q++) {
      tensor_point(dimension, &rule, q, point, &weight);
      map_at(&cell, point, map);
      const double volume = determinant(map, -1, NULL);
      for (int k = 0; k < size; k++) {
        double shape[4];
        shape_at(dimension, &basis, k, point, shape);
        shapes[k][0] = shape[0];
        for (int i = 0; i < 3; i++) shapes[k][1 + i] = determinant(map, i, shape + 1) / volume;
      }
      add_point(form, weight * volume, size, shapes, entries, block, x, y, diagonal);
    }
  }
}
