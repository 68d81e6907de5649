/* How weft solve finds a method for a matrix of which it knows little. */
#include "apps/weft/solve.h"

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

/* Restarts are what makes GMRES stall, so it gets as long a basis as is affordable. */
static int longest_restart(const command_line *line, const weft_matrix_facts *facts, int block) {
  const double numbers = 0x1p26 / block / (facts->type == WEFT_COMPLEX_DOUBLE ? 2 : 1), rows = (double)facts->rows;
  const double affordable = fmin(numbers * weft_rank_count(line->context) / rows, sqrt(numbers) / 2);
  return (int)fmin(fmax(fmin(affordable, 2000), 30), fmax(rows, 1));
}

static weft_status attempt(const command_line *line, weft_operator *op, const weft_solver_options *options,
                           weft_vector *b, weft_vector *x) {
  weft_solver *solver = NULL;
  weft_solver_report report = {0};
  WEFT_TRY(weft_solver_create(op, weft_vector_block(b), options, &solver));
  const weft_status status = weft_solver_solve(solver, b, x, &report);
  weft_solver_destroy(solver);
  if (status == WEFT_OK && weft_rank(line->context) == 0)
    fprintf(stderr,
            line->json ? "{\"method\": \"%s\", \"preconditioner\": \"%s\", \"iterations\": %d, \"residual\": %.3g}\n"
                       : "weft: method %s, preconditioner %s, %d iterations, relative residual %.3g\n",
            methods[options->method],
            preconditioners[options->approximate_inverse ? LU : options->preconditioner == WEFT_PRECONDITIONER_NONE],
            report.iterations, report.residual);
  return status;
}

static weft_status attempt_each(const command_line *line, const solve_request *request, const weft_matrix_facts *facts,
                                weft_operator *op, weft_vector *b, weft_vector *x) {
  static const weft_method order[] = {WEFT_METHOD_CG, WEFT_METHOD_BICGSTAB, WEFT_METHOD_GMRES};
  weft_solver_options options = request->options;
  if (options.restart == 0) options.restart = longest_restart(line, facts, weft_vector_block(b));
  weft_status status = WEFT_ERROR_NUMERICAL;
  for (int i = 0; i < 3 && status == WEFT_ERROR_NUMERICAL; i++) {
    options.method = order[i];
    if (request->method >= 0 ? (int)order[i] != request->method : order[i] == WEFT_METHOD_CG && !request->symmetric)
      continue;
    options.preconditioner = request->preconditioner == NONE ? WEFT_PRECONDITIONER_NONE : WEFT_PRECONDITIONER_JACOBI;
    /* What takes far more iterations than the matrix has rows is sooner done by GMRES. */
    const bool yields = request->method < 0 && order[i] != WEFT_METHOD_GMRES && facts->rows <= options.restart;
    options.max_iterations =
        (int)fmin(request->options.max_iterations, yields ? 2.0 * (double)facts->rows + 20 : HUGE_VAL);
    status = attempt(line, op, &options, b, x);
  }
  /* Dividing by a diagonal that is tiny in places does harm. */
  if (status != WEFT_ERROR_NUMERICAL || request->preconditioner >= 0 ||
      (request->method >= 0 && request->method != WEFT_METHOD_GMRES))
    return status;
  options.preconditioner = WEFT_PRECONDITIONER_NONE;
  return attempt(line, op, &options, b, x);
}

#ifdef WEFT_HAVE_KLU
/* The factors leave only rounding, so the residual that remains is that of the condition number. */
static weft_status attempt_factors(const command_line *line, const solve_request *request, weft_matrix *matrix,
                                   double most_operations, weft_operator *op, weft_vector *b, weft_vector *x) {
  weft_solver_options options = request->options;
  options.method = request->method >= 0 ? (weft_method)request->method : WEFT_METHOD_GMRES;
  options.restart = options.restart ? options.restart : 5;
  options.max_iterations = (int)fmin(options.max_iterations, 100);
  if (options.acceptable_tolerance > 0) options.acceptable_tolerance = 1e-4;
  WEFT_TRY(weft_lu_create(matrix, most_operations, &options.approximate_inverse));
  const weft_status status = attempt(line, op, &options, b, x);
  weft_operator_destroy(options.approximate_inverse);
  return status;
}

/* A short iteration solves what is well conditioned, however large. Factors follow if they cost less than a long one,
 * and else after it. */
static weft_status attempt_all(const command_line *line, const solve_request *request, weft_matrix *matrix,
                               weft_operator *op, weft_vector *b, weft_vector *x) {
  const weft_matrix_facts *facts = weft_matrix_get_facts(matrix);
  const double cheap = 1e9 + 5000 * (double)facts->entries, dear = 3e11;
  if (request->preconditioner == LU) return attempt_factors(line, request, matrix, HUGE_VAL, op, b, x);
  if (request->method >= 0 || request->preconditioner >= 0) return attempt_each(line, request, facts, op, b, x);
  weft_solver_options options = request->options;
  options.method = request->symmetric ? WEFT_METHOD_CG : WEFT_METHOD_BICGSTAB;
  options.max_iterations = (int)fmin(options.max_iterations, fmin(2.0 * (double)facts->rows + 20, 1000));
  weft_status status = attempt(line, op, &options, b, x);
  if (status != WEFT_ERROR_NUMERICAL) return status;
  const weft_status factored = attempt_factors(line, request, matrix, cheap, op, b, x);
  if (factored != WEFT_ERROR_NUMERICAL && factored != WEFT_ERROR_MEMORY) return factored;
  status = attempt_each(line, request, facts, op, b, x);
  if (status != WEFT_ERROR_NUMERICAL || factored != WEFT_ERROR_MEMORY) return status;
  char cause[1024];
  snprintf(cause, sizeof cause, "%s", weft_error_message());
  status = attempt_factors(line, request, matrix, dear, op, b, x);
  return status == WEFT_ERROR_MEMORY ? WEFT_FAIL(WEFT_ERROR_NUMERICAL, "%s; and %s", cause, weft_error_message())
                                     : status;
}
#else
static weft_status attempt_all(const command_line *line, const solve_request *request, weft_matrix *matrix,
                               weft_operator *op, weft_vector *b, weft_vector *x) {
  return attempt_each(line, request, weft_matrix_get_facts(matrix), op, b, x);
}
#endif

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
  weft_operator *op = NULL;
  WEFT_TRY(bring_into_range(matrix, b));
  WEFT_TRY(weft_matrix_create_operator(matrix, &op));
  const weft_status status = attempt_all(line, request, matrix, op, b, x);
  weft_operator_destroy(op);
  if (status != WEFT_ERROR_NUMERICAL) return status;
  WEFT_CHECK(facts->entries >= facts->rows, status,
             "%s is singular, since its %lld entries leave some of its %lld rows empty, and no solution was found: %s",
             line->operands[0], (long long)facts->entries, (long long)facts->rows, weft_error_message());
  return WEFT_FAIL(status, "no solution was found for %s: %s", line->operands[0], weft_error_message());
}
