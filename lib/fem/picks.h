/* The nodes of a space as some of those of another on the same mesh. */
#ifndef WEFT_FEM_PICKS_H
#define WEFT_FEM_PICKS_H

#include "lib/fem/space.h"

/* A set of the other space's forest nodes, which keep their order. */
typedef struct {
  uint64_t *bits;
  weft_local *before; /* each word of those */
} weft_picks;

/* How many of the nodes below `node` are picked: its number, if it is. */
static inline weft_local weft_picks_below(const weft_picks *picks, weft_local node) {
  return picks->before[node / 64] + __builtin_popcountll(picks->bits[node / 64] & ((1ULL << node % 64) - 1));
}

static inline bool weft_picks_have(const weft_picks *picks, weft_local node) {
  return picks->bits[node / 64] >> node % 64 & 1;
}

/* In `pool`, and without `first_owned`. Not collective. */
weft_status weft_picks_find(const weft_space *space, const weft_space *higher, weft_pool *pool, weft_picks *picks,
                            weft_forest_nodes *nodes);

#endif
