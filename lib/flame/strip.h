/* A strip: a flame on one row of cells, from an inflow of fresh gas to an outflow. Points of the same x share
 * one node, and the cells are so wide that their width sets no limit to a step. Every rank has a copy of all that the
 * flame keeps along the strip. */
#ifndef WEFT_FLAME_STRIP_H
#define WEFT_FLAME_STRIP_H

#include "lib/flame/flame.h"

enum { WEFT_STRIP_DEGREE = 4, WEFT_STRIP_NODES = WEFT_STRIP_DEGREE + 1, WEFT_STRIP_MOST_CELLS = 400 };

/* Where the cells end. */
typedef struct {
  int count;
  double ends[WEFT_STRIP_MOST_CELLS + 1];
} weft_strip_cells;

/* Starts as {0}, and must not move. */
typedef struct {
  weft_pool pool;
  weft_case setup;
  weft_case_boundary boundaries[2];
  weft_flame *flame;
  weft_rule nodes;
  double width;
  weft_strip_cells cells;        /* of the flame's mesh */
  weft_strip_cells copy_cells;   /* of the copy */
  double *copy[WEFT_KEPT_COUNT]; /* a wide row for each node of each cell */
} weft_strip;

/* Every call that returns a status is collective. */

/* Makes the flame, with no mesh yet, for the gas in `setup`. Its inflow has the speed `inflow_factor`. */
weft_status weft_strip_create(weft_context *context, weft_strip *strip);
void weft_strip_destroy(weft_strip *strip);

/* Gives the flame a mesh, with a state of zeros. The front is to be at x = 0; `spacing` is the length of the cells
 * there over the `thickness`, and `length` how far they reach behind it. */
weft_status weft_strip_mesh(weft_strip *strip, double thickness, double spacing, double length);

/* Brings the copy of the first `arrays` of the kept ones up to date. */
weft_status weft_strip_read(weft_strip *strip, int arrays);

/* Sets the flame from the copy, whose `origin` becomes x = 0. */
weft_status weft_strip_write(weft_strip *strip, double origin);

/* Columns of the copy at x. Beyond its ends they are constant. */
void weft_strip_sample(const weft_strip *strip, weft_flame_array array, double x, int first, int count, double *values);

#endif
