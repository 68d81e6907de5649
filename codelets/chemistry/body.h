/* The bodies of the chemistry codelets. */
#ifndef WEFT_CHEMISTRY_BODY_H
#define WEFT_CHEMISTRY_BODY_H

#include "codelets/chemistry/codelets.h"
#include "codelets/chemistry/states.h"

#include "codelets/lanes/integrator.h"

/* Writes the rates or the heat release, once the slope is known. NaN in `poison` marks a state that is not valid. */
WEFT_INLINE void put_observed(weft_team team, const weft_system *system, bool all_rates, weft_mask mask,
                              weft_simd cells, weft_simd poison) {
  const weft_plan *plan = system->plan;
  const weft_rows results = system->job->outcomes;
  const weft_vectors v = system->vectors;
  const int count = plan->species_count;
  const weft_simd moles = *weft_slot(team, v.state + count), t = *weft_slot(team, v.state + count + 1);
  const weft_simd density =
      poison + (plan->constant_volume ? system->held : system->held / (WEFT_GAS_CONSTANT * moles * t));
  const double expansion = plan->constant_volume;
  if (all_rates) {
    WEFT_FOR_EACH (team, k, count)
      weft_write_column(results, WEFT_FIRST_RATE + k, mask, cells, density * *weft_slot(team, v.slope + k));
    weft_simd capacity;
    const weft_simd energy = energy_at(team, system, t, &capacity);
    if (!weft_single(team)) return;
    weft_write_column(results, 0, mask, cells, density);
    weft_write_column(results, 1, mask, cells, WEFT_GAS_CONSTANT * (capacity + expansion * moles) + poison);
    weft_write_column(results, 2, mask, cells, WEFT_GAS_CONSTANT * (energy + expansion * moles * t) + poison);
    return;
  }
  WEFT_FOR_EACH (team, k, count)
    *weft_slot(team, v.slope + k) *= *weft_slot(team, plan->slots.heat + k) - expansion * t;
  weft_sync(team);
  const weft_simd release = WEFT_GAS_CONSTANT * density * weft_sum(team, v.slope, count, v.stages);
  if (weft_single(team)) weft_write_column(results, 0, mask, cells, release);
}

WEFT_INLINE void chemistry_observe(weft_team team, const weft_job *job) {
  weft_system system = system_start(team, job);
  const weft_vectors v = system.vectors;
  for (weft_simd cells = weft_splat(0);;) {
    cells = weft_refill(team, job, false, cells >= 0, cells, v.slope);
    const weft_mask mask = cells >= 0;
    if (!weft_any(team, mask)) return;
    const weft_mask valid = load_state(team, &system, mask, cells);
    const weft_simd poison = weft_select(valid, weft_splat(0), weft_splat(__builtin_nan("")));
    if (job->settings.variant == WEFT_OBSERVE_TEMPERATURE) {
      if (weft_single(team))
        weft_write_column(job->outcomes, 0, mask, cells, *weft_slot(team, v.state + v.size - 1) + poison);
      continue;
    }
    system.trace = weft_splat(1e-100); /* no step depends on these rates, so powers stay powers */
    WEFT_FOR_EACH (team, i, v.size) *weft_slot(team, v.point + i) = *weft_slot(team, v.state + i);
    weft_sync(team);
    system_evaluate(team, &system);
    put_observed(team, &system, job->settings.variant == WEFT_OBSERVE_RATES, mask, cells, poison);
  }
}

#endif
