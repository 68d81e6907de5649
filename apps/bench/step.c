/* The benchmark of the main job's time steps, without output: `weft bench step CASE.yaml [STEPS]`. */
#include "apps/bench/bench.h"

#include <math.h>
#include <stdlib.h>

/* The first steps of a run are short, and cheaper than the others. */
enum { WARMING_STEPS = 6 };

static weft_status take_steps(weft_context *context, weft_flame *flame, int count, weft_flame_summary *summary) {
  for (int step = 0; step < count; step++) WEFT_TRY(weft_flame_step(flame, INFINITY));
  WEFT_TRY(weft_wait(context));
  return weft_flame_summarise(flame, summary);
}

static weft_status time_steps(const command_line *line, int count, weft_flame *flame) {
  weft_flame_summary before, after;
  WEFT_TRY(take_steps(line->context, flame, WARMING_STEPS, &before));
  const double start = MPI_Wtime();
  WEFT_TRY(take_steps(line->context, flame, count, &after));
  const double seconds = MPI_Wtime() - start;
  const json_int_t nodes = weft_layout_size(weft_space_layout(weft_flame_space(flame)));
  return print_result(line, json_pack("{ss ss sf sf sI si si si}", "case", line->operands[1], "unit", "s", "value",
                                      seconds / count, "check", after.burnt, "nodes", nodes, "steps", count, "stages",
                                      after.stages, "adaptations", after.adaptations - before.adaptations));
}

static weft_status run(const command_line *line, bool quick) {
  char *end = "";
  const long count = line->operand_count > 2 ? strtol(line->operands[2], &end, 10) : quick ? 4 : 20;
  WEFT_CHECK(line->operand_count > 1 && !*end && count > 0 && count < 1000000, WEFT_ERROR_ARGUMENT,
             "give a case and perhaps a number of steps, as in: weft bench step apps/bench/cases/million.yaml 20");
  weft_case *setup = NULL;
  weft_flame *flame = NULL;
  WEFT_TRY(weft_case_read(line->context, line->operands[1], &setup));
  weft_status status = weft_flame_create(line->context, setup, &flame);
  if (status == WEFT_OK) status = time_steps(line, (int)count, flame);
  weft_flame_destroy(flame);
  weft_case_destroy(setup);
  return status;
}

const benchmark step_benchmark = {"step", "the time steps of a case: CASE.yaml [STEPS]", run};
