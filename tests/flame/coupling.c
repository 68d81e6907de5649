/* Chemistry and diffusion together: the order in time, what is conserved, and what the summary means. */
#include "tests/cell/support.h"

#include <math.h>
#include <weft/flame.h>

enum { ELEMENTS = 4 };

typedef struct {
  weft_flame_summary summary;
  double elements[ELEMENTS]; /* kmol/kg */
} outcome;

static weft_case *read_kernel(void) {
  weft_case *setup = NULL;
  TEST_OK(weft_case_read(test_context(), test_source("tests/flame/kernel.yaml"), &setup));
  return setup;
}

static outcome observe(const weft_case *setup, weft_flame *flame) {
  outcome seen = {0};
  TEST_OK(weft_flame_measure(flame));
  TEST_OK(weft_flame_get_summary(flame, &seen.summary));
  for (int e = 0; e < ELEMENTS; e++)
    for (int k = 0; k < weft_mechanism_species_count(setup->mechanism); k++)
      seen.elements[e] += seen.summary.mean_mass_fractions[k] * weft_mechanism_atoms(setup->mechanism, k, e) /
                          weft_mechanism_molar_mass(setup->mechanism, k);
  return seen;
}

/* `first` may be NULL. */
static outcome run(weft_case *setup, int steps, outcome *first) {
  weft_flame *flame = NULL;
  setup->steps = steps;
  TEST_OK(weft_flame_create(test_context(), setup, &flame));
  if (first) *first = observe(setup, flame);
  for (int step = 0; step < steps; step++) TEST_OK(weft_flame_step(flame));
  const outcome last = observe(setup, flame);
  weft_flame_destroy(flame);
  return last;
}

START_TEST(is_of_second_order_in_time)
{
  weft_case *setup = read_kernel();
  setup->end_time = 80e-6;
  setup->chemistry.relative_tolerance = setup->diffusion_tolerance = 1e-8;
  setup->chemistry.absolute_tolerance = 1e-14;
  double burnt[3];
  for (int level = 0; level < 3; level++) burnt[level] = run(setup, 40 << level, NULL).summary.burnt;
  ck_assert_double_eq_tol(log2((burnt[0] - burnt[1]) / (burnt[1] - burnt[2])), 2, 0.15);
  weft_case_destroy(setup);
}
END_TEST

START_TEST(conserves_enthalpy_and_elements)
{
  weft_case *setup = read_kernel();
  outcome first;
  const outcome last = run(setup, setup->steps, &first);
  ck_assert_double_eq_tol(first.summary.max_temperature, 1500, 1e-6);
  ck_assert_double_eq_tol(first.summary.burnt, 0, 1e-18);
  ck_assert_double_gt(last.summary.max_temperature, 2000);
  ck_assert_double_eq(last.summary.time, setup->end_time);
  ck_assert_double_eq_tol(last.summary.mean_enthalpy / first.summary.mean_enthalpy, 1, 1e-6);
  for (int e = 0; e < ELEMENTS; e++) ck_assert_double_eq_tol(last.elements[e], first.elements[e], 1e-8);
  weft_case_destroy(setup);
}
END_TEST

/* 2763.32 K is Cantera 3.2's equilibrium for this gas. */
START_TEST(a_uniform_gas_burns_out_to_its_adiabatic_temperature)
{
  weft_case *setup = read_kernel();
  setup->temperature = 1200;
  setup->hot_spot_count = 0;
  setup->end_time = 0.01;
  setup->box = (weft_box){_i, {2, 1, 1}, {0}, {0.5, 0.3, 0.2}};
  const outcome last = run(setup, 2, NULL);
  ck_assert_double_eq_tol(last.summary.min_temperature, 2763.32, 0.1);
  ck_assert_double_eq_tol(last.summary.max_temperature, 2763.32, 0.1);
  ck_assert_double_eq_tol(last.summary.burnt / (_i == 2 ? 0.15 : 0.03), 1, 1e-4);
  weft_case_destroy(setup);
}
END_TEST

START_TEST(an_inert_gas_only_cools)
{
  weft_case *setup = read_kernel();
  TEST_OK(weft_mechanism_parse_fractions(setup->mechanism, "AR", setup->mass_fractions));
  setup->hot_spots[0].radius = 0.1e-3;
  const outcome last = run(setup, setup->steps, NULL);
  /* Argon's cp is constant, so the Gaussian spreads as it does in the heat equation. */
  const double peak = 1200 / (1 + 4 * setup->diffusivity * setup->end_time / pow(0.1e-3, 2));
  ck_assert_double_eq_tol(last.summary.max_temperature, 300 + peak, 0.1);
  ck_assert_double_eq(last.summary.burnt, 0);
  weft_case_destroy(setup);
}
END_TEST

START_TEST(refuses_a_case_that_makes_no_sense)
{
  weft_case *setup = read_kernel();
  weft_flame *flame = NULL;
  setup->steps = 0;
  TEST_FAILS(weft_flame_create(test_context(), setup, &flame), WEFT_ERROR_ARGUMENT, "in 0 steps");
  setup->steps = 1;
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
  tcase_add_test(tests, is_of_second_order_in_time);
  tcase_add_test(tests, conserves_enthalpy_and_elements);
  tcase_add_loop_test(tests, a_uniform_gas_burns_out_to_its_adiabatic_temperature, 2, 4);
  tcase_add_test(tests, an_inert_gas_only_cools);
  tcase_add_test(tests, refuses_a_case_that_makes_no_sense);
  tcase_add_test(tests, the_shipped_mechanism_has_the_published_rates);
  suite_add_tcase(suite, tests);
  return suite;
}
