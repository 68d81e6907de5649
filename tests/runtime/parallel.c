/* Parallel loops of set-up work. */
#include "lib/runtime/parallel.h"
#include "tests/support/test.h"

enum { COUNT = 1000 };

static weft_status count_call(void *calls, int index) {
  ((int *)calls)[index]++;
  WEFT_CHECK(index % 300 != 299, index == 299 ? WEFT_ERROR_NUMERICAL : WEFT_ERROR_MEMORY, "index %d", index);
  return WEFT_OK;
}

START_TEST(calls_each_index_once)
{
  int calls[COUNT] = {0};
  for (int count = 0; count < 200; count++) TEST_OK(weft_parallel(test_context(), count, count_call, calls));
  for (int i = 0; i < COUNT; i++) ck_assert_int_eq(calls[i], i < 199 ? 199 - i : 0);
}
END_TEST

START_TEST(returns_the_failure_of_the_lowest_index)
{
  int calls[COUNT] = {0};
  for (int i = 0; i < 200; i++)
    TEST_FAILS(weft_parallel(test_context(), COUNT, count_call, calls), WEFT_ERROR_NUMERICAL, "index 299");
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("parallel");
  TCase *tests = tcase_create("parallel");
  tcase_add_test(tests, calls_each_index_once);
  tcase_add_test(tests, returns_the_failure_of_the_lowest_index);
  suite_add_tcase(suite, tests);
  return suite;
}
