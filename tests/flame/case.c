/* The case reader: what a file means, and what is said about a wrong one. */
#include "tests/support/test.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <weft/case.h>

/* The file's lines from the second on. */
static const char *const sound[] = {
    "gas: {fuel: H2, equivalence-ratio: 1, temperature: 300, pressure: 1e5}",
    "transport: mixture-averaged",
    "mesh: {size: [2e-3, 1e-3], cells: [20, 10]}",
    "boundaries: {x_high: outflow}",
    "hot-regions: [{centre: [1e-3, 0], radius: 2e-4, temperature: 1500}]",
    "time: {end: 3e-4}",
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

START_TEST(fills_in_defaults)
{
  weft_case *setup = NULL;
  TEST_OK(read_changed(3, "", &setup));
  ck_assert_int_eq(setup->transport, WEFT_MIXTURE_AVERAGED);
  ck_assert_double_eq_tol(setup->history_interval, 6e-6, 1e-18);
  ck_assert_double_eq_tol(setup->field_interval, 3e-5, 1e-18);
  ck_assert_double_eq(setup->checkpoint_interval, 600);
  ck_assert_int_eq(setup->degree, 4);
  weft_case_destroy(setup);
  TEST_OK(read_changed(8, "output: {checkpoint-interval: never, field-interval: never}", &setup));
  ck_assert(setup->checkpoint_interval == 0 && setup->field_interval == 0);
  weft_case_destroy(setup);
}
END_TEST

START_TEST(reads_each_kind_of_boundary)
{
  weft_case *setup = NULL;
  TEST_OK(read_changed(5,
                       "boundaries: {x_low: {type: inflow, speed: 2}, x_high: outflow, "
                       "y_low: {type: wall, temperature: 400}, y_high: {type: inflow, speed: 1, composition: N2}}",
                       &setup));
  const weft_case_boundary *b = setup->boundaries;
  ck_assert_int_eq(setup->boundary_count, 4);
  ck_assert_str_eq(b[2].name, "y_low");
  ck_assert(b[0].kind == WEFT_INFLOW && b[0].speed == 2 && b[0].temperature == 300);
  ck_assert(b[1].kind == WEFT_OUTFLOW && b[2].kind == WEFT_ISOTHERMAL_WALL && b[2].temperature == 400);
  ck_assert(b[0].mass_fractions[0] == setup->mass_fractions[0] && b[3].mass_fractions[9] == 1);
  ck_assert_double_lt(setup->mass_fractions[9], 0.75);
  weft_case_destroy(setup);

  TEST_OK(read_changed(5, "boundaries: {x_high: outflow, y_low: periodic, y_high: periodic, x_low: symmetry}", &setup));
  ck_assert(setup->boundary_count == 2 && setup->boundaries[1].kind == WEFT_SYMMETRY);
  ck_assert(!setup->box.periodic[0] && setup->box.periodic[1]);
  ck_assert_double_eq_tol(weft_zone_weight(&setup->hot_regions->zone, (double[]){1e-3, 8e-4, 0}), exp(-1), 1e-12);
  weft_case_destroy(setup);
}
END_TEST

/* Each is in the middle of the box. A slab's energy is for a square metre, and so has a millimetre's share here. */
static const char *const sources[] = {
    "heat-sources: [{centre: [1e-3, 5e-4], radius: 1e-4, energy: 0.2, start: 1e-5, duration: 2e-5}]",
    "heat-sources: [{centre: [1e-3, 5e-4], radius: 1e-4, edge: 5e-5, energy: 0.2, duration: 2e-5}]",
    "heat-sources: [{centre: [1e-3, any], radius: 3e-4, edge: 2e-5, energy: 200, duration: 2e-5}]"};

START_TEST(a_heat_source_gives_its_energy)
{
  weft_case *setup = NULL;
  TEST_OK(read_changed(6, sources[_i], &setup));
  const weft_heat_source *source = setup->heat_sources;
  const double step = 2e-6;
  double energy = 0;
  for (int i = 0; i < 1000; i++)
    for (int j = 0; j < 500; j++)
      energy += weft_zone_weight(&source->zone, (double[]){(i + 0.5) * step, (j + 0.5) * step, 0}) * step * step;
  ck_assert_double_eq_tol(energy * source->power * (source->end - source->start), 0.2, 1e-5);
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
    {2, "gas: {composition: {H2:2, O2:1}, temperature: 300, pressure: 1e5}", "`H2:2` needs a space"},
    {3, "transport: unity-lewis-number", "did you mean `unity-Lewis-number`"},
    {3, "transport: multicomponent", "`mixture-averaged`"},
    {3, "transport:\xc2\xa0mixture-averaged", "no-break space"},
    {4, "mesh: {degree: 3}", "or a Gmsh `file`"},
    {4, "mesh: {size: [2e-3], cells: [20]}", "2 or 3"},
    {4, "mesh: {size: [2e-3, 1e-3], cells: [20, 10, 5]}", "list of 2"},
    {4, "mesh: {size: [0,002, 0,001], cells: [20, 10]}", "decimal comma"},
    {4, "mesh: {size: [2,0e-3; 1,0e-3], cells: [20; 10]}", "commas between"},
    {4, "mesh: {size: [2e-3, 0], cells: [20, 10]}", "a length"},
    {4, "mesh: {size: [2e-3, 1e-3], cells: [20, 10.5]}", "10.5"},
    {4, "mesh: {size: [2e-3, 1e-3], cells: [20, 10], degree: 7}", "from 2 to 6"},
    {5, "boundaries: {x_low: wall}", "must have an `outflow`"},
    {5, "boundaries: {x_hihg: outflow}", "did you mean `x_high`"},
    {5, "boundaries: {z_high: outflow}", "z_high"},
    {5, "boundaries: {x_high: outlet}", "`outflow`"},
    {5, "boundaries: {x_high: outflow, x_low: periodic}", "`x_high` must be too"},
    {5, "boundaries: {x_high: outflow, x_low: inflow}", "needs a speed"},
    {5, "boundaries: {x_high: outflow, x_low: {type: inflow, speed: 1, equivalence-ratio: 2}}", "needs a `fuel`"},
    {5, "boundaries: {x_high: {type: outflow, temperature: 300}}", "has no `temperature`"},
    {6, "hot-regions: [{centre: [1, 0], radius: 2e-4, temperature: 1500}]", "outside the mesh"},
    {6, "hot-regions: [{center: [0, 0], radius: 2e-4, temperature: 1500}]", "centre"},
    {6, "hot-regions: [{centre: [0, 0], radius: 2e-8, temperature: 1500}]", "between the finest nodes"},
    {6, "hot-regions: [{centre: [0, 0], radius: 2e-4, temperature: 1500, burnt: true}]", "either"},
    {6, "hot-regions: [{centre: [0, 0], radius: 2e-4}]", "either"},
    {6, "hotregions: []", "hot-regions"},
    {6, "heat-sources: [{centre: [0, 0], radius: 2e-4, energy: 1}]", "`duration` is missing"},
    {6, "probes: {far: [0, 1]}", "`far` has y = 1"},
    {6, "probes: {near: [0, 0,001]}", "decimal comma"},
    {6, "probes: {line: [0, any]}", "`any`"},
    {7, "time: {end: '0,0003'}", "decimal point"},
    {7, "time: {end: .nan}", ".nan"},
    {7, "time: {end: 3e-4, method: implicte}", "implicit"},
    {7, "time: {end: 3e-4, longest-step: 0}", "`longest-step` is 0"},
    {8, "tolerances: {time: 1}", "`time` is 1"},
    {8, "output: {field-interval: 1e-12}", "`field-interval` is 1e-12"},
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

static const char *const shipped[] = {"cases/hydrogen.yaml", "cases/planar.yaml", "cases/hydrogen-3d.yaml"};

START_TEST(reads_the_shipped_cases)
{
  weft_case *setup = NULL;
  TEST_OK(weft_case_read(NULL, test_source(shipped[_i]), &setup));
  ck_assert_int_eq(setup->box.dimension, _i < 2 ? 2 : 3);
  weft_case_destroy(setup);
}
END_TEST

Suite *test_suite(void) {
  test_without_context();
  Suite *suite = suite_create("case");
  TCase *tests = tcase_create("case");
  tcase_add_loop_test(tests, reads_a_gas_in_each_form, 0, sizeof same_gas / sizeof *same_gas);
  tcase_add_test(tests, fills_in_defaults);
  tcase_add_test(tests, reads_each_kind_of_boundary);
  tcase_add_loop_test(tests, a_heat_source_gives_its_energy, 0, 3);
  tcase_add_loop_test(tests, names_the_line_and_the_cause, 0, sizeof mistakes / sizeof *mistakes);
  tcase_add_loop_test(tests, reads_the_shipped_cases, 0, 3);
  suite_add_tcase(suite, tests);
  return suite;
}
