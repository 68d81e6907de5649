/* Chebyshev iteration on the matrix with rows (-1, 2, -1), whose eigenvectors are sines. */
#include "tests/linalg/fill.h"

#include <weft.h>

enum { SIZE = 400, BLOCK = 3 };

static double angle(int column) { return M_PI * (double[]){1, SIZE / 4.0, SIZE - 7}[column] / (SIZE + 1); }
static double sine(weft_global i, int column) { return sin(angle(column) * (double)(i + 1)); }

typedef struct {
  weft_matrix *matrix;
  weft_operator *op;
  weft_layout *layout;
} chain;

static chain chain_create(weft_type type, double factor) {
  weft_global rows[3 * SIZE], columns[3 * SIZE];
  double doubles[3 * SIZE];
  float floats[3 * SIZE];
  weft_triplets t = {SIZE, SIZE, 0, rows, columns, type == WEFT_FLOAT ? (void *)floats : doubles, type};
  for (int k = 1; weft_rank(test_context()) == 0 && k < 3 * SIZE - 1; k++, t.count++) {
    rows[t.count] = k / 3;
    columns[t.count] = k / 3 + k % 3 - 1;
    floats[t.count] = (float)(doubles[t.count] = factor * (k % 3 == 1 ? 2 : -1));
  }
  chain c = {0};
  TEST_OK(weft_matrix_create_triplets(test_context(), &t, &c.matrix));
  c.layout = weft_matrix_get_facts(c.matrix)->row_layout;
  TEST_OK(weft_matrix_create_operator(c.matrix, &c.op));
  return c;
}

static void chain_destroy(chain *c) {
  weft_operator_destroy(c->op);
  weft_matrix_destroy(c->matrix);
}

static weft_chebyshev_options options;

/* What the error is multiplied by. */
static double polynomial(int column) {
  const double least = options.largest / options.range, eigenvalue = 1 - cos(angle(column));
  const double origin = (options.largest + least) / (options.largest - least);
  const double at = origin - 2 * eigenvalue / (options.largest - least);
  return (at > 1 ? cosh(options.degree * acosh(at)) : cos(options.degree * acos(at))) /
         cosh(options.degree * acosh(origin));
}

static double smoothed(weft_global i, int column) { return polynomial(column) * sine(i, column); }
static double right_side(weft_global i, int column) { return (2 - 2 * cos(angle(column))) * sine(i, column); }
static double approached(weft_global i, int column) { return sine(i, column) - smoothed(i, column); }

static weft_vector *typed_vector(const chain *c, value_function *f) {
  weft_vector *doubles = filled_vector(c->layout, BLOCK, f), *v = NULL;
  TEST_OK(weft_vector_create_typed(c->layout, BLOCK, options.type, &v));
  TEST_OK(weft_vector_copy(doubles, v));
  weft_vector_destroy(doubles);
  return v;
}

static void assert_values(const chain *c, weft_vector *v, value_function *f) {
  weft_vector *doubles = filled_vector(c->layout, BLOCK, NULL);
  TEST_OK(weft_vector_copy(v, doubles));
  ck_assert_double_lt(distance_from(doubles, f), options.type == WEFT_FLOAT ? 1e-5 : 1e-12);
  weft_vector_destroy(doubles);
}

START_TEST(the_error_is_multiplied_by_the_polynomial)
{
  options = (weft_chebyshev_options){1 + _i / 2, 2.1, 9, _i % 2 ? WEFT_FLOAT : WEFT_DOUBLE};
  chain c = chain_create(options.type, 1);
  weft_chebyshev *chebyshev = NULL;
  TEST_OK(weft_chebyshev_create(c.op, BLOCK, &options, &chebyshev));
  weft_vector *x = typed_vector(&c, sine), *zero = typed_vector(&c, NULL), *b = typed_vector(&c, right_side);
  TEST_OK(weft_chebyshev_smooth(chebyshev, zero, x));
  assert_values(&c, x, smoothed);
  TEST_OK(weft_operator_apply(weft_chebyshev_operator(chebyshev), b, x));
  assert_values(&c, x, approached);
  weft_chebyshev_destroy(chebyshev);
  for (weft_vector **each = (weft_vector *[]){x, zero, b, NULL}; *each; each++) weft_vector_destroy(*each);
  chain_destroy(&c);
}
END_TEST

static double ramp(weft_global i, int column) { return (double)((i + column) % 5); }

static int count_iterations(const chain *c, weft_operator *inverse) {
  weft_vector *b = filled_vector(c->layout, BLOCK, ramp), *x = filled_vector(c->layout, BLOCK, NULL);
  weft_solver *solver = NULL;
  weft_solver_report report;
  TEST_OK(weft_solver_create(c->op, BLOCK, &(weft_solver_options){.approximate_inverse = inverse}, &solver));
  TEST_OK(weft_solver_solve(solver, b, x, &report));
  weft_solver_destroy(solver);
  weft_vector_destroy(b);
  weft_vector_destroy(x);
  return report.iterations;
}

START_TEST(the_defaults_bound_the_eigenvalues_and_precondition)
{
  chain c = chain_create(WEFT_DOUBLE, 1e-30);
  weft_chebyshev *chebyshev = NULL;
  TEST_OK(weft_chebyshev_create(c.op, BLOCK, NULL, &chebyshev));
  ck_assert_double_eq_tol(weft_chebyshev_get_options(chebyshev)->largest, 2.1, 0.1);
  ck_assert_int_lt(3 * count_iterations(&c, weft_chebyshev_operator(chebyshev)), count_iterations(&c, NULL));
  weft_chebyshev_destroy(chebyshev);
  chain_destroy(&c);
}
END_TEST

START_TEST(refusals)
{
  chain c = chain_create(WEFT_DOUBLE, -1);
  weft_chebyshev *chebyshev = NULL;
  TEST_FAILS(weft_chebyshev_create(c.op, 1, NULL, &chebyshev), WEFT_ERROR_NUMERICAL, "positive diagonal");
  TEST_FAILS(weft_chebyshev_create(c.op, 1, &(weft_chebyshev_options){.range = 1}, &chebyshev), WEFT_ERROR_ARGUMENT,
             "above 1");
  TEST_FAILS(weft_chebyshev_create(c.op, 1, &(weft_chebyshev_options){.type = WEFT_FLOAT}, &chebyshev),
             WEFT_ERROR_UNSUPPORTED, "floats if");
  TEST_OK(weft_matrix_scale(c.matrix, -1, 0));
  TEST_OK(weft_chebyshev_create(c.op, 1, NULL, &chebyshev));
  weft_vector *b = filled_vector(c.layout, 1, ramp), *x = filled_vector(c.layout, 1, NULL);
  weft_vector *wide = filled_vector(c.layout, 2, NULL);
  TEST_FAILS(weft_chebyshev_smooth(chebyshev, b, wide), WEFT_ERROR_ARGUMENT, "1 columns of doubles");
  weft_operator_changed(c.op);
  TEST_FAILS(weft_chebyshev_smooth(chebyshev, b, x), WEFT_ERROR_ARGUMENT, "has changed");
  weft_chebyshev_destroy(chebyshev);
  for (weft_vector **each = (weft_vector *[]){x, wide, b, NULL}; *each; each++) weft_vector_destroy(*each);
  chain_destroy(&c);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("chebyshev");
  TCase *tests = tcase_create("chebyshev");
  tcase_add_loop_test(tests, the_error_is_multiplied_by_the_polynomial, 0, 10);
  tcase_add_test(tests, the_defaults_bound_the_eigenvalues_and_precondition);
  tcase_add_test(tests, refusals);
  suite_add_tcase(suite, tests);
  return suite;
}
