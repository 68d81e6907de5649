/* The diagonal of the matrices of a vector of cells, by sum factorisation, as if no node hung.
 *
 * Entry i is a sum over the points of T_uv (u phi_i) (v phi_i), where u and v each take the value or one derivative.
 * The physics gives T when it is run on unit inputs. In each direction, the product of the two factors is one of three
 * tables: with no derivative, with one, or with two. */
#ifndef WEFT_ELEMENT_CPU_DIAGONAL_H
#define WEFT_ELEMENT_CPU_DIAGONAL_H

#include "codelets/element/cell.h"

#include <string.h>

/* By the number of derivatives, the point and the node. A separable rule has no points: its first row has the diagonal
 * of M, or with two derivatives that of K. */
typedef weft_real weft_basis_products[3][WEFT_MAX_POINTS][WEFT_MAX_NODES];

/* An entry of a matrix that was prepared for WEFT_EVEN_ODD. */
static inline weft_real weft_unfold(const weft_real *matrix, int columns, int i, int j) {
  const weft_real own = matrix[i * columns + j], mirrored = matrix[i * columns + columns - 1 - j];
  return 2 * j + 1 == columns ? own : 2 * j < columns ? own + mirrored : mirrored - own;
}

static inline bool weft_job_is_separable(const weft_cell_job *job) {
  return WEFT_PHYSICS_BY_KIND && job->rule.points == job->nodes && job->kind == WEFT_CARTESIAN;
}

static inline void weft_basis_products_fill(const weft_cell_job *job, weft_basis_products products) {
  const int n = job->nodes, q = job->rule.points;
  const weft_real *values = weft_table(job, WEFT_TABLE_VALUES), *slopes = weft_table(job, WEFT_TABLE_SLOPES);
  const bool separable = weft_job_is_separable(job);
  for (int at = 0; at < (separable ? n : q * n); at++) {
    const int a = at / n, i = at % n;
    weft_real value = weft_unfold(values, n, separable ? i : a, i), slope = 0;
    for (int b = 0; b < q; b++)
      slope += separable ? weft_unfold(values, n, i, b) * weft_unfold(slopes, n, b, i)
                         : weft_unfold(slopes, q, a, b) * weft_unfold(values, n, b, i);
    products[0][a][i] = separable ? value : value * value;
    products[1][a][i] = value * slope;
    products[2][a][i] = separable ? slope : slope * slope;
  }
}

WEFT_INLINE void weft_diagonal_separable(int dimension, const weft_team *team, const weft_cell_job *job,
                                         weft_basis_products products, weft_reals *diagonal) {
  const weft_shape s = {dimension, job->nodes, job->nodes, 1, 1};
  const weft_real *mass = products[0][0], *stiffness = products[2][0];
  weft_reals factor[4];
  weft_separable_factors(s, team, weft_table(job, WEFT_TABLE_PARAMETERS), factor);
  WEFT_EACH_LINE(s, team, j, k, s.nodes, weft_layers(s, s.nodes)) {
    const weft_real layer = dimension == 3 ? mass[k] : 1;
    weft_reals rest = factor[dimension] * (mass[j] * layer) + factor[1] * (stiffness[j] * layer);
    if (dimension == 3) rest += factor[2] * (mass[j] * stiffness[k]);
    for (int i = 0; i < s.nodes; i++) *diagonal++ = rest * mass[i] + factor[0] * (mass[j] * layer * stiffness[i]);
  }
}

/* terms[u][v] is what input u of one component gives its output v. 0 is the value, and 1 + d a derivative. */
WEFT_INLINE void weft_diagonal_terms(int dimension, weft_team team, int component, int number, weft_point *point,
                                     weft_reals terms[4][4]) {
  const weft_shape s = {dimension, 1, 1, 1, 1, true}; /* each of its arrays is one number */
  weft_reals work[4 * WEFT_PHYSICS_COMPONENTS];
  weft_cell_line line = {.value_step = 0};
  team.work = work;
  for (int c = 0; c < WEFT_PHYSICS_COMPONENTS; c++) {
    line.value[c] = weft_work(s, &team, c, 0);
    line.slope[c] = weft_work(s, &team, c, dimension);
  }
  WEFT_ROLLED
  for (int u = 0; u <= dimension; u++) {
    WEFT_UNROLL
    for (int k = 0; k < 4 * WEFT_PHYSICS_COMPONENTS; k++)
      work[k] = weft_broadcast(k == component * (dimension + 1) + u);
    weft_cell_point(s, &team, &line, 0, 0, number, NULL, weft_broadcast(0), point);
    WEFT_UNROLL
    for (int v = 0; v <= dimension; v++) terms[u][v] = line.value[component][v];
  }
}

/* Sums line (a, b) along the last direction, to sums[derivatives in y][derivatives in x][node]. 2D has no y. */
WEFT_INLINE void weft_diagonal_line(int dimension, const weft_team *team, const weft_cell_job *job, int component,
                                    int a, int b, weft_basis_products products, weft_reals sums[3][3][WEFT_MAX_NODES]) {
  const weft_real *points = weft_table(job, WEFT_TABLE_POINTS), *weights = weft_table(job, WEFT_TABLE_WEIGHTS);
  const int q = job->rule.points;
  weft_map_line map;
  weft_point point = {.dimension = dimension, .parameters = weft_table(job, WEFT_TABLE_PARAMETERS)};
  weft_map_on_line(dimension, WEFT_CURVED, team->map, 1, weft_broadcast(points[a]), weft_broadcast(points[b]), &map);
  for (int k = 0; k < q; k++) {
    weft_reals terms[4][4];
    weft_map_at(dimension, WEFT_CURVED, team->map, 1, &map, weft_broadcast(points[k]), &point.map);
    point.weight = weights[a] * (dimension == 3 ? weights[b] : 1) * weights[k];
    weft_diagonal_terms(dimension, *team, component, a + q * (dimension == 3 ? b + q * k : k), &point, terms);
    for (int i = 0; i < job->nodes; i++) {
      WEFT_UNROLL
      for (int pair = 0; pair < 16; pair++) {
        const int u = pair / 4, v = pair % 4;
        if (u > v || v > dimension) continue;
        weft_reals *sum = &sums[dimension == 3 ? (u == 2) + (v == 2) : 0][(u == 1) + (v == 1)][i];
        *sum = weft_product_add(weft_broadcast(products[(u == dimension) + (v == dimension)][k][i]),
                                u == v ? terms[u][u] : terms[u][v] + terms[v][u], *sum);
      }
    }
  }
}

/* to[high][i][low] += factors[i] from[high][low]. */
static inline void weft_diagonal_spread(int highs, int n, int lows, const weft_real *factors, const weft_reals *from,
                                        weft_reals *to) {
  for (int high = 0; high < highs; high++, from += lows)
    for (int i = 0; i < n; i++)
      for (int low = 0; low < lows; low++, to++) *to = weft_product_add(weft_broadcast(factors[i]), from[low], *to);
}

WEFT_INLINE void weft_diagonal_in(int dimension, const weft_team *team, const weft_cell_job *job, int component,
                                  weft_basis_products products, weft_reals *diagonal) {
  const int n = job->nodes, q = job->rule.points, kinds = dimension == 3 ? 3 : 1;
  if (weft_job_is_separable(job)) {
    weft_diagonal_separable(dimension, team, job, products, diagonal);
    return;
  }
  memset(diagonal, 0, sizeof *diagonal * weft_power(n, dimension));
  for (int b = 0; b < (dimension == 3 ? q : 1); b++) {
    weft_reals planes[3][WEFT_MAX_NODES * WEFT_MAX_NODES];
    for (int y = 0; y < kinds; y++) memset(planes[y], 0, sizeof *diagonal * n * n);
    for (int a = 0; a < q; a++) {
      weft_reals sums[3][3][WEFT_MAX_NODES] = {{{{0}}}};
      weft_diagonal_line(dimension, team, job, component, a, b, products, sums);
      for (int y = 0; y < kinds; y++)
        for (int x = 0; x + y < 3; x++)
          weft_diagonal_spread(n, n, 1, products[x][a], sums[y][x], dimension == 3 ? planes[y] : diagonal);
    }
    for (int y = 0; y < 3 && dimension == 3; y++) weft_diagonal_spread(n, n, n, products[y][b], planes[y], diagonal);
  }
}

/* One component's, node by node. */
static inline void weft_cell_diagonal(const weft_team *team, const weft_cell_job *job, int component,
                                      weft_basis_products products, weft_reals *diagonal) {
  if (WEFT_PHYSICS_DIMENSION == 2 || (WEFT_PHYSICS_DIMENSION != 3 && job->dimension == 2))
    weft_diagonal_in(2, team, job, component, products, diagonal);
  else
    weft_diagonal_in(3, team, job, component, products, diagonal);
}

#endif
