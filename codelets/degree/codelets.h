/* Interpolation from the nodes of a low degree to those of a higher one on the same cells, and its transpose.
 *
 * Cells come in groups, as weft_interleaved() has them. Each high node is claimed by one cell, so no two cells write to
 * one place. */
#ifndef WEFT_CODELETS_DEGREE_H
#define WEFT_CODELETS_DEGREE_H

#include "codelets/common/codelet.h"
#include "codelets/element/job.h"

enum { WEFT_MAX_LOW_NODES = WEFT_MAX_NODES / 2 + 1 };

/* In a direction: the nodes of the degree below that which has `nodes`. Degrees halve, and odd ones stay odd. */
WEFT_ANYWHERE int weft_lower_nodes(int nodes) { return (nodes - 1) / 2 + 1 + (nodes == 6); }

/* Where a group's work array has node (i, j, k) of its cell `lane`. */
WEFT_ANYWHERE int weft_degree_place(int nodes, int group, int i, int j, int k, int lane) {
  return (i + (nodes | 1) * (j + nodes * k)) * group + lane;
}

typedef struct {
  int32_t first, end; /* its claims */
  int32_t hangs;      /* whether any of its cells does */
} weft_degree_group;

typedef struct {
  int dimension, nodes; /* of the higher degree */
  int group_count;
  int32_t owned_count, ghost_count; /* of low nodes */

  /* Bytes into the table, which begins with the groups. */
  size_t hanging;               /* an int32_t code for each cell */
  size_t sources;               /* an int32_t low node for each of a cell's, or -1 where it is fixed */
  size_t claimed_nodes, places; /* an int32_t and a uint16_t for each claim */
  size_t use_starts, uses;      /* on a GPU, as uint32_t: where each low node is among the sources */

  int block;
  bool single;
  bool down; /* the low nodes get the transpose of b - A x; else x gets their values added */
  double matrix[WEFT_MAX_NODES * WEFT_MAX_LOW_NODES];   /* the low basis at the high nodes, for WEFT_EVEN_ODD */
  double half[WEFT_MAX_LOW_NODES * WEFT_MAX_LOW_NODES]; /* WEFT_TABLE_HALF of the low degree */
} weft_degree_arguments;

/* Buffers: the table; the low nodes' values, and those of any ghosts; and then x, or else b, A x, and on a GPU room
 * for a value at each source. */
WEFT_DECLARE_CODELET(degree_transfer);

#endif
