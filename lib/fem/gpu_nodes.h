/* Numbers the nodes of a GPU's part, on all workers. codelets/element/job.h describes the result. */
#ifndef WEFT_FEM_GPU_NODES_H
#define WEFT_FEM_GPU_NODES_H

#include "lib/fem/part.h"

/* A use is a place among the part's indices. Starts with its first three fields. */
typedef struct {
  const weft_space *space;
  const weft_rank_nodes *rank;
  int index;
  uint32_t *starts, *uses; /* of each of the forest's nodes */
  weft_local *members;     /* as weft_part_create() gives them */
  weft_local extra_rows;
  size_t extras; /* entries in the last plane */
} weft_gpu_nodes;

/* Gives the plan of a part whose slots are filled its counts and planes. `members` goes in `lasting`. */
weft_status weft_gpu_nodes_number(weft_gpu_nodes *nodes, weft_pool *scratch, weft_pool *lasting);

/* Writes the indices, and the tables of the last plane, to the part's data. */
weft_status weft_gpu_nodes_write(weft_gpu_nodes *nodes);

#endif
