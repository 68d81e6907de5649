/* Implicit diffusion, against a product of cosines, which decays at a known rate. */
#include "lib/flame/diffusion.h"
#include "tests/support/test.h"

#include <math.h>

typedef struct {
  int dimension, cells, degree, steps;
  double spread; /* D times the whole time */
} problem;

/* Two modes of different shape and size, and a constant. */
enum { COLUMNS = 3 };
static const double sides[3] = {1, 1.5, 0.75};

static void exact(const double point[3], double *values, void *data) {
  const problem *p = data;
  for (int column = 0; column < 2; column++) {
    values[column] = column == 0 ? 1 : 1e-6;
    for (int d = 0; d < (p->dimension == 2 ? 2 : 3); d++) {
      const double wavenumber = M_PI / sides[d] * (d == 0 ? 1 + column : 1);
      values[column] *= cos(wavenumber * point[d]) * exp(-wavenumber * wavenumber * p->spread);
    }
  }
  values[2] = 0.7;
}

/* The L2 error of the first column, by Gauss quadrature. Asserts that the others are as good. */
static double measure_error(weft_space *space, problem *p, weft_vector *u) {
  weft_vector *error = NULL;
  weft_operator *mass = NULL;
  weft_scalar *square = NULL;
  double squares[COLUMNS];
  TEST_OK(weft_vector_create(weft_space_layout(space), COLUMNS, &error));
  TEST_OK(weft_form_create_operator(space, &(weft_form){.mass = 1}, &mass));
  TEST_OK(weft_scalar_create(test_context(), COLUMNS, &square));
  TEST_OK(weft_space_interpolate(space, exact, p, error));
  TEST_OK(weft_vector_combine(1, u, -1, error, error));
  TEST_OK(weft_operator_apply(mass, error, u));
  TEST_OK(weft_vector_dot(error, u, square));
  TEST_OK(weft_scalar_get(square, squares));
  weft_scalar_destroy(square);
  weft_operator_destroy(mass);
  weft_vector_destroy(error);
  ck_assert_double_lt(sqrt(squares[1]), 1e-6 * 300 * sqrt(squares[0]));
  ck_assert_double_lt(sqrt(squares[2]), 1e-10);
  return sqrt(squares[0]);
}

static double solve(problem p) {
  const weft_box box = {p.dimension, {p.cells, p.cells, p.cells}, {0}, {sides[0], sides[1], sides[2]}};
  weft_mesh *mesh = NULL;
  weft_space *space = NULL;
  weft_vector *u = NULL;
  weft_diffusion diffusion = {0};
  TEST_OK(weft_mesh_create_box(test_context(), &box, &mesh));
  TEST_OK(weft_space_create(mesh, p.degree, &space));
  TEST_OK(weft_vector_create(weft_space_layout(space), COLUMNS, &u));
  TEST_OK(weft_space_interpolate(space, exact, &(problem){.dimension = p.dimension}, u));
  TEST_OK(weft_diffusion_create(space, COLUMNS, p.spread / p.steps, 1e-10, &diffusion));
  for (int step = 0; step < p.steps; step++) TEST_OK(weft_diffusion_step(&diffusion, u));
  const double error = measure_error(space, &p, u);
  weft_diffusion_destroy(&diffusion);
  weft_vector_destroy(u);
  weft_space_destroy(space);
  weft_mesh_destroy(mesh);
  return error;
}

/* The steps are short enough for their error not to count. */
static const problem refined[] = {
    {2, 8, 1, 10, 0.01}, {2, 4, 2, 20, 0.01}, {2, 3, 3, 40, 0.01}, {2, 2, 4, 60, 0.01}, {3, 3, 2, 20, 0.01}};

START_TEST(converges_at_the_order_of_its_degree)
{
  problem fine = refined[_i];
  fine.cells *= 2;
  ck_assert_double_gt(log2(solve(refined[_i]) / solve(fine)), fine.degree + 1 - 0.15);
}
END_TEST

START_TEST(is_of_second_order_in_time)
{
  const double order = log2(solve((problem){2, 3, 6, 4, 0.05}) / solve((problem){2, 3, 6, 8, 0.05}));
  ck_assert_double_eq_tol(order, 2, 0.05);
}
END_TEST

/* A mode that decays at the rate z a step keeps 2 (1 + sqrt(2)) / z of its size. The trapezoidal rule would keep all.
 */
START_TEST(damps_a_stiff_mode_in_one_step)
{
  const double z = 100 * M_PI * M_PI * (1 + 1 / (1.5 * 1.5)), size = sqrt(1.5 / 4);
  ck_assert_double_eq_tol(solve((problem){2, 4, 2, 1, 100}) / size * z, 2 * (1 + M_SQRT2), 0.1);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("diffusion");
  TCase *tests = tcase_create("diffusion");
  tcase_add_loop_test(tests, converges_at_the_order_of_its_degree, 0, sizeof refined / sizeof *refined);
  tcase_add_test(tests, is_of_second_order_in_time);
  tcase_add_test(tests, damps_a_stiff_mode_in_one_step);
  suite_add_tcase(suite, tests);
  return suite;
}
