/* Reactors: each entry of a vector is a closed, adiabatic cell of reacting gas. */
#ifndef WEFT_REACTOR_H
#define WEFT_REACTOR_H

#include <weft/mechanism.h>
#include <weft/vector.h>

WEFT_BEGIN_API

/** A cell's result has the same bits on every device and rank, whichever cells are solved with it. */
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
  double pressure;           /**< Pa, for WEFT_STATE_ENTHALPY. Default 101325. */
  double relative_tolerance; /**< Default 1e-6. */
  double absolute_tolerance; /**< Of a mass fraction. Default 1e-10. */
  int max_steps;             /**< Of one cell in one advance. Default 100000. */
} weft_reactor_options;

/** Makes a reactor for vectors of `layout`. `options` may be NULL. Collective. Both objects must outlive it. */
weft_status weft_reactor_create(weft_layout *layout, const weft_mechanism *mechanism,
                                const weft_reactor_options *options, weft_reactor **reactor);

/** Waits for the reactor's tasks. Collective. */
void weft_reactor_destroy(weft_reactor *reactor);

/** The block size of its states: the species and one or two more. */
int weft_reactor_block(const weft_reactor *reactor);

/* Every call below is collective, uses owned entries only, submits tasks and returns at once. */

/** Advances each cell by `dt` seconds. Mass fractions may be slightly negative; they are neither clipped nor scaled.
 *  A cell that fails keeps its state, the others finish, and the next wait gives its index and state. */
weft_status weft_reactor_advance(weft_reactor *reactor, double dt, weft_vector *states);

/** Writes each cell's temperature (K) to a vector of block size 1. */
weft_status weft_reactor_temperature(weft_reactor *reactor, weft_vector *states, weft_vector *temperature);

/** Writes each cell's rate of heat release (W/m^3) to a vector of block size 1. */
weft_status weft_reactor_heat_release(weft_reactor *reactor, weft_vector *states, weft_vector *heat_release);

/** Writes each cell's density, cp, enthalpy and then each species' net production rate (kmol/(m^3 s)) to a vector whose
 *  block size is the species and three more. */
weft_status weft_reactor_rates(weft_reactor *reactor, weft_vector *states, weft_vector *rates);

WEFT_END_API
#endif
