/* The manual's code on chemistry, on hot hydrogen and air. The expected values are Cantera 3.2's. */
#include "tests/manual/manual.h"

#include <string.h>

enum { SPECIES = 10, ATOMIC_HYDROGEN = 1 };
static const double fresh[SPECIES] = {[0] = 0.03, [3] = 0.22, [9] = 0.75}, temperature = 2000, pressure = 101325;

static weft_status advance_arrays(double *rho, double *e, double *y, int my_cell_count) {
  weft_mechanism *gas;
  weft_layout *cells;
  weft_reactor *reactor;
  const weft_reactor_options options = {.form = WEFT_STATE_DENSITY_ENERGY, .mode = WEFT_CONSTANT_VOLUME};
  WEFT_TRY(weft_mechanism_read(context, "gri30.yaml", NULL, &gas));
  WEFT_TRY(weft_layout_create_even(context, my_cell_count, &cells));
  WEFT_TRY(weft_reactor_create(cells, gas, &options, &reactor));
  /* In each time step: */
  WEFT_TRY(weft_reactor_advance_arrays(
      reactor, &(weft_reactor_arrays){.density = rho, .energy = e, .mass_fractions = y, .dt = 1e-6}));
  weft_reactor_destroy(reactor);
  weft_layout_destroy(cells);
  weft_mechanism_destroy(gas);
  return WEFT_OK;
}

START_TEST(own_arrays)
{
  double y[SPECIES];
  memcpy(y, fresh, sizeof y);
  ck_assert_int_eq(symlink(test_source("cases/mechanisms/hydrogen.yaml"), "gri30.yaml"), 0);
  TEST_OK(advance_arrays(&(double){0.125560687}, &(double){1890688.628}, y, 1));
  ck_assert_double_eq_tol(y[ATOMIC_HYDROGEN] / 5.065687e-6, 1, 1e-3);
}
END_TEST

static weft_status check_transport(const weft_mechanism *gas, const double *y) {
  double d[SPECIES];
  weft_transport *transport;
  WEFT_TRY(weft_transport_create(gas, &transport));
  const double conductivity = weft_transport_conductivity(transport, temperature, y);
  WEFT_TRY(weft_transport_diffusivities(transport, temperature, pressure, y, WEFT_MOLE_FRACTION_GRADIENT, d));
  ck_assert_double_eq_tol(conductivity / 0.2380157, 1, 0.01);
  ck_assert_double_eq_tol(d[0] / 0.00259933, 1, 0.01);
  weft_transport_destroy(transport);
  return WEFT_OK;
}

static weft_status advance_in_phase(weft_reactor *reactor, double dt, weft_vector *u) {
  weft_phase_begin(context, "chemistry");
  WEFT_TRY(weft_reactor_advance(reactor, dt, u));
  weft_phase_end(context);
  return WEFT_OK;
}

/* As in the C++ example: one array on the host serves for ghost exchange and for cell solves, on whichever device. */
static void check_wrapped_array(const weft_mechanism *gas) {
  double state[2][1 + SPECIES] = {{0}}, *owned = NULL;
  weft_layout *layout = NULL;
  weft_vector *u = NULL;
  weft_reactor *reactor = NULL;
  TEST_OK(weft_layout_create(context, 1, &(weft_layout_part){0, 1, 1, (const weft_global[]){0}}, &layout));
  TEST_OK(weft_vector_wrap(layout, 1 + SPECIES, WEFT_DOUBLE, &(weft_array){.values = state}, &u));
  TEST_OK(weft_reactor_create(layout, gas, NULL, &reactor));
  for (int pass = 0; pass < 2; pass++) {
    TEST_OK(weft_vector_acquire(u, 0, WEFT_READ_WRITE, NULL, NULL));
    state[0][0] = 2697668.922;
    state[1][1 + ATOMIC_HYDROGEN] = 0;
    memcpy(&state[0][1], fresh, sizeof fresh);
    weft_vector_release(u, 0);
    TEST_OK(advance_in_phase(reactor, 1e-6, u));
    TEST_OK(weft_halo_update(u));
    TEST_OK(weft_vector_acquire(u, 0, WEFT_READ, &owned, NULL));
    ck_assert_double_eq_tol(state[0][1 + ATOMIC_HYDROGEN] / 5.067344e-6, 1, 1e-3);
    TEST_OK(weft_vector_acquire(u, 0, WEFT_READ, NULL, NULL));
    ck_assert(state[1][1 + ATOMIC_HYDROGEN] == state[0][1 + ATOMIC_HYDROGEN]);
    weft_vector_release(u, 0);
  }
  weft_reactor_destroy(reactor);
  weft_vector_destroy(u);
  weft_layout_destroy(layout);
}

START_TEST(transport_and_tasks)
{
  weft_mechanism *gas = NULL;
  TEST_OK(weft_mechanism_read(context, test_source("cases/mechanisms/hydrogen.yaml"), NULL, &gas));
  TEST_OK(check_transport(gas, fresh));
  check_wrapped_array(gas);
  weft_mechanism_destroy(gas);
}
END_TEST

Suite *test_suite(void) { return manual_suite((const TTest *[]){own_arrays, transport_and_tasks, NULL}); }
