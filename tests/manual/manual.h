/* What the manual's code takes for granted: a context, and its files in the working folder. It runs on one rank. */
#ifndef WEFT_TESTS_MANUAL_H
#define WEFT_TESTS_MANUAL_H

#include "tests/support/test.h"

#include <stdio.h>
#include <unistd.h>
#include <weft.h>

static weft_context *context;

static void enter_scratch(void) {
  context = test_context();
  ck_assert_int_eq(chdir(test_scratch("")), 0);
}

static inline Suite *manual_suite(const TTest *const *tests) {
  Suite *suite = suite_create("manual");
  TCase *pages = tcase_create("pages");
  tcase_add_checked_fixture(pages, enter_scratch, NULL);
  for (; *tests; tests++) tcase_add_test(pages, *tests);
  suite_add_tcase(suite, pages);
  return suite;
}

static inline void save(const char *name, const char *text) {
  FILE *file = fopen(name, "w");
  ck_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

#endif
