/* A grid: all that a flame has on one mesh. */
#ifndef WEFT_FLAME_GRID_H
#define WEFT_FLAME_GRID_H

#include "lib/fem/space.h"
#include "lib/flame/stages.h"
#include "lib/runtime/buffer.h"
#include "lib/runtime/pool.h"

#include <weft/flame.h>
#include <weft/form.h>
#include <weft/graph.h>
#include <weft/reactor.h>
#include <weft/solver.h>

typedef struct {
  weft_pool pool;
  const weft_flame *flame;
  int stages; /* that are built */
  weft_mesh *mesh;
  weft_space *space;
  weft_vector *vectors[WEFT_VECTOR_COUNT]; /* by weft_flame_array */
  weft_vector *fields, *flow, *front, *evidence,
      *claims; /* made when first needed: see summary.c, front.c and marks.c */
  double claim_rounds;
  weft_buffer *scratch; /* for each part */
  weft_reactor *reactor;

  weft_form potential_form; /* its boundaries are the case's, in order */
  weft_operator *laplacian; /* without conditions */
  weft_operator *potential;
  weft_solver *solver;
  weft_scalar *squares; /* of the sites */

  /* Each is recorded when first needed. */
  weft_graph *preparation, *transport[WEFT_HIGHEST_GRADE + 1], *conclusion, *commitment;
  double heating_ends; /* the sites' heating is that of times before this */
} weft_grid;

/* Every call is collective. */

/* A grid is built in stages. All but the last are the host's work; that one makes the vectors, which are zero. */
enum { WEFT_GRID_STAGES = 5 };

/* Makes a grid with no stages. Owns the mesh, even if it fails. */
weft_status weft_grid_begin(const weft_flame *flame, weft_mesh *mesh, weft_grid **grid);

/* Builds what it lacks of the first `stages`, or of all. Only the last may be tried again after a failure. */
weft_status weft_grid_build(weft_grid *grid, int stages);
static inline weft_status weft_grid_finish(weft_grid *grid) { return weft_grid_build(grid, WEFT_GRID_STAGES); }

/* Undoes the last stage, but for the vectors that are kept between steps. */
void weft_grid_vacate(weft_grid *grid);

/* Takes NULL. */
void weft_grid_destroy(weft_grid *grid);

/* sites.c: fills the sites from the mesh and the case's boundaries; and their heating, for a step from `time` on. */
weft_status weft_grid_find_sites(weft_grid *grid);
weft_status weft_grid_set_heating(weft_grid *grid, double time);

/* Calls `change`, on several threads, with each owned node's site and its row of `vector`. Waits for both. */
typedef void weft_site_change(const weft_flame *flame, double *site, double *row);
weft_status weft_grid_each_site(weft_grid *grid, weft_access to_sites, weft_vector *vector, weft_site_change *change);

/* tasks.c: these submit tasks and return at once. Sets of arrays are made with WEFT_ARRAY(). */
#define WEFT_ARRAY(name) (1U << WEFT_FLAME_##name)

typedef struct {
  weft_codelet *codelet;
  unsigned reads, changes; /* a codelet leaves the padding of a row as it is, so none only writes */
  weft_flame_stage stage;
  bool swapped; /* NEXT and SPARE */
} weft_node_task;

weft_status weft_grid_submit(weft_grid *grid, weft_node_task task);

/* From X to Y. The frozen rows' ghosts must be up to date. */
weft_status weft_grid_sweep(weft_grid *grid, weft_flame_sweep sweep);

/* What multiplies the values on a line of nodes to give the factor of one Legendre polynomial. */
void weft_flame_mode(const weft_rule *nodes, int degree, double *factors);

/* phases.c: the parts of a step, in order. They submit tasks and return at once. */

/* Freezes the properties and the flow, and reduces the gauges. */
weft_status weft_grid_prepare(weft_grid *grid);

/* Transport, chemistry and the limiter; reduces the errors, the peaks and the gains. The state stays as it is. */
weft_status weft_grid_try(weft_grid *grid, int grade);
weft_status weft_grid_commit(weft_grid *grid);

/* Limits a state that was transferred, and brings it to the totals in the flame's scalar, or keeps its own. */
weft_status weft_grid_restore(weft_grid *grid, bool own_totals);

/* See flame_expose(). */
weft_status weft_grid_expose(weft_grid *grid);

#endif
