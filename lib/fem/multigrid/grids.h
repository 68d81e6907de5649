/* The levels from degree 1 down, as matrices on the host. Smoothed aggregation makes each from the one above, so they
 * need no coarser mesh. */
#ifndef WEFT_MULTIGRID_GRIDS_H
#define WEFT_MULTIGRID_GRIDS_H

#include "lib/sparse/rows.h"

/* A row's pull on a column is minus their entry. */
typedef struct {
  double diagonal, sum, pull; /* the largest */
} weft_row_summary;

typedef struct {
  weft_division division;
  weft_rows matrix;
  weft_row_summary *summaries;
  weft_rows interpolation; /* from the next grid */
  bool inverted;           /* `matrix` has been replaced by its inverse */
} weft_grid;

/* Gives the grid the summaries of its matrix's rows. Not collective. */
weft_status weft_grid_summarise(weft_grid *grid, weft_pool *pool);

/* Groups this rank's rows with those that they depend on strongly. aggregates[i] is -1 for a row that smoothing alone
 * will solve, and else from 0 to `*count` - 1. */
weft_status weft_grid_aggregate(const weft_grid *grid, weft_local *aggregates, weft_local *count);

/* Gives the grid its interpolation: a damped Jacobi step, in which weak entries have been moved to the diagonal, times
 * the aggregates' `indicator`. Not collective. */
weft_status weft_grid_smooth(weft_grid *grid, const weft_factor *indicator);

/* Gives `fine` its interpolation, and `coarse` its division, Galerkin matrix and summaries, unless nothing is left to
 * aggregate: then that division has a total of 0. A rank gets no rows, or `least` of them. Collective. */
weft_status weft_grid_coarsen(weft_grid *fine, weft_pool *pool, weft_global least, weft_grid *coarse);

/* For a small grid that one rank has whole. A singular matrix gets a generalised inverse. */
weft_status weft_grid_invert(weft_grid *grid);

#endif
