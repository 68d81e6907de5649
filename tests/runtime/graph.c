/* Replays against the same calls made directly, bit for bit. */
#include "lib/runtime/context.h"
#include "lib/runtime/graph_parts.h"
#include "lib/runtime/loop.h"
#include "tests/comm/random_layout.h"
#include "tests/linalg/fill.h"

#include <string.h>
#include <weft/solver.h>
#include <weft/task.h>

enum { VECTORS = 4, SCALARS = 2, BLOCK = 3 };

typedef struct {
  weft_vector *vectors[VECTORS];
  weft_scalar *scalars[SCALARS];
} workspace;

static double wave(weft_global i, int c) { return sin((double)(i * BLOCK + c)); }

static workspace workspace_create(weft_layout *layout) {
  workspace w;
  for (int v = 0; v < VECTORS; v++) w.vectors[v] = filled_vector(layout, BLOCK, wave);
  for (int s = 0; s < SCALARS; s++) TEST_OK(weft_scalar_create(test_context(), BLOCK, &w.scalars[s]));
  return w;
}

static void workspace_destroy(workspace *w) {
  for (int v = 0; v < VECTORS; v++) weft_vector_destroy(w->vectors[v]);
  for (int s = 0; s < SCALARS; s++) weft_scalar_destroy(w->scalars[s]);
}

static void assert_same_vectors(weft_vector *a, weft_vector *b) {
  const weft_layout *layout = weft_vector_layout(a);
  for (int p = 0; p < weft_layout_part_count(layout); p++) {
    const weft_layout_part *part = weft_layout_get_part(layout, p);
    double *x[2], *y[2];
    TEST_OK(weft_vector_acquire(a, p, WEFT_READ, &x[0], &x[1]));
    TEST_OK(weft_vector_acquire(b, p, WEFT_READ, &y[0], &y[1]));
    ck_assert(memcmp(x[0], y[0], sizeof(double) * BLOCK * (size_t)part->owned_count) == 0);
    ck_assert(memcmp(x[1], y[1], sizeof(double) * BLOCK * (size_t)part->ghost_count) == 0);
    for (int i = 0; i < part->owned_count * BLOCK; i++) ck_assert(isfinite(x[0][i]));
    weft_vector_release(a, p);
    weft_vector_release(b, p);
  }
}

static void call_at_random(const workspace *w, uint64_t seed, int count) {
  test_random random = {seed};
  for (int i = 0; i < count; i++) {
    weft_vector *x = w->vectors[test_random_integer(&random, 0, VECTORS - 1)];
    weft_vector *y = w->vectors[test_random_integer(&random, 0, VECTORS - 1)];
    weft_scalar *s = w->scalars[test_random_integer(&random, 0, SCALARS - 1)];
    const int64_t call = test_random_integer(&random, 0, 6);
    if (call == 0) TEST_OK(weft_halo_update(x));
    if (call == 1) TEST_OK(weft_halo_accumulate(x));
    if (call == 2) TEST_OK(weft_vector_sum(x, s));
    if (call == 3) TEST_OK(weft_vector_add_scaled(1e-5, s, x, y));
    if (call == 4) TEST_OK(weft_vector_max(x, s));
    if (call >= 5)
      TEST_OK(weft_vector_combine(0.3, x, -0.6, y, w->vectors[test_random_integer(&random, 0, VECTORS - 1)]));
  }
}

/* The outer graph holds the inner one twice. Replays run back to back, and between other calls. */
START_TEST(replays_keep_the_bits)
{
  weft_context *context = test_context();
  const uint64_t seed = 10 * (uint64_t)_i;
  picture p = picture_create(&(test_random){seed}, NAMED_BY_FIRST, _i % 2 ? 50 : 3000);
  workspace direct = workspace_create(p.layout);
  workspace replayed = workspace_create(p.layout);
  weft_graph *inner = NULL;
  weft_graph *outer = NULL;
  TEST_OK(weft_graph_begin(context));
  call_at_random(&replayed, seed + 1, 1 + _i);
  TEST_OK(weft_graph_end(context, &inner));
  TEST_OK(weft_graph_begin(context));
  TEST_OK(weft_graph_replay(inner));
  call_at_random(&replayed, seed + 2, 12);
  TEST_OK(weft_graph_replay(inner));
  TEST_OK(weft_graph_end(context, &outer));
  for (int round = 0; round < 3; round++) {
    const double numbers[BLOCK] = {round, 100, -7};
    TEST_OK(weft_scalar_set(direct.scalars[0], numbers));
    TEST_OK(weft_scalar_set(replayed.scalars[0], numbers));
    for (int i = 0; i < 4; i++) {
      call_at_random(&direct, seed + 1, 1 + _i);
      call_at_random(&direct, seed + 2, 12);
      call_at_random(&direct, seed + 1, 1 + _i);
    }
    call_at_random(&direct, seed + 3, 2);
    for (int i = 0; i < 4; i++) TEST_OK(weft_graph_replay(outer));
    call_at_random(&replayed, seed + 3, 2);
    if (!inner) continue;
    call_at_random(&direct, seed + 1, 1 + _i);
    TEST_OK(weft_graph_replay(inner));
    weft_graph_destroy(inner);
    inner = NULL;
  }
  for (int v = 0; v < VECTORS; v++) assert_same_vectors(direct.vectors[v], replayed.vectors[v]);
  TEST_OK(weft_graph_replay(outer));
  workspace_destroy(&replayed); /* with the replay in flight */
  weft_graph_destroy(outer);
  workspace_destroy(&direct);
  picture_destroy(&p);
}
END_TEST

static void halve(void *buffers[], void *arguments) {
  (void)arguments;
  if (STARPU_VECTOR_GET_NX(buffers[0]) > 0) *(double *)weft_data(buffers, 0) /= 2;
}

/* The calls of graph g. Every third holds the graph before it, and some a step that stays a StarPU task. */
static void make_calls(const workspace *w, weft_graph **graphs, uint64_t seed, int g) {
  static struct starpu_codelet codelet = {.cpu_funcs = {halve}, .nbuffers = 1, .modes = {STARPU_RW}};
  call_at_random(w, 100 * seed + g, 1 + g % 3);
  if (g % 3 == 0 && starpu_cpu_worker_get_count() > 0)
    TEST_OK(weft_vector_map(&(weft_map){&codelet, 1, &(weft_map_vector){w->vectors[g % VECTORS], WEFT_READ_WRITE}}));
  if (g % 3 == 2 && graphs) TEST_OK(weft_graph_replay(graphs[g - 1]));
  if (g % 3 == 2 && !graphs) call_at_random(w, 100 * seed + g - 1, 1 + (g - 1) % 3);
}

static void record_anew(const workspace *w, weft_graph **graphs, uint64_t seed, int g) {
  weft_graph_destroy(graphs[g]);
  TEST_OK(weft_graph_begin(test_context()));
  make_calls(w, graphs, seed, g);
  TEST_OK(weft_graph_end(test_context(), &graphs[g]));
}

static void change_on_host(weft_vector *vector, double value) {
  const weft_layout *layout = weft_vector_layout(vector);
  double *owned = NULL;
  if (weft_layout_part_count(layout) == 0) return;
  TEST_OK(weft_vector_acquire(vector, 0, WEFT_READ_WRITE, &owned, NULL));
  if (weft_layout_get_part(layout, 0)->owned_count > 0) *owned += value;
  weft_vector_release(vector, 0);
}

/* Long runs of replays and of changes to a scalar, with few other calls between them, so that most have no gate.
 * Without `graphs` it makes their calls directly. Returns the sum of the scalars that it read on the way. */
static double mix_calls(const workspace *w, weft_graph **graphs, int count, uint64_t seed) {
  test_random random = {seed};
  double sum = 0;
  for (int i = 0; i < 300; i++) {
    const int call = (int)test_random_integer(&random, 0, 21), g = (int)test_random_integer(&random, 0, count - 1);
    double numbers[BLOCK] = {i, 100, -g};
    if (call < 2)
      TEST_OK(weft_scalar_get(w->scalars[g % SCALARS], numbers));
    else if (call < 6)
      TEST_OK(weft_scalar_set(w->scalars[g % SCALARS], numbers));
    else if (call < 7)
      change_on_host(w->vectors[g % VECTORS], i);
    else if (call < 8 || !graphs)
      make_calls(w, NULL, seed, g);
    else
      TEST_OK(weft_graph_replay(graphs[g]));
    if (graphs && call == 8) record_anew(w, graphs, seed, g);
    sum += numbers[0];
  }
  return sum;
}

/* There may be more graphs than a context has bits for. */
START_TEST(replays_keep_their_order_among_all_calls)
{
  enum { MOST_GRAPHS = 80 };
  const int count = _i % 2 ? MOST_GRAPHS : 5;
  picture p = picture_create(&(test_random){(uint64_t)_i}, NAMED_BY_FIRST, _i % 4 < 2 ? 50 : 3000);
  workspace direct = workspace_create(p.layout), replayed = workspace_create(p.layout);
  weft_graph *graphs[MOST_GRAPHS] = {0};
  for (int g = 0; g < count; g++) record_anew(&replayed, graphs, _i, g);
  const double expected = mix_calls(&direct, NULL, count, _i);
  ck_assert_double_eq(mix_calls(&replayed, graphs, count, _i), expected);
  for (int v = 0; v < VECTORS; v++) assert_same_vectors(direct.vectors[v], replayed.vectors[v]);
  for (int g = 0; g < count; g++) weft_graph_destroy(graphs[g]);
  workspace_destroy(&replayed);
  workspace_destroy(&direct);
  picture_destroy(&p);
}
END_TEST

/* y = (2 + shift + U'U) x, where U copies owned entries to their ghosts: a diagonal matrix, applied through messages.
 */
static weft_status apply(void *shift, weft_vector *x, weft_vector *y) {
  WEFT_TRY(weft_vector_copy(x, y));
  WEFT_TRY(weft_halo_update(y));
  WEFT_TRY(weft_halo_accumulate(y));
  return weft_vector_combine(1 + *(double *)shift, x, 1, y, y);
}

START_TEST(solves_can_be_recorded)
{
  weft_context *context = test_context();
  picture p = picture_create(&(test_random){2}, NAMED_BY_FIRST, 200);
  ck_assert_int_gt(p.size, 0);
  workspace w = workspace_create(p.layout);
  double shift = 0;
  weft_operator *ops[2];
  weft_solver *solvers[2];
  for (int i = 0; i < 2; i++) {
    TEST_OK(weft_operator_create(p.layout, &(weft_operator_methods){.apply = apply, .recordable = i}, &shift, &ops[i]));
    TEST_OK(weft_solver_create(ops[i], BLOCK, &(weft_solver_options){.preconditioner = WEFT_PRECONDITIONER_NONE},
                               &solvers[i]));
  }
  weft_graph *graph = NULL;
  for (int i = 0; i < 4; i++) { /* the first time into the graph, and then directly */
    weft_vector **v = w.vectors + (i ? 2 : 0);
    if (i == 0) TEST_OK(weft_graph_begin(context));
    for (int half = 0; half < 2; half++) {
      shift = half;
      weft_operator_changed(ops[i == 0]);
      TEST_OK(weft_solver_solve(solvers[i == 0], v[half], v[1 - half], NULL));
    }
    if (i == 0)
      TEST_OK(weft_graph_end(context, &graph));
    else
      TEST_OK(weft_graph_replay(graph));
  }
  assert_same_vectors(w.vectors[0], w.vectors[2]);
  if (WEFT_GPU_LOOPS && weft_home_is_gpu(context, 0) && weft_rank_count(context) == 1 && context->home_count == 1)
    ck_assert_int_eq(graph->node_count, 1);
  ck_assert(p.own_count == 0 || weft_layout_get_part(p.layout, 0)->owned_count == 0 ||
            distance_from(w.vectors[0], wave) > 0.1);

  TEST_OK(weft_vector_set(w.vectors[0], NAN));
  TEST_OK(weft_graph_replay(graph));
  TEST_OK(weft_vector_sum(w.vectors[0], w.scalars[0]));
  double sums[BLOCK];
  TEST_FAILS(weft_scalar_get(w.scalars[0], sums), WEFT_ERROR_NUMERICAL, "an earlier task failed");
  TEST_FAILS(weft_wait(context), WEFT_ERROR_NUMERICAL, "NaN");
  TEST_OK(weft_wait(context));
  weft_operator_changed(ops[1]);
  TEST_FAILS(weft_graph_replay(graph), WEFT_ERROR_ARGUMENT, "record it again");
  weft_graph_destroy(graph);
  for (int i = 0; i < 2; i++) weft_solver_destroy(solvers[i]), weft_operator_destroy(ops[i]);
  workspace_destroy(&w);
  picture_destroy(&p);
}
END_TEST

/* Work that needs no ghosts must not come to wait for a message by being fused with work that does. */
START_TEST(chains_fuse_but_keep_overlap)
{
  weft_context *context = test_context();
  const int ranks = weft_rank_count(context);
  const weft_located_part part = {4, ranks > 1, &(weft_location){(weft_rank(context) + 1) % ranks, 0, 0}};
  weft_layout *layout = NULL;
  TEST_OK(weft_layout_create_located(context, 1, &part, &layout));
  workspace w = workspace_create(layout);
  weft_graph *graph = NULL;
  TEST_OK(weft_graph_begin(context));
  TEST_OK(weft_halo_accumulate(w.vectors[0]));
  for (int i = 0; i < 5; i++) TEST_OK(weft_vector_combine(1, w.vectors[1], 1, w.vectors[2], w.vectors[2]));
  TEST_OK(weft_graph_end(context, &graph));
  const weft_node *last = &graph->nodes[graph->node_count - 1];
  if (weft_home_is_gpu(context, 0))
    ck_assert(last->step_count == 5 && last->predecessor_count == 0);
  else
    ck_assert(last->kind == WEFT_NODE_JOB && last[-4].predecessor_count == 0);
  weft_graph_destroy(graph);
  workspace_destroy(&w);
  weft_layout_destroy(layout);
}
END_TEST

START_TEST(misuse_is_refused)
{
  weft_context *context = test_context();
  weft_layout *layout = NULL;
  weft_graph *graph = NULL;
  TEST_OK(weft_layout_create_even(context, weft_rank(context) == 1 ? 0 : 10, &layout));
  workspace w = workspace_create(layout);
  TEST_FAILS(weft_graph_end(context, &graph), WEFT_ERROR_ARGUMENT, "without weft_graph_begin");
  TEST_OK(weft_graph_begin(context));
  TEST_OK(weft_vector_set(w.vectors[0], 1));
  double numbers[BLOCK];
  TEST_FAILS(weft_scalar_get(w.scalars[0], numbers), WEFT_ERROR_ARGUMENT, "being recorded");
  TEST_FAILS(weft_wait(context), WEFT_ERROR_ARGUMENT, "being recorded");
  TEST_OK(weft_graph_end(context, &graph));
  ck_assert_double_eq(distance_from(w.vectors[0], wave), 0);
  workspace_destroy(&w);
  TEST_FAILS(weft_graph_replay(graph), WEFT_ERROR_ARGUMENT, "destroyed");
  weft_graph_destroy(graph);
  weft_layout_destroy(layout);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("graph");
  TCase *tests = tcase_create("graph");
  tcase_add_loop_test(tests, replays_keep_the_bits, 0, 12);
  tcase_add_loop_test(tests, replays_keep_their_order_among_all_calls, 0, 8);
  tcase_add_test(tests, solves_can_be_recorded);
  tcase_add_test(tests, chains_fuse_but_keep_overlap);
  tcase_add_test(tests, misuse_is_refused);
  suite_add_tcase(suite, tests);
  return suite;
}
