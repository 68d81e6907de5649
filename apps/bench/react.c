/* The benchmark of cell solves: a microsecond at constant volume, with the default tolerances. */
#include "apps/bench/bench.h"
#include "apps/bench/react_states.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TIME_STEP 1e-6
#define CHANGE 1e-3 /* of a perturbed temperature */
enum { MILLION = 1000000, COPIES = 32, UNEVEN_CELLS = 16384 };

static const ignition gases[] = {{"h2o2", "h2o2.yaml", "ohmech", "H2", 1200, 101325},
                                 {"gri30", "gri30.yaml", "gri30", "CH4", 1500, 101325},
                                 {"dodecane", "nDodecane_Reitz.yaml", "nDodecane_IG", "c12h26", 1000, 20 * 101325}};

typedef struct {
  const command_line *line;
  const ignition *gas;
  weft_mechanism *mechanism;
  int block;
  double budget;
  double *mixed, *igniting, *values;
  gas_cells cells;
} trial;

/* Putting the start back is timed too. */
static weft_status advance(void *data) {
  const gas_cells *cells = data;
  WEFT_TRY(weft_vector_copy(cells->start, cells->states));
  return weft_reactor_advance(cells->reactor, TIME_STEP, cells->states);
}

/* Times the trial's values, and leaves the results there. */
static weft_status time_values(trial *t, int count, double *seconds) {
  gas_cells_destroy(&t->cells);
  WEFT_TRY(gas_cells_create(t->line->context, t->mechanism, count, (weft_cell_options){0}, &t->cells));
  WEFT_TRY(copy_entries(t->cells.start, WEFT_WRITE, t->values));
  WEFT_TRY(bench_time(t->line->context, advance, &t->cells, t->budget, seconds));
  return copy_entries(t->cells.states, WEFT_READ, t->values);
}

static json_t *list_of(const double *values, int count, int stride) {
  json_t *list = json_array();
  for (int i = 0; i < count; i++) json_array_append_new(list, json_real(values[i * stride]));
  return list;
}

static json_t *result_of(const trial *t, const char *kind, int count, const char *unit, double value) {
  return json_pack("{so ss sf}", "case", json_sprintf("%s, %s, %d cells a rank", t->gas->name, kind, count), "unit",
                   unit, "value", value);
}

/* A peer gets the states and Weft's results. */
static weft_status time_states(trial *t, const char *kind, const double *states, int kinds) {
  const size_t size = (size_t)kinds * (size_t)t->block;
  const int count = COPIES * kinds;
  for (size_t copy = 0; copy < COPIES; copy++) memcpy(t->values + copy * size, states, size * sizeof *states);
  double seconds = 0;
  WEFT_TRY(time_values(t, count, &seconds));
  json_t *result = result_of(t, kind, count, "cells/s", count / seconds);
  if (t->line->json)
    json_object_update_new(result, json_pack("{so ss ss sf so so}", "check", list_of(t->values, kinds, t->block),
                                             "file", t->gas->file, "phase", t->gas->phase, "dt", TIME_STEP, "start",
                                             list_of(states, (int)size, 1), "end", list_of(t->values, (int)size, 1)));
  return print_result(t->line, result);
}

static weft_status time_perturbed(trial *t, int count, bool everything) {
  scatter_states(t->mixed, MIXED_STATES, t->block, CHANGE, everything, count, t->values);
  double seconds = 0;
  WEFT_TRY(time_values(t, count, &seconds));
  const char *kind = everything ? "mixed, T and Y perturbed" : "mixed, T perturbed";
  return print_result(t->line, result_of(t, kind, count, "cells/s", count / seconds));
}

/* One rank's worth of igniting cells among fresh gas at 300 K: first spread over all ranks, then all on rank 0. */
static weft_status time_uneven(trial *t, int count) {
  const int ranks = weft_rank_count(t->line->context), rank = weft_rank(t->line->context);
  const size_t block = (size_t)t->block;
  double seconds[2];
  for (int uneven = 0; uneven < 2; uneven++) {
    for (int cell = 0; cell < count; cell++) {
      const bool hot = uneven ? rank == 0 : cell * ranks / count == rank;
      memcpy(t->values + cell * block, hot ? t->igniting + cell % IGNITING_STATES * block : t->mixed,
             block * sizeof(double));
      if (!hot) t->values[cell * block] = 300;
    }
    WEFT_TRY(time_values(t, count, &seconds[uneven]));
  }
  return print_result(t->line,
                      result_of(t, "igniting on one rank", count, "times the evenly spread", seconds[1] / seconds[0]));
}

static weft_status time_gas(trial *t, const char *folder, bool quick) {
  weft_context *context = t->line->context;
  weft_placement place;
  weft_get_placement(context, &place);
  char path[PATH_MAX];
  (void)snprintf(path, sizeof path, "%s/%s", folder, t->gas->file);
  WEFT_TRY(weft_mechanism_read(context, path, t->gas->phase, &t->mechanism));
  const size_t block = (size_t)(t->block = weft_mechanism_species_count(t->mechanism) + 2);
  t->mixed = calloc(MIXED_STATES + IGNITING_STATES + MILLION, block * sizeof(double));
  WEFT_TRY(weft_agree(context, t->mixed ? WEFT_OK : WEFT_FAIL(WEFT_ERROR_MEMORY, "out of memory")));
  if (!t->mixed) return WEFT_ERROR_MEMORY;
  t->igniting = t->mixed + MIXED_STATES * block;
  t->values = t->igniting + IGNITING_STATES * block;
  WEFT_TRY(find_states(context, t->mechanism, t->gas, t->mixed));
  if (weft_rank_count(context) > 1) return time_uneven(t, UNEVEN_CELLS * 10 / t->block);
  if (place.gpu_workers + place.cpu_workers > 1 || place.gpu_workers > 0) {
    const int count = place.gpu_workers > 0 ? MILLION : 4096 * place.cpu_workers;
    WEFT_TRY(time_perturbed(t, count, false));
    return quick ? WEFT_OK : time_perturbed(t, count, true);
  }
  WEFT_TRY(time_states(t, "mixed", t->mixed, MIXED_STATES));
  return time_states(t, "igniting", t->igniting, IGNITING_STATES);
}

static weft_status run(const command_line *line, bool quick) {
  WEFT_CHECK(line->operand_count == 2, WEFT_ERROR_ARGUMENT,
             "name the folder that holds Cantera's h2o2.yaml, gri30.yaml and nDodecane_Reitz.yaml");
  for (size_t i = 0; i < sizeof gases / sizeof *gases; i++) {
    trial t = {.line = line, .gas = &gases[i], .budget = quick ? 0.5 : 2};
    const weft_status status = time_gas(&t, line->operands[1], quick);
    gas_cells_destroy(&t.cells);
    weft_mechanism_destroy(t.mechanism);
    free(t.mixed);
    WEFT_TRY(status);
  }
  return WEFT_OK;
}

const benchmark react_benchmark = {"react", "cell solves, on Cantera's mechanisms in the folder that follows", run};
