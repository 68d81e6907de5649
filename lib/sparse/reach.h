/* The columns that some rows reach: a range that they own, and a set of ghosts. The set serves for any indices. */
#ifndef WEFT_SPARSE_REACH_H
#define WEFT_SPARSE_REACH_H

#include <weft/base.h>

/* Starts with its range. */
typedef struct {
  weft_global first;
  weft_local count, ghost_count;
  weft_global *ghosts;
  weft_local *table; /* by hash: 1 + a place among the ghosts, or 0 */
  int bits;          /* of a hash */
} weft_reach;

/* Fibonacci hashing, to 1 to 63 bits. */
static inline size_t weft_hash_index(weft_global index, int bits) {
  return (size_t)((uint64_t)index * 0x9e3779b97f4a7c15U >> (64 - bits));
}

/* One index for two that are not negative, in either order. */
static inline weft_global weft_pair_index(int32_t a, int32_t b) {
  return a < b ? (weft_global)a << 32 | b : (weft_global)b << 32 | a;
}

static inline bool weft_reach_owns(const weft_reach *reach, weft_global index) {
  return (uint64_t)index - (uint64_t)reach->first < (uint64_t)reach->count;
}

/* The place of `index` among the ghosts, or -1. */
weft_local weft_reach_find(const weft_reach *reach, weft_global index);

/* Appends `index` to the ghosts, unless it is one, and gives its place. */
weft_status weft_reach_place(weft_reach *reach, weft_global index, weft_local *place);

static inline weft_status weft_reach_add(weft_reach *reach, weft_global index) {
  return weft_reach_place(reach, index, &(weft_local){0});
}

void weft_reach_sort(weft_reach *reach);
void weft_reach_free(weft_reach *reach);

#endif
