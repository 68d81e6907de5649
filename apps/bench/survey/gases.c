/* The survey's rows for mechanisms, cell solves and flames. */
#include "apps/bench/survey/survey.h"

#include "apps/bench/react_states.h"

#include <math.h>
#include <stdlib.h>

extern const weft_kernel robertson_cpu, robertson_cuda; /* from the examples */

static weft_status read_mechanism(survey *s, weft_mechanism **mechanism) {
  WEFT_TRY(weft_mechanism_read(s->context, survey_path(s, "mechanism", "yaml"), NULL, mechanism));
  s->items = weft_mechanism_species_count(*mechanism);
  s->check = weft_mechanism_reaction_count(*mechanism);
  return WEFT_OK;
}

/* `values` has room for two sets of fractions. */
static weft_status evaluate_gas(survey *s, const weft_mechanism *mechanism, const weft_transport *transport,
                                double *values) {
  const int count = weft_mechanism_species_count(mechanism);
  for (int k = 0; k < count; k++) values[k] = 1 + k % 3;
  WEFT_TRY(weft_mechanism_mass_fractions(mechanism, values, values));
  s->check = weft_mechanism_properties(mechanism, 900, 2e5, values).cp +
             weft_transport_conductivity(transport, 900, values) + weft_transport_viscosity(transport, 900, values);
  return weft_transport_diffusivities(transport, 900, 2e5, values, WEFT_MOLE_FRACTION_GRADIENT, values + count);
}

void survey_mechanisms(survey *s) {
  weft_mechanism *mechanism = NULL;
  weft_transport *transport = NULL;
  weft_layout *layout = NULL;
  weft_reactor *reactor = NULL;
  s->noun = "species that polymerise";
  SURVEY_ROW(s, SET_UP, "mechanism_read", 2 * survey_file_bytes(s), read_mechanism(s, &mechanism));
  const double pairs = 40 * s->items * s->items;
  double *values = survey_allocate(s, 2 * (size_t)s->items, sizeof *values);
  SURVEY_ROW(s, SET_UP, "transport_create", pairs, weft_transport_create(mechanism, &transport));
  if (values)
    SURVEY_ROW(s, ON_HOST, "a gas's properties and transport", pairs, evaluate_gas(s, mechanism, transport, values));
  SURVEY_PREPARE(s, weft_layout_create_even(s->context, 101, &layout));
  SURVEY_ROW(s, SET_UP, "reactor_create", 2 * survey_file_bytes(s),
             weft_reactor_create(layout, mechanism, NULL, &reactor));
  weft_reactor_destroy(reactor);
  weft_layout_destroy(layout);
  weft_transport_destroy(transport);
  weft_mechanism_destroy(mechanism);
  free(values);
}

static weft_status read_table(survey *s, const weft_mechanism *mechanism, weft_gas_table **table) {
  WEFT_TRY(weft_agree(
      s->context, weft_gas_table_read(mechanism, survey_path(s, "states", "csv"), 1e-6, WEFT_CONSTANT_VOLUME, table)));
  s->items = s->check = (*table)->count;
  return WEFT_OK;
}

static weft_status advance(const gas_cells *cells) {
  WEFT_TRY(weft_vector_copy(cells->start, cells->states));
  return weft_reactor_advance(cells->reactor, 1e-6, cells->states);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the reactor advances this rank's `states`
static void advance_arrays(survey *s, const gas_cells *cells, double *states, size_t count) {
  double *own = survey_allocate(s, 2 * count, sizeof *own);
  if (!own) return;
  for (size_t i = 0; i < 2 * count; i++) own[i] = states[i % count * (size_t)cells->block + i / count];
  const weft_reactor_arrays arrays = {
      own, own + count, .mass_fractions = states + 2, .cell_stride = cells->block, .species_stride = 1, .dt = 1e-6};
  SURVEY_ROW(s, SET_UP, "reactor_advance_arrays", 16 * s->items * cells->block,
             weft_reactor_advance_arrays(cells->reactor, &arrays));
  free(own);
}

static void time_cells(survey *s, const weft_mechanism *mechanism, const weft_gas_table *table, gas_cells *c) {
  const int count = survey_share(s, table->count), block = weft_mechanism_species_count(mechanism) + 2;
  double *states = table->states + (long)table->count * weft_rank(s->context) / weft_rank_count(s->context) * block;
  const double n = s->items * block * sizeof(double);
  weft_vector *one = NULL, *rates = NULL;
  SURVEY_PREPARE(s, gas_cells_create(s->context, mechanism, count, (weft_cell_options){0}, c));
  SURVEY_PREPARE(s, copy_entries(c->start, WEFT_WRITE, states));
  SURVEY_PREPARE(s, weft_vector_create(c->layout, 1, &one));
  SURVEY_PREPARE(s, weft_vector_create(c->layout, block + 1, &rates));
  s->result = c->states;
  SURVEY_ROW(s, AS_TASKS, "reactor_advance, 1 µs", 4 * n, advance(c));
  s->result = one;
  SURVEY_ROW(s, AS_TASKS, "reactor_temperature", n, weft_reactor_temperature(c->reactor, c->start, one));
  SURVEY_ROW(s, AS_TASKS, "reactor_heat_release", n, weft_reactor_heat_release(c->reactor, c->start, one));
  s->result = rates;
  SURVEY_ROW(s, AS_TASKS, "reactor_rates", 2 * n, weft_reactor_rates(c->reactor, c->start, rates));
  s->result = NULL;
  SURVEY_ROW(s, SET_UP, "reactor_balance", 16 * s->items, weft_reactor_balance(c->reactor));
  advance_arrays(s, c, states, (size_t)count);
  weft_vector_destroy(rates);
  weft_vector_destroy(one);
}

void survey_reactors(survey *s) {
  weft_mechanism *mechanism = NULL;
  weft_gas_table *table = NULL;
  gas_cells cells = {0};
  s->noun = "cells of 37 such species";
  SURVEY_PREPARE(s, weft_mechanism_read(s->context, survey_path(s, "gas", "yaml"), NULL, &mechanism));
  SURVEY_ROW(s, SET_UP, "gas_table_read", survey_file_bytes(s) + 8 * 39 * s->items, read_table(s, mechanism, &table));
  if (table && s->status == WEFT_OK) time_cells(s, mechanism, table, &cells);
  gas_cells_destroy(&cells);
  weft_gas_table_destroy(table);
  weft_mechanism_destroy(mechanism);
}

static weft_status advance_problem(weft_problem *problem, weft_vector *start, weft_vector *states) {
  WEFT_TRY(weft_vector_combine(1e-3, start, 0, start, states));
  return weft_problem_advance(problem, &(weft_cell_step){.dt = 0.01}, states);
}

void survey_problems(survey *s) {
  weft_problem_options options = {.cpu = &robertson_cpu};
#ifdef WEFT_HAVE_CUDA
  options.cuda = &robertson_cuda;
#endif
  weft_layout *layout = NULL;
  weft_problem *problem = NULL;
  weft_vector *start = NULL, *states = NULL;
  s->items = (double[]){101, 1009, 10091}[s->size];
  s->noun = "cells of Robertson's problem, compiled without `-march`";
  SURVEY_PREPARE(s, weft_layout_create_even(s->context, survey_share(s, (long)s->items), &layout));
  SURVEY_PREPARE(s, weft_vector_create(layout, 3, &start));
  SURVEY_PREPARE(s, weft_vector_create(layout, 3, &states));
  SURVEY_PREPARE(s, survey_fill(start));
  SURVEY_ROW(s, SET_UP, "problem_create", 24 * s->items, weft_problem_create(layout, &options, &problem));
  s->result = states;
  SURVEY_ROW(s, AS_TASKS, "problem_advance", 4 * 24 * s->items, advance_problem(problem, start, states));
  weft_problem_destroy(problem);
  weft_vector_destroy(states);
  weft_vector_destroy(start);
  weft_layout_destroy(layout);
}

static weft_status create_flame(survey *s, const weft_case *setup, weft_flame **flame) {
  WEFT_TRY(weft_flame_create(s->context, setup, flame));
  s->items = s->check = (double)weft_layout_size(weft_space_layout(weft_flame_space(*flame)));
  return WEFT_OK;
}

static weft_status take_steps(weft_flame *flame, int count) {
  for (int step = 0; step < count; step++) WEFT_TRY(weft_flame_step(flame, INFINITY));
  return WEFT_OK;
}

static weft_status save_flame(survey *s, weft_flame *flame) {
  weft_checkpoint *checkpoint = NULL;
  WEFT_TRY(weft_checkpoint_create(weft_flame_space(flame), &checkpoint));
  weft_status status = weft_flame_save(flame, checkpoint);
  if (status == WEFT_OK) status = weft_checkpoint_save(checkpoint, survey_path(s, "written", "h5"));
  weft_checkpoint_destroy(checkpoint);
  return status;
}

void survey_flames(survey *s) {
  weft_case *setup = NULL;
  weft_flame *flame = NULL, *restored = NULL;
  weft_checkpoint *checkpoint = NULL;
  weft_flame_summary summary;
  weft_flame_front front;
  weft_vector *fields = NULL;
  const char *const *names = NULL;
  s->noun = "nodes of a lean hydrogen flame";
  SURVEY_PREPARE(s, weft_case_read(s->context, survey_path(s, "case", "yaml"), &setup));
  SURVEY_ROW(s, SET_UP, "flame_create", 2 * 88 * s->items, create_flame(s, setup, &flame));
  const double n = 88 * s->items; /* the state */
  SURVEY_ROW(s, SET_UP, "flame_step, the first 8", 8 * 2 * n, take_steps(flame, 8));
  SURVEY_ROW(s, SET_UP, "flame_fields", 2 * n, weft_flame_fields(flame, &fields, &names));
  SURVEY_ROW(s, ON_HOST, "flame_summarise", n, weft_flame_summarise(flame, &summary));
  SURVEY_ROW(s, ON_HOST, "flame_find_front", n, weft_flame_find_front(flame, &summary, &front));
  SURVEY_ROW(s, SET_UP, "flame_save, checkpoint_save", 2 * n, save_flame(s, flame));
  SURVEY_PREPARE(s, weft_checkpoint_open(s->context, s->path, &checkpoint));
  SURVEY_ROW(s, SET_UP, "flame_restore", 2 * n, weft_flame_restore(s->context, setup, checkpoint, &restored));
  weft_checkpoint_destroy(checkpoint);
  weft_flame_destroy(restored);
  weft_flame_destroy(flame);
  weft_case_destroy(setup);
}
