/* Transport alone, against exact solutions. Two gases that differ only in name mix at a constant density. */
#include "lib/flame/flame.h"
#include "tests/support/test.h"

#include <math.h>
#include <weft/transport.h>

typedef enum { STRAIGHT, CURVED, HANGING } mesh_kind;

typedef struct {
  int dimension, cells, degree, steps;
  double spread; /* D times the whole time, over the square of `unit` */
  mesh_kind mesh;
  double speed; /* of an inflow along x */
  weft_time_method method;
} problem;

typedef struct {
  problem p;
  double time, diffusivity;
} moment;

static const double unit = 1e-3, sides[3] = {1e-3, 1.5e-3, 0.75e-3}, temperature = 300, pressure = 1e5;

static double cosines(const moment *now, const double point[3]) {
  double product = 0.4;
  for (int d = 0; d < (now->p.dimension == 2 ? 2 : 3); d++)
    product *= cos(M_PI / sides[d] * point[d]) * exp(-pow(M_PI / sides[d], 2) * now->diffusivity * now->time);
  return 0.5 + product;
}

/* It is zero, to rounding, nearly everywhere: the limiter has work. */
static double pulse(const moment *now, const double point[3]) {
  const double start = pow(0.05 * unit, 2), square = start + 4 * now->diffusivity * now->time;
  return 0.9 * sqrt(start / square) * exp(-pow(point[0] - 0.25 * unit - now->p.speed * now->time, 2) / square);
}

static void exact(const double point[3], double *row, void *data) {
  const moment *now = data;
  for (int column = 0; column < WEFT_ROW_MULTIPLE; column++) row[column] = 0;
  row[WEFT_THERMAL] = temperature;
  row[WEFT_SPECIES] = now->p.speed > 0 ? pulse(now, point) : cosines(now, point);
  row[WEFT_SPECIES + 1] = 1 - row[WEFT_SPECIES];
}

static void bend(double point[3], void *data) {
  (void)data;
  const double shift = 0.06 * unit * sin(M_PI * point[0] / sides[0]) * sin(M_PI * point[1] / sides[1]);
  point[0] += shift;
  point[1] -= shift;
}

static weft_mesh *make_mesh(const problem *p) {
  const int across = p->speed > 0 ? 1 : p->cells;
  const weft_box box = {p->dimension,
                        {p->cells, across, across},
                        {0},
                        {sides[0], sides[1], sides[2]},
                        .map = p->mesh == CURVED ? bend : NULL,
                        .curved = p->mesh == CURVED};
  weft_mesh *mesh = NULL, *adapted = NULL;
  TEST_OK(weft_mesh_create_box(test_context(), &box, &mesh));
  if (p->mesh != HANGING) return mesh;
  weft_mark marks[512];
  for (weft_local i = 0; i < weft_mesh_local_cell_count(mesh); i++) {
    weft_mesh_cell cell;
    TEST_OK(weft_mesh_get_cell(mesh, i, &cell));
    marks[i] = cell.centre[0] < sides[0] / 2 && cell.centre[1] < sides[1] / 2 && cell.centre[2] < sides[2] / 2;
  }
  TEST_OK(weft_mesh_adapt(mesh, marks, &adapted));
  weft_mesh_destroy(mesh);
  return adapted;
}

/* The root mean square. Also asserts what must hold on any mesh. */
static double measure_error(weft_flame *flame, moment *now, double first_mass) {
  weft_flame_summary summary;
  double norms[WEFT_ROW_MULTIPLE];
  TEST_OK(weft_flame_summarise(flame, &summary));
  ck_assert_double_ge(summary.min_mass_fraction, 0);
  ck_assert_double_eq_tol((summary.masses[0] - summary.mass_gains[0]) / first_mass, 1, 1e-12);
  ck_assert_double_lt(summary.max_temperature - summary.min_temperature, 0.01);
  TEST_OK(weft_space_error(flame->grid->space, flame->grid->vectors[WEFT_FLAME_X], exact, now, norms));
  return norms[WEFT_SPECIES] / sqrt(sides[0] * sides[1] * (now->p.dimension == 3 ? sides[2] : 1));
}

static double find_diffusivity(const weft_case *setup) {
  weft_transport *transport = NULL;
  double diffusivities[2];
  TEST_OK(weft_transport_create(setup->mechanism, &transport));
  TEST_OK(weft_transport_diffusivities(transport, temperature, pressure, (const double[]){0.5, 0.5},
                                       WEFT_MOLE_FRACTION_GRADIENT, diffusivities));
  weft_transport_destroy(transport);
  return diffusivities[0];
}

/* With no `steps` the solver chooses them. */
static double solve(problem p) {
  double second_gas[2] = {0, 1};
  weft_case_boundary boundaries[] = {{"x_high", WEFT_OUTFLOW},
                                     {"x_low", WEFT_INFLOW, temperature, p.speed, second_gas}};
  weft_case setup = {NULL,
                     WEFT_MIXTURE_AVERAGED,
                     temperature,
                     pressure,
                     second_gas,
                     .degree = p.degree,
                     .boundary_count = 1 + (p.speed > 0),
                     .boundaries = boundaries,
                     .time_method = p.method,
                     .solver_tolerance = 1e-8};
  TEST_OK(weft_mechanism_read(test_context(), test_source("tests/flame/twins.yaml"), NULL, &setup.mechanism));
  moment now = {p, 0, find_diffusivity(&setup)};
  const double end = p.spread * unit * unit / now.diffusivity;
  setup.longest_step = p.steps ? end / p.steps : 0;
  setup.time_tolerance = p.steps ? INFINITY : 0;
  weft_flame *flame = NULL;
  weft_flame_summary first;
  TEST_OK(weft_flame_allocate(test_context(), &setup, &flame));
  TEST_OK(weft_flame_install(flame, make_mesh(&p)));
  TEST_OK(weft_flame_fill(flame, exact, &now));
  TEST_OK(weft_flame_summarise(flame, &first));
  const double first_mass = first.masses[0];
  flame->clock.next_step = setup.longest_step;
  while (weft_flame_time(flame) < end) TEST_OK(weft_flame_step(flame, end));
  now.time = end;
  const double error = measure_error(flame, &now, first_mass);
  weft_flame_destroy(flame);
  weft_mechanism_destroy(setup.mechanism);
  return error;
}

/* The steps are short enough for their error not to count. */
static const problem refined[] = {{2, 4, 2, 10, 0.004},          {2, 3, 3, 10, 0.004}, {2, 2, 4, 20, 0.004},
                                  {2, 2, 5, 40, 0.002},          {2, 1, 6, 40, 0.002}, {2, 4, 3, 10, 0.004, CURVED},
                                  {2, 4, 3, 10, 0.004, HANGING}, {3, 3, 2, 10, 0.004}, {3, 2, 3, 5, 0.002, CURVED},
                                  {3, 2, 4, 5, 0.001, HANGING},  {3, 2, 5, 5, 0.0002}, {3, 1, 6, 10, 0.001}};

START_TEST(converges_at_the_order_of_its_degree)
{
  problem fine = refined[_i];
  fine.cells *= 2;
  ck_assert_double_gt(log2(solve(refined[_i]) / solve(fine)), fine.degree + 1 - 0.4);
}
END_TEST

START_TEST(is_of_second_order_in_time)
{
  const double order =
      log2(solve((problem){2, 3, 6, 8, 0.05, .method = _i}) / solve((problem){2, 3, 6, 16, 0.05, .method = _i}));
  ck_assert_double_eq_tol(order, 2, 0.15);
}
END_TEST

/* Each step is a hundred times as long as the mode takes to decay, and keeps at most 0.65 of it. */
START_TEST(damps_a_stiff_mode)
{ ck_assert_double_lt(solve((problem){2, 2, 2, 10, 70}), 0.2 * pow(0.65, 10)); }
END_TEST

/* One step multiplies the mode by SDIRK's factor, which goes to zero however stiff the mode is. The cosines' root mean
 * square is 0.2. */
START_TEST(the_implicit_method_is_l_stable)
{
  const double z = -10 * pow(10, _i), g = 1 - sqrt(0.5), factor = (1 + (1 - 2 * g) * z) / pow(1 - g * z, 2);
  const double spread = -z / (pow(M_PI * unit / sides[0], 2) + pow(M_PI * unit / sides[1], 2));
  ck_assert_double_eq_tol(solve((problem){2, 1, 4, 1, spread, .method = WEFT_IMPLICIT}) / (0.2 * -factor), 1, 0.02);
}
END_TEST

/* Half the box's length, at Peclet numbers of the cells of 3 and of 300. */
START_TEST(carries_a_pulse_with_the_flow)
{
  const double speed = _i % 2 ? 100 : 1, spread = 0.5 * 1.9e-5 / (speed * unit);
  ck_assert_double_lt(solve((problem){2, 20, 4, _i % 2 ? 0 : 200, spread, STRAIGHT, speed, _i / 2}), 5e-3);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("diffusion");
  TCase *tests = tcase_create("diffusion");
  tcase_add_loop_test(tests, converges_at_the_order_of_its_degree, 0, sizeof refined / sizeof *refined);
  tcase_add_loop_test(tests, is_of_second_order_in_time, WEFT_EXPLICIT, WEFT_IMPLICIT + 1);
  tcase_add_loop_test(tests, the_implicit_method_is_l_stable, 0, 3);
  tcase_add_test(tests, damps_a_stiff_mode);
  tcase_add_loop_test(tests, carries_a_pulse_with_the_flow, 0, 4);
  suite_add_tcase(suite, tests);
  return suite;
}
