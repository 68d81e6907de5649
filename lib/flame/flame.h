/* What a flame holds. Between two steps its whole state is the mesh with its partition, the grid's first
 * WEFT_KEPT_COUNT vectors, the clock, the gains and the plan's marks: a flame that is given those goes on with the same
 * bits. */
#ifndef WEFT_FLAME_FLAME_H
#define WEFT_FLAME_FLAME_H

#include "lib/flame/grid.h"

/* All doubles, and all zero at the start. */
typedef struct {
  double time;
  double last_step, next_step;
  double steps, rejected_steps, adaptations, stages;
  double unchecked_change; /* of the temperature, over itself, since the mesh was last looked at */
  double oscillation;      /* of the temperature in the last step, or zero */
  double caution;          /* the steps for which the step is still to grow slowly */
  double last_look;        /* the steps before the latest one that looks at the mesh, which may be the next; or zero */
  double mesh_wait;        /* the steps until the planned mesh takes over */
} weft_flame_clock;

/* What is known of the next mesh. Starts as {0}. */
typedef struct {
  bool unjudged;          /* the grid has evidence that no marks were made from */
  weft_flame_clock clock; /* of that evidence */
  weft_pool pool;
  weft_mark *marks; /* for the rank's cells; NULL on all ranks if the mesh may stay */
  bool pressing;    /* some cell is far too coarse for what is in it already */
  weft_grid *grid;  /* as far as it is built */
} weft_flame_plan;

/* The scalars. The first three are arrays of the codelets; the others are reductions that the host reads. */
enum {
  WEFT_SCALAR_NUMBERS,
  WEFT_SCALAR_TOTALS,
  WEFT_SCALAR_FOUND,
  WEFT_SCALAR_GAUGES,
  WEFT_SCALAR_PEAKS, /* of the reactor's vector */
  WEFT_SCALAR_ERRORS,
  WEFT_SCALAR_MASS_ERRORS,
  WEFT_SCALAR_GAINS,
  WEFT_SCALAR_REACTION_PEAKS,
  WEFT_SCALAR_COUNT
};

struct weft_flame {
  weft_pool pool;
  weft_context *context;
  const weft_case *setup;
  double time_tolerance, space_tolerance, solver_tolerance;
  bool steady;          /* only the end counts, and its user sees to the mesh */
  double inflow_factor; /* multiplies the speed of every inflow */

  weft_flame_tables gas;
  weft_buffer tables;
  double burnt_temperature, *burnt_fractions; /* of the fresh gas, burnt adiabatically */
  double *mixing_scales;                      /* what each species is judged against, or 0 if it is not */

  weft_grid *grid;
  weft_flame_plan plan;
  bool works_ahead; /* some rank has a GPU, whose steps leave its host free */
  weft_flame_clock clock;
  double *gains; /* a wide row: see WEFT_FLAME_GAINS; since the start */

  weft_scalar *scalars[WEFT_SCALAR_COUNT];
  double *values[WEFT_SCALAR_COUNT]; /* a wide row for each, to read it into */
  double *masses, *productions;      /* wide rows, of the last summary */
  const char **field_names;
};

static inline weft_stages weft_flame_stages(const weft_flame *flame, int grade) {
  return (weft_stages){flame->setup->time_method, grade, flame->solver_tolerance};
}

/* Every call that returns a status is collective. */

/* Makes a flame without a grid. Destroy it even after a failure. */
weft_status weft_flame_allocate(weft_context *context, const weft_case *setup, weft_flame **flame);

/* Replaces the grid by one of zeros on `mesh`, which the flame owns even if this fails. */
weft_status weft_flame_install(weft_flame *flame, weft_mesh *mesh);

/* gas.c: fills the tables, the burnt gas and the progress weights. */
weft_status weft_flame_describe_gas(weft_flame *flame);

/* Turns T and Y_k, in their columns of a wide row, into a state. */
void weft_flame_make_state(const weft_flame *flame, double *row);

/* initial.c: sets the state from a function that writes T and Y_k to a wide row, and zeros to its other columns.
 * Several threads call it at once. */
weft_status weft_flame_fill(weft_flame *flame, weft_function gas, void *data);

/* Sets it to the case's, on a mesh that is refined for it. */
weft_status weft_flame_start(weft_flame *flame);

/* marks.c: submits the tasks that copy what cells are judged by, so that steps may go on. */
weft_status weft_flame_gather_evidence(weft_flame *flame);

/* Gives the plan its marks. Fails if cells that cannot be refined are too coarse. */
weft_status weft_flame_mark(weft_flame *flame);

/* adapt.c: makes the mesh that the plan's marks ask for. */
weft_status weft_flame_next_mesh(weft_flame *flame, weft_mesh **mesh);
void weft_flame_drop_plan(weft_flame *flame);

/* A step calls these: before its tasks, while they run, and once it is taken. The last may move the state to a new
 * mesh. */
weft_status weft_flame_look(weft_flame *flame);
weft_status weft_flame_meanwhile(weft_flame *flame);
weft_status weft_flame_follow(weft_flame *flame);

/* Before a step is tried again, once its failure has been heard of. */
weft_status weft_flame_recover(weft_flame *flame);

/* summary.c */
weft_status weft_flame_name_fields(weft_flame *flame);

#endif
