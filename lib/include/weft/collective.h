/* MPI's collectives as tasks. Each is planned once, and then run any number of times.
 *
 * `comm` is any communicator of ranks of the context. Creating, running and destroying are collective on it alone, and
 * bad arguments on any of its ranks fail on all of them. On each rank a collective's regions are all on the host, or
 * all on one GPU. Sizes may exceed 2 GiB. */
#ifndef WEFT_COLLECTIVE_H
#define WEFT_COLLECTIVE_H

#include <weft/region.h>

WEFT_BEGIN_API

typedef struct weft_collective weft_collective;

/** Submits tasks and returns at once. Different collectives may overlap, in any order. */
weft_status weft_collective_run(weft_collective *collective);

/** Waits for the collective's tasks. */
void weft_collective_destroy(weft_collective *collective);

/** One side of an all-to-all, in MPI's terms: rank r's share is `count` items of `type` from item r `count` on, or else
 *  `counts[r]` items from item `displacements[r]` on. If the region has a block for each rank, each share leaves as
 * soon as its block is written, and work on a block starts as soon as its share has arrived. */
typedef struct {
  weft_region *region;
  MPI_Datatype type; /**< Committed. It may be freed afterwards. */
  weft_global count;
  const weft_global *counts, *displacements;
} weft_shares;

typedef enum {
  WEFT_ALLTOALL_AUTO = 0,  /**< By size and rank count. */
  WEFT_ALLTOALL_BRUCK,     /**< log2(ranks) rounds, for short messages. */
  WEFT_ALLTOALL_SCATTERED, /**< A few ranks at a time, for medium ones. */
  WEFT_ALLTOALL_PAIRWISE   /**< One rank at a time, for long ones. */
} weft_alltoall_algorithm;

/** MPI_Alltoall or MPI_Alltoallv. With `send` NULL, in place. */
weft_status weft_alltoall_create(weft_context *context, MPI_Comm comm, const weft_shares *send,
                                 const weft_shares *receive, weft_alltoall_algorithm algorithm,
                                 weft_collective **collective);

/** Gathers `count` values from each rank, where `count` may differ. With `by_rank` the result has a block for each. */
weft_status weft_allgather_create(weft_context *context, MPI_Comm comm, weft_region *send, weft_global count,
                                  weft_type type, bool by_rank, weft_collective **collective);

/** An allgather's result, which lasts as long as it: the values in rank order, those of rank r being `offsets[r]` to
 *  `offsets[r + 1] - 1`. Each result is optional. */
weft_status weft_allgather_result(const weft_collective *collective, weft_region **result, const weft_global **offsets);

/** Combines `count` values from each rank, one by one, in an order that depends only on `count` and the number of
 *  ranks. All ranks get the same bits. `receive` may be `send`. */
weft_status weft_allreduce_create(weft_context *context, MPI_Comm comm, weft_region *send, weft_region *receive,
                                  weft_global count, weft_type type, weft_reduction reduction,
                                  weft_collective **collective);

/** Sums `count` values, one by one, over the lower ranks and, unless `exclusive`, this one. If an integer result does
 * not fit its type, the next wait fails. `receive` may be `send`. */
weft_status weft_scan_create(weft_context *context, MPI_Comm comm, weft_region *send, weft_region *receive,
                             weft_global count, weft_type type, bool exclusive, weft_collective **collective);

/** Copies the first `bytes` of the root's region to all ranks. */
weft_status weft_broadcast_create(weft_context *context, MPI_Comm comm, weft_region *region, size_t bytes, int root,
                                  weft_collective **collective);

WEFT_END_API
#endif
