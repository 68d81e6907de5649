/* A solve, whatever its method: cycles that each start from the true residual, and who repeats them. */
#include "lib/linalg/operator.h"
#include "lib/linalg/scalar.h"
#include "lib/linalg/solver.h"
#include "lib/linalg/vector.h"
#include "lib/runtime/context.h"
#include "lib/runtime/graph.h"

_Static_assert((int)WEFT_STOP_CONVERGED == WEFT_KRYLOV_CONVERGED &&
                   (int)WEFT_STOP_NOT_FINITE == WEFT_KRYLOV_NOT_FINITE &&
                   (int)WEFT_METHOD_BICGSTAB == WEFT_KRYLOV_BICGSTAB,
               "the codelets number these as the API does");

weft_status weft_solver_submit(const weft_solver *solver, weft_pointwise step) {
  for (weft_operand *operand = step.operands; operand->mode; operand++)
    if (!operand->vector) *operand = (weft_operand){solver->r, STARPU_R};
  step.call = "weft_solver_solve";
  step.variant |= solver->variant;
  step.any_vectors = true;
  return weft_pointwise_submit(&step);
}

weft_status weft_solver_decide(weft_solver *solver, weft_pointwise step, weft_krylov_stage stage) {
  const weft_solver_options *o = &solver->options;
  if (!step.result) step.result = solver->sums[step.sums];
  if (step.codelet) WEFT_TRY(weft_solver_submit(solver, step));
  const bool has_ticket = solver->ticket && stage == WEFT_AFTER_UPDATE;
  const weft_krylov_arguments arguments = {.stage = stage,
                                           .method = (weft_krylov_method)o->method,
                                           .block = weft_vector_reals(solver->r).count,
                                           .restart = o->restart,
                                           .max_iterations = o->max_iterations,
                                           .relative_tolerance = o->relative_tolerance,
                                           .absolute_tolerance = o->absolute_tolerance,
                                           .acceptable_tolerance = o->acceptable_tolerance,
                                           .progress = solver->progress.host,
                                           .alarm = weft_alarm_flag(solver->context),
                                           .is_complex = weft_type_is_complex(solver->r->type),
                                           .coupled = solver->op->methods.couples_columns,
                                           .has_ticket = has_ticket};
  const struct starpu_data_descr buffers[] = {{step.result->value.handle, STARPU_R},
                                              {solver->state.handle, STARPU_RW},
                                              {has_ticket ? solver->ticket->handle : NULL, STARPU_W}};
  return weft_submit(solver->context, &(weft_task){.codelet = &weft_krylov_decide_codelet,
                                                   .worker = weft_home(solver->context, 0),
                                                   .priority = WEFT_PRIORITY_MESSAGE,
                                                   .arguments = &arguments,
                                                   .arguments_size = sizeof arguments,
                                                   .buffers = buffers,
                                                   .buffer_count = 2 + has_ticket});
}

static weft_status submit_residual(weft_solver *solver, bool applied, weft_krylov_stage stage) {
  return weft_solver_decide(
      solver,
      (weft_pointwise){
          .codelet = &weft_krylov_residual_codelet,
          .operands = {{solver->d, STARPU_R}, {solver->r, STARPU_RW}, {solver->b, STARPU_R}, {solver->q, STARPU_R}},
          .numbers = solver->state.handle,
          .sums = 3,
          .variant = applied ? WEFT_KRYLOV_APPLIED : 0},
      stage);
}

static weft_status submit_start(weft_solver *solver, weft_vector *b, weft_vector *x) {
  const bool guess = solver->options.use_guess || solver->balanced;
  if (solver->weights) {
    WEFT_TRY(weft_vector_multiply(solver->weights, b, solver->unweighted));
    b = solver->unweighted;
  }
  if (guess) {
    WEFT_TRY(weft_solver_submit(
        solver, (weft_pointwise){.codelet = &weft_krylov_mask_codelet,
                                 .operands = {{solver->is_free, STARPU_R}, {x, STARPU_R}, {solver->e, STARPU_W}}}));
    WEFT_TRY(weft_operator_apply(solver->op, solver->e, solver->q));
    WEFT_TRY(weft_solver_weigh(solver, solver->q));
  }
  WEFT_TRY(weft_solver_decide(solver,
                              (weft_pointwise){.codelet = &weft_krylov_load_codelet,
                                               .operands = {{solver->is_free, STARPU_R},
                                                            {b, STARPU_R},
                                                            {solver->q, STARPU_R},
                                                            {solver->b, STARPU_W},
                                                            {solver->e, guess ? STARPU_R : STARPU_W}},
                                               .sums = 1,
                                               .variant = guess ? WEFT_KRYLOV_APPLIED : 0},
                              WEFT_AFTER_LOAD));
  return submit_residual(solver, guess, WEFT_AFTER_FIRST_RESIDUAL);
}

static weft_status submit_end_of_cycle(weft_solver *solver) {
  WEFT_TRY(weft_solver_submit_correction(solver));
  WEFT_TRY(weft_operator_apply(solver->op, solver->e, solver->q));
  WEFT_TRY(weft_solver_weigh(solver, solver->q));
  return submit_residual(solver, true, WEFT_AFTER_RESIDUAL);
}

static weft_status submit_cycle(weft_solver *solver) {
  const weft_krylov_progress *progress = solver->progress.host;
  WEFT_TRY(weft_graph_repeat(solver->iteration, &progress->iterating));
  return submit_end_of_cycle(solver);
}

static weft_status record(weft_solver *solver, weft_status (*submit)(weft_solver *), weft_graph **graph) {
  weft_graph_destroy(*graph);
  *graph = NULL;
  WEFT_TRY(weft_graph_open(solver->context));
  return weft_graph_close(solver->context, submit(solver), graph);
}

/* The workers repeat the graphs themselves, and the host need not look. */
static weft_status replay_cycles(weft_solver *solver) {
  const weft_krylov_progress *progress = solver->progress.host;
  if (!solver->cycle || !solver->iteration || weft_graph_is_broken(solver->cycle)) {
    WEFT_TRY(record(solver, weft_solver_submit_iteration, &solver->iteration));
    WEFT_TRY(record(solver, submit_cycle, &solver->cycle));
  }
  return weft_graph_repeat(solver->cycle, &progress->cycling);
}

static weft_status read_ticket(weft_solver *solver, int iteration, bool *going) {
  weft_buffer *ticket = &solver->tickets[iteration % 2];
  WEFT_TRY(weft_buffer_acquire(solver->context, ticket, STARPU_R));
  *going = *(const int *)ticket->host;
  weft_buffer_release(ticket);
  return WEFT_OK;
}

/* The host reads each decision an iteration late, so the devices always have work. That costs one iteration too many,
 * which is not worth it when an approximate inverse makes them few and long. */
static weft_status submit_iterations(weft_solver *solver) {
  const int lag = !solver->inverse, restart = solver->options.restart;
  bool going = true;
  for (int i = 0; going && (restart == 0 || i < restart); i++) {
    solver->ticket = &solver->tickets[i % 2];
    const weft_status status = weft_solver_submit_iteration(solver);
    solver->ticket = NULL;
    WEFT_TRY(status);
    if (i >= lag) WEFT_TRY(read_ticket(solver, i - lag, &going));
  }
  return WEFT_OK;
}

static weft_status await_decisions(weft_solver *solver) {
  WEFT_TRY(weft_buffer_acquire(solver->context, &solver->state, STARPU_R));
  weft_buffer_release(&solver->state);
  return WEFT_OK;
}

static weft_status submit_cycles(weft_solver *solver) {
  const weft_krylov_progress *progress = solver->progress.host;
  for (;;) {
    WEFT_TRY(await_decisions(solver));
    if (!progress->cycling) return WEFT_OK;
    WEFT_TRY(submit_iterations(solver));
    WEFT_TRY(submit_end_of_cycle(solver));
  }
}

static weft_status check_vector(const weft_solver *solver, const weft_vector *v) {
  WEFT_TRY(weft_vector_check_any("weft_solver_solve", v));
  WEFT_CHECK(v->type == solver->r->type, WEFT_ERROR_ARGUMENT, "weft_solver_solve needs vectors of the operator's type");
  return weft_vector_check_shapes("weft_solver_solve", solver->r, v);
}

static weft_status solve(weft_solver *solver, weft_vector *b, weft_vector *x, weft_solver_report *report) {
  const bool recordable = solver->op->methods.recordable && (!solver->inverse || solver->inverse->methods.recordable);
  const bool waits = report || !recordable;
  if (waits) WEFT_TRY(weft_graph_check_may_wait(solver->context));
  WEFT_TRY(submit_start(solver, b, x));
  WEFT_TRY(recordable ? replay_cycles(solver) : submit_cycles(solver));
  WEFT_TRY(weft_solver_submit(
      solver, (weft_pointwise){
                  .codelet = &weft_krylov_unload_codelet,
                  .operands = {{solver->is_free, STARPU_R}, {b, STARPU_R}, {solver->e, STARPU_R}, {x, STARPU_W}}}));
  if (!waits) return WEFT_OK;
  WEFT_TRY(await_decisions(solver));
  const weft_krylov_outcome outcome = ((weft_krylov_progress *)solver->progress.host)->last;
  if (report) *report = (weft_solver_report){outcome.iterations, outcome.residual, (weft_stop)outcome.end};
  /* All ranks see the same outcome. The wait gives the first cause, which may be a task that failed before. */
  return outcome.end <= WEFT_KRYLOV_ACCEPTED ? WEFT_OK : weft_wait(solver->context);
}

weft_status weft_solver_solve(weft_solver *solver, weft_vector *b, weft_vector *x, weft_solver_report *report) {
  WEFT_REQUIRE(solver);
  WEFT_TRY(check_vector(solver, b));
  WEFT_TRY(check_vector(solver, x));
  WEFT_CHECK(!weft_vectors_overlap(b, x), WEFT_ERROR_ARGUMENT, "%s needs two different vectors", __func__);
  WEFT_TRY(weft_solver_prepare(solver));
  if (!solver->balanced) return solve(solver, b, x, report);
  WEFT_TRY(weft_solver_prepare(solver->balanced));
  WEFT_TRY(solve(solver->balanced, b, x, report));
  const int earlier = report ? report->iterations : 0;
  const weft_status status = solve(solver, b, x, report);
  if (report) report->iterations += earlier;
  return status;
}
