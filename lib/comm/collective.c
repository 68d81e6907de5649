/* The life of a collective, whatever its algorithm. */
#include "lib/comm/collective.h"

#include "lib/runtime/context.h"
#include "lib/runtime/graph.h"
#include "lib/runtime/ranks.h"
#include "lib/runtime/resident.h"

#include <inttypes.h>

typedef struct weft_belonging {
  weft_region *region;
  weft_buffer buffer;
  struct weft_belonging *next;
} belonging;

weft_status weft_collective_buffer(weft_collective *c, weft_buffer **buffer) {
  belonging *b = NULL;
  WEFT_NEW(&c->pool, b, 1);
  b->next = c->belongings;
  c->belongings = b;
  *buffer = &b->buffer;
  return WEFT_OK;
}

static bool may_stay_on_gpu(const weft_collective *c) { return c->context->cuda_aware_mpi || c->size == 1; }

weft_status weft_collective_allocate(weft_collective *c, size_t bytes, int block_count, weft_region **region) {
  weft_buffer *unused = NULL;
  WEFT_TRY(weft_collective_buffer(c, &unused));
  WEFT_TRY(weft_region_allocate(c->context, c->worker, weft_worker_is_gpu(c->worker) && may_stay_on_gpu(c), bytes,
                                block_count, region));
  c->belongings->region = *region;
  return WEFT_OK;
}

bool weft_collective_reaches(const weft_collective *c, const weft_region *region) {
  return !region->in_gpu_memory || may_stay_on_gpu(c);
}

weft_status weft_collective_check_region(const weft_collective *c, const weft_region *first, const weft_region *region,
                                         weft_global count, size_t size) {
  WEFT_CHECK(first && region && region->context == c->context, WEFT_ERROR_ARGUMENT,
             "%s: a region on rank %d is NULL, or of another context", c->name, c->rank);
  WEFT_CHECK(region->worker == first->worker, WEFT_ERROR_ARGUMENT,
             "%s: the regions on rank %d are not all on the host, or all on one GPU", c->name, c->rank);
  WEFT_CHECK(count >= 0 && (size_t)count <= region->bytes / size, WEFT_ERROR_ARGUMENT,
             "%s: %" PRId64 " items of %zu bytes do not fit rank %d's region of %zu bytes", c->name, count, size,
             c->rank, region->bytes);
  return WEFT_OK;
}

static weft_status check_members(const weft_context *context, MPI_Comm comm) {
  MPI_Group members, all, strangers;
  int count = 0;
  MPI_Comm_group(comm, &members);
  MPI_Comm_group(context->comm, &all);
  MPI_Group_difference(members, all, &strangers);
  MPI_Group_size(strangers, &count);
  if (count > 0) MPI_Group_free(&strangers);
  MPI_Group_free(&all);
  MPI_Group_free(&members);
  WEFT_CHECK(count == 0, WEFT_ERROR_ARGUMENT, "%d ranks of the communicator are not in the context", count);
  return WEFT_OK;
}

static weft_status begin(weft_collective description, const weft_algorithm *algorithm, void *request,
                         weft_collective **collective) {
  WEFT_NEW(&description.pool, *collective, 1);
  weft_collective *c = *collective;
  *c = description;
  MPI_Comm_rank(c->comm, &c->rank);
  MPI_Comm_size(c->comm, &c->size);
  WEFT_TRY(check_members(c->context, c->comm));
  WEFT_NEW(&c->pool, c->context_ranks, c->size);
  const weft_region *region = NULL;
  WEFT_TRY(algorithm->check(c, request, &region));
  c->worker = region->worker;
  return weft_collective_allocate(c, 0, 2 * WEFT_WINDOW, &c->lanes);
}

static weft_status meet(weft_collective *c) {
  weft_ranks_allgather(c->comm, &c->context->rank, sizeof(int), c->context_ranks);
  int nodes[2] = {c->context->node, -c->context->node};
  weft_ranks_allreduce(c->comm, nodes, 2, MPI_INT, MPI_MIN);
  c->one_node = nodes[0] >= 0 && nodes[0] == -nodes[1];
  return weft_tags_reserve_among(c->context, c->comm, 2, &c->tags);
}

static weft_status record(weft_collective *c, const weft_algorithm *algorithm, void *request) {
  WEFT_TRY(weft_graph_open(c->context));
  return weft_graph_close(c->context, algorithm->submit(c, request), &c->graph);
}

static weft_status complete(weft_collective *c, const weft_algorithm *algorithm, void *request) {
  WEFT_TRY(meet(c));
  WEFT_TRY(algorithm->compare(c, request));
  WEFT_TRY(weft_ranks_agree(c->comm, record(c, algorithm, request)));
  weft_links_connect(c->context, &c->links);
  for (const belonging *b = c->belongings; b; b = b->next)
    if (b->region) weft_shared_close(&b->region->shared);
  return WEFT_OK;
}

weft_status weft_collective_create(weft_context *context, MPI_Comm comm, const char *name,
                                   const weft_algorithm *algorithm, void *request, weft_collective **collective) {
  WEFT_REQUIRE(context);
  WEFT_REQUIRE(collective);
  *collective = NULL;
  int between_groups = 0;
  if (comm != MPI_COMM_NULL) MPI_Comm_test_inter(comm, &between_groups);
  WEFT_CHECK(comm != MPI_COMM_NULL && !between_groups, WEFT_ERROR_ARGUMENT, "%s needs an intracommunicator", name);
  weft_collective *c = NULL;
  const weft_collective description = {.context = context, .name = name, .comm = comm, .own_comm = MPI_COMM_NULL};
  weft_status status = weft_ranks_agree(comm, begin(description, algorithm, request, &c));
  if (status == WEFT_OK && c) status = complete(c, algorithm, request);
  if (status == WEFT_OK)
    *collective = c;
  else
    weft_collective_destroy(c);
  return status;
}

weft_status weft_collective_run(weft_collective *collective) {
  WEFT_REQUIRE(collective);
  return collective->by_block ? weft_graph_unroll(collective->graph) : weft_graph_replay(collective->graph);
}

void weft_collective_destroy(weft_collective *collective) {
  weft_collective *c = collective;
  if (!c) return;
  weft_graph_destroy(c->graph);
  weft_region_destroy(c->result);
  for (belonging *b = c->belongings; b; b = b->next) {
    weft_buffer_destroy(&b->buffer);
    weft_region_destroy(b->region);
  }
  weft_alarm_unwatch(c->context, &c->watcher);
  weft_buffer_destroy(&c->overflow);
  weft_links_destroy(&c->links);
  weft_tags_release(c->context, &c->tags);
  if (c->own_comm != MPI_COMM_NULL) MPI_Comm_free(&c->own_comm);
  weft_pool_free(&c->pool);
}
