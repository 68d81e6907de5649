/* BiCGStab, preconditioned on the right: y = M p, v = A y, z = M r, t = A z. A cycle's first residual is its shadow. */
#ifndef WEFT_CODELETS_KRYLOV_BICGSTAB_H
#define WEFT_CODELETS_KRYLOV_BICGSTAB_H

#include "codelets/krylov/state.h"

WEFT_INLINE void bicgstab_direction(const weft_operands *o, weft_span at, weft_terms *terms) {
  (void)terms;
  const bool is_complex = o->arguments.is_complex;
  weft_simd p = weft_get(o, 1, at);
  if (o->data[6][WEFT_KRYLOV_STEP] == 0) {
    weft_put(o, 5, at, p);
  } else {
    const weft_simd old =
        weft_add_product(is_complex, -krylov_get(o, 6, WEFT_KRYLOV_OMEGA, at), weft_get(o, 3, at), weft_get(o, 2, at));
    p = weft_add_product(is_complex, krylov_get(o, 6, WEFT_KRYLOV_BETA, at), old, p);
  }
  weft_put(o, 2, at, p);
  if (o->arguments.variant & WEFT_KRYLOV_JACOBI) weft_put(o, 4, at, krylov_jacobi(o, at, p));
}

WEFT_INLINE void bicgstab_half(const weft_operands *o, weft_span at, weft_terms *terms) {
  (void)terms;
  const weft_simd r = weft_add_product(o->arguments.is_complex, -krylov_get(o, 4, WEFT_KRYLOV_ALPHA, at),
                                       weft_get(o, 2, at), weft_get(o, 1, at));
  weft_put(o, 1, at, r);
  if (o->arguments.variant & WEFT_KRYLOV_JACOBI) weft_put(o, 3, at, krylov_jacobi(o, at, r));
}

WEFT_INLINE void bicgstab_update(const weft_operands *o, weft_span at, weft_terms *terms) {
  const bool is_complex = o->arguments.is_complex;
  const weft_simd omega = krylov_get(o, 6, WEFT_KRYLOV_OMEGA, at);
  const weft_simd half = weft_product(is_complex, krylov_get(o, 6, WEFT_KRYLOV_ALPHA, at), weft_get(o, 0, at));
  krylov_correct(o, 6, 4, at, weft_add_product(is_complex, omega, weft_get(o, 1, at), half));
  const weft_simd r = weft_add_product(is_complex, -omega, weft_get(o, 2, at), weft_get(o, 3, at));
  weft_put(o, 3, at, r);
  terms->of[0] = r * r;
  terms->of[1] = weft_inner(is_complex, weft_get(o, 5, at), r);
}

/* Of a divisor shadow . w, where |w|^2 = `square`. */
WEFT_INLINE void bicgstab_need_divisor(krylov_columns c, weft_simd divisor, weft_simd square) {
  krylov_need_above(c, weft_square(c.arguments->is_complex, divisor / weft_root(krylov_recall(c, WEFT_KRYLOV_RR))),
                    KRYLOV_NEGLIGIBLE * square);
}

WEFT_INLINE void bicgstab_decide_alpha(krylov_columns c) {
  const bool is_complex = c.arguments->is_complex;
  const weft_simd divisor = weft_conjugate(is_complex, krylov_sum(c, 0));
  bicgstab_need_divisor(c, divisor, weft_real_part(is_complex, krylov_sum(c, 1)));
  krylov_keep(c, WEFT_KRYLOV_ALPHA,
              krylov_if_going(c, weft_quotient(is_complex, krylov_recall(c, WEFT_KRYLOV_RHO), divisor)));
}

WEFT_INLINE void bicgstab_decide_omega(krylov_columns c) {
  const weft_simd tt = weft_real_part(c.arguments->is_complex, krylov_sum(c, 1));
  krylov_need_finite(c, tt);
  krylov_keep(c, WEFT_KRYLOV_OMEGA, krylov_if_going(c, weft_select(tt > 0, krylov_sum(c, 0) / tt, weft_splat(0))));
}

WEFT_INLINE void bicgstab_decide_update(krylov_columns c) {
  const bool is_complex = c.arguments->is_complex;
  const weft_simd rr = krylov_real_sum(c, 0), rho = krylov_sum(c, 1), omega = krylov_recall(c, WEFT_KRYLOV_OMEGA);
  krylov_test(c, rr);
  bicgstab_need_divisor(c, rho, rr);
  krylov_need_above(c, weft_add_parts(is_complex, weft_magnitude(omega)), weft_splat(0));
  /* A residual that has grown so far has lost all its digits. */
  krylov_stop(c, KRYLOV_NEGLIGIBLE * rr > krylov_recall(c, WEFT_KRYLOV_RR), WEFT_KRYLOV_BREAKDOWN);
  const weft_simd beta = weft_product(is_complex, weft_quotient(is_complex, rho, krylov_recall(c, WEFT_KRYLOV_RHO)),
                                      weft_quotient(is_complex, krylov_recall(c, WEFT_KRYLOV_ALPHA), omega));
  krylov_keep(c, WEFT_KRYLOV_BETA, krylov_if_going(c, beta));
  krylov_keep(c, WEFT_KRYLOV_RHO, rho);
}

#endif
