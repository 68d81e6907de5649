/* Linear solvers. */
#ifndef WEFT_SOLVER_H
#define WEFT_SOLVER_H

#include <weft/operator.h>

WEFT_BEGIN_API

/** A Krylov method for one operator, on all columns of a vector at once. */
typedef struct weft_solver weft_solver;

typedef enum {
  WEFT_METHOD_CG = 0, /**< For a symmetric or Hermitian operator that is positive definite. */
  WEFT_METHOD_GMRES, /**< For any operator. It keeps `restart` vectors, or twice as many with an approximate inverse. */
  WEFT_METHOD_BICGSTAB /**< For any operator, in less memory. An iteration applies it twice, and may break down. */
} weft_method;

typedef enum {
  WEFT_PRECONDITIONER_AUTOMATIC =
      0,                      /**< The first that the operator has: for CG its approximate inverse; Jacobi; none. */
  WEFT_PRECONDITIONER_JACOBI, /**< Needs the operator's diagonal. A zero there counts as 1. */
  WEFT_PRECONDITIONER_NONE
} weft_preconditioner;

/** A column has converged when |b - A x| <= max(relative_tolerance |b|, absolute_tolerance) in the 2-norm. That
 * residual is computed from x, not taken from the method's recurrence. */
typedef struct {
  double relative_tolerance; /**< Default 1e-8, or 1e-5 for floats. */
  double absolute_tolerance; /**< Default 0. */
  /** A relative residual that is no error if the solve stalls there, as rounding makes it do near 1e-16 times the
   *  condition number. Default: none, except 1e-3 for floats with the default `relative_tolerance`. */
  double acceptable_tolerance;
  int max_iterations; /**< Default 10000. */
  weft_method method;
  int restart; /**< The iterations after which GMRES starts afresh. Default 30. */
  weft_preconditioner preconditioner;
  bool use_guess; /**< Start from x, not from zero. */
  /** Optional, in place of `preconditioner`: z = M r, where M is near the inverse of A, such as a multigrid cycle. For
   * CG it may differ a little from one use to the next, and for GMRES at will. It must outlive the solver. */
  weft_operator *approximate_inverse;
} weft_solver_options;

/** Why a solve stopped. All but the first two are errors. */
typedef enum {
  WEFT_STOP_CONVERGED = 1,
  WEFT_STOP_ACCEPTED, /**< It stalled within `acceptable_tolerance`. */
  WEFT_STOP_TOO_LONG,
  WEFT_STOP_STALLED, /**< The residual no longer falls. */
  WEFT_STOP_BREAKDOWN,
  WEFT_STOP_NOT_FINITE
} weft_stop;

/** Of the column that did worst. */
typedef struct {
  int iterations;
  double residual; /**< |b - A x| / |b|. */
  weft_stop stop;
} weft_solver_report;

/** Makes a solver for vectors of `block` columns and of the operator's type. `options` may be NULL. Collective. `op`
 * must outlive it, and is taken as it is now until weft_operator_changed(). */
weft_status weft_solver_create(weft_operator *op, int block, const weft_solver_options *options, weft_solver **solver);

/** Waits for the solver's tasks. Collective. */
void weft_solver_destroy(weft_solver *solver);

/** Solves A x = b for two different vectors. A failure is an error on all ranks, and leaves the last iterate in x.
 *  Collective. With a `report`, or an operator that is not recordable, it waits until it knows the outcome. Otherwise
 *  it returns at once and can be recorded in a graph, and an error is returned by the next wait. */
weft_status weft_solver_solve(weft_solver *solver, weft_vector *b, weft_vector *x, weft_solver_report *report);

WEFT_END_API
#endif
