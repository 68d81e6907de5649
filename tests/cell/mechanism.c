/* The mechanism reader: every part of the format against Cantera's rates, wrong files, and mixtures. */
#include "tests/cell/support.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

START_TEST(every_format_gives_canteras_rates)
{
  weft_mechanism *zoo = read_zoo("zoo");
  ck_assert_int_eq(weft_mechanism_species_count(zoo), 13);
  ck_assert_int_eq(weft_mechanism_reaction_count(zoo), 22);
  ck_assert_str_eq(weft_mechanism_species_name(zoo, 10), "H2O2(1,2)");
  ck_assert_str_eq(weft_mechanism_element_name(zoo, 4), "Q");
  check_rates(zoo, test_source("tests/cell/data/zoo.rates.csv"));
  weft_mechanism_destroy(zoo);
}
END_TEST

static const char small[] = "units: {length: cm, quantity: mol}\n"
                            "phases:\n"
                            "- name: gas\n"
                            "  thermo: ideal-gas\n"
                            "  elements: [H]\n"
                            "  species: [H, H2]\n"
                            "  kinetics: gas\n"
                            "species:\n"
                            "- name: H\n"
                            "  composition: {H: 1}\n"
                            "  thermo: {model: constant-cp, cp0: 20}\n"
                            "- name: H2\n"
                            "  composition: {H: 2}\n"
                            "  thermo: {model: NASA7, temperature-ranges: [200, 3000], data: [[3, 0, 0, 0, 0, 0, 0]]}\n"
                            "reactions:\n"
                            "- equation: 2 H + M <=> H2 + M\n"
                            "  rate-constant: {A: 1.5, b: 0, Ea: 0}\n";

/* The small file, with the first `old` replaced. */
static const char *write_changed(const char *old, const char *new) {
  const char *path = test_scratch("changed.yaml"), *place = strstr(small, old);
  ck_assert_ptr_nonnull(place);
  if (weft_rank(test_context()) > 0) return path;
  FILE *file = fopen(path, "w");
  ck_assert_ptr_nonnull(file);
  (void)fprintf(file, "%.*s%s%s", (int)(place - small), small, new, place + strlen(old));
  ck_assert_int_eq(fclose(file), 0);
  return path;
}

#define TEN(x) x x x x x x x x x x
static const struct {
  const char *old, *new, *words;
} faults[] = {
    {"units", "unit", ":1: unknown key `unit`; did you mean `units`?"},
    {"cm", "furlong", ":1: unknown unit `furlong`"},
    {"cm", "mol", ":1: `length` is in `mol`, but must be a length"},
    {"ideal-gas", "Redlich-Kwong", ":4: the phase's model `Redlich-Kwong` is not supported"},
    {"  kinetics", "  kinetic", ":7: unknown key `kinetic`; did you mean `kinetics`?"},
    {"  kinetics", "\tkinetics", ":7: a tab"},
    {"kinetics: gas", "kinetics: gas\n  name: again", ":8: the key `name` was already given on line 3"},
    {"kinetics: gas", "", ":3: the file's reactions would go unused"},
    {"kinetics: gas", "reactions: all", ":7: the phase has `reactions`, but not `kinetics: gas`"},
    {"[H, H2]", "[H, H2, H3]", ":6: the species `H3` is not defined"},
    {"[H, H2]", "[H, H2, H]", "the species `H` is in the phase twice"},
    {"[H, H2]", "[{absent.yaml/species: all}]", "absent.yaml: No such file"},
    {"[H, H2]", "[H, H2", "flow sequence that starts on line 6"},
    {"[H]", "[O]", ":10: the element `H` is not among"},
    {"[H]", "[H, Zz]", ":5: the element `Zz` has no known atomic weight"},
    {"constant-cp", "Shomate", ":11: the model `Shomate` is not supported"},
    {"cp0: 20", "cp0: 20 J/mol", ":11: `cp0` is in `J/mol`, but must be an energy per quantity and temperature"},
    {"0, 0]]", "0]]", ":14: `data` must have 7 numbers, not 6"},
    {"[200, 3000]", "[3000, 200]", ":14: the temperatures must rise"},
    {"reactions:", "reaction:", ":7: the phase needs the section `reactions`"},
    {"H2 + M", "h3 + M", ":16: the phase has no species `h3`; did you mean"},
    {"2 H + M", "H + M", ":16: `H + M <=> H2 + M` does not balance"},
    {"2 H + M", "2H+M", ":16: `2H+M <=> H2 + M`: both sides must have the same"},
    {"<=>", "->", "put spaces around each + and the arrow"},
    {" + M <=> H2 + M", " (+M) <=> H2 (+M)", ":16: an equation with `(+ M)` needs a `type`"},
    {"  rate-c", "  type: linear-Burke\n  rate-c", ":17: the reaction type `linear-Burke` is not supported"},
    {"  rate-c", "  type: pressure-dependent-Arrhenius\n  rate-c",
     ":17: a reaction of type `pressure-dependent-Arrhenius` takes no `+ M`"},
    {"  rate-c", "  efficiencies: {AR: 1}\n  rate-c", ":17: the third body `AR` is not in the phase"},
    {"  rate-c", "  orders: {H: 1}\n  rate-c", ":17: a reversible reaction takes no `orders`"},
    {"  rate-c", "  Troe: {A: 1}\n  rate-c", ":17: unknown key `Troe`"},
    {"1.5", "-1.5", ":17: a negative `A` needs `negative-A: true`"},
    {"1.5", "\"1,5\"", ":17: `A` must be a number, not `1,5`; write a decimal point"},
    {"1.5", "1,5e3", ":17: `A` is `1,5e3`; write a decimal point"},
    {"1.5", ".nan", ":17: `A` must be a number"},
    {"1.5", "1.5 cm^3/mol/s", "this rate is of order 3"},
    {"Ea: 0", "Ea: 1 kcal", ":17: `Ea` is in `kcal`"},
    {", Ea: 0", "", ":17: the key `Ea` is missing"},
    {"Ea: 0}\n", "Ea: 0}\n- equation: H2 + M => H + H + M\n  rate-constant: [1, 0, 0]\n",
     ":18: `H2 + M => H + H + M` repeats"},
    {"Ea: 0}\n", "Ea: 0}\n---\nmore: 1\n", ":19: a second document"},
    {"gas\n", "g\xe4s\n", ":3: invalid trailing UTF-8 octet"},
    {"units", "deep: " TEN("[[[[") "\nunits", ":1: nested deeper than 32"},
    {"units", "a: &a [*a]\nunits", ":1: the alias `*a` has no finished anchor"},
    {"units",
     "a: &a [" TEN(TEN("0,")) "]\nb: &b [" TEN(TEN("*a,")) "]\nc: &c [" TEN(TEN("*b,")) "]\nd: [" TEN("*c,") "]\nunits",
     ":4: more than 4000000 values"},
    {"name: H\n", "name: \"H\\0\"\n", ":9: a text cannot hold the character \\0"},
    {"{H: 1}", "{H: 1.79e308}", ":10: the species `H` has a molar mass of inf"},
    {"- name: H2\n", "- name: H\n- name: H2\n", ":12: the species `H` was already defined on line 9"},
    {small, "", ":1: the file is empty"},
};

START_TEST(a_wrong_file_gets_its_line_and_cause)
{
  weft_mechanism *mechanism = NULL;
  TEST_FAILS(weft_mechanism_read(test_context(), write_changed(faults[_i].old, faults[_i].new), NULL, &mechanism),
             WEFT_ERROR_INPUT, faults[_i].words);
  ck_assert_ptr_nonnull(strstr(weft_error_message(), "changed.yaml:"));
  ck_assert_ptr_null(mechanism);
}
END_TEST

/* Each of these would take minutes or gigabytes. Its text is the first piece, many of the second, and so on. */
static const struct {
  const char *old, *pieces[5];
  int counts[2];
  const char *words;
} excesses[] = {
    {"units", {"a: &a ", "long", "\nb: [", "*a,", "]\nunits"}, {100000, 1000}, ":2: more than 4000000 values"},
    {"units", {"a: [", "&a 0,", "]\nunits"}, {10001}, ":1: more than 10000 anchors"},
    {"units", {"", "%TAG !a! b\n", "---\nunits"}, {1001}, ":1: more than 1000 %TAG directives"},
    {"[H, H2]", {"[", "{species: []},", "]"}, {257}, ":6: more than 256 sections"},
    {"kinetics: gas",
     {"kinetics: gas\n  reactions: [", "{reactions: none},", "]"},
     {257},
     ":8: more than 256 sections"},
    {"  species: [H, H2]\n  kinetics: gas\nspecies:\n- name: H",
     {"  kinetics: gas\nspecies:\n- name: ", "H", ""},
     {256},
     ":8: a name may have at most 255 bytes"}};

START_TEST(a_file_past_a_limit_is_refused)
{
  char *text = test_allocate(1 << 19, 1), *end = text;
  for (int i = 0; i < 5 && excesses[_i].pieces[i]; i++)
    for (int n = 0; n < (i % 2 ? excesses[_i].counts[i / 2] : 1); n++) end = stpcpy(end, excesses[_i].pieces[i]);
  weft_mechanism *mechanism = NULL;
  TEST_FAILS(weft_mechanism_read(test_context(), write_changed(excesses[_i].old, text), NULL, &mechanism),
             WEFT_ERROR_INPUT, excesses[_i].words);
}
END_TEST

/* Only the phase names other files, so one that names itself makes no cycle. */
START_TEST(reading_always_ends)
{
  weft_mechanism *mechanism = read_mechanism(write_changed("[H, H2]", "[{changed.yaml/species: all}]"), NULL);
  ck_assert_int_eq(weft_mechanism_species_count(mechanism), 2);
  weft_mechanism_destroy(mechanism);
  TEST_FAILS(weft_mechanism_read(test_context(), "/dev/zero", NULL, &mechanism), WEFT_ERROR_INPUT, "limit of 64 MiB");
}
END_TEST

START_TEST(a_phase_is_chosen_by_name)
{
  weft_mechanism *mechanism = NULL;
  const char *path = test_source("tests/cell/data/zoo.yaml");
  TEST_FAILS(weft_mechanism_read(test_context(), path, NULL, &mechanism), WEFT_ERROR_INPUT, "the phase `zoo` is one");
  TEST_FAILS(weft_mechanism_read(NULL, path, "farm", &mechanism), WEFT_ERROR_INPUT,
             "the file has `liquid`, `zoo`, `global`");
}
END_TEST

/* The entropy of an ideal gas falls by R ln 10 where its pressure is ten times higher. */
START_TEST(a_reference_pressure_shifts_the_entropy)
{
  const char *const same[] = {"cp0: 20, s0: 30, reference-pressure: 10 atm}", "cp0: 20, s0: 49.1447576808159}",
                              "<<: {cp0: 20, s0: 1}, s0: 49.1447576808159}"};
  double rates[3][5];
  for (int i = 0; i < 3; i++) {
    weft_mechanism *mechanism = read_mechanism(write_changed("cp0: 20}", same[i]), NULL);
    const bench b =
        bench_create(mechanism, (weft_reactor_options){BY_TEMPERATURE}, 1, (const double[]){1500, 1e5, 0, 1});
    weft_vector *results = NULL;
    TEST_OK(weft_vector_create(b.layout, 5, &results));
    TEST_OK(weft_reactor_rates(b.reactor, b.states, results));
    vector_get(results, rates[i]);
    ck_assert_double_eq_tol(rates[i][3] / rates[0][3], 1, 1e-11);
    weft_vector_destroy(results);
    bench_destroy(b);
    weft_mechanism_destroy(mechanism);
  }
}
END_TEST

START_TEST(mixtures_are_parsed_and_mixed)
{
  weft_mechanism *zoo = read_zoo("zoo");
  double fuel[13], air[13], mixture[13];
  TEST_OK(weft_mechanism_parse_fractions(zoo, "H2O2(1,2): 3,no:1", fuel));
  ck_assert(fuel[10] == 0.75 && fuel[7] == 0.25);
  TEST_OK(weft_mechanism_parse_fractions(zoo, "H2", fuel));
  TEST_OK(weft_mechanism_parse_fractions(zoo, "O2:1 N2:3.76", air));
  TEST_OK(weft_mechanism_mix(zoo, fuel, air, 0.5, mixture));
  ck_assert_double_eq_tol(mixture[0], 2.016 / (2.016 + 31.998 + 3.76 * 28.014), 1e-15);
  TEST_FAILS(weft_mechanism_mix(zoo, air, air, 1, mixture), WEFT_ERROR_ARGUMENT, "the fuel needs no oxygen");
  TEST_FAILS(weft_mechanism_parse_fractions(zoo, "O2:1, N2:3,76", air), WEFT_ERROR_ARGUMENT,
             "`N2` needs a decimal point");
  TEST_FAILS(weft_mechanism_parse_fractions(zoo, "O2:1; N2:3.76", air), WEFT_ERROR_ARGUMENT, "a semicolon follows");
  TEST_FAILS(weft_mechanism_parse_fractions(zoo, "O2:1, N2", air), WEFT_ERROR_ARGUMENT, "`N2` has no amount");
  TEST_FAILS(weft_mechanism_parse_fractions(zoo, "H20:1", air), WEFT_ERROR_ARGUMENT, "no species `H20`; did you mean");
  TEST_FAILS(weft_mechanism_parse_fractions(zoo, "O2:-1", air), WEFT_ERROR_ARGUMENT, "not negative");
  TEST_FAILS(weft_mechanism_parse_fractions(zoo, "", air), WEFT_ERROR_ARGUMENT, "sum to 0");
  weft_mechanism_destroy(zoo);
}
END_TEST

/* A chain of first-order steps with one rate spreads as a Poisson distribution. Its scratch outgrows a GPU's chip. */
START_TEST(thousands_of_species_are_solved)
{
  enum { SPECIES = 2000 };
  const char *path = test_scratch("chain.yaml");
  FILE *file = weft_rank(test_context()) == 0 ? fopen(path, "w") : tmpfile();
  ck_assert_ptr_nonnull(file);
  (void)fputs("phases: [{name: chain, thermo: ideal-gas, kinetics: gas}]\nspecies:\n", file);
  for (int k = 0; k < SPECIES; k++)
    (void)fprintf(file, "- {name: S%d, composition: {N: 2}, thermo: {model: constant-cp, cp0: 3e4}}\n", k);
  (void)fputs("reactions:\n", file);
  for (int k = 1; k < SPECIES; k++)
    (void)fprintf(file, "- {equation: S%d => S%d, rate-constant: [3, 0, 0]}\n", k - 1, k);
  ck_assert_int_eq(fclose(file), 0);
  weft_mechanism *chain = read_mechanism(path, NULL);
  double *state = test_allocate(SPECIES + 2, sizeof(double)), expected = exp(-3);
  make_state(chain, 500, 1e5, "S0", state);
  advance_states(chain, (weft_reactor_options){BY_TEMPERATURE, .cell.relative_tolerance = 1e-8}, 1, 1, state);
  for (int k = 0; k < 20; k++) {
    ck_assert_double_eq_tol(state[2 + k], expected, 1e-6);
    expected *= 3.0 / (k + 1);
  }
  weft_mechanism_destroy(chain);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("mechanism");
  TCase *tests = tcase_create("files");
  tcase_add_checked_fixture(tests, NULL, test_release);
  tcase_add_test(tests, every_format_gives_canteras_rates);
  tcase_add_loop_test(tests, a_wrong_file_gets_its_line_and_cause, 0, sizeof faults / sizeof *faults);
  tcase_add_loop_test(tests, a_file_past_a_limit_is_refused, 0, sizeof excesses / sizeof *excesses);
  tcase_add_test(tests, reading_always_ends);
  tcase_add_test(tests, a_phase_is_chosen_by_name);
  tcase_add_test(tests, a_reference_pressure_shifts_the_entropy);
  tcase_add_test(tests, mixtures_are_parsed_and_mixed);
  tcase_add_test(tests, thousands_of_species_are_solved);
  suite_add_tcase(suite, tests);
  return suite;
}
