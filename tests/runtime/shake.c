/* The task graph under StarPU's random scheduler, with random priorities and late messages: no hang, the same bits.
 * The linker puts the functions below in the way of the real ones. WEFT_SHAKE_SEEDS sets the number of runs. */
#include "lib/runtime/pending.h"
#include "lib/runtime/runner.h"
#include "tests/fem/support.h"
#include "tests/support/wrap.h"

#include <math.h>
#include <starpu.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static atomic_uint_fast64_t shaking; /* the generator's state; 0 leaves everything alone */

static int64_t chance(int64_t count) {
  return shaking ? test_random_integer(&(test_random){atomic_fetch_add(&shaking, 1)}, 1, count) : 0;
}

static void dawdle(int64_t one_in) {
  if (chance(one_in) == 1) nanosleep(&(struct timespec){.tv_nsec = chance(200000)}, NULL);
}

WRAPPED(int, starpu_task_submit, struct starpu_task *task) {
  if (shaking) task->priority = (int)chance(3) - 1;
  dawdle(50);
  return real_starpu_task_submit(task);
}

WRAPPED(void, weft_runner_post, int worker, weft_job *job) {
  if (shaking) job->urgency = chance(1000);
  dawdle(200);
  real_weft_runner_post(worker, job);
}

WRAPPED(void, weft_pending_hold, weft_pending *pending) {
  dawdle(20);
  real_weft_pending_hold(pending);
}

WRAPPED(bool, weft_pending_poll, int worker) { return chance(4) <= 1 && real_weft_pending_poll(worker); }

WRAPPED(int, MPI_Test, MPI_Request *request, int *done, MPI_Status *status) {
  *done = 0;
  return chance(4) <= 1 ? real_MPI_Test(request, done, status) : MPI_SUCCESS;
}

enum { COLUMNS = 3, SHARE = 200 };

typedef struct {
  fixture f;
  weft_operator *op;
  weft_solver *solver;
  weft_vector *start, *u, *v, *w;
  weft_scalar *sums;
  weft_graph *step;
  weft_region *regions[2];
  weft_collective *exchange, *total;
} workload;

static void submit_step(const workload *w) {
  TEST_OK(weft_operator_apply(w->op, w->u, w->w));
  TEST_OK(weft_collective_run(w->exchange));
  TEST_OK(weft_halo_update(w->u));
  TEST_OK(weft_halo_accumulate(w->u));
  TEST_OK(weft_solver_solve(w->solver, w->u, w->v, NULL));
  TEST_OK(weft_vector_dot(w->v, w->w, w->sums));
  TEST_OK(weft_collective_run(w->total));
  TEST_OK(weft_vector_add_scaled(1e-4, w->sums, w->w, w->u));
}

static workload workload_create(weft_context *context) {
  workload w = {0};
  const weft_box box = unit_box(2, 5);
  weft_mesh *mesh = NULL;
  TEST_OK(weft_mesh_create_box(context, &box, &mesh));
  adapt_at_random(&mesh, 1, 3);
  w.f = fixture_on_mesh(mesh, 2);
  TEST_OK(weft_form_create_operator(w.f.space, &(weft_form){.mass = 1, .diffusion = 1e-4}, &w.op));
  TEST_OK(weft_solver_create(w.op, COLUMNS, &(weft_solver_options){.relative_tolerance = 1e-2}, &w.solver));
  weft_vector **vectors[] = {&w.start, &w.u, &w.v, &w.w};
  for (int i = 0; i < 4; i++) *vectors[i] = make_noise(w.f.space, COLUMNS, 1);
  TEST_OK(weft_scalar_create(context, COLUMNS, &w.sums));
  const int count = SHARE * weft_rank_count(context);
  const weft_region_options region = {.bytes = sizeof(double) * (size_t)count, .device = WEFT_DEVICE_CPU};
  for (int i = 0; i < 2; i++) TEST_OK(weft_region_create(context, &region, &w.regions[i]));
  const weft_shares send = {w.regions[0], MPI_DOUBLE, SHARE, NULL, NULL};
  const weft_shares receive = {w.regions[1], MPI_DOUBLE, SHARE, NULL, NULL};
  TEST_OK(weft_alltoall_create(context, MPI_COMM_WORLD, &send, &receive, WEFT_ALLTOALL_AUTO, &w.exchange));
  TEST_OK(weft_scan_create(context, MPI_COMM_WORLD, w.regions[1], w.regions[0], count, WEFT_DOUBLE, false, &w.total));
  TEST_OK(weft_graph_begin(context));
  submit_step(&w);
  TEST_OK(weft_graph_end(context, &w.step));
  return w;
}

static void workload_destroy(workload *w) {
  weft_graph_destroy(w->step);
  weft_collective_destroy(w->exchange);
  weft_collective_destroy(w->total);
  for (int i = 0; i < 2; i++) weft_region_destroy(w->regions[i]);
  weft_scalar_destroy(w->sums);
  weft_solver_destroy(w->solver);
  weft_operator_destroy(w->op);
  weft_vector *vectors[] = {w->start, w->u, w->v, w->w};
  for (int i = 0; i < 4; i++) weft_vector_destroy(vectors[i]);
  fixture_destroy(&w->f);
}

/* Three steps, of which the seed's bits say which are replayed. Gives sums that any changed bit is likely to change. */
static void run_steps(weft_context *context, const workload *w, int seed, double results[COLUMNS + 1]) {
  const int count = SHARE * weft_rank_count(context);
  double *values = NULL;
  TEST_OK(weft_region_acquire(w->regions[0], WEFT_WRITE, (void **)&values));
  for (int i = 0; i < count; i++) values[i] = sin(i + 0.1 * weft_rank(context));
  weft_region_release(w->regions[0]);
  TEST_OK(weft_vector_copy(w->start, w->u));
  for (int step = 0; step < 3; step++) {
    if (seed >> step & 1)
      TEST_OK(weft_graph_replay(w->step));
    else
      submit_step(w);
  }
  TEST_OK(weft_vector_dot(w->u, w->start, w->sums));
  TEST_OK(weft_scalar_get(w->sums, results));
  TEST_OK(weft_region_acquire(w->regions[0], WEFT_READ, (void **)&values));
  results[COLUMNS] = 0;
  for (int i = 0; i < count; i++) results[COLUMNS] += (i + 1) * values[i];
  weft_region_release(w->regions[0]);
  TEST_OK(weft_wait(context));
}

static int seed_count(void) {
  const char *asked = getenv("WEFT_SHAKE_SEEDS");
  return asked ? (int)strtol(asked, NULL, 10) : 32;
}

static void shake(const weft_context *context, int seed) {
  shaking = (uint64_t)(seed + 1) << 40 | (uint64_t)weft_rank(context) << 32;
}

static weft_context *start(bool through_mpi) {
  setenv("STARPU_SCHED", "random", 1);
  const weft_options options = {.threads = 2, .parts = 3, .shared_memory = through_mpi ? WEFT_OFF : WEFT_ON};
  weft_context *context = NULL;
  TEST_OK(weft_init(MPI_COMM_WORLD, &options, &context));
  return context;
}

/* Half of the seeds go through shared memory, and half through MPI. */
START_TEST(any_order_keeps_the_bits)
{
  const int seeds = seed_count() / 2;
  weft_context *context = start(_i);
  workload w = workload_create(context);
  double calm[COLUMNS + 1], shaken[COLUMNS + 1];
  run_steps(context, &w, 0, calm);
  for (int i = 0; i <= COLUMNS; i++) ck_assert(isfinite(calm[i]) && calm[i] != 0);
  for (int seed = _i * seeds; seed < (_i + 1) * seeds; seed++) {
    shake(context, seed);
    run_steps(context, &w, seed, shaken);
    for (int i = 0; i <= COLUMNS; i++) ck_assert_msg(shaken[i] == calm[i], "seed %d changes result %d", seed, i);
  }
  workload_destroy(&w);
  TEST_OK(weft_finalize(context));
  shaking = 0;
}
END_TEST

#ifdef WEFT_HAVE_YAML
enum { FLAME_RESULTS = 4 };

static void run_flame(weft_context *context, const weft_case *setup, double results[FLAME_RESULTS]) {
  weft_flame *flame = NULL;
  weft_flame_summary summary;
  TEST_OK(weft_flame_create(context, setup, &flame));
  for (int step = 0; step < 2; step++) TEST_OK(weft_flame_step(flame, setup->end_time));
  TEST_OK(weft_flame_summarise(flame, &summary));
  const double all[FLAME_RESULTS] = {summary.time, summary.enthalpy, summary.max_temperature, summary.heat_release};
  memcpy(results, all, sizeof all);
  weft_flame_destroy(flame);
}

START_TEST(a_flame_keeps_its_bits)
{
  weft_context *context = start(_i);
  weft_case *setup = NULL;
  TEST_OK(weft_case_read(context, test_source("tests/flame/sparks.yaml"), &setup));
  double calm[FLAME_RESULTS], shaken[FLAME_RESULTS];
  run_flame(context, setup, calm);
  for (int seed = _i; seed < seed_count() / 16; seed += 2) {
    shake(context, seed);
    run_flame(context, setup, shaken);
    for (int i = 0; i < FLAME_RESULTS; i++) ck_assert_msg(shaken[i] == calm[i], "seed %d changes result %d", seed, i);
  }
  weft_case_destroy(setup);
  TEST_OK(weft_finalize(context));
  shaking = 0;
}
END_TEST
#endif

Suite *test_suite(void) {
  test_without_context();
  Suite *suite = suite_create("shake");
  TCase *tests = tcase_create("shake");
  tcase_add_loop_test(tests, any_order_keeps_the_bits, 0, 2);
  suite_add_tcase(suite, tests);
#ifdef WEFT_HAVE_YAML
  tests = tcase_create("flame");
  tcase_add_loop_test(tests, a_flame_keeps_its_bits, 0, 2);
  suite_add_tcase(suite, tests);
#endif
  return suite;
}
