/* Transport, chemistry and expansion together: the order in time, what is conserved, and what the summary means. */
#include "tests/cell/support.h"

#include <math.h>
#include <weft/flame.h>

enum { MOST_ELEMENTS = 8 };

/* The totals are less their gains, so they should never change. */
typedef struct {
  weft_flame_summary summary;
  double mass, kept_mass, kept_enthalpy, kept_elements[MOST_ELEMENTS];
} outcome;

static weft_case *read_case(const char *name) {
  weft_case *setup = NULL;
  TEST_OK(weft_case_read(test_context(), test_source(name), &setup));
  return setup;
}

static weft_case *read_kernel(void) { return read_case("tests/flame/kernel.yaml"); }

static outcome observe(const weft_mechanism *gas, weft_flame *flame) {
  outcome seen = {0};
  TEST_OK(weft_flame_summarise(flame, &seen.summary));
  seen.kept_enthalpy = seen.summary.enthalpy - seen.summary.enthalpy_gain;
  for (int k = 0; k < weft_mechanism_species_count(gas); k++) {
    const double kept = seen.summary.masses[k] - seen.summary.mass_gains[k];
    seen.mass += seen.summary.masses[k];
    seen.kept_mass += kept;
    for (int e = 0; e < weft_mechanism_element_count(gas); e++)
      seen.kept_elements[e] += kept * weft_mechanism_atoms(gas, k, e) / weft_mechanism_molar_mass(gas, k);
  }
  return seen;
}

/* Asserts, after every step, all that the solver promises of any run. Enthalpy is on the scale of 1 MJ/kg. */
static outcome run(const weft_case *setup) {
  weft_flame *flame = NULL;
  TEST_OK(weft_flame_create(test_context(), setup, &flame));
  const outcome first = observe(setup->mechanism, flame);
  outcome last = first;
  while (weft_flame_time(flame) < setup->end_time) {
    TEST_OK(weft_flame_step(flame, setup->end_time));
    last = observe(setup->mechanism, flame);
    ck_assert_double_ge(last.summary.min_mass_fraction, 0);
    ck_assert_double_eq_tol(last.kept_mass / first.mass, 1, 1e-10);
    ck_assert_double_eq_tol(last.kept_enthalpy, first.kept_enthalpy, 1e-10 * 1e6 * first.mass);
    for (int e = 0; e < MOST_ELEMENTS; e++)
      ck_assert_double_eq_tol(last.kept_elements[e], first.kept_elements[e], 1e-11 * first.mass);
  }
  ck_assert_double_eq(last.summary.time, setup->end_time);
  weft_flame_destroy(flame);
  return last;
}

START_TEST(is_of_second_order_in_time)
{
  weft_case *setup = read_kernel();
  setup->refinements = 0;
  setup->box = (weft_box){2, {16, 1}, {0}, {1.5e-3, 0.5e-3}};
  setup->boundaries = &(weft_case_boundary){"x_high", WEFT_OUTFLOW};
  setup->boundary_count = 1;
  setup->hot_regions[0] = (weft_hot_region){{.endless = {false, true}, .radius = 0.5e-3, .edge = 0.15e-3}, true};
  setup->end_time = 40e-6;
  setup->time_tolerance = 1e3;
  setup->time_method = _i;
  setup->chemistry.relative_tolerance = setup->solver_tolerance = 1e-6;
  double burnt[3];
  for (int level = 0; level < 3; level++) {
    setup->longest_step = ldexp(0.8e-6, -level);
    burnt[level] = run(setup).summary.burnt;
  }
  ck_assert_double_eq_tol(log2((burnt[0] - burnt[1]) / (burnt[1] - burnt[2])), 2, 0.25);
  weft_case_destroy(setup);
}
END_TEST

START_TEST(conserves_with_every_boundary_and_across_adaptation)
{
  weft_case *setup = read_case("tests/flame/channel.yaml");
  setup->time_method = _i;
  const outcome last = run(setup);
  ck_assert_int_gt(last.summary.adaptations, 2);
  ck_assert_double_gt(last.summary.max_temperature, 2000);
  ck_assert_double_gt(fabs(last.mass / last.kept_mass - 1), 0.1);
  weft_case_destroy(setup);
}
END_TEST

/* 2763.32 K and 0.10378 kg/m^3 are Cantera 3.2's equilibrium for this gas. What does not fit in the box any more has
 * left it. */
START_TEST(a_uniform_gas_burns_out_to_its_adiabatic_temperature)
{
  weft_case *setup = read_kernel();
  setup->temperature = 1200;
  setup->hot_region_count = 0;
  setup->end_time = 0.01;
  setup->degree = 2;
  setup->box = (weft_box){_i, {2, 1, 2}, {0}, {0.5, 0.3, 0.2}, {false, false, true}};
  const double volume = _i == 2 ? 0.15 : 0.03;
  const outcome last = run(setup);
  ck_assert_double_eq_tol(last.summary.min_temperature, 2763.32, 0.1);
  ck_assert_double_eq_tol(last.summary.max_temperature, 2763.32, 0.1);
  ck_assert_double_eq_tol(last.summary.burnt / volume, 1, 1e-4);
  ck_assert_double_eq_tol(last.mass / volume / 0.10378, 1, 1e-3);
  weft_case_destroy(setup);
}
END_TEST

static weft_case *read_argon(void) {
  weft_case *setup = read_kernel();
  TEST_OK(weft_mechanism_parse_fractions(setup->mechanism, "AR", setup->mass_fractions));
  setup->hot_region_count = 0;
  return setup;
}

/* At constant pressure, heat Q drives the volume (R / cp) Q / P of a gas out, which is 0.4 Q / P for argon. */
START_TEST(a_heat_source_drives_out_the_volume_that_it_should)
{
  weft_case *setup = read_argon();
  weft_heat_source source = {{.radius = 0.1e-3}, 4e10, 3e-6, 13e-6};
  setup->heat_source_count = 1;
  setup->heat_sources = &source;
  const outcome last = run(setup);
  const double heat = source.power * (source.end - source.start) * M_PI / 4 * pow(source.zone.radius, 2);
  const double density = weft_mechanism_properties(setup->mechanism, 300, 101325, setup->mass_fractions).density;
  ck_assert_double_eq_tol((last.kept_mass - last.mass) / (density * 0.4 * heat / 101325), 1, 2e-3);
  ck_assert_double_eq(last.summary.burnt, 0);
  weft_case_destroy(setup);
}
END_TEST

START_TEST(a_gas_takes_the_temperature_of_its_wall)
{
  weft_case *setup = read_argon();
  weft_case_boundary boundaries[] = {{"x_high", WEFT_OUTFLOW}, {"x_low", WEFT_ISOTHERMAL_WALL, _i ? 900 : 200}};
  setup->box = (weft_box){2, {2, 1}, {0}, {0.1e-3, 0.1e-3}};
  setup->refinements = 1;
  setup->boundaries = boundaries;
  setup->end_time = 3e-3;
  const outcome last = run(setup);
  ck_assert_double_eq_tol(last.summary.min_temperature, boundaries[1].temperature, 0.5);
  ck_assert_double_eq_tol(last.summary.max_temperature, boundaries[1].temperature, 0.5);
  weft_case_destroy(setup);
}
END_TEST

/* In a gas at rest the heat that a wall gives goes as the square root of the time, whatever the properties do. It would
 * not if the wall were slow to reach its temperature. */
START_TEST(a_wall_heats_or_cools_from_the_start)
{
  weft_case *setup = read_argon();
  weft_case_boundary boundaries[] = {{"x_high", WEFT_OUTFLOW}, {"x_low", WEFT_ISOTHERMAL_WALL, _i ? 1500 : 300}};
  setup->temperature = _i ? 300 : 1500;
  setup->box = (weft_box){2, {4, 1}, {0}, {1.2e-3, 0.3e-3}};
  setup->boundaries = boundaries;
  double lost[2];
  for (int i = 0; i < 2; i++) {
    setup->end_time = i ? 80e-6 : 20e-6;
    const outcome last = run(setup);
    lost[i] = last.kept_mass - last.mass;
  }
  ck_assert_double_eq_tol(lost[1] / lost[0], 2, 0.02);
  weft_case_destroy(setup);
}
END_TEST

/* It is a few kelvin short of igniting, and the radicals' race with diffusion decides. */
START_TEST(a_marginal_hot_spot_is_quenched_as_with_short_steps)
{
  weft_case *setup = read_kernel();
  setup->box = (weft_box){2, {4, 1}, {0}, {4e-3, 1e-3}};
  setup->boundaries = &(weft_case_boundary){"x_high", WEFT_OUTFLOW};
  setup->boundary_count = 1;
  setup->hot_regions[0] = (weft_hot_region){{.endless = {false, true}, .radius = 0.6e-3}, false, 1145};
  setup->end_time = 0.26e-3;
  const outcome by_default = run(setup);
  setup->longest_step = 0.5e-6;
  ck_assert_double_lt(by_default.summary.max_temperature, 1000);
  ck_assert_double_eq_tol(by_default.summary.burnt / run(setup).summary.burnt, 1, 0.1);
  weft_case_destroy(setup);
}
END_TEST

START_TEST(an_inflow_of_steam_is_followed_and_is_not_burnt_gas)
{
  weft_case *setup = read_kernel();
  double steam[16];
  TEST_OK(weft_mechanism_parse_fractions(setup->mechanism, "H2O:1, N2:1", steam));
  weft_case_boundary boundaries[] = {{"x_high", WEFT_OUTFLOW}, {"x_low", WEFT_INFLOW, 300, 10, steam}};
  setup->box = (weft_box){2, {2, 1}, {0}, {1e-3, 0.5e-3}};
  setup->boundaries = boundaries;
  setup->hot_region_count = 0;
  setup->refinements = 2;
  const outcome last = run(setup);
  ck_assert_int_gt(last.summary.adaptations, 1);
  ck_assert_double_lt(last.summary.burnt, 0.1 * 10 * setup->end_time * 0.5e-3);
  weft_case_destroy(setup);
}
END_TEST

START_TEST(stops_in_a_spark_that_is_too_hot)
{
  weft_case *setup = read_argon();
  weft_flame *flame = NULL;
  setup->heat_source_count = 1;
  setup->heat_sources = &(weft_heat_source){{.radius = 0.3e-3}, 1e13, 0, 1};
  TEST_OK(weft_flame_create(test_context(), setup, &flame));
  weft_status status = WEFT_OK;
  while (status == WEFT_OK && weft_flame_time(flame) < 1e-6) status = weft_flame_step(flame, 1e-6);
  TEST_FAILS(status, WEFT_ERROR_NUMERICAL, "above 6000 K");
  weft_flame_destroy(flame);
  weft_case_destroy(setup);
}
END_TEST

START_TEST(stops_where_the_finest_cells_cannot_resolve_the_front)
{
  weft_case *setup = read_kernel();
  weft_flame *flame = NULL;
  setup->refinements = 0;
  setup->pressure *= 3;
  TEST_OK(weft_flame_create(test_context(), setup, &flame));
  weft_status status = WEFT_OK;
  while (status == WEFT_OK && weft_flame_time(flame) < 1e-4) status = weft_flame_step(flame, 1e-4);
  TEST_FAILS(status, WEFT_ERROR_NUMERICAL, "cannot resolve the front");
  weft_flame_destroy(flame);
  setup->hot_regions[0].zone.radius = 1e-6;
  TEST_FAILS(weft_flame_create(test_context(), setup, &flame), WEFT_ERROR_NUMERICAL, "cannot resolve the hot region");
  weft_case_destroy(setup);
}
END_TEST

START_TEST(refuses_a_case_that_makes_no_sense)
{
  weft_case *setup = read_kernel();
  weft_flame *flame = NULL;
  setup->boundary_count = 0;
  TEST_FAILS(weft_flame_create(test_context(), setup, &flame), WEFT_ERROR_ARGUMENT, "needs an outflow");
  setup->degree = 9;
  TEST_FAILS(weft_flame_create(test_context(), setup, &flame), WEFT_ERROR_ARGUMENT, "9");
  ck_assert_ptr_null(flame);
  weft_case_destroy(setup);
}
END_TEST

START_TEST(the_shipped_mechanism_has_the_published_rates)
{
  const char *rates = test_reference("chemistry/h2o2.rates.csv");
  weft_case *setup = read_kernel();
  check_rates(setup->mechanism, rates);
  weft_case_destroy(setup);
  test_release();
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("coupling");
  TCase *tests = tcase_create("coupling");
  tcase_add_loop_test(tests, is_of_second_order_in_time, WEFT_EXPLICIT, WEFT_IMPLICIT + 1);
  tcase_add_loop_test(tests, conserves_with_every_boundary_and_across_adaptation, WEFT_EXPLICIT, WEFT_IMPLICIT + 1);
  tcase_add_loop_test(tests, a_uniform_gas_burns_out_to_its_adiabatic_temperature, 2, 4);
  tcase_add_test(tests, a_heat_source_drives_out_the_volume_that_it_should);
  tcase_add_loop_test(tests, a_gas_takes_the_temperature_of_its_wall, 0, 2);
  tcase_add_loop_test(tests, a_wall_heats_or_cools_from_the_start, 0, 2);
  tcase_add_test(tests, a_marginal_hot_spot_is_quenched_as_with_short_steps);
  tcase_add_test(tests, an_inflow_of_steam_is_followed_and_is_not_burnt_gas);
  tcase_add_test(tests, stops_in_a_spark_that_is_too_hot);
  tcase_add_test(tests, stops_where_the_finest_cells_cannot_resolve_the_front);
  tcase_add_test(tests, refuses_a_case_that_makes_no_sense);
  tcase_add_test(tests, the_shipped_mechanism_has_the_published_rates);
  suite_add_tcase(suite, tests);
  return suite;
}
