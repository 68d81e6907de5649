/* Vertices, edges and faces are the same at any degree, so they need not be found again. */
#include "lib/fem/picks.h"

#include "lib/fem/slots.h"
#include "lib/runtime/parallel.h"

typedef struct {
  const weft_space *space, *higher;
  weft_picks *picks;
  weft_local *cell_nodes;
  int places[WEFT_CUBE]; /* of a cell's nodes among the higher space's */
} picking;

/* In a direction, node i is picked from `high` nodes by a rule that is the same from either end, as cells that meet may
 * run opposite ways. */
static int pick(int high, int low, int i) { return 2 * i + 1 == low ? high / 2 : 2 * i < low ? i : high - low + i; }

/* Other threads may have cells at the same node. The bits of a few words are gathered first, since atomics are slow. */
static weft_status mark_nodes(void *data, int64_t first, int64_t end) {
  enum { WORDS = 256 };
  const picking *p = data;
  const int size = p->space->cell_size;
  weft_local *next = p->cell_nodes + first * size;
  uint32_t words[WORDS] = {0};
  uint64_t bits[WORDS] = {0};
  for (int64_t leaf = first; leaf < end; leaf++) {
    const weft_local *nodes = p->higher->forest_nodes.cell_nodes + leaf * p->higher->cell_size;
    for (int k = 0; k < size; k++) {
      const uint32_t node = (uint32_t)(*next++ = nodes[p->places[k]]), at = node / 64 % WORDS;
      if (words[at] != node / 64) {
        if (bits[at]) __atomic_fetch_or(&p->picks->bits[words[at]], bits[at], __ATOMIC_RELAXED);
        words[at] = node / 64;
        bits[at] = 0;
      }
      bits[at] |= 1ULL << node % 64;
    }
  }
  for (int at = 0; at < WORDS; at++)
    if (bits[at]) __atomic_fetch_or(&p->picks->bits[words[at]], bits[at], __ATOMIC_RELAXED);
  return WEFT_OK;
}

static weft_status renumber(void *data, int64_t first, int64_t end) {
  const picking *p = data;
  for (int64_t i = first * p->space->cell_size; i < end * p->space->cell_size; i++)
    p->cell_nodes[i] = weft_picks_below(p->picks, p->cell_nodes[i]);
  return WEFT_OK;
}

weft_status weft_picks_find(const weft_space *space, const weft_space *higher, weft_pool *pool, weft_picks *picks,
                            weft_forest_nodes *nodes) {
  const weft_forest_nodes *from = &higher->forest_nodes;
  const int high = higher->nodes.count, low = space->nodes.count;
  const weft_local leaves = space->mesh->leaf_count, words = from->count / 64 + 1;
  picking p = {space, higher, picks};
  WEFT_NEW(pool, p.cell_nodes, (size_t)leaves * space->cell_size);
  WEFT_NEW(pool, picks->bits, words);
  WEFT_NEW(pool, picks->before, words);
  for (int k = 0; k < space->cell_size; k++) {
    p.places[k] = pick(high, low, k % low);
    if (!space->mesh->coarse->along_x)
      p.places[k] += high * (pick(high, low, k / low % low) + high * pick(high, low, k / low / low));
  }
  WEFT_TRY(weft_parallel_runs(space->context, leaves, WEFT_SLOTS_IN_RUN, mark_nodes, &p));
  for (weft_local word = 1; word < words; word++)
    picks->before[word] = picks->before[word - 1] + __builtin_popcountll(picks->bits[word - 1]);
  *nodes = (weft_forest_nodes){from->lnodes, weft_picks_below(picks, from->count),
                               weft_picks_below(picks, from->owned_count), .cell_nodes = p.cell_nodes,
                               .hanging = from->hanging};
  return weft_parallel_runs(space->context, leaves, WEFT_SLOTS_IN_RUN, renumber, &p);
}
