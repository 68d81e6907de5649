/* A team works on one cell's values, line by line. On a GPU it has a thread for each line, and the values are in shared
 * memory. On a CPU one thread goes through the lines, for a cell in each vector lane; so does a GPU's thread that is
 * alone. */
#ifndef WEFT_ELEMENT_TEAM_H
#define WEFT_ELEMENT_TEAM_H

#include "codelets/element/contract.h"

/* The sizes of a kernel, all constants. */
typedef struct {
  int dimension;
  int nodes, points; /* in a direction */
  int pitch;         /* from one row of an array to the next; odd keeps lines in different banks and cache sets */
  int teams;         /* whose maps and arrays are interleaved */
  bool lean;         /* keeps no line in registers, which takes one more array */
  bool alone;        /* on a GPU, one thread is the team, and has the arrays in registers */
} weft_shape;

typedef struct {
  int thread;
  weft_reals *work;           /* `dimension` arrays for each component; the first has the values */
  weft_reals *map;            /* see mapping.h */
  weft_codes hanging, fixed;  /* see constraints.h */
  int32_t any_hanging;        /* the bits that some lane has */
  int32_t any_fixed;          /* likewise */
  const double *coefficients; /* of the first lane's cell */
  int group;                  /* their stride */
  bool one_cell;              /* the lanes are columns of one cell */
  const void *ahead[3];       /* on a CPU: the maps, y and x of cells to come */
} weft_team;

/* Runs the next statement for each of the team's lines (a, b), in a grid of `across` by `up`. */
#ifdef __CUDACC__
#define WEFT_EACH_LINE(s, team, a, b, across, up)                                                                      \
  WEFT_UNROLL                                                                                                          \
  for (int line_ = 0; line_ < ((s).alone ? (across) * (up) : 1); line_++)                                              \
    for (int a = (s).alone ? line_ / (up) : (unsigned)(team)->thread % (across),                                       \
             b = (s).alone ? line_ % (up) : (unsigned)(team)->thread / (across), once_ = b < (up);                     \
         once_; once_ = 0)
#define WEFT_UNROLL_ON_GPU WEFT_UNROLL
WEFT_INLINE void weft_team_sync(void) { __syncthreads(); }
WEFT_INLINE bool weft_team_sync_any(bool own) { return __syncthreads_or(own); }
WEFT_INLINE bool weft_team_has_threads(weft_shape s) { return !s.alone; }
#else
#define WEFT_EACH_LINE(s, team, a, b, across, up)                                                                      \
  for (int b = ((void)(team), 0); (b) < (up); (b)++) /* NOLINT(bugprone-macro-parentheses) */                          \
    for (int a = 0; (a) < (across); (a)++)           /* NOLINT(bugprone-macro-parentheses) */
#define WEFT_UNROLL_ON_GPU
WEFT_INLINE void weft_team_sync(void) {}
WEFT_INLINE bool weft_team_sync_any(bool own) { return own; }
WEFT_INLINE bool weft_team_has_threads(weft_shape s) { return (void)s, false; }
#endif

/* From one value to the next in `direction`. The step in direction `dimension` is the size of an array. */
WEFT_ANYWHERE int weft_step(weft_shape s, int direction) {
  return (s.alone ? 1 : s.teams) * (direction > 0 ? s.pitch : 1) * (direction > 1 ? s.points : 1) *
         (direction > 2 ? s.points : 1);
}

/* Where line (a, b) along `direction` begins. a counts along the lower of the other directions; b is 0 in 2D. */
WEFT_INLINE int weft_line_start(weft_shape s, int direction, int a, int b) {
  return a * weft_step(s, direction == 0 ? 1 : 0) + b * weft_step(s, direction == 2 ? 1 : 2);
}

/* The extent of b in a grid of lines that is `size` wide. */
WEFT_ANYWHERE int weft_layers(weft_shape s, int size) { return s.dimension == 3 ? size : 1; }

WEFT_INLINE weft_reals *weft_work(weft_shape s, const weft_team *team, int component, int array) {
  return team->work + (component * (s.dimension + s.lean) + array) * weft_step(s, s.dimension);
}

/* Memory would idle while a CPU computes, so each line (a, b) of points asks for its share of what is ahead. */
WEFT_INLINE void weft_team_prefetch(weft_shape s, const weft_team *team, weft_cell_kind kind, int a, int b) {
#if !defined(__CUDACC__) && !defined(WEFT_SCALAR)
  WEFT_UNROLL
  for (int n = 0; n < 3; n++) {
    const int bytes = n == 0 ? weft_map_size(s.dimension, kind) * WEFT_LANES * (int)sizeof(double)
                             : weft_power(s.nodes - 1, s.dimension) * (int)sizeof(weft_reals);
    const int share = (bytes - 1) / (s.points * weft_layers(s, s.points)) + 1;
    WEFT_UNROLL
    for (int at = 0; at < share; at += 64)
      __builtin_prefetch((const char *)team->ahead[n] + (a + s.points * b) * share + at, 0, 2);
  }
#else
  (void)s, (void)team, (void)kind, (void)a, (void)b;
#endif
}

/* Contracts every line along `direction`. The array has c.columns values in the lower directions and c.rows in the
 * higher ones: so it is when a change from nodes to points goes down the directions, and its transpose goes up. */
WEFT_INLINE void weft_sweep(weft_shape s, const weft_team *team, weft_contraction c, const weft_real *matrix,
                            int direction, const weft_reals *in, weft_reals *out) {
  const int step = weft_step(s, direction);
  WEFT_EACH_LINE(s, team, a, b, direction > 0 ? c.columns : c.rows,
                 weft_layers(s, direction > 1 ? c.columns : c.rows)) {
    const int start = weft_line_start(s, direction, a, b);
    weft_contract(c, matrix, in + start, step, out + start, step);
  }
}

#endif
