/* The shape of a cell on the host. */
#define WEFT_SCALAR
#include "codelets/element/real.h"

/* One lane, but with constant sizes as in a kernel, so the map is unrolled after all. */
#undef WEFT_UNROLL
#undef WEFT_INLINE
#define WEFT_UNROLL _Pragma("GCC unroll 32")
#define WEFT_INLINE static inline __attribute__((always_inline))

#include "lib/fem/geometry.h"

#include "lib/fem/basis.h"

#include <float.h>
#include <math.h>
#include <string.h>

typedef struct {
  double rows[3][3];
} matrix;

/* In the inline functions, `dimension` and `size`, the 2 or 3 powers a direction, are constants. */

/* The place among the terms of entry `n` of a tensor of powers. */
WEFT_INLINE int term_of(int dimension, int size, int n) {
  return dimension * weft_map_term(dimension, n % size, n / size % size, n / size / size);
}

/* Applies a matrix along each direction of a tensor that is stored as terms are. */
WEFT_INLINE void transform(int dimension, int size, const matrix *const matrices[3], double *terms) {
  const int count = dimension == 2 ? size * size : size * size * size, steps[] = {1, size, size * size};
  WEFT_UNROLL
  for (int d = 0; d < dimension; d++) {
    WEFT_UNROLL
    for (int n = 0; n < count; n++)
      for (int c = 0; c < dimension && n / steps[d] % size == 0; c++) {
        double line[3] = {0};
        WEFT_UNROLL
        for (int k = 0; k < size * size; k++)
          line[k / size] +=
              matrices[d]->rows[k / size][k % size] * terms[term_of(dimension, size, n + k % size * steps[d]) + c];
        WEFT_UNROLL
        for (int i = 0; i < size; i++) terms[term_of(dimension, size, n + i * steps[d]) + c] = line[i];
      }
  }
}

WEFT_INLINE void classify(int dimension, int count, weft_geometry *geometry, double rounding) {
  geometry->kind = WEFT_CARTESIAN;
  for (int k = dimension; k < count; k++) {
    if (fabs(geometry->terms[k]) <= rounding) continue;
    if (k % (dimension + 1) != dimension) geometry->kind = geometry->kind > WEFT_AFFINE ? geometry->kind : WEFT_AFFINE;
    while (k >= weft_map_size(dimension, geometry->kind)) geometry->kind++;
  }
  for (int k = dimension; k < count; k++)
    if (k >= weft_map_size(dimension, geometry->kind) ||
        (geometry->kind == WEFT_CARTESIAN && k % (dimension + 1) != dimension))
      geometry->terms[k] = 0;
}

WEFT_INLINE void fit(int dimension, int size, const double *nodes, weft_geometry *geometry) {
  static const matrix powers[] = {{{{0.5, 0.5}, {-0.5, 0.5}}}, {{{0, 1, 0}, {-0.5, 0, 0.5}, {0.5, -1, 0.5}}}};
  const int count = dimension == 2 ? size * size : size * size * size;
  double largest = 0;
  *geometry = (weft_geometry){dimension};
  WEFT_UNROLL
  for (int n = 0; n < count; n++)
    for (int c = 0; c < dimension; c++) {
      geometry->terms[term_of(dimension, size, n) + c] = nodes[3 * n + c];
      largest = fabs(nodes[3 * n + c]) > largest ? fabs(nodes[3 * n + c]) : largest;
    }
  const matrix *const same = &powers[size - 2];
  transform(dimension, size, (const matrix *const[]){same, same, same}, geometry->terms);
  classify(dimension, count * dimension, geometry, 2 * (size - 1) * (size - 1) * DBL_EPSILON * largest);
}

__attribute__((flatten)) void weft_geometry_fit(int dimension, int order, const double *nodes,
                                                weft_geometry *geometry) {
  if (order == 1)
    dimension == 2 ? fit(2, 2, nodes, geometry) : fit(3, 2, nodes, geometry);
  else
    dimension == 2 ? fit(2, 3, nodes, geometry) : fit(3, 3, nodes, geometry);
}

__attribute__((flatten)) void weft_geometry_restrict(weft_geometry *geometry, const double centre[3], double half) {
  matrix shifts[3];
  for (int d = 0; d < 3; d++) {
    const double c = centre[d];
    shifts[d] = (matrix){{{1, c, c * c}, {0, half, 2 * c * half}, {0, 0, half * half}}};
  }
  const matrix *const each[] = {&shifts[0], &shifts[1], &shifts[2]};
  if (geometry->kind == WEFT_CURVED)
    geometry->dimension == 2 ? transform(2, 3, each, geometry->terms) : transform(3, 3, each, geometry->terms);
  else
    geometry->dimension == 2 ? transform(2, 2, each, geometry->terms) : transform(3, 2, each, geometry->terms);
}

WEFT_INLINE weft_map_point evaluate(int dimension, weft_cell_kind kind, const double *terms,
                                    const double reference[3]) {
  weft_map_line line;
  weft_map_point point = {{0}};
  weft_map_on_line(dimension, kind, terms, 1, reference[0], reference[1], &line);
  weft_map_at(dimension, kind, terms, 1, &line, reference[dimension - 1], &point);
  return point;
}

/* Constant sizes let the compiler drop the terms that are zero. */
__attribute__((flatten)) weft_map_point weft_geometry_at(const weft_geometry *geometry, const double reference[3]) {
  if (geometry->dimension == 2) return evaluate(2, WEFT_CURVED, geometry->terms, reference);
  if (geometry->kind <= WEFT_AFFINE) return evaluate(3, WEFT_AFFINE, geometry->terms, reference);
  if (geometry->kind == WEFT_CURVED) return evaluate(3, WEFT_CURVED, geometry->terms, reference);
  return evaluate(3, WEFT_MULTILINEAR, geometry->terms, reference);
}

void weft_geometry_nodes(const weft_geometry *geometry, int order, double *nodes) {
  for (int k = 0; k < weft_power(order + 1, geometry->dimension); k++) {
    double reference[3] = {0};
    for (int d = 0, rest = k; d < geometry->dimension; d++, rest /= order + 1)
      reference[d] = 2.0 * (rest % (order + 1)) / order - 1;
    const weft_map_point point = weft_geometry_at(geometry, reference);
    for (int d = 0; d < 3; d++) *nodes++ = point.position[d];
  }
}

/* Bounds what the terms past the affine ones add to a row of adj(J0) x. */
static double higher_reach(const weft_geometry *geometry, const weft_map_point *centre, int row) {
  const int dimension = geometry->dimension;
  double reach = 0;
  for (int k = weft_map_size(dimension, WEFT_AFFINE); k < weft_map_size(dimension, geometry->kind); k += dimension) {
    double product = 0;
    for (int c = 0; c < dimension; c++) product += centre->adjugate[row][c] * geometry->terms[k + c];
    reach += fabs(product);
  }
  return reach;
}

/* Whether the higher terms are too small to fold the map: no row of J0^-1 (J - J0) can then add up to 1. */
static bool is_nearly_affine(const weft_geometry *geometry, const weft_map_point *centre) {
  const int dimension = geometry->dimension;
  const int degree = geometry->kind == WEFT_CURVED ? 2 * dimension : dimension; /* bounds the sum of a term's slopes */
  for (int row = 0; row < dimension; row++)
    if (!(degree * higher_reach(geometry, centre, row) < fabs(centre->determinant))) return false;
  return true;
}

int weft_geometry_orientation(const weft_geometry *geometry) {
  const weft_map_point centre = weft_geometry_at(geometry, (double[3]){0});
  if (isnormal(centre.determinant) && is_nearly_affine(geometry, &centre)) return centre.determinant > 0 ? 1 : -1;
  const int size = geometry->kind == WEFT_CURVED ? 4 : 2, count = weft_power(size, geometry->dimension);
  int positive = 0, negative = 0;
  for (int n = 0; n < count; n++) {
    const int at[3] = {n % size, n / size % size, n / size / size};
    const double step = 2.0 / (size - 1), reference[3] = {at[0] * step - 1, at[1] * step - 1, at[2] * step - 1};
    const double determinant = weft_geometry_at(geometry, reference).determinant;
    positive += isnormal(determinant) && determinant > 0;
    negative += isnormal(determinant) && determinant < 0;
  }
  return (positive == count) - (negative == count);
}

void weft_geometry_bound(const weft_geometry *geometry, double lower[3], double upper[3]) {
  const int dimension = geometry->dimension;
  lower[2] = upper[2] = 0;
  for (int c = 0; c < dimension; c++) {
    double reach = 0;
    for (int k = dimension + c; k < weft_map_size(dimension, geometry->kind); k += dimension)
      reach += fabs(geometry->terms[k]);
    reach += 1e-9 * reach + 4 * DBL_EPSILON * fabs(geometry->terms[c]);
    lower[c] = geometry->terms[c] - reach;
    upper[c] = geometry->terms[c] + reach;
  }
}

weft_locator weft_geometry_locator(const weft_geometry *geometry) {
  weft_locator locator = {geometry, weft_geometry_at(geometry, (double[3]){0})};
  for (int row = 0; row < geometry->dimension; row++)
    locator.reach[row] = 1.001 + higher_reach(geometry, &locator.centre, row) / fabs(locator.centre.determinant);
  return locator;
}

/* Newton's method, kept near the cell, beyond which the map may fold. */
bool weft_geometry_locate(const weft_locator *locator, const double point[3], double reference[3]) {
  const weft_geometry *geometry = locator->geometry;
  const double tolerance = 1e-8;
  weft_map_point at = locator->centre;
  reference[0] = reference[1] = reference[2] = 0;
  for (int iteration = 0; iteration < 20; iteration++) {
    bool settled = true, inside = true;
    for (int a = 0; a < geometry->dimension; a++) {
      double step = 0;
      for (int i = 0; i < geometry->dimension; i++) step += at.adjugate[a][i] * (point[i] - at.position[i]);
      double next = reference[a] + step / at.determinant;
      if (iteration == 0 && fabs(next) > locator->reach[a]) return false;
      next = next < -1.25 ? -1.25 : next < 1.25 ? next : 1.25;
      settled = settled && fabs(next - reference[a]) <= tolerance;
      reference[a] = next;
      inside = inside && fabs(reference[a]) <= 1 + tolerance;
    }
    if (settled || geometry->kind <= WEFT_AFFINE) return inside;
    at = weft_geometry_at(geometry, reference);
  }
  return false;
}
