/* The benchmark of overlap: an exchange of 4 MiB messages alone, a computation alone, and both, each waited for. On
 * CPUs the computation is the stencil, whose operator does both; on a GPU it is vector arithmetic. */
#include "apps/bench/bench.h"
#include "apps/bench/slab.h"

typedef enum { EXCHANGE, COMPUTATION, BOTH, MODES } mode;
enum { MOST_ROUNDS = 25 };

typedef struct {
  weft_context *context;
  slab_problem problem;
  weft_graph *graphs[MODES];
} trial;

static weft_status submit(const trial *t, mode m) {
  const slab_problem *p = &t->problem;
  if (!bench_on_gpu(t->context) && m == BOTH) return weft_operator_apply(p->op, p->x, p->y);
  if (m != COMPUTATION) WEFT_TRY(weft_halo_update(p->x));
  if (m == EXCHANGE) return WEFT_OK;
  if (!bench_on_gpu(t->context)) return slab_compute(p, p->x, p->y);
  for (int i = 0; i < 4; i++) WEFT_TRY(weft_vector_combine(1, p->x, 0.5, p->y, p->y));
  return WEFT_OK;
}

static weft_status record(trial *t, mode m) {
  WEFT_TRY(weft_graph_begin(t->context));
  const weft_status status = submit(t, m);
  WEFT_TRY(weft_graph_end(t->context, &t->graphs[m]));
  return status;
}

/* Twice, so that it follows its like, as in a loop; the second is timed. */
static weft_status time_mode(const trial *t, mode m, double *seconds) {
  for (int pass = 0; pass < 2; pass++) {
    const double start = MPI_Wtime();
    WEFT_TRY(weft_graph_replay(t->graphs[m]));
    WEFT_TRY(weft_wait(t->context));
    *seconds = bench_seconds_since(t->context, start);
  }
  return WEFT_OK;
}

/* What is hidden is a small difference of times that drift, so each round takes all three. */
static weft_status time_case(const command_line *line, const char *name, int rounds, trial *t) {
  WEFT_TRY(slab_create(t->context, &t->problem));
  for (mode m = 0; m < MODES; m++) WEFT_TRY(record(t, m));
  double seconds[MODES][MOST_ROUNDS], hidden[MOST_ROUNDS], check = 0;
  for (int r = 0; r < rounds; r++) {
    for (mode m = 0; m < MODES; m++) WEFT_TRY(time_mode(t, m, &seconds[m][r]));
    hidden[r] = (seconds[EXCHANGE][r] + seconds[COMPUTATION][r] - seconds[BOTH][r]) / seconds[EXCHANGE][r];
  }
  WEFT_TRY(slab_check(&t->problem, &check));
  const slab *s = &t->problem.shape;
  return print_result(line, json_pack("{ss ss sf sf s[iii] sf sf sf}", "case", name, "unit", "ms", "value",
                                      1e3 * bench_median(seconds[BOTH], rounds), "check", check, "slab", s->columns,
                                      s->rows, s->planes, "exchange_ms", 1e3 * bench_median(seconds[EXCHANGE], rounds),
                                      "computation_ms", 1e3 * bench_median(seconds[COMPUTATION], rounds), "hidden",
                                      bench_median(hidden, rounds)));
}

static weft_status run(const command_line *line, bool quick) {
  WEFT_CHECK(weft_rank_count(line->context) > 1, WEFT_ERROR_ARGUMENT, "overlap needs two ranks or more");
  const int planes = 160;
  const struct {
    const char *name;
    int planes_a_task;
  } cases[] = {{"4 MiB, a task for each plane", 1}, {"4 MiB, a task for 32 planes", 32}, {"4 MiB, one task", planes}};
  for (int i = 0; i < (bench_on_gpu(line->context) ? 1 : 3); i++) {
    trial t = {.context = line->context,
               .problem = {.shape = {.columns = 1024, .rows = 512, .planes = planes},
                           .planes_a_task = cases[i].planes_a_task}};
    const weft_status status =
        time_case(line, bench_on_gpu(line->context) ? "4 MiB, staged through the host" : cases[i].name,
                  quick ? 9 : MOST_ROUNDS, &t);
    for (mode m = 0; m < MODES; m++) weft_graph_destroy(t.graphs[m]);
    slab_destroy(&t.problem);
    WEFT_TRY(status);
  }
  return WEFT_OK;
}

const benchmark overlap_benchmark = {"overlap", "how much of a ghost exchange a computation hides", run};
