/* Allreduce and prefix sums. MPI's own leave the order of a sum open, so these are Weft's. */
#include "lib/comm/collective.h"
#include "lib/comm/doubling.h"
#include "lib/runtime/ranks.h"
#include "lib/runtime/submit.h"

enum { SHORTEST_SLICE = 4096 }; /* bytes */

typedef struct {
  weft_region *send, *receive;
  weft_global count;
  weft_type type;
  weft_reduction reduction;
  bool exclusive;
  weft_fold_arguments fold;
  int64_t real_bytes, bytes;
} request;

static weft_status check(weft_collective *c, void *given, const weft_region **region) {
  request *r = given;
  weft_type_facts facts;
  *region = r->send;
  WEFT_TRY(weft_type_describe(r->type, &facts));
  WEFT_TRY(weft_type_action(&facts, r->reduction, &r->fold.action));
  WEFT_TRY(weft_collective_check_region(c, r->send, r->send, r->count, facts.real_bytes * (size_t)facts.width));
  WEFT_TRY(weft_collective_check_region(c, r->send, r->receive, r->count, facts.real_bytes * (size_t)facts.width));
  WEFT_CHECK(((uintptr_t)r->send->memory | (uintptr_t)r->receive->memory) % facts.real_bytes == 0, WEFT_ERROR_ARGUMENT,
             "%s: a region on rank %d is not aligned for %s values", c->name, c->rank, facts.name);
  r->fold.type = facts.real;
  r->fold.count = r->count * facts.width;
  r->real_bytes = (int64_t)facts.real_bytes;
  r->bytes = r->fold.count * r->real_bytes;
  return WEFT_OK;
}

static weft_status compare(weft_collective *c, void *given) {
  const request *r = given;
  WEFT_TRY(weft_ranks_check_same(c->comm, "a reduction's count", r->count));
  WEFT_TRY(weft_ranks_check_same(c->comm, "a reduction's type", r->type));
  return weft_ranks_check_same(c->comm, "the kind of reduction", r->exclusive ? -1 : (int)r->reduction);
}

/* Each round has its own inbox and result, so that none waits for a peer to read the last. */
static weft_status reduce_by_doubling(weft_collective *c, const request *r, const weft_region *input) {
  weft_round rounds[WEFT_MAX_ROUNDS];
  const int count = weft_doubling_rounds(c->rank, c->size, rounds);
  const int64_t stride = (r->bytes + 63) / 64 * 64;
  weft_region *work = NULL;
  WEFT_TRY(weft_collective_allocate(c, (size_t)(2 * count * stride), 2 * count + 1, &work));
  weft_place value = weft_whole(input);
  for (int i = 0; i < count; i++) {
    const weft_round *round = &rounds[i];
    const weft_place inbox = {work, 2 * i, 2 * i * stride};
    const weft_place next =
        i == count - 1 ? weft_whole(r->receive) : (weft_place){work, 2 * i + 1, (2 * i + 1) * stride};
    if (round->sends) WEFT_TRY(weft_step_message(c, WEFT_SEND, round->peer, value, r->bytes));
    if (!round->receives) continue;
    WEFT_TRY(weft_step_message(c, WEFT_RECEIVE, round->peer, inbox, r->bytes));
    const bool peer_first = round->peer < c->rank;
    if (!round->replaces)
      WEFT_TRY(weft_step_fold(c, r->fold, next, peer_first ? inbox : value, peer_first ? value : inbox));
    value = round->replaces ? inbox : next;
  }
  return value.region == r->receive ? WEFT_OK : weft_step_copy(c, value, weft_whole(r->receive), r->bytes);
}

/* Each rank sums one slice of all ranks' values, in rank order, and sends it to all. */
static weft_status reduce_by_slices(weft_collective *c, const request *r, const weft_region *input) {
  int64_t *starts = NULL, *lengths = NULL, *slots = NULL, *own_lengths = NULL, *zeros = NULL;
  int64_t **const tables[] = {&starts, &lengths, &slots, &own_lengths, &zeros};
  for (int i = 0; i < WEFT_COUNT(tables); i++) WEFT_NEW(&c->pool, *tables[i], c->size);
  const int64_t slice = (r->bytes / c->size + 64) / 64 * 64;
  for (int rank = 0; rank < c->size; rank++) {
    starts[rank] = rank * slice < r->bytes ? rank * slice : r->bytes;
    lengths[rank] = r->bytes - starts[rank] < slice ? r->bytes - starts[rank] : slice;
    slots[rank] = rank * slice;
  }
  const int64_t length = lengths[c->rank];
  for (int rank = 0; rank < c->size; rank++) own_lengths[rank] = length;
  weft_region *inboxes = NULL, *sum = NULL;
  WEFT_TRY(weft_collective_allocate(c, (size_t)(slice * c->size), c->size, &inboxes));
  WEFT_TRY(weft_collective_allocate(c, (size_t)length, 1, &sum));
  WEFT_TRY(weft_step_exchange(c, &(weft_spread){input, false, starts, lengths},
                              &(weft_spread){inboxes, true, slots, own_lengths}, WEFT_WINDOW, 0));
  weft_fold_arguments fold = r->fold;
  fold.count = length / r->real_bytes;
  weft_place value = {0};
  for (int rank = 0; rank < c->size; rank++) {
    const weft_place term =
        rank == c->rank ? (weft_place){r->send, -1, starts[rank]} : (weft_place){inboxes, rank, slots[rank]};
    if (rank > 0) WEFT_TRY(weft_step_fold(c, fold, weft_whole(sum), value, term));
    value = rank > 0 ? weft_whole(sum) : term;
  }
  const weft_region *output = NULL;
  WEFT_TRY(weft_step_writable(c, r->receive, r->bytes, &output));
  WEFT_TRY(weft_step_copy(c, value, (weft_place){output, -1, starts[c->rank]}, length));
  WEFT_TRY(weft_step_exchange(c, &(weft_spread){sum, false, zeros, own_lengths},
                              &(weft_spread){output, false, starts, lengths}, WEFT_WINDOW, 1));
  return weft_step_deliver(c, output, r->receive, r->bytes);
}

static weft_status submit_allreduce(weft_collective *c, void *given) {
  const request *r = given;
  const weft_region *input = NULL;
  WEFT_TRY(weft_step_readable(c, r->send, r->bytes, &input));
  return c->size > 1 && r->bytes / c->size >= SHORTEST_SLICE ? reduce_by_slices(c, r, input)
                                                             : reduce_by_doubling(c, r, input);
}

weft_status weft_allreduce_create(weft_context *context, MPI_Comm comm, weft_region *send, weft_region *receive,
                                  weft_global count, weft_type type, weft_reduction reduction,
                                  weft_collective **collective) {
  request r = {.send = send, .receive = receive, .count = count, .type = type, .reduction = reduction};
  return weft_collective_create(context, comm, "allreduce", &(weft_algorithm){check, compare, submit_allreduce}, &r,
                                collective);
}

static weft_status explain_overflow(void *owner) {
  weft_collective *c = owner;
  int *overflow = c->overflow.host;
  const int found = *overflow;
  *overflow = 0;
  WEFT_CHECK(!found, WEFT_ERROR_NUMERICAL, "a prefix sum overflows its integer type where rank %d's values are added",
             c->rank);
  return WEFT_OK;
}

static weft_status watch_overflow(weft_collective *c, weft_fold_arguments *fold) {
  WEFT_TRY(weft_buffer_create(c->context, WEFT_BUFFER_PINNED, 1, sizeof(int), &c->overflow));
  c->watcher = (weft_watcher){.explain = explain_overflow, .owner = c};
  weft_alarm_watch(c->context, &c->watcher);
  fold->overflow = c->overflow.host;
  fold->alarm = weft_alarm_flag(c->context);
  return WEFT_OK;
}

/* After the round at distance d, `lower` sums the 2d - 1 ranks below this one. Those sums may wrap around harmlessly:
 * the first prefix that does not fit shows when its last rank adds its own values to a correct `lower`. */
static weft_status submit_scan(weft_collective *c, void *given) {
  const request *r = given;
  const int64_t stride = (r->bytes + 63) / 64 * 64;
  weft_region *work = NULL;
  const weft_region *input = NULL;
  WEFT_TRY(weft_collective_allocate(c, 3 * (size_t)stride, 3, &work));
  WEFT_TRY(weft_step_readable(c, r->send, r->bytes, &input));
  const weft_place own = weft_whole(r->send), lower = {work, 0, 0}, inbox = {work, 1, stride},
                   outbox = {work, 2, 2 * stride};
  for (int d = 1; d < c->size; d *= 2) {
    const bool alone = d == 1 || c->rank == 0;
    if (c->rank + d < c->size && !alone) WEFT_TRY(weft_step_fold(c, r->fold, outbox, lower, own));
    if (c->rank + d < c->size)
      WEFT_TRY(weft_step_message(c, WEFT_SEND, c->rank + d, alone ? weft_whole(input) : outbox, r->bytes));
    if (c->rank >= d) WEFT_TRY(weft_step_message(c, WEFT_RECEIVE, c->rank - d, d == 1 ? lower : inbox, r->bytes));
    if (c->rank >= d && d > 1) WEFT_TRY(weft_step_fold(c, r->fold, lower, inbox, lower));
  }
  weft_fold_arguments last = r->fold;
  const bool checked =
      (last.type == WEFT_MOVE_INT32 || last.type == WEFT_MOVE_INT64) && (!r->exclusive || c->rank < c->size - 1);
  if (checked) WEFT_TRY(watch_overflow(c, &last));
  if (checked || !r->exclusive)
    WEFT_TRY(weft_step_fold(c, last, r->exclusive ? inbox : weft_whole(r->receive), lower, own));
  return r->exclusive ? weft_step_copy(c, lower, weft_whole(r->receive), r->bytes) : WEFT_OK;
}

weft_status weft_scan_create(weft_context *context, MPI_Comm comm, weft_region *send, weft_region *receive,
                             weft_global count, weft_type type, bool exclusive, weft_collective **collective) {
  request r = {.send = send, .receive = receive, .count = count, .type = type, .exclusive = exclusive};
  return weft_collective_create(context, comm, "prefix sum", &(weft_algorithm){check, compare, submit_scan}, &r,
                                collective);
}
