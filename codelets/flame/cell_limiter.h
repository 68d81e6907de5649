/* The limiter within one cell: nodes with a surplus of a species pay, in proportion, for those with a deficit. A cell
 * answers for its share of each node that it gathers, so hanging nodes need nothing more. */
#ifndef WEFT_FLAME_CELL_LIMITER_H
#define WEFT_FLAME_CELL_LIMITER_H

#include "codelets/flame/cell.h"

WEFT_INLINE weft_reals cell_mass(const flame_cell *cell, int flat, int first) {
  const double *x = cell->rows[flat].x;
  return x[WEFT_ENERGY] * row_species(first, row_load(x, first));
}

/* Of the surplus and of the deficit, over the whole cell. */
WEFT_INLINE void cell_sum_masses(weft_shape s, const flame_cell *cell, int first, weft_reals sums[2]) {
  const weft_reals zero = weft_broadcast(0);
  CELL_EACH_LINE (s, cell, a, b) {
    weft_reals surplus = zero, deficit = zero;
    for (int k = 0; k < s.nodes; k++) {
      const weft_reals mass = cell_mass(cell, cell_point_at(s, s.dimension - 1, a, b, k).flat, first);
      surplus += weft_max(zero, mass);
      deficit += weft_max(zero, -mass);
    }
    cell_array(s, cell, 0)[weft_line_start(s, s.dimension - 1, a, b)] = surplus;
    cell_array(s, cell, 1)[weft_line_start(s, s.dimension - 1, a, b)] = deficit;
  }
  weft_team_sync();
  sums[0] = sums[1] = zero;
  for (int line = 0; line < s.nodes * weft_layers(s, s.nodes); line++) {
    sums[0] += cell_array(s, cell, 0)[weft_line_start(s, s.dimension - 1, line % s.nodes, line / s.nodes)];
    sums[1] += cell_array(s, cell, 1)[weft_line_start(s, s.dimension - 1, line % s.nodes, line / s.nodes)];
  }
  weft_team_sync();
}

WEFT_INLINE void cell_limit(weft_shape s, const flame_cell *cell, const flame_job *job) {
  ROW_EACH (first, job->settings.columns) {
    weft_reals sums[2];
    cell_sum_masses(s, cell, first, sums);
    const weft_reals moved = weft_min(sums[0], sums[1]), zero = weft_broadcast(0);
    const weft_reals paid = weft_select(moved > 0, moved / sums[0], zero);
    const weft_reals filled = weft_select(moved > 0, moved / sums[1], zero);
    CELL_EACH_LINE (s, cell, a, b) {
      for (int k = 0; k < s.nodes; k++) {
        const int flat = cell_point_at(s, s.dimension - 1, a, b, k).flat;
        const weft_reals mass = cell_mass(cell, flat, first);
        cell_give(cell, flat, first, -mass * weft_select(mass > 0, paid, filled));
      }
    }
  }
}

#endif
