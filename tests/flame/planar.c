/* Planar flames with default settings, against Cantera's. */
#include "tests/cell/support.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <weft/planar.h>

enum { X, VELOCITY, TEMPERATURE, DENSITY, SPECIES, MOST_SPECIES = 64 };

static double number(table t, int row, const char *column) {
  double value = 0;
  table_numbers(t, row, "", column, 1, &value);
  return value;
}

static const char *reference(const char *folder, const char *name, const char *ending) {
  char path[64];
  (void)snprintf(path, sizeof path, "%s/%s%s", folder, name, ending);
  return test_reference(path);
}

static weft_planar_options in_air(const weft_mechanism *gas, const char *fuel_name, double ratio) {
  double fuel[MOST_SPECIES], air[MOST_SPECIES], *mixture = test_allocate(MOST_SPECIES, sizeof(double));
  TEST_OK(weft_mechanism_parse_fractions(gas, fuel_name, fuel));
  TEST_OK(weft_mechanism_parse_fractions(gas, "O2:1, N2:3.76", air));
  TEST_OK(weft_mechanism_mix(gas, fuel, air, ratio, mixture));
  return (weft_planar_options){.temperature = 300, .pressure = 101325, .mass_fractions = mixture};
}

/* Column `wanted` of some rows, by straight lines, where column `given` first reaches `value`. */
static double interpolate(const double *rows, int count, int columns, int given, double value, int wanted) {
  const double *low = rows, *last = rows + (size_t)(count - 2) * columns;
  while (low < last && low[columns + given] < value) low += columns;
  const double part = (value - low[given]) / (low[columns + given] - low[given]);
  return low[wanted] + fmax(0, part) * (low[columns + wanted] - low[wanted]);
}

/* Both are aligned at 1000 K. A species that never rises above rounding has no peak to compare with. */
static void check_profile(const weft_planar_flame *flame, table expected) {
  const int columns = flame->column_count;
  double *rows = test_allocate((size_t)expected.rows * columns, sizeof(double));
  for (int row = 0; row < expected.rows; row++)
    table_numbers(expected, row, "", "x", columns, rows + (size_t)row * columns);
  const double shift = interpolate(flame->profile, flame->point_count, columns, TEMPERATURE, 1000, X) -
                       interpolate(rows, expected.rows, columns, TEMPERATURE, 1000, X);
  const double end = flame->profile[(size_t)(flame->point_count - 1) * columns + X];
  for (int column = VELOCITY; column < columns; column++) {
    double peak = 1e-20, worst = 0;
    int compared = 0;
    for (const double *row = rows; row < rows + (size_t)expected.rows * columns; row += columns) {
      peak = fmax(peak, row[column]);
      if (row[X] + shift > 0.8 * end) continue;
      const double value = interpolate(flame->profile, flame->point_count, columns, X, row[X] + shift, column);
      worst = fmax(worst, fabs(value - row[column]));
      compared++;
    }
    ck_assert_int_gt(compared, 200);
    ck_assert_msg(worst < 0.02 * peak || peak < 1e-15, "%s is off by %.3g of its peak", expected.fields[column],
                  worst / peak);
  }
}

START_TEST(has_the_published_speed_and_structure)
{
  const table speeds = table_read(test_reference("chemistry/flame-speeds.csv"));
  const char *name = table_text(speeds, _i, "mechanism");
  weft_mechanism *gas = read_mechanism(reference("chemistry/mechanisms", name, ".yaml"), NULL);
  weft_planar_options options = in_air(gas, table_text(speeds, _i, "fuel"), number(speeds, _i, "phi"));
  if (strcmp(table_text(speeds, _i, "transport"), "mixture-averaged") != 0) options.transport = WEFT_UNITY_LEWIS;
  options.profile = options.transport == WEFT_MIXTURE_AVERAGED && number(speeds, _i, "phi") == 1;
  weft_planar_flame *flame = NULL;
  TEST_OK(weft_planar_solve(test_context(), gas, &options, &flame));
  ck_assert_double_eq_tol(flame->speed / number(speeds, _i, "speed"), 1, 0.01);
  ck_assert_double_lt(flame->speed_error, 0.003 * flame->speed);
  ck_assert_double_eq_tol(flame->thickness / number(speeds, _i, "thickness"), 1, 0.02);
  if (options.profile) check_profile(flame, table_read(reference("chemistry", name, ".flame.csv")));
  weft_planar_destroy(flame);
  weft_mechanism_destroy(gas);
  test_release();
}
END_TEST

static weft_mechanism *read_hydrogen(void) {
  return read_mechanism(test_source("cases/mechanisms/hydrogen.yaml"), NULL);
}

/* 2.331 m/s is Cantera 3.2's. */
START_TEST(its_estimate_covers_its_error)
{
  weft_mechanism *gas = read_hydrogen();
  weft_planar_options options = in_air(gas, "H2", 1);
  weft_planar_flame *rough = NULL, *fine = NULL;
  options.tolerance = 0.02;
  TEST_OK(weft_planar_solve(test_context(), gas, &options, &rough));
  options.tolerance = 2e-4;
  TEST_OK(weft_planar_solve(test_context(), gas, &options, &fine));
  ck_assert_double_eq_tol(rough->speed, fine->speed, rough->speed_error);
  ck_assert_double_eq_tol(fine->speed, 2.331, 0.003);
  weft_planar_destroy(rough);
  weft_planar_destroy(fine);
  weft_mechanism_destroy(gas);
  test_release();
}
END_TEST

START_TEST(says_so_if_the_gas_does_not_burn)
{
  weft_mechanism *gas = read_hydrogen();
  const weft_planar_options options = in_air(gas, "H2", _i == 0 ? 0.01 : 0.1);
  weft_planar_flame *flame = NULL;
  TEST_FAILS(weft_planar_solve(test_context(), gas, &options, &flame), WEFT_ERROR_NUMERICAL, "does not burn");
  ck_assert_ptr_null(flame);
  weft_mechanism_destroy(gas);
  test_release();
}
END_TEST

/* Rich hydrogen does, since heat outruns the scarce oxygen. */
START_TEST(says_so_if_the_flame_pulsates)
{
  weft_mechanism *gas = read_hydrogen();
  const weft_planar_options options = in_air(gas, "H2", 7.3);
  weft_planar_flame *flame = NULL;
  TEST_FAILS(weft_planar_solve(test_context(), gas, &options, &flame), WEFT_ERROR_NUMERICAL, "pulsates");
  weft_mechanism_destroy(gas);
  test_release();
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("planar");
  TCase *published = tcase_create("published"), *own = tcase_create("own");
  tcase_add_loop_test(published, has_the_published_speed_and_structure, 0, 8);
  tcase_add_test(own, its_estimate_covers_its_error);
  tcase_add_loop_test(own, says_so_if_the_gas_does_not_burn, 0, 2);
  tcase_add_test(own, says_so_if_the_flame_pulsates);
  suite_add_tcase(suite, published);
  suite_add_tcase(suite, own);
  return suite;
}
