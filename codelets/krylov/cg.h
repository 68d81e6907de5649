/* Conjugate gradients. Its coefficients are real, even for complex vectors. Each iteration adds the last one's step to
 * the solution while it has p at hand anyway. */
#ifndef WEFT_CODELETS_KRYLOV_CG_H
#define WEFT_CODELETS_KRYLOV_CG_H

#include "codelets/krylov/cycle.h"

WEFT_INLINE void cg_direction(const weft_operands *o, weft_span at, weft_terms *terms) {
  (void)terms;
  const weft_simd z =
      o->arguments.variant & WEFT_KRYLOV_GIVEN ? weft_get(o, 0, at) : krylov_jacobi(o, at, weft_get(o, 1, at));
  if (o->data[4][WEFT_KRYLOV_STEP] == 0) {
    weft_put(o, 2, at, z);
    return;
  }
  const weft_simd p = weft_get(o, 2, at);
  krylov_correct(o, 4, 3, at, krylov_get(o, 4, WEFT_KRYLOV_ALPHA, at) * p);
  weft_put(o, 2, at, weft_multiply_add(krylov_get(o, 4, WEFT_KRYLOV_BETA, at), p, z));
}

WEFT_INLINE void cg_residual(const weft_operands *o, weft_span at, weft_terms *terms) {
  const weft_simd alpha = krylov_get(o, 3, WEFT_KRYLOV_ALPHA, at);
  krylov_put_residual(o, at, weft_multiply_add(-alpha, weft_get(o, 2, at), weft_get(o, 1, at)), terms);
}

WEFT_INLINE void cg_close(const weft_operands *o, weft_span at, weft_terms *terms) {
  (void)terms;
  krylov_correct(o, 2, 1, at, krylov_get(o, 2, WEFT_KRYLOV_ALPHA, at) * weft_get(o, 0, at));
}

/* With rho = r . M r. */
WEFT_INLINE void cg_decide_beta(krylov_columns c, weft_simd rho, weft_simd beta) {
  krylov_need_above(c, rho, weft_splat(0));
  krylov_keep(c, WEFT_KRYLOV_BETA, krylov_if_going(c, beta));
  krylov_keep(c, WEFT_KRYLOV_RHO, rho);
}

WEFT_INLINE void cg_decide_update(krylov_columns c) {
  krylov_test(c, krylov_real_sum(c, 0));
  const weft_simd rho = krylov_real_sum(c, 1);
  cg_decide_beta(c, rho, rho / krylov_recall(c, WEFT_KRYLOV_RHO));
}

/* This beta makes the new direction conjugate to the last one even if M varies. */
WEFT_INLINE void cg_decide_inverse(krylov_columns c) {
  const bool is_complex = c.arguments->is_complex;
  cg_decide_beta(c, weft_real_part(is_complex, krylov_sum(c, 0)),
                 -weft_real_part(is_complex, krylov_sum(c, 1)) / krylov_recall(c, WEFT_KRYLOV_CURVATURE));
}

WEFT_INLINE void cg_decide_product(krylov_columns c) {
  const weft_simd curvature = weft_real_part(c.arguments->is_complex, krylov_sum(c, 0));
  krylov_need_above(c, curvature, weft_splat(0));
  krylov_keep(c, WEFT_KRYLOV_CURVATURE, curvature);
  krylov_keep(c, WEFT_KRYLOV_ALPHA, krylov_if_going(c, krylov_recall(c, WEFT_KRYLOV_RHO) / curvature));
}

#endif
