/* A solver as the library sees it. solver.c sets it up, solve.c has what all methods do in a solve, and krylov.c their
 * iterations. The arithmetic and the decisions are in codelets/krylov, which also explains the names. */
#ifndef WEFT_LINALG_SOLVER_H
#define WEFT_LINALG_SOLVER_H

#include "codelets/krylov/codelets.h"
#include "lib/linalg/pointwise.h"
#include "lib/runtime/alarm.h"

#include <weft/graph.h>
#include <weft/solver.h>

enum { WEFT_SOLVER_SUMS = 4 }; /* scalars of 1, 2 and 3 sums, after GMRES's */

struct weft_solver {
  weft_context *context;
  weft_operator *op;
  weft_solver_options options;
  int block, variant;

  weft_operator *inverse, *own_inverse;   /* M, unless it is Jacobi or none; the one that the operator made */
  long inverse_version, diagonal_version; /* of the operator */

  weft_vector *b, *e, *r, *q;              /* the free rows of b, the solution, and the residual; q is for products */
  weft_vector *is_free;                    /* if the operator has fixed rows */
  weft_vector *d, *p, *y, *z, *t, *shadow; /* those that the method and the preconditioner use */
  weft_buffer *basis;                      /* for each part */

  /* If the rows differ much in size, a second solver goes first. Its b, r and q are multiplied by `weights`. */
  weft_solver *balanced;
  weft_vector *weights, *unweighted; /* in that one */

  weft_scalar *sums[WEFT_SOLVER_SUMS];
  weft_buffer state, progress;
  weft_buffer tickets[2]; /* whether to go on, for a host that submits the iterations itself */
  weft_buffer *ticket;    /* the one that the next decision fills, if any */
  weft_graph *iteration, *cycle;
  weft_watcher watcher;
};

/* Brings the preconditioner up to date with the operator. */
weft_status weft_solver_prepare(weft_solver *solver);

/* In balance.c. The first waits. */
weft_status weft_solver_needs_balance(const weft_solver *solver, bool *needs);
weft_status weft_solver_find_weights(weft_solver *solver);
weft_status weft_solver_weigh(const weft_solver *solver, weft_vector *v); /* does nothing without weights */
weft_status weft_solver_invert(weft_vector *x, weft_vector *y);           /* y = 1 / x, or 1 where x is 0 */

/* An iteration of the solver's method, and what adds a cycle's correction to the solution. */
weft_status weft_solver_submit_iteration(weft_solver *solver);
weft_status weft_solver_submit_correction(weft_solver *solver);

/* A vector step. An operand that is NULL is one that the step does not use. */
weft_status weft_solver_submit(const weft_solver *solver, weft_pointwise step);

/* A vector step with sums, and the decision that they lead to. */
weft_status weft_solver_decide(weft_solver *solver, weft_pointwise step, weft_krylov_stage stage);

#endif
