/* An application's own tasks among Weft's, and what happens when they are late. */
#include "codelets/common/codelet.h"
#include "tests/comm/random_layout.h"
#include "tests/linalg/fill.h"

#include <fcntl.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <weft/graph.h>
#include <weft/operator.h>
#include <weft/task.h>

static double *array(void *buffers[], int i) { return weft_data(buffers, i); }

/* Each ghost of y gets the scalar times the ghost of x, and y's own entries get the part's number. */
static void spread(void *buffers[], void *part) {
  for (size_t i = 0; i < STARPU_VECTOR_GET_NX(buffers[2]); i++) array(buffers, 2)[i] = *(int *)part;
  for (size_t i = 0; i < STARPU_VECTOR_GET_NX(buffers[1]); i++)
    array(buffers, 3)[i] += *array(buffers, 4) * array(buffers, 1)[i];
}

static struct starpu_codelet spread_codelet = {.name = "spread",
                                               .cpu_funcs = {spread},
                                               .nbuffers = 5,
                                               .modes = {STARPU_R, STARPU_R, STARPU_W, STARPU_RW, STARPU_R}};

static double serial(weft_global i, int c) { return (double)(i + c); }

static const picture *pictured;
static double factor;

static double spread_value(weft_global i, int c) {
  double value = c;
  for (const pictured_part *part = pictured->parts; part < pictured->parts + pictured->part_count; part++) {
    if (i >= part->first && i < part->first + part->owned_count) value += part->part;
    for (int g = 0; g < part->ghost_count; g++) value += part->ghosts[g] == i ? factor * (double)i : 0;
  }
  return value;
}

static void skip_without_cpu_workers(void) {
  int workers = (int)starpu_cpu_worker_get_count();
  MPI_Allreduce(MPI_IN_PLACE, &workers, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  if (workers == 0) test_skip("a rank has no CPU worker");
}

START_TEST(maps_exchange_ghosts)
{
  skip_without_cpu_workers();
  picture p = picture_create(&(test_random){7 + (uint64_t)_i}, NAMED_BY_FIRST, 60);
  pictured = &p;
  weft_vector *x = filled_vector(p.layout, 1, serial);
  weft_vector *y = filled_vector(p.layout, 1, serial);
  weft_scalar *s = NULL;
  TEST_OK(weft_scalar_create(test_context(), 1, &s));
  TEST_OK(weft_halo_update(y)); /* ghosts that must not count */
  weft_map map = {
      .codelet = &spread_codelet,
      .vector_count = 2,
      .vectors = (weft_map_vector[]){{x, WEFT_READ, WEFT_GHOSTS_UPDATED}, {y, WEFT_WRITE, WEFT_GHOSTS_ACCUMULATED}},
      .scalar_count = 1,
      .scalars = &s,
      .arguments = (int[]){0, 1, 2, 3},
      .arguments_size = sizeof(int),
      .arguments_by_part = true,
      .fusable = _i == 2};
  weft_graph *graph = NULL;
  if (_i > 0) {
    TEST_OK(weft_graph_begin(test_context()));
    TEST_OK(weft_vector_map(&map));
    TEST_OK(weft_graph_end(test_context(), &graph));
  }
  for (int round = 1; round < 5; round++) {
    factor = round;
    TEST_OK(weft_scalar_set(s, &factor));
    TEST_OK(graph ? weft_graph_replay(graph) : weft_vector_map(&map));
    ck_assert_double_eq(distance_from(y, spread_value), 0);
  }
  map.scalar_count = 0;
  if (p.own_count > 0) TEST_FAILS(weft_vector_map(&map), WEFT_ERROR_ARGUMENT, "takes 5 buffers, but is given 4");
  weft_graph_destroy(graph);
  weft_scalar_destroy(s);
  weft_vector_destroy(x), weft_vector_destroy(y);
  picture_destroy(&p);
}
END_TEST

static void add_one(void *buffers[], void *arguments) {
  (void)arguments;
  for (size_t i = 0; i < STARPU_VECTOR_GET_NX(buffers[0]); i++) array(buffers, 0)[i] += 1;
}

static double doubled_and_raised(weft_global i, int c) { return 32 * serial(i, c) + 31; }

START_TEST(plain_starpu_tasks_fall_between_replays)
{
  skip_without_cpu_workers();
  static struct starpu_codelet codelet = {.cpu_funcs = {add_one}, .nbuffers = 1, .modes = {STARPU_RW}};
  weft_layout *layout = NULL;
  weft_graph *doubling = NULL;
  TEST_OK(weft_layout_create_even(test_context(), 100000, &layout));
  weft_vector *x = filled_vector(layout, 1, serial);
  TEST_OK(weft_graph_begin(test_context()));
  TEST_OK(weft_vector_combine(1, x, 1, x, x));
  TEST_OK(weft_graph_end(test_context(), &doubling));
  for (int round = 0; round < 5; round++) {
    TEST_OK(weft_graph_replay(doubling));
    for (int p = 0; p < weft_layout_part_count(layout); p++) {
      starpu_data_handle_t owned = NULL;
      TEST_OK(weft_vector_get_handles(x, p, &owned, NULL, NULL));
      ck_assert_int_eq(starpu_task_insert(&codelet, STARPU_RW, owned, 0), 0);
    }
  }
  ck_assert_double_eq(distance_from(x, doubled_and_raised), 0);
  weft_graph_destroy(doubling);
  weft_vector_destroy(x);
  weft_layout_destroy(layout);
}
END_TEST

static atomic_int handshake; /* 1 once the task runs, 2 once the host has answered, -1 if it never did */

static void await_host(void *buffers[], void *arguments) {
  (void)buffers, (void)arguments;
  atomic_compare_exchange_strong(&handshake, &(int){0}, 1);
  for (int i = 0; i < 5000 && handshake == 1; i++) usleep(1000);
  atomic_compare_exchange_strong(&handshake, &(int){1}, -1);
}

/* A codelet that is not fusable stays a StarPU task in a replay, and holds StarPU's lock on its data while it runs. */
START_TEST(submitting_does_not_wait_for_a_replay)
{
  skip_without_cpu_workers();
  static struct starpu_codelet codelet = {.cpu_funcs = {await_host}, .nbuffers = STARPU_VARIABLE_NBUFFERS};
  weft_layout *layout = NULL;
  weft_graph *graph = NULL;
  TEST_OK(weft_layout_create_even(test_context(), 100, &layout));
  weft_vector *x = filled_vector(layout, 1, serial), *y = filled_vector(layout, 1, serial);
  TEST_OK(weft_graph_begin(test_context()));
  TEST_OK(weft_vector_map(&(weft_map){&codelet, 1, &(weft_map_vector){x, _i ? WEFT_READ : WEFT_READ_WRITE}}));
  TEST_OK(weft_graph_end(test_context(), &graph));
  for (int round = 0; round < 100; round++) {
    TEST_OK(weft_wait(test_context()));
    handshake = 0;
    TEST_OK(weft_graph_replay(graph));
    while (handshake == 0) usleep(100);
    TEST_OK(weft_vector_combine(1, x, 1, y, y));
    const int found = atomic_exchange(&handshake, 2);
    ck_assert_int_eq(found, 1);
  }
  weft_graph_destroy(graph);
  weft_vector_destroy(y);
  weft_vector_destroy(x);
  weft_layout_destroy(layout);
}
END_TEST

static void dawdle(void *buffers[], void *arguments) {
  (void)buffers;
  usleep(50000);
  ++**(atomic_int **)arguments;
}

static atomic_int dawdled;

static weft_status apply_slowly(void *unused, weft_vector *x, weft_vector *y) {
  (void)unused, (void)x;
  static struct starpu_codelet codelet = {.cpu_funcs = {dawdle}, .nbuffers = 1, .modes = {STARPU_RW}};
  return weft_vector_map(&(weft_map){&codelet, 1, &(weft_map_vector){y, WEFT_READ_WRITE, WEFT_GHOSTS_UNUSED},
                                     .arguments = (const void *)&(atomic_int *){&dawdled},
                                     .arguments_size = sizeof(atomic_int *)});
}

static void expect_both_parts_done(void *unused) {
  (void)unused;
  ck_assert_int_eq(dawdled, 2);
}

/* Freed memory is overwritten, so that a task which still read it would crash. */
START_TEST(destroying_waits_for_tasks_in_flight)
{
  skip_without_cpu_workers();
  mallopt(M_PERTURB, 165);
  const int rank = weft_rank(test_context());
  const weft_located_part parts[] = {{5, 1, &(weft_location){rank, 1, 2}}, {5, 1, &(weft_location){rank, 0, 3}}};
  weft_layout *layout = NULL;
  weft_operator *op = NULL;
  TEST_OK(weft_layout_create_located(test_context(), 2, parts, &layout));
  TEST_OK(weft_operator_create(
      layout, &(weft_operator_methods){.apply = apply_slowly, .destroy = expect_both_parts_done}, NULL, &op));
  weft_vector *x = filled_vector(layout, 1, NULL), *y = filled_vector(layout, 1, NULL);
  TEST_OK(weft_operator_apply(op, x, y));
  weft_operator_destroy(op);
  TEST_OK(apply_slowly(NULL, x, y));
  TEST_OK(weft_halo_update(y));
  weft_vector_destroy(y);
  ck_assert_int_eq(dawdled, 4);
  weft_vector_destroy(x);
  weft_layout_destroy(layout);
  mallopt(M_PERTURB, 0);
}
END_TEST

static int refuse(unsigned worker, struct starpu_task *task, unsigned implementation) {
  (void)worker, (void)task, (void)implementation;
  return 0;
}

START_TEST(a_codelet_that_refuses_its_worker_fails_the_replay)
{
  skip_without_cpu_workers();
  static struct starpu_codelet codelet = {
      .name = "picky", .can_execute = refuse, .cpu_funcs = {add_one}, .nbuffers = 1, .modes = {STARPU_RW}};
  weft_layout *layout = NULL;
  weft_graph *graph = NULL;
  TEST_OK(weft_layout_create_even(test_context(), 10, &layout));
  weft_vector *x = filled_vector(layout, 1, NULL);
  TEST_OK(weft_graph_begin(test_context()));
  const weft_map map = {&codelet, 1, &(weft_map_vector){x, WEFT_READ_WRITE, WEFT_GHOSTS_UNUSED}, .fusable = true};
  for (int i = 0; i < 1000; i++) TEST_OK(weft_vector_combine(0.5, x, 0.5, x, x));
  TEST_OK(weft_vector_map(&map));
  TEST_OK(weft_graph_end(test_context(), &graph));
  TEST_OK(weft_wait(test_context()));
  TEST_OK(weft_graph_replay(graph));
  TEST_FAILS(weft_vector_map(&map), WEFT_ERROR_RUNTIME, "no worker can run the codelet picky");
  TEST_FAILS(weft_wait(test_context()), WEFT_ERROR_RUNTIME, "no worker can run the codelet picky");
  weft_graph_destroy(graph);
  weft_vector_destroy(x);
  weft_layout_destroy(layout);
}
END_TEST

/* More tasks than submission runs ahead by wait for a part that this thread holds. */
START_TEST(throttling_never_deadlocks_and_futures_can_be_tested)
{
  weft_layout *layout = NULL;
  weft_scalar *sum = NULL;
  TEST_OK(weft_layout_create_located(test_context(), 1, &(weft_located_part){.owned_count = 1}, &layout));
  TEST_OK(weft_scalar_create(test_context(), 1, &sum));
  weft_vector *x = filled_vector(layout, 1, NULL);
  weft_vector *y = filled_vector(layout, 1, NULL);
  double *held = NULL;
  TEST_OK(weft_vector_acquire(x, 0, WEFT_WRITE, &held, NULL));
  for (int i = 0; i < 6000; i++) TEST_OK(weft_vector_combine(1, x, 1, y, y));
  TEST_OK(weft_vector_sum(y, sum));
  bool ready = true;
  TEST_OK(weft_scalar_test(sum, &ready));
  ck_assert(!ready);
  *held = 2;
  weft_vector_release(x, 0);
  while (!ready && usleep(1000) == 0) TEST_OK(weft_scalar_test(sum, &ready));
  double value = 0;
  TEST_OK(weft_scalar_get(sum, &value));
  ck_assert_double_eq(value, 12000 * weft_rank_count(test_context()));
  weft_scalar_destroy(sum);
  weft_vector_destroy(x), weft_vector_destroy(y);
  weft_layout_destroy(layout);
}
END_TEST

static bool file_comes_to_hold(const char *path, const char *words, weft_context *to_ask) {
  char text[4096] = "";
  for (int tries = 0; tries < 300 && !strstr(text, words); tries++) {
    weft_report_stall(to_ask);
    usleep(100000);
    FILE *file = fopen(path, "r");
    text[file ? fread(text, 1, sizeof text - 1, file) : 0] = '\0';
    if (file) (void)fclose(file);
  }
  return strstr(text, words);
}

/* Rank 1 joins a reduction only once rank 0 has reported that it waits for it: first on request, then by itself. */
START_TEST(stalls_are_reported)
{
  if (weft_rank_count(test_context()) != 2) test_skip("needs two ranks");
  weft_context *context = NULL;
  weft_layout *layout = NULL;
  weft_scalar *sum = NULL;
  TEST_OK(weft_init(MPI_COMM_WORLD, &(weft_options){.stall_seconds = _i}, &context));
  TEST_OK(weft_layout_create_even(context, 5, &layout));
  TEST_OK(weft_scalar_create(context, 1, &sum));
  weft_vector *x = filled_vector(layout, 1, serial);
  const char *log = test_scratch(_i ? "timed" : "asked");
  const int standard_error = dup(STDERR_FILENO);
  const char *words = "rank 0: task receive waits for a reduction message from rank 1 (72 bytes";
  if (weft_rank(context) == 0) {
    const int file = open(log, O_WRONLY | O_CREAT, 0600);
    dup2(file, STDERR_FILENO);
    close(file);
    TEST_OK(weft_vector_sum(x, sum));
  }
  const bool reported = file_comes_to_hold(log, words, _i || weft_rank(context) ? NULL : context);
  if (weft_rank(context) == 1) TEST_OK(weft_vector_sum(x, sum));
  weft_scalar_destroy(sum);
  weft_vector_destroy(x);
  weft_layout_destroy(layout);
  TEST_OK(weft_finalize(context));
  dup2(standard_error, STDERR_FILENO);
  close(standard_error);
  ck_assert(reported);
}
END_TEST

static double three(weft_global i, int c) { return 3 + 0 * (double)(i + c); }

/* More than StarPU has room for in a codelet, and all the same. */
START_TEST(a_task_can_list_a_vector_many_times)
{
  skip_without_cpu_workers();
  static struct starpu_codelet codelet = {.cpu_funcs = {add_one}, .nbuffers = STARPU_VARIABLE_NBUFFERS};
  weft_layout *layout = NULL;
  TEST_OK(weft_layout_create_even(test_context(), 100, &layout));
  weft_vector *x = filled_vector(layout, 1, NULL);
  weft_map_vector uses[100];
  for (int i = 0; i < 100; i++) uses[i] = (weft_map_vector){x, i ? WEFT_READ : WEFT_WRITE, WEFT_GHOSTS_UNUSED};
  TEST_FAILS(weft_vector_map(&(weft_map){&codelet, 100, uses}), WEFT_ERROR_ARGUMENT, "WEFT_READ_WRITE");
  uses[0].access = WEFT_READ_WRITE;
  for (int i = 0; i < 3; i++) {
    TEST_OK(weft_vector_map(&(weft_map){&codelet, 100, uses}));
    TEST_OK(weft_wait(test_context()));
  }
  ck_assert_double_eq(distance_from(x, three), 0);
  weft_vector_destroy(x);
  weft_layout_destroy(layout);
}
END_TEST

static void launch_nothing(void *buffers[], void *arguments) {
  (void)buffers, (void)arguments;
#ifdef WEFT_HAVE_CUDA
  cudaLaunchKernel(NULL, (dim3){1, 1, 1}, (dim3){1, 1, 1}, NULL, 0, starpu_cuda_get_local_stream());
#endif
}

/* Directly, and then in a replay: before its capture, during it and after it. */
START_TEST(a_kernel_that_does_not_start_is_an_error)
{
  static struct starpu_codelet codelet = {
      .cuda_funcs = {launch_nothing}, .cuda_flags = {STARPU_CUDA_ASYNC}, .nbuffers = 1, .modes = {STARPU_RW}};
  if (starpu_cuda_worker_get_count() == 0) test_skip("no GPU");
  weft_layout *layout = NULL;
  weft_graph *graph = NULL;
  TEST_OK(weft_layout_create_even(test_context(), 10, &layout));
  weft_vector *x = filled_vector(layout, 1, NULL);
  const weft_map map = {&codelet, 1, &(weft_map_vector){x, WEFT_READ_WRITE, WEFT_GHOSTS_UNUSED}, .fusable = true};
  TEST_OK(weft_graph_begin(test_context()));
  TEST_OK(weft_vector_map(&map));
  TEST_OK(weft_graph_end(test_context(), &graph));
  for (int i = 0; i < 4; i++) {
    TEST_OK(i ? weft_graph_replay(graph) : weft_vector_map(&map));
    TEST_FAILS(weft_wait(test_context()), WEFT_ERROR_RUNTIME, "did not start");
  }
  weft_graph_destroy(graph);
  weft_vector_destroy(x);
  weft_layout_destroy(layout);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("application");
  TCase *tests = tcase_create("application");
  tcase_add_loop_test(tests, maps_exchange_ghosts, 0, 3);
  tcase_add_test(tests, a_codelet_that_refuses_its_worker_fails_the_replay); /* while no handle is known */
  tcase_add_loop_test(tests, submitting_does_not_wait_for_a_replay, 0, 2);   /* likewise */
  tcase_add_test(tests, plain_starpu_tasks_fall_between_replays);
  tcase_add_test(tests, destroying_waits_for_tasks_in_flight);
  tcase_add_test(tests, a_task_can_list_a_vector_many_times);
  tcase_add_test(tests, a_kernel_that_does_not_start_is_an_error);
  tcase_add_test(tests, throttling_never_deadlocks_and_futures_can_be_tested);
  tcase_add_loop_test(tests, stalls_are_reported, 0, 2);
  suite_add_tcase(suite, tests);
  return suite;
}
