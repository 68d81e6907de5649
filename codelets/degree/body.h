/* One column of one group of cells, moved between degrees. The work array holds doubles, whatever the vectors hold. */
#ifndef WEFT_CODELETS_DEGREE_BODY_H
#define WEFT_CODELETS_DEGREE_BODY_H

#include "codelets/degree/codelets.h"
#include "codelets/element/constraints.h"

typedef struct {
  weft_degree_arguments arguments;
  const char *table;
  void *low, *low_ghosts, *high, *image, *cells;
} degree_view;

/* Who works on a group: on a GPU `threads` share each loop, and on a CPU one has all. */
typedef struct {
  int dimension, nodes, group, threads; /* constants */
  int thread, number, column;
  double *work;
} degree_crew;

static inline degree_view degree_view_of(void *buffers[], const void *arguments, bool on_gpu) {
  const weft_degree_arguments *a = (const weft_degree_arguments *)arguments;
  const int high = 2 + (a->ghost_count > 0);
  const degree_view view = {*a,
                            (const char *)weft_data(buffers, 0),
                            weft_data(buffers, 1),
                            weft_data(buffers, high - 1),
                            weft_data(buffers, high),
                            a->down ? weft_data(buffers, high + 1) : NULL,
                            a->down && on_gpu ? weft_data(buffers, high + 2) : NULL};
  return view;
}

WEFT_ANYWHERE int degree_work_size(int dimension, int nodes, int group) {
  return weft_power(nodes, dimension) / nodes * (nodes | 1) * group;
}

WEFT_INLINE double degree_read(bool single, const void *array, size_t at) {
  return single ? ((const float *)array)[at] : ((const double *)array)[at];
}

WEFT_INLINE void degree_write(bool single, void *array, size_t at, double value) {
  if (single)
    ((float *)array)[at] = (float)value;
  else
    ((double *)array)[at] = value;
}

/* The array that has a low node, and in `*node` its entry there. */
WEFT_INLINE void *degree_side(const degree_view *v, int32_t *node) {
  const bool ghost = *node >= v->arguments.owned_count;
  *node -= ghost ? v->arguments.owned_count : 0;
  return ghost ? v->low_ghosts : v->low;
}

/* A GPU's cells cannot add to their nodes, so they leave their values for another kernel. */
WEFT_INLINE void degree_move_cells(const degree_view *v, degree_crew c, bool single, bool down, size_t block) {
  const int low = weft_lower_nodes(c.nodes), size = weft_power(low, c.dimension);
  const int lanes = c.threads == 1 ? c.group : 1, first_lane = c.thread % c.group;
  const int32_t *sources = (const int32_t *)(v->table + v->arguments.sources);
  for (int k = c.thread / c.group; k < size; k += (c.threads + c.group - 1) / c.group) {
    double *work = c.work + weft_degree_place(c.nodes, c.group, k % low, k / low % low, k / low / low, first_lane);
    const size_t first = ((size_t)c.number * size + k) * c.group + first_lane;
    if (down && c.threads > 1) {
      degree_write(single, v->cells, first * block + c.column, *work);
      continue;
    }
    for (int lane = 0; lane < lanes; lane++) {
      int32_t node = sources[first + lane];
      void *side = degree_side(v, &node);
      const size_t at = (size_t)node * block + c.column;
      const double value = node < 0 ? 0 : degree_read(single, side, at);
      if (!down) work[lane] = value;
      if (down && node >= 0) degree_write(single, side, at, value + work[lane]);
    }
  }
}

WEFT_INLINE weft_degree_group degree_group(const degree_view *v, degree_crew c) {
  return ((const weft_degree_group *)v->table)[c.number];
}

WEFT_INLINE void degree_move_claims(const degree_view *v, degree_crew c, bool single, bool down, size_t block) {
  const weft_degree_group group = degree_group(v, c);
  const int32_t *nodes = (const int32_t *)(v->table + v->arguments.claimed_nodes);
  const uint16_t *places = (const uint16_t *)(v->table + v->arguments.places);
  for (int32_t claim = group.first + c.thread; claim < group.end; claim += c.threads) {
    const size_t at = (size_t)nodes[claim] * block + c.column;
    const double high = degree_read(single, v->high, at);
    if (down)
      c.work[places[claim]] = high - degree_read(single, v->image, at);
    else
      degree_write(single, v->high, at, high + c.work[places[claim]]);
  }
}

WEFT_INLINE weft_shape degree_shape(degree_crew c) {
  const weft_shape s = {c.dimension, weft_lower_nodes(c.nodes), c.nodes, c.nodes | 1, c.group / WEFT_LANES, false};
  return s;
}

WEFT_INLINE void degree_resolve(const degree_view *v, degree_crew c, bool down) {
  if (!degree_group(v, c).hangs) return;
  const weft_shape s = degree_shape(c);
  const int32_t *codes = (const int32_t *)(v->table + v->arguments.hanging) + (size_t)c.number * c.group;
  weft_team team = {c.thread / c.group};
  WEFT_ROLLED
  for (int lane = c.thread % c.group; lane < s.teams; lane += c.threads) {
#ifdef __CUDACC__
    team.any_hanging = team.hanging = codes[lane];
#else
    weft_codes hanging = {0};
    for (int i = 0; i < WEFT_LANES; i++) hanging[i] = codes[lane * WEFT_LANES + i];
    team.hanging = hanging;
    team.any_hanging = 0;
    for (int i = 0; i < WEFT_LANES; i++) team.any_hanging |= codes[lane * WEFT_LANES + i];
#endif
    weft_resolve_hanging(s, &team, v->arguments.half, down, (weft_reals *)c.work + lane);
  }
}

WEFT_INLINE void degree_sweep(const degree_view *v, degree_crew c, bool down) {
  const weft_shape s = degree_shape(c);
  const weft_contraction contraction = {s.points, s.nodes, 1, WEFT_EVEN_ODD, down, false};
  weft_team team;
  team.thread = c.thread / c.group;
  WEFT_UNROLL
  for (int turn = 0; turn < c.dimension; turn++) {
    WEFT_ROLLED
    for (int lane = c.thread % c.group; lane < s.teams; lane += c.threads) {
      weft_reals *values = (weft_reals *)c.work + lane;
      weft_sweep(s, &team, contraction, v->arguments.matrix, down ? turn : c.dimension - 1 - turn, values, values);
    }
    weft_team_sync();
  }
}

/* Each case has its own loops, in which the type is a constant. */
WEFT_INLINE void degree_move(const degree_view *v, degree_crew c, bool down, bool claims) {
  const size_t block = (size_t)v->arguments.block;
  if (v->arguments.single && block == 1)
    claims ? degree_move_claims(v, c, true, down, 1) : degree_move_cells(v, c, true, down, 1);
  else
    claims ? degree_move_claims(v, c, v->arguments.single, down, block)
           : degree_move_cells(v, c, v->arguments.single, down, block);
}

WEFT_INLINE void degree_transfer_group(const degree_view *v, degree_crew c, bool down) {
  if (degree_group(v, c).first == degree_group(v, c).end) return;
  if (down) {
    for (int i = c.thread; i < degree_work_size(c.dimension, c.nodes, c.group); i += c.threads) c.work[i] = 0;
    weft_team_sync();
  }
  degree_move(v, c, down, down);
  weft_team_sync();
  if (!down) degree_resolve(v, c, false);
  degree_sweep(v, c, down);
  if (down) degree_resolve(v, c, true);
  degree_move(v, c, down, !down);
}

#endif
