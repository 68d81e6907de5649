/* Finds the states of an ignition with Weft itself, at tight tolerances. */
#include "apps/bench/react_states.h"

#include <stdlib.h>
#include <string.h>

weft_status gas_cells_create(weft_context *context, const weft_mechanism *mechanism, int count,
                             weft_cell_options options, gas_cells *cells) {
  const weft_reactor_options all = {
      .form = WEFT_STATE_TEMPERATURE_PRESSURE, .mode = WEFT_CONSTANT_VOLUME, .cell = options};
  WEFT_TRY(weft_layout_create_even(context, count, &cells->layout));
  WEFT_TRY(weft_reactor_create(cells->layout, mechanism, &all, &cells->reactor));
  cells->block = weft_reactor_block(cells->reactor);
  WEFT_TRY(weft_vector_create(cells->layout, cells->block, &cells->start));
  return weft_vector_create(cells->layout, cells->block, &cells->states);
}

void gas_cells_destroy(gas_cells *cells) {
  weft_vector_destroy(cells->states);
  weft_vector_destroy(cells->start);
  weft_reactor_destroy(cells->reactor);
  weft_layout_destroy(cells->layout);
  *cells = (gas_cells){0};
}

weft_status copy_entries(weft_vector *vector, weft_access access, double *values) {
  const weft_layout *layout = weft_vector_layout(vector);
  for (int part = 0; part < weft_layout_part_count(layout); part++) {
    const size_t count = (size_t)weft_layout_get_part(layout, part)->owned_count * (size_t)weft_vector_block(vector);
    double *owned = NULL;
    WEFT_TRY(weft_vector_acquire(vector, part, access, &owned, NULL));
    memcpy(access == WEFT_WRITE ? owned : values, access == WEFT_WRITE ? values : owned, count * sizeof *owned);
    weft_vector_release(vector, part);
    values += count;
  }
  return WEFT_OK;
}

enum { STATES = MIXED_STATES + IGNITING_STATES };

typedef struct {
  gas_cells cells;
  weft_vector *time_steps;
  double *trial;
} search;

/* Leaves the results in `trial`. */
static weft_status try_steps(search *s, double *states, double *steps) {
  WEFT_TRY(copy_entries(s->cells.states, WEFT_WRITE, states));
  WEFT_TRY(copy_entries(s->time_steps, WEFT_WRITE, steps));
  WEFT_TRY(
      weft_reactor_advance_each(s->cells.reactor, &(weft_cell_step){.time_steps = s->time_steps}, s->cells.states));
  WEFT_TRY(weft_wait(weft_layout_context(s->cells.layout)));
  return copy_entries(s->cells.states, WEFT_READ, s->trial);
}

/* Brings `count` states from `first` on up to their temperatures, by steps that halve; adds them to `time`. */
static weft_status heat_to(search *s, double *states, int first, int count, const double *temperatures, double longest,
                           double *time) {
  const size_t block = (size_t)s->cells.block;
  for (int halving = 0; halving < 30; halving++) {
    double steps[STATES] = {0};
    for (int i = first; i < first + count; i++) steps[i] = longest / (1 << halving);
    WEFT_TRY(try_steps(s, states, steps));
    for (int i = first; i < first + count; i++) {
      if (s->trial[i * block] > temperatures[i - first]) continue;
      memcpy(states + i * block, s->trial + i * block, block * sizeof *states);
      *time += steps[i];
    }
  }
  return WEFT_OK;
}

static weft_status follow_ignition(search *s, const weft_mechanism *mechanism, const ignition *gas, double *states) {
  const size_t block = (size_t)s->cells.block, bytes = block * sizeof *states;
  double *fresh = states + block, *fuel = s->trial, *air = s->trial + block;
  fresh[0] = gas->temperature;
  fresh[1] = gas->pressure;
  WEFT_TRY(weft_mechanism_parse_fractions(mechanism, gas->fuel, fuel));
  WEFT_TRY(weft_mechanism_parse_fractions(mechanism, "O2:1, N2:3.76", air));
  WEFT_TRY(weft_mechanism_mix(mechanism, fuel, air, 1, fresh + 2));
  for (size_t i = 0; i < STATES; i++) memmove(states + i * block, fresh, bytes);
  double delay = 0, unused = 0, steps[STATES] = {0}, temperatures[IGNITING_STATES];
  WEFT_TRY(heat_to(s, states, 0, 1, &(double){gas->temperature + 400}, 0.01, &delay));
  memcpy(states, fresh, bytes);
  for (int i = 0; i < MIXED_STATES; i++) steps[i] = 2 * delay * i / (MIXED_STATES - 1);
  WEFT_TRY(try_steps(s, states, steps));
  memcpy(states, s->trial, MIXED_STATES * bytes);
  const double rise = states[(MIXED_STATES - 1) * block] - gas->temperature;
  for (int i = 0; i < IGNITING_STATES; i++) temperatures[i] = gas->temperature + rise * (i + 0.5) / IGNITING_STATES;
  return heat_to(s, states, MIXED_STATES, IGNITING_STATES, temperatures, delay, &unused);
}

weft_status find_states(weft_context *context, const weft_mechanism *mechanism, const ignition *gas, double *states) {
  const weft_cell_options tight = {.relative_tolerance = 1e-8, .absolute_tolerance = 1e-14};
  search s = {.trial = calloc(STATES, ((size_t)weft_mechanism_species_count(mechanism) + 2) * sizeof(double))};
  weft_status status = weft_agree(context, s.trial ? WEFT_OK : WEFT_FAIL(WEFT_ERROR_MEMORY, "out of memory"));
  if (status == WEFT_OK) status = gas_cells_create(context, mechanism, STATES, tight, &s.cells);
  if (status == WEFT_OK) status = weft_vector_create(s.cells.layout, 1, &s.time_steps);
  if (status == WEFT_OK && s.trial) status = follow_ignition(&s, mechanism, gas, states);
  weft_vector_destroy(s.time_steps);
  gas_cells_destroy(&s.cells);
  free(s.trial);
  return status;
}

void scatter_states(const double *states, int kinds, int block, double change, bool everything, int count, double *to) {
  unsigned short seed[3] = {1, 2, 3};
  for (int cell = 0; cell < count; cell++, to += block) {
    memcpy(to, states + nrand48(seed) % kinds * block, (size_t)block * sizeof *to);
    to[0] *= 1 + change * (2 * erand48(seed) - 1);
    for (int k = 2; k < block && everything; k++) to[k] *= 1 + change * (2 * erand48(seed) - 1);
  }
}
