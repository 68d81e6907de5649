/* Lays out the cells and nodes of one part of a space for the kernels of its device. */
#ifndef WEFT_FEM_PART_H
#define WEFT_FEM_PART_H

#include "lib/fem/space.h"

/* What the parts of a rank are made from. The arrays have an item for each of the forest's nodes. */
typedef struct {
  weft_forest_nodes nodes;
  int16_t *owner;     /* its part, or -1 for another rank's */
  weft_local *number; /* scratch: -1 between parts */
} weft_rank_nodes;

/* Makes part `index` of the leaves from `first` up to `end`. `members`, in `pool`, gets the forest's node for each of
 * the part's: the owned ones and then the ghosts. */
weft_status weft_part_create(weft_space *space, const weft_rank_nodes *rank, int index, weft_local first,
                             weft_local end, weft_pool *pool, weft_local **members);

#endif
