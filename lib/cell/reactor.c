/* Reactors: cells whose problem is a mechanism's plan. */
#include "lib/cell/reactor.h"

#include "codelets/chemistry/codelets.h"
#include "lib/cell/plan.h"
#include "lib/cell/shape.h"
#include "lib/runtime/error.h"
#include "lib/runtime/ranks.h"

#include <math.h>
#include <stdlib.h>

_Static_assert((int)WEFT_STATE_ENTHALPY == WEFT_FORM_ENTHALPY &&
                   (int)WEFT_STATE_TEMPERATURE_PRESSURE == WEFT_FORM_TEMPERATURE_PRESSURE &&
                   (int)WEFT_STATE_DENSITY_ENERGY == WEFT_FORM_DENSITY_ENERGY,
               "the plan copies the public form");

int weft_reactor_block(const weft_reactor *reactor) {
  return reactor->mechanism->species_count + (reactor->options.form == WEFT_STATE_ENTHALPY ? 1 : 2);
}

static void name_column(const void *owner, int column, const char **prefix, const char **name) {
  static const char *const leading[][2] = {{"h"}, {"T", "P"}, {"density", "energy"}};
  const weft_reactor *reactor = owner;
  const int species = column - (weft_reactor_block(reactor) - reactor->mechanism->species_count);
  *prefix = species < 0 ? "" : "Y_";
  *name = species < 0 ? leading[reactor->options.form][column] : reactor->mechanism->species[species].name;
}

static weft_status check_options(const weft_reactor_options *options) {
  WEFT_CHECK((unsigned)options->form <= WEFT_STATE_DENSITY_ENERGY, WEFT_ERROR_ARGUMENT, "%d is no weft_state_form",
             (int)options->form);
  WEFT_CHECK((unsigned)options->mode <= WEFT_CONSTANT_VOLUME, WEFT_ERROR_ARGUMENT, "%d is no weft_reactor_mode",
             (int)options->mode);
  WEFT_CHECK(options->form != WEFT_STATE_ENTHALPY || options->mode == WEFT_CONSTANT_PRESSURE, WEFT_ERROR_ARGUMENT,
             "WEFT_STATE_ENTHALPY, the default form, needs the mode WEFT_CONSTANT_PRESSURE");
  WEFT_CHECK(options->form != WEFT_STATE_DENSITY_ENERGY || options->mode == WEFT_CONSTANT_VOLUME, WEFT_ERROR_ARGUMENT,
             "WEFT_STATE_DENSITY_ENERGY needs the mode WEFT_CONSTANT_VOLUME");
  WEFT_CHECK(options->pressure >= 0 && isfinite(options->pressure), WEFT_ERROR_ARGUMENT, "the pressure is %g Pa",
             options->pressure);
  WEFT_CHECK(options->pressure == 0 || options->form == WEFT_STATE_ENTHALPY, WEFT_ERROR_ARGUMENT,
             "only WEFT_STATE_ENTHALPY takes its pressure from the options");
  return WEFT_OK;
}

#define SOUND_STATE "finite numbers that give a positive temperature and density"

static weft_status describe(const weft_context *context, const weft_reactor *reactor, weft_draft *draft,
                            weft_cell_problem *problem) {
  const weft_reactor_options *options = &reactor->options;
  WEFT_TRY(check_options(options));
  *draft = (weft_draft){.mechanism = reactor->mechanism,
                        .head = {.pressure = options->pressure > 0 ? options->pressure : WEFT_ATMOSPHERE,
                                 .form = (int32_t)options->form,
                                 .constant_volume = options->mode == WEFT_CONSTANT_VOLUME,
                                 .forced = options->forced}};
  WEFT_TRY(weft_draft_compile(draft));
  const int slots = draft->head.slots.count, species = draft->head.species_count;
  const weft_lanes_shape shape = weft_shape_choose(context, slots, 2 * species, options->cell.team_size);
  *problem = (weft_cell_problem){
      .codelet = &weft_chemistry_advance_codelet,
      .arguments = {.settings = {.slots = slots, .shape = shape},
                    .block = weft_reactor_block(reactor),
                    .forcing_block = options->forced ? species + 1 : 0},
      .step_work = weft_draft_step_work(draft),
      .invalid = options->forced ? SOUND_STATE ", forcing that drains no more radicals than it has" : SOUND_STATE,
      .name_column = name_column,
      .owner = reactor};
  const weft_plan *plan = NULL;
  WEFT_TRY(weft_draft_pack(draft, shape, &plan, &problem->table_bytes));
  problem->tables = plan;
  /* The team's schedule may differ between ranks. */
  const uint32_t of_head = starpu_hash_crc32c_be_n(plan, offsetof(weft_plan, programs), 0);
  problem->checksum =
      starpu_hash_crc32c_be_n((const char *)plan + plan->constants, plan->programs[0] - plan->constants, of_head);
  return WEFT_OK;
}

weft_status weft_reactor_create(weft_layout *layout, const weft_mechanism *mechanism,
                                const weft_reactor_options *options, weft_reactor **reactor) {
  WEFT_REQUIRE(layout);
  WEFT_REQUIRE(mechanism);
  WEFT_REQUIRE(reactor);
  *reactor = NULL;
  weft_context *context = weft_layout_context(layout);
  weft_reactor *made = NULL;
  WEFT_NEW_ON_ALL(context, made);
  *made = (weft_reactor){.mechanism = mechanism, .options = options ? *options : (weft_reactor_options){0}};
  weft_draft draft = {0};
  weft_cell_problem problem = {0};
  weft_status status = describe(context, made, &draft, &problem);
  status = weft_cells_create(layout, status, &problem, &made->options.cell, &made->cells);
  weft_draft_free(&draft);
  if (status == WEFT_OK)
    *reactor = made;
  else
    weft_reactor_destroy(made);
  return status;
}

void weft_reactor_destroy(weft_reactor *reactor) {
  if (!reactor) return;
  weft_cells_destroy(&reactor->cells);
  weft_vector_destroy(reactor->forcing);
  weft_vector_destroy(reactor->time_steps);
  weft_vector_destroy(reactor->states);
  free(reactor);
}

weft_status weft_reactor_advance(weft_reactor *reactor, double dt, weft_vector *states) {
  WEFT_REQUIRE(reactor);
  return weft_cells_advance(&reactor->cells, __func__, &(weft_cell_step){.dt = dt}, states);
}

weft_status weft_reactor_advance_each(weft_reactor *reactor, const weft_cell_step *step, weft_vector *states) {
  WEFT_REQUIRE(reactor);
  return weft_cells_advance(&reactor->cells, __func__, step, states);
}

weft_status weft_reactor_balance(weft_reactor *reactor) {
  WEFT_REQUIRE(reactor);
  return weft_cells_balance(&reactor->cells);
}

static weft_status observe(const char *call, weft_reactor *reactor, int variant, weft_vector *states,
                           weft_vector *results) {
  WEFT_CHECK(reactor, WEFT_ERROR_ARGUMENT, "%s: `reactor` is NULL", call);
  const int block = variant == WEFT_OBSERVE_RATES ? WEFT_FIRST_RATE + reactor->mechanism->species_count : 1;
  WEFT_TRY(weft_cells_check(&reactor->cells, call, "states", states, weft_reactor_block(reactor)));
  WEFT_TRY(weft_cells_check(&reactor->cells, call, "the result", results, block));
  return weft_cells_observe(&reactor->cells, &weft_chemistry_observe_codelet, variant, states, results);
}

weft_status weft_reactor_temperature(weft_reactor *reactor, weft_vector *states, weft_vector *temperature) {
  return observe(__func__, reactor, WEFT_OBSERVE_TEMPERATURE, states, temperature);
}

weft_status weft_reactor_heat_release(weft_reactor *reactor, weft_vector *states, weft_vector *heat_release) {
  return observe(__func__, reactor, WEFT_OBSERVE_HEAT_RELEASE, states, heat_release);
}

weft_status weft_reactor_rates(weft_reactor *reactor, weft_vector *states, weft_vector *rates) {
  return observe(__func__, reactor, WEFT_OBSERVE_RATES, states, rates);
}
