/* Flexible GMRES. The state says how long the basis is, so that every iteration is the same tasks.
 *
 * It is modified Gram-Schmidt with the memory traffic and the two reductions of the classical form: one pass gives
 * v_k . r and v_k . v_last for all k, and then h_k = v_k . r - sum over i < k of (v_k . v_i) h_i.
 *
 * ALPHA is 1 / |r|, and RHO the residual of the least-squares problem, which the rotations keep real. */
#ifndef WEFT_CODELETS_KRYLOV_GMRES_H
#define WEFT_CODELETS_KRYLOV_GMRES_H

#include "codelets/krylov/state.h"

/* For each basis vector the state has these rows. A square matrix follows them, with the triangular factor on and above
 * its diagonal, and v_k . v_i below. */
enum { GMRES_H, GMRES_Y, GMRES_COSINE, GMRES_SINE, GMRES_ROWS };

WEFT_INLINE int gmres_row(int k, int row) { return WEFT_KRYLOV_ROWS + k * GMRES_ROWS + row; }

WEFT_INLINE int gmres_restart(const weft_operands *o) { return o->arguments.variant >> WEFT_KRYLOV_RESTART_SHIFT; }

/* Basis vectors are doubles, and the basis follows the state. M v_k comes after all v. */
WEFT_INLINE double *gmres_place(const weft_operands *o, int state, int k, weft_span at) {
  const size_t block = (size_t)o->arguments.block;
  return o->data[state + 1] + k * WEFT_GMRES_PITCH(o->arguments.entries * block) + at.entry * block + at.offset;
}

WEFT_INLINE weft_simd gmres_basis(const weft_operands *o, int state, int k, weft_span at) {
  const double *place = gmres_place(o, state, k, at);
#ifndef __CUDACC__
  __builtin_prefetch(place + 32); /* there are more streams than the hardware follows */
#endif
  return weft_load_first(place, at.count);
}

/* The sum of the first `count` vectors from `first` on, each times its number in `row`. */
WEFT_INLINE weft_simd gmres_combine(const weft_operands *o, int state, weft_span at, int first, int count, int row) {
  weft_simd sum = weft_splat(0);
  for (int k = 0; k < count; k++)
    sum = weft_add_product(o->arguments.is_complex, krylov_get(o, state, gmres_row(k, row), at),
                           gmres_basis(o, state, first + k, at), sum);
  return sum;
}

WEFT_INLINE void gmres_extend(const weft_operands *o, weft_span at, weft_terms *terms) {
  (void)terms;
  const weft_simd v = krylov_get(o, 3, WEFT_KRYLOV_ALPHA, at) * weft_get(o, 1, at);
  weft_store_first(gmres_place(o, 3, krylov_step(o->data[3]), at), at.count, v);
  weft_put(o, 2, at, krylov_jacobi(o, at, v));
}

typedef struct {
  weft_simd r, last;
} gmres_pair;

WEFT_INLINE gmres_pair gmres_pair_at(const weft_operands *o, weft_span at, int last) {
  const gmres_pair pair = {weft_get(o, 0, at), gmres_basis(o, 1, last, at)};
  return pair;
}

WEFT_INLINE void gmres_project(const weft_operands *o, weft_span at, gmres_pair pair, int k, weft_terms *terms) {
  const weft_simd v = gmres_basis(o, 1, k, at);
  terms->of[0] = weft_inner(o->arguments.is_complex, v, pair.r);
  terms->of[1] = weft_inner(o->arguments.is_complex, v, pair.last);
}

WEFT_INLINE void gmres_update(const weft_operands *o, weft_span at, weft_terms *terms) {
  const int step = krylov_step(o->data[2]);
  const weft_simd r = weft_get(o, 0, at) - gmres_combine(o, 2, at, 0, step + 1, GMRES_H);
  weft_put(o, 0, at, r);
  if (o->arguments.variant & WEFT_KRYLOV_GIVEN)
    weft_store_first(gmres_place(o, 2, gmres_restart(o) + step, at), at.count, weft_get(o, 1, at));
  terms->of[0] = r * r;
}

WEFT_INLINE void gmres_close(const weft_operands *o, weft_span at, weft_terms *terms) {
  (void)terms;
  const int first = o->arguments.variant & WEFT_KRYLOV_GIVEN ? gmres_restart(o) : 0;
  krylov_correct(o, 2, 1, at, krylov_jacobi(o, at, gmres_combine(o, 2, at, first, krylov_step(o->data[2]), GMRES_Y)));
}

WEFT_INLINE double *gmres_matrix(krylov_columns c, int row, int column) {
  const int block = c.arguments->block, restart = c.arguments->restart;
  return krylov_row(c.state, block, gmres_row(restart, 0)) + ((size_t)column * restart + row) * block + c.first;
}

/* x - (an element of the matrix) y. */
WEFT_INLINE weft_simd gmres_subtract(krylov_columns c, int row, int column, weft_simd y, weft_simd x) {
  return weft_add_product(c.arguments->is_complex, -weft_load_first(gmres_matrix(c, row, column), c.lanes), y, x);
}

WEFT_INLINE void gmres_decide_start(krylov_columns c, weft_simd rr) {
  krylov_keep(c, WEFT_KRYLOV_RHO, weft_root(rr));
  krylov_keep(c, WEFT_KRYLOV_ALPHA, krylov_if_going(c, 1 / weft_root(rr)));
}

/* The team subtracts one h_i at a time from all the later ones. */
WEFT_INLINE void gmres_decide_project(krylov_columns c) {
  const int step = krylov_step(c.state);
  for (int k = c.member; k <= step; k += c.team) {
    if (k < step)
      weft_store_first(gmres_matrix(c, step, k), c.lanes,
                       weft_conjugate(c.arguments->is_complex, krylov_sum(c, 2 * k + 1)));
    krylov_note(c, gmres_row(k, GMRES_H), krylov_sum(c, 2 * k));
  }
  for (int i = 0; i < step; i++) {
    krylov_meet(c);
    const weft_simd h = krylov_recall(c, gmres_row(i, GMRES_H));
    for (int k = i + 1 + c.member; k <= step; k += c.team)
      krylov_note(c, gmres_row(k, GMRES_H), gmres_subtract(c, k, i, h, krylov_recall(c, gmres_row(k, GMRES_H))));
  }
  krylov_meet(c);
  for (int k = c.member; k <= step; k += c.team)
    krylov_keep(c, gmres_row(k, GMRES_H), krylov_if_going(c, krylov_recall(c, gmres_row(k, GMRES_H))));
}

/* Puts h through the earlier rotations into the factor. Returns what reaches the diagonal, and adds |h|^2 to `size`. */
WEFT_INLINE weft_simd gmres_rotate(krylov_columns c, int step, weft_simd *size) {
  const bool is_complex = c.arguments->is_complex;
  weft_simd upper = krylov_recall(c, gmres_row(0, GMRES_H));
  for (int k = 0; k < step; k++) {
    const weft_simd cosine = krylov_recall(c, gmres_row(k, GMRES_COSINE)),
                    sine = krylov_recall(c, gmres_row(k, GMRES_SINE));
    const weft_simd lower = krylov_recall(c, gmres_row(k + 1, GMRES_H));
    const weft_simd factor = weft_inner(is_complex, cosine, upper) + sine * lower;
    weft_store_first(gmres_matrix(c, k, step), c.lanes, krylov_if_going(c, factor));
    *size += weft_square(is_complex, factor);
    upper = weft_product(is_complex, cosine, lower) - sine * upper;
  }
  return upper;
}

/* A column that rests gets a column of the identity, and y = 0. */
WEFT_INLINE void gmres_decide_update(krylov_columns c) {
  const bool is_complex = c.arguments->is_complex;
  const int step = krylov_step(c.state);
  const weft_simd rr = krylov_real_sum(c, 0), rho = krylov_recall(c, WEFT_KRYLOV_RHO);
  weft_simd size = weft_splat(0);
  const weft_simd upper = gmres_rotate(c, step, &size), square = weft_square(is_complex, upper) + rr;
  krylov_need_above(c, square, KRYLOV_NEGLIGIBLE * size);
  const weft_simd diagonal = weft_select(krylov_going(c), weft_root(square), weft_splat(1));
  const weft_simd cosine = upper / diagonal, sine = weft_root(rr) / diagonal;
  weft_store_first(gmres_matrix(c, step, step), c.lanes, diagonal);
  krylov_keep(c, gmres_row(step, GMRES_COSINE), cosine);
  krylov_keep(c, gmres_row(step, GMRES_SINE), sine);
  krylov_keep(c, gmres_row(step, GMRES_Y), krylov_if_going(c, weft_conjugate(is_complex, cosine) * rho));
  krylov_keep(c, WEFT_KRYLOV_RHO, -sine * rho);
  krylov_test(c, (sine * rho) * (sine * rho));
  krylov_keep(c, WEFT_KRYLOV_ALPHA, krylov_if_going(c, 1 / weft_root(rr)));
}

WEFT_INLINE void gmres_decide_cycle(krylov_columns c) {
  const int count = krylov_step(c.state);
  for (int k = count - 1; k >= 0; k--) {
    weft_simd y = krylov_recall(c, gmres_row(k, GMRES_Y));
    for (int i = k + 1; i < count; i++) y = gmres_subtract(c, k, i, krylov_recall(c, gmres_row(i, GMRES_Y)), y);
    krylov_keep(c, gmres_row(k, GMRES_Y), y / weft_load_first(gmres_matrix(c, k, k), c.lanes));
  }
}

#endif
