/* What a flame knows of its gas on any mesh: the codelets' tables, and the burnt state. */
#include "lib/flame/flame.h"

#include "lib/cell/mechanism.h"
#include "lib/cell/transport.h"
#include "lib/runtime/ranks.h"

#include <math.h>
#include <string.h>

/* Any fuel burns out within this time from this temperature. The nitric oxide that this makes takes days to go. */
static const double burning_time = 1, lighting_temperature = 1500, settling_time = 1e7;

/* A gas whose burning would warm it by fewer kelvin than this counts as inert. */
static const double least_warming = 1;

/* An inflow whose elements differ less from the fresh gas's, by mass, counts as having the same. */
static const double least_excess = 0.01;

enum { DISCOUNTS = 20 };

static weft_gas_properties at_temperature(const weft_case *setup, double temperature, const double *mass_fractions) {
  return weft_mechanism_properties(setup->mechanism, temperature, setup->pressure, mass_fractions);
}

void weft_flame_make_state(const weft_flame *flame, double *row) {
  const weft_gas_properties gas = at_temperature(flame->setup, row[WEFT_THERMAL], row + WEFT_SPECIES);
  row[WEFT_ENERGY] = gas.density * gas.enthalpy;
  for (int k = 0; k < flame->gas.species; k++) row[WEFT_SPECIES + k] *= gas.density;
}

static void write_species(const weft_flame *flame, double *tables) {
  const weft_flame_tables *gas = &flame->gas;
  double *pure = flame->masses;
  weft_thermo_range *range = (weft_thermo_range *)(tables + gas->ranges);
  for (int k = 0; k < gas->species; k++) {
    const weft_species *species = &flame->setup->mechanism->species[k];
    tables[gas->inverse_masses + WEFT_SPECIES + k] = 1 / species->molar_mass;
    pure[k] = 1;
    tables[gas->formation + WEFT_SPECIES + k] = at_temperature(flame->setup, flame->setup->temperature, pure).enthalpy;
    pure[k] = 0;
    for (int r = 0; r < gas->range_count; r++)
      *range++ = species->ranges[r < species->range_count ? r : species->range_count - 1];
  }
}

static void write_inflows(const weft_flame *flame, double *tables) {
  for (int i = 0; i < flame->setup->boundary_count; i++) {
    const weft_case_boundary *boundary = &flame->setup->boundaries[i];
    if (boundary->kind != WEFT_INFLOW) continue;
    double *row = tables + flame->gas.inflows + (size_t)i * flame->gas.block;
    row[WEFT_THERMAL] = boundary->temperature;
    memcpy(row + WEFT_SPECIES, boundary->mass_fractions, sizeof *row * flame->gas.species);
    weft_flame_make_state(flame, row);
  }
}

static weft_status write_tables(weft_flame *flame, weft_transport **transport) {
  const weft_mechanism *mechanism = flame->setup->mechanism;
  weft_flame_tables *gas = &flame->gas;
  WEFT_TRY(weft_transport_create(mechanism, transport));
  for (int k = 0; k < gas->species; k++)
    if (mechanism->species[k].range_count > gas->range_count) gas->range_count = mechanism->species[k].range_count;
  gas->ranges = (*transport)->table_size;
  gas->inverse_masses = gas->ranges + sizeof(weft_thermo_range) / sizeof(double) * gas->species * gas->range_count;
  gas->formation = gas->inverse_masses + (size_t)gas->block;
  gas->progress = gas->formation + (size_t)gas->block;
  gas->inflows = gas->progress + (size_t)gas->block;
  const size_t size = gas->inflows + (size_t)flame->setup->boundary_count * gas->block;
  WEFT_TRY(weft_buffer_create(flame->context, WEFT_BUFFER_CONSTANT, size, sizeof(double), &flame->tables));
  memcpy(flame->tables.host, (*transport)->table, sizeof(double) * (*transport)->table_size);
  write_species(flame, flame->tables.host);
  write_inflows(flame, flame->tables.host);
  return WEFT_OK;
}

/* One cell on each rank. A cell solve has the same bits everywhere, so the ranks need not compare theirs. */
typedef struct {
  weft_layout *layout;
  weft_vector *state, *temperature;
  weft_reactor *reactor;
} lone_cell;

static weft_status burn(const weft_flame *flame, const lone_cell *cell, double temperature, double time,
                        double *fractions) {
  const size_t bytes = sizeof *fractions * flame->gas.species;
  double *state = NULL;
  WEFT_TRY(weft_vector_acquire(cell->state, 0, WEFT_READ_WRITE, &state, NULL));
  state[0] = at_temperature(flame->setup, temperature, flame->setup->mass_fractions).enthalpy;
  memcpy(state + 1, fractions, bytes);
  weft_vector_release(cell->state, 0);
  WEFT_TRY(weft_reactor_advance(cell->reactor, time, cell->state));
  WEFT_TRY(weft_wait(flame->context));
  WEFT_TRY(weft_vector_acquire(cell->state, 0, WEFT_READ, &state, NULL));
  for (int k = 0; k < flame->gas.species; k++) fractions[k] = fmax(0, state[1 + k]);
  weft_vector_release(cell->state, 0);
  return WEFT_OK;
}

/* Lights the fresh gas by heating it, then takes that heat away again and lets the products settle. */
static weft_status find_burnt_gas(weft_flame *flame, lone_cell *cell) {
  const weft_case *setup = flame->setup;
  const weft_layout_part part = {.first = weft_rank(flame->context), .owned_count = 1};
  const weft_reactor_options options = {.pressure = setup->pressure};
  WEFT_TRY(weft_layout_create(flame->context, 1, &part, &cell->layout));
  WEFT_TRY(weft_vector_create(cell->layout, 1 + flame->gas.species, &cell->state));
  WEFT_TRY(weft_vector_create(cell->layout, 1, &cell->temperature));
  WEFT_TRY(weft_reactor_create(cell->layout, setup->mechanism, &options, &cell->reactor));
  memcpy(flame->burnt_fractions, setup->mass_fractions, sizeof(double) * flame->gas.species);
  WEFT_TRY(burn(flame, cell, fmax(setup->temperature, lighting_temperature), burning_time, flame->burnt_fractions));
  WEFT_TRY(burn(flame, cell, setup->temperature, settling_time, flame->burnt_fractions));
  WEFT_TRY(weft_reactor_temperature(cell->reactor, cell->state, cell->temperature));
  double *temperature = NULL;
  WEFT_TRY(weft_vector_acquire(cell->temperature, 0, WEFT_READ, &temperature, NULL));
  flame->burnt_temperature = *temperature;
  weft_vector_release(cell->temperature, 0);
  return WEFT_OK;
}

/* Of the fresh gas's mass, what an element has more in `fractions`. */
static double element_excess(const weft_case *setup, int element, const double *fractions) {
  const weft_mechanism *mechanism = setup->mechanism;
  double sum = 0;
  for (int k = 0; k < mechanism->species_count; k++)
    sum += mechanism->species[k].atoms[element] / mechanism->species[k].molar_mass *
           (fractions[k] - setup->mass_fractions[k]);
  return sum * mechanism->atomic_weights[element];
}

static double progress_of(const weft_case *setup, const double *weights, const double *fractions) {
  double sum = 0;
  for (int k = 0; k < setup->mechanism->species_count; k++)
    sum += weights[k] * (fractions[k] - setup->mass_fractions[k]);
  return sum;
}

/* Mixing with an inflow of other elements is no progress. The elements tell how much of it there is, and no reaction
 * changes them. */
static void discount_inflow(const weft_case *setup, const double *fractions, double *weights) {
  const weft_mechanism *mechanism = setup->mechanism;
  double excess[WEFT_MAX_ELEMENTS], square = 0;
  for (int e = 0; e < mechanism->element_count; e++) {
    excess[e] = element_excess(setup, e, fractions);
    square += excess[e] * excess[e];
  }
  if (square < least_excess * least_excess) return;
  const double factor = progress_of(setup, weights, fractions) / square;
  for (int k = 0; k < mechanism->species_count; k++)
    for (int e = 0; e < mechanism->element_count; e++)
      weights[k] -= factor * excess[e] * mechanism->atomic_weights[e] * mechanism->species[k].atoms[e] /
                    mechanism->species[k].molar_mass;
}

/* Progress is the heat released, sum h_k (Y_k,fresh - Y_k) with h_k at the fresh gas's temperature, over the burnt
 * gas's. It is linear in the mass fractions, so its integral is smooth in time and converges with the mesh. Discounting
 * one inflow undoes a part of another's discount, so they take turns. */
static void find_progress_weights(weft_flame *flame) {
  const weft_case *setup = flame->setup;
  const weft_gas_properties fresh = at_temperature(setup, setup->temperature, setup->mass_fractions);
  const double heat = fresh.enthalpy - at_temperature(setup, setup->temperature, flame->burnt_fractions).enthalpy;
  double *tables = flame->tables.host, *weights = tables + flame->gas.progress + WEFT_SPECIES;
  if (heat < least_warming * fresh.cp) return;
  for (int k = 0; k < flame->gas.species; k++) weights[k] = -tables[flame->gas.formation + WEFT_SPECIES + k] / heat;
  for (int turn = 0; turn < DISCOUNTS * setup->boundary_count; turn++) {
    const weft_case_boundary *boundary = &setup->boundaries[turn % setup->boundary_count];
    if (boundary->kind == WEFT_INFLOW) discount_inflow(setup, boundary->mass_fractions, weights);
  }
  const double offset = progress_of(setup, weights, flame->masses); /* of zeros; the fractions sum to one */
  for (int k = 0; k < flame->gas.species; k++) weights[k] += offset;
}

weft_status weft_flame_describe_gas(weft_flame *flame) {
  weft_transport *transport = NULL;
  weft_status status = weft_agree(flame->context, write_tables(flame, &transport));
  weft_transport_destroy(transport);
  WEFT_TRY(status);
  lone_cell cell = {0};
  status = find_burnt_gas(flame, &cell);
  weft_reactor_destroy(cell.reactor);
  weft_vector_destroy(cell.temperature);
  weft_vector_destroy(cell.state);
  weft_layout_destroy(cell.layout);
  WEFT_CHECK(status == WEFT_OK, status, "while finding the burnt gas: %s", weft_error_message());
  find_progress_weights(flame);
  return WEFT_OK;
}
