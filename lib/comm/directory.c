/* Finds the owners of ghosts. */
#include "lib/comm/directory.h"

#include "lib/comm/sort.h"
#include "lib/runtime/context.h"
#include "lib/runtime/ranks.h"

#include <inttypes.h>
#include <stdlib.h>

enum { FEW_HOLDINGS = 256 };

/* Consecutive indices in consecutive entries of a part. */
typedef struct {
  int rank, part;
  weft_local index, count;
  weft_global first;
} holding;

/* Goes to the directory with `id`, and comes back with `owner`. */
typedef struct {
  int rank, part;
  weft_local ghost;
  weft_location owner;
  weft_global id;
} question;

typedef struct {
  weft_context *context;
  weft_pool pool;
  int part_count;
  const weft_layout_part *parts;
  weft_global lowest, span; /* rank r answers for `span` indices from lowest + r span */
  weft_records holdings;
} directory;

/* The longest holding that starts at the part's entry `index`. `*range` follows the part's ranges. */
static holding next_holding(const weft_layout_part *part, weft_local index, int *range) {
  holding h = {.index = index, .count = part->owned_count, .first = part->first};
  if (part->ids) {
    h.first = part->ids[index];
    for (h.count = 1; index + h.count < part->owned_count && part->ids[index + h.count] - h.count == h.first;)
      h.count++;
  } else if (part->ranges) {
    while (part->ranges[*range].count == 0) ++*range;
    h.first = part->ranges[*range].first;
    h.count = part->ranges[(*range)++].count;
  }
  return h;
}

static void measure(directory *d) {
  weft_global bounds[2] = {INT64_MAX, 0}; /* the lowest index, and minus the highest */
  for (const weft_layout_part *part = d->parts; part < d->parts + d->part_count; part++) {
    int range = 0;
    for (weft_local index = 0; index < part->owned_count;) {
      const holding h = next_holding(part, index, &range);
      if (h.first < bounds[0]) bounds[0] = h.first;
      if (-(h.first + (h.count - 1)) < bounds[1]) bounds[1] = -(h.first + (h.count - 1));
      index += h.count;
    }
  }
  weft_ranks_allreduce(d->context->comm, bounds, 2, MPI_INT64_T, MPI_MIN);
  d->lowest = bounds[0] <= -bounds[1] ? bounds[0] : 0;
  d->span = (-bounds[1] - d->lowest) / d->context->rank_count + 1;
}

static int answerer(const directory *d, weft_global id) {
  const weft_global rank = id < d->lowest ? 0 : (id - d->lowest) / d->span;
  return rank < d->context->rank_count ? (int)rank : d->context->rank_count - 1;
}

/* Counts the records, and writes them unless `records` is NULL. */
static size_t list_holdings(const directory *d, holding *records) {
  size_t count = 0;
  for (int p = 0; p < d->part_count; p++) {
    int range = 0;
    for (weft_local index = 0; index < d->parts[p].owned_count;) {
      holding h = next_holding(&d->parts[p], index, &range);
      h.part = p;
      for (h.rank = answerer(d, h.first); h.rank <= answerer(d, h.first + (h.count - 1)); h.rank++, count++)
        if (records) records[count] = h;
      index += h.count;
    }
  }
  return count;
}

static uint64_t first_of(const void *record) { return (uint64_t)((const holding *)record)->first; }

static weft_status check_holdings(directory *d) {
  WEFT_TRY(weft_sort_records(&d->pool, sizeof(holding), first_of, &d->holdings));
  const holding *h = d->holdings.items;
  for (size_t i = 1; i < d->holdings.count; i++)
    WEFT_CHECK(h[i].first - h[i - 1].first >= h[i - 1].count, WEFT_ERROR_ARGUMENT,
               "owned indices overlap: part %d of rank %d and part %d of rank %d both own %" PRId64, h[i - 1].part,
               h[i - 1].rank, h[i].part, h[i].rank, h[i].first);
  return WEFT_OK;
}

static weft_status list_questions(directory *d, weft_records *questions) {
  for (int p = 0; p < d->part_count; p++) questions->count += (size_t)d->parts[p].ghost_count;
  question *next = NULL;
  WEFT_NEW(&d->pool, next, questions->count);
  questions->items = next;
  for (int p = 0; p < d->part_count; p++)
    for (weft_local g = 0; g < d->parts[p].ghost_count; g++)
      *next++ =
          (question){.rank = answerer(d, d->parts[p].ghosts[g]), .part = p, .ghost = g, .id = d->parts[p].ghosts[g]};
  return WEFT_OK;
}

static int compare_id_to_holding(const void *key, const void *item) {
  const weft_global id = *(const weft_global *)key;
  const holding *h = item;
  return id < h->first ? -1 : id - h->first >= h->count;
}

/* Negative ones, which nobody owns, come last. */
static uint64_t id_of(const void *record) { return (uint64_t)((const question *)record)->id; }

/* Questions are put in order only if that is quicker than a search for each. */
static weft_status answer(directory *d, weft_records *questions) {
  const bool in_order = d->holdings.count > FEW_HOLDINGS;
  if (in_order) WEFT_TRY(weft_sort_records(&d->pool, sizeof(question), id_of, questions));
  const holding *h = d->holdings.items, *end = h + d->holdings.count;
  for (question *q = questions->items; q < (question *)questions->items + questions->count; q++) {
    if (!in_order) h = bsearch(&q->id, d->holdings.items, d->holdings.count, sizeof *h, compare_id_to_holding);
    while (in_order && h + 1 < end && h[1].first <= q->id) h++;
    WEFT_CHECK(h && compare_id_to_holding(&q->id, h) == 0, WEFT_ERROR_ARGUMENT,
               "ghost %d of part %d on rank %d has the index %" PRId64 ", which no rank owns", q->ghost, q->part,
               q->rank, q->id);
    q->owner = (weft_location){h->rank, h->part, h->index + (weft_local)(q->id - h->first)};
  }
  return WEFT_OK;
}

static weft_status file_answers(directory *d, weft_pool *pool, const weft_records *answers,
                                weft_located_part *located) {
  weft_location **ghosts = NULL;
  WEFT_NEW(&d->pool, ghosts, d->part_count);
  for (int p = 0; p < d->part_count; p++) {
    WEFT_NEW(pool, ghosts[p], d->parts[p].ghost_count);
    located[p] = (weft_located_part){d->parts[p].owned_count, d->parts[p].ghost_count, ghosts[p]};
  }
  for (const question *q = answers->items; q < (question *)answers->items + answers->count; q++)
    ghosts[q->part][q->ghost] = q->owner;
  return WEFT_OK;
}

static weft_status locate(directory *d, weft_pool *pool, weft_located_part *located) {
  measure(d);
  d->holdings.count = list_holdings(d, NULL);
  d->holdings.items = weft_pool_allocate(&d->pool, d->holdings.count, sizeof(holding));
  if (d->holdings.items) list_holdings(d, d->holdings.items);
  WEFT_TRY(
      weft_route(d->context, d->holdings.items ? WEFT_OK : WEFT_ERROR_MEMORY, &d->pool, sizeof(holding), &d->holdings));
  weft_records questions = {0};
  weft_status status = check_holdings(d);
  if (status == WEFT_OK) status = list_questions(d, &questions);
  WEFT_TRY(weft_route(d->context, status, &d->pool, sizeof(question), &questions));
  WEFT_TRY(weft_route(d->context, answer(d, &questions), &d->pool, sizeof(question), &questions));
  return weft_agree(d->context, file_answers(d, pool, &questions, located));
}

weft_status weft_directory_locate(weft_context *context, weft_pool *pool, int part_count, const weft_layout_part *parts,
                                  weft_located_part *located) {
  directory d = {.context = context, .part_count = part_count, .parts = parts};
  const weft_status status = locate(&d, pool, located);
  weft_pool_free(&d.pool);
  return status;
}
