/* The task graphs of a step. */
#include "lib/flame/flame.h"

#include <weft/trace.h>

enum {
  STATE = WEFT_ARRAY(STATE),
  TREND = WEFT_ARRAY(TREND),
  REACTION = WEFT_ARRAY(REACTION),
  X = WEFT_ARRAY(X),
  Y = WEFT_ARRAY(Y),
  NEXT = WEFT_ARRAY(NEXT),
  SPARE = WEFT_ARRAY(SPARE),
  SLOPE = WEFT_ARRAY(SLOPE),
  ENTHALPIES = WEFT_ARRAY(ENTHALPIES),
  GAINS = WEFT_ARRAY(GAINS),
  FROZEN = WEFT_ARRAY(FROZEN),
  GAS = WEFT_ARRAY(GAS),
  FORCING = WEFT_ARRAY(FORCING),
  SITES = WEFT_ARRAY(SITES),
  BULK = WEFT_ARRAY(BULK),
  GAUGES = WEFT_ARRAY(GAUGES),
  POTENTIAL = WEFT_ARRAY(POTENTIAL),
  LOAD = WEFT_ARRAY(LOAD),
  ADVECTED = WEFT_ARRAY(ADVECTED),
  TEMPERATURE = WEFT_ARRAY(TEMPERATURE),
  SCRATCH = WEFT_ARRAY(SCRATCH),
  TOTALS = WEFT_ARRAY(TOTALS),
  FOUND = WEFT_ARRAY(FOUND),
  NUMBERS = WEFT_ARRAY(NUMBERS),
  TABLES = WEFT_ARRAY(TABLES),
  GIVEN = STATE | SITES | TABLES | NUMBERS
};

typedef weft_status phase_tasks(weft_grid *grid, int setting);

static weft_status submit(weft_grid *grid, weft_codelet *codelet, unsigned reads, unsigned changes) {
  return weft_grid_submit(grid, (weft_node_task){codelet, reads, changes});
}

static weft_status run_phase(weft_grid *grid, const char *name, phase_tasks *tasks, int setting) {
  weft_phase_begin(grid->flame->context, name);
  const weft_status status = tasks(grid, setting);
  weft_phase_end(grid->flame->context);
  return status;
}

static weft_status replay(weft_grid *grid, weft_graph **graph, const char *name, phase_tasks *tasks, int setting) {
  if (!*graph) {
    WEFT_TRY(weft_graph_begin(grid->flame->context));
    const weft_status status = run_phase(grid, name, tasks, setting);
    const weft_status ended = weft_graph_end(grid->flame->context, graph);
    WEFT_TRY(ended != WEFT_OK ? ended : status);
  }
  return weft_graph_replay(*graph);
}

static weft_status find_flow(weft_grid *grid, int unused) {
  (void)unused;
  weft_vector **v = grid->vectors;
  WEFT_TRY(weft_solver_solve(grid->solver, v[WEFT_FLAME_LOAD], v[WEFT_FLAME_POTENTIAL], NULL));
  WEFT_TRY(weft_operator_apply(grid->laplacian, v[WEFT_FLAME_POTENTIAL], v[WEFT_FLAME_LOAD]));
  return submit(grid, &weft_flame_flow_codelet, SITES | POTENTIAL | LOAD, X | BULK);
}

static weft_status prepare(weft_grid *grid, int unused) {
  WEFT_TRY(submit(grid, &weft_flame_predict_codelet, GIVEN | TREND | REACTION,
                  X | ENTHALPIES | FROZEN | BULK | POTENTIAL | LOAD | SCRATCH));
  WEFT_TRY(weft_halo_update(grid->vectors[WEFT_FLAME_FROZEN]));
  WEFT_TRY(run_phase(grid, "potential", find_flow, unused));
  WEFT_TRY(weft_grid_sweep(grid, WEFT_SWEEP_ADVECTION));
  WEFT_TRY(submit(grid, &weft_flame_gauge_codelet, GIVEN | REACTION | BULK | ENTHALPIES | POTENTIAL,
                  X | Y | GAINS | ADVECTED | GAUGES));
  return weft_vector_max(grid->vectors[WEFT_FLAME_GAUGES], grid->flame->scalars[WEFT_SCALAR_GAUGES]);
}

weft_status weft_grid_prepare(weft_grid *grid) { return replay(grid, &grid->preparation, "properties", prepare, 0); }

/* Two vectors take the stages' changes in turn, so that the last is in NEXT. */
static weft_status transport(weft_grid *grid, int grade) {
  const weft_stages method = weft_flame_stages(grid->flame, grade);
  const int count = weft_stages_count(method);
  weft_flame_stage *stages = NULL;
  WEFT_NEW(&grid->pool, stages, count);
  weft_stages_fill(method, stages);
  for (int j = 0; j < count; j++) {
    WEFT_TRY(weft_grid_sweep(grid, WEFT_SWEEP_TRANSPORT));
    WEFT_TRY(weft_grid_submit(grid, (weft_node_task){&weft_flame_stage_codelet,
                                                     GIVEN | REACTION | SPARE | BULK | ENTHALPIES | POTENTIAL,
                                                     X | Y | NEXT | SLOPE | GAINS, stages[j], (count - j) % 2 == 0}));
  }
  return submit(grid, &weft_flame_couple_codelet, STATE | NUMBERS | REACTION | X | BULK,
                Y | NEXT | GAS | FORCING | LOAD);
}

/* With `keeps`, the totals are to be those that NEXT has. */
static weft_status limit(weft_grid *grid, int keeps) {
  weft_vector **v = grid->vectors;
  weft_scalar *const *scalars = grid->flame->scalars;
  WEFT_TRY(submit(grid, &weft_flame_offer_codelet, SITES | NEXT, X));
  WEFT_TRY(weft_grid_sweep(grid, WEFT_SWEEP_LIMITER));
  WEFT_TRY(submit(grid, &weft_flame_weigh_codelet, SITES | TABLES, X | Y | NEXT));
  if (keeps) WEFT_TRY(weft_vector_sum(v[WEFT_FLAME_Y], scalars[WEFT_SCALAR_TOTALS]));
  WEFT_TRY(weft_vector_sum(v[WEFT_FLAME_X], scalars[WEFT_SCALAR_FOUND]));
  WEFT_TRY(submit(grid, &weft_flame_rescale_codelet, TABLES | TOTALS | FOUND, NEXT | GAS));
  return weft_reactor_temperature(grid->reactor, v[WEFT_FLAME_GAS], v[WEFT_FLAME_TEMPERATURE]);
}

static weft_status conclude(weft_grid *grid, int unused) {
  (void)unused;
  weft_vector **v = grid->vectors;
  weft_scalar *const *scalars = grid->flame->scalars;
  WEFT_TRY(submit(grid, &weft_flame_absorb_codelet, GIVEN | REACTION | GAS | BULK | ENTHALPIES,
                  X | Y | NEXT | SPARE | SLOPE));
  WEFT_TRY(weft_vector_sum(v[WEFT_FLAME_Y], scalars[WEFT_SCALAR_MASS_ERRORS]));
  WEFT_TRY(run_phase(grid, "limiter", limit, true));
  WEFT_TRY(submit(grid, &weft_flame_assess_codelet, GIVEN | TREND | NEXT | BULK | TEMPERATURE, SPARE));
  WEFT_TRY(weft_vector_sum(v[WEFT_FLAME_GAINS], scalars[WEFT_SCALAR_GAINS]));
  WEFT_TRY(weft_vector_max(v[WEFT_FLAME_GAS], scalars[WEFT_SCALAR_PEAKS]));
  return weft_vector_max(v[WEFT_FLAME_SPARE], scalars[WEFT_SCALAR_ERRORS]);
}

/* The chemistry is not recorded: its tasks are long, and the reactor forms its batches anew as the front moves. */
weft_status weft_grid_try(weft_grid *grid, int grade) {
  WEFT_TRY(replay(grid, &grid->transport[grade], "transport", transport, grade));
  const weft_cell_step forced = {.time_steps = grid->vectors[WEFT_FLAME_LOAD],
                                 .forcing = grid->vectors[WEFT_FLAME_FORCING]};
  weft_phase_begin(grid->flame->context, "chemistry");
  const weft_status status = weft_reactor_advance_each(grid->reactor, &forced, grid->vectors[WEFT_FLAME_GAS]);
  weft_phase_end(grid->flame->context);
  WEFT_TRY(status);
  return replay(grid, &grid->conclusion, "control", conclude, 0);
}

static weft_status commit(weft_grid *grid, int unused) {
  (void)unused;
  return submit(grid, &weft_flame_commit_codelet,
                GIVEN | NEXT | SLOPE | BULK | ENTHALPIES | POTENTIAL | ADVECTED | TEMPERATURE,
                STATE | TREND | REACTION | Y);
}

weft_status weft_grid_commit(weft_grid *grid) { return replay(grid, &grid->commitment, "control", commit, 0); }

weft_status weft_grid_restore(weft_grid *grid, bool own_totals) {
  weft_vector *state = grid->vectors[WEFT_FLAME_STATE], *next = grid->vectors[WEFT_FLAME_NEXT];
  WEFT_TRY(weft_vector_copy(state, next));
  WEFT_TRY(limit(grid, own_totals));
  WEFT_TRY(weft_vector_copy_columns(grid->vectors[WEFT_FLAME_TEMPERATURE], 0, 1, next, WEFT_THERMAL));
  WEFT_TRY(weft_vector_copy_columns(state, WEFT_POTENTIAL, 1, next, WEFT_POTENTIAL));
  return weft_vector_copy(next, state);
}

weft_status weft_grid_expose(weft_grid *grid) {
  WEFT_TRY(weft_grid_finish(grid));
  return submit(grid, &weft_flame_expose_codelet, GIVEN, X | Y);
}
