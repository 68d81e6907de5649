/* MPI's own collectives as tasks. They serve between nodes, where MPI knows trees that suit the network. */
#ifndef WEFT_COMM_NATIVE_H
#define WEFT_COMM_NATIVE_H

#include "lib/comm/collective.h"

/* Gives the collective an `own_comm`, if all its ranks want that and MPI can move `bytes` for the region. Collective.
 */
void weft_native_choose(weft_collective *c, bool wanted, const weft_region *region, int64_t bytes);

/* In place. */
weft_status weft_native_allgather(weft_collective *c, const weft_spread *in);

weft_status weft_native_broadcast(weft_collective *c, const weft_region *region, size_t bytes, int root);

#endif
