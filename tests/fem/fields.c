/* Fields: convergence of diffusion, sampling, and what is refused. */
#include "lib/fem/contour.h"
#include "tests/fem/support.h"

#include <math.h>

static void cosines(const double point[3], double *u, void *data) {
  (void)data;
  *u = cos(M_PI * point[0]) * cos(M_PI * point[1]) * cos(M_PI * point[2]);
}

/* The largest error of u - Laplace u = f, with natural boundaries, on a raster. */
static double diffusion_error(int dimension, int cells, int degree, weft_quadrature quadrature) {
  const weft_box box = unit_box(dimension, cells);
  fixture f = fixture_on_box(test_context(), &box, degree);
  weft_vector *u = make_field(f.space, 1, cosines, NULL);
  weft_vector *b = apply_form(f.space, &(weft_form){1 + dimension * M_PI * M_PI, 0, quadrature}, u);
  weft_operator *op = NULL;
  weft_solver *solver = NULL;
  weft_solver_report report;
  TEST_OK(weft_form_create_operator(f.space, &(weft_form){1, 1, quadrature}, &op));
  TEST_OK(weft_solver_create(op, 1, &(weft_solver_options){.relative_tolerance = 1e-14, .acceptable_tolerance = 1e-11},
                             &solver));
  TEST_OK(weft_solver_solve(solver, b, u, &report));
  enum { SIDE = 101 };
  const weft_raster raster = {SIDE, SIDE, {0, 0}, {1, 1}, dimension == 3 ? 1 : 0};
  double pixels[SIDE][SIDE], error = 0;
  TEST_OK(weft_space_sample(f.space, u, 0, &raster, pixels[0]));
  for (int j = 0; j < SIDE && weft_rank(test_context()) == 0; j++)
    for (int i = 0; i < SIDE; i++) {
      double exact = 0;
      cosines((double[]){(i + 0.5) / SIDE, (j + 0.5) / SIDE, raster.z}, &exact, NULL);
      error += pow(pixels[j][i] - exact, 2);
    }
  MPI_Bcast(&error, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  weft_solver_destroy(solver);
  weft_operator_destroy(op);
  weft_vector_destroy(u);
  weft_vector_destroy(b);
  fixture_destroy(&f);
  return sqrt(error) / SIDE;
}

START_TEST(diffusion_converges)
{
  const int dimension = 2 + _i / 8, degree = 1 + _i % 8, cells = degree < 3 ? 4 : 2;
  const weft_quadrature quadrature = degree % 2 ? WEFT_QUADRATURE_GAUSS : WEFT_QUADRATURE_LOBATTO;
  const double order = log2(diffusion_error(dimension, cells, degree, quadrature) /
                            diffusion_error(dimension, 2 * cells, degree, quadrature));
  ck_assert_msg(order > degree + 0.7, "degree %d converges at order %g", degree, order);
}
END_TEST

static void two_planes(const double point[3], double *values, void *data) {
  (void)data;
  values[0] = 7;
  values[1] = 1 + point[0] - 2 * point[1] + 3 * point[2];
}

START_TEST(samples_curved_cells)
{
  int dimension = _i;
  weft_box box = unit_box(dimension, 3);
  box.map = bend;
  box.data = &dimension;
  box.curved = true;
  fixture f = fixture_on_box(test_context(), &box, 2);
  weft_vector *u = make_field(f.space, 2, two_planes, NULL);
  double pixels[20][30], exact[2];
  TEST_OK(weft_space_sample(f.space, u, 1, &(weft_raster){30, 20, {0, 0}, {1.5, 1}, 0.4}, pixels[0]));
  for (int j = 0; j < 20 && weft_rank(test_context()) == 0; j++)
    for (int i = 0; i < 30; i++) {
      two_planes((double[]){(i + 0.5) / 20, (j + 0.5) / 20, dimension == 3 ? 0.4 : 0}, exact, NULL);
      ck_assert(i < 20 ? fabs(pixels[j][i] - exact[1]) < 1e-12 : isnan(pixels[j][i]));
    }
  double points[][3] = {{0.3, 0.7, 0.2 * (dimension - 2)}, {1, 0, 0}, {1.01, 0.5, 0}}, probed[3][2];
  TEST_OK(weft_space_probe(f.space, u, 3, points[0], probed[0]));
  for (int i = 0; i < 2; i++) {
    two_planes(points[i], exact, NULL);
    ck_assert(fabs(probed[i][0] - exact[0]) < 1e-12 && fabs(probed[i][1] - exact[1]) < 1e-12);
  }
  ck_assert(isnan(probed[2][0]) && isnan(probed[2][1]));
  TEST_FAILS(weft_space_sample(f.space, u, 2, &(weft_raster){1, 1}, pixels[0]), WEFT_ERROR_ARGUMENT, "column 2 of 2");
  TEST_FAILS(weft_space_sample(f.space, u, 0, &(weft_raster){1, 1}, pixels[0]), WEFT_ERROR_ARGUMENT, "from 0 to 0");
  weft_vector_destroy(u);
  fixture_destroy(&f);
}
END_TEST

static void radius(const double point[3], double *value, void *data) {
  (void)data;
  *value = hypot(hypot(point[0], point[1]), point[2]);
}

static void ball(const double point[3], double *value, void *data) {
  radius(point, value, data);
  *value = tanh((*value - 0.6) / 0.06);
}

/* A quarter of a circle and an eighth of a sphere, in cells that are wider than their edge: bent, and then straight. */
START_TEST(measures_contours)
{
  int dimension = 2 + _i % 2;
  weft_box box = unit_box(dimension, 8);
  box.map = _i < 2 ? bend : NULL;
  box.data = &dimension;
  fixture f = fixture_on_box(test_context(), &box, 4);
  weft_vector *u = make_field(f.space, 1, ball, NULL);
  double size = 0, integral = 0;
  TEST_OK(weft_contours_measure(f.space, u, &(weft_contours){{0.6, -0.6}, radius}, &size, &integral));
  ck_assert_double_eq_tol(size / (M_PI / 2 * pow(0.6, dimension - 1)), 1, 0.005);
  ck_assert_double_eq_tol(integral / size, 0.6, 0.003);
  weft_vector_destroy(u);
  fixture_destroy(&f);
}
END_TEST

static void cliff(const double point[3], double *values, void *place) {
  values[0] = values[1] = tanh((point[0] - *(const double *)place) / 0.02);
}

/* The step is narrower than the nodes' spacing, so the field ripples; and the second column is open only behind it. */
START_TEST(measures_a_sharp_plane_exactly)
{
  const weft_box box = unit_box(2, 2);
  fixture f = fixture_on_box(test_context(), &box, 4);
  for (int i = 0; i < 9; i++) {
    double place = 0.05 + 0.047 * i, size = 0, integral = 0;
    weft_vector *u = make_field(f.space, 2, cliff, &place);
    TEST_OK(
        weft_contours_measure(f.space, u, &(weft_contours){{-0.6, 0.6}, radius, .threshold = 0.9}, &size, &integral));
    ck_assert_double_eq_tol(size, 1, 1e-9);
    TEST_OK(weft_contours_measure(f.space, u, &(weft_contours){{-0.6, 0.6}, radius, .threshold = 2}, &size, &integral));
    ck_assert_double_eq(size, 0);
    weft_vector_destroy(u);
  }
  fixture_destroy(&f);
}
END_TEST

static void mirror(double point[3], void *data) {
  (void)data;
  point[0] = -point[0];
}

START_TEST(refuses_bad_arguments)
{
  weft_mesh *mesh = NULL;
  weft_space *space = NULL;
  weft_operator *op = NULL;
  weft_context *context = test_context();
  TEST_FAILS(weft_mesh_create_box(context, &(weft_box){1}, &mesh), WEFT_ERROR_ARGUMENT, "not 1");
  TEST_FAILS(weft_mesh_create_box(context, &(weft_box){2, {2, 0}, {0}, {1, 1}}, &mesh), WEFT_ERROR_ARGUMENT,
             "0 cells along y");
  TEST_FAILS(weft_mesh_create_box(context, &(weft_box){2, {2, 2}, {0}, {NAN, 1}}, &mesh), WEFT_ERROR_ARGUMENT,
             "along x");
  TEST_FAILS(weft_mesh_create_box(context, &(weft_box){2, {1, 2}, {0}, {1, 1}, {true}}, &mesh), WEFT_ERROR_ARGUMENT,
             "periodic");
  TEST_FAILS(weft_mesh_create_box(context, &(weft_box){2, {1, 2}, {0}, {1, 1}, .map = mirror}, &mesh),
             WEFT_ERROR_ARGUMENT, "inverted");
  weft_box box = unit_box(3, 100000);
  TEST_FAILS(weft_mesh_create_box(context, &box, &mesh), WEFT_ERROR_ARGUMENT, "1e+15 cells");
  box = unit_box(2, 2);
  fixture f = fixture_on_box(context, &box, 1);
  TEST_FAILS(weft_space_create(f.mesh, 9, &space), WEFT_ERROR_ARGUMENT, "not 9");
  TEST_FAILS(weft_form_create_operator(f.space, &(weft_form){NAN}, &op), WEFT_ERROR_ARGUMENT, "mass");
  fixture_destroy(&f);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("fields");
  TCase *all = tcase_create("all");
  tcase_add_loop_test(all, diffusion_converges, 0, 12);
  tcase_add_loop_test(all, samples_curved_cells, 2, 4);
  tcase_add_loop_test(all, measures_contours, 0, 4);
  tcase_add_test(all, measures_a_sharp_plane_exactly);
  tcase_add_test(all, refuses_bad_arguments);
  suite_add_tcase(suite, all);
  return suite;
}
