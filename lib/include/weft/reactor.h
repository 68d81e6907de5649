/* Reactors: each entry of a vector is a closed, adiabatic cell of reacting gas. */
#ifndef WEFT_REACTOR_H
#define WEFT_REACTOR_H

#include <weft/cells.h>
#include <weft/mechanism.h>

WEFT_BEGIN_API

typedef struct weft_reactor weft_reactor;

/** What an entry holds before its mass fractions, which come last. */
typedef enum {
  WEFT_STATE_ENTHALPY = 0,         /**< h (J/kg), at the pressure of the options. Constant pressure only. */
  WEFT_STATE_TEMPERATURE_PRESSURE, /**< T (K), P (Pa). */
  WEFT_STATE_DENSITY_ENERGY        /**< Density (kg/m^3), internal energy (J/kg). Constant volume only. */
} weft_state_form;

typedef enum { WEFT_CONSTANT_PRESSURE = 0, WEFT_CONSTANT_VOLUME } weft_reactor_mode;

typedef struct {
  weft_state_form form;
  weft_reactor_mode mode;
  double pressure; /**< Pa, for WEFT_STATE_ENTHALPY. Default 101325. */
  bool forced;     /**< Every advance has a forcing. */
  weft_cell_options cell;
} weft_reactor_options;

/** Makes a reactor for vectors of `layout`. `options` may be NULL. Collective. Both objects must outlive it. */
weft_status weft_reactor_create(weft_layout *layout, const weft_mechanism *mechanism,
                                const weft_reactor_options *options, weft_reactor **reactor);

/** Waits for the reactor's tasks. Collective. */
void weft_reactor_destroy(weft_reactor *reactor);

/** The block size of its states: the species and one or two more. */
int weft_reactor_block(const weft_reactor *reactor);

/** Forms the batches anew from each cell's cost in the last advance, and moves some from busy ranks to idle ones.
 *  Advances do this themselves after the 1st, 2nd, 4th, 8th and every 16th, until one is recorded in a graph; such a
 *  graph must be recorded again after this call. Collective. Waits for the last advance. */
weft_status weft_reactor_balance(weft_reactor *reactor);

/** A flow solver's own arrays in host memory, with a value for each of the rank's entries of the layout. */
typedef struct {
  double *temperature, *pressure; /**< For WEFT_STATE_TEMPERATURE_PRESSURE. */
  double *density, *energy;       /**< For WEFT_STATE_DENSITY_ENERGY. For WEFT_STATE_ENTHALPY, `energy` is that. */
  double *mass_fractions;         /**< Species k of cell i is at `[i * cell_stride + k * species_stride]`. */
  ptrdiff_t cell_stride, species_stride; /**< Default: the number of species, and 1. */
  double dt;                             /**< For every cell; or else: */
  const double *time_steps;
  const bool *mask;              /**< Optional. Cells where it is false are neither read nor written. */
  const double *energy_forcing;  /**< Optional, if the reactor is `forced`. */
  const double *species_forcing; /**< The same; laid out like the mass fractions. */
  int *steps; /**< Optional result: the steps that each cell tried, or a negative number if it failed. */
} weft_reactor_arrays;

/** Advances the arrays in place. Collective. Waits, as weft_wait() does; if a cell fails, the others are advanced. */
weft_status weft_reactor_advance_arrays(weft_reactor *reactor, const weft_reactor_arrays *arrays);

/* Every call below is collective, uses owned entries only, submits tasks and returns at once. */

/** Advances each cell by `dt` seconds. Mass fractions may be slightly negative; they are neither clipped nor scaled.
 *  A cell that fails keeps its state, the others finish, and the next wait gives its index and state. */
weft_status weft_reactor_advance(weft_reactor *reactor, double dt, weft_vector *states);

/** The same, with a time step or a forcing for each cell. An entry of the forcing holds the rate of the conserved
 *  energy (W/kg: h at constant pressure, u at constant volume) and then those of the mass fractions (1/s). */
weft_status weft_reactor_advance_each(weft_reactor *reactor, const weft_cell_step *step, weft_vector *states);

/** Writes each cell's temperature (K) to a vector of block size 1. Here and below, an impossible state gives NaN. */
weft_status weft_reactor_temperature(weft_reactor *reactor, weft_vector *states, weft_vector *temperature);

/** Writes each cell's rate of heat release (W/m^3) to a vector of block size 1. */
weft_status weft_reactor_heat_release(weft_reactor *reactor, weft_vector *states, weft_vector *heat_release);

/** Writes each cell's density, cp, enthalpy and then each species' net production rate (kmol/(m^3 s)) to a vector whose
 *  block size is the species and three more. */
weft_status weft_reactor_rates(weft_reactor *reactor, weft_vector *states, weft_vector *rates);

WEFT_END_API
#endif
