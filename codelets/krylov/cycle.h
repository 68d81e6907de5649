/* What all methods share: the way into and out of a solve, and the true residual between its cycles. */
#ifndef WEFT_CODELETS_KRYLOV_CYCLE_H
#define WEFT_CODELETS_KRYLOV_CYCLE_H

#include "codelets/krylov/state.h"

WEFT_INLINE void krylov_invert(const weft_operands *o, weft_span at, weft_terms *terms) {
  (void)terms;
  const bool is_complex = o->arguments.is_complex;
  const weft_simd q = weft_get(o, 0, at), one = weft_from_real(is_complex, weft_splat(1));
  weft_put(o, 1, at,
           weft_select(weft_add_parts(is_complex, weft_magnitude(q)) == 0, one, weft_quotient(is_complex, one, q)));
}

WEFT_INLINE weft_simd krylov_by_row(const weft_operands *o, weft_span at, weft_simd free, weft_simd fixed) {
  if (!(o->arguments.variant & WEFT_KRYLOV_MASKED)) return free;
  return weft_select(weft_real_part(o->arguments.is_complex, weft_get(o, 0, at)) == 0, fixed, free);
}

WEFT_INLINE void krylov_mask(const weft_operands *o, weft_span at, weft_terms *terms) {
  (void)terms;
  weft_put(o, 2, at, krylov_by_row(o, at, weft_get(o, 1, at), weft_splat(0)));
}

/* A NaN in a fixed row reaches the sum too. */
WEFT_INLINE void krylov_load(const weft_operands *o, weft_span at, weft_terms *terms) {
  const weft_simd given = weft_get(o, 1, at), b = krylov_by_row(o, at, given, 0 * given);
  weft_put(o, 3, at, b);
  terms->of[0] = weft_magnitude(b);
  if (o->arguments.variant & WEFT_KRYLOV_APPLIED)
    terms->of[0] += weft_magnitude(weft_get(o, 2, at));
  else
    weft_put(o, 4, at, weft_splat(0));
}

WEFT_INLINE void krylov_unload(const weft_operands *o, weft_span at, weft_terms *terms) {
  (void)terms;
  const weft_simd e = weft_get(o, 2, at);
  weft_put(o, 3, at, o->arguments.variant & WEFT_KRYLOV_MASKED ? krylov_by_row(o, at, e, weft_get(o, 1, at)) : e);
}

WEFT_INLINE void krylov_put_residual(const weft_operands *o, weft_span at, weft_simd r, weft_terms *terms) {
  terms->of[0] = r * r;
  terms->of[1] = r * krylov_jacobi(o, at, r);
  weft_put(o, 1, at, r);
}

WEFT_INLINE void krylov_residual(const weft_operands *o, weft_span at, weft_terms *terms) {
  const weft_simd scale = krylov_get(o, 4, WEFT_KRYLOV_SCALE, at), b = weft_get(o, 2, at);
  krylov_put_residual(o, at, scale * (o->arguments.variant & WEFT_KRYLOV_APPLIED ? b - weft_get(o, 3, at) : b), terms);
  terms->of[2] = (scale * b) * (scale * b);
}

WEFT_INLINE void krylov_dots(const weft_operands *o, weft_span at, weft_terms *terms) {
  terms->of[0] = weft_inner(o->arguments.is_complex, weft_get(o, 0, at), weft_get(o, 1, at));
  terms->of[1] = weft_inner(o->arguments.is_complex, weft_get(o, 0, at), weft_get(o, 2, at));
}

WEFT_INLINE weft_simd krylov_larger(weft_simd a, weft_simd b) { return weft_fold_two(WEFT_FOLD_MAX, a, b); }

WEFT_INLINE void krylov_decide_scale(krylov_columns c) {
  const weft_simd size = krylov_larger(krylov_real_sum(c, 0), weft_splat(1e-300));
  krylov_keep(c, WEFT_KRYLOV_SCALE, 1 / size);
  krylov_keep(c, WEFT_KRYLOV_UNSCALE, size);
  krylov_keep(c, WEFT_KRYLOV_END, weft_splat(WEFT_KRYLOV_GOING));
  krylov_need_finite(c, size);
}

/* A column whose cycle ended short of the tolerance tries again if that cycle got anywhere. If its recurrence claimed
 * success, rounding is in the way, and the cycle must have halved the residual. */
WEFT_INLINE void krylov_judge_cycle(krylov_columns c, weft_simd before, weft_simd rr, weft_simd bb) {
  const weft_simd start = krylov_recall(c, WEFT_KRYLOV_RR);
  const weft_mask no_gain = rr >= (1 - 1e-9) * start;
  const weft_mask stalled = no_gain | ((before == WEFT_KRYLOV_CONVERGED) & (rr > 0.25 * start));
  const double acceptable = c.arguments->acceptable_tolerance;
  krylov_stop(c, stalled & (rr <= acceptable * acceptable * bb), WEFT_KRYLOV_ACCEPTED);
  krylov_stop(c, before == WEFT_KRYLOV_TOO_LONG, WEFT_KRYLOV_TOO_LONG);
  /* CG breaks down only on what is not positive definite, and that will not change. */
  const double gain_needed = c.arguments->method == WEFT_KRYLOV_CG ? 0 : 0.99;
  krylov_stop(c, (before == WEFT_KRYLOV_BREAKDOWN) & (rr >= gain_needed * start), WEFT_KRYLOV_BREAKDOWN);
  krylov_stop(c, stalled, WEFT_KRYLOV_STALLED);
}

/* Returns |r|^2. */
WEFT_INLINE weft_simd krylov_decide_residual(krylov_columns c) {
  const bool first = c.arguments->stage == WEFT_AFTER_FIRST_RESIDUAL;
  const weft_simd rr = krylov_real_sum(c, 0), given = krylov_real_sum(c, 2);
  /* With b = 0 and a guess, the first residual stands for b. */
  const weft_simd bb = first ? weft_select(given == 0, rr, given) : krylov_recall(c, WEFT_KRYLOV_BB);
  const weft_simd absolute = c.arguments->absolute_tolerance * krylov_recall(c, WEFT_KRYLOV_SCALE);
  const double relative = c.arguments->relative_tolerance;
  /* Below 1e-250 the other products may underflow, and would look like a breakdown. */
  const weft_simd goal =
      krylov_larger(krylov_larger(relative * relative * bb, absolute * absolute), weft_splat(1e-250));
  const weft_simd before = krylov_recall(c, WEFT_KRYLOV_END);
  krylov_keep(c, WEFT_KRYLOV_END, weft_select(before == WEFT_KRYLOV_NOT_FINITE, before, weft_splat(WEFT_KRYLOV_GOING)));
  krylov_need_finite(c, rr);
  krylov_stop(c, rr <= goal, WEFT_KRYLOV_CONVERGED);
  if (!first) krylov_judge_cycle(c, before, rr, bb);
  if (!first)
    krylov_stop(c, weft_splat(c.state[WEFT_KRYLOV_ITERATIONS]) >= c.arguments->max_iterations, WEFT_KRYLOV_TOO_LONG);
  /* A cycle that mends a drift aims low enough for its gain to show. */
  const weft_mask mends = (before == WEFT_KRYLOV_CONVERGED) & (0.01 * rr < goal);
  krylov_keep(c, WEFT_KRYLOV_TARGET, weft_select(mends, 0.01 * rr, goal));
  krylov_keep(c, WEFT_KRYLOV_RR, rr);
  krylov_keep(c, WEFT_KRYLOV_BB, bb);
  return rr;
}

#endif
