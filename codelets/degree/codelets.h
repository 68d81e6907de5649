/* Interpolation from cells of a low degree to the nodes of a higher one, and its transpose.
 *
 * The low side has its own values for each cell, in groups as weft_interleaved() has them. On the high side each node
 * is claimed by one cell, so no two cells write to one place. */
#ifndef WEFT_CODELETS_DEGREE_H
#define WEFT_CODELETS_DEGREE_H

#include "codelets/common/codelet.h"
#include "codelets/element/job.h"

/* In a direction: the nodes of the degree below that which has `nodes`. Degrees halve, and odd ones stay odd. */
WEFT_ANYWHERE int weft_lower_nodes(int nodes) { return (nodes - 1) / 2 + 1 + (nodes == 6); }

/* Where a group's work array has node (i, j, k) of its cell `lane`. */
WEFT_ANYWHERE int weft_degree_place(int nodes, int group, int i, int j, int k, int lane) {
  return (i + (nodes | 1) * (j + nodes * k)) * group + lane;
}

typedef struct {
  int dimension, nodes; /* of the higher degree */
  int group_count;
  /* Bytes into the claims, which begin with int32_t starts. Group g has those from starts[g] up to starts[g + 1], each
   * an int32_t node and a uint16_t place. */
  size_t claimed_nodes, places;
  int block;
  bool single;
  bool down; /* the cells get the transpose of b - A x; else x gets the cells' values added */
  double matrix[WEFT_MAX_NODES * (WEFT_MAX_NODES / 2 + 1)]; /* the low basis at the high nodes, for WEFT_EVEN_ODD */
} weft_degree_arguments;

/* Buffers: the claims, the cells' values, and then x, or else b and A x. */
WEFT_DECLARE_CODELET(degree_transfer);

#endif
