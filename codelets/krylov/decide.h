/* A decision: first each column's coefficients, and then, from all columns, whether to go on. */
#ifndef WEFT_CODELETS_KRYLOV_DECIDE_H
#define WEFT_CODELETS_KRYLOV_DECIDE_H

#include "codelets/krylov/bicgstab.h"
#include "codelets/krylov/cg.h"
#include "codelets/krylov/gmres.h"

#include <math.h>

WEFT_INLINE void krylov_open_cycle(krylov_columns c) {
  const weft_simd rr = krylov_decide_residual(c);
  if (c.arguments->method == WEFT_KRYLOV_CG) cg_decide_beta(c, krylov_real_sum(c, 1), weft_splat(0));
  if (c.arguments->method == WEFT_KRYLOV_GMRES) gmres_decide_start(c, rr);
  if (c.arguments->method == WEFT_KRYLOV_BICGSTAB)
    krylov_keep(c, WEFT_KRYLOV_RHO, weft_from_real(c.arguments->is_complex, rr));
}

WEFT_INLINE void krylov_close_iteration(krylov_columns c) {
  if (c.arguments->method == WEFT_KRYLOV_CG) cg_decide_update(c);
  if (c.arguments->method == WEFT_KRYLOV_GMRES) gmres_decide_update(c);
  if (c.arguments->method == WEFT_KRYLOV_BICGSTAB) bicgstab_decide_update(c);
  krylov_stop(c, weft_splat(c.state[WEFT_KRYLOV_ITERATIONS] + 1) >= c.arguments->max_iterations, WEFT_KRYLOV_TOO_LONG);
}

WEFT_INLINE void krylov_decide_columns(krylov_columns c) {
  switch (c.arguments->stage) {
  case WEFT_AFTER_LOAD:
    krylov_decide_scale(c);
    break;
  case WEFT_AFTER_FIRST_RESIDUAL:
  case WEFT_AFTER_RESIDUAL:
    krylov_open_cycle(c);
    break;
  case WEFT_AFTER_CG_INVERSE:
    cg_decide_inverse(c);
    break;
  case WEFT_AFTER_CG_PRODUCT:
    cg_decide_product(c);
    break;
  case WEFT_AFTER_BICGSTAB_FIRST_PRODUCT:
    bicgstab_decide_alpha(c);
    break;
  case WEFT_AFTER_BICGSTAB_SECOND_PRODUCT:
    bicgstab_decide_omega(c);
    break;
  case WEFT_AFTER_GMRES_PROJECT:
    gmres_decide_project(c);
    break;
  case WEFT_AFTER_GMRES_CYCLE:
    gmres_decide_cycle(c);
    break;
  case WEFT_AFTER_UPDATE:
    krylov_close_iteration(c);
    break;
  }
}

WEFT_INLINE bool krylov_any_going(const weft_krylov_arguments *arguments, double *state) {
  const double *ends = krylov_row(state, arguments->block, WEFT_KRYLOV_END);
  bool any = false;
  for (int column = 0; column < arguments->block; column++) any |= ends[column] == WEFT_KRYLOV_GOING;
  return any;
}

WEFT_INLINE weft_krylov_outcome krylov_worst_column(const weft_krylov_arguments *arguments, double *state) {
  const int block = arguments->block, width = arguments->is_complex ? 2 : 1;
  weft_krylov_outcome worst = {WEFT_KRYLOV_CONVERGED, (int)state[WEFT_KRYLOV_ITERATIONS], 0, -1};
  for (int column = 0; column < block; column += width) {
    const weft_krylov_end end = (weft_krylov_end)(int)krylov_row(state, block, WEFT_KRYLOV_END)[column];
    const double bb = krylov_row(state, block, WEFT_KRYLOV_BB)[column];
    const double residual = bb == 0 ? 0 : sqrt(krylov_row(state, block, WEFT_KRYLOV_RR)[column] / bb);
    if (end < worst.end || (end == worst.end && !(residual > worst.residual))) continue;
    worst.end = end;
    worst.column = column / width;
    worst.residual = residual;
  }
  return worst;
}

/* A column that has failed ends the solve. */
WEFT_INLINE void krylov_conclude_cycle(const weft_krylov_arguments *arguments, double *state) {
  weft_krylov_progress *progress = arguments->progress;
  const weft_krylov_outcome outcome = krylov_worst_column(arguments, state);
  const bool failed = outcome.end > WEFT_KRYLOV_ACCEPTED, going = !failed && krylov_any_going(arguments, state);
  state[WEFT_KRYLOV_STEP] = 0;
  state[WEFT_KRYLOV_ITERATING] = going;
  progress->iterating = going;
  progress->cycling = going;
  progress->last = outcome;
  if (!failed) return;
  if (progress->first_failure.end == WEFT_KRYLOV_GOING) progress->first_failure = outcome;
  *arguments->alarm = 1;
}

/* An iteration that the host submitted before it saw the end is not counted. */
WEFT_INLINE void krylov_conclude_iteration(const weft_krylov_arguments *arguments, double *state) {
  state[WEFT_KRYLOV_ITERATIONS] += state[WEFT_KRYLOV_ITERATING];
  state[WEFT_KRYLOV_STEP] += 1;
  const bool going = krylov_any_going(arguments, state) && krylov_step(state) != arguments->restart;
  state[WEFT_KRYLOV_ITERATING] = going;
  if (!going) arguments->progress->iterating = 0;
}

/* After all columns. */
WEFT_INLINE void krylov_decide_tail(const weft_krylov_arguments *arguments, double *state, int *ticket) {
  if (arguments->stage == WEFT_AFTER_LOAD) state[WEFT_KRYLOV_ITERATIONS] = 0;
  if (arguments->stage == WEFT_AFTER_FIRST_RESIDUAL || arguments->stage == WEFT_AFTER_RESIDUAL)
    krylov_conclude_cycle(arguments, state);
  if (arguments->stage == WEFT_AFTER_UPDATE) krylov_conclude_iteration(arguments, state);
  if (ticket) *ticket = state[WEFT_KRYLOV_ITERATING] != 0;
}

#endif
