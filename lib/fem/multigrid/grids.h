/* The levels from degree 1 down, as matrices on the host. Smoothed aggregation makes each from the one above, so they
 * need no coarser mesh. */
#ifndef WEFT_MULTIGRID_GRIDS_H
#define WEFT_MULTIGRID_GRIDS_H

#include "lib/sparse/rows.h"

typedef struct {
  weft_division division;
  weft_rows matrix;
  weft_rows interpolation; /* from the next grid */
  bool inverted;           /* `matrix` has been replaced by its inverse */
} weft_grid;

/* Groups this rank's rows with those that they depend on strongly. aggregates[i] is -1 for a row that smoothing alone
 * will solve, and else from 0 to `*count` - 1. */
weft_status weft_grid_aggregate(const weft_grid *grid, weft_local *aggregates, weft_local *count);

/* The rows of a damped Jacobi step, in which weak entries have been moved to the diagonal. */
weft_status weft_grid_relaxation(const weft_grid *grid, weft_rows *relaxation);

/* Gives `fine` its interpolation, and `coarse` its division and Galerkin matrix, unless nothing is left to aggregate:
 * then that division has a total of 0. A rank gets no rows, or `least` of them. Collective. */
weft_status weft_grid_coarsen(weft_grid *fine, weft_pool *pool, weft_global least, weft_grid *coarse);

/* For a small grid that one rank has whole. A singular matrix gets a generalised inverse. */
weft_status weft_grid_invert(weft_grid *grid);

#endif
