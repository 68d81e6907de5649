/* Reactors through the public calls: what they conserve, their forms and arrays, awkward cells, and batches. */
#include "tests/cell/support.h"

#include "lib/cell/reactor.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <weft/graph.h>

static weft_mechanism *zoo;
static int species, block;

static void set_up(void) {
  zoo = read_zoo("zoo");
  species = weft_mechanism_species_count(zoo);
  block = species + 2;
}

static void tear_down(void) {
  weft_mechanism_destroy(zoo);
  test_release();
}

static double *copy_of(const double *values, int count) {
  return memcpy(test_allocate((size_t)count, sizeof *values), values, (size_t)count * sizeof *values);
}

static weft_gas_properties gas_of(const double *state) {
  return weft_mechanism_properties(zoo, state[0], state[1], state + 2);
}

static double element_of(const double *state, int element) {
  double moles = 0;
  for (int k = 0; k < species; k++)
    moles += weft_mechanism_atoms(zoo, k, element) * state[2 + k] / weft_mechanism_molar_mass(zoo, k);
  return moles;
}

START_TEST(elements_and_energy_are_conserved)
{
  enum { CELLS = 24 };
  const double *start = random_states(zoo, CELLS, 7);
  double *states = copy_of(start, CELLS * block), heating = 0;
  advance_states(zoo, (weft_reactor_options){BY_TEMPERATURE, .mode = (weft_reactor_mode)_i}, 1e-3, CELLS, states);
  for (int cell = 0; cell < CELLS; cell++) {
    const double *from = start + cell * block, *to = states + cell * block;
    const weft_gas_properties before = gas_of(from), after = gas_of(to);
    for (int e = 0; e < weft_mechanism_element_count(zoo); e++)
      ck_assert_double_eq_tol(element_of(to, e), element_of(from, e), 1e-13);
    ck_assert_double_eq_tol(_i ? after.energy : after.enthalpy, _i ? before.energy : before.enthalpy,
                            1e-9 * before.cp * to[0]);
    ck_assert_double_eq_tol(_i ? after.density / before.density : to[1] / from[1], 1, 1e-13);
    heating = fmax(heating, to[0] - from[0]);
  }
  ck_assert_double_gt(heating, 300);
}
END_TEST

/* _i = 0: (h, Y) at constant pressure. _i = 1: (density, u, Y) at constant volume. */
START_TEST(every_form_gives_the_same_gas)
{
  double by_temperature[64], state[64], temperature = 0, release = 0;
  make_state(zoo, 1300, 3e5, "H2:2, O2:1, N2:4", by_temperature);
  const weft_gas_properties gas = gas_of(by_temperature);
  memcpy(state, by_temperature, sizeof state);
  state[0] = gas.density;
  state[1] = _i ? gas.energy : gas.enthalpy;
  const weft_reactor_options forms[] = {{.pressure = 3e5},
                                        {.form = WEFT_STATE_DENSITY_ENERGY, .mode = WEFT_CONSTANT_VOLUME}};
  const bench b = bench_create(zoo, forms[_i], 1, state + 1 - _i);
  weft_vector *result = NULL;
  TEST_OK(weft_vector_create(b.layout, 1, &result));
  TEST_OK(weft_reactor_temperature(b.reactor, b.states, result));
  vector_get(result, &temperature);
  ck_assert_double_eq_tol(temperature, 1300, 1e-8);
  TEST_OK(weft_reactor_advance(b.reactor, 1e-4, b.states));
  TEST_OK(weft_reactor_temperature(b.reactor, b.states, result));
  vector_get(result, &temperature);
  vector_get(b.states, state + 1 - _i);
  ck_assert(state[0] == gas.density && state[1] == (_i ? gas.energy : gas.enthalpy));
  advance_states(zoo, (weft_reactor_options){BY_TEMPERATURE, .mode = forms[_i].mode}, 1e-4, 1, by_temperature);
  ck_assert_double_gt(temperature, 2000);
  ck_assert_double_eq_tol(temperature, by_temperature[0], 1e-3);

  /* The heat release is the rate at which the enthalpy would fall, were the temperature held. */
  TEST_OK(weft_reactor_heat_release(b.reactor, b.states, result));
  vector_get(result, &release);
  weft_vector *rates = NULL;
  double values[64];
  TEST_OK(weft_vector_create(b.layout, block + 1, &rates));
  TEST_OK(weft_reactor_rates(b.reactor, b.states, rates));
  vector_get(rates, values);
  for (int k = 0; k < species; k++) values[3 + k] *= -weft_mechanism_molar_mass(zoo, k);
  ck_assert_double_eq_tol(release, weft_mechanism_properties(zoo, temperature, 1, values + 3).enthalpy,
                          1e-6 * fabs(release));
  weft_vector_destroy(rates);
  weft_vector_destroy(result);
  bench_destroy(b);
}
END_TEST

START_TEST(negative_fractions_recover)
{
  double state[64], clean[64];
  make_state(zoo, _i ? 1500 : 300, 5e6, "H2O:2, O2:1, N2:4", state);
  memcpy(clean, state, sizeof clean);
  advance_states(zoo, (weft_reactor_options){BY_TEMPERATURE}, 1, 1, clean);
  for (int k = 0; k < species; k++)
    if (state[2 + k] == 0) state[2 + k] = -1e-6;
  advance_states(zoo, (weft_reactor_options){BY_TEMPERATURE}, 1, 1, state);
  ck_assert_double_eq_tol(state[0], clean[0], 1);
  for (int k = 0; k < species; k++) ck_assert_double_gt(state[2 + k], -3e-5);
}
END_TEST

/* Chain branching must not multiply a negative pool of radicals. */
START_TEST(negative_radicals_do_not_keep_a_fuel_from_burning)
{
  const weft_reactor_options options = {BY_TEMPERATURE, .mode = (weft_reactor_mode)(_i % 2), .cell.max_steps = 1000};
  double start[64], state[64], clean[64];
  const int kind = _i / 2;
  make_state(zoo, 1100 + 200 * kind, 1e5, "H2:2, O2:1, N2:4", start);
  memcpy(clean, start, sizeof clean);
  advance_states(zoo, options, 1e-3, 1, clean);
  ck_assert_double_gt(clean[0], 2000);
  for (int k = 0; k < species; k++)
    if (start[2 + k] == 0) start[2 + k] = (double[]){-1e-10, -1e-8, -1e-6}[kind];
  memcpy(state, start, sizeof state);
  advance_states(zoo, options, 1e-3, 1, state);
  ck_assert_double_eq_tol(state[0], clean[0], 1);
  for (int k = 0; k < species; k++) ck_assert_double_ge(state[2 + k], fmin(start[2 + k], 0) - 1e-10);
  for (int e = 0; e < weft_mechanism_element_count(zoo); e++)
    ck_assert_double_eq_tol(element_of(state, e), element_of(start, e), 1e-13);
  const weft_gas_properties before = gas_of(start), after = gas_of(state);
  ck_assert_double_eq_tol(_i % 2 ? after.energy : after.enthalpy, _i % 2 ? before.energy : before.enthalpy,
                          1e-9 * before.cp * state[0]);
}
END_TEST

START_TEST(a_fuel_may_run_out_under_a_fractional_order)
{
  weft_mechanism *global = read_zoo("global");
  double state[6];
  make_state(global, 1100, 1e5, "H2:1, O2:1, N2:4", state);
  const double water = state[2] * weft_mechanism_molar_mass(global, 2) / weft_mechanism_molar_mass(global, 0);
  advance_states(global, (weft_reactor_options){BY_TEMPERATURE, .cell.max_steps = 1000}, 10, 1, state);
  ck_assert_double_eq_tol(state[2], 0, 1e-10);
  ck_assert_double_eq_tol(state[4], water, 1e-9);
  weft_mechanism_destroy(global);
}
END_TEST

START_TEST(an_energy_within_a_jump_gives_its_temperature)
{
  double state[64], temperature = 0;
  make_state(zoo, 1000, 101325, "O2:1", state);
  const double above = gas_of(state).enthalpy;
  state[0] = nextafter(1000, 0);
  ck_assert_double_gt(above - gas_of(state).enthalpy, 10 * 1e-6 * 1000 * gas_of(state).cp); /* Newton would cycle */
  state[1] = (above + gas_of(state).enthalpy) / 2;
  const bench b = bench_create(zoo, (weft_reactor_options){0}, 1, state + 1);
  weft_vector *result = NULL;
  TEST_OK(weft_vector_create(b.layout, 1, &result));
  TEST_OK(weft_reactor_advance(b.reactor, 1e-3, b.states));
  TEST_OK(weft_reactor_temperature(b.reactor, b.states, result));
  TEST_OK(weft_wait(test_context()));
  vector_get(result, &temperature);
  ck_assert_double_eq_tol(temperature, 1000, 1e-4);
  weft_vector_destroy(result);
  bench_destroy(b);
}
END_TEST

START_TEST(a_failed_cell_is_reported_and_the_others_finish)
{
  enum { CELLS = 30, BAD = 17 };
  weft_context *context = test_context();
  const bool last = weft_rank(context) == weft_rank_count(context) - 1;
  double *start = random_states(zoo, CELLS, 8), *expected = copy_of(start, CELLS * block),
         *states = copy_of(start, CELLS * block);
  advance_states(zoo, (weft_reactor_options){BY_TEMPERATURE}, 1e-7, CELLS, expected);
  if (last) start[BAD * block + _i] = _i == 2 ? (double)NAN : -5;
  if (last) memcpy(expected + BAD * block, start + BAD * block, (size_t)block * sizeof *start);
  const bench b = bench_create(zoo, (weft_reactor_options){BY_TEMPERATURE}, CELLS, start);
  char words[64];
  (void)snprintf(words, sizeof words, "cell %d cannot be advanced", (weft_rank_count(context) - 1) * CELLS + BAD);
  TEST_OK(weft_reactor_advance(b.reactor, 1e-7, b.states));
  TEST_FAILS(weft_wait(context), WEFT_ERROR_NUMERICAL, words);
  ck_assert_ptr_nonnull(strstr(weft_error_message(), (const char *[]){" T=-5 ", " P=-5 ", " Y_H2=nan "}[_i]));
  TEST_OK(weft_wait(context));
  vector_get(b.states, states);
  ck_assert_mem_eq(states, expected, sizeof *states * CELLS * (size_t)block);
  bench_destroy(b);
}
END_TEST

START_TEST(a_failed_cell_is_named_by_its_own_index)
{
  const weft_global base = (weft_global)100 * weft_rank(test_context()), ids[] = {base + 7, base + 3, base + 40};
  const weft_range ranges[] = {{base + 7, 1}, {0, 0}, {base + 39, 2}};
  const weft_layout_part parts[] = {{.owned_count = 3, .ids = ids},
                                    {.owned_count = 3, .range_count = 3, .ranges = ranges}};
  bench b = {0};
  TEST_OK(weft_layout_create(test_context(), 1, &parts[_i], &b.layout));
  TEST_OK(weft_reactor_create(b.layout, zoo, &(weft_reactor_options){BY_TEMPERATURE}, &b.reactor));
  TEST_OK(weft_vector_create(b.layout, block, &b.states));
  double *start = random_states(zoo, 3, 8);
  if (base == 0) start[2 * block] = -5;
  vector_put(b.states, start);
  TEST_OK(weft_reactor_advance(b.reactor, 1e-7, b.states));
  TEST_FAILS(weft_wait(test_context()), WEFT_ERROR_NUMERICAL, "cell 40 cannot be advanced");
  bench_destroy(b);
}
END_TEST

START_TEST(too_many_steps_are_an_error)
{
  const bench b =
      bench_create(zoo, (weft_reactor_options){BY_TEMPERATURE, .cell.max_steps = 3}, 5, random_states(zoo, 5, 9));
  TEST_OK(weft_reactor_advance(b.reactor, 1, b.states));
  TEST_FAILS(weft_wait(test_context()), WEFT_ERROR_NUMERICAL, "cell 0 needs more than 3 steps");
  bench_destroy(b);
}
END_TEST

START_TEST(wrong_arguments_are_refused)
{
  const bench b = bench_create(zoo, (weft_reactor_options){0}, 3, NULL);
  weft_reactor *other = NULL;
  weft_vector *small = NULL;
  TEST_OK(weft_vector_create(b.layout, 2, &small));
  TEST_FAILS(weft_reactor_advance(b.reactor, -1, b.states), WEFT_ERROR_ARGUMENT, "time step is -1");
  TEST_FAILS(weft_reactor_advance(b.reactor, 1, small), WEFT_ERROR_ARGUMENT, "block size 2, but needs 14");
  TEST_FAILS(weft_reactor_temperature(b.reactor, b.states, small), WEFT_ERROR_ARGUMENT, "needs 1");
  TEST_FAILS(weft_reactor_advance_each(b.reactor, &(weft_cell_step){1, .forcing = small}, b.states),
             WEFT_ERROR_ARGUMENT, "`forced`");
  TEST_FAILS(weft_reactor_advance_arrays(b.reactor, &(weft_reactor_arrays){.dt = 1}), WEFT_ERROR_ARGUMENT, "`energy`");
  TEST_FAILS(weft_reactor_create(b.layout, zoo, &(weft_reactor_options){.mode = WEFT_CONSTANT_VOLUME}, &other),
             WEFT_ERROR_ARGUMENT, "WEFT_CONSTANT_PRESSURE");
  TEST_FAILS(weft_reactor_create(b.layout, zoo, &(weft_reactor_options){.cell.relative_tolerance = -1}, &other),
             WEFT_ERROR_ARGUMENT, "tolerance is -1");
  const weft_reactor_options uneven = {.pressure = 1e5 + weft_rank(test_context())};
  if (weft_rank_count(test_context()) > 1)
    TEST_FAILS(weft_reactor_create(b.layout, zoo, &uneven, &other), WEFT_ERROR_ARGUMENT, "options");
  weft_vector_destroy(small);
  bench_destroy(b);
}
END_TEST

/* Species by species, as Fortran would keep them. */
START_TEST(arrays_take_a_mask_and_time_steps)
{
  enum { CELLS = 12 };
  const double *start = random_states(zoo, CELLS, 10);
  double *columns = test_allocate(CELLS * (size_t)block, sizeof(double)), steps[CELLS];
  bool mask[CELLS];
  for (int cell = 0; cell < CELLS; cell++) {
    steps[cell] = cell % 2 ? 1e-6 : 1e-7;
    mask[cell] = cell % 3 != 0;
    for (int i = 0; i < block; i++) columns[i * CELLS + cell] = mask[cell] ? start[cell * block + i] : -1;
  }
  const weft_reactor_options options = {BY_TEMPERATURE, .mode = WEFT_CONSTANT_VOLUME};
  const bench b = bench_create(zoo, options, CELLS, NULL);
  TEST_OK(weft_reactor_advance_arrays(b.reactor, &(weft_reactor_arrays){.temperature = columns,
                                                                        .pressure = columns + CELLS,
                                                                        .mass_fractions = columns + 2 * CELLS,
                                                                        .cell_stride = 1,
                                                                        .species_stride = CELLS,
                                                                        .time_steps = steps,
                                                                        .mask = mask}));
  bench_destroy(b);
  for (int odd = 0; odd < 2; odd++) {
    double *expected = copy_of(start, CELLS * block);
    advance_states(zoo, options, steps[odd], CELLS, expected);
    for (int cell = odd; cell < CELLS; cell += 2)
      for (int i = 0; i < block; i++)
        ck_assert(columns[i * CELLS + cell] == (mask[cell] ? expected[cell * block + i] : -1));
  }
}
END_TEST

/* Forcing turns argon into fuel and air, and heats them until they burn. The limit of splitting is the reference. */
START_TEST(forcing_acts_throughout_the_step)
{
  enum { PIECES = 400 };
  const double dt = 2e-4, heating = 8e9;
  double state[64], sources[64] = {0}, split[64], mixture[64];
  make_state(zoo, 900, 1e5, "AR:1, N2:1", state);
  make_state(zoo, 900, 1e5, "H2:2, O2:1, N2:4", mixture);
  for (int k = 0; k < species; k++) sources[k] = (mixture[2 + k] - state[2 + k]) / 2 / dt;
  double density = gas_of(state).density, energy = gas_of(state).energy, first = energy;
  memcpy(split, state, sizeof split);
  weft_reactor_options options = {.form = WEFT_STATE_DENSITY_ENERGY, .mode = WEFT_CONSTANT_VOLUME};
  bench b = bench_create(zoo, options, 1, NULL);
  for (int half = 0; half < 2 * PIECES; half++) {
    energy += heating * dt / PIECES / 2;
    for (int k = 0; k < species; k++) split[2 + k] += sources[k] * dt / PIECES / 2;
    const weft_reactor_arrays arrays = {
        .density = &density, .energy = &energy, .mass_fractions = split + 2, .dt = dt / PIECES};
    if (half % 2 == 0) TEST_OK(weft_reactor_advance_arrays(b.reactor, &arrays));
  }
  bench_destroy(b);
  options.forced = true;
  options.form = _i ? WEFT_STATE_TEMPERATURE_PRESSURE : WEFT_STATE_DENSITY_ENERGY;
  b = bench_create(zoo, options, 1, NULL);
  TEST_OK(weft_reactor_advance_arrays(b.reactor, &(weft_reactor_arrays){.temperature = state,
                                                                        .pressure = state + 1,
                                                                        .density = &density,
                                                                        .energy = &first,
                                                                        .mass_fractions = state + 2,
                                                                        .dt = dt,
                                                                        .energy_forcing = &heating,
                                                                        .species_forcing = sources}));
  bench_destroy(b);
  ck_assert_double_eq_tol(_i ? gas_of(state).energy : first, energy, 1e-9 * energy);
  ck_assert_double_gt(state[2 + 5], 0.03); /* water */
  for (int k = 0; k < species; k++) ck_assert_double_eq_tol(state[2 + k], split[2 + k], 5e-5);
}
END_TEST

START_TEST(draining_absent_radicals_is_an_error)
{
  weft_mechanism *gas = read_mechanism(test_source("cases/mechanisms/hydrogen.yaml"), NULL);
  double state[12], start[12], sources[10] = {0};
  int atom = 0, nitrogen = 0;
  TEST_OK(weft_mechanism_find_species(gas, "H", &atom));
  TEST_OK(weft_mechanism_find_species(gas, "N2", &nitrogen));
  make_state(gas, 1200, 1e5, "H2:2, O2:1, N2:4", start);
  memcpy(state, start, sizeof state);
  sources[atom] = -(sources[nitrogen] = 0.01);
  const bench b = bench_create(gas, (weft_reactor_options){BY_TEMPERATURE, .forced = true}, 1, NULL);
  weft_reactor_arrays arrays = {
      .temperature = state, .pressure = state + 1, .mass_fractions = state + 2, .dt = 1e-4, .species_forcing = sources};
  TEST_FAILS(weft_reactor_advance_arrays(b.reactor, &arrays), WEFT_ERROR_NUMERICAL, "drains no more radicals");
  ck_assert_mem_eq(state, start, sizeof state);
  arrays.dt = 1e-8;
  TEST_OK(weft_reactor_advance_arrays(b.reactor, &arrays));
  ck_assert_double_eq_tol(state[2 + atom], -1e-10, 1e-11);
  bench_destroy(b);
  weft_mechanism_destroy(gas);
}
END_TEST

static int count_batches(const weft_reactor *reactor, bool travelling) {
  int count = 0;
  for (int i = 0; i < reactor->cells.arrangement.count; i++) {
    const weft_batch_place *place = &reactor->cells.arrangement.batches[i].place;
    count += !place->in_place && (place->peer != WEFT_NO_PEER) == travelling;
  }
  return count;
}

/* One rank has nearly all the work: copies of a few cells, each with its own time step and forcing. Then another has.
 */
START_TEST(batches_move_and_change_no_bit)
{
  enum { KINDS = 7, CELLS = 1500 };
  weft_context *context = test_context();
  const weft_reactor_options options = {BY_TEMPERATURE, .forced = true};
  double *start = test_allocate(CELLS * (size_t)block, sizeof(double)), *states = copy_of(start, CELLS * block);
  double *sources = test_allocate(CELLS * (size_t)(species + 1), sizeof(double)), steps[CELLS], heating[KINDS];
  const double *kinds = random_states(zoo, KINDS, 11);
  double *expected = copy_of(kinds, KINDS * block);
  const bench one = bench_create(zoo, options, 1, NULL), b = bench_create(zoo, options, CELLS, NULL);
  for (int k = 0; k < KINDS; k++) {
    double *state = expected + k * block;
    heating[k] = 1e13 * k;
    TEST_OK(weft_reactor_advance_arrays(one.reactor, &(weft_reactor_arrays){.temperature = state,
                                                                            .pressure = state + 1,
                                                                            .mass_fractions = state + 2,
                                                                            .dt = 1e-9 * (k + 1),
                                                                            .energy_forcing = heating + k}));
  }
  weft_cell_step step = {0};
  TEST_OK(weft_vector_create(b.layout, 1, &step.time_steps));
  TEST_OK(weft_vector_create(b.layout, species + 1, &step.forcing));
  for (int round = 0; round < 6; round++) {
    const bool busy = weft_rank(context) == (round < 3 ? 0 : weft_rank_count(context) - 1);
    for (int cell = 0; cell < CELLS; cell++) {
      memcpy(start + cell * block, kinds + cell % KINDS * block, (size_t)block * sizeof *start);
      steps[cell] = busy || cell % 100 == 0 ? 1e-9 * (cell % KINDS + 1) : 0;
      sources[cell * (species + 1)] = heating[cell % KINDS];
    }
    vector_put(b.states, start);
    vector_put(step.time_steps, steps);
    vector_put(step.forcing, sources);
    weft_graph *graph = NULL;
    if (round == 5) TEST_OK(weft_graph_begin(context));
    TEST_OK(weft_reactor_advance_each(b.reactor, &step, b.states));
    if (round == 5) TEST_OK(weft_graph_end(context, &graph));
    if (round == 5) TEST_OK(weft_graph_replay(graph));
    TEST_OK(weft_wait(context));
    weft_graph_destroy(graph);
    vector_get(b.states, states);
    for (int cell = 0; cell < CELLS; cell++)
      if (memcmp(states + cell * block, (steps[cell] > 0 ? expected : kinds) + cell % KINDS * block,
                 (size_t)block * sizeof *states) != 0)
        ck_abort_msg("round %d, cell %d", round, cell);
    if (round > 0 && weft_rank_count(context) > 1) ck_assert_int_gt(count_batches(b.reactor, true), 0);
    if (starpu_cuda_worker_get_count() == 0 && starpu_cpu_worker_get_count() > 1 && weft_rank_count(context) == 1)
      ck_assert_int_gt(count_batches(b.reactor, false), 0);
  }
  weft_vector_destroy(step.forcing);
  weft_vector_destroy(step.time_steps);
  bench_destroy(b);
  bench_destroy(one);
}
END_TEST

/* The first advance knows no costs, and a recorded one never revises its batches. */
START_TEST(balancing_moves_the_cells_of_a_recorded_advance)
{
  enum { CELLS = 1500 };
  weft_context *context = test_context();
  const int count = weft_rank(context) == 0 ? CELLS : 1;
  const size_t bytes = sizeof(double) * (size_t)(count * block);
  const double *start = random_states(zoo, count, 12);
  double *results[] = {copy_of(start, count * block), copy_of(start, count * block)};
  const bench b = bench_create(zoo, (weft_reactor_options){BY_TEMPERATURE}, count, start);
  for (int round = 0; round < 2; round++) {
    weft_graph *graph = NULL;
    vector_put(b.states, start);
    TEST_OK(weft_graph_begin(context));
    TEST_OK(weft_reactor_advance(b.reactor, 1e-9, b.states));
    TEST_OK(weft_graph_end(context, &graph));
    TEST_OK(weft_graph_replay(graph));
    ck_assert_int_eq(count_batches(b.reactor, true) > 0, round > 0 && weft_rank_count(context) > 1);
    TEST_OK(weft_reactor_balance(b.reactor));
    vector_get(b.states, results[round]);
    TEST_FAILS(weft_graph_replay(graph), WEFT_ERROR_ARGUMENT, "record it again");
    weft_graph_destroy(graph);
  }
  ck_assert_mem_ne(results[0], start, bytes);
  ck_assert_mem_eq(results[0], results[1], bytes);
  bench_destroy(b);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("reactor");
  TCase *cells = tcase_create("cells"), *batches = tcase_create("batches");
  tcase_add_checked_fixture(cells, set_up, tear_down);
  tcase_add_checked_fixture(batches, set_up, tear_down);
  tcase_add_loop_test(cells, elements_and_energy_are_conserved, 0, 2);
  tcase_add_loop_test(cells, every_form_gives_the_same_gas, 0, 2);
  tcase_add_loop_test(cells, negative_fractions_recover, 0, 2);
  tcase_add_loop_test(cells, negative_radicals_do_not_keep_a_fuel_from_burning, 0, 6);
  tcase_add_test(cells, a_fuel_may_run_out_under_a_fractional_order);
  tcase_add_test(cells, an_energy_within_a_jump_gives_its_temperature);
  tcase_add_test(cells, too_many_steps_are_an_error);
  tcase_add_test(cells, wrong_arguments_are_refused);
  tcase_add_test(cells, arrays_take_a_mask_and_time_steps);
  tcase_add_loop_test(cells, forcing_acts_throughout_the_step, 0, 2);
  tcase_add_test(cells, draining_absent_radicals_is_an_error);
  tcase_add_loop_test(batches, a_failed_cell_is_reported_and_the_others_finish, 0, 3);
  tcase_add_loop_test(batches, a_failed_cell_is_named_by_its_own_index, 0, 2);
  tcase_add_test(batches, batches_move_and_change_no_bit);
  tcase_add_test(batches, balancing_moves_the_cells_of_a_recorded_advance);
  suite_add_tcase(suite, cells);
  suite_add_tcase(suite, batches);
  return suite;
}
