/* The pointwise steps of polynomial smoothers, on vectors of doubles or of floats. D is the operator's diagonal. */
#ifndef WEFT_CODELETS_SMOOTHER_H
#define WEFT_CODELETS_SMOOTHER_H

#include "codelets/common/codelet.h"

/* The bits of a variant. */
enum {
  WEFT_SMOOTHER_SINGLE = 1,       /* the vectors hold floats, except those that are said to hold doubles */
  WEFT_SMOOTHER_HAS_X = 2,        /* else x is zero, and it and A x are not among the operands */
  WEFT_SMOOTHER_HAS_PREVIOUS = 4, /* else the x before it counts as zero */
};

/* Operands: D, 1 / D, and noise of size D^(-1/2). */
WEFT_DECLARE_CODELET(smoother_prepare);

/* Operands: the previous x, which becomes x + a (x - previous) + b (rhs - A x) / D; then 1 / D, rhs, x and A x. */
WEFT_DECLARE_CODELET(smoother_step);

/* Operands: the previous x, which becomes A x / D - a x - b previous; then 1 / D, x and A x. */
WEFT_DECLARE_CODELET(smoother_lanczos);

/* Operands: 1 / D, x and A x. Sums x . A x and x . D x. */
WEFT_DECLARE_CODELET(smoother_moments);

/* Operands: a vector of doubles, the smoother's own, and the squared norms of the columns that enter. Entering divides
 * by a power of two near the norm, so that floats have the range for any units, and leaving multiplies by it. */
WEFT_DECLARE_CODELET(smoother_enter);
WEFT_DECLARE_CODELET(smoother_leave);

#endif
