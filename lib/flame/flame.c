/* A flame's life and its time step.
 *
 * Strang splitting: half a step of chemistry, a step of diffusion, half a step of chemistry. The last half is put off,
 * and joins the next step's first unless the state is looked at in between. The state holds the enthalpy, since that is
 * what diffuses at unity Lewis number, and what chemistry at constant pressure leaves alone. */
#include "lib/flame/flame.h"

#include "lib/runtime/error.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <weft/trace.h>

static const double default_diffusion_tolerance = 1e-6;

static double time_step(const weft_case *setup) { return setup->end_time / setup->steps; }

static bool is_positive(double value) { return value > 0 && isfinite(value); }

static weft_status check_case(const weft_case *setup) {
  WEFT_CHECK(setup && setup->mechanism && setup->mass_fractions, WEFT_ERROR_ARGUMENT,
             "a flame needs a case with a mechanism and mass fractions");
  WEFT_CHECK(is_positive(setup->temperature) && is_positive(setup->pressure) && is_positive(setup->diffusivity),
             WEFT_ERROR_ARGUMENT,
             "the temperature (%g K), pressure (%g Pa) and diffusivity (%g m^2/s) must be positive", setup->temperature,
             setup->pressure, setup->diffusivity);
  WEFT_CHECK(is_positive(setup->end_time) && setup->steps > 0, WEFT_ERROR_ARGUMENT, "cannot reach %g s in %d steps",
             setup->end_time, setup->steps);
  for (int i = 0; i < setup->hot_spot_count; i++)
    WEFT_CHECK(setup->hot_spots && is_positive(setup->hot_spots[i].radius) &&
                   is_positive(setup->hot_spots[i].temperature),
               WEFT_ERROR_ARGUMENT, "hot spot %d needs a positive radius and temperature", i);
  return WEFT_OK;
}

static weft_status name_fields(weft_flame *flame) {
  WEFT_NEW(&flame->pool, flame->field_names, flame->block);
  flame->field_names[0] = "T";
  for (int column = 1; column < flame->block; column++) {
    const char *species = weft_mechanism_species_name(flame->setup->mechanism, column - 1);
    const size_t size = strlen(species) + sizeof "Y_";
    char *name = NULL;
    WEFT_NEW(&flame->pool, name, size);
    snprintf(name, size, "Y_%s", species);
    flame->field_names[column] = name;
  }
  return WEFT_OK;
}

static weft_status allocate(weft_context *context, const weft_case *setup, weft_flame **result) {
  WEFT_TRY(check_case(setup));
  weft_pool pool = {0};
  WEFT_NEW(&pool, *result, 1);
  weft_flame *flame = *result;
  *flame = (weft_flame){.pool = pool, .context = context, .setup = setup, .measured_time = NAN};
  flame->block = 1 + weft_mechanism_species_count(setup->mechanism);
  WEFT_NEW(&flame->pool, flame->progress_weights, flame->block - 1);
  for (int i = 0; i < WEFT_MEASURE_COUNT; i++) WEFT_NEW(&flame->pool, flame->measured[i], flame->block);
  return name_fields(flame);
}

/* The chemistry is not recorded: its tasks are long, and the reactor forms its batches anew as the front moves. */
static weft_status record_diffusion(weft_flame *flame) {
  WEFT_TRY(weft_graph_begin(flame->context));
  weft_phase_begin(flame->context, "diffusion");
  const weft_status status = weft_diffusion_step(&flame->diffusion, flame->state);
  weft_phase_end(flame->context);
  const weft_status ended = weft_graph_end(flame->context, &flame->diffusion_step);
  return ended != WEFT_OK ? ended : status;
}

static weft_status build(weft_flame *flame) {
  const weft_case *setup = flame->setup;
  WEFT_TRY(weft_mesh_create_box(flame->context, &setup->box, &flame->mesh));
  WEFT_TRY(weft_space_create(flame->mesh, setup->degree, &flame->space));
  weft_layout *layout = weft_space_layout(flame->space);
  WEFT_TRY(weft_vector_create(layout, flame->block, &flame->state));
  WEFT_TRY(weft_vector_create(layout, flame->block, &flame->fields));
  WEFT_TRY(weft_vector_create(layout, 1, &flame->temperature));
  for (int i = 0; i < WEFT_MEASURE_COUNT; i++)
    WEFT_TRY(weft_scalar_create(flame->context, flame->block, &flame->measures[i]));

  const weft_reactor_options chemistry = {.pressure = setup->pressure, .cell = setup->chemistry};
  WEFT_TRY(weft_reactor_create(layout, setup->mechanism, &chemistry, &flame->reactor));
  const double tolerance = setup->diffusion_tolerance != 0 ? setup->diffusion_tolerance : default_diffusion_tolerance;
  WEFT_TRY(weft_diffusion_create(flame->space, flame->block, setup->diffusivity * time_step(setup), tolerance,
                                 &flame->diffusion));
  WEFT_TRY(weft_flame_find_progress_weights(flame));
  WEFT_TRY(weft_flame_set_initial_state(flame));
  return record_diffusion(flame);
}

weft_status weft_flame_create(weft_context *context, const weft_case *setup, weft_flame **flame) {
  WEFT_REQUIRE(context);
  WEFT_REQUIRE(flame);
  weft_flame *made = NULL;
  weft_status status = weft_agree(context, allocate(context, setup, &made));
  if (status == WEFT_OK && made) status = build(made);
  if (status != WEFT_OK) weft_flame_destroy(made);
  *flame = status == WEFT_OK ? made : NULL;
  return status;
}

void weft_flame_destroy(weft_flame *flame) {
  if (!flame) return;
  weft_graph_destroy(flame->diffusion_step);
  weft_diffusion_destroy(&flame->diffusion);
  weft_reactor_destroy(flame->reactor);
  for (int i = 0; i < WEFT_MEASURE_COUNT; i++) weft_scalar_destroy(flame->measures[i]);
  weft_vector_destroy(flame->temperature);
  weft_vector_destroy(flame->fields);
  weft_vector_destroy(flame->state);
  weft_space_destroy(flame->space);
  weft_mesh_destroy(flame->mesh);
  weft_pool_free(&flame->pool);
}

weft_space *weft_flame_space(const weft_flame *flame) { return flame->space; }

double weft_flame_time(const weft_flame *flame) {
  return flame->setup->end_time * ((double)flame->step / flame->setup->steps);
}

weft_status weft_flame_explain(weft_flame *flame, weft_status status) {
  if (status == WEFT_OK) return WEFT_OK;
  char symptom[WEFT_MESSAGE_SIZE];
  snprintf(symptom, sizeof symptom, "%s", weft_error_message());
  const weft_status cause = weft_wait(flame->context);
  return WEFT_FAIL(cause != WEFT_OK ? cause : status, "before t = %g s: %s", weft_flame_time(flame),
                   cause != WEFT_OK ? weft_error_message() : symptom);
}

weft_status weft_flame_wait(weft_flame *flame) {
  WEFT_REQUIRE(flame);
  return weft_flame_explain(flame, weft_wait(flame->context));
}

weft_status weft_flame_settle(weft_flame *flame) {
  if (flame->chemistry_owed == 0) return WEFT_OK;
  weft_phase_begin(flame->context, "chemistry");
  const weft_status status = weft_reactor_advance(flame->reactor, flame->chemistry_owed, flame->state);
  weft_phase_end(flame->context);
  flame->chemistry_owed = 0;
  return status;
}

weft_status weft_flame_step(weft_flame *flame) {
  WEFT_REQUIRE(flame);
  const double half_step = time_step(flame->setup) / 2;
  flame->chemistry_owed += half_step;
  WEFT_TRY(weft_flame_explain(flame, weft_flame_settle(flame)));
  WEFT_TRY(weft_graph_replay(flame->diffusion_step));
  flame->chemistry_owed = half_step;
  flame->step++;
  return WEFT_OK;
}
