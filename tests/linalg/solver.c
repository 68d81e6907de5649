/* The solvers on an operator of the host's, A = diag(w) + a ring's Laplacian, with known solutions. */
#include "tests/linalg/fill.h"

#include <stdlib.h>
#include <weft/solver.h>

enum { OWNED = 150, BLOCK = 11 };

/* Each part's ghosts are the entries before and after its own. */
typedef struct {
  weft_layout *layout;
  weft_vector *weights;
  weft_operator *op;
  weft_method method;
  double sign;
} ring;

static weft_global ring_size;

static double weight(weft_global i, int c) { return 0.05 * (c + 1) * (double)(1 + i % 7 * (i % 5) * 4); }
static double diagonal_value(weft_global i, int c) { return weight(i, c) + 2; }

/* Columns differ in scale by 1e500, and one is zero. */
static double solution(weft_global i, int c) {
  return c == 3 ? 0 : pow(1e50, c - 5) * cos(0.3 * (double)(i * (c + 1)));
}
static double scale(weft_global i, int c) { return pow(1e50, c - 5) + 0 * (double)i; }
static double unit_solution(weft_global i, int c) { return solution(i, c) / scale(i, c); }

static double right_side(weft_global i, int c) {
  return diagonal_value(i, c) * solution(i, c) - solution((i + 1) % ring_size, c) -
         solution((i + ring_size - 1) % ring_size, c);
}

/* On the host, as an application's own operator might be. */
static weft_status apply(void *data, weft_vector *x, weft_vector *y) {
  const ring *r = data;
  WEFT_TRY(weft_halo_update(x));
  for (int p = 0; p < weft_layout_part_count(r->layout); p++) {
    const weft_layout_part *part = weft_layout_get_part(r->layout, p);
    double *in = NULL, *ends = NULL, *out = NULL;
    WEFT_TRY(weft_vector_acquire(x, p, WEFT_READ, &in, &ends));
    WEFT_TRY(weft_vector_acquire(y, p, WEFT_WRITE, &out, NULL));
    for (int i = 0; i < OWNED * BLOCK; i++) {
      const double left = i < BLOCK ? ends[i] : in[i - BLOCK];
      const double right = i >= (OWNED - 1) * BLOCK ? ends[BLOCK + i % BLOCK] : in[i + BLOCK];
      out[i] = r->sign * (diagonal_value(part->first + i / BLOCK, i % BLOCK) * in[i] - left - right);
    }
    weft_vector_release(x, p);
    weft_vector_release(y, p);
  }
  return WEFT_OK;
}

static weft_status diagonal(void *data, weft_vector *d) { return weft_vector_copy(((ring *)data)->weights, d); }

static void ring_create(ring *r, int method) {
  weft_context *context = test_context();
  ring_size = 2L * OWNED * weft_rank_count(context);
  weft_layout_part parts[2];
  weft_global ghosts[2][2];
  for (int p = 0; p < 2; p++) {
    const weft_global first = (2L * weft_rank(context) + p) * OWNED;
    ghosts[p][0] = (first + ring_size - 1) % ring_size;
    ghosts[p][1] = (first + OWNED) % ring_size;
    parts[p] = (weft_layout_part){.first = first, .owned_count = OWNED, .ghost_count = 2, .ghosts = ghosts[p]};
  }
  *r = (ring){.method = (weft_method)method, .sign = 1};
  TEST_OK(weft_layout_create(context, 2, parts, &r->layout));
  r->weights = filled_vector(r->layout, BLOCK, diagonal_value);
  TEST_OK(weft_operator_create(r->layout, &(weft_operator_methods){.apply = apply, .diagonal = diagonal}, r, &r->op));
}

static void ring_destroy(ring *r) {
  weft_operator_destroy(r->op);
  weft_vector_destroy(r->weights);
  weft_layout_destroy(r->layout);
}

static weft_status solve(const ring *r, weft_solver_options options, value_function *b_values, weft_vector *x,
                         weft_solver_report *report) {
  weft_solver *solver = NULL;
  options.method = r->method;
  weft_vector *b = filled_vector(r->layout, BLOCK, b_values);
  TEST_OK(weft_solver_create(r->op, BLOCK, &options, &solver));
  const weft_status status = weft_solver_solve(solver, b, x, report);
  weft_solver_destroy(solver);
  weft_vector_destroy(b);
  return status;
}

static double scaled_error(const ring *r, weft_vector *x) {
  weft_vector *scales = filled_vector(r->layout, BLOCK, scale);
  TEST_OK(weft_vector_divide(x, scales, scales));
  const double error = distance_from(scales, unit_solution);
  weft_vector_destroy(scales);
  return error;
}

START_TEST(every_column_converges)
{
  ring r;
  ring_create(&r, _i);
  weft_vector *x = filled_vector(r.layout, BLOCK, weight);
  weft_solver_report plain, jacobi, guessed;
  TEST_OK(solve(&r, (weft_solver_options){.relative_tolerance = 1e-11, .preconditioner = WEFT_PRECONDITIONER_NONE},
                right_side, x, &plain));
  ck_assert_double_lt(scaled_error(&r, x), 1e-8);
  TEST_OK(solve(&r, (weft_solver_options){.relative_tolerance = 1e-6}, right_side, x, &guessed));
  ck_assert(guessed.residual > 1e-9 && guessed.residual <= 1e-6);
  TEST_OK(solve(&r, (weft_solver_options){.relative_tolerance = 1e-11, .use_guess = true}, right_side, x, &guessed));
  ck_assert_double_lt(scaled_error(&r, x), 1e-8);
  TEST_OK(solve(&r, (weft_solver_options){.relative_tolerance = 1e-11}, right_side, x, &jacobi));
  ck_assert_double_lt(scaled_error(&r, x), 1e-8);
  ck_assert(guessed.iterations < jacobi.iterations && jacobi.iterations < plain.iterations);
  TEST_OK(solve(&r, (weft_solver_options){.use_guess = true}, right_side, x, &guessed));
  ck_assert_int_eq(guessed.iterations, 0);
  weft_vector_destroy(x);
  ring_destroy(&r);
}
END_TEST

static weft_status divide_by_diagonal(void *data, weft_vector *x, weft_vector *y) {
  return weft_vector_divide(x, ((ring *)data)->weights, y);
}

START_TEST(an_operator_preconditions)
{
  ring r;
  ring_create(&r, _i);
  weft_vector *x = filled_vector(r.layout, BLOCK, NULL);
  weft_solver_options options = {.relative_tolerance = 1e-11};
  weft_solver_report jacobi, given;
  TEST_OK(solve(&r, options, right_side, x, &jacobi));
  TEST_OK(weft_operator_create(r.layout, &(weft_operator_methods){.apply = divide_by_diagonal}, &r,
                               &options.approximate_inverse));
  TEST_OK(solve(&r, options, right_side, x, &given));
  ck_assert_double_lt(scaled_error(&r, x), 1e-8);
  ck_assert_int_le(abs(given.iterations - jacobi.iterations), 2);
  weft_operator_destroy(options.approximate_inverse);
  weft_vector_destroy(x);
  ring_destroy(&r);
}
END_TEST

static double with_nan(weft_global i, int c) { return i == 5 && c == 2 ? (double)NAN : 1; }
static double overflowing(weft_global i, int c) { return i == 5 && c == 4 ? HUGE_VAL : 1; }

START_TEST(failures_are_errors_on_all_ranks)
{
  ring r;
  ring_create(&r, _i);
  weft_vector *x = filled_vector(r.layout, BLOCK, NULL);
  weft_solver_report report;
  TEST_FAILS(solve(&r, (weft_solver_options){.max_iterations = 3}, right_side, x, &report), WEFT_ERROR_NUMERICAL,
             "did not converge in 3 iterations");
  TEST_FAILS(solve(&r, (weft_solver_options){0}, with_nan, x, &report), WEFT_ERROR_NUMERICAL,
             "NaN or an infinity in column 2");
  TEST_FAILS(solve(&r, (weft_solver_options){0}, overflowing, x, &report), WEFT_ERROR_NUMERICAL,
             "NaN or an infinity in column 4");
  r.sign = -1;
  if (r.method == WEFT_METHOD_CG)
    TEST_FAILS(solve(&r, (weft_solver_options){0}, right_side, x, &report), WEFT_ERROR_NUMERICAL,
               "not positive definite");
  TEST_OK(weft_wait(test_context()));
  weft_solver *solver = NULL;
  TEST_FAILS(weft_solver_create(r.op, BLOCK, &(weft_solver_options){.relative_tolerance = -1}, &solver),
             WEFT_ERROR_ARGUMENT, "tolerance is -1");
  weft_vector_destroy(x);
  ring_destroy(&r);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("solver");
  TCase *tests = tcase_create("solver");
  tcase_add_loop_test(tests, every_column_converges, 0, 3);
  tcase_add_loop_test(tests, an_operator_preconditions, 0, 3);
  tcase_add_loop_test(tests, failures_are_errors_on_all_ranks, 0, 3);
  suite_add_tcase(suite, tests);
  return suite;
}
