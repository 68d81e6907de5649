/* The arithmetic of conjugate gradients. */
#ifndef WEFT_CODELETS_CG_BODY_H
#define WEFT_CODELETS_CG_BODY_H

#include "codelets/cg/codelets.h"
#include "codelets/common/pointwise_body.h"

#include <float.h>
#include <math.h>

WEFT_INLINE double *cg_row(double *state, int block, int row) {
  return state + (size_t)row * (block + WEFT_COLUMN_WRAP);
}

WEFT_INLINE weft_simd cg_get(const weft_operands *o, int state, int row, weft_span at) {
  return weft_get_columns(cg_row(o->data[state], o->arguments.block, row), at);
}

WEFT_INLINE weft_simd cg_precondition(const weft_operands *o, weft_span at, weft_simd r) {
  return o->arguments.variant & WEFT_CG_JACOBI ? weft_get(o, 0, at) * r : r;
}

WEFT_INLINE void cg_put_residual(const weft_operands *o, weft_span at, weft_simd r, weft_terms *terms) {
  terms->of[0] = r * cg_precondition(o, at, r);
  terms->of[1] = r * r;
  weft_put(o, 1, at, r);
}

WEFT_INLINE void cg_start(const weft_operands *o, weft_span at, weft_terms *terms) {
  const weft_simd b = weft_get(o, 3, at);
  terms->of[2] = b * b;
  cg_put_residual(o, at, o->arguments.variant & WEFT_CG_GUESS ? b - weft_get(o, 2, at) : b, terms);
  weft_put(o, 4, at, weft_splat(0));
  weft_put(o, 5, at, weft_splat(0));
}

WEFT_INLINE void cg_direction(const weft_operands *o, weft_span at, weft_terms *terms) {
  (void)terms;
  const weft_simd p = weft_get(o, 2, at);
  const weft_simd z =
      o->arguments.variant & WEFT_CG_GIVEN ? weft_get(o, 0, at) : cg_precondition(o, at, weft_get(o, 1, at));
  const weft_simd e = weft_multiply_add(cg_get(o, 4, WEFT_CG_ALPHA, at), p, weft_get(o, 3, at));
  weft_put(o, 2, at, weft_multiply_add(cg_get(o, 4, WEFT_CG_BETA, at), p, z));
  weft_put(o, 3, at, e);
}

WEFT_INLINE void cg_residual(const weft_operands *o, weft_span at, weft_terms *terms) {
  cg_put_residual(o, at, weft_multiply_add(-cg_get(o, 3, WEFT_CG_ALPHA, at), weft_get(o, 2, at), weft_get(o, 1, at)),
                  terms);
}

WEFT_INLINE void cg_products(const weft_operands *o, weft_span at, weft_terms *terms) {
  terms->of[0] = weft_get(o, 1, at) * weft_get(o, 0, at);
  terms->of[1] = weft_get(o, 2, at) * weft_get(o, 0, at);
}

WEFT_INLINE void cg_finish(const weft_operands *o, weft_span at, weft_terms *terms) {
  (void)terms;
  const weft_simd e = weft_multiply_add(cg_get(o, 3, WEFT_CG_ALPHA, at), weft_get(o, 0, at), weft_get(o, 1, at));
  weft_put(o, 2, at, o->arguments.variant & WEFT_CG_GUESS ? weft_get(o, 2, at) + e : e);
}

/* The decisions, for a few columns. WEFT_CG_END holds a column's weft_cg_end, where 0 means that it goes on. */
typedef struct {
  const weft_cg_arguments *arguments;
  const double *sums;
  double *state;
  int first, lanes;
} cg_columns;

WEFT_INLINE weft_simd cg_sum(cg_columns c, int sum) {
  const double *sums = c.sums + (size_t)sum * c.arguments->block;
  if (!c.arguments->coupled) return weft_load_first(sums + c.first, c.lanes);
  double total = 0;
  for (int column = 0; column < c.arguments->block; column++) total += sums[column];
  return weft_splat(total);
}

WEFT_INLINE weft_simd cg_load(cg_columns c, int row) {
  return weft_load_first(cg_row(c.state, c.arguments->block, row) + c.first, c.lanes);
}

WEFT_INLINE void cg_store(cg_columns c, int row, weft_simd value) {
  weft_store_first(cg_row(c.state, c.arguments->block, row) + c.first, c.lanes, value);
}

/* Ends the columns that go on and whose `positive` is not a finite positive number. */
WEFT_INLINE weft_simd cg_check(weft_simd end, weft_simd positive) {
  const weft_simd verdict = weft_select(
      positive * 0 == 0, weft_select(positive > 0, end, weft_splat(WEFT_CG_BREAKDOWN)), weft_splat(WEFT_CG_NOT_FINITE));
  return weft_select(end == 0, verdict, end);
}

WEFT_INLINE void cg_decide_alpha(cg_columns c) {
  const weft_simd pq = cg_sum(c, 0);
  const weft_simd end = cg_check(cg_load(c, WEFT_CG_END), pq);
  cg_store(c, WEFT_CG_END, end);
  cg_store(c, WEFT_CG_PQ, pq);
  cg_store(c, WEFT_CG_ALPHA, weft_select(end == 0, cg_load(c, WEFT_CG_RZ) / pq, weft_splat(0)));
}

WEFT_INLINE void cg_decide_beta(cg_columns c) {
  const bool start = c.arguments->stage == WEFT_CG_AT_START;
  const weft_simd zero = weft_splat(0);
  const weft_simd rz = cg_sum(c, 0);
  const weft_simd rr = cg_sum(c, 1);
  /* With b = 0 and a guess, the first residual gives the scale. */
  const weft_simd bb = start ? weft_select(cg_sum(c, 2) == 0, rr, cg_sum(c, 2)) : cg_load(c, WEFT_CG_BB);
  const double relative = c.arguments->relative_tolerance;
  const double absolute = c.arguments->absolute_tolerance;
  /* Below 1e-250 the other products may underflow, and would look like a breakdown. */
  const weft_mask small =
      ((rr <= relative * relative * bb) & (bb <= DBL_MAX)) | (rr <= absolute * absolute) | (rr < 1e-250);
  weft_simd end = start ? zero : cg_load(c, WEFT_CG_END);
  end = cg_check(weft_select((end == 0) & small, weft_splat(WEFT_CG_CONVERGED), end), rz + 0 * bb);
  cg_store(c, WEFT_CG_BETA, start ? zero : weft_select(end == 0, rz / cg_load(c, WEFT_CG_RZ), zero));
  if (start) cg_store(c, WEFT_CG_ALPHA, zero);
  if (start) cg_store(c, WEFT_CG_PQ, zero);
  cg_store(c, WEFT_CG_END, end);
  cg_store(c, WEFT_CG_RZ, rz);
  cg_store(c, WEFT_CG_RR, rr);
  cg_store(c, WEFT_CG_BB, bb);
}

/* This beta makes the new direction conjugate to the last one even if M varies. */
WEFT_INLINE void cg_decide_flexible_beta(cg_columns c) {
  const weft_simd end = cg_check(cg_load(c, WEFT_CG_END), cg_sum(c, 0));
  const weft_simd pq = cg_load(c, WEFT_CG_PQ);
  cg_store(c, WEFT_CG_END, end);
  cg_store(c, WEFT_CG_RZ, cg_sum(c, 0));
  cg_store(c, WEFT_CG_BETA, weft_select((end == 0) & (pq > 0), -cg_sum(c, 1) / pq, weft_splat(0)));
}

WEFT_INLINE void cg_decide_columns(cg_columns c) {
  if (c.arguments->stage == WEFT_CG_AT_INVERSE)
    cg_decide_flexible_beta(c);
  else if (c.arguments->stage == WEFT_CG_AT_CURVATURE)
    cg_decide_alpha(c);
  else
    cg_decide_beta(c);
}

WEFT_INLINE weft_cg_outcome cg_outcome(const weft_cg_arguments *arguments, double *state, int iterations) {
  const int block = arguments->block;
  weft_cg_outcome outcome = {WEFT_CG_CONVERGED, iterations, 0, 0};
  for (int column = 0; column < block && outcome.end <= WEFT_CG_TOO_LONG; column++) {
    weft_cg_end end = (weft_cg_end)(int)cg_row(state, block, WEFT_CG_END)[column];
    if (end == WEFT_CG_GOING) end = WEFT_CG_TOO_LONG;
    const double bb = cg_row(state, block, WEFT_CG_BB)[column];
    const double squared = bb == 0 ? 0 : cg_row(state, block, WEFT_CG_RR)[column] / bb;
    if (end < outcome.end || (end == outcome.end && squared <= outcome.residual)) continue;
    outcome.end = end;
    outcome.column = column;
    outcome.residual = squared;
  }
  outcome.residual = sqrt(outcome.residual);
  if (outcome.end == WEFT_CG_TOO_LONG && iterations < arguments->max_iterations) outcome.end = WEFT_CG_GOING;
  return outcome;
}

/* After all columns. The number after the state's rows counts the iterations. */
WEFT_INLINE void cg_decide_tail(const weft_cg_arguments *arguments, double *state) {
  const int block = arguments->block;
  for (int row = WEFT_CG_ALPHA; row <= WEFT_CG_BETA; row++)
    for (int i = 0; i < WEFT_COLUMN_WRAP; i++)
      cg_row(state, block, row)[block + i] = cg_row(state, block, row)[i % block];
  if (arguments->stage == WEFT_CG_AT_CURVATURE || arguments->stage == WEFT_CG_AT_INVERSE) return;
  double *iterations = cg_row(state, block, WEFT_CG_ROWS);
  *iterations = arguments->stage == WEFT_CG_AT_START ? 0 : *iterations + 1;
  const weft_cg_outcome outcome = cg_outcome(arguments, state, (int)*iterations);
  weft_cg_progress *progress = arguments->progress;
  progress->going = outcome.end == WEFT_CG_GOING;
  progress->last = outcome;
  if (outcome.end <= WEFT_CG_CONVERGED) return;
  if (progress->first_failure.end <= WEFT_CG_CONVERGED) progress->first_failure = outcome;
  *arguments->alarm = 1;
}

#endif
