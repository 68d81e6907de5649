/* The work of the `halo` benchmark and of its peers. Each rank has `count` ghosts from the rank before it and as many
 * from the one after: the first and the last of that rank's entries, either all of them or every `gap`-th. With
 * `rewrites`, each step first writes all owned entries, so that none stays in a neighbour's cache. */
#ifndef WEFT_BENCH_RING_H
#define WEFT_BENCH_RING_H

typedef struct {
  int count, gap, block, rewrites;
} ring;

static inline int ring_owned(const ring *r) { return 2 * r->count * r->gap; }

static inline int ring_owner(const ring *r, int rank, int rank_count, int ghost) {
  return (rank + (ghost < r->count ? rank_count - 1 : 1)) % rank_count;
}

static inline int ring_index(const ring *r, int ghost) { return ghost * r->gap; }

static inline double ring_value(int rank, long place) { return rank + (double)(place % 101); }

/* A sum over a rank's ghost values that tells their order. */
static inline double ring_check(const ring *r, const double *ghosts) {
  double sum = 0;
  for (long i = 0; i < 2L * r->count * r->block; i++) sum += ghosts[i] * (double)(1 + i % 7);
  return sum;
}

#endif
