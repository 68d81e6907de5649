/* Between a cell's state as the application keeps it and the unknowns. */
#ifndef WEFT_CHEMISTRY_STATES_H
#define WEFT_CHEMISTRY_STATES_H

#include "codelets/chemistry/equations.h"

WEFT_INLINE int first_fraction(const weft_plan *plan) { return plan->form == WEFT_FORM_ENTHALPY ? 1 : 2; }

/* The state's h/R and cp/R at a temperature, or u/R and cv/R. */
WEFT_INLINE weft_simd energy_at(weft_team team, const weft_system *system, weft_simd temperature, weft_simd *capacity) {
  const weft_plan *plan = system->plan;
  const gas_temperature t = temperature_of(temperature);
  const double expansion = plan->constant_volume;
  WEFT_FOR_EACH (team, k, plan->species_count) {
    const species_thermo s = plan_thermo(plan, k, t);
    const weft_simd moles = *weft_slot(team, system->vectors.state + k);
    *weft_slot(team, plan->slots.heat + k) = moles * (s.enthalpy - expansion);
    if (capacity) *weft_slot(team, plan->slots.capacity + k) = moles * (s.capacity - expansion);
  }
  weft_sync(team);
  if (capacity) *capacity = weft_sum(team, plan->slots.capacity, plan->species_count, system->vectors.stages);
  return temperature * weft_sum(team, plan->slots.heat, plan->species_count, system->vectors.stages);
}

/* Newton's method for the temperature of the cells in `mask`; NaN where there is none. It falls back on bisection,
 * which ends at the jump between two ranges if the energy lies within that jump. */
WEFT_INLINE weft_simd temperature_at(weft_team team, const weft_system *system, weft_mask mask, weft_simd energy,
                                     weft_simd guess) {
  weft_simd t = guess, low = weft_splat(0), high = weft_splat(WEFT_INFINITY);
  for (int iteration = 0; iteration < 60 && weft_any(team, mask); iteration++) {
    weft_simd capacity;
    const weft_simd lack = energy - energy_at(team, system, t, &capacity);
    /* An extrapolated polynomial turns over at some high temperature; no root beyond that counts. */
    const weft_mask too_cold = (lack > 0) & (capacity > 0);
    low = weft_select(too_cold, t, low);
    high = weft_select(too_cold, high, t);
    const weft_simd newton = weft_min(2 * t, t + lack / capacity);
    const weft_mask inside = (newton >= low) & (newton <= high) & (capacity > 0);
    const weft_mask close = (capacity > 0) & (weft_abs(newton - t) <= 1e-6 * t);
    const weft_mask bisect = weft_not(close) & (weft_not(inside) | ((high < 2 * low) & (weft_splat(iteration) > 7)));
    const weft_mask at_jump = (high - low <= 1e-9 * t) & (weft_abs(lack) < 0.05 * t * capacity);
    t = weft_select(mask, weft_select(bisect, 0.5 * (low + high), newton), t);
    mask = mask & weft_not(close | at_jump);
  }
  return weft_select(mask, weft_splat(__builtin_nan("")), t);
}

/* Mass fractions, or their forcing, to moles and their sum. */
WEFT_INLINE weft_simd load_moles(weft_team team, const weft_system *system, weft_rows rows, int first, weft_mask mask,
                                 weft_simd cells, int to) {
  const weft_plan *plan = system->plan;
  WEFT_FOR_EACH (team, k, plan->species_count) {
    const weft_simd fraction = weft_read_column(rows, first + k, mask, cells, weft_splat(0));
    weft_simd *moles = weft_slot(team, to + k);
    *moles = weft_select(mask, fraction * WEFT_PLAN_TABLE(double, plan, inverse_masses)[k], *moles);
  }
  weft_sync(team);
  return weft_sum(team, to, plan->species_count, system->vectors.stages);
}

/* Sets the two unknowns after the species. */
WEFT_INLINE void put_last_two(weft_team team, int slot, weft_mask mask, weft_simd first, weft_simd second) {
  if (weft_single(team)) {
    *weft_slot(team, slot) = weft_select(mask, first, *weft_slot(team, slot));
    *weft_slot(team, slot + 1) = weft_select(mask, second, *weft_slot(team, slot + 1));
  }
  weft_sync(team);
}

/* Sets the unknowns of the cells in `mask` to their state as it is; returns those that are valid. */
WEFT_INLINE weft_mask load_state(weft_team team, weft_system *system, weft_mask mask, weft_simd cells) {
  const weft_plan *plan = system->plan;
  const weft_job *job = system->job;
  const int count = plan->species_count, first = first_fraction(plan);
  const weft_simd lead = weft_read_column(job->states, 0, mask, cells, weft_splat(1));
  const weft_simd last = weft_read_column(job->states, first - 1, mask, cells, weft_splat(1));
  const weft_simd moles = load_moles(team, system, job->states, first, mask, cells, system->vectors.state);
  weft_simd t = lead, energy = last * (1 / WEFT_GAS_CONSTANT);
  if (plan->form == WEFT_FORM_TEMPERATURE_PRESSURE)
    energy = energy_at(team, system, t, NULL);
  else
    t = temperature_at(team, system, mask & weft_is_finite(energy + moles), energy, weft_splat(900));
  const weft_simd pressure = plan->form == WEFT_FORM_ENTHALPY ? weft_splat(plan->pressure) : last;
  const weft_simd density = plan->form == WEFT_FORM_DENSITY_ENERGY ? lead : pressure / (WEFT_GAS_CONSTANT * moles * t);
  put_last_two(team, system->vectors.state + count, mask, moles, t);
  system->held = weft_select(mask, plan->constant_volume ? density : pressure, system->held);
  system->energy = weft_select(mask, energy, system->energy);
  system->trace = weft_select(mask, density * (0.01 * job->settings.absolute_tolerance), system->trace);
  weft_simd all = energy + moles + density + t;
  if (job->forcing.values) {
    const weft_simd heating = weft_read_column(job->forcing, 0, mask, cells, weft_splat(0)) * (1 / WEFT_GAS_CONSTANT);
    const weft_simd added = load_moles(team, system, job->forcing, 1, mask, cells, plan->slots.forcing);
    put_last_two(team, plan->slots.forcing + count, mask, added, heating);
    all += heating + added;
  }
  return (t > 0) & (moles > 0) & (density > 0) & weft_is_finite(all);
}

/* Adds `sign` times the negative part of each species, as the application gave it, to its unknown. */
WEFT_INLINE void add_deficits(weft_team team, const weft_system *system, weft_mask mask, weft_simd cells, double sign) {
  const weft_plan *plan = system->plan;
  WEFT_FOR_EACH (team, k, plan->species_count) {
    const weft_simd given = weft_read_column(system->job->states, first_fraction(plan) + k, mask, cells, weft_splat(0));
    const weft_simd deficit = given * WEFT_PLAN_TABLE(double, plan, inverse_masses)[k];
    weft_simd *moles = weft_slot(team, system->vectors.state + k);
    *moles = weft_select(mask & (given < 0), weft_scale_add(sign, deficit, *moles), *moles);
  }
  weft_sync(team);
}

/* A negative species starts from zero, and its deficit is inert until system_store() adds it back: chain branching
 * would multiply a negative pool of radicals as it does a positive one. Clipping in the rates instead would hide a
 * fast species' decay from the Jacobian whenever it dips below zero. */
WEFT_INLINE weft_mask system_load(weft_team team, weft_system *system, weft_mask mask, weft_simd cells) {
  const weft_mask valid = load_state(team, system, mask, cells);
  add_deficits(team, system, mask, cells, -1);
  return valid;
}

/* Forcing may drain a species below zero, and chain branching then multiplies the lack until the gas is nonsense.
 * Gives the cells whose mass fractions lack less than a thousandth beyond what was drained. */
WEFT_INLINE weft_mask lacks_little(weft_team team, const weft_system *system, weft_simd dt) {
  const weft_plan *plan = system->plan;
  WEFT_FOR_EACH (team, k, plan->species_count) {
    const weft_simd spare = *weft_slot(team, system->vectors.state + k) - dt * system_drain(team, system, k);
    *weft_slot(team, plan->slots.heat + k) =
        weft_min(spare, weft_splat(0)) * WEFT_PLAN_TABLE(double, plan, molar_masses)[k];
  }
  weft_sync(team);
  return weft_sum(team, plan->slots.heat, plan->species_count, system->vectors.stages) > -1e-3;
}

/* The energy is kept exactly, so the temperature follows from it, not from its own equation. */
WEFT_INLINE weft_mask system_store(weft_team team, weft_system *system, weft_mask mask, weft_simd cells) {
  const weft_plan *plan = system->plan;
  const weft_job *job = system->job;
  const int count = plan->species_count, first = first_fraction(plan), state = system->vectors.state;
  weft_simd gain = weft_splat(0);
  if (job->forcing.values) {
    weft_simd dt = weft_splat(job->settings.dt);
    if (job->time_steps.values) dt = weft_read_column(job->time_steps, 0, mask, cells, dt);
    gain = weft_read_column(job->forcing, 0, mask, cells, gain) * dt;
    mask = mask & lacks_little(team, system, dt);
  }
  add_deficits(team, system, mask, cells, 1);
  if (plan->form == WEFT_FORM_TEMPERATURE_PRESSURE) {
    const weft_simd energy = weft_scale_add(1 / WEFT_GAS_CONSTANT, gain, system->energy);
    const weft_simd t = temperature_at(team, system, mask, energy, *weft_slot(team, state + count + 1));
    const weft_simd pressure = system->held * (WEFT_GAS_CONSTANT * *weft_slot(team, state + count) * t);
    mask = mask & (t > 0);
    if (weft_single(team)) weft_write_column(job->states, 0, mask, cells, t);
    if (weft_single(team) && plan->constant_volume) weft_write_column(job->states, 1, mask, cells, pressure);
  } else if (job->forcing.values && weft_single(team)) {
    const weft_simd before = weft_read_column(job->states, first - 1, mask, cells, gain);
    weft_write_column(job->states, first - 1, mask, cells, before + gain);
  }
  WEFT_FOR_EACH (team, k, count) {
    const weft_simd moles = *weft_slot(team, state + k);
    const weft_simd before = weft_read_column(job->states, first + k, mask, cells, moles);
    /* The way to moles and back would change the last bit of an inert species. */
    const weft_mask changed = mask & (moles != before * WEFT_PLAN_TABLE(double, plan, inverse_masses)[k]);
    weft_write_column(job->states, first + k, changed, cells, moles * WEFT_PLAN_TABLE(double, plan, molar_masses)[k]);
  }
  weft_sync(team);
  return mask;
}

#endif
