/* The lanes: their arithmetic, their reductions and dense LU, at every kind of team size. */
#include "tests/cell/team.h"

#include "tests/support/test.h"

#include <math.h>
#include <string.h>
#include <weft/lanes.h>

static const int team_sizes[] = {1, 2, 3, 31, 32, 33, 64, 100, 256};
enum { TEAM_SIZES = sizeof team_sizes / sizeof *team_sizes, MOST = 300, WORK = 2000 };

static weft_simd scratch[WORK + 2 * WEFT_SHARES];

START_TEST(exponentials_and_logarithms_are_accurate)
{
  test_random random = {1};
  for (int i = 0; i < 20000; i++) {
    const double x = test_random_real(&random, -1, 1) * (i % 2 ? 1020 : 2), y = exp2(x);
    ck_assert_double_le(fabs(weft_exp2(weft_splat(x))[0] - y), 3 * 0x1p-52 * y);
    ck_assert_double_le(fabs(weft_log2(weft_splat(y))[0] - log2(y)), 3 * 0x1p-52 * fabs(x) + 0x1p-1000);
  }
  ck_assert(weft_exp(weft_splat(0))[0] == 1 && weft_log(weft_splat(1))[0] == 0);
  ck_assert(weft_exp(weft_splat(-INFINITY))[0] == 0 && weft_exp(weft_splat(1e9))[0] == 0x1p1023);
  ck_assert(weft_log2(weft_splat(0))[0] == -1022 && weft_log(weft_splat(INFINITY))[0] == INFINITY);
  ck_assert(isnan(weft_exp(weft_splat(NAN))[0]) && isnan(weft_log(weft_splat(NAN))[0]) &&
            isnan(weft_log(weft_splat(-1))[0]));
  ck_assert_double_eq_tol(weft_pow(weft_splat(9), weft_splat(1.5))[0], 27, 1e-13);
}
END_TEST

/* What every lane must get. */
typedef struct {
  int start, count;
  double value, index;
} expectation;

static void check_sum(weft_team team, void *data) {
  const expectation *e = data;
  if (weft_sum(team, 5, e->count, WORK)[0] != e->value) ck_abort_msg("the sum of %d on lane %d", e->count, team.lane);
}

START_TEST(a_sum_adds_strided_shares_in_order)
{
  test_random random = {2};
  for (int count = 0; count < MOST; count += 1 + count / 12) {
    double shares[WEFT_SHARES] = {0};
    for (int i = 0; i < count; i++) {
      scratch[5 + i] = weft_splat(ldexp(test_random_real(&random, -1, 1), (int)test_random_integer(&random, 0, 20)));
      shares[i % WEFT_SHARES] += scratch[5 + i][0];
    }
    expectation e = {.count = count};
    for (int s = 0; s < WEFT_SHARES; s++) e.value += shares[s];
    emulate_team(team_sizes[_i], count % 2, scratch, check_sum, &e);
  }
}
END_TEST

static void check_arg_max(weft_team team, void *data) {
  const expectation *e = data;
  const weft_largest got = weft_arg_max(team, 5, e->start, e->count, WORK);
  if (got.index[0] != e->index || !(got.value[0] == e->value || (isnan(got.value[0]) && isnan(e->value))))
    ck_abort_msg("from %d to %d: %g at %g, not %g at %g", e->start, e->count, got.value[0], got.index[0], e->value,
                 e->index);
}

START_TEST(arg_max_takes_the_first_largest_and_keeps_a_nan)
{
  test_random random = {3};
  for (int trial = 0; trial < 60; trial++) {
    expectation e = {.count = (int)test_random_integer(&random, 0, trial % 2 ? MOST : 40), .value = -1, .index = -1};
    e.start = (int)test_random_integer(&random, 0, e.count / 2);
    for (int i = 0; i < e.count; i++) {
      const double x = trial % 3 == 0 && test_random_integer(&random, 0, 40) == 0
                           ? (double)NAN
                           : (double)test_random_integer(&random, -20, 20);
      scratch[5 + i] = weft_splat(x);
      if (i < e.start || isnan(e.value) || fabs(x) <= e.value) continue;
      e.value = fabs(x);
      e.index = i;
    }
    emulate_team(team_sizes[_i], trial / 2 % 2, scratch, check_arg_max, &e);
  }
}
END_TEST

enum { SIZE = 40, PIVOTS = SIZE * SIZE, VECTOR = PIVOTS + 2 * SIZE };

static void factor_and_solve(weft_team team, void *failed) {
  const weft_lu lu = {SIZE, 0, PIVOTS, WORK};
  *(weft_mask *)failed = weft_lu_factor(team, lu);
  weft_lu_solve(team, lu, VECTOR);
}

/* Each cell has its own matrix, with zeros on the diagonal, and the solution x_j = j. */
static void make_system(void) {
  test_random random = {4};
  memset(scratch, 0, sizeof scratch);
  for (int c = 0; c < WEFT_WIDTH; c++)
    for (int j = 0; j < SIZE; j++)
      for (int i = 0; i < SIZE; i++) {
        scratch[j * SIZE + i][c] = i == j ? 0 : test_random_real(&random, -1, 1);
        scratch[VECTOR + i][c] += scratch[j * SIZE + i][c] * j;
      }
}

START_TEST(lu_pivots_each_cell_and_keeps_its_bits)
{
  weft_simd alone[SIZE];
  weft_mask failed;
  make_system();
  emulate_team(1, false, scratch, factor_and_solve, &failed);
  memcpy(alone, scratch + VECTOR, sizeof alone);
  ck_assert(!weft_some(failed));
  for (int i = 0; i < SIZE * WEFT_WIDTH; i++) ck_assert_double_eq_tol(alone[i % SIZE][i / SIZE], i % SIZE, 1e-9);
  make_system();
  emulate_team(team_sizes[_i], _i % 2, scratch, factor_and_solve, &failed);
  ck_assert_mem_eq(alone, scratch + VECTOR, sizeof alone);

  make_system();
  for (int i = 0; i < SIZE; i++) scratch[7 * SIZE + i][1] = 0;
  emulate_team(team_sizes[_i], _i % 2 == 0, scratch, factor_and_solve, &failed);
  ck_assert(!weft_holds(failed, 0) && weft_holds(failed, 1));
  ck_assert(scratch[VECTOR + 3][0] == alone[3][0]);
}
END_TEST

Suite *test_suite(void) {
  test_without_context();
  Suite *suite = suite_create("lanes");
  TCase *tests = tcase_create("lanes");
  tcase_add_test(tests, exponentials_and_logarithms_are_accurate);
  tcase_add_loop_test(tests, a_sum_adds_strided_shares_in_order, 0, TEAM_SIZES);
  tcase_add_loop_test(tests, arg_max_takes_the_first_largest_and_keeps_a_nan, 0, TEAM_SIZES);
  tcase_add_loop_test(tests, lu_pivots_each_cell_and_keeps_its_bits, 0, TEAM_SIZES);
  suite_add_tcase(suite, tests);
  return suite;
}
