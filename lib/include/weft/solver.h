/* Linear solvers. */
#ifndef WEFT_SOLVER_H
#define WEFT_SOLVER_H

#include <weft/operator.h>

WEFT_BEGIN_API

/** Conjugate gradients for a symmetric positive definite operator, on all columns of a vector at once. */
typedef struct weft_solver weft_solver;

typedef enum {
  WEFT_PRECONDITIONER_JACOBI = 0, /**< Needs the operator's diagonal. */
  WEFT_PRECONDITIONER_NONE
} weft_preconditioner;

/** A column has converged when its residual has |r| <= max(relative_tolerance |b|, absolute_tolerance) in the 2-norm.
 */
typedef struct {
  double relative_tolerance; /**< Default 1e-8. */
  double absolute_tolerance; /**< Default 0. */
  int max_iterations;        /**< Default 10000. */
  weft_preconditioner preconditioner;
  bool use_guess; /**< Start from x, not from zero. */
  /** Optional, in place of `preconditioner`: z = M r, where M is near the inverse of A, such as a multigrid cycle. It
   *  may be inexact, and differ a little from one use to the next. It must outlive the solver. */
  weft_operator *approximate_inverse;
} weft_solver_options;

typedef struct {
  int iterations;  /**< Of the slowest column. */
  double residual; /**< The largest |r| / |b| of a column, as the iteration carries it. */
} weft_solver_report;

/** Makes a solver for vectors of `block` columns. `options` may be NULL. Collective. `op` must outlive it,
 *  and is taken as it is now until weft_operator_changed(). */
weft_status weft_solver_create(weft_operator *op, int block, const weft_solver_options *options, weft_solver **solver);

/** Waits for the solver's tasks. Collective. */
void weft_solver_destroy(weft_solver *solver);

/** Solves A x = b for two different vectors. Breakdown, a NaN or too many iterations is an error on all ranks.
 *  Collective. With a `report`, or an operator that is not recordable, it waits until it knows the outcome. Otherwise
 *  it returns at once and can be recorded in a graph, and an error is returned by the next wait. */
weft_status weft_solver_solve(weft_solver *solver, weft_vector *b, weft_vector *x, weft_solver_report *report);

WEFT_END_API
#endif
