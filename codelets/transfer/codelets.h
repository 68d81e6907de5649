/* Evaluates cells of one mesh at the nodes of the cells of another that overlap them.
 *
 * Several cells may reach a node, with values that differ by rounding. It takes the largest, which is the same in any
 * order, and so must start from minus infinity. */
#ifndef WEFT_CODELETS_TRANSFER_H
#define WEFT_CODELETS_TRANSFER_H

#include "codelets/common/codelet.h"
#include "codelets/element/job.h"

/* Where cells have their values: in one part of a vector, or in parcels, where each has its own, node by node. */
typedef struct {
  int nodes; /* in a direction */
  double points[WEFT_MAX_NODES];
  size_t parcel_size, parcel_head; /* in doubles; 0 in a vector */

  /* Of the part's cells, as in weft_cell_plan. */
  int group;
  bool on_gpu;
  int32_t owned_count;
  size_t indices, hanging, extra_nodes;
} weft_cell_store;

/* Two cells that overlap, each a slot or a parcel. A point x of the second is at centre + scale x in the first. */
typedef struct {
  int32_t from, to;
  double scale, centre[3];
} weft_cell_pair;

typedef struct {
  int dimension, block;
  size_t first, count; /* of the pairs */
  weft_cell_store from, to;
} weft_mesh_transfer_arguments;

/* Buffers: the pairs; then for each store the parcels, or else the owned entries, the ghosts and the cells' data. */
WEFT_DECLARE_CODELET(mesh_transfer);

#endif
