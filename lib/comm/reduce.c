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

/* Long arrays are cut into a slice for each rank, which gets that slice of all ranks' values and works in rank order.
 */
typedef struct {
  int64_t *starts, *lengths;    /* of the slices, in a rank's values */
  int64_t *slots, *own_lengths; /* of the ranks' terms of this rank's slice */
  int64_t *zeros;
  weft_region *terms;
  weft_fold_arguments fold; /* for one slice */
} slicing;

static bool is_long(const weft_collective *c, const request *r) {
  return c->size > 1 && r->bytes / c->size >= SHORTEST_SLICE;
}

static weft_status collect_slice(weft_collective *c, const request *r, const weft_region *input, slicing *s) {
  int64_t **const tables[] = {&s->starts, &s->lengths, &s->slots, &s->own_lengths, &s->zeros};
  for (int i = 0; i < WEFT_COUNT(tables); i++) WEFT_NEW(&c->pool, *tables[i], c->size);
  const int64_t slice = (r->bytes / c->size + 64) / 64 * 64;
  for (int rank = 0; rank < c->size; rank++) {
    s->slots[rank] = rank * slice;
    s->starts[rank] = rank * slice < r->bytes ? rank * slice : r->bytes;
    s->lengths[rank] = r->bytes - s->starts[rank] < slice ? r->bytes - s->starts[rank] : slice;
  }
  for (int rank = 0; rank < c->size; rank++) s->own_lengths[rank] = s->lengths[c->rank];
  s->fold = r->fold;
  s->fold.count = s->lengths[c->rank] / r->real_bytes;
  WEFT_TRY(weft_collective_allocate(c, (size_t)(slice * c->size), c->size, &s->terms));
  return weft_step_exchange(c, &(weft_spread){input, false, s->starts, s->lengths},
                            &(weft_spread){s->terms, true, s->slots, s->own_lengths}, WEFT_WINDOW, 0);
}

static weft_place term(const weft_collective *c, const request *r, const slicing *s, int rank) {
  return rank == c->rank ? (weft_place){r->send, -1, s->starts[rank]} : (weft_place){s->terms, rank, s->slots[rank]};
}

/* `results` has this rank's slice of each rank's result. */
static weft_status return_slice(weft_collective *c, const request *r, const slicing *s, const weft_spread *results) {
  const weft_region *output = NULL;
  WEFT_TRY(weft_step_writable(c, r->receive, r->bytes, &output));
  WEFT_TRY(weft_step_copy(c, (weft_place){results->region, -1, results->offsets[c->rank]},
                          (weft_place){output, -1, s->starts[c->rank]}, s->lengths[c->rank]));
  WEFT_TRY(weft_step_exchange(c, results, &(weft_spread){output, false, s->starts, s->lengths}, WEFT_WINDOW, 1));
  return weft_step_deliver(c, output, r->receive, r->bytes);
}

static weft_status reduce_by_slices(weft_collective *c, const request *r, const weft_region *input) {
  slicing s = {0};
  weft_region *sum = NULL;
  WEFT_TRY(collect_slice(c, r, input, &s));
  WEFT_TRY(weft_collective_allocate(c, (size_t)s.lengths[c->rank], 1, &sum));
  for (int rank = 1; rank < c->size; rank++)
    WEFT_TRY(weft_step_fold(c, s.fold, weft_whole(sum), rank == 1 ? term(c, r, &s, 0) : weft_whole(sum),
                            term(c, r, &s, rank)));
  return return_slice(c, r, &s, &(weft_spread){sum, false, s.zeros, s.own_lengths});
}

static weft_status submit_allreduce(weft_collective *c, void *given) {
  const request *r = given;
  const weft_region *input = NULL;
  WEFT_TRY(weft_step_readable(c, r->send, r->bytes, 1, &input));
  return is_long(c, r) ? reduce_by_slices(c, r, input) : reduce_by_doubling(c, r, input);
}

weft_status weft_allreduce_create(weft_context *context, MPI_Comm comm, weft_region *send, weft_region *receive,
                                  weft_global count, weft_type type, weft_reduction reduction,
                                  weft_collective **collective) {
  request r = {.send = send, .receive = receive, .count = count, .type = type, .reduction = reduction};
  return weft_collective_create(context, comm, "allreduce", &(weft_algorithm){check, compare, submit_allreduce}, &r,
                                collective);
}

/* There is a flag for each rank. */
static weft_status explain_overflow(void *owner) {
  weft_collective *c = owner;
  int *flags = c->overflow.host;
  int first = -1;
  for (int rank = c->size - 1; rank >= 0; flags[rank--] = 0)
    if (flags[rank]) first = rank;
  WEFT_CHECK(first < 0, WEFT_ERROR_NUMERICAL,
             "a prefix sum overflows its integer type where rank %d's values are added", first);
  return WEFT_OK;
}

/* Adds a rank's values to the sum of those before it. */
static weft_status extend_prefix(weft_collective *c, weft_fold_arguments fold, int rank, weft_place to,
                                 weft_place lower, weft_place values) {
  if (c->overflow.host) {
    fold.overflow = (int *)c->overflow.host + rank;
    fold.alarm = weft_alarm_flag(c->context);
  }
  return weft_step_fold(c, fold, to, lower, values);
}

/* After the round at distance d, `lower` sums the 2d - 1 ranks below this one. Those sums may wrap around harmlessly:
 * the first prefix that does not fit shows when its last rank adds its own values to a correct `lower`. */
static weft_status scan_by_doubling(weft_collective *c, const request *r, const weft_region *input) {
  const int64_t stride = (r->bytes + 63) / 64 * 64;
  weft_region *work = NULL;
  WEFT_TRY(weft_collective_allocate(c, 3 * (size_t)stride, 3, &work));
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
  if (!r->exclusive) return extend_prefix(c, r->fold, c->rank, weft_whole(r->receive), lower, own);
  if (c->overflow.host && c->rank < c->size - 1) WEFT_TRY(extend_prefix(c, r->fold, c->rank, inbox, lower, own));
  return weft_step_copy(c, lower, weft_whole(r->receive), r->bytes);
}

/* Prefix i sums the ranks below i, so the first stays zero. */
static weft_status scan_by_slices(weft_collective *c, const request *r, const weft_region *input) {
  slicing s = {0};
  weft_region *prefixes = NULL;
  int64_t *results = NULL;
  WEFT_TRY(collect_slice(c, r, input, &s));
  const int64_t slice = s.slots[1];
  WEFT_TRY(weft_collective_allocate(c, (size_t)(slice * (c->size + 1)), 1, &prefixes));
  WEFT_NEW(&c->pool, results, c->size);
  for (int rank = 0; rank < c->size; rank++) {
    const weft_place lower = {prefixes, 0, rank * slice}, next = {prefixes, 0, (rank + 1) * slice};
    if (rank < c->size - r->exclusive) WEFT_TRY(extend_prefix(c, s.fold, rank, next, lower, term(c, r, &s, rank)));
    results[rank] = r->exclusive ? lower.offset : next.offset;
  }
  return return_slice(c, r, &s, &(weft_spread){prefixes, false, results, s.own_lengths});
}

static weft_status submit_scan(weft_collective *c, void *given) {
  const request *r = given;
  if (r->fold.type == WEFT_MOVE_INT32 || r->fold.type == WEFT_MOVE_INT64) {
    WEFT_TRY(weft_buffer_create(c->context, WEFT_BUFFER_PINNED, (size_t)c->size, sizeof(int), &c->overflow));
    c->watcher = (weft_watcher){.explain = explain_overflow, .owner = c};
    weft_alarm_watch(c->context, &c->watcher);
  }
  const weft_region *input = NULL;
  WEFT_TRY(weft_step_readable(c, r->send, r->bytes, 1, &input));
  return is_long(c, r) ? scan_by_slices(c, r, input) : scan_by_doubling(c, r, input);
}

weft_status weft_scan_create(weft_context *context, MPI_Comm comm, weft_region *send, weft_region *receive,
                             weft_global count, weft_type type, bool exclusive, weft_collective **collective) {
  request r = {.send = send, .receive = receive, .count = count, .type = type, .exclusive = exclusive};
  return weft_collective_create(context, comm, "prefix sum", &(weft_algorithm){check, compare, submit_scan}, &r,
                                collective);
}
