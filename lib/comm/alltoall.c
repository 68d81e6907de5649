/* All-to-all. Shares that are not plain bytes where MPI can reach them go through a packed copy. */
#include "lib/comm/collective.h"
#include "lib/runtime/ranks.h"

#include <inttypes.h>

/* One side, in bytes. */
typedef struct {
  weft_shares given;
  weft_pattern *pattern;
  int64_t *typed, *bytes; /* for each rank */
  bool by_block;
  bool keeps_own;     /* this rank's share is not packed with the others */
  weft_spread spread; /* what messages use */
} side;

typedef struct {
  side out, in;
  weft_alltoall_algorithm algorithm;
  int64_t longest; /* share, on any rank */
  int64_t *announced;
} request;

static weft_status locate_share(const weft_collective *c, side *s, int rank) {
  const weft_shares *given = &s->given;
  const weft_pattern *p = s->pattern;
  const weft_global count = given->counts ? given->counts[rank] : given->count;
  weft_global first = given->counts ? given->displacements[rank] : 0;
  int64_t last = 0;
  bool fits = count >= 0 && (given->counts || !__builtin_mul_overflow(count, rank, &first)) &&
              !__builtin_mul_overflow(count, p->size, &s->bytes[rank]);
  if (fits && s->bytes[rank] == 0) return WEFT_OK;
  fits = fits && !__builtin_mul_overflow(first, p->extent, &s->typed[rank]) &&
         !__builtin_mul_overflow(count - 1, p->extent, &last) && !__builtin_add_overflow(last, s->typed[rank], &last);
  const int64_t room = (int64_t)given->region->bytes - p->high;
  WEFT_CHECK(fits && s->typed[rank] >= -p->low && last >= -p->low && s->typed[rank] <= room && last <= room,
             WEFT_ERROR_ARGUMENT,
             "all-to-all: on rank %d, the %" PRId64 " items for rank %d do not lie within the region's %zu bytes",
             c->rank, count, rank, given->region->bytes);
  return WEFT_OK;
}

static weft_status check_side(weft_collective *c, const weft_region *first, side *s) {
  WEFT_TRY(weft_collective_check_region(c, first, s->given.region, 0, 1));
  WEFT_CHECK(!s->given.counts == !s->given.displacements, WEFT_ERROR_ARGUMENT,
             "all-to-all: `counts` and `displacements` go together");
  WEFT_NEW(&c->pool, s->pattern, 1);
  WEFT_NEW(&c->pool, s->typed, c->size);
  WEFT_NEW(&c->pool, s->bytes, c->size);
  WEFT_TRY(weft_pattern_measure(s->given.type, s->pattern));
  bool any = false;
  for (int rank = 0; rank < c->size; rank++) {
    WEFT_TRY(locate_share(c, s, rank));
    any |= s->bytes[rank] > 0;
  }
  s->by_block = c->size > 1 && s->given.region->block_count == c->size;
  c->by_block |= s->by_block;
  weft_buffer *runs = NULL;
  WEFT_TRY(weft_collective_buffer(c, &runs));
  const weft_status status = any ? weft_pattern_trace(c->context, s->given.type, s->pattern) : WEFT_OK;
  *runs = s->pattern->runs;
  return status;
}

static weft_status check(weft_collective *c, void *given, const weft_region **region) {
  request *r = given;
  *region = r->in.given.region;
  WEFT_CHECK((unsigned)r->algorithm <= WEFT_ALLTOALL_PAIRWISE, WEFT_ERROR_ARGUMENT,
             "%d is not a weft_alltoall_algorithm", (int)r->algorithm);
  WEFT_NEW(&c->pool, r->announced, c->size);
  WEFT_TRY(check_side(c, *region, &r->in));
  return check_side(c, *region, &r->out);
}

static weft_status check_announced(const weft_collective *c, const request *r) {
  for (int rank = 0; rank < c->size; rank++)
    WEFT_CHECK(r->announced[rank] == r->in.bytes[rank], WEFT_ERROR_ARGUMENT,
               "all-to-all: rank %d sends %" PRId64 " bytes to rank %d, which expects %" PRId64, rank,
               r->announced[rank], c->rank, r->in.bytes[rank]);
  return WEFT_OK;
}

/* Within a node a message costs less than copying it twice more, so Bruck's rounds pay only between nodes. */
static weft_alltoall_algorithm choose(const weft_collective *c, int64_t longest) {
  if (!c->one_node && c->size >= 8 && longest <= 256) return WEFT_ALLTOALL_BRUCK;
  return c->one_node || longest <= 32768 ? WEFT_ALLTOALL_SCATTERED : WEFT_ALLTOALL_PAIRWISE;
}

static weft_status compare(weft_collective *c, void *given) {
  request *r = given;
  WEFT_TRY(weft_ranks_check_same(c->comm, "an all-to-all's algorithm", r->algorithm));
  MPI_Request announcing;
  MPI_Ialltoall(r->out.bytes, 1, MPI_INT64_T, r->announced, 1, MPI_INT64_T, c->comm, &announcing);
  weft_ranks_wait(&announcing);
  for (int rank = 0; rank < c->size; rank++)
    r->longest = r->in.bytes[rank] > r->longest ? r->in.bytes[rank] : r->longest;
  weft_ranks_allreduce(c->comm, &r->longest, 1, MPI_INT64_T, MPI_MAX);
  if (r->algorithm == WEFT_ALLTOALL_AUTO) r->algorithm = choose(c, r->longest);
  return weft_ranks_agree(c->comm, check_announced(c, r));
}

/* Between a side's shares and `offsets` in `packed`: one task, or one for each block. */
static weft_status copy_shares(weft_collective *c, const side *s, bool packs, const weft_region *packed,
                               const int64_t *offsets) {
  weft_copy_piece *pieces = NULL;
  WEFT_NEW(&c->pool, pieces, c->size);
  for (int i = 0; i < c->size; i++) {
    const int rank = (c->rank + (packs ? i + 1 : c->size - i)) % c->size; /* in the order of the messages */
    pieces[i] = (weft_copy_piece){s->typed[rank], offsets[rank], rank == c->rank && s->keeps_own ? 0 : s->bytes[rank]};
    if (s->by_block)
      WEFT_TRY(weft_step_copy_pieces(c, s->pattern, packs, (weft_place){s->given.region, rank, 0},
                                     (weft_place){packed, packed->block_count > 1 ? rank : -1, 0}, &pieces[i], 1));
  }
  return s->by_block ? WEFT_OK
                     : weft_step_copy_pieces(c, s->pattern, packs, weft_whole(s->given.region), weft_whole(packed),
                                             pieces, c->size);
}

static weft_status choose_spread(weft_collective *c, side *s, bool must_copy) {
  int64_t *offsets = NULL;
  WEFT_NEW(&c->pool, offsets, c->size);
  s->spread = (weft_spread){s->given.region, s->by_block, offsets, s->bytes};
  const bool direct = !must_copy && s->pattern->run_count == 0 && weft_collective_reaches(c, s->given.region);
  int64_t total = 0;
  for (int rank = 0; rank < c->size; total += (s->bytes[rank++] + 63) / 64 * 64)
    offsets[rank] = direct ? s->typed[rank] + s->pattern->low : total;
  weft_region *packed = NULL;
  if (!direct) WEFT_TRY(weft_collective_allocate(c, (size_t)total, s->by_block ? c->size : 1, &packed));
  if (packed) s->spread.region = packed;
  return WEFT_OK;
}

static weft_place own_share(const weft_collective *c, const side *s) {
  const int block = s->by_block ? c->rank : -1;
  return s->keeps_own ? (weft_place){s->given.region, block, s->typed[c->rank] + s->pattern->low}
                      : (weft_place){s->spread.region, block, s->spread.offsets[c->rank]};
}

static weft_status submit_direct(weft_collective *c, request *r, int window) {
  const bool in_place = r->out.given.region == r->in.given.region;
  r->out.keeps_own = !in_place && r->out.pattern->run_count == 0;
  r->in.keeps_own = !in_place && r->in.pattern->run_count == 0;
  WEFT_TRY(choose_spread(c, &r->out, in_place));
  WEFT_TRY(choose_spread(c, &r->in, false));
  if (r->out.spread.region != r->out.given.region)
    WEFT_TRY(copy_shares(c, &r->out, true, r->out.spread.region, r->out.spread.offsets));
  WEFT_TRY(weft_step_copy(c, own_share(c, &r->out), own_share(c, &r->in), r->in.bytes[c->rank]));
  WEFT_TRY(weft_step_exchange(c, &r->out.spread, &r->in.spread, window, 0));
  return r->in.spread.region == r->in.given.region
             ? WEFT_OK
             : copy_shares(c, &r->in, false, r->in.spread.region, r->in.spread.offsets);
}

/* Slot i starts with the share for rank + i, moves 2^k ranks on for each bit k of i, and so ends with the share from
 * rank - i. Slots are as long as the longest share. */
static weft_status submit_bruck(weft_collective *c, const request *r) {
  const int64_t slot = r->longest;
  weft_region *slots = NULL;
  int64_t *offsets = NULL;
  weft_copy_piece *pieces = NULL;
  WEFT_TRY(weft_collective_allocate(c, (size_t)(slot * c->size), 1, &slots));
  WEFT_NEW(&c->pool, offsets, c->size);
  WEFT_NEW(&c->pool, pieces, c->size);
  for (int i = 0; i < c->size; i++) offsets[(c->rank + i) % c->size] = i * slot;
  WEFT_TRY(copy_shares(c, &r->out, true, slots, offsets));
  for (int bit = 1; bit < c->size; bit *= 2) {
    int count = 0;
    int64_t bytes = 0;
    for (int i = bit; i < c->size; i += 2 * bit, bytes += pieces[count++].bytes)
      pieces[count] = (weft_copy_piece){i * slot, bytes, (c->size - i < bit ? c->size - i : bit) * slot};
    weft_region *boxes = NULL;
    WEFT_TRY(weft_collective_allocate(c, 2 * (size_t)bytes, 2, &boxes));
    const weft_place outbox = {boxes, 0, 0};
    const weft_place inbox = {boxes, 1, bytes};
    WEFT_TRY(weft_step_copy_pieces(c, NULL, true, weft_whole(slots), outbox, pieces, count));
    WEFT_TRY(weft_step_message(c, WEFT_SEND, (c->rank + bit) % c->size, outbox, bytes));
    WEFT_TRY(weft_step_message(c, WEFT_RECEIVE, (c->rank + c->size - bit) % c->size, inbox, bytes));
    WEFT_TRY(weft_step_copy_pieces(c, NULL, false, weft_whole(slots), inbox, pieces, count));
  }
  for (int i = 0; i < c->size; i++) offsets[(c->rank + c->size - i) % c->size] = i * slot;
  return copy_shares(c, &r->in, false, slots, offsets);
}

static weft_status submit(weft_collective *c, void *given) {
  request *r = given;
  if (r->algorithm == WEFT_ALLTOALL_BRUCK) return submit_bruck(c, r);
  return submit_direct(c, r, r->algorithm == WEFT_ALLTOALL_PAIRWISE ? 1 : WEFT_WINDOW);
}

weft_status weft_alltoall_create(weft_context *context, MPI_Comm comm, const weft_shares *send,
                                 const weft_shares *receive, weft_alltoall_algorithm algorithm,
                                 weft_collective **collective) {
  request r = {.algorithm = algorithm};
  if (receive) r.in.given = *receive;
  r.out.given = send ? *send : r.in.given;
  return weft_collective_create(context, comm, "all-to-all", &(weft_algorithm){check, compare, submit}, &r, collective);
}
