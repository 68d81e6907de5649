/* A run whose tasks and messages are known, read back with Weft's reader, with Jansson and with pj_dump. */
#include "codelets/common/codelet.h"
#include "tests/linalg/fill.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <weft.h>
#include <weft/task.h>

enum { OWNED = 1000, DIRECT = 3, REPLAYS = 40, ROUNDS = DIRECT + 2 * REPLAYS, NAP_US = 20000 };

/* It would be syntax in each of the formats. The last byte is not UTF-8. */
#define AWKWARD "a \"b\" \\ #1 <c&d>, %s é\n\xff"
#define AWKWARD_PRINTED "a \"b\" \\ #1 <c&d>, %s é??"

static int rank, ranks;
static int iterations;

static double wave(weft_global i, int c) { return sin((double)(i + c)); }
static double weight(weft_global i, int c) { return 1 + (double)((i + c) % 5); }

static void nap(void *buffers[], void *arguments) {
  (void)buffers, (void)arguments;
  usleep(NAP_US);
}

static weft_status multiply(void *weights, weft_vector *x, weft_vector *y) {
  return weft_vector_multiply(weights, x, y);
}

/* One part, with a ghost of the next rank's: each update is one message from each rank. */
static weft_layout *ring(weft_context *context) {
  const weft_global ghost = (weft_global)((rank + 1) % ranks) * OWNED;
  const weft_layout_part part = {
      .first = (weft_global)rank * OWNED, .owned_count = OWNED, .ghost_count = 1, .ghosts = &ghost};
  weft_layout *layout = NULL;
  TEST_OK(weft_layout_create(context, 1, &part, &layout));
  return layout;
}

static void one_round(weft_context *context, weft_vector *x, weft_vector *y) {
  TEST_OK(weft_vector_combine(0.5, x, 0.5, y, x));
  TEST_OK(weft_vector_combine(0.5, x, 0.5, y, y));
  weft_phase_begin(context, "exchange");
  TEST_OK(weft_halo_update(x));
  weft_phase_end(context);
}

static void solve(weft_layout *layout, weft_vector *b, weft_vector *x) {
  weft_vector *weights = filled_vector(layout, 1, weight);
  weft_operator *op = NULL;
  weft_solver *solver = NULL;
  weft_solver_report report;
  TEST_OK(weft_operator_create(layout, &(weft_operator_methods){.apply = multiply, .recordable = true}, weights, &op));
  TEST_OK(weft_solver_create(op, 1, &(weft_solver_options){.preconditioner = WEFT_PRECONDITIONER_NONE}, &solver));
  TEST_OK(weft_solver_solve(solver, b, x, &report));
  iterations = report.iterations;
  ck_assert_int_eq(iterations, 5); /* one for each eigenvalue */
  weft_solver_destroy(solver);
  weft_operator_destroy(op);
  weft_vector_destroy(weights);
}

/* Runs rounds directly and replays them in two phases, solves, and naps in a codelet of its own. */
static const char *run_traced(const char *name, const char *fxt_tasks, int replays) {
  static struct starpu_codelet codelet = {
      .name = AWKWARD, .cpu_funcs = {nap}, .cuda_funcs = {WEFT_IF_CUDA_(nap)}, .nbuffers = STARPU_VARIABLE_NBUFFERS};
  setenv("WEFT_TRACE_FXT_TASKS", fxt_tasks, 1);
  weft_context *context = NULL;
  TEST_OK(weft_init(MPI_COMM_WORLD, &(weft_options){.trace = test_scratch(name)}, &context));
  weft_layout *layout = ring(context);
  weft_vector *x = filled_vector(layout, 1, wave), *y = filled_vector(layout, 1, weight);
  weft_graph *graph = NULL;
  weft_phase_begin(context, "direct");
  for (int i = 0; i < DIRECT; i++) one_round(context, x, y);
  TEST_OK(weft_graph_begin(context));
  one_round(context, x, y);
  TEST_OK(weft_graph_end(context, &graph));
  weft_phase_end(context);
  for (int half = 0; half < 2; half++) {
    weft_phase_begin(context, half ? AWKWARD : "early");
    for (int i = 0; i < replays; i++) TEST_OK(weft_graph_replay(graph));
    weft_phase_end(context);
  }
  weft_phase_begin(context, "solve"); /* left open */
  solve(layout, x, y);
  TEST_OK(weft_vector_map(
      &(weft_map){.codelet = &codelet, .vector_count = 1, .vectors = &(weft_map_vector){x, WEFT_READ, 0}}));
  weft_graph_destroy(graph);
  weft_vector_destroy(x), weft_vector_destroy(y);
  weft_layout_destroy(layout);
  TEST_OK(weft_finalize(context));
  return test_scratch(name);
}

/* Of all ranks. NULL is any name. */
static int count_events(const char *folder, weft_event_kind kind, const char *name, const char *phase) {
  weft_trace_reader *reader = NULL;
  TEST_OK(weft_trace_open(folder, &reader));
  const weft_trace_contents *contents = weft_trace_get_contents(reader);
  ck_assert(contents->complete && contents->rank_count == ranks);
  int count = 0;
  for (weft_trace_event event, before = {0};; before = event) {
    TEST_OK(weft_trace_next(reader, &event));
    if (event.kind == WEFT_EVENT_NONE) break;
    ck_assert(before.time <= event.time && event.time <= contents->length);
    count += event.kind == kind && (!name || strcmp(contents->names[event.name], name) == 0) &&
             (!phase || strcmp(contents->names[event.phase], phase) == 0);
    if (event.kind == WEFT_EVENT_TASK_END && strcmp(contents->names[event.name], AWKWARD_PRINTED) == 0)
      ck_assert_int_ge(event.end - event.begin, 990 * NAP_US);
  }
  weft_trace_close(reader);
  return count;
}

static int count_tasks(const char *folder, const char *name, const char *phase) {
  return count_events(folder, WEFT_EVENT_TASK_BEGIN, name, phase);
}

static void check_known_counts(const char *folder, int replays) {
  const int updates = ranks > 1 ? ranks * (DIRECT + 2 * replays) : 0;
  ck_assert_int_eq(count_tasks(folder, "vector_combine", "direct"), 2 * ranks * DIRECT);
  ck_assert_int_eq(count_tasks(folder, "vector_combine", "early"), 2 * ranks * replays);
  ck_assert_int_eq(count_tasks(folder, "vector_combine", AWKWARD_PRINTED), 2 * ranks * replays);
  ck_assert_int_eq(count_tasks(folder, "send", "exchange") + count_tasks(folder, "send_staged", "exchange"), updates);
  ck_assert_int_eq(count_tasks(folder, "cg_residual", "solve"), ranks * iterations);
  ck_assert_int_eq(count_tasks(folder, AWKWARD_PRINTED, "solve"), ranks);
  for (weft_event_kind kind = WEFT_EVENT_SEND_BEGIN; kind <= WEFT_EVENT_RECEIVE_END; kind++)
    ck_assert_int_eq(count_events(folder, kind, "ghost update", NULL), updates);
  ck_assert_int_eq(count_events(folder, WEFT_EVENT_PHASE_END, "solve", NULL), ranks);
}

static const char *text_of(json_t *event, const char *key) {
  const char *text = json_string_value(json_object_get(event, key));
  return text ? text : "";
}

static double number_of(json_t *event, const char *key) { return json_number_value(json_object_get(event, key)); }

static const char *within(const char *folder, const char *name) {
  static char path[4096];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  return path;
}

typedef struct {
  int tasks, combinations, awkward, messages;
} found;

static found read_json(const char *folder) {
  json_error_t error;
  json_t *root = json_load_file(within(folder, "perfetto.json"), JSON_REJECT_DUPLICATES, &error);
  ck_assert_msg(root, "line %d: %s", error.line, error.text);
  json_t *events = json_object_get(root, "traceEvents");
  double *departures = calloc(json_array_size(events), sizeof *departures);
  ck_assert_ptr_nonnull(departures);
  found in = {0};
  int open = 0; /* phases and messages */
  for (size_t i = 0; i < json_array_size(events); i++) {
    json_t *event = json_array_get(events, i);
    const bool task = strcmp(text_of(event, "cat"), "task") == 0;
    in.tasks += task;
    in.combinations += task && strcmp(text_of(event, "name"), "vector_combine") == 0;
    in.awkward += task && strcmp(text_of(event, "name"), AWKWARD_PRINTED) == 0;
    const char type = *text_of(event, "ph");
    open += (type == 'B' || type == 's') - (type == 'E' || type == 'f');
    double *departure = &departures[(size_t)number_of(event, "id")];
    if (type == 's') *departure = number_of(event, "ts");
    if (type == 'f') ck_assert(*departure > 0 && *departure <= number_of(event, "ts"));
    in.messages += type == 'f';
  }
  ck_assert_int_eq(open, 0);
  free(departures);
  json_decref(root);
  return in;
}

// NOLINTBEGIN(cert-env33-c): the tests' own commands
static void need_program(const char *name) {
  char command[64];
  snprintf(command, sizeof command, "command -v %s >/dev/null", name);
  if (system(command) != 0) test_skip("a program that reads the trace is not installed");
}

/* FxT's file has one state for each task with its details, and may have another without. */
static found read_paje(const char *path, bool fxt) {
  setenv("TRACE_FILE", path, 1);
  FILE *dump = popen("pj_dump -u -l 6 \"$TRACE_FILE\"", "r");
  ck_assert_ptr_nonnull(dump);
  found in = {0};
  for (char line[1024]; fgets(line, sizeof line, dump);) {
    const bool task =
        fxt ? strstr(line, ", Worker State, ") && strstr(line, ", 0000000000000000, ") : !!strstr(line, ", Task, ");
    in.tasks += task;
    in.combinations += task && strstr(line, ", vector_combine");
    in.awkward += task && strstr(line, fxt ? ", a__b_" : ", a ''b'' \\ #1 <c&d>, %s é??");
    const char *times = strstr(line, fxt ? "MPI communication, " : ", Message, ");
    if (strncmp(line, "Link, ", 6) != 0 || !times) continue;
    char *end = NULL;
    const double left = strtod(strchr(times + 1, ',') + 1, &end);
    ck_assert_double_le(left, strtod(end + 1, NULL));
    in.messages++;
  }
  ck_assert_int_eq(pclose(dump), 0);
  return in;
}
// NOLINTEND(cert-env33-c)

static void check_found(const char *folder, found in) {
  ck_assert_int_eq(in.tasks, count_tasks(folder, NULL, NULL));
  ck_assert_int_eq(in.combinations, 2 * ranks * ROUNDS);
  ck_assert_int_eq(in.awkward, ranks);
  ck_assert_int_eq(in.messages, count_events(folder, WEFT_EVENT_SEND_BEGIN, NULL, NULL));
}

/* Without FxT, with FxT for a part of the run, and with FxT throughout. */
START_TEST(every_task_and_message_is_found)
{
  const char *fxt_tasks = (const char *[]){"0", "50", "100000"}[_i];
  const char *folder = run_traced(fxt_tasks, fxt_tasks, REPLAYS);
  check_known_counts(folder, REPLAYS);
  check_found(folder, read_json(folder));
  need_program("pj_dump");
  check_found(folder, read_paje(within(folder, "paje.trace"), false));
  if (_i == 0) {
    ck_assert(access(within(folder, "fxt"), F_OK) != 0);
    return;
  }
  if (!weft_get_build()->fxt) test_skip("StarPU has no FxT");
  const found in = read_paje(within(folder, "fxt/paje.trace"), true);
  ck_assert(_i == 2 || (in.tasks >= 45 * ranks && in.tasks < 100 * ranks));
  if (_i == 2) check_found(folder, in);
}
END_TEST

/* Blocks fill many times, a GPU's stamps are fetched on the way, and the export stops at its limit. */
START_TEST(long_runs_lose_nothing)
{
  const int replays = ranks == 1 ? WEFT_TRACE_EXPORT_LIMIT / 5 : 3000;
  const char *folder = run_traced("long", "0", replays);
  check_known_counts(folder, replays);
  if (rank != 0) return;
  int64_t to = INT64_MAX;
  TEST_OK(weft_trace_export(folder, within(folder, "all"), 0, &to));
  ck_assert_int_eq(to < INT64_MAX, ranks == 1);
}
END_TEST

START_TEST(an_excerpt_has_whole_tasks_and_messages)
{
  need_program("pj_dump");
  const char *folder = run_traced("whole", "0", REPLAYS);
  weft_trace_reader *reader = NULL;
  TEST_OK(weft_trace_open(folder, &reader));
  int64_t times[2] = {0};
  weft_trace_event event;
  for (int begun = 0; begun < 150 * ranks; begun += event.kind == WEFT_EVENT_TASK_BEGIN) {
    TEST_OK(weft_trace_next(reader, &event));
    times[begun >= 50 * ranks] = event.time;
  }
  weft_trace_close(reader);
  const char *part = test_scratch((const char *[]){"part0", "part1", "part2", "part3"}[rank % 4]);
  TEST_OK(weft_trace_export(folder, part, times[0], &times[1]));
  const found in = read_json(part), dumped = read_paje(within(part, "paje.trace"), false);
  ck_assert(in.tasks > 100 * ranks && in.tasks < 110 * ranks && (in.messages > 0) == (ranks > 1));
  ck_assert(memcmp(&in, &dumped, sizeof in) == 0);
}
END_TEST

/* With FxT the host waits for a solve, which here waits for the host. */
START_TEST(a_held_vector_does_not_deadlock)
{
  weft_context *context = NULL;
  unsetenv("WEFT_TRACE_FXT_TASKS");
  TEST_OK(weft_init(MPI_COMM_WORLD, &(weft_options){.trace = test_scratch("held")}, &context));
  weft_layout *layout = ring(context);
  weft_vector *weights = filled_vector(layout, 1, weight), *b = filled_vector(layout, 1, weight);
  weft_vector *x = filled_vector(layout, 1, NULL);
  weft_operator *op = NULL;
  weft_solver *solver = NULL;
  double *held = NULL;
  TEST_OK(weft_operator_create(layout, &(weft_operator_methods){.apply = multiply, .recordable = true}, weights, &op));
  TEST_OK(weft_solver_create(op, 1, &(weft_solver_options){.preconditioner = WEFT_PRECONDITIONER_NONE}, &solver));
  TEST_OK(weft_vector_acquire(b, 0, WEFT_READ_WRITE, &held, NULL));
  TEST_OK(weft_solver_solve(solver, b, x, NULL));
  weft_vector_release(b, 0);
  TEST_OK(weft_vector_acquire(x, 0, WEFT_READ, &held, NULL));
  ck_assert_double_eq_tol(held[7], 1, 1e-7);
  weft_vector_release(x, 0);
  weft_solver_destroy(solver);
  weft_operator_destroy(op);
  weft_vector_destroy(weights), weft_vector_destroy(b), weft_vector_destroy(x);
  weft_layout_destroy(layout);
  TEST_OK(weft_finalize(context));
}
END_TEST

START_TEST(no_trace_is_overwritten)
{
  const char *folder = run_traced("kept", "0", 1);
  weft_context *context = NULL;
  TEST_FAILS(weft_init(MPI_COMM_WORLD, &(weft_options){.trace = folder}, &context), WEFT_ERROR_ARGUMENT, "not empty");
  TEST_FAILS(weft_init(MPI_COMM_WORLD, &(weft_options){.trace = within(folder, "paje.trace")}, &context),
             WEFT_ERROR_OUTPUT, "not a folder");
  check_known_counts(folder, 1);
}
END_TEST

/* Two that overlap, and then one on each rank alone. */
START_TEST(each_context_has_a_trace_under_the_variable)
{
  const char *folder = test_scratch("variable");
  unsetenv("WEFT_TRACE_FXT_TASKS");
  setenv("WEFT_TRACE", folder, 1);
  weft_context *first = NULL, *second = NULL, *alone = NULL;
  TEST_OK(weft_init(MPI_COMM_WORLD, NULL, &first));
  TEST_OK(weft_init(MPI_COMM_WORLD, NULL, &second));
  weft_phase_begin(first, "first");
  weft_phase_begin(second, "second");
  TEST_OK(weft_finalize(first));
  TEST_OK(weft_finalize(second));
  TEST_OK(weft_init(MPI_COMM_SELF, NULL, &alone));
  TEST_OK(weft_finalize(alone));
  unsetenv("WEFT_TRACE");
  ck_assert_int_eq(count_events(folder, WEFT_EVENT_PHASE_BEGIN, NULL, NULL), ranks);
  ck_assert_int_eq(count_events(within(folder, "context-2-of-rank-0"), WEFT_EVENT_PHASE_BEGIN, "second", NULL), ranks);
  char name[64];
  snprintf(name, sizeof name, "context-%d-of-rank-%d/perfetto.json", rank == 0 ? 3 : 1, rank);
  ck_assert(access(within(folder, name), R_OK) == 0);
}
END_TEST

Suite *test_suite(void) {
  test_without_context();
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  TCase *cases = tcase_create("traces");
  tcase_add_loop_test(cases, every_task_and_message_is_found, 0, 3);
  tcase_add_test(cases, long_runs_lose_nothing);
  tcase_add_test(cases, an_excerpt_has_whole_tasks_and_messages);
  tcase_add_test(cases, no_trace_is_overwritten);
  tcase_add_test(cases, each_context_has_a_trace_under_the_variable);
  if (ranks == 1) tcase_add_test(cases, a_held_vector_does_not_deadlock);
  Suite *suite = suite_create("traces");
  suite_add_tcase(suite, cases);
  return suite;
}
