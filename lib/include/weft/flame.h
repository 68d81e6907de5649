/* Flames: a premixed gas that reacts and diffuses in a box. doc/case-file.md gives the model. */
#ifndef WEFT_FLAME_H
#define WEFT_FLAME_H

#include <weft/case.h>
#include <weft/space.h>

WEFT_BEGIN_API

/** Every call on a flame that returns a status is collective. */
typedef struct weft_flame weft_flame;

/** Makes the case's mesh and initial state. The case must outlive the flame, unchanged. */
weft_status weft_flame_create(weft_context *context, const weft_case *setup, weft_flame **flame);

/** Waits for the flame's tasks. Collective. */
void weft_flame_destroy(weft_flame *flame);

/** Belongs to the flame. */
weft_space *weft_flame_space(const weft_flame *flame);

/** In seconds. */
double weft_flame_time(const weft_flame *flame);

/** Submits one time step. Now and then it waits for the one before, to share out the chemistry anew. */
weft_status weft_flame_step(weft_flame *flame);

/** weft_wait(), with the time in the message if a step has failed. */
weft_status weft_flame_wait(weft_flame *flame);

/** Gives the temperature (K), then the mass fractions, and the names of these columns. Both belong to the flame; the
 *  values last until the next call on it. Submits tasks and returns at once. */
weft_status weft_flame_fields(weft_flame *flame, weft_vector **fields, const char *const **names);

typedef struct {
  double time;
  double burnt; /**< The area (2D) or volume (3D) of fresh gas that would release as much heat by burning out. */
  double max_temperature;
  double min_temperature;
  double min_mass_fraction;          /**< Well below zero where the mesh is too coarse for the front. */
  double mean_enthalpy;              /**< J/kg. The model conserves it. */
  const double *mean_mass_fractions; /**< Last until the next summary. */
} weft_flame_summary;

/** Submits the reductions for a summary of the present state, and returns at once. */
weft_status weft_flame_measure(weft_flame *flame);

/** Waits for the last weft_flame_measure(), and not for the steps after it. */
weft_status weft_flame_get_summary(weft_flame *flame, weft_flame_summary *summary);

WEFT_END_API
#endif
