/* A solver's life: its options, its vectors and its preconditioner, and the words for its failures. */
#include "lib/linalg/solver.h"

#include "lib/linalg/operator.h"
#include "lib/linalg/vector.h"
#include "lib/runtime/context.h"
#include "lib/runtime/ranks.h"
#include "lib/runtime/submit.h"

#include <math.h>
#include <stdlib.h>

enum { LONGEST_RESTART = 4096, MOST_GMRES_NUMBERS = 1 << 27 };

static weft_status word(const weft_solver *solver, weft_krylov_outcome outcome) {
  static const char *const names[] = {"CG", "GMRES", "BiCGStab"};
  static const char *const breakdowns[] = {
      ("the operator or the preconditioner is not positive definite. If the operator is singular, "
       "b must be in its range: without Dirichlet conditions, it must sum to zero"),
      "the operator or the preconditioner is singular", "a divisor vanished, which GMRES avoids"};
  const weft_solver_options *o = &solver->options;
  const char *name = names[o->method];
  WEFT_CHECK(outcome.end != WEFT_KRYLOV_TOO_LONG, WEFT_ERROR_NUMERICAL,
             "%s did not converge in %d iterations: column %d has a relative residual of %.3g, not %.3g", name,
             outcome.iterations, outcome.column, outcome.residual, o->relative_tolerance);
  WEFT_CHECK(
      outcome.end != WEFT_KRYLOV_STALLED, WEFT_ERROR_NUMERICAL,
      "%s stalled at iteration %d: column %d has a relative residual of %.3g, not %.3g. Rounding allows no less, "
      "or the operator is singular%s",
      name, outcome.iterations, outcome.column, outcome.residual, o->relative_tolerance,
      o->method == WEFT_METHOD_GMRES ? ", or the restart is too short" : "");
  WEFT_CHECK(outcome.end != WEFT_KRYLOV_BREAKDOWN, WEFT_ERROR_NUMERICAL,
             "%s broke down in column %d at iteration %d: %s", name, outcome.column, outcome.iterations,
             breakdowns[o->method]);
  WEFT_CHECK(outcome.end != WEFT_KRYLOV_NOT_FINITE, WEFT_ERROR_NUMERICAL,
             "%s met a NaN or an infinity in column %d at iteration %d", name, outcome.column, outcome.iterations);
  return WEFT_OK;
}

static weft_status explain(void *owner) {
  weft_solver *solver = owner;
  weft_krylov_progress *progress = solver->progress.host;
  const weft_krylov_outcome outcome = progress->first_failure;
  progress->first_failure = (weft_krylov_outcome){0};
  return word(solver, outcome);
}

static weft_status check_options(const weft_operator *op, const weft_solver_options *o) {
  WEFT_CHECK(o->relative_tolerance >= 0 && o->relative_tolerance < 1, WEFT_ERROR_ARGUMENT,
             "the relative tolerance is %g: it must be between 0 and 1", o->relative_tolerance);
  WEFT_CHECK(o->acceptable_tolerance >= 0 && o->acceptable_tolerance < 1, WEFT_ERROR_ARGUMENT,
             "the acceptable tolerance is %g: it must be between 0 and 1", o->acceptable_tolerance);
  WEFT_CHECK(o->absolute_tolerance >= 0 && o->absolute_tolerance < 1e150, WEFT_ERROR_ARGUMENT,
             "the absolute tolerance is %g: it must be between 0 and 1e150", o->absolute_tolerance);
  WEFT_CHECK(o->max_iterations >= 0, WEFT_ERROR_ARGUMENT, "max_iterations is %d", o->max_iterations);
  WEFT_CHECK(o->restart >= 0 && o->restart <= LONGEST_RESTART, WEFT_ERROR_ARGUMENT,
             "the restart is %d: it can be 1 to %d", o->restart, LONGEST_RESTART);
  WEFT_CHECK((unsigned)o->method <= WEFT_METHOD_BICGSTAB, WEFT_ERROR_ARGUMENT, "%d is not a weft_method",
             (int)o->method);
  WEFT_CHECK((unsigned)o->preconditioner <= WEFT_PRECONDITIONER_NONE, WEFT_ERROR_ARGUMENT,
             "%d is not a weft_preconditioner", (int)o->preconditioner);
  WEFT_CHECK(o->preconditioner != WEFT_PRECONDITIONER_JACOBI || o->approximate_inverse || op->methods.diagonal,
             WEFT_ERROR_UNSUPPORTED, "the Jacobi preconditioner needs an operator with a `diagonal` method");
  WEFT_CHECK(!o->approximate_inverse || o->approximate_inverse->layout == op->layout, WEFT_ERROR_ARGUMENT,
             "the approximate inverse has another layout than the operator");
  return WEFT_OK;
}

static void complete_options(const weft_operator *op, weft_solver_options *o) {
  const bool single = weft_type_is_single(op->methods.type);
  if (single && o->relative_tolerance == 0 && o->acceptable_tolerance == 0) o->acceptable_tolerance = 1e-3;
  if (o->relative_tolerance == 0) o->relative_tolerance = single ? 1e-5 : 1e-8;
  if (o->max_iterations == 0) o->max_iterations = 10000;
  if (o->restart == 0) o->restart = 30;
  if (o->method != WEFT_METHOD_GMRES) o->restart = 0;
}

/* Ranks that stopped at different iterations would hang. */
static weft_status check_same_options(const weft_solver *solver) {
  const weft_solver_options *o = &solver->options;
  const union {
    double real[9];
    uint64_t bits[9];
  } numbers = {{o->relative_tolerance, o->absolute_tolerance, o->acceptable_tolerance, o->max_iterations, o->method,
                o->restart, o->preconditioner, o->use_guess, o->approximate_inverse != NULL}};
  uint64_t digest = 0;
  for (int i = 0; i < WEFT_COUNT(numbers.bits); i++)
    digest = (digest ^ digest >> 32 ^ numbers.bits[i]) * 0x9e3779b97f4a7c15U;
  WEFT_CHECK(weft_ranks_check_same(solver->context->comm, "", (weft_global)(digest >> 1)) == WEFT_OK,
             WEFT_ERROR_ARGUMENT, "the solver's options differ between ranks");
  return WEFT_OK;
}

static weft_status need_vector(weft_solver *solver, bool needed, weft_vector **vector) {
  if (!needed || *vector) return WEFT_OK;
  return weft_vector_create_typed(solver->op->layout, solver->block, solver->op->methods.type, vector);
}

/* Picks the preconditioner, and makes the vectors that the method needs with it. */
static weft_status equip(weft_solver *solver) {
  const weft_solver_options *o = &solver->options;
  solver->inverse = o->approximate_inverse ? o->approximate_inverse : solver->own_inverse;
  const bool weighted_cg = solver->weights && o->method == WEFT_METHOD_CG, given = solver->inverse || weighted_cg;
  const bool jacobi = !solver->inverse && o->preconditioner != WEFT_PRECONDITIONER_NONE && solver->op->methods.diagonal;
  const bool gmres = o->method == WEFT_METHOD_GMRES, bicgstab = o->method == WEFT_METHOD_BICGSTAB;
  solver->variant = (jacobi ? WEFT_KRYLOV_JACOBI : 0) | (given ? WEFT_KRYLOV_GIVEN : 0) |
                    (solver->is_free ? WEFT_KRYLOV_MASKED : 0) | o->restart << WEFT_KRYLOV_RESTART_SHIFT;
  WEFT_TRY(need_vector(solver, jacobi, &solver->d));
  WEFT_TRY(need_vector(solver, !gmres, &solver->p));
  WEFT_TRY(need_vector(solver, given || (bicgstab && jacobi), &solver->z));
  WEFT_TRY(need_vector(solver, weighted_cg || (bicgstab && (given || jacobi)), &solver->y));
  WEFT_TRY(need_vector(solver, bicgstab, &solver->t));
  return need_vector(solver, bicgstab, &solver->shadow);
}

static weft_status create(weft_solver plan, bool weighted, weft_solver **solver);

/* Rounding may allow less in the weighted norm than in the one that the tolerance was chosen for. */
static weft_status renew_balance(weft_solver *solver) { // NOLINT(misc-no-recursion): one deep
  bool needed = false;
  WEFT_TRY(weft_solver_needs_balance(solver, &needed));
  if (!needed) return WEFT_OK;
  weft_solver_options o = solver->options;
  o.approximate_inverse = solver->inverse;
  if (o.preconditioner == WEFT_PRECONDITIONER_AUTOMATIC) o.preconditioner = WEFT_PRECONDITIONER_JACOBI;
  o.acceptable_tolerance = fmax(fmax(o.acceptable_tolerance, 1e-8), fmin(1e3 * o.relative_tolerance, 1e-3));
  return create((weft_solver){solver->context, solver->op, o, solver->block}, true, &solver->balanced);
}

static weft_status renew_inverse(weft_solver *solver) { // NOLINT(misc-no-recursion): one deep
  const weft_solver_options *o = &solver->options;
  weft_operator *op = solver->op;
  weft_solver_destroy(solver->balanced);
  solver->balanced = NULL;
  if (op->methods.approximate_inverse && !o->approximate_inverse && o->method == WEFT_METHOD_CG &&
      o->preconditioner == WEFT_PRECONDITIONER_AUTOMATIC) {
    weft_operator_destroy(solver->own_inverse);
    solver->own_inverse = NULL;
    WEFT_TRY_ALL(solver->context, op->methods.approximate_inverse(op->data, solver->block, &solver->own_inverse));
  }
  WEFT_TRY(equip(solver));
  WEFT_TRY(renew_balance(solver));
  solver->inverse_version = op->version;
  return WEFT_OK;
}

/* While a graph is recorded nothing runs yet. So the old inverse serves, and the diagonal stays as stale as it was. */
weft_status weft_solver_prepare(weft_solver *solver) { // NOLINT(misc-no-recursion): one deep
  const bool recording = solver->context->recording;
  if (solver->inverse_version != solver->op->version && (!recording || !solver->inverse_version))
    WEFT_TRY(renew_inverse(solver));
  if (!(solver->variant & WEFT_KRYLOV_JACOBI) || solver->diagonal_version == solver->op->version) return WEFT_OK;
  WEFT_TRY(weft_operator_diagonal(solver->op, solver->q));
  if (solver->options.method != WEFT_METHOD_CG) WEFT_TRY(weft_solver_weigh(solver, solver->q));
  WEFT_TRY(weft_solver_invert(solver->q, solver->d));
  if (!recording) solver->diagonal_version = solver->op->version;
  return WEFT_OK;
}

/* A fixed row has other units than the rest, and could swamp them in |b|. So the iteration sees only the free ones. */
static weft_status find_free_rows(weft_solver *solver) {
  const weft_operator *op = solver->op;
  if (!op->methods.mark_fixed) return WEFT_OK;
  WEFT_TRY(need_vector(solver, true, &solver->is_free));
  WEFT_TRY(weft_vector_set(solver->is_free, 1));
  return weft_agree(solver->context, op->methods.mark_fixed(op->data, solver->is_free));
}

static weft_status allocate_basis(weft_solver *solver, size_t reals) {
  const weft_layout *layout = solver->op->layout;
  const size_t vectors = (size_t)solver->options.restart * (solver->options.approximate_inverse ? 2 : 1);
  solver->basis = calloc((size_t)layout->part_count + 1, sizeof *solver->basis);
  WEFT_CHECK(solver->basis, WEFT_ERROR_MEMORY, "out of memory");
  for (int p = 0; p < layout->part_count; p++) {
    const size_t bytes = WEFT_GMRES_PITCH((size_t)layout->parts[p].owned_count * reals) * sizeof(double);
    WEFT_TRY(weft_home_is_gpu(solver->context, p)
                 ? weft_buffer_create_on_gpu(solver->context, weft_home(solver->context, p), vectors, bytes,
                                             &solver->basis[p])
                 : weft_buffer_create(solver->context, WEFT_BUFFER_PLAIN, vectors, bytes, &solver->basis[p]));
  }
  return WEFT_OK;
}

static weft_status allocate_buffers(weft_solver *solver, int reals) {
  weft_context *context = solver->context;
  const int restart = solver->options.restart;
  const size_t numbers = weft_krylov_state_size((size_t)reals, (size_t)restart);
  WEFT_CHECK(numbers <= MOST_GMRES_NUMBERS, WEFT_ERROR_ARGUMENT, "a restart of %d is too long for %d columns", restart,
             solver->block);
  WEFT_TRY(weft_buffer_create(context, WEFT_BUFFER_PINNED, numbers, sizeof(double), &solver->state));
  for (int i = 0; i < WEFT_COUNT(solver->tickets); i++)
    WEFT_TRY(weft_buffer_create(context, WEFT_BUFFER_PINNED, 1, sizeof(int), &solver->tickets[i]));
  WEFT_TRY(weft_buffer_create(context, WEFT_BUFFER_PINNED, 1, sizeof(weft_krylov_progress), &solver->progress));
  return restart > 0 ? allocate_basis(solver, (size_t)reals) : WEFT_OK;
}

static weft_status build(weft_solver *solver, bool weighted) { // NOLINT(misc-no-recursion): one deep
  weft_context *context = solver->context;
  WEFT_TRY_ALL(context, check_options(solver->op, &solver->options));
  complete_options(solver->op, &solver->options);
  WEFT_TRY(check_same_options(solver));
  weft_vector **vectors[] = {&solver->b, &solver->e, &solver->r, &solver->q};
  for (int i = 0; i < WEFT_COUNT(vectors); i++) WEFT_TRY(need_vector(solver, true, vectors[i]));
  WEFT_TRY(find_free_rows(solver));
  WEFT_TRY(need_vector(solver, weighted, &solver->weights));
  WEFT_TRY(need_vector(solver, weighted, &solver->unweighted));
  if (weighted) WEFT_TRY(weft_solver_find_weights(solver));
  const int reals = weft_vector_reals(solver->r).count;
  WEFT_TRY_ALL(context, allocate_buffers(solver, reals));
  for (int i = solver->options.restart == 0; i < WEFT_SOLVER_SUMS; i++)
    WEFT_TRY(weft_scalar_create(context, (i > 0 ? i : 2 * solver->options.restart) * reals, &solver->sums[i]));
  solver->watcher = (weft_watcher){.explain = explain, .owner = solver};
  weft_alarm_watch(context, &solver->watcher);
  return weft_agree(context, weft_solver_prepare(solver));
}

static weft_status create(weft_solver plan, bool weighted,
                          weft_solver **solver) { // NOLINT(misc-no-recursion): one deep
  *solver = NULL;
  weft_solver *made = NULL;
  WEFT_NEW_ON_ALL(plan.context, made);
  *made = plan;
  const weft_status status = build(made, weighted);
  if (status == WEFT_OK)
    *solver = made;
  else
    weft_solver_destroy(made);
  return status;
}

weft_status weft_solver_create(weft_operator *op, int block, const weft_solver_options *options, weft_solver **solver) {
  WEFT_REQUIRE(op);
  WEFT_REQUIRE(solver);
  return create((weft_solver){op->layout->context, op, options ? *options : (weft_solver_options){0}, block}, false,
                solver);
}

void weft_solver_destroy(weft_solver *solver) { // NOLINT(misc-no-recursion): one deep
  if (!solver) return;
  weft_solver_destroy(solver->balanced);
  weft_graph_destroy(solver->cycle);
  weft_graph_destroy(solver->iteration);
  weft_buffer_destroy(&solver->state);
  weft_alarm_unwatch(solver->context, &solver->watcher);
  weft_buffer_destroy(&solver->progress);
  for (int i = 0; i < WEFT_COUNT(solver->tickets); i++) weft_buffer_destroy(&solver->tickets[i]);
  for (int p = 0; solver->basis && p < solver->op->layout->part_count; p++) weft_buffer_destroy(&solver->basis[p]);
  free(solver->basis);
  for (int i = 0; i < WEFT_SOLVER_SUMS; i++) weft_scalar_destroy(solver->sums[i]);
  weft_operator_destroy(solver->own_inverse);
  weft_vector *vectors[] = {solver->b,      solver->e,       solver->r,         solver->q, solver->is_free,
                            solver->d,      solver->p,       solver->y,         solver->z, solver->t,
                            solver->shadow, solver->weights, solver->unweighted};
  for (int i = 0; i < WEFT_COUNT(vectors); i++) weft_vector_destroy(vectors[i]);
  free(solver);
}
