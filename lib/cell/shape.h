/* Chooses how a GPU's threads and shared memory are spread over cells. */
#ifndef WEFT_CELL_SHAPE_H
#define WEFT_CELL_SHAPE_H

#include "codelets/lanes/job.h"

#include <weft/context.h>

/* For cells of `slots` slots, whose work keeps about `parallelism` lanes busy. A `team_size` other than 0 is obeyed.
 * The shape suits every GPU of the rank; without any, it has no groups. */
weft_lanes_shape weft_shape_choose(const weft_context *context, int slots, int parallelism, int team_size);

#endif
