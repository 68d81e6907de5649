/* Multigrid: its interpolation, its symmetry, and the iterations that it takes on all kinds of problems. */
#include "lib/fem/multigrid/cycle.h"
#include "tests/fem/support.h"

#include <math.h>

static const weft_boundary walls = {NULL, WEFT_DIRICHLET};
static const weft_form poisson = {.diffusion = 1, .boundary_count = 1, .boundaries = &walls};

static double distance(weft_vector *x, weft_vector *y) {
  TEST_OK(weft_vector_combine(1, x, -1, y, y));
  return sqrt(dot(y, y) / dot(x, x));
}

static weft_context *start_in_parts(int parts) {
  weft_context *context = NULL;
  TEST_OK(weft_init(MPI_COMM_WORLD, &(weft_options){.parts = parts}, &context));
  return context;
}

static fixture forest(weft_context *context, weft_box box, int passes, int degree) {
  weft_mesh *mesh = NULL;
  TEST_OK(weft_mesh_create_box(context, &box, &mesh));
  adapt_at_random(&mesh, passes, degree);
  return fixture_on_mesh(mesh, degree);
}

/* Against weft_space_transfer(), which evaluates the field at each node. Restriction is the transpose. */
START_TEST(interpolation_keeps_a_field)
{
  weft_context *context = start_in_parts(7);
  const int dimension = 2 + _i / 7;
  fixture f = forest(context, unit_box(dimension, 5 - dimension), 5 - dimension, 2 + _i % 7);
  weft_space *space = NULL;
  weft_operator *ops[2] = {0};
  const weft_form_operator *forms[2];
  weft_degree_transfer transfer = {0};
  TEST_OK(weft_form_create_operator(f.space, &(weft_form){1, 1}, &ops[0]));
  TEST_OK(weft_form_operator_of("", ops[0], &forms[0]));
  TEST_OK(weft_form_lower_degree(f.space, forms[0], &space, &ops[1]));
  TEST_OK(weft_form_operator_of("", ops[1], &forms[1]));
  TEST_OK(weft_degree_transfer_create(forms[0], forms[1], 2, WEFT_DOUBLE, &transfer));
  weft_vector *low = make_noise(space, 2, 1), *high = make_field(f.space, 2, NULL, NULL),
              *expected = make_field(f.space, 2, NULL, NULL);
  TEST_OK(weft_space_transfer(space, low, f.space, expected));
  TEST_OK(weft_degree_transfer_up(&transfer, low, high));
  ck_assert_double_lt(distance(expected, high), 1e-13);
  weft_vector *b = make_noise(f.space, 2, 2), *restricted = make_noise(space, 2, 3);
  TEST_OK(weft_degree_transfer_down(&transfer, b, expected, restricted));
  ck_assert_double_eq_tol(dot(restricted, low), dot(b, expected) - dot(expected, expected), 1e-12 * dot(b, b));
  for (weft_vector **each = (weft_vector *[]){low, high, expected, b, restricted, NULL}; *each; each++)
    weft_vector_destroy(*each);
  weft_degree_transfer_destroy(&transfer);
  for (int i = 0; i < 2; i++) weft_operator_destroy(ops[i]);
  weft_space_destroy(space);
  fixture_destroy(&f);
  TEST_OK(weft_finalize(context));
}
END_TEST

START_TEST(a_cycle_is_symmetric_and_repeats_in_a_graph)
{
  weft_context *context = start_in_parts(3);
  fixture f = forest(context, unit_box(2 + _i % 2, _i % 2 ? 6 : 40), 2, 1 + _i);
  weft_operator *op = NULL, *inverse = NULL;
  weft_graph *graph = NULL;
  TEST_OK(weft_form_create_operator(f.space, &poisson, &op));
  TEST_OK(weft_multigrid_create(op, 3, &inverse));
  weft_vector *u = make_noise(f.space, 3, 1), *v = make_noise(f.space, 3, 2), *mu = make_noise(f.space, 3, 3),
              *mv = make_noise(f.space, 3, 4);
  TEST_OK(weft_operator_apply(inverse, u, mu));
  TEST_OK(weft_operator_apply(inverse, v, mv));
  ck_assert_double_eq_tol(dot(v, mu), dot(u, mv), 1e-6 * dot(u, mu));
  TEST_OK(weft_graph_begin(context));
  TEST_OK(weft_operator_apply(inverse, u, mv));
  TEST_OK(weft_graph_end(context, &graph));
  TEST_OK(weft_graph_replay(graph));
  ck_assert_double_eq(distance(mu, mv), 0);
  weft_operator_destroy(inverse);
  TEST_FAILS(weft_graph_replay(graph), WEFT_ERROR_ARGUMENT, "");
  weft_graph_destroy(graph);
  for (weft_vector **each = (weft_vector *[]){u, v, mu, mv, NULL}; *each; each++) weft_vector_destroy(*each);
  weft_operator_destroy(op);
  fixture_destroy(&f);
  TEST_OK(weft_finalize(context));
}
END_TEST

static void sloping_source(const double x[3], double *f, void *scale) { *f = *(double *)scale * (1 + x[0]); }

typedef struct {
  double scale; /* of the source; 0 for the image of noise, which suits a singular form too */
  int most;     /* iterations, if not 10 */
  bool doubles; /* the cycle is to be in */
} expectation;

static weft_status precondition(weft_operator *op, weft_operator **inverse, weft_solver **solver) {
  WEFT_TRY(weft_multigrid_create(op, 1, inverse));
  return weft_solver_create(op, 1, &(weft_solver_options){.approximate_inverse = *inverse}, solver);
}

static void check_solve(fixture f, const weft_form *form, expectation e) {
  weft_vector *x = make_noise(f.space, 1, 1), *b = apply_form(f.space, form, x);
  if (e.scale != 0) TEST_OK(weft_form_load(f.space, form, sloping_source, &e.scale, b));
  weft_operator *op = NULL, *inverse = NULL;
  weft_solver *solver = NULL;
  weft_solver_report report;
  TEST_OK(weft_form_create_operator(f.space, form, &op));
  TEST_OK(precondition(op, &inverse, &solver));
  TEST_OK(weft_solver_solve(solver, b, x, &report));
  ck_assert_int_le(report.iterations, e.most ? e.most : 10);
  ck_assert_int_eq(weft_multigrid_get_facts(inverse)->type, e.doubles ? WEFT_DOUBLE : WEFT_FLOAT);
  weft_vector *image = apply_form(f.space, form, x);
  ck_assert_double_lt(distance(b, image), 1.01e-8);
  weft_solver_destroy(solver);
  weft_operator_destroy(inverse);
  weft_operator_destroy(op);
  for (weft_vector **each = (weft_vector *[]){x, b, image, NULL}; *each; each++) weft_vector_destroy(*each);
  fixture_destroy(&f);
}

START_TEST(ten_iterations_at_every_degree)
{
  const int dimension = 2 + _i / 8, degree = 1 + _i % 8, cells = (dimension == 2 ? 121 : 23) / degree;
  check_solve(forest(test_context(), unit_box(dimension, cells), 0, degree), &poisson, (expectation){1});
  check_solve(forest(test_context(), unit_box(dimension, cells / 3 + 2), 5 - dimension, degree), &poisson,
              (expectation){1});
}
END_TEST

static void inclusion(const double x[3], double *values, void *contrast) {
  values[1] = fabs(x[0] - 0.5) < 0.25 && fabs(x[1] - 0.5) < 0.25 ? *(double *)contrast : 1 + x[0];
}

START_TEST(boundaries_and_coefficients)
{
  static const weft_boundary sides[] = {{"x_high", WEFT_ROBIN, .robin = 20}, {"y_low", WEFT_DIRICHLET}};
  static double mild = 100, extreme = 1e9;
  static const struct {
    weft_form form;
    expectation e;
  } cases[] = {{{0, 1, WEFT_QUADRATURE_LOBATTO, NULL, NULL, 2, sides}, {1}},
               {{0, 1, WEFT_QUADRATURE_GAUSS_FINE, NULL, NULL, 1, sides}, {1}},
               {{0, 1, 0, inclusion, &mild, 2, sides}, {1, 12}},
               {{0, 1, 0, inclusion, &extreme, 1, sides}, {0, 12, true}},
               {{0, 1}, {0}},
               {{1e-6, 1}, {0, 0, true}},
               {{1, 1e-9}, {1}},
               {{0, 1e-30, 0, NULL, NULL, 1, &walls}, {1, 0, true}},
               {{0, 1, 0, NULL, NULL, 1, &walls}, {1e-60}},
               {{0, 1, 0, NULL, NULL, 1, &walls}, {1e60}}};
  for (int degree = 1; degree <= 4; degree += 3)
    check_solve(forest(test_context(), unit_box(2, degree == 1 ? 64 : 16), 1, degree), &cases[_i].form, cases[_i].e);
}
END_TEST

START_TEST(odd_boxes)
{
  weft_context *context = test_context();
  weft_box periodic = unit_box(3, 6), tiny = unit_box(3, 6), strip = {2, {300, 1}, {0}, {1, 0.01}};
  periodic.periodic[0] = periodic.periodic[1] = periodic.periodic[2] = true;
  tiny.upper[0] = tiny.upper[1] = tiny.upper[2] = 1e-11;
  check_solve(forest(context, periodic, 1, 2), &(weft_form){0, 1}, (expectation){0});
  check_solve(forest(context, tiny, 0, 2), &poisson, (expectation){1, 0, true});
  check_solve(forest(context, unit_box(3, 1), 0, 4), &poisson, (expectation){1, 0, true});
  check_solve(forest(context, strip, 0, 4), &(weft_form){0, 1, .boundary_count = 1, &(weft_boundary){"x_low", 1}},
              (expectation){0});
}
END_TEST

START_TEST(gmsh_meshes)
{
  static const char *const names[] = {"fem/meshes/cube_tets_v41.msh", "fem/meshes/pipe_order2_v41.msh",
                                      "fem/meshes/plate_hole_v41.msh", "fem/meshes/ring_order2_v41.msh"};
  weft_mesh *mesh = NULL;
  TEST_OK(weft_mesh_read_gmsh(test_context(), test_reference(names[_i]), &mesh));
  adapt_at_random(&mesh, 1, 1);
  check_solve(fixture_on_mesh(mesh, 3 + _i), &poisson, (expectation){1, 12});
}
END_TEST

/* Jacobi takes hundreds of iterations on the first form, and a few dozen cheap ones on the second. */
START_TEST(the_default_solver_picks_it_where_it_pays)
{
  fixture f = forest(test_context(), unit_box(2, 24), 0, 4);
  weft_vector *b = make_noise(f.space, 2, 1), *x = make_noise(f.space, 2, 2);
  weft_operator *op = NULL;
  TEST_OK(weft_form_create_operator(f.space, &(weft_form){_i ? 1e5 : 1, 1}, &op));
  weft_solver_report reports[2];
  for (int jacobi = 0; jacobi < 2; jacobi++) {
    weft_solver *solver = NULL;
    TEST_OK(weft_solver_create(op, 2, &(weft_solver_options){.preconditioner = jacobi}, &solver));
    TEST_OK(weft_solver_solve(solver, b, x, &reports[jacobi]));
    weft_solver_destroy(solver);
  }
  ck_assert(_i ? reports[0].iterations == reports[1].iterations : 20 * reports[0].iterations < reports[1].iterations);
  weft_operator_destroy(op);
  weft_vector_destroy(b);
  weft_vector_destroy(x);
  fixture_destroy(&f);
}
END_TEST

static void conductor(const double x[3], double *values, void *data) {
  (void)data;
  values[1] = x[0] < 0.5 ? 1e10 : 1;
}

static void potential(const double x[3], double *u, void *data) {
  (void)data;
  *u = x[0] < 0.5 ? 1 + 1e-10 * x[0] : 0.5 + 5e-11 + x[0];
}

/* The conductor's rows make up nearly all of |b|. The last mesh is large enough for multigrid. */
START_TEST(a_conductor_does_not_hide_an_insulator)
{
  fixture f = forest(test_context(), unit_box(2, _i < 3 ? 4 : 16), 1, 2);
  const weft_boundary ends[] = {{"x_low", WEFT_DIRICHLET, potential}, {"x_high", WEFT_DIRICHLET, potential}};
  const weft_form form = {.coefficients = conductor, .boundary_count = 2, .boundaries = ends};
  weft_vector *b = make_noise(f.space, 1, 1), *x = make_noise(f.space, 1, 2);
  weft_operator *op = NULL;
  weft_solver *solver = NULL;
  double error = 1;
  TEST_OK(weft_form_create_operator(f.space, &form, &op));
  TEST_OK(weft_form_load(f.space, &form, NULL, NULL, b));
  TEST_OK(weft_solver_create(op, 1, &(weft_solver_options){.method = (weft_method)(_i % 3)}, &solver));
  TEST_OK(weft_solver_solve(solver, b, x, NULL));
  TEST_OK(weft_space_error(f.space, x, potential, NULL, &error));
  ck_assert_double_lt(error, 1e-6);
  weft_solver_destroy(solver);
  weft_operator_destroy(op);
  weft_vector_destroy(b);
  weft_vector_destroy(x);
  fixture_destroy(&f);
}
END_TEST

START_TEST(a_singular_problem_without_a_solution_fails)
{
  fixture f = forest(test_context(), unit_box(2, 16), 1, 3);
  weft_vector *b = make_noise(f.space, 1, 1), *x = make_noise(f.space, 1, 2);
  weft_operator *op = NULL;
  weft_solver *solver = NULL;
  weft_solver_report report;
  TEST_OK(weft_form_create_operator(f.space, &(weft_form){0, 1}, &op));
  TEST_OK(weft_solver_create(op, 1, NULL, &solver));
  TEST_FAILS(weft_solver_solve(solver, b, x, &report), WEFT_ERROR_NUMERICAL, "singular");
  weft_solver_destroy(solver);
  weft_operator_destroy(op);
  weft_vector_destroy(b);
  weft_vector_destroy(x);
  fixture_destroy(&f);
}
END_TEST

static void wind(const double x[3], double *values, void *data) {
  (void)data;
  values[3] = x[0] > 0.9;
}

START_TEST(refusals)
{
  fixture f = forest(test_context(), unit_box(2, 8), 0, 2);
  weft_operator *op = NULL, *inverse = NULL, *again = NULL;
  const weft_form forms[] = {{0, 1, .coefficients = wind}, {-3, 1}};
  for (int i = 0; i < 2; i++) {
    TEST_OK(weft_form_create_operator(f.space, &forms[i], &op));
    TEST_FAILS(weft_multigrid_create(op, 1, &inverse), WEFT_ERROR_UNSUPPORTED, i ? "has -3" : "velocity");
    weft_operator_destroy(op);
  }
  TEST_OK(weft_form_create_operator(f.space, &(weft_form){0}, &op));
  TEST_FAILS(weft_multigrid_create(op, 1, &inverse), WEFT_ERROR_NUMERICAL, "positive diagonal");
  weft_operator_destroy(op);
  TEST_OK(weft_form_create_operator(f.space, &poisson, &op));
  TEST_FAILS(weft_multigrid_create(op, 0, &inverse), WEFT_ERROR_ARGUMENT, "");
  TEST_OK(weft_multigrid_create(op, 1, &inverse));
  TEST_FAILS(weft_multigrid_create(inverse, 1, &again), WEFT_ERROR_ARGUMENT, "operator of a form");
  ck_assert_ptr_null(weft_multigrid_get_facts(op));
  weft_operator_destroy(inverse);
  weft_operator_destroy(op);
  fixture_destroy(&f);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("multigrid");
  TCase *pieces = tcase_create("pieces"), *solves = tcase_create("solves");
  tcase_add_loop_test(pieces, interpolation_keeps_a_field, 0, 14);
  tcase_add_loop_test(pieces, a_cycle_is_symmetric_and_repeats_in_a_graph, 0, 4);
  tcase_add_test(pieces, refusals);
  tcase_add_loop_test(solves, ten_iterations_at_every_degree, 0, 16);
  tcase_add_loop_test(solves, boundaries_and_coefficients, 0, 10);
  tcase_add_loop_test(solves, the_default_solver_picks_it_where_it_pays, 0, 2);
  tcase_add_loop_test(solves, a_conductor_does_not_hide_an_insulator, 0, 4);
  tcase_add_test(solves, a_singular_problem_without_a_solution_fails);
  tcase_add_test(solves, odd_boxes);
  tcase_add_loop_test(solves, gmsh_meshes, 0, 4);
  suite_add_tcase(suite, pieces);
  suite_add_tcase(suite, solves);
  return suite;
}
