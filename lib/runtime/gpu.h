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

/* Whether MPI takes device memory. */
bool weft_gpu_mpi_is_aware(void);

/* CUDA's number for the GPU that `memory` is on, or -1 for host memory. */
int weft_gpu_holding(const void *memory);

/* Only with CUDA. Returns the calling thread's device before, which is the application's business. */
int weft_gpu_switch_to(int device);

/* Moves the calling thread from GPU 0 to the first of `devices`, unless GPU 0 is among them. Pinning memory, or
 * switching back to it, would give every rank of a node a CUDA context there, which takes memory or is refused. */
void weft_gpu_leave_default(const int *devices, int count);

/* Zeroed; NULL if there is not enough. */
void *weft_gpu_allocate(int device, size_t bytes);
void weft_gpu_free(void *memory);

size_t weft_gpu_free_bytes(int device);

/* Fails if a CUDA call of this thread has, since the last check. */
weft_status weft_gpu_check_launches(void);

/* Marks the point that `stream` has reached, in `*event`, which is made if it is NULL. */
weft_status weft_gpu_mark(int device, void *stream, void **event);

/* In a CUDA codelet: its task ends only after that point. */
void weft_gpu_await(void *event);
void weft_gpu_forget(void *event);

#endif
