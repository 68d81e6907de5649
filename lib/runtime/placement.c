/* How the ranks of a node share out its cores and GPUs. */
#include "lib/runtime/placement.h"

#include "lib/runtime/gpu.h"
#include "lib/runtime/pool.h"
#include "lib/runtime/ranks.h"

#include <limits.h>
#include <starpu.h>
#include <string.h>

static bool may_use(const weft_claim *claim, int cpu) {
  const int bits = CHAR_BIT * sizeof *claim->mask;
  return cpu < bits * WEFT_MASK_WORDS && (claim->mask[cpu / bits] >> (cpu % bits) & 1);
}

static hwloc_obj_t next_core(hwloc_topology_t topology, hwloc_obj_t core) {
  return hwloc_get_next_obj_by_depth(topology, hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE), core);
}

/* The first CPU of `core` that the claim allows, or -1. It stands for the core. */
static int first_cpu(const weft_claim *claim, hwloc_obj_t core) {
  int cpu = hwloc_bitmap_first(core->cpuset);
  while (cpu >= 0 && !may_use(claim, cpu)) cpu = hwloc_bitmap_next(core->cpuset, cpu);
  return cpu;
}

static bool same_claimants(const weft_claim *claims, int claim_count, int cpu, int other_cpu) {
  for (int r = 0; r < claim_count; r++)
    if (may_use(&claims[r], cpu) != may_use(&claims[r], other_cpu)) return false;
  return true;
}

/* The cores that one set of ranks may use. They are dealt to those ranks in runs, in order. */
typedef struct {
  int cores, core_index; /* how many, and which of them is the one asked about */
  int ranks, rank_index;
  int threads; /* that the ranks will start on them, if each has only these */
} core_class;

static int run_start(int items, int takers, int taker) { return (int)(((long)items * taker + takers - 1) / takers); }

static core_class classify(hwloc_topology_t topology, const weft_claim *claims, int claim_count, int rank, int cpu) {
  core_class class = {0};
  for (hwloc_obj_t core = NULL; (core = next_core(topology, core));) {
    const int other = first_cpu(&claims[rank], core);
    if (other == cpu) class.core_index = class.cores;
    class.cores += other >= 0 && same_claimants(claims, claim_count, cpu, other);
  }
  for (int r = 0; r < claim_count; r++) {
    if (r == rank) class.rank_index = class.ranks;
    if (!may_use(&claims[r], cpu)) continue;
    class.ranks++;
    class.threads += claims[r].threads ? claims[r].threads : 1;
  }
  return class;
}

/* Returns the number of cores. Ranks that are too many for their cores all keep all of them, and the system balances.
 */
static int divide_cores(const weft_claim *claims, int claim_count, int rank, weft_share *share) {
  int cores = 0;
  int crowded_cores = 0;
  for (hwloc_obj_t core = NULL; (core = next_core(share->topology, core));) {
    const int cpu = first_cpu(&claims[rank], core);
    if (cpu < 0) continue;
    const core_class class = classify(share->topology, claims, claim_count, rank, cpu);
    const bool crowded = class.ranks > 1 && class.threads > class.cores;
    const bool dealt = class.core_index >= run_start(class.cores, class.ranks, class.rank_index) &&
                       class.core_index < run_start(class.cores, class.ranks, class.rank_index + 1);
    if (!crowded && !dealt) continue;
    for (int c = cpu; c >= 0; c = hwloc_bitmap_next(core->cpuset, c))
      if (may_use(&claims[rank], c)) hwloc_bitmap_set(share->cpus, (unsigned)c);
    cores += dealt;
    crowded_cores += crowded;
  }
  share->shares_cores = crowded_cores > 0;
  return cores;
}

/* The rank's run of the quota, in cores; it may be 0. */
static int divide_quota(const weft_claim *claims, int claim_count, int rank) {
  const weft_quota quota = claims[rank].quota;
  if (quota.cores == 0) return INT_MAX;
  int ranks = 1;
  int index = 0;
  for (int r = 0; r < claim_count; r++) {
    if (r == rank || claims[r].quota.group != quota.group) continue;
    ranks++;
    index += r < rank;
  }
  return ranks > quota.cores ? 0 : run_start(quota.cores, ranks, index + 1) - run_start(quota.cores, ranks, index);
}

static void divide_gpus(const weft_claim *claims, int claim_count, int rank, weft_share *share) {
  const int gpus = claims[rank].gpu_count;
  if (gpus == 0) return;
  int ranks = 1;
  int index = 0;
  for (int r = 0; r < claim_count; r++) {
    if (r == rank || claims[r].gpu_set != claims[rank].gpu_set) continue;
    ranks++;
    index += r < rank;
  }
  if (ranks <= gpus) {
    share->first_gpu = run_start(gpus, ranks, index);
    share->gpu_count = run_start(gpus, ranks, index + 1) - share->first_gpu;
    share->gpu_sharers = 1;
  } else {
    share->first_gpu = index * gpus / ranks;
    share->gpu_count = 1;
    share->gpu_sharers = run_start(ranks, gpus, share->first_gpu + 1) - run_start(ranks, gpus, share->first_gpu);
  }
}

static int least(int a, int b) { return a < b ? a : b; }

void weft_share_divide(const weft_claim *claims, int claim_count, int rank, weft_share *share) {
  const int cores = divide_cores(claims, claim_count, rank, share);
  const int usable = least(cores, divide_quota(claims, claim_count, rank));
  divide_gpus(claims, claim_count, rank, share);
  share->gpu_count = least(share->gpu_count, STARPU_MAXCUDADEVS);
  share->threads = claims[rank].threads;
  if (share->threads == 0) {
    share->threads = least(usable, STARPU_MAXCPUS);
    if (share->threads < share->gpu_count) share->threads = share->gpu_count;
    if (share->threads == 0) share->threads = 1;
  }
  share->gpu_count = least(share->gpu_count, share->threads);
  share->shares_cores |= share->threads > usable;
  /* With cores to spare, pinning would put two such jobs on the same ones. */
  share->pinned = !share->shares_cores && share->threads == cores;
}

static weft_status make_claim(const weft_options *options, weft_share *share, weft_claim *claim) {
  WEFT_CHECK(hwloc_topology_init(&share->topology) == 0 && hwloc_topology_load(share->topology) == 0,
             WEFT_ERROR_RUNTIME, "hwloc cannot read this machine's topology: %m");
  share->cpus = hwloc_bitmap_alloc();
  WEFT_CHECK(share->cpus, WEFT_ERROR_MEMORY, "out of memory for a CPU mask");
  if (hwloc_get_cpubind(share->topology, share->cpus, HWLOC_CPUBIND_PROCESS) != 0) hwloc_bitmap_fill(share->cpus);
  hwloc_bitmap_and(share->cpus, share->cpus, hwloc_topology_get_allowed_cpuset(share->topology));
  for (unsigned word = 0; word < WEFT_MASK_WORDS; word++)
    claim->mask[word] = hwloc_bitmap_to_ith_ulong(share->cpus, word);
  hwloc_bitmap_zero(share->cpus);
  claim->quota = weft_quota_read("/proc/self/cgroup", "/sys/fs/cgroup");
  claim->threads = options->threads;
  if (options->device == WEFT_DEVICE_CPU) return WEFT_OK;
  const weft_status found = weft_gpu_list(share->topology, share->gpus, &claim->gpu_count, &claim->gpu_set);
  return options->device == WEFT_DEVICE_CUDA ? found : WEFT_OK;
}

weft_status weft_share_create(MPI_Comm node, const weft_options *options, weft_share *share) {
  int rank = 0;
  int count = 0;
  MPI_Comm_rank(node, &rank);
  MPI_Comm_size(node, &count);
  weft_pool pool = {0};
  weft_claim *claims = weft_pool_allocate(&pool, (size_t)count, sizeof *claims);
  const weft_status status =
      weft_ranks_agree(node, claims ? make_claim(options, share, &claims[rank]) : WEFT_ERROR_MEMORY);
  if (status == WEFT_OK && claims) {
    weft_ranks_allgather(node, MPI_IN_PLACE, sizeof *claims, claims);
    weft_share_divide(claims, count, rank, share);
    memmove(share->gpus, share->gpus + share->first_gpu, (size_t)share->gpu_count * sizeof *share->gpus);
  }
  weft_pool_free(&pool);
  return status;
}

void weft_share_destroy(weft_share *share) {
  hwloc_bitmap_free(share->cpus);
  if (share->topology) hwloc_topology_destroy(share->topology);
  *share = (weft_share){0};
}

void weft_share_bind(const weft_share *share, int index) {
  hwloc_bitmap_t cpus = hwloc_bitmap_dup(share->cpus);
  if (!cpus) return;
  for (hwloc_obj_t core = NULL; share->pinned && (core = next_core(share->topology, core));)
    if (hwloc_bitmap_intersects(core->cpuset, share->cpus) && index-- == 0) hwloc_bitmap_and(cpus, cpus, core->cpuset);
  hwloc_set_cpubind(share->topology, cpus, HWLOC_CPUBIND_THREAD); /* where this is refused, the thread still runs */
  hwloc_bitmap_free(cpus);
}
