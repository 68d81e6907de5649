/* What the runtime asks of CUDA. In a build without it there are no GPUs. */
#ifndef WEFT_RUNTIME_GPU_H
#define WEFT_RUNTIME_GPU_H

#include <hwloc.h>
#include <weft/base.h>

/* CUDA's numbers for the visible GPUs, ordered by the cores next to them, and a hash of their identities. Fails, with
 * the reason, if there is none. */
weft_status weft_gpu_list(hwloc_topology_t topology, int *devices, int *count, uint64_t *identity);

typedef struct {
  char name[256];
  size_t bytes;
} weft_gpu_facts;

weft_gpu_facts weft_gpu_describe(int device);

#endif
