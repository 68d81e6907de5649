/* The start of a step: the gas in its middle, and the flow. Both stay frozen through the step's stages. */
#ifndef WEFT_FLAME_PREDICT_H
#define WEFT_FLAME_PREDICT_H

#include "codelets/flame/node.h"

/* The part of the drift from the equation of state that a step takes back. Twice this would be unstable. */
#define FLAME_RELAXATION 0.8

/* X gets the mass fractions, and the bulk its temperature, molar mass and density. */
WEFT_INLINE void flame_extrapolate(const flame_task *task, size_t node) {
  const double *state = node_row(task, WEFT_FLAME_STATE, node), *trend = node_row(task, WEFT_FLAME_TREND, node);
  double *x = node_row(task, WEFT_FLAME_X, node), *bulk = node_row(task, WEFT_FLAME_BULK, node);
  const double half = node_number(task, WEFT_NUMBER_STEP) / 2, volume = 1 / node_total(task, state);
  ROW_EACH (first, task->columns) {
    const weft_simd fraction = volume * row_load(state, first) + half * row_load(trend, first);
    row_store(x, first, row_species(first, weft_max(weft_splat(0), fraction)));
  }
  const double scale = 1 / node_total(task, x);
  ROW_EACH (first, task->columns) row_store(x, first, scale * row_load(x, first));
  const double molar_mass = 1 / node_dot(task, x, node_inverse_masses(task));
  const double temperature = fmax(state[WEFT_THERMAL] / 2, state[WEFT_THERMAL] + half * trend[WEFT_THERMAL]);
  if (!row_leads()) return;
  bulk[WEFT_BULK_TEMPERATURE] = temperature;
  bulk[WEFT_BULK_MOLAR_MASS] = molar_mass;
  bulk[WEFT_BULK_DENSITY] = task->gas.pressure * molar_mass / (WEFT_GAS_CONSTANT * temperature);
}

/* The potential's guess and load. The expansion is the last step's. What that lacks shows as a drift from the equation
 * of state, and taking the drift back makes it right to second order. */
WEFT_INLINE void put_load(const flame_task *task, size_t node) {
  const double *state = node_row(task, WEFT_FLAME_STATE, node), *trend = node_row(task, WEFT_FLAME_TREND, node);
  const double *site = node_row(task, WEFT_FLAME_SITES, node);
  const double step = node_number(task, WEFT_NUMBER_STEP), last = node_number(task, WEFT_NUMBER_LAST_STEP);
  const double moles = node_dot(task, state, node_inverse_masses(task));
  const double drift = moles * WEFT_GAS_CONSTANT * state[WEFT_THERMAL] / task->gas.pressure - 1;
  const double expansion =
      node_row(task, WEFT_FLAME_REACTION, node)[WEFT_THERMAL] + FLAME_RELAXATION * drift / fmax(step, last);
  const double flow =
      site[WEFT_SITE_VOLUME] * expansion + site[WEFT_SITE_INFLOW] * node_number(task, WEFT_NUMBER_INFLOW_FACTOR);
  if (!row_leads()) return;
  const bool fixed = site[WEFT_SITE_OUTFLOW] != 0;
  node_row(task, WEFT_FLAME_BULK, node)[WEFT_BULK_FLOW] = flow;
  *node_row(task, WEFT_FLAME_LOAD, node) = fixed ? 0 : -flow;
  *node_row(task, WEFT_FLAME_POTENTIAL, node) =
      fixed ? 0 : state[WEFT_POTENTIAL] + (step + last) / 2 * trend[WEFT_POTENTIAL];
}

/* With a_k = rho D_k, species k diffuses with the flux -a_k (grad Y_k + Y_k grad ln W). The correction velocity undoes
 * the sum of these, so all are carried by the mass flux
 *   G = rho grad phi + sum a_k grad Y_k + (sum a_k Y_k) grad ln W.
 * With b = lambda / cp, conduction and the enthalpy of the diffusing species come to the flux
 *   -b grad h - sum h_k (a_k - b) grad Y_k - (sum h_k a_k Y_k) grad ln W. */
WEFT_INLINE void flame_freeze(const flame_task *task, size_t node) {
  double *x = node_row(task, WEFT_FLAME_X, node), *enthalpies = node_row(task, WEFT_FLAME_ENTHALPIES, node);
  double *of_mass = node_row(task, WEFT_FLAME_FROZEN, node), *of_heat = of_mass + task->gas.block;
  const double *bulk = node_row(task, WEFT_FLAME_BULK, node);
  const double conduction = bulk[WEFT_BULK_CONDUCTIVITY] / bulk[WEFT_BULK_CAPACITY];
  row_put_head(enthalpies, -1, 0, 0);
  weft_simd mass = weft_splat(0), heat = mass;
  ROW_EACH (first, task->columns) {
    const weft_simd a = row_species(first, row_load(of_mass, first)), h = row_load(enthalpies, first);
    mass += a * row_load(x, first);
    heat += h * a * row_load(x, first);
    row_store(of_heat, first, h * (a - conduction));
  }
  row_put_head(of_mass, 0, row_sum(mass), bulk[WEFT_BULK_DENSITY]);
  row_put_head(of_heat, conduction, row_sum(heat), 0);
  row_put_head(x, node_dot(task, x, enthalpies), 0, 0);
  put_load(task, node);
}

/* After the potential's solve. What its equation leaves over at a node of an outflow is what leaves there. */
WEFT_INLINE void flame_flow(const flame_task *task, size_t node) {
  double *x = node_row(task, WEFT_FLAME_X, node), *flow = node_row(task, WEFT_FLAME_BULK, node) + WEFT_BULK_FLOW;
  const double potential = *node_row(task, WEFT_FLAME_POTENTIAL, node);
  ROW_EACH (first, WEFT_SPECIES) row_store(x, first, row_with(first, row_load(x, first), WEFT_POTENTIAL, potential));
  if (!row_leads()) return;
  const bool open = node_row(task, WEFT_FLAME_SITES, node)[WEFT_SITE_OUTFLOW] != 0;
  *flow = open ? *flow + *node_row(task, WEFT_FLAME_LOAD, node) : 0;
}

#endif
