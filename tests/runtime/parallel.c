/* Parallel loops of set-up work. */
#include "lib/runtime/parallel.h"
#include "lib/runtime/group.h"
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

static weft_status count_run(void *calls, int64_t first, int64_t end) {
  WEFT_CHECK(first % 7 == 0 && end - first <= 7, WEFT_ERROR_ARGUMENT, "a run of the wrong length");
  while (first < end) ((int *)calls)[first++]++;
  return WEFT_OK;
}

static weft_status count_tenth(void *calls, int index) {
  return weft_parallel_runs(test_context(), COUNT / 10, 7, count_run, (int *)calls + index * COUNT / 10);
}

START_TEST(loops_nest)
{
  int calls[COUNT] = {0};
  for (int count = 1; count <= 10; count++) TEST_OK(weft_parallel_outer(test_context(), count, count_tenth, calls));
  for (int i = 0; i < COUNT; i++) ck_assert_int_eq(calls[i], 10 - i * 10 / COUNT);
}
END_TEST

START_TEST(items_are_grouped_in_order)
{
  enum { ITEMS = 100003, MOST_KEYS = 5000 };
  static int32_t keys[ITEMS];
  static uint32_t items[ITEMS];
  uint32_t starts[MOST_KEYS + 1] = {0}, kept = 0;
  const int key_count = (int[]){0, 17, 4096, MOST_KEYS}[_i], reach = _i == 3 ? 50 : key_count;
  test_random random = {_i};
  for (int i = 0; i < ITEMS; i++) {
    keys[i] = (key_count - reach) * i / ITEMS + (int32_t)test_random_integer(&random, -2, reach - 1);
    kept += keys[i] >= 0;
  }
  TEST_OK(weft_group_by_keys(test_context(), keys, ITEMS, key_count, starts, items));
  ck_assert_uint_eq(starts[key_count], kept);
  int wrong = 0;
  for (int key = 0; key < key_count; key++)
    for (uint32_t i = starts[key]; i < starts[key + 1]; i++)
      wrong += keys[items[i]] != key || (i > starts[key] && items[i] <= items[i - 1]);
  ck_assert_int_eq(wrong, 0);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("parallel");
  TCase *tests = tcase_create("parallel");
  tcase_add_test(tests, calls_each_index_once);
  tcase_add_test(tests, returns_the_failure_of_the_lowest_index);
  tcase_add_test(tests, loops_nest);
  tcase_add_loop_test(tests, items_are_grouped_in_order, 0, 4);
  suite_add_tcase(suite, tests);
  return suite;
}
