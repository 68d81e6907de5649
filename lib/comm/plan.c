/* Builds the plan of a ghost exchange. Ghosts know their owners, and tell them. */
#include "lib/comm/plan.h"

#include "lib/comm/sort.h"
#include "lib/runtime/context.h"
#include "lib/runtime/ranks.h"

#include <stdlib.h>

/* One entry of one side of a part, and its partner on the other side of the peer. Routing turns it round. */
typedef struct {
  int peer_rank, peer_part;
  int part;
  weft_local index, peer_index;
  weft_local ghost;         /* which of the two indices is the ghost's */
  weft_local peer_position; /* of its segment */
  int number;
} pairing;

/* Tells a ghost segment where its partner lies. */
typedef struct {
  int rank, part, peer_part;
  weft_local peer_position;
} reply;

typedef struct {
  weft_context *context;
  weft_pool pool;
  const weft_located_part *parts;
  weft_halo_plan *plan;
  weft_records pairings;
} builder;

/* Those of one segment come in the order of their ghosts, on both sides, and keep it. */
static uint64_t segment_of(const void *record) {
  const pairing *p = record;
  return ((uint64_t)p->part << 32 | (uint64_t)p->peer_rank) * WEFT_MAX_PARTS + (uint64_t)p->peer_part;
}

static bool starts_segment(const pairing *pairings, size_t i) {
  return i == 0 || pairings[i].peer_rank != pairings[i - 1].peer_rank ||
         pairings[i].peer_part != pairings[i - 1].peer_part;
}

static weft_status count_turns(weft_pool *pool, weft_local array_count, weft_side *side) {
  int32_t *table = side->table.host;
  int32_t *seen = NULL;
  WEFT_NEW(pool, seen, array_count);
  side->turn_count = 1;
  for (weft_local i = 0; i < side->count; i++) {
    table[side->count + i] = seen[table[i]]++;
    if (seen[table[i]] > side->turn_count) side->turn_count = seen[table[i]];
  }
  return WEFT_OK;
}

static weft_status build_side(builder *b, const pairing *pairings, size_t count, weft_local array_count,
                              weft_side *side) {
  WEFT_CHECK(count <= INT32_MAX / 3, WEFT_ERROR_ARGUMENT, "a part exchanges %zu entries, and the limit is %d", count,
             INT32_MAX / 3);
  side->count = (weft_local)count;
  for (size_t i = 0; i < count; i++) side->segment_count += starts_segment(pairings, i);
  WEFT_NEW(&b->plan->pool, side->segments, side->segment_count);
  if (count == 0) return WEFT_OK;
  WEFT_TRY(weft_buffer_create(b->context, WEFT_BUFFER_CONSTANT, 3 * count, sizeof(int32_t), &side->table));
  weft_segment *segment = side->segments;
  for (size_t i = 0; i < count; i++) {
    const pairing *p = &pairings[i];
    if (starts_segment(pairings, i)) {
      segment += i > 0;
      *segment = (weft_segment){p->peer_rank,     p->peer_part, (weft_local)i, 0,
                                p->peer_position, p->index,     p->peer_index, p->number};
    }
    if (p->peer_index - segment->count != segment->peer_consecutive) segment->peer_consecutive = -1;
    if (p->index - segment->count++ != segment->consecutive) segment->consecutive = -1;
    ((int32_t *)side->table.host)[i] = p->index;
    ((int32_t *)side->table.host)[2 * count + i] = p->peer_index;
  }
  return count_turns(&b->pool, array_count, side);
}

static weft_status build_sides(builder *b, weft_side_name name) {
  WEFT_TRY(weft_sort_records(&b->pool, sizeof(pairing), segment_of, &b->pairings));
  const pairing *pairings = b->pairings.items;
  size_t end = 0;
  for (int p = 0; p < b->plan->part_count; p++) {
    const size_t begin = end;
    while (end < b->pairings.count && pairings[end].part == p) end++;
    WEFT_TRY(build_side(b, pairings + begin, end - begin,
                        name == WEFT_GHOST_SIDE ? b->parts[p].ghost_count : b->parts[p].owned_count,
                        &b->plan->sides[p][name]));
  }
  return WEFT_OK;
}

static weft_status list_ghosts(builder *b) {
  for (int p = 0; p < b->plan->part_count; p++) b->pairings.count += (size_t)b->parts[p].ghost_count;
  pairing *next = NULL;
  WEFT_NEW(&b->pool, next, b->pairings.count);
  b->pairings.items = next;
  for (int p = 0; p < b->plan->part_count; p++) {
    for (weft_local g = 0; g < b->parts[p].ghost_count; g++) {
      const weft_location owner = b->parts[p].ghosts[g];
      WEFT_CHECK(owner.rank >= 0 && owner.rank < b->context->rank_count && owner.part >= 0 && owner.index >= 0,
                 WEFT_ERROR_ARGUMENT, "ghost %d of part %d on rank %d is entry %d of part %d on rank %d, of %d ranks",
                 g, p, b->context->rank, owner.index, owner.part, owner.rank, b->context->rank_count);
      *next++ = (pairing){owner.rank, owner.part, p, g, owner.index, g, 0, 0};
    }
  }
  return WEFT_OK;
}

static int compare_segment_ranks(const void *a, const void *b) {
  const weft_segment *x = *(weft_segment *const *)a;
  const weft_segment *y = *(weft_segment *const *)b;
  return x->rank != y->rank ? x->rank - y->rank : x->number - y->number;
}

static weft_status number_segments(builder *b) {
  weft_halo_plan *plan = b->plan;
  int count = 0;
  for (int p = 0; p < plan->part_count; p++) count += plan->sides[p][WEFT_GHOST_SIDE].segment_count;
  weft_segment **all = NULL;
  WEFT_NEW(&b->pool, all, count);
  count = 0;
  for (int p = 0; p < plan->part_count; p++) {
    for (int s = 0; s < plan->sides[p][WEFT_GHOST_SIDE].segment_count; s++, count++) {
      all[count] = &plan->sides[p][WEFT_GHOST_SIDE].segments[s];
      all[count]->number = count;
    }
  }
  qsort((void *)all, (size_t)count, sizeof(weft_segment *), compare_segment_ranks);
  for (int i = 0; i < count; i++) {
    all[i]->number = i > 0 && all[i]->rank == all[i - 1]->rank ? all[i - 1]->number + 1 : 0;
    if (all[i]->rank != b->context->rank && all[i]->number >= plan->number_count)
      plan->number_count = all[i]->number + 1;
  }
  return WEFT_OK;
}

/* Leaves the pairings as the owners will see them. */
static weft_status build_ghost_sides(builder *b) {
  WEFT_NEW(&b->plan->pool, b->plan->sides, b->plan->part_count);
  WEFT_TRY(list_ghosts(b));
  WEFT_TRY(build_sides(b, WEFT_GHOST_SIDE));
  WEFT_TRY(number_segments(b));
  pairing *next = b->pairings.items;
  for (int p = 0; p < b->plan->part_count; p++) {
    const weft_side *side = &b->plan->sides[p][WEFT_GHOST_SIDE];
    for (const weft_segment *s = side->segments; s < side->segments + side->segment_count; s++)
      for (weft_local i = 0; i < s->count; i++, next++)
        *next = (pairing){s->rank, p, s->part, next->peer_index, next->index, next->ghost, s->position, s->number};
  }
  return WEFT_OK;
}

static weft_status build_owned_sides(builder *b, weft_records *replies) {
  weft_halo_plan *plan = b->plan;
  for (const pairing *p = b->pairings.items; p < (pairing *)b->pairings.items + b->pairings.count; p++)
    WEFT_CHECK(p->part < plan->part_count && p->index < b->parts[p->part].owned_count, WEFT_ERROR_ARGUMENT,
               "ghost %d of part %d on rank %d is entry %d of part %d on rank %d, which has no such entry", p->ghost,
               p->peer_part, p->peer_rank, p->index, p->part, b->context->rank);
  WEFT_TRY(build_sides(b, WEFT_OWNED_SIDE));
  for (int p = 0; p < plan->part_count; p++) replies->count += (size_t)plan->sides[p][WEFT_OWNED_SIDE].segment_count;
  reply *next = NULL;
  WEFT_NEW(&b->pool, next, replies->count);
  replies->items = next;
  for (int p = 0; p < plan->part_count; p++) {
    const weft_side *side = &plan->sides[p][WEFT_OWNED_SIDE];
    for (const weft_segment *s = side->segments; s < side->segments + side->segment_count; s++)
      *next++ = (reply){s->rank, s->part, p, s->position};
  }
  return WEFT_OK;
}

static weft_status build(builder *b) {
  WEFT_TRY(weft_route(b->context, build_ghost_sides(b), &b->pool, sizeof(pairing), &b->pairings));
  weft_records replies = {0};
  WEFT_TRY(weft_route(b->context, build_owned_sides(b, &replies), &b->pool, sizeof(reply), &replies));
  /* They come by rank and then by the owner's part, which is the order of each part's segments. */
  int seen[WEFT_MAX_PARTS] = {0};
  for (const reply *r = replies.items; r < (reply *)replies.items + replies.count; r++)
    b->plan->sides[r->part][WEFT_GHOST_SIDE].segments[seen[r->part]++].peer_position = r->peer_position;
  weft_ranks_allreduce(b->context->comm, &b->plan->number_count, 1, MPI_INT, MPI_MAX);
  return WEFT_OK;
}

weft_status weft_plan_create(weft_context *context, int part_count, const weft_located_part *parts,
                             weft_halo_plan *plan) {
  plan->part_count = part_count;
  builder b = {.context = context, .parts = parts, .plan = plan};
  const weft_status status = build(&b);
  weft_pool_free(&b.pool);
  return status;
}

void weft_plan_destroy(weft_halo_plan *plan) {
  for (int p = 0; plan->sides && p < plan->part_count; p++)
    for (int side = 0; side < WEFT_SIDES; side++) weft_buffer_destroy(&plan->sides[p][side].table);
  weft_pool_free(&plan->pool);
}
