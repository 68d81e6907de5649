/* Numbers as text, against the C library. */
#include "tests/support/test.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <weft/number.h>

static void check_read(const char *text) {
  char *end = NULL;
  double value = 0;
  const double expected = strtod(text, &end);
  const char *rest = weft_number_read(text, &value);
  ck_assert_msg(isfinite(expected) ? rest == end && value == expected && !signbit(value) == !signbit(expected) : !rest,
                "%s gave %a", text, value);
}

static void check_both(double value, int digits) {
  char expected[64], text[WEFT_NUMBER_SIZE];
  snprintf(expected, sizeof expected, "%.17g", value);
  ck_assert_int_eq(weft_number_write(value, text) - text, (ptrdiff_t)strlen(expected));
  ck_assert_str_eq(text, expected);
  check_read(text);
  snprintf(expected, sizeof expected, "%.*e", digits, value);
  check_read(expected);
  /* Nearly, or just, halfway to the next double. */
  snprintf(expected, sizeof expected, "%.18Le", ((long double)value + nextafter(value, 0)) / 2);
  check_read(expected);
}

START_TEST(random_numbers_are_those_of_the_c_library)
{
  test_random random = {1};
  for (int trial = 0; trial < 50000; trial++) {
    const double size = ldexp(test_random_real(&random, -1, 1), (int)test_random_integer(&random, -1080, 1023));
    check_both(size, trial % 22);
    check_both(ldexp((double)test_random_integer(&random, 0, 1L << trial % 60), -trial % 31), trial % 22);
  }
}
END_TEST

START_TEST(so_are_powers_of_ten_and_their_neighbours)
{
  for (int power = -323; power <= 308; power++) {
    char text[16];
    snprintf(text, sizeof text, "1e%d", power);
    check_read(text);
    double value = nextafter(nextafter(nextafter(strtod(text, NULL), 0), 0), 0);
    for (int i = 0; i < 5; i++) check_both(value = nextafter(value, INFINITY), 16);
  }
  check_both(-0.0, 3);
  check_both(INFINITY, 3);
  check_both(NAN, 3);
}
END_TEST

START_TEST(odd_spellings_end_where_they_should)
{
  static const char *const numbers[] = {"1.",
                                        ".5",
                                        "+1e+2x",
                                        "1e",
                                        "1e+",
                                        "1.5.5",
                                        "1,5",
                                        "-0",
                                        "0e999999999999999999999",
                                        "1e309",
                                        "1e-400",
                                        "1e18446744073709551617",
                                        "9007199254740993",
                                        "18446744073709551617",
                                        "0.00000000000000000000000012345",
                                        "0000000000000000000000001.5"};
  static const char *const others[] = {"", ".", "-", "e5", "+-1", " 1", "nan", "inf", "-.e1"};
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) check_read(numbers[i]);
  for (size_t i = 0; i < sizeof others / sizeof *others; i++)
    ck_assert_ptr_null(weft_number_read(others[i], &(double){0}));
  ck_assert_str_eq(weft_number_read("0x10", &(double){0}), "x10");
}
END_TEST

Suite *test_suite(void) {
  test_without_context();
  Suite *suite = suite_create("number");
  TCase *all = tcase_create("all");
  tcase_add_test(all, random_numbers_are_those_of_the_c_library);
  tcase_add_test(all, so_are_powers_of_ten_and_their_neighbours);
  tcase_add_test(all, odd_spellings_end_where_they_should);
  suite_add_tcase(suite, all);
  return suite;
}
