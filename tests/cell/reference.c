/* Rates, end states and ignition delays against tables made with Cantera. */
#include "tests/cell/support.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const struct {
  const char *name, *phase;
} cases[] = {{"h2o2", "ohmech"},  {"gri30", NULL},       {"nDodecane_Reitz", "nDodecane_IG"},
             {"pdep-test", NULL}, {"sri-falloff", NULL}, {"explicit-forward-order", NULL},
             {"airNASA9", NULL}};
enum { REAL_CASES = 3, REACTING_CASES = 6, CASES = 7 };

static const char *path_of(const char *folder, int which, const char *ending) {
  char name[256];
  (void)snprintf(name, sizeof name, "chemistry/%s%s.%s", folder, cases[which].name, ending);
  return test_reference(name);
}

static weft_mechanism *mechanism_of(int which) {
  return read_mechanism(path_of("mechanisms/", which, "yaml"), cases[which].phase);
}

START_TEST(rates)
{
  weft_mechanism *mechanism = mechanism_of(_i);
  check_rates(mechanism, path_of("", _i, "rates.csv"));
  weft_mechanism_destroy(mechanism);
}
END_TEST

/* Rows of the other mode get a time step of zero. */
static void advance_rows(const weft_mechanism *mechanism, table t, weft_reactor_options options, double *states) {
  double *steps = test_allocate((size_t)t.rows, sizeof(double));
  for (int row = 0; row < t.rows; row++)
    if (*table_text(t, row, "mode") == "PV"[options.mode]) table_numbers(t, row, "", "dt", 1, &steps[row]);
  const bench b = bench_create(mechanism, options, t.rows, states);
  weft_cell_step step = {0};
  TEST_OK(weft_vector_create(b.layout, 1, &step.time_steps));
  vector_put(step.time_steps, steps);
  TEST_OK(weft_reactor_advance_each(b.reactor, &step, b.states));
  TEST_OK(weft_wait(test_context()));
  vector_get(b.states, states);
  weft_vector_destroy(step.time_steps);
  bench_destroy(b);
}

static void check_steps(int which, weft_cell_options cell, double kelvin, double fraction) {
  weft_mechanism *mechanism = mechanism_of(which);
  const table t = table_read(path_of("", which, "step.csv"));
  const int block = weft_mechanism_species_count(mechanism) + 2;
  double *states = test_allocate((size_t)t.rows * (size_t)block, sizeof(double));
  double *wanted = test_allocate((size_t)block + 2, sizeof(double)); /* and the table's own errors */
  for (int row = 0; row < t.rows; row++) table_numbers(t, row, "", "T", block, states + row * block);
  for (weft_reactor_mode mode = WEFT_CONSTANT_PRESSURE; mode <= WEFT_CONSTANT_VOLUME; mode++)
    advance_rows(mechanism, t, (weft_reactor_options){BY_TEMPERATURE, .mode = mode, .cell = cell}, states);
  for (int row = 0; row < t.rows; row++) {
    const double *got = states + row * block;
    table_numbers(t, row, "", "Tend", block + 2, wanted);
    const double allowed[] = {kelvin + wanted[block], wanted[1] * (kelvin + wanted[block]) / 300,
                              fraction + wanted[block + 1]};
    for (int i = 0; i < block; i++)
      ck_assert_msg(fabs(got[i] - wanted[i]) <= allowed[i < 2 ? i : 2], "%s, row %d, column %d: %.12g, not %.12g",
                    cases[which].name, row, i, got[i], wanted[i]);
  }
  weft_mechanism_destroy(mechanism);
}

START_TEST(steps_with_default_tolerances)
{ check_steps(_i, (weft_cell_options){0}, 0.1, 1e-4); }
END_TEST

START_TEST(steps_with_tight_tolerances)
{ check_steps(_i, (weft_cell_options){.relative_tolerance = 1e-9, .absolute_tolerance = 1e-16}, 1e-3, 1e-7); }
END_TEST

/* The temperature passes its mark between 0.999 and 1.001 of the table's delay. */
static void check_delay(const weft_mechanism *mechanism, table t, int row) {
  const int count = weft_mechanism_species_count(mechanism);
  double given[4], *fuel = test_allocate((size_t)count, sizeof(double)),
                   *air = test_allocate((size_t)count, sizeof(double));
  double *state = test_allocate((size_t)count + 2, sizeof(double));
  table_numbers(t, row, "", "T0", 4, given);
  TEST_OK(weft_mechanism_parse_fractions(mechanism, table_text(t, row, "fuel"), fuel));
  TEST_OK(weft_mechanism_parse_fractions(mechanism, table_text(t, row, "oxidizer"), air));
  TEST_OK(weft_mechanism_mix(mechanism, fuel, air, given[2], state + 2));
  memcpy(state, given, 2 * sizeof(double));
  const weft_reactor_mode mode = *table_text(t, row, "mode") == 'V' ? WEFT_CONSTANT_VOLUME : WEFT_CONSTANT_PRESSURE;
  const bench b = bench_create(mechanism, (weft_reactor_options){BY_TEMPERATURE, .mode = mode}, 1, state);
  for (int late = 0; late < 2; late++) {
    TEST_OK(weft_reactor_advance(b.reactor, (late ? 0.002 : 0.999) * given[3], b.states));
    TEST_OK(weft_wait(test_context()));
    vector_get(b.states, state);
    ck_assert_msg((state[0] > given[0] + 400) == late, "row %d: %g K %s the delay", row, state[0],
                  late ? "after" : "before");
  }
  bench_destroy(b);
}

START_TEST(ignition_delays)
{
  weft_mechanism *mechanism = mechanism_of(_i);
  const table t = table_read(test_reference("chemistry/ignition.csv"));
  int checked = 0;
  for (int row = 0; row < t.rows; row++) {
    if (strcmp(table_text(t, row, "mechanism"), cases[_i].name) != 0) continue;
    check_delay(mechanism, t, row);
    checked++;
  }
  ck_assert_int_eq(checked, 12);
  weft_mechanism_destroy(mechanism);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("reference");
  TCase *tests = tcase_create("tables");
  tcase_add_checked_fixture(tests, NULL, test_release);
  tcase_add_loop_test(tests, rates, 0, CASES);
  tcase_add_loop_test(tests, steps_with_tight_tolerances, 0, REACTING_CASES);
  tcase_add_loop_test(tests, steps_with_default_tolerances, 0, REAL_CASES);
  tcase_add_loop_test(tests, ignition_delays, 0, REAL_CASES);
  suite_add_tcase(suite, tests);
  return suite;
}
