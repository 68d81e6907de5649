/* Vector arithmetic and reductions against serial loops. The values are small whole numbers, so all is exact. */
#include "tests/comm/random_layout.h"
#include "tests/linalg/fill.h"

#include <string.h>

static const int blocks[] = {1, 2, 3, 7, 8, 11, 54, 257, 600};
enum { BLOCKS = sizeof blocks / sizeof *blocks, LARGEST_BLOCK = 600 };

static double zero(weft_global i, int c) { return 0 * (double)(i + c); }
static double first(weft_global i, int c) { return (double)((i * 7 + c * 3L) % 23 - 11); }
static double second(weft_global i, int c) { return (double)((i * 5 + c) % 13 + 1); }
static double combined(weft_global i, int c) { return 2 * first(i, c) - 0.5 * second(i, c); }
static double product(weft_global i, int c) { return first(i, c) * second(i, c); }
static double shifted(weft_global i, int c) { return c == 0 ? second(i, c) : first(i, c - 1); }

static double column_sums[LARGEST_BLOCK];
static double scaled(weft_global i, int c) { return second(i, c) - 2 * column_sums[c] * first(i, c); }

START_TEST(arithmetic)
{
  test_random random = {(uint64_t)_i};
  picture p = picture_create(&random, NAMED_BY_FIRST, 300);
  const int block = blocks[_i];
  weft_vector *x = filled_vector(p.layout, block, first);
  weft_vector *y = filled_vector(p.layout, block, second);
  weft_vector *z = filled_vector(p.layout, block, NULL);
  ck_assert_double_eq(distance_from(z, zero), 0);
  TEST_OK(weft_vector_combine(2, x, -0.5, y, z));
  ck_assert_double_eq(distance_from(z, combined), 0);
  TEST_OK(weft_vector_multiply(x, y, z));
  ck_assert_double_eq(distance_from(z, product), 0);
  TEST_OK(weft_vector_divide(z, y, z));
  ck_assert_double_eq(distance_from(z, first), 0);
  TEST_OK(weft_vector_copy(y, z));
  TEST_OK(weft_vector_copy_columns(x, 0, block - 1, z, 1));
  ck_assert_double_eq(distance_from(z, shifted), 0);
  TEST_OK(weft_vector_set(z, 0));
  ck_assert_double_eq(distance_from(z, zero), 0);

  weft_scalar *sum = NULL;
  TEST_OK(weft_scalar_create(test_context(), block, &sum));
  TEST_OK(weft_vector_sum(y, sum));
  TEST_OK(weft_vector_add_scaled(-2, sum, x, y));
  memset(column_sums, 0, sizeof column_sums);
  for (int i = 0; i < p.size * block; i++) column_sums[i % block] += second(i / block, i % block);
  ck_assert_double_eq(distance_from(y, scaled), 0);
  weft_scalar_destroy(sum);
  weft_vector_destroy(x), weft_vector_destroy(y), weft_vector_destroy(z);
  picture_destroy(&p);
}
END_TEST

START_TEST(reductions)
{
  test_random random = {50 + (uint64_t)_i};
  const int block = blocks[_i];
  picture p = picture_create(&random, NAMED_BY_FIRST, block < 10 ? 90000 : 400);
  weft_vector *x = filled_vector(p.layout, block, first);
  weft_vector *y = filled_vector(p.layout, block, second);
  weft_scalar *results[3];
  for (int r = 0; r < 3; r++) TEST_OK(weft_scalar_create(test_context(), block, &results[r]));
  TEST_OK(weft_vector_sum(x, results[0])); /* overwritten while its messages may still travel */
  TEST_OK(weft_vector_dot(x, y, results[0]));
  TEST_OK(weft_vector_min(y, results[1]));
  TEST_OK(weft_vector_max(x, results[2]));
  double got[3][LARGEST_BLOCK];
  for (int r = 0; r < 3; r++) TEST_OK(weft_scalar_get(results[r], got[r]));
  for (int c = 0; c < block; c++) {
    double expected[3] = {0, HUGE_VAL, -HUGE_VAL};
    for (int i = 0; i < p.size; i++) {
      expected[0] += product(i, c);
      expected[1] = fmin(expected[1], second(i, c));
      expected[2] = fmax(expected[2], first(i, c));
    }
    for (int r = 0; r < 3; r++) ck_assert_double_eq(got[r][c], expected[r]);
  }
  for (int r = 0; r < 3; r++) weft_scalar_destroy(results[r]);
  weft_vector_destroy(x), weft_vector_destroy(y);
  picture_destroy(&p);
}
END_TEST

static double rough(weft_global i, int c) {
  return c == 1 && i == 77 ? (double)NAN : sin((double)i) * exp(10 * cos(3.0 * (double)i));
}

/* Forty parts are more than a fold takes in one batch. */
START_TEST(sums_have_the_same_bits_on_all_ranks_and_keep_a_nan)
{
  weft_context *context = test_context();
  weft_located_part parts[40];
  for (int p = 0; p < 40; p++) parts[p] = (weft_located_part){.owned_count = 25};
  weft_layout *layout = NULL;
  weft_scalar *result = NULL;
  TEST_OK(weft_layout_create_located(context, 40, parts, &layout));
  TEST_OK(weft_scalar_create(context, 2, &result));
  weft_vector *x = filled_vector(layout, 2, rough);
  weft_status (*const calls[])(weft_vector *, weft_scalar *) = {weft_vector_min, weft_vector_max, weft_vector_sum};
  double got[2];
  for (int i = 0; i < 3; i++) {
    TEST_OK(calls[i](x, result));
    TEST_OK(weft_scalar_get(result, got));
    ck_assert(isfinite(got[0]) && isnan(got[1]));
  }
  long double exact = 0;
  for (weft_global i = 0; i < weft_layout_size(layout); i++) exact += rough(i, 0);
  ck_assert_double_eq_tol(got[0], (double)exact, 1e-8);
  double on_rank_0 = got[0];
  MPI_Bcast(&on_rank_0, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  ck_assert_double_eq(got[0], on_rank_0);
  weft_scalar_destroy(result);
  weft_vector_destroy(x);
  weft_layout_destroy(layout);
}
END_TEST

START_TEST(bad_arguments)
{
  weft_layout *layout = NULL;
  weft_vector *v = NULL;
  weft_scalar *s = NULL;
  TEST_OK(weft_layout_create_even(test_context(), 10, &layout));
  TEST_FAILS(weft_vector_create(layout, 0, &v), WEFT_ERROR_ARGUMENT, "block of 0");
  TEST_OK(weft_vector_create_typed(layout, 2, WEFT_INT32, &v));
  TEST_OK(weft_scalar_create(test_context(), 3, &s));
  weft_vector *x = filled_vector(layout, 2, NULL);
  weft_vector *y = filled_vector(layout, 3, NULL);
  TEST_FAILS(weft_vector_copy(x, y), WEFT_ERROR_ARGUMENT, "blocks of 2 and 3");
  TEST_FAILS(weft_vector_copy(x, NULL), WEFT_ERROR_ARGUMENT, "NULL");
  TEST_FAILS(weft_vector_copy(x, v), WEFT_ERROR_ARGUMENT, "integers");
  TEST_FAILS(weft_vector_sum(x, s), WEFT_ERROR_ARGUMENT, "2 numbers, not 3");
  TEST_FAILS(weft_vector_copy_columns(x, 1, 2, y, 0), WEFT_ERROR_ARGUMENT, "block of 2");
  double *owned = NULL;
  TEST_FAILS(weft_vector_acquire(x, -1, WEFT_READ, &owned, NULL), WEFT_ERROR_ARGUMENT, "no part -1");
  TEST_OK(weft_vector_acquire(x, 0, WEFT_READ, &owned, NULL));
  TEST_FAILS(weft_vector_acquire(x, 0, WEFT_WRITE, &owned, NULL), WEFT_ERROR_ARGUMENT, "acquired already");
  weft_vector_destroy(x), weft_vector_destroy(y), weft_vector_destroy(v);
  weft_scalar_destroy(s);
  weft_layout_destroy(layout);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("vector");
  TCase *tests = tcase_create("vector");
  tcase_add_loop_test(tests, arithmetic, 0, BLOCKS);
  tcase_add_loop_test(tests, reductions, 0, BLOCKS);
  tcase_add_test(tests, sums_have_the_same_bits_on_all_ranks_and_keep_a_nan);
  tcase_add_test(tests, bad_arguments);
  suite_add_tcase(suite, tests);
  return suite;
}
