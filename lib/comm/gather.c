/* Allgather and broadcast. Within a node each rank reads what it needs straight from its source. Between nodes the task
 * starts MPI's own collective, which knows trees that suit the network. */
#include "lib/comm/collective.h"
#include "lib/runtime/error.h"
#include "lib/runtime/pending.h"
#include "lib/runtime/ranks.h"
#include "lib/runtime/resident.h"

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

static void choose_native(weft_collective *c, bool suits) {
  int all = suits && !c->one_node && c->size > 1;
  weft_ranks_allreduce(c->comm, &all, 1, MPI_INT, MPI_MIN);
  if (!all) return;
  MPI_Request request;
  MPI_Comm_idup(c->comm, &c->own_comm, &request);
  weft_ranks_wait(&request);
  MPI_Comm_set_errhandler(c->own_comm, MPI_ERRORS_ARE_FATAL);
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

typedef struct {
  weft_region *send;
  weft_global count;
  weft_type type;
  bool by_rank;
  int64_t value_bytes;
} gathering;

static weft_status check_allgather(weft_collective *c, void *given, const weft_region **region) {
  gathering *g = given;
  weft_type_facts facts;
  *region = g->send;
  WEFT_TRY(weft_type_describe(g->type, &facts));
  g->value_bytes = (int64_t)facts.real_bytes * facts.width;
  WEFT_NEW(&c->pool, c->offsets, c->size + 1);
  return weft_collective_check_region(c, g->send, g->send, g->count, (size_t)g->value_bytes);
}

/* Not every CUDA-aware MPI takes device memory in a non-blocking collective. */
static bool on_host(const weft_collective *c, const weft_region *region) {
  return !region->in_gpu_memory || !weft_collective_reaches(c, region);
}

static weft_status compare_allgather(weft_collective *c, void *given) {
  const gathering *g = given;
  WEFT_TRY(weft_ranks_check_same(c->comm, "an allgather's type", g->type));
  MPI_Request request;
  MPI_Iallgather(&g->count, 1, MPI_INT64_T, c->offsets + 1, 1, MPI_INT64_T, c->comm, &request);
  weft_ranks_wait(&request);
  for (int rank = 0; rank < c->size; rank++) c->offsets[rank + 1] += c->offsets[rank];
  choose_native(c, !g->by_rank && on_host(c, g->send) && c->offsets[c->size] * g->value_bytes <= INT_MAX);
  return WEFT_OK;
}

static weft_status allgather_natively(weft_collective *c, const weft_spread *in) {
  native n = {0};
  WEFT_NEW(&c->pool, n.counts, c->size);
  WEFT_NEW(&c->pool, n.displacements, c->size);
  for (int rank = 0; rank < c->size; rank++) {
    n.counts[rank] = (int)in->bytes[rank];
    n.displacements[rank] = (int)in->offsets[rank];
  }
  return submit_native(c, n, in->region, STARPU_RW);
}

static weft_status submit_allgather(weft_collective *c, void *given) {
  const gathering *g = given;
  const int64_t own_bytes = g->count * g->value_bytes;
  const int64_t total = c->offsets[c->size] * g->value_bytes;
  const int blocks = g->by_rank ? c->size : 1;
  c->by_block = g->by_rank;
  WEFT_TRY(weft_region_allocate(c->context, c->worker, g->send->in_gpu_memory, (size_t)total, blocks, &c->result));
  int64_t *starts = NULL, *lengths = NULL, *zeros = NULL, *own_lengths = NULL;
  int64_t **const tables[] = {&starts, &lengths, &zeros, &own_lengths};
  for (int i = 0; i < WEFT_COUNT(tables); i++) WEFT_NEW(&c->pool, *tables[i], c->size);
  for (int rank = 0; rank < c->size; rank++) {
    starts[rank] = c->offsets[rank] * g->value_bytes;
    lengths[rank] = c->offsets[rank + 1] * g->value_bytes - starts[rank];
    own_lengths[rank] = own_bytes;
  }
  weft_region *output = c->result;
  if (!weft_collective_reaches(c, output)) WEFT_TRY(weft_collective_allocate(c, (size_t)total, blocks, &output));
  const weft_spread in = {output, g->by_rank, starts, lengths};
  WEFT_TRY(weft_step_copy(c, weft_whole(g->send), (weft_place){output, g->by_rank ? c->rank : -1, starts[c->rank]},
                          own_bytes));
  if (c->own_comm != MPI_COMM_NULL) {
    WEFT_TRY(allgather_natively(c, &in));
  } else {
    weft_spread out = {.offsets = zeros, .bytes = own_lengths};
    WEFT_TRY(weft_step_readable(c, g->send, own_bytes, &out.region));
    WEFT_TRY(weft_step_exchange(c, &out, &in, WEFT_WINDOW, 0));
  }
  for (int b = 0; output != c->result && b < blocks; b++)
    WEFT_TRY(weft_step_copy(c, (weft_place){output, b, starts[b]}, (weft_place){c->result, b, starts[b]},
                            g->by_rank ? lengths[b] : total));
  return WEFT_OK;
}

weft_status weft_allgather_create(weft_context *context, MPI_Comm comm, weft_region *send, weft_global count,
                                  weft_type type, bool by_rank, weft_collective **collective) {
  gathering g = {.send = send, .count = count, .type = type, .by_rank = by_rank};
  return weft_collective_create(context, comm, "allgather",
                                &(weft_algorithm){check_allgather, compare_allgather, submit_allgather}, &g,
                                collective);
}

weft_status weft_allgather_result(const weft_collective *collective, weft_region **result,
                                  const weft_global **offsets) {
  WEFT_CHECK(collective && collective->result, WEFT_ERROR_ARGUMENT, "%s needs an allgather", __func__);
  if (result) *result = collective->result;
  if (offsets) *offsets = collective->offsets;
  return WEFT_OK;
}

typedef struct {
  weft_region *region;
  size_t bytes;
  int root;
} broadcasting;

static weft_status check_broadcast(weft_collective *c, void *given, const weft_region **region) {
  const broadcasting *b = given;
  *region = b->region;
  WEFT_CHECK(b->root >= 0 && b->root < c->size, WEFT_ERROR_ARGUMENT, "a broadcast's root is %d, of %d ranks", b->root,
             c->size);
  return weft_collective_check_region(c, b->region, b->region, (weft_global)b->bytes, 1);
}

static weft_status compare_broadcast(weft_collective *c, void *given) {
  const broadcasting *b = given;
  WEFT_TRY(weft_ranks_check_same(c->comm, "a broadcast's root", b->root));
  WEFT_TRY(weft_ranks_check_same(c->comm, "a broadcast's size", (weft_global)b->bytes));
  choose_native(c, on_host(c, b->region) && b->bytes <= INT_MAX);
  return WEFT_OK;
}

/* Ranks count from the root. Rank i passes the bytes on to the ranks from i `fan` + 1 on. */
static weft_status broadcast_by_tree(weft_collective *c, const broadcasting *b, const weft_region *through) {
  const int fan = c->one_node ? WEFT_WINDOW : 2;
  const int index = (c->rank + c->size - b->root) % c->size;
  if (index > 0)
    WEFT_TRY(weft_step_message(c, WEFT_RECEIVE, ((index - 1) / fan + b->root) % c->size, weft_whole(through),
                               (int64_t)b->bytes));
  weft_message messages[WEFT_WINDOW];
  int count = 0;
  for (long child = (long)index * fan + 1; child < c->size && count < fan; child++)
    messages[count++] = (weft_message){.peer = (int)((child + b->root) % c->size), .count = b->bytes};
  return weft_step_messages(c, WEFT_SEND, 0, weft_whole(through), messages, count);
}

static weft_status submit_broadcast(weft_collective *c, void *given) {
  const broadcasting *b = given;
  const bool root = c->rank == b->root;
  const weft_region *through = NULL;
  WEFT_TRY((root ? weft_step_readable : weft_step_writable)(c, b->region, (int64_t)b->bytes, &through));
  if (c->own_comm == MPI_COMM_NULL)
    WEFT_TRY(broadcast_by_tree(c, b, through));
  else
    WEFT_TRY(submit_native(c, (native){.bytes = (int)b->bytes, .root = b->root}, through, root ? STARPU_R : STARPU_RW));
  return root ? WEFT_OK : weft_step_deliver(c, through, b->region, (int64_t)b->bytes);
}

weft_status weft_broadcast_create(weft_context *context, MPI_Comm comm, weft_region *region, size_t bytes, int root,
                                  weft_collective **collective) {
  broadcasting b = {region, bytes, root};
  return weft_collective_create(context, comm, "broadcast",
                                &(weft_algorithm){check_broadcast, compare_broadcast, submit_broadcast}, &b,
                                collective);
}
