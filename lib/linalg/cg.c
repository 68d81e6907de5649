/* Conjugate gradients: the order of the tasks. Their arithmetic and decisions are in codelets/cg. */
#include "codelets/cg/codelets.h"
#include "lib/linalg/operator.h"
#include "lib/linalg/pointwise.h"
#include "lib/linalg/scalar.h"
#include "lib/linalg/vector.h"
#include "lib/runtime/context.h"
#include "lib/runtime/graph.h"
#include "lib/runtime/ranks.h"
#include "lib/runtime/submit.h"

#include <stdlib.h>
#include <weft/solver.h>

struct weft_solver {
  weft_context *context;
  weft_operator *op;
  long diagonal_version, iteration_version; /* of the operator */
  weft_graph *iteration;
  weft_solver_options options;
  int block, variant;
  weft_vector *d, *r, *p, *q, *e;
  weft_vector *is_free, *free_b; /* if the operator has fixed rows */
  weft_scalar *sums[4];          /* by stage */
  weft_buffer state, progress;
  weft_watcher watcher;
};

static weft_status word(const weft_solver *solver, weft_cg_outcome outcome) {
  WEFT_CHECK(
      outcome.end != WEFT_CG_TOO_LONG, WEFT_ERROR_NUMERICAL,
      "conjugate gradients did not converge in %d iterations: column %d has a relative residual of %.3g, not %.3g",
      outcome.iterations, outcome.column, outcome.residual, solver->options.relative_tolerance);
  WEFT_CHECK(outcome.end != WEFT_CG_BREAKDOWN, WEFT_ERROR_NUMERICAL,
             "conjugate gradients broke down in column %d at iteration %d: the operator is not positive definite",
             outcome.column, outcome.iterations);
  WEFT_CHECK(outcome.end != WEFT_CG_NOT_FINITE, WEFT_ERROR_NUMERICAL,
             "conjugate gradients met a NaN or an infinity in column %d at iteration %d", outcome.column,
             outcome.iterations);
  return WEFT_OK;
}

static weft_status explain(void *owner) {
  weft_solver *solver = owner;
  weft_cg_progress *progress = solver->progress.host;
  const weft_cg_outcome outcome = progress->first_failure;
  progress->first_failure = (weft_cg_outcome){0};
  return word(solver, outcome);
}

static weft_status complete_options(weft_solver_options *o) {
  WEFT_CHECK(o->relative_tolerance >= 0 && o->relative_tolerance < 1, WEFT_ERROR_ARGUMENT,
             "the relative tolerance is %g: it must be between 0 and 1", o->relative_tolerance);
  WEFT_CHECK(o->absolute_tolerance >= 0 && o->absolute_tolerance < 1e150, WEFT_ERROR_ARGUMENT,
             "the absolute tolerance is %g: it must be between 0 and 1e150", o->absolute_tolerance);
  WEFT_CHECK(o->max_iterations >= 0, WEFT_ERROR_ARGUMENT, "max_iterations is %d", o->max_iterations);
  WEFT_CHECK((unsigned)o->preconditioner <= WEFT_PRECONDITIONER_NONE, WEFT_ERROR_ARGUMENT,
             "%d is not a weft_preconditioner", (int)o->preconditioner);
  if (o->relative_tolerance == 0) o->relative_tolerance = 1e-8;
  if (o->max_iterations == 0) o->max_iterations = 10000;
  return WEFT_OK;
}

static weft_status allocate_state(weft_solver *solver) {
  const size_t numbers = (size_t)WEFT_CG_ROWS * (size_t)(solver->block + WEFT_COLUMN_WRAP) + 1;
  WEFT_TRY(weft_buffer_create(solver->context, WEFT_BUFFER_PINNED, numbers, sizeof(double), &solver->state));
  return weft_buffer_create(solver->context, WEFT_BUFFER_PINNED, 1, sizeof(weft_cg_progress), &solver->progress);
}

/* While a graph is recorded this does not happen yet, so the solver stays as unprepared as it was. */
static weft_status prepare_diagonal(weft_solver *solver) {
  if (!(solver->variant & WEFT_CG_JACOBI) || solver->diagonal_version == solver->op->version) return WEFT_OK;
  WEFT_TRY(weft_operator_diagonal(solver->op, solver->q));
  WEFT_TRY(weft_vector_set(solver->d, 1));
  WEFT_TRY(weft_vector_divide(solver->d, solver->q, solver->d));
  if (!solver->context->recording) solver->diagonal_version = solver->op->version;
  return WEFT_OK;
}

/* A fixed row has other units than the rest, and could swamp them in |b|. So the iteration sees only the free ones. */
static weft_status find_free_rows(weft_solver *solver) {
  const weft_operator *op = solver->op;
  if (!op->methods.mark_fixed) return WEFT_OK;
  WEFT_TRY(weft_vector_create(op->layout, solver->block, &solver->is_free));
  WEFT_TRY(weft_vector_create(op->layout, solver->block, &solver->free_b));
  WEFT_TRY(weft_vector_set(solver->is_free, 1));
  return weft_agree(solver->context, op->methods.mark_fixed(op->data, solver->is_free));
}

static weft_status build(weft_solver *solver) {
  weft_context *context = solver->context;
  WEFT_TRY_ALL(context, complete_options(&solver->options));
  /* Ranks that stopped at different iterations would hang. */
  const weft_solver_options *o = &solver->options;
  const union {
    double real[2];
    weft_global bits[2];
  } tolerances = {{o->relative_tolerance, o->absolute_tolerance}};
  const bool jacobi = o->preconditioner == WEFT_PRECONDITIONER_JACOBI && !o->approximate_inverse;
  solver->variant =
      (jacobi ? WEFT_CG_JACOBI : 0) | (o->use_guess ? WEFT_CG_GUESS : 0) | (o->approximate_inverse ? WEFT_CG_GIVEN : 0);
  const weft_global digest =
      tolerances.bits[0] ^ tolerances.bits[1] / 2 ^ ((weft_global)o->max_iterations << 3) ^ solver->variant;
  WEFT_CHECK(weft_ranks_check_same(context->comm, "", digest) == WEFT_OK, WEFT_ERROR_ARGUMENT,
             "the solver's options differ between ranks");
  WEFT_CHECK(!jacobi || solver->op->methods.diagonal, WEFT_ERROR_UNSUPPORTED,
             "the Jacobi preconditioner needs an operator with a `diagonal` method");
  weft_vector **vectors[] = {&solver->r, &solver->p, &solver->q, &solver->e, &solver->d};
  for (int i = 0; i < WEFT_COUNT(vectors) - !(jacobi || o->approximate_inverse); i++)
    WEFT_TRY(weft_vector_create(solver->op->layout, solver->block, vectors[i]));
  WEFT_TRY(find_free_rows(solver));
  const int sums[] = {
      [WEFT_CG_AT_START] = 3, [WEFT_CG_AT_CURVATURE] = 1, [WEFT_CG_AT_RESIDUAL] = 2, [WEFT_CG_AT_INVERSE] = 2};
  for (int i = 0; i < WEFT_COUNT(sums); i++)
    WEFT_TRY(weft_scalar_create(context, sums[i] * solver->block, &solver->sums[i]));
  WEFT_TRY_ALL(context, allocate_state(solver));
  solver->watcher = (weft_watcher){.explain = explain, .owner = solver};
  weft_alarm_watch(context, &solver->watcher);
  return weft_agree(context, prepare_diagonal(solver));
}

weft_status weft_solver_create(weft_operator *op, int block, const weft_solver_options *options, weft_solver **solver) {
  WEFT_REQUIRE(op);
  WEFT_REQUIRE(solver);
  *solver = NULL;
  weft_context *context = op->layout->context;
  weft_solver *made = malloc(sizeof *made);
  if (made)
    *made = (weft_solver){
        .context = context, .op = op, .block = block, .options = options ? *options : (weft_solver_options){0}};
  weft_status status = weft_agree(context, made ? WEFT_OK : WEFT_FAIL(WEFT_ERROR_MEMORY, "out of memory"));
  if (status == WEFT_OK && made) status = build(made);
  if (status == WEFT_OK)
    *solver = made;
  else
    weft_solver_destroy(made);
  return status;
}

void weft_solver_destroy(weft_solver *solver) {
  if (!solver) return;
  weft_graph_destroy(solver->iteration);
  weft_buffer_destroy(&solver->state);
  weft_alarm_unwatch(solver->context, &solver->watcher);
  weft_buffer_destroy(&solver->progress);
  for (int i = 0; i < WEFT_COUNT(solver->sums); i++) weft_scalar_destroy(solver->sums[i]);
  weft_vector *vectors[] = {solver->r, solver->p, solver->q, solver->e, solver->d, solver->is_free, solver->free_b};
  for (int i = 0; i < WEFT_COUNT(vectors); i++) weft_vector_destroy(vectors[i]);
  free(solver);
}

static weft_status submit_decision(weft_solver *solver, weft_cg_stage stage) {
  const weft_solver_options *o = &solver->options;
  const weft_cg_arguments arguments = {stage,
                                       solver->block,
                                       o->max_iterations,
                                       o->relative_tolerance,
                                       o->absolute_tolerance,
                                       solver->progress.host,
                                       weft_alarm_flag(solver->context),
                                       solver->op->methods.couples_columns};
  const struct starpu_data_descr buffers[] = {{solver->sums[stage]->value.handle, STARPU_R},
                                              {solver->state.handle, STARPU_RW}};
  return weft_submit(solver->context, &(weft_task){.codelet = &weft_cg_decide_codelet,
                                                   .worker = weft_home(solver->context, 0),
                                                   .priority = WEFT_PRIORITY_MESSAGE,
                                                   .arguments = &arguments,
                                                   .arguments_size = sizeof arguments,
                                                   .buffers = buffers,
                                                   .buffer_count = WEFT_COUNT(buffers)});
}

static weft_status submit_step(const weft_solver *solver, weft_pointwise step) {
  step.call = "weft_solver_solve";
  step.variant = solver->variant;
  return weft_pointwise_submit(&step);
}

/* Without a preconditioner its place among the buffers is filled with r. */
static weft_operand diagonal(const weft_solver *solver) {
  return (weft_operand){solver->d ? solver->d : solver->r, STARPU_R};
}

static weft_status drop_fixed(weft_solver *solver, weft_vector *b, weft_vector *x) {
  if (solver->options.use_guess) WEFT_TRY(weft_vector_multiply(solver->is_free, x, x));
  return weft_vector_multiply(solver->is_free, b, solver->free_b);
}

static weft_status restore_fixed(weft_solver *solver, weft_vector *b, weft_vector *x) {
  WEFT_TRY(weft_vector_combine(1, b, -1, solver->free_b, solver->free_b));
  return weft_vector_combine(1, x, 1, solver->free_b, x);
}

static weft_status submit_start(weft_solver *solver, weft_vector *b, weft_vector *x) {
  if (solver->options.use_guess) WEFT_TRY(weft_operator_apply(solver->op, x, solver->q));
  WEFT_TRY(submit_step(solver, (weft_pointwise){.codelet = &weft_cg_start_codelet,
                                                .operands = {diagonal(solver),
                                                             {solver->r, STARPU_RW},
                                                             {solver->q, STARPU_R},
                                                             {b, STARPU_R},
                                                             {solver->p, STARPU_W},
                                                             {solver->e, STARPU_W}},
                                                .result = solver->sums[WEFT_CG_AT_START],
                                                .sums = 3}));
  return submit_decision(solver, WEFT_CG_AT_START);
}

static weft_status submit_inverse(weft_solver *solver) {
  WEFT_TRY(weft_operator_apply(solver->options.approximate_inverse, solver->r, solver->d));
  WEFT_TRY(submit_step(
      solver, (weft_pointwise){.codelet = &weft_cg_products_codelet,
                               .operands = {{solver->d, STARPU_R}, {solver->r, STARPU_R}, {solver->q, STARPU_R}},
                               .result = solver->sums[WEFT_CG_AT_INVERSE],
                               .sums = 2}));
  return submit_decision(solver, WEFT_CG_AT_INVERSE);
}

static bool is_recordable(const weft_solver *solver) {
  const weft_operator *inverse = solver->options.approximate_inverse;
  return solver->op->methods.recordable && (!inverse || inverse->methods.recordable);
}

static weft_status submit_iteration(weft_solver *solver) {
  if (solver->options.approximate_inverse) WEFT_TRY(submit_inverse(solver));
  WEFT_TRY(submit_step(
      solver, (weft_pointwise){
                  .codelet = &weft_cg_direction_codelet,
                  .operands = {diagonal(solver), {solver->r, STARPU_R}, {solver->p, STARPU_RW}, {solver->e, STARPU_RW}},
                  .numbers = solver->state.handle}));
  WEFT_TRY(weft_operator_apply(solver->op, solver->p, solver->q));
  WEFT_TRY(weft_vector_dot(solver->p, solver->q, solver->sums[WEFT_CG_AT_CURVATURE]));
  WEFT_TRY(submit_decision(solver, WEFT_CG_AT_CURVATURE));
  WEFT_TRY(submit_step(solver,
                       (weft_pointwise){.codelet = &weft_cg_residual_codelet,
                                        .operands = {diagonal(solver), {solver->r, STARPU_RW}, {solver->q, STARPU_R}},
                                        .numbers = solver->state.handle,
                                        .result = solver->sums[WEFT_CG_AT_RESIDUAL],
                                        .sums = 2}));
  return submit_decision(solver, WEFT_CG_AT_RESIDUAL);
}

static weft_status record_iteration(weft_solver *solver) {
  if (solver->iteration_version == solver->op->version && !weft_graph_is_broken(solver->iteration)) return WEFT_OK;
  weft_graph_destroy(solver->iteration);
  solver->iteration = NULL;
  solver->iteration_version = 0;
  WEFT_TRY(weft_graph_open(solver->context));
  WEFT_TRY(weft_graph_close(solver->context, submit_iteration(solver), &solver->iteration));
  solver->iteration_version = solver->op->version;
  return WEFT_OK;
}

static weft_status await_decision(weft_solver *solver) {
  WEFT_TRY(weft_buffer_acquire(solver->context, &solver->state, STARPU_R));
  weft_buffer_release(&solver->state);
  return WEFT_OK;
}

/* A recorded iteration is repeated by the workers themselves, and the host need not look. */
static weft_status iterate(weft_solver *solver) {
  const weft_cg_progress *progress = solver->progress.host;
  if (is_recordable(solver)) return weft_graph_repeat(solver->iteration, &progress->going, &solver->state);
  for (;;) {
    WEFT_TRY(await_decision(solver));
    if (!progress->going) return WEFT_OK;
    WEFT_TRY(submit_iteration(solver));
  }
}

weft_status weft_solver_solve(weft_solver *solver, weft_vector *b, weft_vector *x, weft_solver_report *report) {
  WEFT_REQUIRE(solver);
  WEFT_TRY(weft_vector_check_alike(__func__, solver->r, b));
  WEFT_TRY(weft_vector_check_alike(__func__, solver->r, x));
  WEFT_CHECK(b != x, WEFT_ERROR_ARGUMENT, "%s needs two different vectors", __func__);
  const bool waits = report || !is_recordable(solver);
  if (waits) WEFT_TRY(weft_graph_check_may_wait(solver->context));
  if (is_recordable(solver)) WEFT_TRY(record_iteration(solver));
  WEFT_TRY(prepare_diagonal(solver));
  if (solver->is_free) WEFT_TRY(drop_fixed(solver, b, x));
  WEFT_TRY(submit_start(solver, solver->is_free ? solver->free_b : b, x));
  WEFT_TRY(iterate(solver));
  WEFT_TRY(submit_step(solver, (weft_pointwise){.codelet = &weft_cg_finish_codelet,
                                                .operands = {{solver->p, STARPU_R},
                                                             {solver->e, STARPU_R},
                                                             {x, solver->options.use_guess ? STARPU_RW : STARPU_W}},
                                                .numbers = solver->state.handle}));
  if (solver->is_free) WEFT_TRY(restore_fixed(solver, b, x));
  if (!waits) return WEFT_OK;
  WEFT_TRY(await_decision(solver));
  const weft_cg_outcome outcome = ((weft_cg_progress *)solver->progress.host)->last;
  if (report) *report = (weft_solver_report){outcome.iterations, outcome.residual};
  /* All ranks see the same outcome. The wait gives the first cause, which may be a task that failed before. */
  return outcome.end == WEFT_CG_CONVERGED ? WEFT_OK : weft_wait(solver->context);
}
