/* Properties on seeded random forests: hanging nodes, boundary conditions, coefficients, floats, and transfers. */
#include "tests/fem/support.h"

#include <math.h>
#include <stdlib.h>

static fixture random_forest(int *dimension, void (*map)(double *, void *), bool curved, int degree, uint64_t seed) {
  weft_box box = unit_box(*dimension, *dimension == 2 ? 3 : 2);
  box.map = map;
  box.data = dimension;
  box.curved = curved;
  weft_mesh *mesh = NULL;
  TEST_OK(weft_mesh_create_box(test_context(), &box, &mesh));
  for (const weft_global coarse = weft_mesh_cell_count(mesh); weft_mesh_cell_count(mesh) == coarse; seed++)
    adapt_at_random(&mesh, *dimension == 2 ? 3 : degree < 5 ? 2 : 1, seed);
  return fixture_on_mesh(mesh, degree);
}

static double relative_difference(weft_vector *x, weft_vector *y) {
  const double size = dot(y, y);
  TEST_OK(weft_vector_combine(1, x, -1, y, x));
  return sqrt(dot(x, x) / size);
}

static void varying(const double x[3], double *values, void *data) {
  (void)data;
  values[0] *= 1 + x[1];
  values[1] *= 2 + x[0];
}

static const weft_boundary mixed[] = {
    {NULL, WEFT_ROBIN, .robin = 2.5}, {"x_low", WEFT_DIRICHLET}, {"y_high", WEFT_NEUMANN}};

static void set_unit(weft_vector *v, weft_global entry) {
  const weft_layout *layout = weft_vector_layout(v);
  TEST_OK(weft_vector_set(v, 0));
  for (int index = 0; index < weft_layout_part_count(layout); index++) {
    const weft_layout_part *part = weft_layout_get_part(layout, index);
    double *owned = NULL;
    TEST_OK(weft_vector_acquire(v, index, WEFT_READ_WRITE, &owned, NULL));
    if (entry >= part->first && entry < part->first + part->owned_count) owned[entry - part->first] = 1;
    weft_vector_release(v, index);
  }
}

START_TEST(symmetric_with_exact_diagonal)
{
  static void (*const maps[])(double *, void *) = {NULL, shear, bend, bend};
  int dimension = 2 + _i / 8;
  const int kind = (_i + _i / 8) % 4;
  fixture f = random_forest(&dimension, maps[kind], kind == 3, 1 + _i % 8, _i);
  const weft_form form = {3, 0.5, _i % 3, _i % 5 == 2 ? varying : NULL, NULL, 3, mixed};
  weft_vector *u = make_noise(f.space, 9, 1), *v = make_noise(f.space, 9, 2);
  weft_vector *au = apply_form(f.space, &form, u), *av = apply_form(f.space, &form, v);
  ck_assert_double_eq_tol(dot(v, au), dot(u, av), 1e-14 * dot(u, au));

  weft_operator *op = NULL;
  weft_vector *unit = make_field(f.space, 1, NULL, NULL), *image = make_field(f.space, 1, NULL, NULL),
              *diagonal = make_noise(f.space, 1, 3);
  TEST_OK(weft_form_create_operator(f.space, &form, &op));
  TEST_OK(weft_operator_diagonal(op, diagonal));
  test_random random = {_i};
  for (int trial = 0; trial < 20; trial++) {
    set_unit(unit, test_random_integer(&random, 0, weft_layout_size(weft_space_layout(f.space)) - 1));
    TEST_OK(weft_operator_apply(op, unit, image));
    ck_assert_double_eq_tol(dot(unit, diagonal) / dot(unit, image), 1, 1e-12);
  }
  weft_operator_destroy(op);
  for (weft_vector **each = (weft_vector *[]){u, v, au, av, unit, image, diagonal, NULL}; *each; each++)
    weft_vector_destroy(*each);
  fixture_destroy(&f);
}
END_TEST

/* u = s^p with s = 0.3 + g . x, which the space holds on affine cells. */
typedef struct {
  int dimension, degree;
  bool flows;
} power;

static const double slope[3] = {0.5, -0.2, 0.3}, velocity[3] = {1, 2, -3};

/* The derivative of that order with respect to s. */
static double power_at(const power *p, const double x[3], int order) {
  double value =
      pow(0.3 + slope[0] * x[0] + slope[1] * x[1] + slope[2] * x[2], p->degree > order ? p->degree - order : 0);
  for (int k = 0; k < order; k++) value *= p->degree - k;
  return value;
}

static void power_value(const double x[3], double *u, void *p) { *u = power_at(p, x, 0); }

static void flowing(const double x[3], double *values, void *data) {
  varying(x, values, NULL);
  for (int d = 0; d < 3 && ((power *)data)->flows; d++) values[2 + d] = velocity[d] * (1 + x[0]);
}

/* 3 (1 + y) u - div (0.5 (2 + x) grad u) + w . grad u. */
static void power_source(const double x[3], double *f, void *data) {
  const power *p = data;
  *f = 3 * (1 + x[1]) * power_at(p, x, 0) - 0.5 * slope[0] * power_at(p, x, 1);
  for (int d = 0; d < p->dimension && d < 3; d++)
    *f += p->flows * velocity[d] * (1 + x[0]) * slope[d] * power_at(p, x, 1) -
          0.5 * (2 + x[0]) * slope[d] * slope[d] * power_at(p, x, 2);
}

static void power_flux(const double x[3], double *g, void *p) { *g = 0.5 * (2 + x[0]) * slope[1] * power_at(p, x, 1); }

static void power_robin(const double x[3], double *g, void *p) {
  *g = 0.5 * (2 + x[0]) * slope[0] * power_at(p, x, 1) + 2.5 * power_at(p, x, 0);
}

/* The patch test: a polynomial of the space's degree solves the equations, whatever hangs. */
START_TEST(polynomials_are_exact)
{
  power p = {2 + _i / 8, 1 + _i % 8, true};
  fixture f = random_forest(&p.dimension, NULL, false, p.degree, 100 + _i);
  const weft_boundary boundaries[] = {{NULL, WEFT_DIRICHLET, power_value, &p},
                                      {"y_high", WEFT_NEUMANN, power_flux, &p},
                                      {"x_high", WEFT_ROBIN, power_robin, &p, 2.5}};
  const weft_form form = {3, 0.5, _i % 2, flowing, &p, 3, boundaries};
  weft_vector *u = make_field(f.space, 1, power_value, &p), *b = make_noise(f.space, 1, 1);
  weft_vector *au = apply_form(f.space, &form, u);
  TEST_OK(weft_form_load(f.space, &form, power_source, &p, b));

  /* The operator leaves out what the fixed nodes give their neighbours, and so does the load. */
  ck_assert_double_lt(relative_difference(au, b), 1e-12);
  p.flows = false;
  if (p.degree <= 3) ck_assert_double_lt(solve_error(f.space, &form, power_source, power_value, &p), 1e-12);
  for (weft_vector **each = (weft_vector *[]){u, b, au, NULL}; *each; each++) weft_vector_destroy(*each);
  fixture_destroy(&f);
}
END_TEST

static void ramp(const double x[3], double *u, void *data) {
  (void)data;
  *u = 1 + x[0];
}

/* The Dirichlet rows are of size 1 whatever the others are. */
START_TEST(solves_do_not_depend_on_units)
{
  int dimension = 2;
  fixture f = random_forest(&dimension, NULL, false, 3, 7);
  const weft_boundary wall = {NULL, WEFT_DIRICHLET, ramp};
  const weft_form form = {.diffusion = _i / 2 ? 1e9 : 1e-9, .boundary_count = 1, .boundaries = &wall};
  weft_vector *u = make_noise(f.space, 1, 1), *b = make_noise(f.space, 1, 2);
  weft_operator *op = NULL;
  weft_solver *solver = NULL;
  double error = 1;
  TEST_OK(weft_form_create_operator(f.space, &form, &op));
  TEST_OK(weft_form_load(f.space, &form, NULL, NULL, b));
  TEST_OK(weft_solver_create(op, 1, &(weft_solver_options){.use_guess = _i % 2}, &solver));
  TEST_OK(weft_solver_solve(solver, b, u, NULL));
  TEST_OK(weft_space_error(f.space, u, ramp, NULL, &error));
  ck_assert_double_lt(error, 1e-6);
  weft_solver_destroy(solver);
  weft_operator_destroy(op);
  weft_vector_destroy(u), weft_vector_destroy(b);
  fixture_destroy(&f);
}
END_TEST

static void convert(weft_vector *doubles, weft_vector *floats, bool narrow) {
  const weft_layout *layout = weft_vector_layout(doubles);
  for (int part = 0; part < weft_layout_part_count(layout); part++) {
    double *wide = NULL;
    void *single = NULL;
    TEST_OK(weft_vector_acquire(doubles, part, WEFT_READ_WRITE, &wide, NULL));
    TEST_OK(weft_vector_acquire_any(floats, part, WEFT_READ_WRITE, &single, NULL));
    for (int i = 0; i < weft_layout_get_part(layout, part)->owned_count * weft_vector_block(doubles); i++)
      wide[i] = narrow ? (((float *)single)[i] = (float)wide[i]) : ((float *)single)[i];
    weft_vector_release(floats, part);
    weft_vector_release(doubles, part);
  }
}

START_TEST(floats_follow_doubles)
{
  static void (*const maps[])(double *, void *) = {NULL, shear, bend, bend};
  int dimension = 2 + _i / 8;
  const int block = _i % 3 == 0 ? 27 : 1;
  fixture f = random_forest(&dimension, maps[_i % 4], _i % 4 == 3, 1 + _i % 8, 200 + _i);
  for (int variant = 0; variant < 6; variant++) {
    const weft_form form = {3, 0.5, variant % 3, variant < 3 ? NULL : varying, NULL, variant % 2 * 3, mixed};
    weft_vector *x = make_noise(f.space, block, 1), *in = NULL, *out = NULL;
    weft_operator *op = NULL;
    TEST_OK(weft_vector_create_typed(weft_space_layout(f.space), block, WEFT_FLOAT, &in));
    TEST_OK(weft_vector_create_typed(weft_space_layout(f.space), block, WEFT_FLOAT, &out));
    convert(x, in, true);
    weft_vector *y = apply_form(f.space, &form, x);
    TEST_OK(weft_form_create_operator(f.space, &form, &op));
    TEST_OK(weft_operator_apply(op, in, out));
    convert(x, out, false);
    ck_assert_double_lt(relative_difference(x, y), 2e-6);
    weft_operator_destroy(op);
    for (weft_vector **each = (weft_vector *[]){x, y, in, out, NULL}; *each; each++) weft_vector_destroy(*each);
  }
  fixture_destroy(&f);
}
END_TEST

static weft_mark coarsen_all(const weft_mesh_cell *cell, void *data) {
  (void)cell, (void)data;
  return WEFT_COARSEN;
}

static void two_powers(const double x[3], double *values, void *p) {
  values[0] = power_at(p, x, 0);
  values[1] = power_at(p, x, 1);
}

/* Moves u to a space on `mesh`, which replaces the fixture. */
static void move_to(fixture *f, weft_vector **u, weft_mesh *mesh, int degree) {
  const fixture next = fixture_on_mesh(mesh, degree);
  weft_vector *v = make_noise(next.space, weft_vector_block(*u), 1);
  TEST_OK(weft_space_transfer(f->space, *u, next.space, v));
  weft_vector_destroy(*u);
  fixture_destroy(f);
  *f = next;
  *u = v;
}

/* Makes cells on the left heavy, and checks that the ranks' sums come out even. */
static weft_mesh *repartition(const weft_mesh *mesh) {
  weft_mesh *moved = NULL;
  double sums[2] = {0};
  for (int round = 0; round < 2; round++, mesh = moved) {
    int *weights = calloc((size_t)weft_mesh_local_cell_count(mesh) + 1, sizeof *weights);
    for (weft_local i = 0; weights && i < weft_mesh_local_cell_count(mesh); i++) {
      weft_mesh_cell cell;
      TEST_OK(weft_mesh_get_cell(mesh, i, &cell));
      sums[round] += weights[i] = cell.centre[1] < 0.5 ? 10 : 1;
    }
    if (round == 0) TEST_OK(weft_mesh_repartition(mesh, weights, &moved));
    free(weights);
  }
  MPI_Allreduce(MPI_IN_PLACE, sums, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  ck_assert_double_eq_tol(sums[1], sums[0] / weft_rank_count(test_context()), 10 * 9);
  return moved;
}

START_TEST(transfers_keep_polynomials)
{
  power p = {2 + _i / 4, 1 + _i % 4};
  fixture f = random_forest(&p.dimension, shear, false, p.degree, 300 + _i);
  weft_vector *u = make_field(f.space, 2, two_powers, &p);
  for (int step = 0; step < 6; step++) {
    weft_mesh *mesh = repartition(f.mesh);
    if (step == 1 || step == 2) adapt_at_random(&mesh, 1, step);
    for (int pass = 0; step > 2 && pass < 2; pass++) adapt_by(&mesh, coarsen_all, NULL);
    move_to(&f, &u, mesh, p.degree + (step == 2));
    double errors[2];
    TEST_OK(weft_space_error(f.space, u, two_powers, &p, errors));
    ck_assert_double_lt(errors[0] + errors[1], 1e-13);
  }
  ck_assert_int_eq(weft_mesh_cell_count(f.mesh), p.dimension == 2 ? 9 : 8);
  weft_vector_destroy(u);
  fixture_destroy(&f);
}
END_TEST

enum { WIDE = 11 };

static void many_powers(const double x[3], double *values, void *p) {
  for (int column = 0; column < WIDE; column++) values[column] = (column - 5) * power_at(p, x, column % 2);
}

/* A kernel takes a few columns at a time. The highest degree needs the most of a GPU's shared memory. */
START_TEST(transfers_take_wide_fields_of_high_degree)
{
  power p = {3, 3};
  fixture f = random_forest(&p.dimension, shear, false, WEFT_MAX_DEGREE, 77);
  weft_vector *u = make_field(f.space, WIDE, many_powers, &p);
  weft_mesh *mesh = repartition(f.mesh);
  adapt_by(&mesh, coarsen_all, NULL);
  move_to(&f, &u, mesh, WEFT_MAX_DEGREE - 1);
  double errors[WIDE];
  TEST_OK(weft_space_error(f.space, u, many_powers, &p, errors));
  for (int column = 0; column < WIDE; column++) ck_assert_double_lt(errors[column], 1e-12);
  weft_vector_destroy(u);
  fixture_destroy(&f);
}
END_TEST

/* Refining loses nothing of any field, on a periodic box too. */
START_TEST(refining_keeps_any_field)
{
  weft_box box = unit_box(_i, 2);
  box.periodic[0] = box.periodic[1] = true;
  weft_mesh *mesh = NULL, *finer = NULL;
  TEST_OK(weft_mesh_create_box(test_context(), &box, &mesh));
  adapt_at_random(&mesh, 4, 12);
  fixture f = fixture_on_mesh(mesh, 2);
  weft_vector *u = make_noise(f.space, 2, 4);
  double energies[2], *variations = calloc((size_t)weft_mesh_local_cell_count(mesh) + 1, sizeof *variations);
  weft_mark *marks = calloc((size_t)weft_mesh_local_cell_count(mesh) + 1, sizeof *marks);
  TEST_OK(weft_space_variation(f.space, u, 1, variations));
  for (weft_local i = 0; marks && variations && i < weft_mesh_local_cell_count(mesh); i++)
    marks[i] = variations[i] > 1.5;
  TEST_OK(weft_mesh_adapt(mesh, marks, &finer));
  ck_assert_int_gt(weft_mesh_cell_count(finer), weft_mesh_cell_count(mesh));
  for (int round = 0; round < 2; round++) {
    weft_vector *au = apply_form(f.space, &(weft_form){1, 1}, u);
    energies[round] = dot(u, au);
    weft_vector_destroy(au);
    if (round == 0) move_to(&f, &u, finer, 2);
  }
  ck_assert_double_eq_tol(energies[1] / energies[0], 1, 1e-13);
  weft_operator *op = NULL;
  TEST_FAILS(weft_form_create_operator(f.space, &(weft_form){.boundary_count = 3, mixed}, &op), WEFT_ERROR_ARGUMENT,
             "periodic");
  TEST_FAILS(weft_form_create_operator(f.space, &(weft_form){.boundary_count = 1, &(weft_boundary){"xlow"}}, &op),
             WEFT_ERROR_ARGUMENT, "did you mean 'x_low'");
  free(marks);
  free(variations);
  weft_vector_destroy(u);
  fixture_destroy(&f);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("forests");
  TCase *forms = tcase_create("forms"), *transfers = tcase_create("transfers");
  tcase_add_loop_test(forms, symmetric_with_exact_diagonal, 0, 16);
  tcase_add_loop_test(forms, polynomials_are_exact, 0, 16);
  tcase_add_loop_test(forms, solves_do_not_depend_on_units, 0, 4);
  tcase_add_loop_test(forms, floats_follow_doubles, 0, 16);
  tcase_add_loop_test(transfers, transfers_keep_polynomials, 0, 7);
  tcase_add_test(transfers, transfers_take_wide_fields_of_high_degree);
  tcase_add_loop_test(transfers, refining_keeps_any_field, 2, 4);
  suite_add_tcase(suite, forms);
  suite_add_tcase(suite, transfers);
  return suite;
}
