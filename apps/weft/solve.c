/* How weft solve finds a method for a matrix of which it knows little. */
#include "apps/weft/solve.h"

#include "apps/weft/accuracy.h"

#include <limits.h>
#include <math.h>

static const char *const methods[] = {
    [WEFT_METHOD_CG] = "cg", [WEFT_METHOD_GMRES] = "gmres", [WEFT_METHOD_BICGSTAB] = "bicgstab", NULL};

enum { JACOBI, NONE, LU };
static const char *const preconditioners[] = {"jacobi", "none",
#ifdef WEFT_HAVE_KLU
                                              "lu",
#endif
                                              NULL};

weft_status read_solve_request(const command_line *line, solve_request *request) {
  *request = (solve_request){
      .options = {.relative_tolerance = 1e-12, .max_iterations = 10000}, .method = -1, .preconditioner = -1};
  weft_solver_options *o = &request->options;
  if (!option_text(line, "rtol")) o->acceptable_tolerance = 1e-8;
  WEFT_TRY(option_number(line, "rtol", &o->relative_tolerance));
  WEFT_CHECK(o->relative_tolerance > 0 && o->relative_tolerance < 1, WEFT_ERROR_ARGUMENT,
             "--rtol is %g: it must be between 0 and 1", o->relative_tolerance);
  WEFT_TRY(option_integer(line, "iterations", 1, INT_MAX, &o->max_iterations));
  WEFT_TRY(option_integer(line, "restart", 1, 4096, &o->restart));
  WEFT_TRY(option_choice(line, "method", methods, &request->method));
  return option_choice(line, "preconditioner", preconditioners, &request->preconditioner);
}

static const double most_error = 1e-3; /* of a solution, over its largest number */
enum { FEW_ROWS = 1000 };

typedef struct {
  const solve_request *request;
  weft_matrix *matrix;
  const weft_matrix_facts *facts;
  weft_operator *op;
  weft_vector *b, *x, *rough;  /* the last is a solution at a looser tolerance */
  bool suspect;                /* it has differed from x */
  weft_solver_options options; /* of the last attempt */
  weft_solver_report report;
} search;

/* With --rtol, the user has said what a solution is. */
static bool judges_error(const search *s) { return s->request->options.acceptable_tolerance > 0; }

/* Restarts are what makes GMRES stall, so it gets as long a basis as is affordable. */
static int longest_restart(const search *s) {
  const double numbers = 0x1p26 / weft_vector_block(s->b) / (s->facts->type == WEFT_COMPLEX_DOUBLE ? 2 : 1);
  const double rows = (double)s->facts->rows, ranks = weft_rank_count(weft_layout_context(s->facts->row_layout));
  const double affordable = fmin(numbers * ranks / rows, sqrt(numbers) / 2);
  return (int)fmin(fmax(fmin(affordable, 2000), 30), fmax(rows, 1));
}

static weft_status attempt(search *s) {
  weft_solver *solver = NULL;
  WEFT_TRY(weft_solver_create(s->op, weft_vector_block(s->b), &s->options, &solver));
  const weft_status status = weft_solver_solve(solver, s->b, s->x, &s->report);
  weft_solver_destroy(solver);
  return status;
}

static weft_status attempt_each(search *s) {
  static const weft_method order[] = {WEFT_METHOD_CG, WEFT_METHOD_BICGSTAB, WEFT_METHOD_GMRES};
  const solve_request *request = s->request;
  weft_solver_options *o = &s->options;
  *o = request->options;
  if (o->restart == 0) o->restart = longest_restart(s);
  weft_status status = WEFT_ERROR_NUMERICAL;
  for (int i = 0; i < 3 && status == WEFT_ERROR_NUMERICAL; i++) {
    if (request->method >= 0 ? (int)order[i] != request->method : order[i] == WEFT_METHOD_CG && !request->symmetric)
      continue;
    o->method = order[i];
    o->preconditioner = request->preconditioner == NONE ? WEFT_PRECONDITIONER_NONE : WEFT_PRECONDITIONER_JACOBI;
    /* What takes far more iterations than the matrix has rows is sooner done by GMRES. */
    const bool yields = request->method < 0 && order[i] != WEFT_METHOD_GMRES && s->facts->rows <= o->restart;
    o->max_iterations =
        (int)fmin(request->options.max_iterations, yields ? 2.0 * (double)s->facts->rows + 20 : HUGE_VAL);
    status = attempt(s);
  }
  /* Dividing by a diagonal that is tiny in places does harm. */
  if (status != WEFT_ERROR_NUMERICAL || request->preconditioner >= 0 || o->method != WEFT_METHOD_GMRES) return status;
  o->preconditioner = WEFT_PRECONDITIONER_NONE;
  return attempt(s);
}

/* Iteration settles on one solution of a singular system that has some. On a hopeless one, such as Hilbert's, each
 * further digit of the residual changes the solution altogether. */
static weft_status check_settled(search *s) {
  double drift = 0;
  WEFT_TRY(weft_vector_combine(1, s->rough, -1, s->x, s->rough));
  WEFT_TRY(relative_size(s->rough, s->x, &drift));
  s->suspect |= drift > most_error;
  WEFT_CHECK(drift <= most_error, WEFT_ERROR_NUMERICAL,
             "very different solutions fit it almost equally well (with --rtol, a small residual is enough)");
  return WEFT_OK;
}

static weft_status attempt_settled(search *s) {
  WEFT_TRY(attempt_each(s));
  if (!judges_error(s)) return WEFT_OK;
  solve_request request = *s->request;
  search loose = *s;
  loose.request = &request;
  loose.x = s->rough;
  request.options.relative_tolerance = loose.options.relative_tolerance = fmax(1e-9, 100 * s->report.residual);
  /* The same method goes first, since another may pick another solution. But it may have won by luck. */
  const weft_status status = attempt(&loose);
  WEFT_TRY(status == WEFT_ERROR_NUMERICAL ? attempt_each(&loose) : status);
  return check_settled(s);
}

#ifdef WEFT_HAVE_KLU
/* The factors leave only rounding, so the residual that remains is that of the condition number. */
static weft_status attempt_factors(search *s, double most_operations) {
  weft_solver_options *o = &s->options;
  *o = s->request->options;
  o->method = s->request->method >= 0 ? (weft_method)s->request->method : WEFT_METHOD_GMRES;
  o->restart = o->restart ? o->restart : 5;
  o->max_iterations = (int)fmin(o->max_iterations, 100);
  if (judges_error(s)) o->acceptable_tolerance = 1e-4;
  s->report = (weft_solver_report){0};
  WEFT_TRY(weft_lu_create(s->matrix, most_operations, &o->approximate_inverse));
  double error = 0;
  weft_status status = attempt(s);
  if (status == WEFT_OK && judges_error(s)) status = estimate_error(s->op, o->approximate_inverse, s->b, s->x, &error);
  weft_operator_destroy(o->approximate_inverse);
  WEFT_CHECK(!judges_error(s) || s->report.stop != WEFT_STOP_STALLED, WEFT_ERROR_NUMERICAL,
             "the matrix is singular, or so nearly that its LU factors leave a relative residual of %.2g",
             s->report.residual);
  WEFT_CHECK(error <= most_error, WEFT_ERROR_NUMERICAL,
             "the matrix is singular, or so nearly that rounding can change the solution by %.2g times its size",
             error);
  return status;
}

/* It pauses for the rough solution, which costs less than a second solve. */
static weft_status attempt_briefly(search *s) {
  s->options = s->request->options;
  s->options.method = s->request->symmetric ? WEFT_METHOD_CG : WEFT_METHOD_BICGSTAB;
  s->options.max_iterations = (int)fmin(s->options.max_iterations, 1000);
  if (!judges_error(s)) return attempt(s);
  search loose = *s;
  loose.options.relative_tolerance = 1e-8;
  WEFT_TRY(attempt(&loose));
  WEFT_TRY(weft_vector_copy(s->x, s->rough));
  s->options.use_guess = true;
  s->options.acceptable_tolerance = 1e-10;
  WEFT_TRY(attempt(s));
  s->report.iterations += loose.report.iterations;
  return check_settled(s);
}

static weft_status attempt_dear_factors(search *s) { return attempt_factors(s, 3e11); }

/* A last attempt, whose failure is told with that of the one before. */
static weft_status attempt_at_last(search *s, weft_status (*last)(search *)) {
  char cause[1024];
  snprintf(cause, sizeof cause, "%s", weft_error_message());
  const weft_status status = last(s);
  if (status != WEFT_ERROR_NUMERICAL && status != WEFT_ERROR_MEMORY) return status;
  return WEFT_FAIL(WEFT_ERROR_NUMERICAL, "%s; and %s", cause, weft_error_message());
}

/* A short iteration solves what is well conditioned, however large. Factors follow if they cost less than a long one,
 * and else after it. A small matrix starts with them, since only they tell the solution's error. */
static weft_status attempt_all(search *s) {
  if (s->request->preconditioner == LU) return attempt_factors(s, HUGE_VAL);
  if (s->request->method >= 0 || s->request->preconditioner >= 0) return attempt_each(s);
  weft_status status = s->facts->rows > FEW_ROWS ? attempt_briefly(s) : WEFT_ERROR_NUMERICAL;
  if (status != WEFT_ERROR_NUMERICAL) return status;
  status = attempt_factors(s, 1e9 + 5000 * (double)s->facts->entries);
  /* Where factors leave a residual, minutes of iteration would too. */
  if (s->report.stop == WEFT_STOP_STALLED && s->facts->rows > FEW_ROWS) return status;
  if (status == WEFT_ERROR_NUMERICAL) return attempt_at_last(s, attempt_settled);
  if (status == WEFT_ERROR_MEMORY) status = s->suspect ? attempt_settled(s) : attempt_each(s);
  return status == WEFT_ERROR_NUMERICAL ? attempt_at_last(s, attempt_dear_factors) : status;
}
#else
static weft_status attempt_all(search *s) {
  const bool chosen = s->request->method >= 0 || s->request->preconditioner >= 0;
  return chosen || s->facts->rows > FEW_ROWS ? attempt_each(s) : attempt_settled(s);
}
#endif

static void tell_method(const command_line *line, const search *s) {
  const weft_solver_options *o = &s->options;
  fprintf(stderr,
          line->json ? "{\"method\": \"%s\", \"preconditioner\": \"%s\", \"iterations\": %d, \"residual\": %.3g}\n"
                     : "weft: method %s, preconditioner %s, %d iterations, relative residual %.3g\n",
          methods[o->method],
          preconditioners[o->approximate_inverse ? LU : o->preconditioner == WEFT_PRECONDITIONER_NONE],
          s->report.iterations, s->report.residual);
}

/* The methods square the matrix's products, which must stay in range. A power of two changes no digit. */
static weft_status bring_into_range(weft_matrix *matrix, weft_vector *b) {
  double norm = 0;
  WEFT_TRY(weft_matrix_norm(matrix, WEFT_NORM_LINFTY, &norm));
  if (!isnormal(norm) || (norm > 1e-30 && norm < 1e30)) return WEFT_OK;
  const double factor = ldexp(1, -ilogb(norm));
  WEFT_TRY(weft_matrix_scale(matrix, factor, 0));
  return weft_vector_combine(factor, b, 0, b, b);
}

weft_status solve_matrix(const command_line *line, const solve_request *request, weft_matrix *matrix, weft_vector *b,
                         weft_vector *x) {
  const weft_matrix_facts *facts = weft_matrix_get_facts(matrix);
  search s = {request, matrix, facts, .b = b, .x = x};
  WEFT_TRY(bring_into_range(matrix, b));
  WEFT_TRY(weft_matrix_create_operator(matrix, &s.op));
  weft_status status = weft_vector_create_typed(facts->row_layout, weft_vector_block(x), facts->type, &s.rough);
  if (status == WEFT_OK) status = attempt_all(&s);
  weft_vector_destroy(s.rough);
  weft_operator_destroy(s.op);
  if (status == WEFT_OK && weft_rank(line->context) == 0) tell_method(line, &s);
  if (status != WEFT_ERROR_NUMERICAL) return status;
  WEFT_CHECK(facts->entries >= facts->rows, status,
             "%s is singular, since its %lld entries leave some of its %lld rows empty, and no solution was found: %s",
             line->operands[0], (long long)facts->entries, (long long)facts->rows, weft_error_message());
  return WEFT_FAIL(status, "no solution was found for %s: %s", line->operands[0], weft_error_message());
}
