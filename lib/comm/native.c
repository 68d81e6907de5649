/* MPI's own collectives as tasks. */
#include "lib/comm/native.h"

#include "lib/runtime/pending.h"
#include "lib/runtime/ranks.h"
#include "lib/runtime/submit.h"

#include <limits.h>

typedef struct {
  weft_pending pending; /* first, so that it converts back */
  weft_collective *collective;
  void *memory;
  int bytes, root;             /* of a broadcast */
  int *counts, *displacements; /* of an allgather, in place */
  MPI_Request request;
} native;

static bool test_native(weft_pending *pending) {
  int done = 0;
  MPI_Test(&((native *)pending)->request, &done, MPI_STATUS_IGNORE);
  return done;
}

static void describe_native(weft_pending *pending, FILE *out) {
  const weft_collective *c = ((native *)pending)->collective;
  (void)fprintf(out, "rank %d: task mpi_collective waits for a %s of %d ranks\n", weft_rank(c->context), c->name,
                c->size);
}

/* The communicator is this collective's alone, so its calls start in order. */
static void start_native(void *buffers[], void *arguments) {
  (void)buffers;
  native *n = *(native **)arguments;
  MPI_Comm comm = n->collective->own_comm;
  if (n->counts)
    MPI_Iallgatherv(MPI_IN_PLACE, 0, MPI_BYTE, n->memory, n->counts, n->displacements, MPI_BYTE, comm, &n->request);
  else
    MPI_Ibcast(n->memory, n->bytes, MPI_BYTE, n->root, comm, &n->request);
  weft_pending_hold(&n->pending);
}

extern weft_codelet weft_mpi_collective_codelet;
WEFT_DEFINE_MESSAGE_CODELET(mpi_collective, start_native, .starpu.specific_nodes = 0);

/* Not every CUDA-aware MPI takes device memory in a non-blocking collective. */
void weft_native_choose(weft_collective *c, bool wanted, const weft_region *region, int64_t bytes) {
  const bool on_host = !region->in_gpu_memory || !weft_collective_reaches(c, region);
  int all = wanted && on_host && bytes <= INT_MAX && !c->one_node && c->size > 1;
  weft_ranks_allreduce(c->comm, &all, 1, MPI_INT, MPI_MIN);
  if (all) c->own_comm = weft_ranks_duplicate(c->comm);
}

static weft_status submit_native(weft_collective *c, native description, const weft_region *region,
                                 enum starpu_data_access_mode mode) {
  native *n = NULL;
  struct starpu_data_descr *buffers = NULL;
  WEFT_NEW(&c->pool, n, 1);
  WEFT_NEW(&c->pool, buffers, 1 + region->block_count);
  *n = description;
  n->pending = (weft_pending){.test = test_native, .describe = describe_native};
  n->collective = c;
  n->memory = region->memory;
  int count = 0;
  weft_region_list(region, -1, mode, buffers, &count);
  weft_region_list(c->lanes, 0, STARPU_RW, buffers, &count);
  return weft_submit(c->context, &(weft_task){.codelet = &weft_mpi_collective_codelet,
                                              .worker = c->worker,
                                              .priority = WEFT_PRIORITY_MESSAGE,
                                              .arguments = (const void *)&n,
                                              .arguments_size = sizeof(native *),
                                              .buffers = buffers,
                                              .buffer_count = count});
}

weft_status weft_native_allgather(weft_collective *c, const weft_spread *in) {
  native n = {0};
  WEFT_NEW(&c->pool, n.counts, c->size);
  WEFT_NEW(&c->pool, n.displacements, c->size);
  for (int rank = 0; rank < c->size; rank++) {
    n.counts[rank] = (int)in->bytes[rank];
    n.displacements[rank] = (int)in->offsets[rank];
  }
  return submit_native(c, n, in->region, STARPU_RW);
}

weft_status weft_native_broadcast(weft_collective *c, const weft_region *region, size_t bytes, int root) {
  return submit_native(c, (native){.bytes = (int)bytes, .root = root}, region, c->rank == root ? STARPU_R : STARPU_RW);
}
