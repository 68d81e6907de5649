/* Tables of numbers, and reactors on a list of states. */
#include "tests/cell/support.h"

#include "lib/io/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static weft_pool pool;

void *test_allocate(size_t count, size_t size) {
  void *memory = weft_pool_allocate(&pool, count, size);
  if (!memory) abort();
  return memory;
}

void test_release(void) { weft_pool_free(&pool); }

table table_read(const char *path) {
  char *text = NULL;
  size_t size = 0;
  TEST_OK(weft_text_read(NULL, path, 1 << 26, &pool, &text, &size));
  table t = {-1, 0, test_allocate(size + 1, sizeof(char *))};
  for (int count = 0; *text; text++) {
    t.fields[count++] = text;
    text += strcspn(text, ",\n");
    if (*text == '\n' && t.rows++ < 0) t.columns = count;
    *text = '\0';
  }
  return t;
}

static char **find_field(table t, int row, const char *column) {
  int c = 0;
  while (c < t.columns && strcmp(t.fields[c], column) != 0) c++;
  ck_assert_msg(c < t.columns, "the table has no column %s", column);
  return &t.fields[(row + 1) * t.columns + c];
}

const char *table_text(table t, int row, const char *column) { return *find_field(t, row, column); }

void table_numbers(table t, int row, const char *prefix, const char *name, int count, double *values) {
  char column[256];
  (void)snprintf(column, sizeof column, "%s%s", prefix, name);
  char **fields = find_field(t, row, column);
  for (int i = 0; i < count; i++) values[i] = strtod(fields[i], NULL);
}

weft_mechanism *read_mechanism(const char *path, const char *phase) {
  weft_mechanism *mechanism = NULL;
  TEST_OK(weft_mechanism_read(test_context(), path, phase, &mechanism));
  return mechanism;
}

static void copy_vector(weft_vector *vector, const double *from, double *to) {
  const weft_layout *layout = weft_vector_layout(vector);
  size_t done = 0;
  for (int part = 0; part < weft_layout_part_count(layout); part++) {
    const size_t count = (size_t)weft_layout_get_part(layout, part)->owned_count * (size_t)weft_vector_block(vector);
    double *owned = NULL;
    TEST_OK(weft_vector_acquire(vector, part, from ? WEFT_WRITE : WEFT_READ, &owned, NULL));
    for (size_t i = 0; i < count; i++, done++) {
      if (from) owned[i] = from[done];
      if (to) to[done] = owned[i];
    }
    weft_vector_release(vector, part);
  }
}

void vector_put(weft_vector *vector, const double *values) { copy_vector(vector, values, NULL); }
void vector_get(weft_vector *vector, double *values) { copy_vector(vector, NULL, values); }

bench bench_create(const weft_mechanism *mechanism, weft_reactor_options options, int count, const double *states) {
  bench b = {0};
  TEST_OK(weft_layout_create_even(test_context(), count, &b.layout));
  TEST_OK(weft_reactor_create(b.layout, mechanism, &options, &b.reactor));
  TEST_OK(weft_vector_create(b.layout, weft_reactor_block(b.reactor), &b.states));
  if (states) vector_put(b.states, states);
  return b;
}

void bench_destroy(bench b) {
  weft_vector_destroy(b.states);
  weft_reactor_destroy(b.reactor);
  weft_layout_destroy(b.layout);
}

void advance_states(const weft_mechanism *mechanism, weft_reactor_options options, double dt, int count,
                    double *states) {
  const bench b = bench_create(mechanism, options, count, states);
  TEST_OK(weft_reactor_advance(b.reactor, dt, b.states));
  TEST_OK(weft_wait(test_context()));
  vector_get(b.states, states);
  bench_destroy(b);
}

static void check_row(const weft_mechanism *mechanism, table t, int row, const double *state, const double *got) {
  const int count = weft_mechanism_species_count(mechanism);
  double *wanted = test_allocate((size_t)count + 3, sizeof(double)),
         *gross = test_allocate((size_t)count, sizeof(double));
  table_numbers(t, row, "", "density", count + 3, wanted);
  table_numbers(t, row, "gross_", weft_mechanism_species_name(mechanism, 0), count, gross);
  const weft_gas_properties host = weft_mechanism_properties(mechanism, state[0], state[1], state + 2);
  const double on_host[] = {host.density, host.cp, host.enthalpy};
  for (int i = 0; i < 3; i++) {
    const double allowed = 1e-12 * (fabs(wanted[i]) + (i == 2 ? wanted[1] * state[0] : 0));
    ck_assert_double_eq_tol(got[i], wanted[i], allowed);
    ck_assert_double_eq_tol(on_host[i], wanted[i], allowed);
  }
  for (int k = 0; k < count; k++)
    ck_assert_msg(fabs(got[3 + k] - wanted[3 + k]) <= 1e-10 * gross[k], "row %d, %s: %.17g, not %.17g", row,
                  weft_mechanism_species_name(mechanism, k), got[3 + k], wanted[3 + k]);
}

void check_rates(const weft_mechanism *mechanism, const char *table_path) {
  const table t = table_read(table_path);
  const int block = weft_mechanism_species_count(mechanism) + 2;
  ck_assert_int_gt(t.rows, 0);
  double *states = test_allocate((size_t)t.rows * (size_t)block, sizeof(double));
  double *got = test_allocate((size_t)t.rows * (size_t)(block + 1), sizeof(double));
  for (int row = 0; row < t.rows; row++) table_numbers(t, row, "", "T", block, states + row * block);
  for (weft_reactor_mode mode = WEFT_CONSTANT_PRESSURE; mode <= WEFT_CONSTANT_VOLUME; mode++) {
    const bench b = bench_create(mechanism, (weft_reactor_options){BY_TEMPERATURE, .mode = mode}, t.rows, states);
    weft_vector *rates = NULL;
    TEST_OK(weft_vector_create(b.layout, block + 1, &rates));
    TEST_OK(weft_reactor_rates(b.reactor, b.states, rates));
    vector_get(rates, got);
    for (int row = 0; row < t.rows; row++) check_row(mechanism, t, row, states + row * block, got + row * (block + 1));
    weft_vector_destroy(rates);
    bench_destroy(b);
  }
}

void make_state(const weft_mechanism *mechanism, double temperature, double pressure, const char *moles,
                double *state) {
  state[0] = temperature;
  state[1] = pressure;
  TEST_OK(weft_mechanism_parse_fractions(mechanism, moles, state + 2));
  TEST_OK(weft_mechanism_mass_fractions(mechanism, state + 2, state + 2));
}

weft_mechanism *read_zoo(const char *phase) { return read_mechanism(test_source("tests/cell/data/zoo.yaml"), phase); }

double *random_states(const weft_mechanism *mechanism, int count, uint64_t seed) {
  const int block = weft_mechanism_species_count(mechanism) + 2;
  test_random random = {seed};
  double *states = test_allocate((size_t)count * (size_t)block, sizeof(double));
  for (double *state = states; state < states + count * block; state += block) {
    double sum = 0;
    state[0] = test_random_real(&random, 500, 2400);
    state[1] = pow(10, test_random_real(&random, 3.5, 6.5));
    for (int i = 2; i < block; i++) sum += state[i] = pow(10, test_random_real(&random, -4, -2));
    int nitrogen = 0;
    TEST_OK(weft_mechanism_find_species(mechanism, "N2", &nitrogen));
    state[2 + nitrogen] += 1 - sum;
    if (test_random_integer(&random, 0, 3) == 0) state[3] = state[6] = -1e-5;
  }
  return states;
}
