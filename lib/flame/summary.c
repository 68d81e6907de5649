/* What is read off a flame: its fields, and the few numbers that sum it up. */
#include "lib/flame/flame.h"

#include "lib/fem/cell.h"
#include "lib/runtime/error.h"
#include "lib/runtime/ranks.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* The fields after the temperature and the species. */
enum { DENSITY, HEAT_RELEASE, VELOCITY };

weft_status weft_flame_name_fields(weft_flame *flame) {
  static const char *const last[] = {"density", "heat_release", "velocity_x", "velocity_y", "velocity_z"};
  const int species = flame->gas.species;
  WEFT_NEW(&flame->pool, flame->field_names, 1 + species + VELOCITY + 3);
  flame->field_names[0] = "T";
  for (int k = 0; k < species; k++) {
    const char *own = weft_mechanism_species_name(flame->setup->mechanism, k);
    const size_t size = strlen(own) + sizeof "Y_";
    char *name = NULL;
    WEFT_NEW(&flame->pool, name, size);
    (void)snprintf(name, size, "Y_%s", own);
    flame->field_names[1 + k] = name;
  }
  memcpy((void *)(flame->field_names + 1 + species), (const void *)last, sizeof last);
  return WEFT_OK;
}

typedef struct {
  weft_line_matrix slopes;
  double weights[WEFT_CUBE];
} differentiation;

/* The first column has the potential. The others get the integrals of its gradient times the basis functions. */
static weft_status add_gradient(const weft_cell_view *cell, void *data) {
  const differentiation *job = data;
  const int dimension = cell->space->dimension;
  double potential[WEFT_CUBE], slopes[3][WEFT_CUBE], gradient[3][WEFT_CUBE];
  weft_map_point point = {0};
  weft_cell_read(cell, 0, potential);
  weft_tensor_slopes(dimension, &job->slopes, potential, slopes);
  for (int k = 0; k < cell->space->cell_size; k++) {
    if (k == 0 || cell->geometry.kind > WEFT_AFFINE) point = weft_cell_point(cell, &cell->space->nodes, k, NULL);
    for (int i = 0; i < dimension; i++) {
      double sum = 0;
      for (int d = 0; d < dimension; d++) sum += point.adjugate[d][i] * slopes[d][k];
      gradient[i][k] = job->weights[k] * sum;
    }
  }
  for (int i = 0; i < dimension; i++) weft_cell_add(cell, 1 + i, gradient[i]);
  return WEFT_OK;
}

static void take_mean(const weft_flame *flame, double *site, double *row) { // NOLINT(readability-non-const-parameter)
  for (int i = 0; i < flame->grid->space->dimension; i++) row[1 + i] /= site[WEFT_SITE_VOLUME];
}

/* The state's potential is half a step old. */
static weft_status find_velocity(weft_flame *flame) {
  weft_grid *grid = flame->grid;
  if (!grid->flow)
    WEFT_TRY(weft_vector_create(weft_space_layout(grid->space), 1 + grid->space->dimension, &grid->flow));
  weft_vector *flow = grid->flow;
  WEFT_TRY(weft_vector_set(flow, 0));
  weft_vector **v = grid->vectors;
  differentiation job = {weft_basis_slopes(&grid->space->nodes)};
  weft_cell_weights(grid->space, job.weights);
  WEFT_TRY(
      weft_vector_combine(1, v[WEFT_FLAME_STATE], flame->clock.last_step / 2, v[WEFT_FLAME_TREND], v[WEFT_FLAME_Y]));
  WEFT_TRY(weft_vector_copy_columns(v[WEFT_FLAME_Y], WEFT_POTENTIAL, 1, flow, 0));
  WEFT_TRY(weft_halo_update(flow));
  WEFT_TRY_ALL(flame->context, weft_space_visit_parallel(grid->space, flow, WEFT_READ_WRITE, add_gradient, &job));
  WEFT_TRY(weft_halo_accumulate(flow));
  WEFT_TRY(weft_grid_each_site(grid, WEFT_READ, flow, take_mean));
  return weft_vector_copy_columns(flow, 1, grid->space->dimension, grid->fields, 1 + flame->gas.species + VELOCITY);
}

weft_status weft_flame_fields(weft_flame *flame, weft_vector **fields, const char *const **names) {
  WEFT_REQUIRE(flame);
  weft_grid *grid = flame->grid;
  WEFT_TRY(weft_grid_expose(grid));
  weft_layout *layout = weft_space_layout(grid->space);
  weft_vector *x = grid->vectors[WEFT_FLAME_X];
  const int species = flame->gas.species, dimension = grid->space->dimension;
  if (!grid->fields) WEFT_TRY(weft_vector_create(layout, 1 + species + VELOCITY + dimension, &grid->fields));
  if (fields) *fields = grid->fields;
  if (names) *names = flame->field_names;
  WEFT_TRY(weft_vector_copy_columns(x, WEFT_THERMAL, 1, grid->fields, 0));
  WEFT_TRY(weft_vector_copy_columns(x, WEFT_SPECIES, species, grid->fields, 1));
  WEFT_TRY(weft_vector_copy_columns(x, WEFT_POTENTIAL, 1, grid->fields, 1 + species + DENSITY));
  WEFT_TRY(weft_vector_copy_columns(grid->vectors[WEFT_FLAME_REACTION], WEFT_ENERGY, 1, grid->fields,
                                    1 + species + HEAT_RELEASE));
  return find_velocity(flame);
}

/* These reductions borrow scalars that a step sets before it reads them. */
static weft_status integrate(weft_flame *flame, weft_flame_array array, double *integrals) {
  weft_scalar *result = flame->scalars[WEFT_SCALAR_GAINS];
  WEFT_TRY(weft_vector_dot(flame->grid->vectors[WEFT_FLAME_Y], flame->grid->vectors[array], result));
  return weft_scalar_get(result, integrals);
}

static weft_status find_extremes(weft_flame *flame, weft_flame_summary *summary) {
  weft_scalar *result = flame->scalars[WEFT_SCALAR_ERRORS];
  double *values = flame->values[WEFT_SCALAR_ERRORS];
  WEFT_TRY(weft_vector_max(flame->grid->vectors[WEFT_FLAME_X], result));
  WEFT_TRY(weft_scalar_get(result, values));
  summary->max_temperature = values[WEFT_THERMAL];
  WEFT_TRY(weft_vector_min(flame->grid->vectors[WEFT_FLAME_X], result));
  WEFT_TRY(weft_scalar_get(result, values));
  summary->min_temperature = values[WEFT_THERMAL];
  summary->min_mass_fraction = INFINITY;
  for (int k = 0; k < flame->gas.species; k++)
    summary->min_mass_fraction = fmin(summary->min_mass_fraction, values[WEFT_SPECIES + k]);
  return WEFT_OK;
}

weft_status weft_flame_summarise(weft_flame *flame, weft_flame_summary *summary) {
  WEFT_REQUIRE(flame);
  WEFT_REQUIRE(summary);
  const weft_flame_clock *clock = &flame->clock;
  double *integrals = flame->values[WEFT_SCALAR_GAINS];
  WEFT_TRY(weft_grid_expose(flame->grid));
  WEFT_TRY(integrate(flame, WEFT_FLAME_STATE, flame->masses));
  WEFT_TRY(integrate(flame, WEFT_FLAME_REACTION, flame->productions));
  WEFT_TRY(integrate(flame, WEFT_FLAME_X, integrals));
  *summary = (weft_flame_summary){.time = clock->time,
                                  .steps = (int)clock->steps,
                                  .rejected_steps = (int)clock->rejected_steps,
                                  .adaptations = (int)clock->adaptations,
                                  .last_step = clock->last_step,
                                  .stages = (int)clock->stages,
                                  .heat_release = flame->productions[WEFT_ENERGY],
                                  .enthalpy = flame->masses[WEFT_ENERGY],
                                  .enthalpy_gain = flame->gains[WEFT_ENERGY],
                                  .masses = flame->masses + WEFT_SPECIES,
                                  .mass_gains = flame->gains + WEFT_SPECIES,
                                  .productions = flame->productions + WEFT_SPECIES};
  summary->burnt = integrals[WEFT_ENERGY];
  return find_extremes(flame, summary);
}
