/* The arithmetic on vectors. */
#ifndef WEFT_CODELETS_VECTOR_BODY_H
#define WEFT_CODELETS_VECTOR_BODY_H

#include "codelets/common/pointwise_body.h"
#include "codelets/vector/codelets.h"

WEFT_INLINE void vector_set(const weft_operands *o, weft_span at, weft_terms *terms) {
  (void)terms;
  weft_put(o, 0, at, weft_from_real(o->arguments.is_complex, weft_splat(o->arguments.a)));
}

WEFT_INLINE void vector_copy(const weft_operands *o, weft_span at, weft_terms *terms) {
  (void)terms;
  weft_put(o, 1, at, weft_get(o, 0, at));
}

WEFT_INLINE void vector_combine(const weft_operands *o, weft_span at, weft_terms *terms) {
  (void)terms;
  const weft_simd sum =
      weft_multiply_add(weft_splat(o->arguments.a), weft_get(o, 0, at), o->arguments.b * weft_get(o, 1, at));
  weft_put(o, 2, at,
           o->arguments.c == 0 ? sum : weft_multiply_add(weft_splat(o->arguments.c), weft_get(o, 3, at), sum));
}

WEFT_INLINE void vector_add_scaled(const weft_operands *o, weft_span at, weft_terms *terms) {
  (void)terms;
  const weft_simd scale = o->arguments.a * weft_get_columns(o->data[2], at);
  weft_put(o, 1, at, weft_add_product(o->arguments.is_complex, scale, weft_get(o, 0, at), weft_get(o, 1, at)));
}

WEFT_INLINE void vector_multiply(const weft_operands *o, weft_span at, weft_terms *terms) {
  (void)terms;
  weft_put(o, 2, at, weft_product(o->arguments.is_complex, weft_get(o, 0, at), weft_get(o, 1, at)));
}

WEFT_INLINE void vector_divide(const weft_operands *o, weft_span at, weft_terms *terms) {
  (void)terms;
  weft_put(o, 2, at, weft_quotient(o->arguments.is_complex, weft_get(o, 0, at), weft_get(o, 1, at)));
}

WEFT_INLINE void vector_product_term(const weft_operands *o, weft_span at, weft_terms *terms) {
  terms->of[0] = weft_inner(o->arguments.is_complex, weft_get(o, 0, at), weft_get(o, 1, at));
}

WEFT_INLINE void vector_value_term(const weft_operands *o, weft_span at, weft_terms *terms) {
  terms->of[0] = weft_get(o, 0, at);
}

#endif
