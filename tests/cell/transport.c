/* Transport properties against tables made with Cantera and against a published correlation, and faulty data. */
#include "lib/cell/collisions.h"
#include "tests/cell/support.h"

#include <math.h>
#include <stdio.h>
#include <weft/transport.h>

static const char *const names[] = {"h2o2", "gri30"};

static void check_close(const char *what, int row, double value, double expected, double tolerance) {
  ck_assert_msg(fabs(value / expected - 1) < tolerance, "%s in row %d is %g, not %g", what, row, value, expected);
}

static void check_row(const weft_mechanism *mechanism, const weft_transport *transport, table t, int row) {
  const int count = weft_mechanism_species_count(mechanism);
  const char *first = weft_mechanism_species_name(mechanism, 0);
  double *state = test_allocate(3 * (size_t)count + 2, sizeof(double)), *fractions = state + 2;
  double *found = fractions + count, *expected = found + count;
  table_numbers(t, row, "", "T", count + 2, state);
  table_numbers(t, row, "", "viscosity", 2, expected);
  check_close("viscosity", row, weft_transport_viscosity(transport, state[0], fractions), expected[0], 0.01);
  check_close("conductivity", row, weft_transport_conductivity(transport, state[0], fractions), expected[1], 0.01);
  for (weft_diffusion_gradient gradient = 0; gradient <= WEFT_MASS_FRACTION_GRADIENT; gradient++) {
    table_numbers(t, row, gradient == WEFT_MASS_FRACTION_GRADIENT ? "Dmass_" : "D_", first, count, expected);
    TEST_OK(weft_transport_diffusivities(transport, state[0], state[1], fractions, gradient, found));
    for (int k = 0; k < count; k++)
      check_close(weft_mechanism_species_name(mechanism, k), row, found[k], expected[k], 0.01);
  }
}

START_TEST(properties_match_the_tables)
{
  char name[64];
  (void)snprintf(name, sizeof name, "chemistry/mechanisms/%s.yaml", names[_i]);
  weft_mechanism *mechanism = read_mechanism(test_reference(name), NULL);
  weft_transport *transport = NULL;
  TEST_OK(weft_transport_create(mechanism, &transport));
  (void)snprintf(name, sizeof name, "chemistry/%s.transport.csv", names[_i]);
  const table t = table_read(test_reference(name));
  ck_assert_int_eq(t.rows, 10);
  for (int row = 0; row < t.rows; row++) check_row(mechanism, transport, t, row);
  weft_transport_destroy(transport);
  weft_mechanism_destroy(mechanism);
}
END_TEST

/* Neufeld, Janzen and Aziz's correlation for the Lennard-Jones potential, which is good to 0.2% from 0.3 to 100. */
START_TEST(collision_integrals_match_a_correlation)
{
  weft_collision_curves curves;
  weft_collision_average(test_allocate(1, sizeof(weft_collisions)), 0, &curves);
  for (int i = 0; i <= 40; i++) {
    const double t = 0.3 * pow(100 / 0.3, i / 40.0);
    const double diffusion = 1.06036 * pow(t, -0.1561) + 0.193 * exp(-0.47635 * t) + 1.03587 * exp(-1.52996 * t) +
                             1.76474 * exp(-3.89411 * t);
    const double viscosity = 1.16145 * pow(t, -0.14874) + 0.52487 * exp(-0.7732 * t) + 2.16178 * exp(-2.43787 * t);
    check_close("Omega(1,1)", i, weft_collision_integral(curves.diffusion, t), diffusion, 0.005);
    check_close("Omega(2,2)", i, weft_collision_integral(curves.viscosity, t), viscosity, 0.005);
  }
}
END_TEST

/* Measured: nitrogen at 300 K has 17.9 uPa s and 0.026 W/(m K); hydrogen diffuses in it at 0.78 cm^2/s at 1 atm. */
START_TEST(a_pure_gas_has_limits)
{
  weft_mechanism *mechanism = read_mechanism(test_source("cases/mechanisms/hydrogen.yaml"), NULL);
  weft_transport *transport = NULL;
  TEST_OK(weft_transport_create(mechanism, &transport));
  double fractions[10] = {0, -1e-9}, diffusivities[10];
  fractions[9] = 1;
  check_close("viscosity", 0, weft_transport_viscosity(transport, 300, fractions), 17.9e-6, 0.02);
  check_close("conductivity", 0, weft_transport_conductivity(transport, 300, fractions), 0.026, 0.03);
  TEST_OK(weft_transport_diffusivities(transport, 300, 101325, fractions, WEFT_MOLE_FRACTION_GRADIENT, diffusivities));
  check_close("H2", 0, diffusivities[0], 0.78e-4, 0.02);
  for (int k = 0; k < 10; k++) ck_assert(diffusivities[k] > 1e-5 && diffusivities[k] < 2e-4);
  weft_transport_destroy(transport);
  weft_mechanism_destroy(mechanism);
}
END_TEST

static const struct {
  const char *data, *words;
} faults[] = {{"", "gas.yaml:3: the species `AR` has no `transport` data"},
              {"transport: {geometry: atom, diameter: 3.3}", "gas.yaml:6: the key `well-depth` is missing"},
              {"transport: {geometry: atom, diameter: 3.3e-10, well-depth: 136}",
               "from 0.1 to 100 angstrom (in the transport data of `AR`)"},
              {"transport: {geometry: atom, diameter: 3.3, well-depth: 136, dipol: 1}", "did you mean `dipole`?"},
              {"transport: {geometry: atom, diameter: 3.3, well-depth: 136, dipole: 9}", "over the limit of 8"},
              {"transport: {geometry: round, diameter: 3.3, well-depth: 136}", "nonlinear"}};

START_TEST(faulty_data_stop_transport_alone)
{
  FILE *file = fopen(test_scratch("gas.yaml"), "w");
  ck_assert_ptr_nonnull(file);
  (void)fprintf(file,
                "phases: [{name: gas, thermo: ideal-gas}]\nspecies:\n- name: AR\n  composition: {Ar: 1}\n"
                "  thermo: {model: constant-cp, cp0: 20786}\n  %s\n",
                faults[_i].data);
  ck_assert_int_eq(fclose(file), 0);
  weft_mechanism *mechanism = read_mechanism(test_scratch("gas.yaml"), NULL);
  weft_transport *transport = NULL;
  TEST_FAILS(weft_transport_create(mechanism, &transport), WEFT_ERROR_INPUT, faults[_i].words);
  weft_mechanism_destroy(mechanism);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("transport");
  TCase *tests = tcase_create("properties");
  tcase_add_checked_fixture(tests, NULL, test_release);
  tcase_add_test(tests, collision_integrals_match_a_correlation);
  tcase_add_loop_test(tests, properties_match_the_tables, 0, 2);
  tcase_add_test(tests, a_pure_gas_has_limits);
  tcase_add_loop_test(tests, faulty_data_stop_transport_alone, 0, sizeof faults / sizeof *faults);
  suite_add_tcase(suite, tests);
  return suite;
}
