/* The limiter, at the nodes. It works on each rho Y_k in NEXT; the density is their sum, so the Y_k sum to one.
 *
 * First each cell fills its nodes' deficits from its other nodes. What is left, where a whole cell lacks a species, is
 * filled from all nodes in proportion to what they have. Both keep the mass of each species. That mass
 * takes its enthalpy of formation along, so that only the sensible energy stays in place. */
#ifndef WEFT_FLAME_LIMITER_H
#define WEFT_FLAME_LIMITER_H

#include "codelets/flame/node.h"

WEFT_INLINE double formation_energy(const flame_task *task, const double *row) {
  return node_dot(task, row, task->arrays[WEFT_FLAME_TABLES] + task->gas.formation);
}

/* The X of the limiter's sweep. */
WEFT_INLINE void flame_offer(const flame_task *task, size_t node) {
  const double *site = node_row(task, WEFT_FLAME_SITES, node), share = site[WEFT_SITE_VOLUME] / site[WEFT_SITE_CELLS];
  ROW_EACH (first, task->columns) {
    const weft_simd species = row_species(first, row_load(node_row(task, WEFT_FLAME_NEXT, node), first));
    row_store(node_row(task, WEFT_FLAME_X, node), first, row_with(first, species, WEFT_ENERGY, share));
  }
}

/* Adds what that sweep moved. NEXT keeps the sensible energy, Y gets the node's terms of the totals, and X those of
 * what is found. */
WEFT_INLINE void flame_weigh(const flame_task *task, size_t node) {
  double *next = node_row(task, WEFT_FLAME_NEXT, node);
  double *x = node_row(task, WEFT_FLAME_X, node), *y = node_row(task, WEFT_FLAME_Y, node);
  const double volume = node_row(task, WEFT_FLAME_SITES, node)[WEFT_SITE_VOLUME], per_volume = 1 / volume;
  const double energy = next[WEFT_ENERGY], sensible = energy - formation_energy(task, next);
  row_sync();
  ROW_EACH (first, task->columns) {
    const weft_simd limited = row_load(next, first) + per_volume * row_species(first, row_load(y, first));
    row_store(next, first, row_with(first, limited, WEFT_ENERGY, sensible));
    row_store(y, first, volume * limited);
    row_store(x, first, volume * weft_max(weft_splat(0), limited));
  }
  row_put_head(x, volume * sensible, node_total(task, x), 0);
}

/* Brings what is found to the totals, and gives the reactor's vector the result. */
WEFT_INLINE void flame_rescale(const flame_task *task, size_t node) {
  double *next = node_row(task, WEFT_FLAME_NEXT, node);
  const double *totals = task->arrays[WEFT_FLAME_TOTALS], *found = task->arrays[WEFT_FLAME_FOUND];
  const double sensible = next[WEFT_ENERGY];
  const weft_simd zero = weft_splat(0);
  weft_simd mass = zero;
  row_sync();
  ROW_EACH (first, task->columns) {
    const weft_simd all = row_load(found, first), own = row_species(first, weft_max(zero, row_load(next, first)));
    row_store(next, first, own * weft_select(all > 0, weft_max(zero, row_load(totals, first)) / all, zero));
    mass += own;
  }
  const double lack = totals[WEFT_ENERGY] - formation_energy(task, totals) - found[WEFT_ENERGY];
  row_put_head(next, sensible + formation_energy(task, next) + row_sum(mass) * lack / found[WEFT_THERMAL], 0, 0);
  node_narrow(task, next, 1 / node_total(task, next), node_row(task, WEFT_FLAME_GAS, node));
}

#endif
