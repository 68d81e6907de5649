/* How the ranks of a node share out its cores and GPUs. */
#ifndef WEFT_RUNTIME_PLACEMENT_H
#define WEFT_RUNTIME_PLACEMENT_H

#include "lib/runtime/quota.h"

#include <hwloc.h>
#include <weft/context.h>

enum { WEFT_MASK_WORDS = 64, WEFT_MAX_GPUS = 64 };

/* What a rank may use, as it tells the others on its node. */
typedef struct {
  unsigned long mask[WEFT_MASK_WORDS]; /* its CPUs */
  weft_quota quota;
  int threads; /* asked for, or 0 */
  int gpu_count;
  uint64_t gpu_set; /* the same in ranks that see the same GPUs */
} weft_claim;

/* What it gets. */
typedef struct {
  hwloc_topology_t topology;
  hwloc_bitmap_t cpus;
  int threads;
  bool pinned;              /* each thread has a core of `cpus` to itself; otherwise they float within `cpus` */
  bool shares_cores;        /* more threads than cores, or than the quota, compete for `cpus` */
  int first_gpu, gpu_count; /* within the rank's GPUs, in the order of the cores next to them */
  int gpu_sharers;          /* ranks on each of those GPUs */
  int gpus[WEFT_MAX_GPUS];  /* CUDA's numbers for them */
} weft_share;

/* Fills in the share of rank `rank` from the claims of all ranks, given `share->topology` and an empty `share->cpus`.
 */
void weft_share_divide(const weft_claim *claims, int claim_count, int rank, weft_share *share);

/* Collective on `node`. Destroy the share even if this fails. */
weft_status weft_share_create(MPI_Comm node, const weft_options *options, weft_share *share);
void weft_share_destroy(weft_share *share);

/* Binds the calling thread as the share's thread `index`. */
void weft_share_bind(const weft_share *share, int index);

#endif
