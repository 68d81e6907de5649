/* The equations of a closed, adiabatic gas, as the integrator asks for them:
 *   n_k' = sum_r nu_kr q_r / density,   N' = sum_k n_k',   T' = -sum_k e_k n_k' / sum_k n_k c_k,
 * where e and c are h and cp at constant pressure, and u and cv at constant volume. Forcing adds to each. */
#ifndef WEFT_CHEMISTRY_EQUATIONS_H
#define WEFT_CHEMISTRY_EQUATIONS_H

#include "codelets/chemistry/program.h"
#include "codelets/chemistry/reactions.h"
#include "codelets/lanes/rows.h"

typedef struct {
  const weft_job *job;
  const weft_plan *plan;
  weft_vectors vectors;
  weft_simd held;   /* the pressure or the density, whichever is constant */
  weft_simd energy; /* h/R or u/R at the start */
  weft_simd trace;
} weft_system;

enum { SYSTEM_FAST_MODES_DECAY = 1 };

WEFT_INLINE weft_system system_start(weft_team team, const weft_job *job) {
  const weft_plan *plan = WEFT_JOB_PLAN(job);
  weft_fill(team, plan->slots.count, 1); /* also the concentration of the species that pads lists */
  WEFT_FOR_EACH (team, i, plan->constant_count)
    *weft_slot(team, i) = weft_splat(WEFT_PLAN_TABLE(double, plan, constants)[i]);
  WEFT_FOR_EACH (team, i, plan->forced ? plan->species_count + 2 : 0)
    *weft_slot(team, plan->slots.forcing + i) = weft_splat(0);
  if (weft_single(team)) *weft_slot(team, plan->slots.potential + plan->species_count) = weft_splat(0);
  weft_sync(team);
  const weft_system system = {
      job,           plan,          weft_vectors_at(plan->slots.vectors, plan->species_count + 2),
      weft_splat(1), weft_splat(1), weft_splat(1)};
  return system;
}

WEFT_INLINE bool system_stays_positive(const weft_system *system) { return !system->plan->forced; }

/* Reads the unknowns in the slots from `at` on, and sets each species' slots. */
WEFT_INLINE gas_state gas_at(weft_team team, const weft_system *system, int at, bool derivatives) {
  const weft_plan *plan = system->plan;
  const weft_plan_slots *slots = &plan->slots;
  const int count = plan->species_count;
  const weft_simd moles = *weft_slot(team, at + count);
  gas_state gas;
  const gas_temperature t = gas.temperature = temperature_of(*weft_slot(team, at + count + 1));
  const weft_simd work = WEFT_GAS_CONSTANT * moles * t.value; /* P / density */
  gas.density = plan->constant_volume ? system->held : system->held / work;
  gas.volume = 1 / gas.density;
  gas.concentration = gas.density * moles;
  gas.inverse_concentration = 1 / gas.concentration;
  gas.log_pressure = plan->pressure_laws ? weft_log2(gas.density * work) : work;
  gas.trace = system->trace;
  const weft_simd log_volume = t.log - 3.6072233431597183; /* log2(RT/P0) */
  const double expansion = plan->constant_volume;
  WEFT_FOR_EACH (team, k, count) {
    const species_thermo s = plan_thermo(plan, k, t);
    *weft_slot(team, slots->concentration + k) = gas.density * *weft_slot(team, at + k);
    *weft_slot(team, slots->potential + k) = weft_scale_add(WEFT_LOG2E, s.enthalpy - s.entropy, log_volume);
    *weft_slot(team, slots->heat + k) = (expansion - s.enthalpy) * t.value;
    *weft_slot(team, slots->capacity + k) = s.capacity - expansion;
    if (!derivatives) continue;
    *weft_slot(team, slots->potential_slope + k) = 1 - s.enthalpy;
    *weft_slot(team, slots->capacity_slope + k) = s.capacity_slope * t.inverse;
  }
  if (derivatives && weft_single(team)) *weft_slot(team, slots->potential_slope + count) = weft_splat(0);
  weft_sync(team);
  return gas;
}

WEFT_INLINE void system_evaluate(weft_team team, weft_system *system) {
  const gas_state gas = gas_at(team, system, system->vectors.point, false);
  put_progress(team, system->plan, &gas, 0, system->plan->reaction_count, false);
  run_program(team, system->plan, WEFT_PROGRAM_SLOPE);
}

WEFT_INLINE void system_linearise(weft_team team, weft_system *system) {
  const weft_plan *plan = system->plan;
  const weft_vectors v = system->vectors;
  const int32_t *starts = WEFT_PLAN_TABLE(int32_t, plan, chunk_starts);
  WEFT_FOR_EACH (team, i, v.size) *weft_slot(team, v.point + i) = *weft_slot(team, v.state + i);

  const gas_state gas = gas_at(team, system, v.state, true);
  for (int chunk = 0; chunk < plan->chunk_count; chunk++) {
    put_progress(team, plan, &gas, starts[chunk], starts[chunk + 1], true);
    run_program(team, plan, WEFT_PROGRAM_CHUNKS + chunk);
  }
  run_program(team, plan, WEFT_PROGRAM_SLOPE);
}

WEFT_INLINE weft_simd system_drain(weft_team team, const weft_system *system, int i) {
  const weft_plan *plan = system->plan;
  return plan->forced ? weft_min(*weft_slot(team, plan->slots.forcing + i), weft_splat(0)) : weft_splat(0);
}

WEFT_INLINE weft_simd system_decay(weft_team team, const weft_system *system, int i) {
  return i < system->plan->species_count ? -*weft_slot(team, system->plan->slots.pivots + i) : weft_splat(0);
}

WEFT_INLINE void system_factor(weft_team team, weft_system *system, weft_simd shift) {
  if (weft_single(team)) *weft_slot(team, system->plan->slots.shift) = shift;
  run_program(team, system->plan, WEFT_PROGRAM_FACTOR);
}

WEFT_INLINE void system_solve(weft_team team, weft_system *system) {
  run_program(team, system->plan, WEFT_PROGRAM_SOLVE);
}

/* The factors do not pivot. Instead a pivot that is negative, or tiny beside the shift, rejects the step: as the step
 * shrinks, every pivot tends to the shift. This also keeps a long step from damping a mode that should explode. */
WEFT_INLINE weft_mask system_trusted(weft_team team, const weft_system *system, weft_simd shift, int i) {
  const weft_simd ratio = shift * *weft_slot(team, system->plan->slots.pivots + i);
  return (ratio > 0) & (ratio < 1e6);
}

/* N and T are held to the relative tolerance alone. */
WEFT_INLINE double system_unit(const weft_system *system, int i) {
  return i < system->plan->species_count ? WEFT_PLAN_TABLE(double, system->plan, inverse_masses)[i] : 0;
}

#endif
