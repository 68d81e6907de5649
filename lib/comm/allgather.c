/* Allgather. Within a node each rank reads the others' values straight from their sources. */
#include "lib/comm/native.h"
#include "lib/runtime/ranks.h"
#include "lib/runtime/submit.h"

typedef struct {
  weft_region *send;
  weft_global count;
  weft_type type;
  bool by_rank;
  int64_t value_bytes;
} gathering;

static weft_status check(weft_collective *c, void *given, const weft_region **region) {
  gathering *g = given;
  weft_type_facts facts;
  *region = g->send;
  WEFT_TRY(weft_type_describe(g->type, &facts));
  g->value_bytes = (int64_t)facts.real_bytes * facts.width;
  WEFT_NEW(&c->pool, c->offsets, c->size + 1);
  return weft_collective_check_region(c, g->send, g->send, g->count, (size_t)g->value_bytes);
}

static weft_status compare(weft_collective *c, void *given) {
  const gathering *g = given;
  WEFT_TRY(weft_ranks_check_same(c->comm, "an allgather's type", g->type));
  weft_ranks_allgather(c->comm, &g->count, sizeof g->count, c->offsets + 1);
  for (int rank = 0; rank < c->size; rank++) c->offsets[rank + 1] += c->offsets[rank];
  weft_native_choose(c, !g->by_rank, g->send, c->offsets[c->size] * g->value_bytes);
  return WEFT_OK;
}

static weft_status submit(weft_collective *c, void *given) {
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
    WEFT_TRY(weft_native_allgather(c, &in));
  } else {
    weft_spread out = {.offsets = zeros, .bytes = own_lengths};
    WEFT_TRY(weft_step_readable(c, g->send, own_bytes, c->size - 1, &out.region));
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
  return weft_collective_create(context, comm, "allgather", &(weft_algorithm){check, compare, submit}, &g, collective);
}

weft_status weft_allgather_result(const weft_collective *collective, weft_region **result,
                                  const weft_global **offsets) {
  WEFT_CHECK(collective && collective->result, WEFT_ERROR_ARGUMENT, "%s needs an allgather", __func__);
  if (result) *result = collective->result;
  if (offsets) *offsets = collective->offsets;
  return WEFT_OK;
}
