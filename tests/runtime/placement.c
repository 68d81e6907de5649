/* How ranks divide machines that are described, not real. */
#include "lib/runtime/placement.h"
#include "tests/support/test.h"

#include <starpu.h>
#include <stdio.h>
#include <weft/folder.h>

enum { MOST_RANKS = 8 };

/* Two sockets of four cores; core c has the CPUs 2c and 2c + 1. */
static weft_share divide(const weft_claim *claims, int count, int rank, char cpus[64]) {
  weft_share share = {.cpus = hwloc_bitmap_alloc()};
  ck_assert_int_eq(hwloc_topology_init(&share.topology), 0);
  ck_assert_int_eq(hwloc_topology_set_synthetic(share.topology, "package:2 core:4 pu:2"), 0);
  ck_assert_int_eq(hwloc_topology_load(share.topology), 0);
  weft_share_divide(claims, count, rank, &share);
  hwloc_bitmap_list_snprintf(cpus, 64, share.cpus);
  const weft_share result = share;
  weft_share_destroy(&share);
  return result;
}

typedef struct {
  unsigned long mask;
  const char *cpus;
  int threads;
  bool pinned, shares_cores;
} rank_case;

static const struct {
  int quota, threads;
  rank_case ranks[MOST_RANKS];
} cases[] = {
    {0, 0, {{0xffff, "0-15", 8, true, false}}},
    {0, 0, {{0xffff, "0-5", 3, true, false}, {0xffff, "6-11", 3, true, false}, {0xffff, "12-15", 2, true, false}}},
    /* bound to cores, to sockets in turn, and to the two threads of one core */
    {0, 0, {{0x3, "0-1", 1, true, false}, {0xc, "2-3", 1, true, false}}},
    {0, 0, {{0xff, "0-3", 2, true, false}, {0xff00, "8-15", 4, true, false}, {0xff, "4-7", 2, true, false}}},
    {0, 0, {{0x1, "0", 1, true, false}, {0x2, "1", 1, true, false}}},
    /* a mask with holes, and masks that overlap */
    {0, 0, {{0x4141, "0,6", 2, true, false}, {0x4141, "8,14", 2, true, false}}},
    {0, 0, {{0x00ff, "0-5", 3, true, false}, {0x0ff0, "6-11", 3, true, false}}},
    /* more ranks, or threads, than cores */
    {0, 0, {{0xf, "0-3", 1, false, true}, {0xf, "0-3", 1, false, true}, {0xf, "0-3", 1, false, true}}},
    {0, 3, {{0xf, "0-3", 3, false, true}}},
    {0, 2, {{0xffff, "0-15", 2, false, false}}},
    /* quotas */
    {3, 0, {{0xffff, "0-7", 2, false, false}, {0xffff, "8-15", 1, false, false}}},
    {1, 0, {{0xffff, "0-7", 1, false, true}, {0xffff, "8-15", 1, false, true}}},
};

START_TEST(cores)
{
  weft_claim claims[MOST_RANKS] = {0};
  int count = 0;
  for (; cases[_i].ranks[count].mask; count++)
    claims[count] = (weft_claim){
        .mask = {cases[_i].ranks[count].mask}, .quota = {cases[_i].quota, 1}, .threads = cases[_i].threads};
  for (int rank = 0; rank < count; rank++) {
    char cpus[64];
    const weft_share share = divide(claims, count, rank, cpus);
    const rank_case *expected = &cases[_i].ranks[rank];
    ck_assert_str_eq(cpus, expected->cpus);
    ck_assert_int_eq(share.threads, expected->threads);
    ck_assert_int_eq(share.pinned, expected->pinned);
    ck_assert_int_eq(share.shares_cores, expected->shares_cores);
  }
}
END_TEST

START_TEST(gpus)
{
  if (STARPU_MAXCUDADEVS < 2) test_skip("StarPU was built for fewer than two GPUs");
  static const struct {
    int gpus, ranks;
    bool same_gpus;
    int first[MOST_RANKS], count[MOST_RANKS], sharers[MOST_RANKS];
  } expected[] = {{4, 2, true, {0, 2}, {2, 2}, {1, 1}},
                  {3, 2, true, {0, 2}, {2, 1}, {1, 1}},
                  {2, 5, true, {0, 0, 0, 1, 1}, {1, 1, 1, 1, 1}, {3, 3, 3, 2, 2}},
                  {1, 2, false, {0, 0}, {1, 1}, {1, 1}}};
  weft_claim claims[MOST_RANKS];
  for (int r = 0; r < expected[_i].ranks; r++)
    claims[r] = (weft_claim){
        .mask = {0xffff}, .gpu_count = expected[_i].gpus, .gpu_set = expected[_i].same_gpus ? 9 : 1 + (uint64_t)r};
  for (int r = 0; r < expected[_i].ranks; r++) {
    char cpus[64];
    const weft_share share = divide(claims, expected[_i].ranks, r, cpus);
    ck_assert_int_eq(share.first_gpu, expected[_i].first[r]);
    ck_assert_int_eq(share.gpu_count, expected[_i].count[r]);
    ck_assert_int_eq(share.gpu_sharers, expected[_i].sharers[r]);
  }
}
END_TEST

static const char *write_file(const char *name, const char *text) {
  const char *path = test_scratch(name);
  FILE *file = fopen(path, "w");
  ck_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
  return path;
}

START_TEST(quotas)
{
  const char *root = test_scratch("groups");
  TEST_OK(weft_folder_make(test_scratch("groups/job/step")));
  TEST_OK(weft_folder_make(test_scratch("groups/cpu/old")));
  const char *unified = write_file("unified", "0::/job/step\n");
  write_file("groups/job/step/cpu.max", "max 100000\n");
  ck_assert_int_eq(weft_quota_read(unified, root).cores, 0);
  write_file("groups/job/cpu.max", "250000 100000\n");
  write_file("groups/cpu.max", "800000 100000\n");
  ck_assert_int_eq(weft_quota_read(unified, root).cores, 3);
  ck_assert_int_eq(weft_quota_read(write_file("container", "0::/not/visible\n"), root).cores, 8);
  const char *old = write_file("old", "5:cpuset:/job\n4:cpuacct,cpu:/old\n");
  write_file("groups/cpu/old/cpu.cfs_period_us", "50000\n");
  write_file("groups/cpu/old/cpu.cfs_quota_us", "-1\n");
  ck_assert_int_eq(weft_quota_read(old, root).cores, 0);
  write_file("groups/cpu/old/cpu.cfs_quota_us", "100000\n");
  ck_assert_int_eq(weft_quota_read(old, root).cores, 2);
}
END_TEST

Suite *test_suite(void) {
  test_without_context();
  Suite *suite = suite_create("placement");
  TCase *tests = tcase_create("placement");
  tcase_add_loop_test(tests, cores, 0, sizeof cases / sizeof *cases);
  tcase_add_loop_test(tests, gpus, 0, 4);
  tcase_add_test(tests, quotas);
  suite_add_tcase(suite, tests);
  return suite;
}
