/* The states that cell solves are timed on: those of a stoichiometric mixture of fuel and air igniting at constant
 * volume. A state is T, P and the mass fractions. */
#ifndef WEFT_BENCH_REACT_STATES_H
#define WEFT_BENCH_REACT_STATES_H

#include <weft.h>

enum { MIXED_STATES = 64, IGNITING_STATES = 32 };

typedef struct {
  const char *name, *file, *phase, *fuel;
  double temperature, pressure;
} ignition;

/* Each rank's cells of a reactor at constant volume. Starts as {0}. */
typedef struct {
  int block;
  weft_layout *layout;
  weft_reactor *reactor;
  weft_vector *start, *states;
} gas_cells;

weft_status gas_cells_create(weft_context *context, const weft_mechanism *mechanism, int count,
                             weft_cell_options options, gas_cells *cells);
void gas_cells_destroy(gas_cells *cells);

/* Copies a rank's entries to the vector with WEFT_WRITE, or from it with WEFT_READ. */
weft_status copy_entries(weft_vector *vector, weft_access access, double *values);

/* Writes the mixed states, evenly spread over two ignition delays, and after them the igniting ones, evenly spread over
 * the rise of the temperature in that time. Collective. */
weft_status find_states(weft_context *context, const weft_mechanism *mechanism, const ignition *gas, double *states);

/* `count` random picks among `kinds` states, in each of which T is changed by up to `change` of itself, and so is each
 * mass fraction if `everything` is set. */
void scatter_states(const double *states, int kinds, int block, double change, bool everything, int count, double *to);

#endif
