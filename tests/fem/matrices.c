/* A form's matrix against its operator, on random forests. The matrix comes from unit vectors, so it also checks every
 * entry of the diagonal, which is summed in another way. */
#include "tests/fem/support.h"

#include <math.h>
#include <string.h>

bool coupled_cpu(const struct weft_cell_job *job);

static void coefficients(const double x[3], double *values, void *data) {
  (void)data;
  values[0] = 2 + x[0];
  values[1] = exp(x[1]);
  values[2] = 3 * x[1];
  values[4] = -2;
}

/* The parts of the two layouts have the same numbers. */
static weft_vector *copy_to(weft_layout *layout, int block, weft_vector *from) {
  weft_vector *to = NULL;
  TEST_OK(weft_vector_create(layout, block, &to));
  for (int p = 0; p < weft_layout_part_count(layout); p++) {
    const size_t count = (size_t)weft_layout_get_part(layout, p)->owned_count * block;
    double *source = NULL, *target = NULL;
    ck_assert_uint_eq(count,
                      (size_t)weft_layout_get_part(weft_vector_layout(from), p)->owned_count * weft_vector_block(from));
    TEST_OK(weft_vector_acquire(from, p, WEFT_READ, &source, NULL));
    TEST_OK(weft_vector_acquire(to, p, WEFT_WRITE, &target, NULL));
    memcpy(target, source, count * sizeof *source);
    weft_vector_release(from, p);
    weft_vector_release(to, p);
  }
  return to;
}

static void assert_same(weft_vector *of_matrix, weft_vector *of_space) {
  weft_vector *difference = copy_to(weft_vector_layout(of_matrix), 1, of_space);
  TEST_OK(weft_vector_combine(1, of_matrix, -1, difference, difference));
  ck_assert_double_lt(dot(difference, difference), 1e-26 * dot(of_space, of_space));
  weft_vector_destroy(difference);
}

static void compare(weft_space *space, const weft_form *form) {
  const int components = form->physics ? form->physics->components : 1;
  weft_operator *op = NULL;
  weft_matrix *matrix = NULL;
  TEST_OK(weft_form_create_operator(space, form, &op));
  TEST_OK(weft_form_create_matrix(op, WEFT_DOUBLE, &matrix));
  weft_layout *layout = weft_matrix_get_facts(matrix)->row_layout;
  weft_vector *u = make_noise(space, components, 1), *v = make_noise(space, components, 2);
  weft_vector *x = copy_to(layout, 1, u), *y = copy_to(layout, 1, v);
  TEST_OK(weft_operator_apply(op, u, v));
  TEST_OK(weft_matrix_multiply(matrix, WEFT_AS_IS, x, y));
  assert_same(y, v);
  TEST_OK(weft_operator_diagonal(op, v));
  TEST_OK(weft_matrix_diagonal(matrix, y));
  assert_same(y, v);
  for (weft_vector **each = (weft_vector *[]){u, v, x, y, NULL}; *each; each++) weft_vector_destroy(*each);
  weft_operator_destroy(op);
  weft_matrix_destroy(matrix);
}

static const weft_boundary boundaries[] = {{"x_low", WEFT_DIRICHLET}, {"y_high", WEFT_ROBIN, .robin = 3}};

static fixture random_forest(weft_context *context, int *dimension, int degree, int seed) {
  weft_box box = unit_box(*dimension, *dimension == 2 ? 3 : 2);
  box.map = seed % 3 ? bend : NULL;
  box.data = dimension;
  box.curved = seed % 3 == 2;
  weft_mesh *mesh = NULL;
  TEST_OK(weft_mesh_create_box(context, &box, &mesh));
  adapt_at_random(&mesh, *dimension == 2 ? 3 : 1, seed);
  return fixture_on_mesh(mesh, degree);
}

START_TEST(the_library_s_forms)
{
  int dimension = 2 + _i / 8;
  weft_context *context = NULL;
  TEST_OK(weft_init(MPI_COMM_WORLD, &(weft_options){.parts = 1 + _i % 3}, &context));
  fixture f = random_forest(context, &dimension, 1 + _i % 8, _i);
  compare(f.space, &(weft_form){0.5, 2, _i % 3});
  compare(f.space, &(weft_form){0, 0, (_i + 1) % 3, coefficients, NULL, 2, boundaries});
  fixture_destroy(&f);
  TEST_OK(weft_finalize(context));
}
END_TEST

START_TEST(a_coupled_physics)
{
  weft_placement placement;
  weft_get_placement(test_context(), &placement);
  if (placement.gpu_workers > 0) test_skip("the physics is built for CPUs");
  int dimension = 3;
  fixture f = random_forest(test_context(), &dimension, 1 + _i, 1 + _i);
  const weft_physics physics = {2, .doubles = {coupled_cpu}};
  compare(f.space, &(weft_form){.boundary_count = 2, boundaries, &physics});
  fixture_destroy(&f);
}
END_TEST

/* Under Lobatto quadrature, bilinear elements on squares are the five-point stencil. */
START_TEST(floats_and_exact_zeros)
{
  const weft_box box = unit_box(2, 6);
  fixture f = fixture_on_box(test_context(), &box, 1);
  weft_operator *op = NULL;
  weft_matrix *matrix = NULL;
  double norm = 0;
  TEST_OK(weft_form_create_operator(f.space, &(weft_form){0, 1, WEFT_QUADRATURE_LOBATTO}, &op));
  TEST_FAILS(weft_form_create_matrix(op, WEFT_INT32, &matrix), WEFT_ERROR_ARGUMENT, "doubles or floats");
  TEST_OK(weft_form_create_matrix(op, WEFT_FLOAT, &matrix));
  weft_operator_destroy(op);
  fixture_destroy(&f);
  ck_assert_int_eq(weft_matrix_get_facts(matrix)->entries, 49 + 4 * 42);
  TEST_OK(weft_matrix_norm(matrix, WEFT_NORM_LINFTY, &norm));
  ck_assert_double_eq_tol(norm, 8, 1e-6);
  weft_matrix_destroy(matrix);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("matrices");
  TCase *tests = tcase_create("matrices");
  tcase_add_loop_test(tests, the_library_s_forms, 0, 12);
  tcase_add_loop_test(tests, a_coupled_physics, 0, 2);
  tcase_add_test(tests, floats_and_exact_zeros);
  suite_add_tcase(suite, tests);
  return suite;
}
