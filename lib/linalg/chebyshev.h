/* Chebyshev iteration as multigrid uses it. */
#ifndef WEFT_LINALG_CHEBYSHEV_H
#define WEFT_LINALG_CHEBYSHEV_H

#include "lib/linalg/pointwise.h"

#include <weft/chebyshev.h>

struct weft_chebyshev {
  weft_operator *op, *as_operator;
  long version; /* of `op` */
  weft_chebyshev_options options;
  weft_vector *inverse; /* 1 / D */
  weft_vector *image, *spare;
};

/* Each step writes the new x over the one before it. So pair[0] is x, pair[1] is scratch, and every step swaps them. */
weft_status weft_chebyshev_steps(weft_chebyshev *chebyshev, weft_vector *b, weft_vector *pair[2], bool from_zero);

/* Submits a codelet of codelets/smoother, whose vectors hold `type`. */
weft_status weft_smoother_submit(weft_type type, weft_pointwise step);

/* Sets the options' `largest` a little above the largest eigenvalue of D^-1 A. It starts from the `spare` vector of an
 * iteration that is yet unused. Collective. Waits. */
weft_status weft_chebyshev_estimate(weft_chebyshev *chebyshev);

#endif
