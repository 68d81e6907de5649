/* The gas before and after the flame: the initial state, and the burnt state that progress is measured against. */
#include "lib/flame/flame.h"

#include <math.h>
#include <string.h>

/* Any fuel burns out within this time from this temperature. */
static const double burning_time = 1, lighting_temperature = 1500;

/* A gas whose burning would warm it by fewer kelvin than this counts as inert. */
static const double least_warming = 1;

static weft_gas_properties at_temperature(const weft_case *setup, double temperature, const double *mass_fractions) {
  return weft_mechanism_properties(setup->mechanism, temperature, setup->pressure, mass_fractions);
}

static void write_fresh_state(const weft_flame *flame, double temperature, double *state) {
  state[0] = at_temperature(flame->setup, temperature, flame->setup->mass_fractions).enthalpy;
  memcpy(state + 1, flame->setup->mass_fractions, (size_t)(flame->block - 1) * sizeof *state);
}

static void initial_state(const double point[3], double *state, void *data) {
  const weft_flame *flame = data;
  const weft_case *setup = flame->setup;
  double temperature = setup->temperature;
  for (int i = 0; i < setup->hot_spot_count; i++) {
    const weft_hot_spot *spot = &setup->hot_spots[i];
    double square = 0;
    for (int d = 0; d < setup->box.dimension; d++) square += pow((point[d] - spot->centre[d]) / spot->radius, 2);
    temperature += (spot->temperature - setup->temperature) * exp(-square);
  }
  write_fresh_state(flame, temperature, state);
}

weft_status weft_flame_set_initial_state(weft_flame *flame) {
  return weft_space_interpolate(flame->space, initial_state, flame, flame->state);
}

/* One cell on each rank. A cell solve has the same bits everywhere, so the ranks need not compare theirs. */
typedef struct {
  weft_layout *layout;
  weft_vector *vector;
  weft_reactor *reactor;
} lone_cell;

static weft_status burn(const lone_cell *cell, double *state) {
  const size_t bytes = (size_t)weft_vector_block(cell->vector) * sizeof *state;
  double *owned = NULL;
  WEFT_TRY(weft_vector_acquire(cell->vector, 0, WEFT_READ_WRITE, &owned, NULL));
  memcpy(owned, state, bytes);
  weft_vector_release(cell->vector, 0);
  WEFT_TRY(weft_reactor_advance(cell->reactor, burning_time, cell->vector));
  WEFT_TRY(weft_wait(weft_layout_context(cell->layout)));
  WEFT_TRY(weft_vector_acquire(cell->vector, 0, WEFT_READ, &owned, NULL));
  memcpy(state, owned, bytes);
  weft_vector_release(cell->vector, 0);
  return WEFT_OK;
}

/* Lights the fresh gas by heating it, then takes that heat away again and lets the products settle. */
static weft_status find_burnt_state(const weft_flame *flame, lone_cell *cell, double *state) {
  const weft_case *setup = flame->setup;
  const weft_layout_part part = {.first = weft_rank(flame->context), .owned_count = 1};
  const weft_reactor_options options = {.pressure = setup->pressure};
  WEFT_TRY(weft_layout_create(flame->context, 1, &part, &cell->layout));
  WEFT_TRY(weft_vector_create(cell->layout, flame->block, &cell->vector));
  WEFT_TRY(weft_reactor_create(cell->layout, setup->mechanism, &options, &cell->reactor));
  write_fresh_state(flame, fmax(setup->temperature, lighting_temperature), state);
  WEFT_TRY(burn(cell, state));
  state[0] = at_temperature(setup, setup->temperature, setup->mass_fractions).enthalpy;
  return burn(cell, state);
}

/* Progress is the heat released, sum h_k (Y_k,fresh - Y_k) with h_k at the fresh gas's temperature, over the burnt
 * gas's. It is linear in the state, so its integral is smooth in time and converges with the mesh. */
weft_status weft_flame_find_progress_weights(weft_flame *flame) {
  const weft_case *setup = flame->setup;
  double *state = flame->measured[0], *fractions = state + 1;
  lone_cell cell = {0};
  const weft_status status = find_burnt_state(flame, &cell, state);
  weft_reactor_destroy(cell.reactor);
  weft_vector_destroy(cell.vector);
  weft_layout_destroy(cell.layout);
  WEFT_CHECK(status == WEFT_OK, status, "while finding the burnt gas: %s", weft_error_message());

  const weft_gas_properties fresh = at_temperature(setup, setup->temperature, setup->mass_fractions);
  const double heat = fresh.enthalpy - at_temperature(setup, setup->temperature, fractions).enthalpy;
  if (heat < least_warming * fresh.cp) return WEFT_OK;
  memset(state, 0, (size_t)flame->block * sizeof *state);
  for (int k = 0; k < flame->block - 1; k++) {
    fractions[k] = 1;
    flame->progress_weights[k] = -at_temperature(setup, setup->temperature, fractions).enthalpy / heat;
    fractions[k] = 0;
  }
  return WEFT_OK;
}
