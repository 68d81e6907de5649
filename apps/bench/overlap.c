/* The benchmark of overlap: an exchange of 4 MiB messages alone, a computation alone, and both, each waited for. On
 * CPUs the computation is the stencil, whose operator does both; on a GPU it is vector arithmetic. */
#include "apps/bench/bench.h"
#include "apps/bench/slab.h"

typedef struct {
  weft_context *context;
  slab_problem problem;
  bool exchanges, computes;
  weft_graph *graph;
} trial;

static weft_status submit(const trial *t) {
  const slab_problem *p = &t->problem;
  if (!bench_on_gpu(t->context) && t->exchanges && t->computes) return weft_operator_apply(p->op, p->x, p->y);
  if (t->exchanges) WEFT_TRY(weft_halo_update(p->x));
  if (!t->computes) return WEFT_OK;
  if (!bench_on_gpu(t->context)) return slab_compute(p, p->x, p->y);
  for (int i = 0; i < 4; i++) WEFT_TRY(weft_vector_combine(1, p->x, 0.5, p->y, p->y));
  return WEFT_OK;
}

static weft_status replay_and_wait(void *data) {
  const trial *t = data;
  WEFT_TRY(weft_graph_replay(t->graph));
  return weft_wait(t->context);
}

static weft_status time_mode(trial *t, bool exchanges, bool computes, double budget, double *seconds) {
  t->exchanges = exchanges;
  t->computes = computes;
  WEFT_TRY(weft_graph_begin(t->context));
  weft_status status = submit(t);
  WEFT_TRY(weft_graph_end(t->context, &t->graph));
  if (status == WEFT_OK) status = bench_time(t->context, replay_and_wait, t, budget, seconds);
  weft_graph_destroy(t->graph);
  return status;
}

static weft_status time_case(const command_line *line, const char *name, double budget, trial *t) {
  WEFT_TRY(slab_create(t->context, &t->problem));
  double exchange = 0, computation = 0, both = 0, check = 0;
  WEFT_TRY(time_mode(t, true, false, budget, &exchange));
  WEFT_TRY(time_mode(t, false, true, budget, &computation));
  WEFT_TRY(time_mode(t, true, true, budget, &both));
  WEFT_TRY(slab_check(&t->problem, &check));
  const slab *s = &t->problem.shape;
  return print_result(line, json_pack("{ss ss sf sf s[iii] sf sf sf}", "case", name, "unit", "ms", "value", 1e3 * both,
                                      "check", check, "slab", s->columns, s->rows, s->planes, "exchange_ms",
                                      1e3 * exchange, "computation_ms", 1e3 * computation, "hidden",
                                      (exchange + computation - both) / exchange));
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
    const weft_status status = time_case(
        line, bench_on_gpu(line->context) ? "4 MiB, staged through the host" : cases[i].name, quick ? 0.7 : 3, &t);
    slab_destroy(&t.problem);
    WEFT_TRY(status);
  }
  return WEFT_OK;
}

const benchmark overlap_benchmark = {"overlap", "how much of a ghost exchange a computation hides", run};
