/* Starting and stopping Weft, alone and within an application that runs StarPU itself. */
#include "lib/runtime/buffer.h"
#include "tests/linalg/fill.h"

#include <malloc.h>
#include <sched.h>
#include <starpu_mpi.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static weft_context *start(MPI_Comm comm, const weft_options *options) {
  weft_context *context = NULL;
  const weft_status status = weft_init(comm, options, &context);
  if (status == WEFT_ERROR_UNSUPPORTED) test_skip(weft_error_message());
  TEST_OK(status);
  return context;
}

static double one(weft_global i, int c) { return 1 + 0 * (double)(i + c); }

/* Sums ten ones from each rank. */
static void use(weft_context *context) {
  weft_layout *layout = NULL;
  weft_scalar *sum = NULL;
  TEST_OK(weft_layout_create_even(context, 10, &layout));
  TEST_OK(weft_scalar_create(context, 1, &sum));
  weft_vector *v = filled_vector(layout, 1, one);
  TEST_OK(weft_vector_sum(v, sum));
  double value = 0;
  TEST_OK(weft_scalar_get(sum, &value));
  ck_assert_double_eq(value, 10 * weft_rank_count(context));
  weft_vector_destroy(v);
  weft_scalar_destroy(sum);
  weft_layout_destroy(layout);
}

static MPI_Comm half_of_the_ranks(void) {
  int rank = 0;
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, 0, &half);
  return half;
}

START_TEST(contexts_coexist_and_repeat)
{
  MPI_Comm half = half_of_the_ranks();
  weft_context *contexts[2] = {start(_i ? half : MPI_COMM_WORLD, NULL),
                               start(_i ? MPI_COMM_WORLD : half, &(weft_options){.parts = 3})};
  ck_assert_int_eq(weft_part_count(contexts[1]), 3);
  use(contexts[0]);
  use(contexts[1]);
  TEST_OK(weft_finalize(contexts[0]));
  use(contexts[1]);
  TEST_OK(weft_finalize(contexts[1]));
  ck_assert(!starpu_is_initialized() && !getenv("STARPU_WORKERS_NOBIND"));
  MPI_Comm_free(&half);
}
END_TEST

static void add_one(void *buffers[], void *counter) {
  (void)buffers;
  ++*(int *)counter;
}

START_TEST(joins_an_application_and_leaves_it_running)
{
  TEST_OK(weft_finalize(start(MPI_COMM_WORLD, NULL)));
  struct starpu_conf conf;
  starpu_conf_init(&conf);
  conf.ncpus = 1;
  conf.sched_policy_name = "eager";
  conf.precedence_over_environment_variables = 1;
  conf.catch_signals = 0;
  setenv("STARPU_SILENT", "1", 1);
  ck_assert_int_eq(_i ? starpu_mpi_init_conf(NULL, NULL, 0, MPI_COMM_WORLD, &conf) : starpu_init(&conf), 0);
  MPI_Comm half = half_of_the_ranks();
  weft_context *context = start(half, NULL);
  weft_placement placement;
  weft_get_placement(context, &placement);
  ck_assert_str_eq(placement.scheduler, "eager");
  ck_assert_int_eq(placement.cpu_workers, 1);
  use(context);
  TEST_OK(weft_finalize(context));
  MPI_Comm_free(&half);

  int counter = 0;
  struct starpu_codelet codelet = {.cpu_funcs = {add_one}};
  ck_assert_int_eq(starpu_task_insert(&codelet, STARPU_CL_ARGS_NFREE, &counter, sizeof counter, 0), 0);
  starpu_task_wait_for_all();
  ck_assert_int_eq(counter, 1);
  if (_i)
    ck_assert(starpu_mpi_barrier(MPI_COMM_WORLD) == 0 && starpu_mpi_shutdown() == 0);
  else
    starpu_shutdown();
  ck_assert(!starpu_is_initialized());
}
END_TEST

static void note_mask(void *masks) {
  sched_getaffinity(0, sizeof(cpu_set_t), (cpu_set_t *)masks + starpu_worker_get_id());
}

/* Unless they must share, no two workers of the node can run on one CPU; and all stay within the rank's mask. */
START_TEST(workers_keep_to_their_cores)
{
  weft_context *context = start(MPI_COMM_WORLD, NULL);
  static cpu_set_t masks[STARPU_NMAXWORKERS];
  starpu_execute_on_each_worker(note_mask, masks, STARPU_CPU | STARPU_CUDA);
  cpu_set_t own;
  sched_getaffinity(0, sizeof own, &own);
  int users[CPU_SETSIZE] = {0};
  int workers = (int)starpu_worker_get_count();
  for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
    bool used = false;
    for (int w = 0; w < workers; w++) used |= CPU_ISSET(cpu, &masks[w]);
    ck_assert(!used || CPU_ISSET(cpu, &own));
    users[cpu] = used;
  }
  MPI_Allreduce(MPI_IN_PLACE, users, CPU_SETSIZE, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  weft_placement placement;
  weft_get_placement(context, &placement);
  for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) ck_assert(users[cpu] <= 1 || placement.shares_cores);
  TEST_OK(weft_finalize(context));
}
END_TEST

static long times_asleep(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_nvcsw;
}

/* Workers that spun would never give their cores up of their own will. */
START_TEST(idle_workers_sleep)
{
  weft_context *context = start(MPI_COMM_WORLD, NULL);
  use(context);
  const long before = times_asleep();
  int naps = 0;
  for (; naps < 100 && times_asleep() - before < naps + 50; naps++) usleep(100000);
  ck_assert_int_lt(naps, 100);
  use(context);
  TEST_OK(weft_finalize(context));
}
END_TEST

START_TEST(bad_settings_fail_on_all_ranks)
{
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  weft_context *context = NULL;
  const weft_options on_cpu = {.device = WEFT_DEVICE_CPU};
  TEST_FAILS(weft_init(MPI_COMM_WORLD, &(weft_options){.parts = rank ? 1 : -2}, &context), WEFT_ERROR_ARGUMENT,
             "-2 parts");
  const char *const settings[][3] = {{"WEFT_THREADS", "two", "\"two\""},
                                     {"WEFT_ISA", "neon", "\"neon\""},
                                     {"STARPU_PERF_MODEL_DIR", "/dev/null/x", "writable"}};
  for (int i = 0; i < 3; i++) {
    if (rank == 0) setenv(settings[i][0], settings[i][1], 1);
    TEST_FAILS(weft_init(MPI_COMM_WORLD, &on_cpu, &context), i < 2 ? WEFT_ERROR_ARGUMENT : WEFT_ERROR_OUTPUT,
               settings[i][2]);
    ck_assert(!context && !starpu_is_initialized());
    unsetenv(settings[i][0]);
  }
}
END_TEST

START_TEST(a_home_that_cannot_be_written_is_fine)
{
  setenv("XDG_CACHE_HOME", "/dev/null", 1);
  setenv("TMPDIR", test_scratch(""), 1);
  weft_context *context = start(MPI_COMM_WORLD, NULL);
  use(context);
  TEST_OK(weft_finalize(context));
}
END_TEST

/* The system would grant each of these buffers, since nothing touches them. */
START_TEST(memory_runs_out_with_a_message)
{
#ifdef __SANITIZE_ADDRESS__
  test_skip("the sanitizer touches its own record of each");
#endif
  enum { MOST = 8192 };
  static weft_buffer buffers[MOST];
  weft_context *context = start(MPI_COMM_WORLD, NULL);
  mallopt(M_PERTURB, 0);
  int counts[2] = {0, 0};
  for (int *count = counts; count < counts + 2; count++) {
    while (*count < MOST &&
           weft_buffer_create(context, WEFT_BUFFER_PLAIN, 1 << 20, 1 << 10, &buffers[*count]) == WEFT_OK)
      ++*count;
    ck_assert(*count < MOST && strstr(weft_error_message(), "memory"));
    for (int i = 0; i < *count; i++) weft_buffer_destroy(&buffers[i]);
  }
  ck_assert(counts[0] > 0 && abs(counts[1] - counts[0]) <= 1);
  use(context);
  TEST_OK(weft_finalize(context));
}
END_TEST

Suite *test_suite(void) {
  test_without_context();
  Suite *suite = suite_create("context");
  TCase *tests = tcase_create("context");
  tcase_add_loop_test(tests, contexts_coexist_and_repeat, 0, 2);
  tcase_add_loop_test(tests, joins_an_application_and_leaves_it_running, 0, 2);
  tcase_add_test(tests, workers_keep_to_their_cores);
  tcase_add_test(tests, idle_workers_sleep);
  tcase_add_test(tests, bad_settings_fail_on_all_ranks);
  tcase_add_test(tests, a_home_that_cannot_be_written_is_fine);
  tcase_add_test(tests, memory_runs_out_with_a_message);
  suite_add_tcase(suite, tests);
  return suite;
}
