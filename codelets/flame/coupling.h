/* The second half of a step: from transport to the reactor and back, the step's errors, and what the next one keeps.
 *
 * Transport has run with the last step's reaction as a source. The reactor now runs with the mean of that transport as
 * its forcing. The two results differ by the step times the change of the reaction, which is the coupling's error. */
#ifndef WEFT_FLAME_COUPLING_H
#define WEFT_FLAME_COUPLING_H

#include "codelets/flame/node.h"

/* X has transport's h and Y_k, and NEXT its change. NEXT becomes its state.
 *
 * The reactor takes the density of the equation of state, from which the node's may have drifted. Its time is stretched
 * by their ratio, so that the drift slows chemistry as it slows transport. Otherwise it would upset their balance, and
 * feed on that in long steps. */
WEFT_INLINE void flame_couple(const flame_task *task, size_t node) {
  const double *state = node_row(task, WEFT_FLAME_STATE, node), *x = node_row(task, WEFT_FLAME_X, node);
  double *next = node_row(task, WEFT_FLAME_NEXT, node), *forcing = node_row(task, WEFT_FLAME_Y, node);
  ROW_EACH (first, task->columns) row_store(next, first, row_load(state, first) + row_load(next, first));
  const double density = node_total(task, state), volume = 1 / density;
  const double mean_volume = 2 / (density + node_total(task, next)), step = node_number(task, WEFT_NUMBER_STEP);
  const double time = step * mean_volume * node_row(task, WEFT_FLAME_BULK, node)[WEFT_BULK_DENSITY];
  ROW_EACH (first, task->columns) {
    const weft_simd reaction = row_species(first, row_load(node_row(task, WEFT_FLAME_REACTION, node), first));
    row_store(forcing, first, row_load(x, first) - volume * row_load(state, first) - step * mean_volume * reaction);
  }
  node_narrow(task, state, volume, node_row(task, WEFT_FLAME_GAS, node));
  node_narrow(task, forcing, 1 / time, node_row(task, WEFT_FLAME_FORCING, node));
  if (row_leads()) *node_row(task, WEFT_FLAME_LOAD, node) = time;
}

/* NEXT takes the reactor's species, SLOPE gets the step's reaction, and SPARE the coupling's errors: in the energy's
 * column that of the temperature, relative to it. Y gets the masses by which the two results differ. */
WEFT_INLINE void flame_absorb(const flame_task *task, size_t node) {
  double *next = node_row(task, WEFT_FLAME_NEXT, node), *errors = node_row(task, WEFT_FLAME_SPARE, node);
  double *x = node_row(task, WEFT_FLAME_X, node);
  const double *gas = node_row(task, WEFT_FLAME_GAS, node), *bulk = node_row(task, WEFT_FLAME_BULK, node);
  const double density = node_total(task, next);
  const double mean_density = (density + node_total(task, node_row(task, WEFT_FLAME_STATE, node))) / 2;
  const double mass = density * node_row(task, WEFT_FLAME_SITES, node)[WEFT_SITE_VOLUME];
  const double rate = mean_density / node_number(task, WEFT_NUMBER_STEP);
  for (int k = row_thread(); k < task->gas.species; k += ROW_THREADS)
    x[WEFT_SPECIES + k] = gas[1 + k] - x[WEFT_SPECIES + k];
  row_put_head(x, 0, 0, 0);
  const double heat = node_dot(task, x, node_row(task, WEFT_FLAME_ENTHALPIES, node));
  ROW_EACH (first, task->columns) {
    const weft_simd change = row_load(x, first);
    const weft_simd reaction = row_species(first, row_load(node_row(task, WEFT_FLAME_REACTION, node), first));
    row_store(next, first, row_load(next, first) + density * change);
    row_store(node_row(task, WEFT_FLAME_SLOPE, node), first, reaction + rate * change);
    row_store(errors, first, weft_abs(change));
    row_store(node_row(task, WEFT_FLAME_Y, node), first, mass * change);
  }
  row_put_head(errors, fabs(heat) / (bulk[WEFT_BULK_CAPACITY] * bulk[WEFT_BULK_TEMPERATURE]), 0, 0);
}

/* Adds to the errors how far the gas is from its extrapolation, which the frozen properties relied on, and how much it
 * has changed: each in the temperature over itself or in the sum of the mole fractions, whichever is more. */
WEFT_INLINE void flame_assess(const flame_task *task, size_t node) {
  const double *state = node_row(task, WEFT_FLAME_STATE, node), *trend = node_row(task, WEFT_FLAME_TREND, node);
  const double *next = node_row(task, WEFT_FLAME_NEXT, node);
  const double step = node_number(task, WEFT_NUMBER_STEP), before = state[WEFT_THERMAL];
  const double volume = 1 / node_total(task, state), next_volume = 1 / node_total(task, next);
  weft_simd missed = weft_splat(0), changed = missed;
  ROW_EACH (first, task->columns) {
    const weft_simd change = next_volume * row_load(next, first) - volume * row_load(state, first);
    missed += row_load(node_inverse_masses(task), first) * weft_abs(change - step * row_load(trend, first));
    changed += row_load(node_inverse_masses(task), first) * weft_abs(change);
  }
  const double molar_mass = node_row(task, WEFT_FLAME_BULK, node)[WEFT_BULK_MOLAR_MASS];
  const double mix_missed = molar_mass * row_sum(missed), mix_changed = molar_mass * row_sum(changed);
  const double warming = *node_row(task, WEFT_FLAME_TEMPERATURE, node) - before;
  const double miss = fabs(warming - step * trend[WEFT_THERMAL]) / before;
  double *errors = node_row(task, WEFT_FLAME_SPARE, node);
  row_put_head(errors, errors[WEFT_MISS_COUPLING], mix_missed > miss ? mix_missed : miss, /* keeps a NaN of T */
               fmax(mix_changed, fabs(warming) / before));
}

/* Takes the step. Its expansion is that of all its changes but advection: of diffusion, reaction and heating. */
WEFT_INLINE void flame_commit(const flame_task *task, size_t node) {
  double *state = node_row(task, WEFT_FLAME_STATE, node), *trend = node_row(task, WEFT_FLAME_TREND, node);
  double *reaction = node_row(task, WEFT_FLAME_REACTION, node), *rates = node_row(task, WEFT_FLAME_Y, node);
  const double *next = node_row(task, WEFT_FLAME_NEXT, node);
  const double step = node_number(task, WEFT_NUMBER_STEP), last = node_number(task, WEFT_NUMBER_LAST_STEP);
  const double temperature = *node_row(task, WEFT_FLAME_TEMPERATURE, node);
  const double potential = *node_row(task, WEFT_FLAME_POTENTIAL, node);
  const double warming = temperature - state[WEFT_THERMAL], rise = potential - state[WEFT_POTENTIAL];
  const double last_expansion = reaction[WEFT_THERMAL];
  const double rate = 1 / step, volume = 1 / node_total(task, state), next_volume = 1 / node_total(task, next);
  row_sync();
  ROW_EACH (first, task->columns) {
    const weft_simd before = row_load(state, first), after = row_load(next, first);
    row_store(rates, first, rate * (after - before));
    row_store(trend, first, rate * (next_volume * after - volume * before));
    row_store(state, first,
              row_with(first, row_with(first, after, WEFT_THERMAL, temperature), WEFT_POTENTIAL, potential));
    row_store(reaction, first, row_load(node_row(task, WEFT_FLAME_SLOPE, node), first));
  }
  const double expansion = node_expansion(task, node, rates) - *node_row(task, WEFT_FLAME_ADVECTED, node);
  const double per_interval = last > 0 ? 2 / (step + last) : 0;
  row_put_head(trend, per_interval * (expansion - last_expansion), rate * warming, per_interval * rise);
  row_put_head(reaction, -node_dot(task, reaction, node_row(task, WEFT_FLAME_ENTHALPIES, node)), expansion, 0);
}

/* For those who look at the state: X gets the progress, T, rho; Y_k, and Y the node's volume in every column. */
WEFT_INLINE void flame_expose(const flame_task *task, size_t node) {
  const double *state = node_row(task, WEFT_FLAME_STATE, node);
  double *x = node_row(task, WEFT_FLAME_X, node);
  const double density = node_total(task, state);
  const weft_simd volume = weft_splat(node_row(task, WEFT_FLAME_SITES, node)[WEFT_SITE_VOLUME]);
  ROW_EACH (first, task->columns) {
    row_store(x, first, row_load(state, first) / density);
    row_store(node_row(task, WEFT_FLAME_Y, node), first, volume);
  }
  const double progress = node_dot(task, x, task->arrays[WEFT_FLAME_TABLES] + task->gas.progress);
  row_put_head(x, fmax(0.0, progress), state[WEFT_THERMAL], density);
}

#endif
