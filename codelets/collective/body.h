/* Combining one pair of values, with the arithmetic of ghost accumulation. */
#ifndef WEFT_CODELETS_COLLECTIVE_BODY_H
#define WEFT_CODELETS_COLLECTIVE_BODY_H

#include "codelets/collective/codelets.h"
#include "codelets/halo/body.h"

/* Returns whether a sum of integers wrapped around: its sign then differs from both of theirs. */
WEFT_INLINE bool fold_value(weft_move_type type, weft_move_action action, void *to, void *a, void *b, int64_t i) {
  double real = 0;
  float single = 0;
  int32_t narrow = 0;
  int64_t wide = 0;
  void *result = type == WEFT_MOVE_DOUBLE  ? (void *)&real
                 : type == WEFT_MOVE_FLOAT ? (void *)&single
                 : type == WEFT_MOVE_INT32 ? (void *)&narrow
                                           : (void *)&wide;
  move_value(type, WEFT_MOVE_COPY, true, a, i, result, 0);
  move_value(type, action, true, b, i, result, 0);
  bool wrapped = false;
  if (type == WEFT_MOVE_INT32) wrapped = ((((int32_t *)a)[i] ^ narrow) & (((int32_t *)b)[i] ^ narrow)) < 0;
  if (type == WEFT_MOVE_INT64) wrapped = ((((int64_t *)a)[i] ^ wide) & (((int64_t *)b)[i] ^ wide)) < 0;
  move_value(type, WEFT_MOVE_COPY, true, result, 0, to, i);
  return wrapped;
}

WEFT_INLINE void fold_report(const weft_fold_arguments *arguments) {
  if (arguments->overflow) *arguments->overflow = *arguments->alarm = 1;
}

#endif
