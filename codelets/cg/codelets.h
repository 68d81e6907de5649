/* The steps of preconditioned conjugate gradients for A e = r, on all columns at once. A column that has converged gets
 * alpha = 0 and rests. Each iteration adds the last one's step to e while it has p at hand anyway.
 *
 * The vector steps take weft_pointwise_arguments; d is the inverse diagonal, or is not read if `variant` says so. */
#ifndef WEFT_CODELETS_CG_H
#define WEFT_CODELETS_CG_H

#include "codelets/common/codelet.h"

#include "codelets/common/pointwise.h"
#include <stdbool.h>

enum { WEFT_CG_JACOBI = 1, WEFT_CG_GUESS = 2, WEFT_CG_GIVEN = 4 /* d is M r */ }; /* bits of `variant` */

/* The rows of the state, each a wrapped array of columns. */
enum { WEFT_CG_ALPHA, WEFT_CG_BETA, WEFT_CG_RZ, WEFT_CG_PQ, WEFT_CG_RR, WEFT_CG_BB, WEFT_CG_END, WEFT_CG_ROWS };

typedef enum { WEFT_CG_GOING, WEFT_CG_CONVERGED, WEFT_CG_TOO_LONG, WEFT_CG_BREAKDOWN, WEFT_CG_NOT_FINITE } weft_cg_end;

typedef struct {
  weft_cg_end end;
  int iterations;
  int column;      /* the one to blame, or else the one with the largest residual */
  double residual; /* its |r| / |b| */
} weft_cg_outcome;

/* In pinned host memory, outside StarPU. The state's handle orders the tasks that write it. */
typedef struct {
  volatile int going;
  weft_cg_outcome last;
  weft_cg_outcome first_failure; /* since the host last cleared it */
} weft_cg_progress;

typedef enum { WEFT_CG_AT_START, WEFT_CG_AT_CURVATURE, WEFT_CG_AT_RESIDUAL, WEFT_CG_AT_INVERSE } weft_cg_stage;

typedef struct {
  weft_cg_stage stage;
  int block;
  int max_iterations;
  double relative_tolerance, absolute_tolerance;
  weft_cg_progress *progress;
  volatile int *alarm;
  bool coupled; /* the columns are one system, so each goes by the sums over all */
} weft_cg_arguments;

WEFT_DECLARE_CODELET(cg_start);     /* d, r, q, b, p, e, sums: r = b, less q with a guess; p = e = 0; r.z, r.r, b.b */
WEFT_DECLARE_CODELET(cg_direction); /* d, r, p, e, state: e += alpha p; p = d r + beta p */
WEFT_DECLARE_CODELET(cg_residual);  /* d, r, q, state, sums: r -= alpha q; r.z, r.r */
WEFT_DECLARE_CODELET(cg_products);  /* z, r, q, sums: r.z, q.z */
WEFT_DECLARE_CODELET(cg_finish);    /* p, e, x, state: x = e + alpha p, plus x with a guess */
WEFT_DECLARE_CODELET(cg_decide);    /* sums, state, with weft_cg_arguments: alpha, or beta and whether to go on */

#endif
