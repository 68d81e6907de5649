/* a M + b K on a Cartesian cell, where it is a sum of Kronecker products and needs no quadrature points:
 *
 *   det J (M x M x M) (a + b sum_d (M^-1 K)_d / J_dd^2),
 *
 * with the 1D matrices M and K. Under Lobatto quadrature M is diagonal, which leaves one sweep for each direction. */
#ifndef WEFT_ELEMENT_SEPARABLE_H
#define WEFT_ELEMENT_SEPARABLE_H

#include "codelets/element/team.h"

/* factor[d] multiplies the term of direction d, and factor[dimension] the values. */
WEFT_INLINE void weft_separable_factors(weft_shape s, const weft_team *team, const weft_real *parameters,
                                        weft_reals factor[4]) {
  weft_reals size[3] = {weft_broadcast(1), weft_broadcast(1), weft_broadcast(1)};
  WEFT_UNROLL
  for (int d = 0; d < s.dimension; d++) size[d] = team->map[(s.dimension * (d + 1) + d) * s.teams];
  const weft_reals volume = size[0] * size[1] * size[2], scale = parameters[1] * weft_reciprocal(volume);
  WEFT_UNROLL
  for (int d = 0; d < s.dimension; d++) {
    const weft_reals area = size[(d + 1) % 3] * size[(d + 2) % 3];
    factor[d] = scale * area * area;
  }
  factor[s.dimension] = parameters[0] * volume;
}

/* Sums the terms on a line along the last direction, and applies M along it. */
WEFT_INLINE void weft_separable_line(weft_shape s, const weft_team *team, const weft_cell_job *job,
                                     const weft_reals factor[4], int a, int b) {
  const weft_contraction c = {s.nodes, s.nodes, 1, WEFT_EVEN_ODD, false, false};
  const weft_real *weights = weft_table(job, WEFT_TABLE_WEIGHTS);
  const int last = s.dimension - 1, step = weft_step(s, last), start = weft_line_start(s, last, a, b);
  weft_reals *values = team->work + start, sum[WEFT_MAX_NODES];
  weft_team_prefetch(s, team, WEFT_CARTESIAN, a, b);
  weft_contract(c, weft_table(job, WEFT_TABLE_SLOPES), values, step, sum, 1);
  WEFT_UNROLL
  for (int k = 0; k < s.nodes; k++) {
    sum[k] = weft_product_add(factor[s.dimension], values[k * step], factor[last] * sum[k]);
    WEFT_UNROLL
    for (int d = 0; d < last; d++)
      sum[k] = weft_product_add(factor[d], weft_work(s, team, 0, 1 + d)[start + k * step], sum[k]);
  }
  if (job->rule.collocated) {
    const weft_real across = s.dimension == 3 ? weights[a] * weights[b] : weights[a];
    WEFT_UNROLL
    for (int k = 0; k < s.nodes; k++) values[k * step] = across * weights[k] * sum[k];
  } else {
    weft_contract(c, weft_table(job, WEFT_TABLE_VALUES), sum, 1, values, step);
  }
}

WEFT_INLINE void weft_separable_apply(weft_shape s, const weft_team *team, const weft_cell_job *job) {
  const weft_contraction c = {s.nodes, s.nodes, 1, WEFT_EVEN_ODD, false, false};
  weft_reals factor[4];
  weft_separable_factors(s, team, weft_table(job, WEFT_TABLE_PARAMETERS), factor);
  WEFT_UNROLL
  for (int d = 0; d < s.dimension - 1; d++)
    weft_sweep(s, team, c, weft_table(job, WEFT_TABLE_SLOPES), d, team->work, weft_work(s, team, 0, 1 + d));
  weft_team_sync();
  WEFT_EACH_LINE(s, team, a, b, s.nodes, weft_layers(s, s.nodes)) weft_separable_line(s, team, job, factor, a, b);
  weft_team_sync();
  if (job->rule.collocated) return;
  WEFT_UNROLL
  for (int d = 0; d < s.dimension - 1; d++) {
    weft_sweep(s, team, c, weft_table(job, WEFT_TABLE_VALUES), d, team->work, team->work);
    weft_team_sync();
  }
}

#endif
