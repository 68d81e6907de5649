/* The loop over a run of cells on a CPU: gathers values into vector lanes, calls a cell function, and adds the result.
 *
 * Where a vector has many columns, the lanes are columns of one cell, and a node is one load. Otherwise they are cells.
 */
#ifndef WEFT_ELEMENT_CPU_LOOP_H
#define WEFT_ELEMENT_CPU_LOOP_H

#include "codelets/element/cpu_diagonal.h"

#include <string.h>

typedef void (*weft_cell_function)(const weft_team *team, const weft_cell_job *job);

enum { WEFT_MAX_ARRAY = (WEFT_MAX_POINTS | 1) * WEFT_MAX_POINTS * WEFT_MAX_POINTS };

typedef struct {
  const weft_cell_job *job;
  weft_cell_function function;
  int size;                                                         /* nodes in a cell */
  int components;                                                   /* from one component's values to the next */
  uint16_t place[WEFT_MAX_NODES * WEFT_MAX_NODES * WEFT_MAX_NODES]; /* of each node in the arrays */
  weft_team team;
} weft_cell_loop;

/* The two arrays of a vector's part, from some column on. */
typedef struct {
  weft_real *owned, *ghosts;
  size_t owned_count, block;
} weft_sides;

WEFT_INLINE weft_sides weft_sides_of(const weft_cell_job *job, bool result, int column) {
  return (weft_sides){(weft_real *)(result ? job->y : job->x) + column,
                      job->border ? (weft_real *)(result ? job->y_ghosts : job->x_ghosts) + column : NULL,
                      job->border ? (size_t)job->owned_count : SIZE_MAX, (size_t)job->block};
}

/* `plain`: one column and no ghosts. */
WEFT_INLINE weft_real *weft_entry(weft_sides sides, bool plain, uint32_t index) {
  const size_t node = index & WEFT_NODE_MASK;
  if (plain) return sides.owned + node;
  return node < sides.owned_count ? sides.owned + node * sides.block
                                  : sides.ghosts + (node - sides.owned_count) * sides.block;
}

/* It asks for the next group's indices too. */
WEFT_INLINE void weft_gather_cells(const weft_cell_loop *loop, bool plain, const uint32_t *indices, weft_sides x,
                                   weft_reals *values) {
  for (int node = 0, size = loop->size; node < size; node++, indices += WEFT_CPU_GROUP) {
    weft_reals *to = values + loop->place[node];
    __builtin_prefetch(indices + size * WEFT_CPU_GROUP, 0, 2);
    if (plain && indices[0] >> WEFT_TAG_SHIFT >= WEFT_LANES - 1) {
      *to = *(const weft_reals_unaligned *)weft_entry(x, true, indices[0]);
      continue;
    }
    WEFT_UNROLL
    for (int lane = 0; lane < WEFT_LANES; lane++) ((weft_real *)to)[lane] = *weft_entry(x, plain, indices[lane]);
  }
}

WEFT_INLINE void weft_scatter_cells(const weft_cell_loop *loop, bool plain, const uint32_t *indices, int lanes,
                                    const weft_reals *values, weft_sides y) {
  for (int node = 0, size = loop->size; node < size; node++, indices += WEFT_CPU_GROUP) {
    const weft_reals *from = values + loop->place[node];
    if (plain && indices[0] >> WEFT_TAG_SHIFT >= WEFT_LANES - 1) {
      *(weft_reals_unaligned *)weft_entry(y, true, indices[0]) += *from;
      continue;
    }
    WEFT_UNROLL
    for (int lane = 0; lane < WEFT_LANES; lane++)
      if (lane < lanes) *weft_entry(y, plain, indices[lane]) += ((const weft_real *)from)[lane];
  }
}

/* Gives the team the cells from `cell` on, one a lane, or that one cell in all lanes. Returns their indices. */
static inline const uint32_t *weft_loop_take(weft_cell_loop *loop, int cell, bool one_cell) {
  const weft_cell_job *job = loop->job;
  weft_team *team = &loop->team;
  const int size = weft_map_size(job->dimension, job->kind);
  const bool sparse = !weft_cell_needs(job->dimension, job->kind, 0);
  const double *map = job->maps + weft_interleaved(cell, size, WEFT_CPU_GROUP);
  for (int k = sparse ? job->dimension : 0; k < size; k += sparse ? job->dimension + 1 : 1)
    team->map[k] =
        one_cell ? weft_broadcast((weft_real)map[k * WEFT_CPU_GROUP]) : weft_read_doubles(map + k * WEFT_CPU_GROUP);
  team->one_cell = one_cell;
  team->any_hanging = team->any_fixed = 0;
  for (int lane = 0; job->hanging && lane < WEFT_LANES; lane++)
    team->any_hanging |= (int32_t)(team->hanging[lane] = job->hanging[one_cell ? cell : cell + lane]);
  for (int lane = 0; job->fixed && lane < WEFT_LANES; lane++)
    team->any_fixed |= (int32_t)(team->fixed[lane] = job->fixed[one_cell ? cell : cell + lane]);
  if (WEFT_PHYSICS_COEFFICIENTS) {
    const int count = WEFT_PHYSICS_COEFFICIENTS * weft_power(job->rule.points, job->dimension);
    team->coefficients = job->coefficients + weft_interleaved(cell, count, WEFT_CPU_GROUP);
  }
  return job->indices + weft_interleaved(cell, loop->size, WEFT_CPU_GROUP);
}

/* The columns from `first` on, for `lanes` cells. */
static inline void weft_loop_across_cells(weft_cell_loop *loop, int cell, int lanes, int first) {
  const weft_cell_job *job = loop->job;
  const uint32_t *indices = weft_loop_take(loop, cell, false);
  weft_reals *work = loop->team.work;
  if (job->block == 1 && !job->border && lanes == WEFT_LANES) {
    weft_gather_cells(loop, true, indices, weft_sides_of(job, false, 0), work);
    loop->function(&loop->team, job);
    weft_scatter_cells(loop, true, indices, WEFT_LANES, work, weft_sides_of(job, true, 0));
    return;
  }
  for (int column = first; column < job->block; column += WEFT_PHYSICS_COMPONENTS) {
    for (int c = 0; c < WEFT_PHYSICS_COMPONENTS; c++)
      weft_gather_cells(loop, false, indices, weft_sides_of(job, false, column + c), work + c * loop->components);
    loop->function(&loop->team, job);
    for (int c = 0; c < WEFT_PHYSICS_COMPONENTS; c++)
      weft_scatter_cells(loop, false, indices, lanes, work + c * loop->components,
                         weft_sides_of(job, true, column + c));
  }
}

/* The first `count` columns of one cell. The last vector overlaps the one before, and adds zero where it does. */
static inline void weft_loop_across_columns(weft_cell_loop *loop, int cell, int count) {
  const weft_cell_job *job = loop->job;
  const uint32_t *indices = weft_loop_take(loop, cell, true);
  const weft_sides x = weft_sides_of(job, false, 0), y = weft_sides_of(job, true, 0);
  const int size = loop->size;
  weft_reals *work = loop->team.work;
  const weft_real *from[WEFT_MAX_NODES * WEFT_MAX_NODES * WEFT_MAX_NODES];
  weft_real *to[WEFT_MAX_NODES * WEFT_MAX_NODES * WEFT_MAX_NODES];
  weft_codes lane_bits;
  for (int lane = 0; lane < WEFT_LANES; lane++) lane_bits[lane] = 1 << lane;
  for (int node = 0; node < size; node++) {
    from[node] = weft_entry(x, false, indices[node * WEFT_CPU_GROUP]);
    to[node] = weft_entry(y, false, indices[node * WEFT_CPU_GROUP]);
  }
  for (int done = 0; done < count; done += WEFT_LANES) {
    const int column = done + WEFT_LANES <= count ? done : count - WEFT_LANES;
    const int32_t fresh = -(1 << (done - column));
    for (int node = 0; node < size; node++)
      work[loop->place[node]] = *(const weft_reals_unaligned *)(from[node] + column);
    loop->function(&loop->team, job);
    for (int node = 0; node < size; node++)
      *(weft_reals_unaligned *)(to[node] + column) +=
          weft_where(lane_bits, fresh, work[loop->place[node]], weft_broadcast(0));
  }
}

/* An entry of the diagonal, by applying the cells to its unit vector. */
static inline weft_reals weft_loop_probe(const weft_cell_loop *loop, int component, int node) {
  weft_reals *work = loop->team.work, *unit = work + component * loop->components + loop->place[node];
  for (int c = 0; c < WEFT_PHYSICS_COMPONENTS; c++)
    memset(work + c * loop->components, 0, (loop->place[loop->size - 1] + 1) * sizeof *work);
  *unit = weft_broadcast(1);
  loop->function(&loop->team, loop->job);
  return *unit;
}

/* The function of a node that hangs is no tensor product, so those are probed. */
static inline void weft_loop_diagonal(weft_cell_loop *loop, int cell, int lanes, weft_basis_products products) {
  const weft_cell_job *job = loop->job;
  const uint32_t *indices = weft_loop_take(loop, cell, false);
  const weft_sides y = weft_sides_of(job, true, 0);
  const int32_t hanging = loop->team.any_hanging;
  weft_reals diagonal[WEFT_MAX_NODES * WEFT_MAX_NODES * WEFT_MAX_NODES];
  for (int component = 0; component < WEFT_PHYSICS_COMPONENTS; component++) {
    weft_cell_diagonal(&loop->team, job, component, products, diagonal);
    for (int node = 0; node < loop->size; node++) {
      if (hanging && (hanging & weft_node_hanging_bits(job->dimension, job->nodes, node)))
        diagonal[node] = weft_loop_probe(loop, component, node);
      for (int column = component; column < job->block; column += WEFT_PHYSICS_COMPONENTS)
        for (int lane = 0; lane < lanes; lane++)
          weft_entry(y, false, indices[node * WEFT_CPU_GROUP + lane])[column] += diagonal[node][lane];
    }
  }
}

/* How many columns go in lanes. A few that are left over would waste most of a vector. */
static inline int weft_loop_wide_columns(const weft_cell_job *job) {
  if (WEFT_PHYSICS_COMPONENTS > 1 || job->block < WEFT_LANES || job->diagonal) return 0;
  const int rest = job->block % WEFT_LANES;
  return rest * (job->kind == WEFT_CARTESIAN ? 4 : 2) <= WEFT_LANES ? job->block - rest : job->block;
}

/* Points the team at the same lanes' share of the next group's maps, and of the nodes that it is the first to reach. */
static inline void weft_loop_look_ahead(const weft_cell_job *job, int cell, weft_team *team) {
  const size_t node = job->touched[cell / WEFT_CPU_GROUP + 1] +
                      (size_t)(cell % WEFT_CPU_GROUP) * weft_power(job->nodes - 1, job->dimension);
  team->ahead[0] = job->maps + ((size_t)cell + WEFT_CPU_GROUP) * weft_map_size(job->dimension, job->kind);
  team->ahead[1] = (const weft_real *)job->y + node * job->block;
  team->ahead[2] = (const weft_real *)(job->diagonal ? job->y : job->x) + node * job->block;
}

static inline void weft_loop_cells(const weft_cell_job *job, weft_cell_function function) {
  const int n = job->nodes, q = job->rule.points, wide = weft_loop_wide_columns(job);
  const weft_shape s = {job->dimension, n, q, q | 1, 1};
  weft_reals work[3 * WEFT_PHYSICS_COMPONENTS * WEFT_MAX_ARRAY], map[WEFT_MAX_MAP] = {{0}};
  weft_cell_loop loop = {job, function, weft_power(n, s.dimension), s.dimension * weft_step(s, s.dimension),
                         .team = {.work = work, .map = map, .group = WEFT_CPU_GROUP}};
  for (int node = 0; node < loop.size; node++)
    loop.place[node] = (uint16_t)(node % n + weft_line_start(s, 0, node / n % n, node / n / n));
  weft_basis_products products;
  if (job->diagonal) weft_basis_products_fill(job, products);

  for (int cell = 0; cell < job->count; cell += WEFT_LANES) {
    const int lanes = job->count - cell < WEFT_LANES ? job->count - cell : WEFT_LANES;
    if (cell % WEFT_CPU_GROUP == 0) { /* zeroing the result just before its first use saves a pass over memory */
      const int32_t *touched = job->touched + cell / WEFT_CPU_GROUP;
      memset((weft_real *)job->y + (size_t)touched[0] * job->block, 0,
             (size_t)(touched[1] - touched[0]) * job->block * sizeof(weft_real));
    }
    weft_loop_look_ahead(job, cell, &loop.team);
    for (int lane = 0; wide && lane < lanes; lane++) weft_loop_across_columns(&loop, cell + lane, wide);
    if (job->diagonal)
      weft_loop_diagonal(&loop, cell, lanes, products);
    else if (wide < job->block)
      weft_loop_across_cells(&loop, cell, lanes, wide);
  }
}

#endif
