/* What a flame holds. */
#ifndef WEFT_FLAME_FLAME_H
#define WEFT_FLAME_FLAME_H

#include "lib/flame/diffusion.h"
#include "lib/runtime/pool.h"

#include <weft/flame.h>
#include <weft/graph.h>
#include <weft/reactor.h>

/* The reductions of a summary. */
enum { WEFT_STATE_INTEGRAL, WEFT_FIELD_MIN, WEFT_FIELD_MAX, WEFT_MEASURE_COUNT };

struct weft_flame {
  weft_pool pool;
  weft_context *context;
  const weft_case *setup;
  int block; /* the species and one more */

  weft_mesh *mesh;
  weft_space *space;
  weft_reactor *reactor;
  weft_diffusion diffusion;
  weft_graph *diffusion_step;

  weft_vector *state; /* the enthalpy, then the mass fractions */
  int step;
  double chemistry_owed; /* seconds by which the state's chemistry lags the flame's time */

  weft_vector *fields, *temperature;
  const char **field_names;

  double *progress_weights; /* the progress variable is the sum of these times (Y - the fresh gas's Y) */
  weft_scalar *measures[WEFT_MEASURE_COUNT];
  double *measured[WEFT_MEASURE_COUNT];
  double measured_time; /* NaN before the first measurement */
};

/* Sets the state to the fresh gas with its hot spots. */
weft_status weft_flame_set_initial_state(weft_flame *flame);

/* Fills `progress_weights`, which start as zeros. */
weft_status weft_flame_find_progress_weights(weft_flame *flame);

/* A failed task fails the calls that wait for it with no more than that. This gives the cause. */
weft_status weft_flame_explain(weft_flame *flame, weft_status status);

/* Brings the chemistry up to the flame's time. */
weft_status weft_flame_settle(weft_flame *flame);

#endif
