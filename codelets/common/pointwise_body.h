/* What the body of a pointwise codelet is written with. */
#ifndef WEFT_CODELETS_POINTWISE_BODY_H
#define WEFT_CODELETS_POINTWISE_BODY_H

#include "codelets/common/codelet.h"
#include "codelets/common/pointwise.h"
#include "codelets/common/values.h"

typedef struct {
  weft_pointwise_arguments arguments;
  double *data[WEFT_MAX_OPERANDS];
} weft_operands;

/* The values that one call of a body treats. */
typedef struct {
  size_t offset;
  int count;    /* lanes in use */
  int column;   /* of the first lane */
  bool general; /* a constant: operands may be floats or views, and `offset` counts from the start of `entry` */
  size_t entry;
} weft_span;

/* A body that reduces sets its terms; the others leave them alone. */
typedef struct {
  weft_simd of[WEFT_MAX_SUMS];
} weft_terms;

typedef void weft_pointwise_body(const weft_operands *operands, weft_span at, weft_terms *terms);

static inline weft_operands weft_operands_of(void *buffers[], const void *arguments) {
  weft_operands operands = {*(const weft_pointwise_arguments *)arguments, {0}};
  for (int i = 0; i < operands.arguments.buffer_count; i++) operands.data[i] = (double *)weft_data(buffers, i);
  return operands;
}

static inline bool weft_are_general(const void *arguments) {
  const weft_pointwise_arguments *a = (const weft_pointwise_arguments *)arguments;
  return a->has_views || a->singles != 0;
}

WEFT_INLINE size_t weft_place(const weft_pointwise_arguments *a, int operand, weft_span at) {
  return at.general ? at.entry * a->strides[operand] + a->firsts[operand] + at.offset : at.offset;
}

WEFT_INLINE weft_simd weft_get(const weft_operands *operands, int operand, weft_span at) {
  const size_t place = weft_place(&operands->arguments, operand, at);
  if (at.general && operands->arguments.singles >> operand & 1)
    return weft_load_floats((const float *)operands->data[operand] + place, at.count);
  return weft_load_first(operands->data[operand] + place, at.count);
}

WEFT_INLINE void weft_put(const weft_operands *operands, int operand, weft_span at, weft_simd value) {
  const size_t place = weft_place(&operands->arguments, operand, at);
  if (at.general && operands->arguments.singles >> operand & 1)
    weft_store_floats((float *)operands->data[operand] + place, at.count, value);
  else
    weft_store_first(operands->data[operand] + place, at.count, value);
}

/* From a wrapped array with a number for each column. */
WEFT_INLINE weft_simd weft_get_columns(const double *numbers, weft_span at) { return weft_load(numbers + at.column); }

WEFT_INLINE double weft_fold_identity(weft_fold fold) {
  return fold == WEFT_FOLD_SUM ? 0 : fold == WEFT_FOLD_MIN ? __builtin_huge_val() : -__builtin_huge_val();
}

/* A NaN on either side is the result. */
WEFT_INLINE weft_simd weft_fold_two(weft_fold fold, weft_simd a, weft_simd b) {
  if (fold == WEFT_FOLD_SUM) return a + b;
  return weft_select((fold == WEFT_FOLD_MIN ? b < a : b > a) | (b != b), b, a); // NOLINT(misc-redundant-expression)
}

#endif
