/* Flames: a premixed gas that reacts, diffuses and expands at constant pressure. doc/flame.md gives the model. */
#ifndef WEFT_FLAME_H
#define WEFT_FLAME_H

#include <weft/case.h>
#include <weft/checkpoint.h>

WEFT_BEGIN_API

/** Every call on a flame that returns a status is collective. In 2D, amounts are those of a metre's depth. */
typedef struct weft_flame weft_flame;

/** Makes the case's mesh and initial state. The case must outlive the flame, unchanged. */
weft_status weft_flame_create(weft_context *context, const weft_case *setup, weft_flame **flame);

/** Waits for the flame's tasks. Collective. */
void weft_flame_destroy(weft_flame *flame);

/** These belong to the flame, and last until its next step, which may adapt the mesh. */
weft_mesh *weft_flame_mesh(const weft_flame *flame);
weft_space *weft_flame_space(const weft_flame *flame);

/** In seconds. */
double weft_flame_time(const weft_flame *flame);

/** Takes one step towards the time `until`, as long as the tolerance allows; the last one ends there exactly. Fails if
 *  the finest cells cannot resolve the flame. Waits for the step's tasks. */
weft_status weft_flame_step(weft_flame *flame, double until);

/** Gives the columns `T` (K), `Y_NAME` for each species, `density` (kg/m^3), `heat_release` (W/m^3), and `velocity_x`
 *  and so on (m/s), with their names. Both belong to the flame, and last until its next step. It may wait. */
weft_status weft_flame_fields(weft_flame *flame, weft_vector **fields, const char *const **names);

/** Its arrays have a number for each species, and last until the next summary. */
typedef struct {
  double time;
  int steps, rejected_steps, adaptations;
  double last_step; /**< s. Rates below are means over it. */
  int stages;       /**< Of its transport. */

  double burnt;        /**< The area (2D) or volume (3D) of burnt gas: the integral of the progress variable. */
  double heat_release; /**< W */
  double max_temperature, min_temperature;
  double min_mass_fraction;

  /* Each total, less its gain, keeps its initial value: for the enthalpy, and for each element. */
  double enthalpy;           /**< J, formation included. */
  double enthalpy_gain;      /**< From boundaries and heat sources, since the start. */
  const double *masses;      /**< kg */
  const double *mass_gains;  /**< Through the boundaries, since the start. */
  const double *productions; /**< By reactions, in kg/s. */
} weft_flame_summary;

/** Sums up the present state, and changes no bit of what follows. Waits. */
weft_status weft_flame_summarise(weft_flame *flame, weft_flame_summary *summary);

/** The front is where the scarce reactant has half burnt. Where there is none, the area is 0 and the rest NaN. */
typedef struct {
  double area;              /**< In 2D, its length. */
  double position;          /**< Its mean distance from weft_case_ignition()'s centre; without that, its mean x. */
  double consumption_speed; /**< The fresh gas that burns in a second, over the area. */
} weft_flame_front;

/** `summary` is that of the present state. Changes no bit of what follows. Waits. */
weft_status weft_flame_find_front(weft_flame *flame, const weft_flame_summary *summary, weft_flame_front *front);

/** Puts the flame in a checkpoint of its space, which must be saved before the next step. */
weft_status weft_flame_save(weft_flame *flame, weft_checkpoint *checkpoint);

/** Makes the flame that was saved, which on the same ranks, parts and devices goes on with the same bits. The case may
 *  differ from the saved one in its times, tolerances, refinements and probes; else it is WEFT_ERROR_INPUT. */
weft_status weft_flame_restore(weft_context *context, const weft_case *setup, weft_checkpoint *checkpoint,
                               weft_flame **flame);

WEFT_END_API
#endif
