/* A flame's life. */
#include "lib/flame/flame.h"

#include "lib/runtime/error.h"
#include "lib/runtime/ranks.h"
#include "lib/runtime/submit.h"

#include <math.h>

static const double default_time_tolerance = 0.04, default_space_tolerance = 0.04;

/* What a solve leaves becomes a drift from the equation of state, which the next step takes back. */
static const double default_solver_tolerance = 1e-3;

static bool is_positive(double value) { return value > 0 && isfinite(value); }

static weft_status check_boundaries(const weft_case *setup) {
  bool open = false;
  for (int i = 0; i < setup->boundary_count; i++) {
    const weft_case_boundary *boundary = &setup->boundaries[i];
    WEFT_CHECK(setup->boundaries && boundary->name && (unsigned)boundary->kind <= WEFT_OUTFLOW, WEFT_ERROR_ARGUMENT,
               "boundary %d needs a name and a weft_boundary_kind", i);
    const bool enters = boundary->kind == WEFT_INFLOW;
    WEFT_CHECK(is_positive(boundary->temperature) || (!enters && boundary->kind != WEFT_ISOTHERMAL_WALL),
               WEFT_ERROR_ARGUMENT, "the boundary '%s' cannot be at %g K", boundary->name, boundary->temperature);
    WEFT_CHECK(!enters || (boundary->mass_fractions && boundary->speed >= 0 && isfinite(boundary->speed)),
               WEFT_ERROR_ARGUMENT, "the inflow '%s' needs mass fractions and a speed", boundary->name);
    open = open || boundary->kind == WEFT_OUTFLOW;
  }
  WEFT_CHECK(open, WEFT_ERROR_ARGUMENT, "a gas that expands at constant pressure needs an outflow");
  return WEFT_OK;
}

static weft_status check_zones(const weft_case *setup) {
  for (int i = 0; i < setup->hot_region_count; i++)
    WEFT_CHECK(setup->hot_regions && is_positive(setup->hot_regions[i].zone.radius) &&
                   (setup->hot_regions[i].burnt || is_positive(setup->hot_regions[i].temperature)),
               WEFT_ERROR_ARGUMENT, "hot region %d needs a positive radius and temperature", i);
  for (int i = 0; i < setup->heat_source_count; i++)
    WEFT_CHECK(setup->heat_sources && is_positive(setup->heat_sources[i].zone.radius) &&
                   is_positive(setup->heat_sources[i].power),
               WEFT_ERROR_ARGUMENT, "heat source %d needs a positive radius and power", i);
  return WEFT_OK;
}

static weft_status check_case(const weft_case *setup) {
  WEFT_CHECK(setup && setup->mechanism && setup->mass_fractions, WEFT_ERROR_ARGUMENT,
             "a flame needs a case with a mechanism and mass fractions");
  WEFT_CHECK(is_positive(setup->temperature) && is_positive(setup->pressure), WEFT_ERROR_ARGUMENT,
             "the temperature (%g K) and the pressure (%g Pa) must be positive", setup->temperature, setup->pressure);
  WEFT_CHECK(setup->degree >= WEFT_FLAME_LEAST_DEGREE && setup->degree <= WEFT_FLAME_MOST_DEGREE, WEFT_ERROR_ARGUMENT,
             "a flame's elements have a degree from %d to %d, not %d", WEFT_FLAME_LEAST_DEGREE, WEFT_FLAME_MOST_DEGREE,
             setup->degree);
  WEFT_CHECK(setup->time_tolerance >= 0 && setup->space_tolerance >= 0 && setup->longest_step >= 0, WEFT_ERROR_ARGUMENT,
             "the tolerances and the longest step cannot be negative");
  WEFT_CHECK(setup->solver_tolerance >= 0 && setup->solver_tolerance < 1, WEFT_ERROR_ARGUMENT,
             "the solver's tolerance is below 1, not %g", setup->solver_tolerance);
  WEFT_TRY(check_zones(setup));
  return check_boundaries(setup);
}

static weft_status allocate(weft_context *context, const weft_case *setup, weft_flame **result) {
  WEFT_TRY(check_case(setup));
  weft_pool pool = {0};
  WEFT_NEW(&pool, *result, 1);
  weft_flame *flame = *result;
  *flame = (weft_flame){.pool = pool, .context = context, .setup = setup, .inflow_factor = 1};
  flame->time_tolerance = setup->time_tolerance > 0 ? setup->time_tolerance : default_time_tolerance;
  flame->space_tolerance = setup->space_tolerance > 0 ? setup->space_tolerance : default_space_tolerance;
  flame->solver_tolerance = setup->solver_tolerance > 0 ? setup->solver_tolerance : default_solver_tolerance;
  const int species = weft_mechanism_species_count(setup->mechanism);
  const int block = (WEFT_SPECIES + species + WEFT_ROW_MULTIPLE - 1) / WEFT_ROW_MULTIPLE * WEFT_ROW_MULTIPLE;
  flame->gas = (weft_flame_tables){species, block, .unity_lewis = setup->transport == WEFT_UNITY_LEWIS,
                                   .pressure = setup->pressure};
  double **rows[] = {&flame->burnt_fractions, &flame->mixing_scales, &flame->gains, &flame->masses,
                     &flame->productions};
  for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) WEFT_NEW(&flame->pool, *rows[i], block);
  for (int i = 0; i < WEFT_SCALAR_COUNT; i++) WEFT_NEW(&flame->pool, flame->values[i], block);
  return weft_flame_name_fields(flame);
}

weft_status weft_flame_allocate(weft_context *context, const weft_case *setup, weft_flame **flame) {
  *flame = NULL;
  WEFT_TRY_ALL(context, allocate(context, setup, flame));
  weft_flame *made = *flame;
  made->works_ahead = weft_home_is_gpu(context, 0);
  weft_ranks_allreduce(weft_ranks_of(context), &made->works_ahead, 1, MPI_C_BOOL, MPI_LOR);
  const int counts[WEFT_SCALAR_COUNT] = {[WEFT_SCALAR_NUMBERS] = WEFT_NUMBER_COUNT,
                                         [WEFT_SCALAR_GAUGES] = WEFT_GAUGE_COUNT,
                                         [WEFT_SCALAR_PEAKS] = 1 + made->gas.species};
  for (int i = 0; i < WEFT_SCALAR_COUNT; i++)
    WEFT_TRY(weft_scalar_create(context, counts[i] ? counts[i] : made->gas.block, &made->scalars[i]));
  return weft_flame_describe_gas(made);
}

weft_status weft_flame_install(weft_flame *flame, weft_mesh *mesh) {
  weft_flame_drop_plan(flame);
  weft_grid_destroy(flame->grid);
  WEFT_TRY(weft_grid_begin(flame, mesh, &flame->grid));
  return weft_grid_finish(flame->grid);
}

weft_status weft_flame_create(weft_context *context, const weft_case *setup, weft_flame **flame) {
  WEFT_REQUIRE(context);
  WEFT_REQUIRE(flame);
  weft_flame *made = NULL;
  weft_status status = weft_flame_allocate(context, setup, &made);
  if (status == WEFT_OK) status = weft_flame_start(made);
  if (status != WEFT_OK) weft_flame_destroy(made);
  *flame = status == WEFT_OK ? made : NULL;
  return status;
}

void weft_flame_destroy(weft_flame *flame) {
  if (!flame) return;
  weft_flame_drop_plan(flame);
  weft_grid_destroy(flame->grid);
  for (int i = 0; i < WEFT_SCALAR_COUNT; i++) weft_scalar_destroy(flame->scalars[i]);
  weft_buffer_destroy(&flame->tables);
  weft_pool_free(&flame->pool);
}

weft_mesh *weft_flame_mesh(const weft_flame *flame) { return flame->grid->mesh; }
weft_space *weft_flame_space(const weft_flame *flame) { return flame->grid->space; }
double weft_flame_time(const weft_flame *flame) { return flame->clock.time; }
