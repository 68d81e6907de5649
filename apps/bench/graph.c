/* The benchmark of what tasks cost: a replayed chain of tiny ones, and an iteration of conjugate gradients. */
#include "apps/bench/bench.h"
#include "apps/bench/slab.h"

#include <stdio.h>

enum { CHAIN_ENTRIES = 64 };

typedef struct {
  int length;
  slab_problem problem;
} chain;

static weft_status submit_chain(void *data) {
  const chain *c = data;
  for (int i = 0; i < c->length; i++) WEFT_TRY(weft_vector_combine(1, c->problem.x, 0.5, c->problem.y, c->problem.y));
  return WEFT_OK;
}

static weft_status time_chain(const command_line *line, double budget, chain *c) {
  WEFT_TRY(slab_create(line->context, &c->problem));
  double check = 0, seconds = 0;
  WEFT_TRY(submit_chain(c));
  WEFT_TRY(slab_check(&c->problem, &check));
  WEFT_TRY(bench_time_replayed(line->context, submit_chain, c, budget, &seconds));
  char name[64];
  snprintf(name, sizeof name, "chain of %d tasks", c->length);
  return print_result(line, json_pack("{ss ss sf sf si si}", "case", name, "unit", "us a task", "value",
                                      1e6 * seconds / c->length, "check", check, "length", c->length, "entries",
                                      CHAIN_ENTRIES));
}

typedef struct {
  slab_problem problem;
  weft_solver *solver;
  weft_solver_report report;
} solve;

static weft_status run_solve(void *data) {
  solve *s = data;
  return weft_solver_solve(s->solver, s->problem.x, s->problem.y, &s->report);
}

static weft_status time_solve(const command_line *line, double budget, solve *s) {
  WEFT_TRY(slab_create(line->context, &s->problem));
  WEFT_TRY(weft_solver_create(s->problem.op, 1, NULL, &s->solver));
  double check = 0, seconds = 0;
  WEFT_TRY(bench_time(line->context, run_solve, s, budget, &seconds));
  WEFT_TRY(slab_check(&s->problem, &check));
  const slab *shape = &s->problem.shape;
  char name[64];
  snprintf(name, sizeof name, "CG, %d unknowns a rank", shape->columns * shape->rows * shape->planes);
  return print_result(line, json_pack("{ss ss sf s[fi] s[iii]}", "case", name, "unit", "us an iteration", "value",
                                      1e6 * seconds / s->report.iterations, "check", check, s->report.iterations,
                                      "slab", shape->columns, shape->rows, shape->planes));
}

static weft_status run(const command_line *line, bool quick) {
  const double budget = quick ? 0.5 : 3;
  for (int length = 4; length <= 256; length *= quick ? 16 : 4) {
    chain c = {length, {.shape = {.columns = CHAIN_ENTRIES, .rows = 1, .planes = 1}}};
    const weft_status status = time_chain(line, budget, &c);
    slab_destroy(&c.problem);
    WEFT_TRY(status);
  }
  const slab shapes[] = {{.columns = 50, .rows = 50, .planes = 40},
                         {.columns = 25, .rows = 20, .planes = 20},
                         {.columns = 100, .rows = 100, .planes = 100}};
  for (int i = 0; i < (quick ? 2 : 3) && !bench_on_gpu(line->context); i++) {
    solve s = {.problem = {.shape = shapes[i], .planes_a_task = shapes[i].planes}};
    const weft_status status = time_solve(line, budget, &s);
    weft_solver_destroy(s.solver);
    slab_destroy(&s.problem);
    WEFT_TRY(status);
  }
  return WEFT_OK;
}

const benchmark graph_benchmark = {"graph", "replayed tasks, and an iteration of conjugate gradients", run};
