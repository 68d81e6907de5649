/* The tasks of an iteration of each Krylov method. */
#include "lib/linalg/solver.h"

static weft_operand reads(weft_vector *v) { return (weft_operand){v, STARPU_R}; }
static weft_operand changes(weft_vector *v) { return (weft_operand){v, STARPU_RW}; }

/* Most steps read the state's coefficients. */
static weft_pointwise with_state(const weft_solver *solver, weft_pointwise step) {
  step.numbers = solver->state.handle;
  step.workspaces = solver->basis;
  return step;
}

static weft_status step(const weft_solver *solver, weft_pointwise vectors) {
  return weft_solver_submit(solver, with_state(solver, vectors));
}

static weft_status end_iteration(weft_solver *solver, weft_pointwise vectors) {
  return weft_solver_decide(solver, with_state(solver, vectors), WEFT_AFTER_UPDATE);
}

static weft_status decide_on_dots(weft_solver *solver, weft_vector *a, weft_vector *b, weft_vector *c,
                                  weft_krylov_stage stage) {
  return weft_solver_decide(
      solver,
      (weft_pointwise){.codelet = &weft_krylov_dots_codelet, .operands = {reads(a), reads(b), reads(c)}, .sums = 2},
      stage);
}

/* Points `v` at the residual in the operator's own units. */
static weft_status unweigh(const weft_solver *solver, weft_vector **v) {
  if (!solver->weights) return WEFT_OK;
  WEFT_TRY(weft_vector_divide(*v, solver->weights, solver->unweighted));
  *v = solver->unweighted;
  return WEFT_OK;
}

static weft_status precondition_cg(weft_solver *s, weft_vector *product) {
  weft_vector *r = s->r;
  WEFT_TRY(unweigh(s, &r));
  if (s->inverse)
    WEFT_TRY(weft_operator_apply(s->inverse, r, s->z));
  else
    WEFT_TRY(s->variant & WEFT_KRYLOV_JACOBI ? weft_vector_multiply(s->d, r, s->z) : weft_vector_copy(r, s->z));
  return decide_on_dots(s, s->z, r, product, WEFT_AFTER_CG_INVERSE);
}

/* Weights would spoil the symmetry, so they reach only the test for convergence. */
static weft_status iterate_cg(weft_solver *s) {
  const bool given = s->variant & WEFT_KRYLOV_GIVEN;
  weft_vector *product = s->weights ? s->y : s->q;
  if (given) WEFT_TRY(precondition_cg(s, product));
  WEFT_TRY(
      step(s, (weft_pointwise){.codelet = &weft_cg_direction_codelet,
                               .operands = {reads(given ? s->z : s->d), reads(s->r), changes(s->p), changes(s->e)}}));
  WEFT_TRY(weft_operator_apply(s->op, s->p, product));
  WEFT_TRY(weft_vector_dot(s->p, product, s->sums[1]));
  if (s->weights) WEFT_TRY(weft_vector_multiply(s->weights, product, s->q));
  WEFT_TRY(weft_solver_decide(s, (weft_pointwise){.sums = 1}, WEFT_AFTER_CG_PRODUCT));
  return end_iteration(s, (weft_pointwise){.codelet = &weft_cg_residual_codelet,
                                           .operands = {reads(s->d), changes(s->r), reads(s->q)},
                                           .sums = 2});
}

/* Jacobi has been applied by the step that made `v`. Without a preconditioner, `preconditioned` is `v`. */
static weft_status apply_both(const weft_solver *solver, weft_vector *v, weft_vector *preconditioned,
                              weft_vector *product) {
  if (solver->inverse) {
    WEFT_TRY(unweigh(solver, &v));
    WEFT_TRY(weft_operator_apply(solver->inverse, v, preconditioned));
  }
  WEFT_TRY(weft_operator_apply(solver->op, preconditioned, product));
  return weft_solver_weigh(solver, product);
}

static weft_status iterate_bicgstab(weft_solver *s) {
  weft_vector *y = s->y ? s->y : s->p, *z = s->z ? s->z : s->r;
  WEFT_TRY(step(s, (weft_pointwise){.codelet = &weft_bicgstab_direction_codelet,
                                    .operands = {reads(s->d), reads(s->r), changes(s->p), reads(s->q), changes(s->y),
                                                 changes(s->shadow)}}));
  WEFT_TRY(apply_both(s, s->p, y, s->q));
  WEFT_TRY(decide_on_dots(s, s->q, s->shadow, s->q, WEFT_AFTER_BICGSTAB_FIRST_PRODUCT));
  WEFT_TRY(step(s, (weft_pointwise){.codelet = &weft_bicgstab_half_codelet,
                                    .operands = {reads(s->d), changes(s->r), reads(s->q), changes(s->z)}}));
  WEFT_TRY(apply_both(s, s->r, z, s->t));
  WEFT_TRY(decide_on_dots(s, s->t, s->r, s->t, WEFT_AFTER_BICGSTAB_SECOND_PRODUCT));
  return end_iteration(
      s, (weft_pointwise){.codelet = &weft_bicgstab_update_codelet,
                          .operands = {reads(y), reads(z), reads(s->t), changes(s->r), changes(s->e), reads(s->shadow)},
                          .sums = 2});
}

static weft_status iterate_gmres(weft_solver *s) {
  WEFT_TRY(step(s, (weft_pointwise){.codelet = &weft_gmres_extend_codelet,
                                    .operands = {reads(s->d), reads(s->r), changes(s->q)}}));
  WEFT_TRY(apply_both(s, s->q, s->inverse ? s->z : s->q, s->r));
  const weft_pointwise project = {.codelet = &weft_gmres_project_codelet,
                                  .operands = {reads(s->r)},
                                  .result = s->sums[0],
                                  .sums = 2 * s->options.restart};
  WEFT_TRY(weft_solver_decide(s, with_state(s, project), WEFT_AFTER_GMRES_PROJECT));
  return end_iteration(
      s, (weft_pointwise){.codelet = &weft_gmres_update_codelet, .operands = {changes(s->r), reads(s->z)}, .sums = 1});
}

weft_status weft_solver_submit_iteration(weft_solver *solver) {
  if (solver->options.method == WEFT_METHOD_CG) return iterate_cg(solver);
  return solver->options.method == WEFT_METHOD_GMRES ? iterate_gmres(solver) : iterate_bicgstab(solver);
}

weft_status weft_solver_submit_correction(weft_solver *s) {
  if (s->options.method == WEFT_METHOD_BICGSTAB) return WEFT_OK;
  if (s->options.method == WEFT_METHOD_CG)
    return step(s, (weft_pointwise){.codelet = &weft_cg_close_codelet, .operands = {reads(s->p), changes(s->e)}});
  WEFT_TRY(weft_solver_decide(s, (weft_pointwise){.sums = 1}, WEFT_AFTER_GMRES_CYCLE));
  return step(s, (weft_pointwise){.codelet = &weft_gmres_close_codelet, .operands = {reads(s->d), changes(s->e)}});
}
