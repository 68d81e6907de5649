/* Circular and spherical kernels against an independent radial solver. */
#include "tests/cell/support.h"
#include "tests/flame/radial.h"

#include <math.h>
#include <stdio.h>
#include <weft/flame.h>

/* A kernel's radius is where it has this temperature. */
static const double front_temperature = 1000;

static radial_problem hydrogen(weft_mechanism *mechanism, int dimension, bool unity_lewis) {
  double *state = test_allocate(12, sizeof *state);
  make_state(mechanism, 300, 101325, "H2:2, O2:1, N2:3.76", state);
  return (radial_problem){mechanism,
                          dimension,
                          unity_lewis,
                          .pressure = 101325,
                          .fresh_temperature = 300,
                          .mass_fractions = state + 2,
                          .hot_temperature = 2000,
                          .hot_radius = 0.45e-3,
                          .extent = 1.5e-3,
                          .spacing = 5e-6,
                          .step = 2e-7};
}

/* Cantera 3.2's steady flame in this gas has a speed of 2.331 m/s. */
START_TEST(the_radial_solver_finds_the_planar_speed)
{
  weft_mechanism *mechanism = read_mechanism(test_source("cases/mechanisms/hydrogen.yaml"), NULL);
  radial_problem problem = hydrogen(mechanism, 1, false);
  problem.extent = 1.8e-3;
  problem.spacing = 1e-5;
  problem.step = 4e-7;
  radial *flame = radial_create(&problem);
  radial_advance(flame, 320e-6);
  const double before = radial_mass_within(flame, front_temperature);
  radial_advance(flame, 40e-6);
  const double density = weft_mechanism_properties(mechanism, 300, 101325, problem.mass_fractions).density;
  ck_assert_double_eq_tol((radial_mass_within(flame, front_temperature) - before) / density / 40e-6, 2.331, 0.02);
  radial_destroy(flame);
  weft_mechanism_destroy(mechanism);
}
END_TEST

/* Along a direction of unit length, by bisection. */
static double find_radius(weft_flame *flame, const double direction[3]) {
  weft_vector *fields = NULL;
  TEST_OK(weft_flame_fields(flame, &fields, NULL));
  double inside = 0, outside = 2.4e-3, *values = test_allocate((size_t)weft_vector_block(fields), sizeof *values);
  while (outside - inside > 1e-7) {
    const double r = (inside + outside) / 2, point[] = {r * direction[0], r * direction[1], r * direction[2]};
    TEST_OK(weft_space_probe(weft_flame_space(flame), fields, 1, point, values));
    *(values[0] > front_temperature ? &inside : &outside) = r;
  }
  return inside;
}

static void compare(weft_flame *flame, const radial *reference, int dimension) {
  const double expected = radial_radius(reference, front_temperature), part = 1 / sqrt(dimension);
  const double directions[][3] = {{1, 0, 0}, {part, part, dimension == 3 ? part : 0}};
  for (int i = 0; i < 2; i++) {
    const double radius = find_radius(flame, directions[i]);
    printf("%dD at %g s, direction %d: %g m, and by the radial solver %g m\n", dimension, weft_flame_time(flame), i,
           radius, expected);
    ck_assert_double_eq_tol(radius / expected, 1, 0.02);
  }
}

/* The history's front is another contour than the temperature's, but within the flame's thickness of it. */
static void check_front(weft_flame *flame, const radial *reference, int dimension) {
  weft_flame_summary summary;
  weft_flame_front front;
  TEST_OK(weft_flame_summarise(flame, &summary));
  TEST_OK(weft_flame_find_front(flame, &summary, &front));
  ck_assert_double_eq_tol(front.position, radial_radius(reference, front_temperature), 0.1e-3);
  ck_assert_double_eq_tol(front.area / (M_PI / 2 * pow(front.position, dimension - 1)), 1, 0.02);
}

/* The mesh is the adapted one, on which the fields live. */
static void check_mesh(const weft_flame *flame, int dimension) {
  weft_space *same = NULL, *own = weft_flame_space(flame);
  ck_assert_int_gt(weft_mesh_cell_count(weft_flame_mesh(flame)), 1 << dimension);
  TEST_OK(weft_space_create(weft_flame_mesh(flame), 4, &same));
  ck_assert_int_eq(weft_layout_size(weft_space_layout(same)), weft_layout_size(weft_space_layout(own)));
  weft_space_destroy(same);
}

/* For a CPU the sphere is small, and its cells are 0.16 mm at the least. */
static const struct {
  int dimension;
  bool unity_lewis;
  double end_time, box_size;
  int refinements;
  bool needs_gpu;
} kernels[] = {{2, false, 120e-6, 6e-3, 6},
               {2, true, 120e-6, 6e-3, 6},
               {3, false, 40e-6, 2.5e-3, 3},
               {3, false, 60e-6, 4e-3, 6, true}};

/* The outflow is far, since its shape bends the flow. The tolerances are the defaults. */
START_TEST(a_kernel_grows_like_the_radial_solvers)
{
  weft_placement placement;
  weft_get_placement(test_context(), &placement);
  if (kernels[_i].needs_gpu && placement.gpu_workers == 0) test_skip("it takes a minute without a GPU");
  const int dimension = kernels[_i].dimension;
  const double size = kernels[_i].box_size;
  weft_mechanism *mechanism = read_mechanism(test_source("cases/mechanisms/hydrogen.yaml"), NULL);
  const radial_problem problem = hydrogen(mechanism, dimension, kernels[_i].unity_lewis);
  weft_case_boundary outflows[] = {{"x_high", WEFT_OUTFLOW}, {"y_high", WEFT_OUTFLOW}, {"z_high", WEFT_OUTFLOW}};
  weft_hot_region region = {{.radius = problem.hot_radius}, .temperature = problem.hot_temperature};
  const weft_case setup = {mechanism,
                           problem.unity_lewis ? WEFT_UNITY_LEWIS : WEFT_MIXTURE_AVERAGED,
                           problem.fresh_temperature,
                           problem.pressure,
                           (double *)problem.mass_fractions,
                           .box = {dimension, {2, 2, 2}, {0}, {size, size, size}},
                           .degree = 4,
                           .refinements = kernels[_i].refinements,
                           .boundary_count = dimension,
                           .boundaries = outflows,
                           .hot_region_count = 1,
                           .hot_regions = &region};
  radial *reference = radial_create(&problem);
  const double first_radius = radial_radius(reference, front_temperature);
  weft_flame *flame = NULL;
  TEST_OK(weft_flame_create(test_context(), &setup, &flame));
  for (int half = 1; half <= 2; half++) {
    const double until = kernels[_i].end_time * half / 2;
    while (weft_flame_time(flame) < until) TEST_OK(weft_flame_step(flame, until));
    radial_advance(reference, kernels[_i].end_time / 2);
    compare(flame, reference, dimension);
  }
  ck_assert_double_gt(radial_radius(reference, front_temperature), 1.3 * first_radius);
  check_front(flame, reference, dimension);
  check_mesh(flame, dimension);
  weft_flame_destroy(flame);
  radial_destroy(reference);
  weft_mechanism_destroy(mechanism);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("kernel");
  TCase *planar = tcase_create("planar"), *circle = tcase_create("circle"), *sphere = tcase_create("sphere");
  tcase_add_test(planar, the_radial_solver_finds_the_planar_speed);
  tcase_add_loop_test(circle, a_kernel_grows_like_the_radial_solvers, 0, 2);
  tcase_add_loop_test(sphere, a_kernel_grows_like_the_radial_solvers, 2, 4);
  TCase *all[] = {planar, circle, sphere};
  for (int i = 0; i < 3; i++) {
    tcase_add_checked_fixture(all[i], NULL, test_release);
    suite_add_tcase(suite, all[i]);
  }
  return suite;
}
