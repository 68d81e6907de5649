/* Long runs hold no more than short ones. With WEFT_LONG_RUN=25 there are 100,000 steps. */
#include "tests/fem/support.h"
#include "tests/support/footprint.h"

#include <weft/task.h>

typedef struct {
  fixture f;
  weft_operator *op;
  weft_solver *solver;
  weft_vector *u, *v;
  weft_scalar *sum;
  weft_region *region;
  weft_collective *total;
  weft_graph *graph;
} workload;

static void do_nothing(void *buffers[], void *arguments) { (void)buffers, (void)arguments; }

/* The map stays a StarPU task in a replay, and has more buffers than fit in one. */
static void submit_step(const workload *w) {
  static struct starpu_codelet codelet = {.cpu_funcs = {do_nothing},
                                          .cuda_funcs = {do_nothing},
                                          .cuda_flags = {STARPU_CUDA_ASYNC},
                                          .nbuffers = STARPU_VARIABLE_NBUFFERS};
  weft_map_vector uses[STARPU_NMAXBUFS + 1];
  for (int i = 0; i <= STARPU_NMAXBUFS; i++) uses[i] = (weft_map_vector){w->u, WEFT_READ};
  TEST_OK(weft_vector_map(&(weft_map){&codelet, STARPU_NMAXBUFS + 1, uses}));
  TEST_OK(weft_solver_solve(w->solver, w->u, w->v, NULL));
  TEST_OK(weft_halo_update(w->v));
  TEST_OK(weft_vector_dot(w->u, w->v, w->sum));
  TEST_OK(weft_collective_run(w->total));
}

static workload workload_create(int seed) {
  weft_context *context = test_context();
  const weft_box box = unit_box(2, 3);
  weft_mesh *mesh = NULL;
  TEST_OK(weft_mesh_create_box(context, &box, &mesh));
  adapt_at_random(&mesh, 1, (uint64_t)seed);
  workload w = {fixture_on_mesh(mesh, 2)};
  TEST_OK(weft_form_create_operator(w.f.space, &(weft_form){.mass = 1, .diffusion = 1e-4}, &w.op));
  TEST_OK(weft_solver_create(w.op, 1, &(weft_solver_options){.relative_tolerance = 0.5}, &w.solver));
  w.u = make_noise(w.f.space, 1, 1);
  w.v = make_noise(w.f.space, 1, 2);
  TEST_OK(weft_scalar_create(context, 1, &w.sum));
  TEST_OK(weft_region_create(context, &(weft_region_options){.bytes = 80}, &w.region));
  TEST_OK(weft_allreduce_create(context, MPI_COMM_WORLD, w.region, w.region, 10, WEFT_DOUBLE, WEFT_MAX, &w.total));
  TEST_OK(weft_graph_begin(context));
  submit_step(&w);
  TEST_OK(weft_graph_end(context, &w.graph));
  return w;
}

static void workload_destroy(workload *w) {
  weft_graph_destroy(w->graph);
  weft_collective_destroy(w->total);
  weft_region_destroy(w->region);
  weft_scalar_destroy(w->sum);
  weft_solver_destroy(w->solver);
  weft_operator_destroy(w->op);
  weft_vector_destroy(w->u);
  weft_vector_destroy(w->v);
  fixture_destroy(&w->f);
}

static void step(int number, void *data) {
  const workload *w = data;
  if (number % 4 == 0)
    submit_step(w);
  else
    TEST_OK(weft_graph_replay(w->graph));
  double sum = 1;
  if (number % 10 == 0) TEST_OK(weft_scalar_get(w->sum, &sum));
  ck_assert_double_gt(sum, 0);
}

START_TEST(steps)
{
  workload w = workload_create(1);
  test_stays_flat(test_run_length(4000), step, &w);
  workload_destroy(&w);
}
END_TEST

static void read_on_host(int number, void *data) {
  const workload *w = data;
  double sum = number, *unchanged = NULL;
  TEST_OK(weft_graph_replay(w->graph));
  TEST_OK(weft_scalar_get(w->sum, &sum));
  TEST_OK(weft_vector_acquire(w->u, 0, WEFT_READ, &unchanged, NULL));
  weft_vector_release(w->u, 0);
}

static void read_in_a_task(int number, void *data) {
  const workload *w = data;
  TEST_OK(weft_graph_replay(w->graph));
  TEST_OK(weft_vector_add_scaled(number % 2 ? 1 : -1, w->sum, w->u, w->v));
  TEST_OK(weft_wait(test_context()));
}

/* StarPU sees the readers, and of the replays that write only those with gates. */
START_TEST(reading_what_replays_write)
{
  workload w = workload_create(1);
  weft_graph_destroy(w.graph);
  TEST_OK(weft_graph_begin(test_context()));
  TEST_OK(weft_vector_sum(w.u, w.sum));
  TEST_OK(weft_graph_end(test_context(), &w.graph));
  test_stays_flat(test_run_length(8000), _i ? read_in_a_task : read_on_host, &w);
  workload_destroy(&w);
}
END_TEST

static void remake(int number, void *unused) {
  (void)unused;
  workload w = workload_create(number);
  for (int i = 0; i < 4; i++) step(i, &w);
  workload_destroy(&w);
}

START_TEST(remaking_everything)
{ test_stays_flat(test_run_length(40), remake, NULL); }
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("endurance");
  TCase *tests = tcase_create("endurance");
  tcase_add_test(tests, steps);
  tcase_add_loop_test(tests, reading_what_replays_write, 0, 2);
  tcase_add_test(tests, remaking_everything);
  suite_add_tcase(suite, tests);
  return suite;
}
