/* The stages of a step's transport, at the nodes. */
#ifndef WEFT_FLAME_STAGES_H
#define WEFT_FLAME_STAGES_H

#include "codelets/flame/node.h"

/* The inverse of the longest stable step, at a node whose gas crosses half a cell `crossing` times a second. The three
 * bounds are fitted to the eigenvalues of uniform flow in 1D: without diffusion, with some, and with much. */
WEFT_INLINE double advection_rate(int degree, double crossing, double square_speed, double diffusivity) {
  if (crossing <= 0 || square_speed <= 0) return crossing * 0;
  const double fastest_wave = 0.25 + degree * (0.45 + 0.135 * degree);
  const double peclet = square_speed / (crossing * diffusivity);
  return crossing * fmin(2 * fastest_wave, fmin(0.4 * cbrt(fastest_wave * fastest_wave * peclet), 0.6 * peclet));
}

/* After the sweep of advection: notes its expansion and the limits of the step, and readies the first stage. */
WEFT_INLINE void flame_gauge(const flame_task *task, size_t node) {
  double *x = node_row(task, WEFT_FLAME_X, node), *y = node_row(task, WEFT_FLAME_Y, node);
  const double *site = node_row(task, WEFT_FLAME_SITES, node), *bulk = node_row(task, WEFT_FLAME_BULK, node);
  const double density = bulk[WEFT_BULK_DENSITY], mass = density * site[WEFT_SITE_VOLUME];
  const double crossing = y[WEFT_POTENTIAL] / mass, square_speed = y[WEFT_THERMAL] / (density * mass);
  const double entering =
      density * (site[WEFT_SITE_INFLOW] * node_number(task, WEFT_NUMBER_INFLOW_FACTOR) - bulk[WEFT_BULK_FLOW]);
  row_sync();
  ROW_EACH (first, task->columns) {
    row_store(y, first, row_conserved(first, row_load(y, first) + entering * row_load(x, first)));
    row_store(node_row(task, WEFT_FLAME_GAINS, node), first, weft_splat(0));
  }
  const double expansion = node_expansion(task, node, y) / site[WEFT_SITE_VOLUME];
  node_put_primitives(task, node_row(task, WEFT_FLAME_STATE, node), *node_row(task, WEFT_FLAME_POTENTIAL, node), x);
  if (!row_leads()) return;
  *node_row(task, WEFT_FLAME_ADVECTED, node) = expansion;
  double *gauges = node_row(task, WEFT_FLAME_GAUGES, node);
  gauges[WEFT_GAUGE_RADIUS] = bulk[WEFT_BULK_FASTEST] * site[WEFT_SITE_STIFFNESS] + task->degree * crossing;
  gauges[WEFT_GAUGE_ADVECTION] = advection_rate(task->degree, crossing, square_speed, bulk[WEFT_BULK_SLOWEST]);
  gauges[WEFT_GAUGE_TEMPERATURE] = node_row(task, WEFT_FLAME_STATE, node)[WEFT_THERMAL];
  gauges[WEFT_GAUGE_DAMKOHLER] =
      node_row(task, WEFT_FLAME_REACTION, node)[WEFT_ENERGY] /
      (bulk[WEFT_BULK_CONDUCTIVITY] * bulk[WEFT_BULK_TEMPERATURE] * site[WEFT_SITE_STIFFNESS]);
  gauges[WEFT_GAUGE_REACTION] = node_row(task, WEFT_FLAME_REACTION, node)[WEFT_ENERGY] /
                                (density * bulk[WEFT_BULK_CAPACITY] * bulk[WEFT_BULK_TEMPERATURE]);
}

/* The power that brings a node to its boundary's temperature by the end of the step, whatever else happens to it.
 * Heating is at most what about 0.4 T between this node and the next would conduct: across a larger jump, as where a
 * hot wall first meets cold gas, the gas that the flow brings would expand by more than the flow was meant to move.
 * Cooling has no such danger, and its bound only softens the start. The mesh is refined where a bound holds a node
 * back. */
WEFT_INLINE double holding_power(const flame_task *task, size_t node, const double *y) {
  const double *site = node_row(task, WEFT_FLAME_SITES, node), *bulk = node_row(task, WEFT_FLAME_BULK, node);
  const double *enthalpies = node_row(task, WEFT_FLAME_ENTHALPIES, node);
  const double *reaction = node_row(task, WEFT_FLAME_REACTION, node);
  const double lack = site[WEFT_SITE_TEMPERATURE] - node_row(task, WEFT_FLAME_STATE, node)[WEFT_THERMAL];
  const double warming =
      bulk[WEFT_BULK_DENSITY] * bulk[WEFT_BULK_CAPACITY] * lack / node_number(task, WEFT_NUMBER_STEP);
  const double release = -(node_dot(task, enthalpies, reaction) + reaction[WEFT_ENERGY]);
  const double most = 0.12 * bulk[WEFT_BULK_CONDUCTIVITY] * bulk[WEFT_BULK_TEMPERATURE] * site[WEFT_SITE_STIFFNESS];
  const double wanted = node_dot(task, enthalpies, y) / site[WEFT_SITE_VOLUME] + warming - release;
  return site[WEFT_SITE_VOLUME] * fmax(-20 * most, fmin(most, wanted));
}

/* Adds to Y what comes from outside the gas, and counts it. */
WEFT_INLINE void add_gains(const flame_task *task, size_t node, double *y) {
  const double *site = node_row(task, WEFT_FLAME_SITES, node), *bulk = node_row(task, WEFT_FLAME_BULK, node);
  const double *x = node_row(task, WEFT_FLAME_X, node);
  const double *entering =
      task->arrays[WEFT_FLAME_TABLES] + task->gas.inflows + (size_t)site[WEFT_SITE_BOUNDARY] * task->gas.block;
  double *gains = node_row(task, WEFT_FLAME_GAINS, node);
  const double inflow = site[WEFT_SITE_INFLOW] * node_number(task, WEFT_NUMBER_INFLOW_FACTOR);
  const double outflow = bulk[WEFT_BULK_FLOW] * bulk[WEFT_BULK_DENSITY];
  const double time = task->stage.weight * node_number(task, WEFT_NUMBER_STEP);
  ROW_EACH (first, task->columns) {
    const weft_simd gain = row_conserved(first, inflow * row_load(entering, first) - outflow * row_load(x, first));
    row_store(y, first, row_load(y, first) + gain);
    row_store(gains, first, row_load(gains, first) + time * gain);
  }
  const double power = site[WEFT_SITE_TEMPERATURE] > 0 ? holding_power(task, node, y) : site[WEFT_SITE_HEATING];
  if (!row_leads()) return;
  y[WEFT_ENERGY] += power;
  gains[WEFT_ENERGY] += time * power;
}

/* NEXT has the change of the stage before the last, and gets this one's. SPARE has the last one's. */
WEFT_INLINE void flame_stage(const flame_task *task, size_t node) {
  const weft_flame_stage *stage = &task->stage;
  const double *site = node_row(task, WEFT_FLAME_SITES, node);
  double *x = node_row(task, WEFT_FLAME_X, node), *y = node_row(task, WEFT_FLAME_Y, node);
  double *next = node_row(task, WEFT_FLAME_NEXT, node), *kept = node_row(task, WEFT_FLAME_SLOPE, node);
  if (site[WEFT_SITE_INFLOW] != 0 ||
      site[WEFT_SITE_HEATING] + site[WEFT_SITE_TEMPERATURE] + site[WEFT_SITE_OUTFLOW] != 0)
    add_gains(task, node, y);
  const double step = node_number(task, WEFT_NUMBER_STEP), per_volume = 1 / site[WEFT_SITE_VOLUME];
  ROW_EACH (first, task->columns) {
    const weft_simd reaction = row_species(first, row_load(node_row(task, WEFT_FLAME_REACTION, node), first));
    const weft_simd slope = row_conserved(first, step * (per_volume * row_load(y, first) + reaction));
    weft_simd change = stage->slope * slope;
    if (stage->number == 1) {
      row_store(kept, first, slope);
    } else {
      const weft_simd last = row_load(node_row(task, WEFT_FLAME_SPARE, node), first);
      if (stage->keeps_last) row_store(kept, first, last);
      change += stage->kept * row_load(kept, first) + stage->last * last;
    }
    if (stage->number > 2) change += stage->earlier * row_load(next, first);
    row_store(next, first, change);
    row_store(x, first, row_load(node_row(task, WEFT_FLAME_STATE, node), first) + change);
  }
  node_put_primitives(task, x, *node_row(task, WEFT_FLAME_POTENTIAL, node), x);
}

#endif
