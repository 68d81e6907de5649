/* An application's equations as the integrator asks for them, with a dense Jacobian. A template: see <weft/kernel.h>.
 */
#ifndef WEFT_LANES_DENSE_H
#define WEFT_LANES_DENSE_H

#include "codelets/lanes/lu.h"
#include "codelets/lanes/point.h"
#include "codelets/lanes/rows.h"

#ifndef WEFT_KERNEL_PARAMETERS
#define WEFT_KERNEL_PARAMETERS 0
#endif
#ifndef WEFT_KERNEL_SCRATCH
#define WEFT_KERNEL_SCRATCH 0
#endif

enum {
  DENSE_SIZE = WEFT_KERNEL_UNKNOWNS,
  DENSE_PARAMETER_COUNT = WEFT_KERNEL_PARAMETERS,
  DENSE_PARAMETERS = WEFT_INTEGRATOR_SLOTS(DENSE_SIZE),
  DENSE_PIVOTS = DENSE_PARAMETERS + DENSE_PARAMETER_COUNT,
  DENSE_MATRIX = DENSE_PIVOTS + 2 * DENSE_SIZE,
  DENSE_SCRATCH = DENSE_MATRIX + DENSE_SIZE * DENSE_SIZE,
  DENSE_SLOTS = DENSE_SCRATCH + (WEFT_KERNEL_SCRATCH)
};

enum { SYSTEM_FAST_MODES_DECAY = 0 };

typedef struct {
  const weft_job *job;
  weft_vectors vectors;
  weft_mask singular;
} weft_system;

WEFT_INLINE weft_system system_start(weft_team team, const weft_job *job) {
  const weft_system system = {job, weft_vectors_at(0, DENSE_SIZE), weft_splat(0) > 0};
  weft_fill(team, DENSE_SLOTS, 1);
  return system;
}

WEFT_INLINE bool system_stays_positive(const weft_system *system) {
  (void)system;
  return false;
}

WEFT_INLINE weft_point dense_point(weft_team team, const weft_system *system, int unknowns, int results) {
  const weft_point at = {team, system->job->tables, DENSE_SIZE, unknowns, DENSE_PARAMETERS, results, DENSE_SCRATCH};
  return at;
}

WEFT_INLINE weft_lu dense_lu(const weft_system *system) {
  const weft_lu lu = {DENSE_SIZE, DENSE_MATRIX, DENSE_PIVOTS, system->vectors.stages};
  return lu;
}

WEFT_INLINE weft_mask system_load(weft_team team, weft_system *system, weft_mask mask, weft_simd cells) {
  const weft_vectors v = system->vectors;
  WEFT_FOR_EACH (team, i, DENSE_SIZE + DENSE_PARAMETER_COUNT) {
    weft_simd *to = weft_slot(team, i < DENSE_SIZE ? v.state + i : DENSE_PARAMETERS + i - DENSE_SIZE);
    *to = weft_read_column(system->job->states, i, mask, cells, *to);
  }
  weft_sync(team);
  return weft_is_finite(weft_arg_max(team, v.state, 0, DENSE_SIZE, v.stages).value);
}

WEFT_INLINE weft_mask system_store(weft_team team, weft_system *system, weft_mask mask, weft_simd cells) {
  WEFT_FOR_EACH (team, i, DENSE_SIZE)
    weft_write_column(system->job->states, i, mask, cells, *weft_slot(team, system->vectors.state + i));
  weft_sync(team);
  return mask;
}

WEFT_INLINE void dense_slope(weft_team team, const weft_system *system, int unknowns, int results) {
  WEFT_KERNEL_SLOPE(dense_point(team, system, unknowns, results));
  weft_sync(team);
}

WEFT_INLINE void system_evaluate(weft_team team, weft_system *system) {
  dense_slope(team, system, system->vectors.point, system->vectors.slope);
}

#ifdef WEFT_KERNEL_JACOBIAN

WEFT_INLINE void dense_jacobian(weft_team team, const weft_system *system) {
  WEFT_FOR_EACH (team, i, DENSE_SIZE * DENSE_SIZE) *weft_slot(team, DENSE_MATRIX + i) = weft_splat(0);
  weft_sync(team);
  WEFT_KERNEL_JACOBIAN(dense_point(team, system, system->vectors.state, DENSE_MATRIX));
  weft_sync(team);
}

#else

/* Forward differences, by the square root of the rounding error times the size that the tolerances see in an unknown.
 */
WEFT_INLINE void dense_jacobian(weft_team team, const weft_system *system) {
  const weft_vectors v = system->vectors;
  const double least = system->job->settings.absolute_tolerance / system->job->settings.relative_tolerance;
  for (int j = 0; j < DENSE_SIZE; j++) {
    const weft_simd y = *weft_slot(team, v.state + j);
    const weft_simd moved = weft_scale_add(0x1p-26, weft_max(weft_splat(least), weft_abs(y)), y);
    WEFT_FOR_EACH (team, i, DENSE_SIZE) *weft_slot(team, v.point + i) = i == j ? moved : *weft_slot(team, v.state + i);
    weft_sync(team);
    dense_slope(team, system, v.point, DENSE_MATRIX + j * DENSE_SIZE);
    const weft_simd inverse = 1 / (moved - y);
    WEFT_FOR_EACH (team, i, DENSE_SIZE) {
      weft_simd *entry = weft_slot(team, DENSE_MATRIX + j * DENSE_SIZE + i);
      *entry = (*entry - *weft_slot(team, v.slope + i)) * inverse;
    }
  }
  weft_sync(team);
}

#endif

WEFT_INLINE void system_linearise(weft_team team, weft_system *system) {
  dense_slope(team, system, system->vectors.state, system->vectors.slope);
  dense_jacobian(team, system);
}

WEFT_INLINE weft_simd system_drain(weft_team team, const weft_system *system, int i) {
  (void)team, (void)system, (void)i;
  return weft_splat(0);
}

WEFT_INLINE weft_simd system_decay(weft_team team, const weft_system *system, int i) {
  return -*weft_lu_entry(team, dense_lu(system), i, i);
}

WEFT_INLINE void system_factor(weft_team team, weft_system *system, weft_simd shift) {
  WEFT_FOR_EACH (team, i, DENSE_SIZE * DENSE_SIZE) {
    weft_simd *entry = weft_slot(team, DENSE_MATRIX + i);
    *entry = i % (DENSE_SIZE + 1) == 0 ? shift - *entry : -*entry;
  }
  weft_sync(team);
  system->singular = weft_lu_factor(team, dense_lu(system));
}

WEFT_INLINE void system_solve(weft_team team, weft_system *system) {
  weft_sync(team);
  weft_lu_solve(team, dense_lu(system), system->vectors.slope);
}

WEFT_INLINE weft_mask system_trusted(weft_team team, const weft_system *system, weft_simd shift, int i) {
  (void)team, (void)shift, (void)i;
  return weft_not(system->singular);
}

WEFT_INLINE double system_unit(const weft_system *system, int i) {
  (void)system, (void)i;
  return 1;
}

#endif
