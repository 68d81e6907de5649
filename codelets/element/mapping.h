/* The map from the reference cell, and its Jacobian. Recomputing these at each point costs less than reading them.
 *
 * A map is a polynomial of degree up to 2 in each coordinate. Its terms are in an order in which each kind of cell has
 * a prefix of the next kind's: 1, the linear ones, the other multilinear ones, and the rest. */
#ifndef WEFT_ELEMENT_MAPPING_H
#define WEFT_ELEMENT_MAPPING_H

#include "codelets/element/real.h"

/* The place of the term xi^i eta^j zeta^k. */
WEFT_INLINE int weft_map_term(int dimension, int i, int j, int k) {
  const char *const square = "\0\1\4\2\3\5\6\7\10";
  const char *const cube = "\0\1\10\2\4\11\12\13\14\3\5\15\6\7\16\17\20\21\22\23\24\25\26\27\30\31\32";
  return dimension == 2 ? square[i + 3 * j] : cube[i + 3 * j + 9 * k];
}

/* A map on a line along the last direction: polynomials in the last coordinate, as [power][component]. */
typedef struct {
  weft_reals position[3][3];
  weft_reals slope[2][3][3]; /* of the position, across the line */
} weft_map_line;

typedef struct {
  weft_reals position[3];
  weft_reals adjugate[3][3]; /* [a][i] is the determinant times d xi_a / d x_i */
  weft_reals determinant;
} weft_map_point;

WEFT_INLINE weft_reals weft_polynomial(int degree, weft_reals c0, weft_reals c1, weft_reals c2, weft_reals x) {
  return weft_product_add(degree == 2 ? weft_product_add(c2, x, c1) : c1, x, c0);
}

WEFT_INLINE weft_reals weft_polynomial_slope(int degree, weft_reals c1, weft_reals c2, weft_reals x) {
  return degree == 2 ? weft_product_add(c2, x + x, c1) : c1;
}

/* The line through (xi, eta), or through xi in 2D. The numbers of `map` are `stride` apart. */
WEFT_INLINE void weft_map_on_line(int dimension, weft_cell_kind kind, const weft_reals *map, int stride, weft_reals xi,
                                  weft_reals eta, weft_map_line *line) {
  const int degree = kind == WEFT_CURVED ? 2 : 1, size = weft_map_size(dimension, kind);
  WEFT_UNROLL
  for (int n = 0; n < (degree + 1) * dimension; n++) {
    const int k = n / dimension, c = n % dimension;
    weft_reals value[3], slope[3];
    WEFT_UNROLL
    for (int j = 0; j < 3; j++) {
      weft_reals term[3];
      WEFT_UNROLL
      for (int i = 0; i < 3; i++) {
        const int at = dimension * weft_map_term(dimension, i, dimension == 3 ? j : k, k) + c;
        term[i] = at < size ? map[at * stride] : weft_broadcast(0);
      }
      value[j] = weft_polynomial(degree, term[0], term[1], term[2], xi);
      slope[j] = weft_polynomial_slope(degree, term[1], term[2], xi);
    }
    line->position[k][c] = dimension == 2 ? value[0] : weft_polynomial(degree, value[0], value[1], value[2], eta);
    line->slope[0][k][c] = dimension == 2 ? slope[0] : weft_polynomial(degree, slope[0], slope[1], slope[2], eta);
    line->slope[1][k][c] = weft_polynomial_slope(degree, value[1], value[2], eta);
  }
}

/* Entry i of u x v. */
WEFT_INLINE weft_reals weft_cross(const weft_reals u[3], const weft_reals v[3], int i) {
  const int j = (i + 1) % 3, k = (i + 2) % 3;
  return weft_product_add(u[j], v[k], -(u[k] * v[j]));
}

/* From tangent[a][i] = d x_i / d xi_a. */
WEFT_INLINE void weft_map_invert(int dimension, weft_reals tangent[3][3], weft_map_point *point) {
  WEFT_UNROLL
  for (int n = 0; n < dimension * dimension; n++) {
    const int a = n / dimension, i = n % dimension;
    if (dimension == 2)
      point->adjugate[a][i] = a == i ? tangent[1 - a][1 - i] : -tangent[1 - a][1 - i];
    else
      point->adjugate[a][i] = weft_cross(tangent[(a + 1) % 3], tangent[(a + 2) % 3], i);
  }
  weft_reals determinant = weft_broadcast(0);
  WEFT_UNROLL
  for (int i = 0; i < dimension; i++) determinant = weft_sum_term(i, tangent[0][i], point->adjugate[0][i], determinant);
  point->determinant = determinant;
}

/* The point of `line` whose last coordinate is `last`. */
WEFT_INLINE void weft_map_at(int dimension, weft_cell_kind kind, const weft_reals *map, int stride,
                             const weft_map_line *line, weft_reals last, weft_map_point *point) {
  const int degree = kind == WEFT_CURVED ? 2 : 1;
  weft_reals tangent[3][3];
  point->position[2] = weft_broadcast(0);
  WEFT_UNROLL
  for (int c = 0; c < dimension; c++) {
    point->position[c] =
        weft_polynomial(degree, line->position[0][c], line->position[1][c], line->position[degree][c], last);
    WEFT_UNROLL
    for (int a = 0; a < dimension; a++)
      if (kind <= WEFT_AFFINE)
        tangent[a][c] = map[(dimension * (a + 1) + c) * stride];
      else if (a == dimension - 1)
        tangent[a][c] = weft_polynomial_slope(degree, line->position[1][c], line->position[degree][c], last);
      else
        tangent[a][c] =
            weft_polynomial(degree, line->slope[a][0][c], line->slope[a][1][c], line->slope[a][degree][c], last);
  }
  weft_map_invert(dimension, tangent, point);
}

#endif
