/* What the tests of cell solves share: tables of numbers, and reactors on a list of states. */
#ifndef WEFT_TESTS_CELL_SUPPORT_H
#define WEFT_TESTS_CELL_SUPPORT_H

#include "lib/runtime/pool.h"
#include "tests/support/test.h"

#include <weft/reactor.h>

/* Zeroed memory that lasts until test_release(). */
void *test_allocate(size_t count, size_t size);
void test_release(void);

/* A CSV file without quotes. */
typedef struct {
  int rows, columns;
  char **fields; /* the header first */
} table;

table table_read(const char *path);
const char *table_text(table t, int row, const char *column);

/* The numbers of a row from the column `prefix` `name` on. */
void table_numbers(table t, int row, const char *prefix, const char *name, int count, double *values);

weft_mechanism *read_mechanism(const char *path, const char *phase);

/* A reactor with `count` cells on this rank, and a vector of its states. */
typedef struct {
  weft_layout *layout;
  weft_reactor *reactor;
  weft_vector *states;
} bench;

bench bench_create(const weft_mechanism *mechanism, weft_reactor_options options, int count, const double *states);
void bench_destroy(bench b);

/* Copy all of a rank's entries. */
void vector_put(weft_vector *vector, const double *values);
void vector_get(weft_vector *vector, double *values);

/* Advances `count` states in place. */
void advance_states(const weft_mechanism *mechanism, weft_reactor_options options, double dt, int count,
                    double *states);

/* Checks density, cp, enthalpy and rates against a table, the last to 1e-10 of the gross rates. */
void check_rates(const weft_mechanism *mechanism, const char *table_path);

/* Writes T, P and the mass fractions of amounts in moles, such as "H2:2, O2:1". */
void make_state(const weft_mechanism *mechanism, double temperature, double pressure, const char *moles, double *state);

/* A phase of tests/cell/data/zoo.yaml. */
weft_mechanism *read_zoo(const char *phase);

/* States (T, P, Y) of every species in nitrogen; some have two slightly negative fractions. */
double *random_states(const weft_mechanism *mechanism, int count, uint64_t seed);

#define BY_TEMPERATURE .form = WEFT_STATE_TEMPERATURE_PRESSURE

#endif
