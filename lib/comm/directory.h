/* Finds the owners of ghosts. The span of all indices is cut evenly over the ranks, and each rank answers for its cut,
 * so that none needs a table of all ranks. */
#ifndef WEFT_COMM_DIRECTORY_H
#define WEFT_COMM_DIRECTORY_H

#include "lib/runtime/pool.h"

#include <weft/layout.h>

/* Fills `located`, one for each part, with ghosts in `pool`. Fails on all ranks if two parts own one index, or none
 * owns a ghost. Collective. */
weft_status weft_directory_locate(weft_context *context, weft_pool *pool, int part_count, const weft_layout_part *parts,
                                  weft_located_part *located);

#endif
