/* The case reader: what a file means, and what is said about a wrong one. */
#include "tests/support/test.h"

#include <stdio.h>
#include <string.h>
#include <weft/case.h>

/* The file's lines from the second on. */
static const char *const sound[] = {
    "gas: {fuel: H2, equivalence-ratio: 1, temperature: 300, pressure: 1e5}",
    "transport: {diffusivity: 3e-5}",
    "mesh: {size: [2e-3, 1e-3], cells: [20, 10]}",
    "hot-spots: [{centre: [1e-3, 0], radius: 2e-4, temperature: 1500}]",
    "time: {end: 3e-4, step: 1e-6}",
    "output: {}",
};

/* Reads the sound file with one line changed. */
static weft_status read_changed(int line, const char *text, weft_case **setup) {
  const char *path = test_scratch("case.yaml");
  FILE *file = fopen(path, "w");
  ck_assert_ptr_nonnull(file);
  if (line == 1)
    fprintf(file, "%s\n", text);
  else
    fprintf(file, "mechanism: '%s'\n", test_source("cases/mechanisms/hydrogen.yaml"));
  for (int i = 0; i < (int)(sizeof sound / sizeof *sound); i++) fprintf(file, "%s\n", i + 2 == line ? text : sound[i]);
  ck_assert_int_eq(fclose(file), 0);
  return weft_case_read(NULL, path, setup);
}

static const char *const same_gas[] = {
    "gas: {fuel: H2, equivalence-ratio: 1, temperature: 300, pressure: 1e5}",
    "gas: {fuel: {H2: 5}, oxidiser: {O2: 100, N2: 376}, equivalence-ratio: 1, temperature: 300, pressure: 1e5}",
    "gas: {composition: {H2: 2, O2: 1, N2: 3.76}, temperature: 300, pressure: 1e5}",
    "gas: {composition: 'H2:2, O2:1, N2:3.76', temperature: 300, pressure: 1e5}",
};

START_TEST(reads_a_gas_in_each_form)
{
  weft_case *setup = NULL;
  TEST_OK(read_changed(2, same_gas[_i], &setup));
  ck_assert_double_eq_tol(setup->mass_fractions[0], 2 * 2.016 / (2 * 2.016 + 31.998 + 3.76 * 28.014), 1e-14);
  ck_assert_double_eq(setup->pressure, 1e5);
  weft_case_destroy(setup);
}
END_TEST

START_TEST(counts_steps_and_fills_in_defaults)
{
  weft_case *setup = NULL;
  TEST_OK(read_changed(0, "", &setup));
  ck_assert_int_eq(setup->steps, 300);
  ck_assert_int_eq(setup->history_steps, 6);
  ck_assert_int_eq(setup->field_steps, 30);
  ck_assert_int_eq(setup->degree, 4);
  weft_case_destroy(setup);
  TEST_OK(read_changed(6, "time: {end: 1e-5, step: 3e-6}", &setup));
  ck_assert_int_eq(setup->steps, 4);
  weft_case_destroy(setup);
  TEST_OK(read_changed(7, "output: {history-interval: 1, field-interval: never}", &setup));
  ck_assert_int_eq(setup->history_steps, 300);
  ck_assert_int_eq(setup->field_steps, 0);
  weft_case_destroy(setup);
}
END_TEST

static const struct {
  int line;
  const char *text, *words;
} mistakes[] = {
    {1, "mechanism: absent.yaml", "absent.yaml"},
    {2, "gas: {fuel: H2, equivalence-ratio: 1, temprature: 300, pressure: 1e5}", "temperature"},
    {2, "gas: {fuel: H2, equivalence-ratio: 1, temperature: 20, pressure: 1e5}", "from 100 to 5000 K"},
    {2, "gas: {fuel: H2, equivalence-ratio: 1, temperature: 300, pressure: 1 atm}", "1 atm"},
    {2, "gas: {fuel: H2, equivalence-ratio: 1, temperature: 300, pressure: 1}", " Pa"},
    {2, "gas: {fuel: H2, temperature: 300, pressure: 1e5}", "equivalence-ratio"},
    {2, "gas: {fuel: CH4, equivalence-ratio: 1, temperature: 300, pressure: 1e5}", "CH4"},
    {2, "gas: {fuel: H2, composition: H2, temperature: 300, pressure: 1e5}", "not both"},
    {2, "gas: {composition: {H2: -1, O2: 2}, temperature: 300, pressure: 1e5}", "-1"},
    {2, "gas: {composition: {H2: 0}, temperature: 300, pressure: 1e5}", "no gas"},
    {2, "gas: {composition: {H2: 1, h2: 1}, temperature: 300, pressure: 1e5}", "twice"},
    {3, "transport: {diffusivity: '0,00003'}", "0,00003"},
    {3, "transport: {diffusivity: .nan}", ".nan"},
    {4, "mesh: {size: [2e-3], cells: [20]}", "2 or 3"},
    {4, "mesh: {size: [2e-3, 1e-3], cells: [20, 10, 5]}", "list of 2"},
    {4, "mesh: {size: [2e-3, 0], cells: [20, 10]}", "a length"},
    {4, "mesh: {size: [2e-3, 1e-3], cells: [20, 10.5]}", "10.5"},
    {4, "mesh: {size: [2e-3, 1e-3], cells: [20, 10], degree: 9}", "8"},
    {5, "hot-spots: [{centre: [1, 0], radius: 2e-4, temperature: 1500}]", "outside the box"},
    {5, "hot-spots: [{center: [0, 0], radius: 2e-4, temperature: 1500}]", "centre"},
    {5, "hot-spots: [{centre: [0, 0], radius: 2e-6, temperature: 1500}]", "between the nodes"},
    {5, "hotspots: []", "hot-spots"},
    {6, "time: {end: 3e-4, step: 0}", "`step` is 0"},
    {6, "time: {end: 3e-4, step: 1}", "`step` is 1"},
    {7, "tolerances: {diffusion: 1}", "`diffusion` is 1"},
};

START_TEST(names_the_line_and_the_cause)
{
  weft_case *setup = NULL;
  char place[32];
  snprintf(place, sizeof place, "case.yaml:%d: ", mistakes[_i].line);
  TEST_FAILS(read_changed(mistakes[_i].line, mistakes[_i].text, &setup), WEFT_ERROR_INPUT, mistakes[_i].words);
  ck_assert_msg(strstr(weft_error_message(), place), "no '%s' in: %s", place, weft_error_message());
  ck_assert_ptr_null(setup);
}
END_TEST

START_TEST(reads_the_shipped_cases)
{
  weft_case *setup = NULL;
  TEST_OK(weft_case_read(NULL, test_source(_i == 2 ? "cases/hydrogen.yaml" : "cases/hydrogen-3d.yaml"), &setup));
  ck_assert_int_eq(setup->box.dimension, _i);
  weft_case_destroy(setup);
}
END_TEST

Suite *test_suite(void) {
  test_without_context();
  Suite *suite = suite_create("case");
  TCase *tests = tcase_create("case");
  tcase_add_loop_test(tests, reads_a_gas_in_each_form, 0, sizeof same_gas / sizeof *same_gas);
  tcase_add_test(tests, counts_steps_and_fills_in_defaults);
  tcase_add_loop_test(tests, names_the_line_and_the_cause, 0, sizeof mistakes / sizeof *mistakes);
  tcase_add_loop_test(tests, reads_the_shipped_cases, 2, 4);
  suite_add_tcase(suite, tests);
  return suite;
}
