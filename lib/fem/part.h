/* Lays out the cells and nodes of one part of a space for the kernels of its device. */
#ifndef WEFT_FEM_PART_H
#define WEFT_FEM_PART_H

#include "lib/fem/space.h"

/* What the parts of a rank are made from. */
typedef struct {
  weft_forest_nodes nodes;
  int16_t *owner; /* for each of those: its part, or -1 for another rank's */
} weft_rank_nodes;

/* Makes part `index` of the leaves from `first` up to `end`, but for their shapes. `members`, in `pool`, gets the
 * forest's node for each of the part's: the owned ones and then the ghosts. Suits weft_parallel_outer(). */
weft_status weft_part_create(weft_space *space, const weft_rank_nodes *rank, int index, weft_local first,
                             weft_local end, weft_pool *pool, weft_local **members);

/* Gives the cells of all parts their shapes, from another space on the mesh unless that is NULL. */
weft_status weft_parts_write_shapes(weft_space *space, const weft_space *model);

#endif
