/* How a block of GPU threads is laid out over cells, and how it reads them. Include the physics first.
 *
 * A team takes one set of coupled columns of one cell. Neighbouring threads belong to different teams, like the lanes
 * of a CPU vector, so they read neighbouring columns, indices and banks. The choices are as measured on an H100. */
#ifndef WEFT_ELEMENT_CUDA_BLOCK_CUH
#define WEFT_ELEMENT_CUDA_BLOCK_CUH

#include "codelets/element/cell.h"

namespace {

template <int dimension, int nodes, int points, weft_cell_kind kind> struct weft_block {
  static constexpr int components = WEFT_PHYSICS_COMPONENTS;
  static constexpr int group = weft_gpu_group(dimension, nodes);
  static constexpr int size = weft_power(nodes, dimension), map_size = weft_map_size(dimension, kind);
  static constexpr int point_lines = weft_power(points, dimension) / points;

  /* Shared memory and latency bound these kernels, not arithmetic. The smallest cells fit in one thread's registers.
   * Otherwise registers are traded for more warps, and a thread that holds a curved map has none to spare. */
  static constexpr bool alone = WEFT_PHYSICS_BY_KIND && dimension == 3 && points <= 3;
  static constexpr bool lean = !alone && kind == WEFT_CURVED;
  static constexpr int cells = alone || dimension == 2 || nodes != 3 ? group
                               : points > nodes &&components == 1    ? 8
                                                                     : 16;
  static constexpr int share = components > 2 ? 4 : components;
  static constexpr int teams = cells > share ? cells / share : 1;
  static constexpr int team_size = alone ? 1 : point_lines;
  static constexpr int lines = alone ? 1 : size / nodes, owned = size / lines; /* threads with nodes, and each one's */

  /* Two neighbouring threads that read the same double are served together. So these belong to one team, for its map.
   */
  static constexpr bool paired = dimension == 3 && kind > WEFT_AFFINE &&
                                 sizeof(weft_real) == 8 && teams > 2 && teams <= 8;
  static constexpr int threads = teams * (team_size + (paired && team_size % 2));

  static constexpr int team_work = components * (dimension + lean) * (points | 1) * point_lines;
  static constexpr int work_size = alone ? 0 : team_work * teams;
  static constexpr size_t bytes = (work_size + map_size * teams) * sizeof(weft_real);
  static constexpr bool long_lines = points == nodes && (nodes == 8 || (nodes == 9 && kind == WEFT_MULTILINEAR));
  static constexpr bool needs_registers = long_lines || (lean && (points == nodes || nodes == 3));
  static constexpr int wanted_warps = alone ? 8 : components > 1 ? 16 : needs_registers ? 20 : 28;
  static constexpr int by_warps = wanted_warps / ((threads + 31) / 32), by_memory = (227 << 10) / (bytes + 1200);
  static constexpr int resident = by_warps < 1 || by_memory < 1 ? 1 : by_warps < by_memory ? by_warps : by_memory;
};

/* A thread's place in the job. `sets` teams work on each cell: one for each set of columns or, for the diagonal, one
 * for each unit vector. Teams beyond the last cell repeat it, and write nothing. */
struct weft_seat {
  unsigned lane, thread, cell, set;
  bool writes;
  const uint32_t *indices;
};

template <class block> WEFT_INLINE weft_seat weft_seat_of(const weft_cell_job &job, unsigned sets) {
  unsigned own, number; /* read anew in each call, or the compiler would keep the results in registers between them */
  asm volatile("mov.u32 %0, %%tid.x; mov.u32 %1, %%ctaid.x;" : "=r"(own), "=r"(number));
  __builtin_assume(own < block::threads);
  const unsigned lane = (block::paired ? own / 2 : own) % block::teams;
  const unsigned thread = block::alone    ? 0
                          : block::paired ? own / (2 * block::teams) * 2 + own % 2
                                          : own / block::teams;
  const size_t item = (size_t)number * block::teams + lane;
  const unsigned wanted = sets == 1 ? item : item >> 32 ? item / sets : (unsigned)item / sets;
  const unsigned cell = min(wanted, job.count - 1);
  return {lane,           thread,
          cell,           (unsigned)item - wanted * sets,
          wanted == cell, job.indices + weft_interleaved(cell, block::size, block::group) + thread * block::group};
}

/* A thread's nodes are its line along the last direction, or all if it is alone. This is where the k-th one is. */
WEFT_INLINE int weft_own_place(weft_shape s, int thread, int k) {
  return s.alone ? k % s.nodes + weft_line_start(s, 0, k / s.nodes % s.nodes, k / s.nodes / s.nodes)
                 : weft_line_start(s, s.dimension - 1, thread % s.nodes, thread / s.nodes) +
                       k * weft_step(s, s.dimension - 1);
}

WEFT_INLINE weft_real *weft_row_at(const weft_cell_job &job, const void *rows, uint32_t row) {
  return (weft_real *)((char *)rows + (size_t)row * (unsigned)(job.block * sizeof(weft_real)));
}

template <class block> WEFT_INLINE void weft_block_take(const weft_cell_job &job, unsigned cell, weft_team *team) {
  const int stored = WEFT_PHYSICS_BY_KIND ? block::map_size : weft_map_size(job.dimension, job.kind);
  const double *map = job.maps + weft_interleaved(cell, stored, block::group);
  WEFT_UNROLL
  for (int first = 0; first < block::map_size; first += block::team_size) {
    const int k = first + team->thread;
    if (k < block::map_size) team->map[k * block::teams] = k < stored ? weft_read_doubles(map + k * block::group) : 0;
  }
  team->any_hanging = team->hanging = job.hanging ? job.hanging[cell] : 0;
  team->any_fixed = team->fixed = job.fixed ? job.fixed[cell] : 0;
  const int count = WEFT_PHYSICS_COEFFICIENTS * block::point_lines * job.rule.points;
  team->coefficients = job.coefficients + weft_interleaved(cell, count, block::group);
  team->group = block::group;
  team->one_cell = true;
}

/* A block waits for its indices and then for its values. It spares the block that will take its place the first wait
 * for memory, by asking for that one's indices and maps; or for a nearer one's, where that would flood the cache. */
template <class block> WEFT_INLINE void weft_block_prefetch(const weft_cell_job &job) {
  constexpr int processors = 128, index_lines = (block::size * block::teams * sizeof(uint32_t) + 127) / 128;
  const int stored = WEFT_PHYSICS_BY_KIND ? block::map_size : weft_map_size(job.dimension, job.kind);
  const size_t cell = ((size_t)blockIdx.x + processors * (block::alone ? 2 : block::resident)) * block::teams;
  WEFT_UNROLL
  for (int first = 0; first < index_lines + (block::map_size * block::teams + 15) / 16; first += block::threads) {
    const int map_line = first + (int)threadIdx.x - index_lines;
    if (cell >= job.count || map_line * 16 >= stored * block::teams) return;
    const void *line = job.maps + cell * stored + map_line * 16;
    if (map_line < 0) line = job.indices + cell * block::size + (first + threadIdx.x) * 32;
    asm volatile("prefetch.global.L2 [%0];" ::"l"(line));
  }
}

/* Reads the thread's nodes, one component after another. All loads are issued before the first is waited for, so a
 * warp decides only once whether it has any extra nodes. */
template <class block>
WEFT_INLINE void weft_block_gather(const weft_cell_job &job, const uint32_t *index, unsigned column,
                                   weft_real *values) {
  constexpr int count = block::owned;
  const weft_real *owned = static_cast<const weft_real *>(job.x) + column;
  uint32_t node[count], largest = 0;
  WEFT_UNROLL
  for (int k = 0; k < count; k++) {
    largest = max(largest, index[k]);
    node[k] = index[k] & WEFT_NODE_MASK;
  }
  if (!__any_sync(__activemask(), largest >> WEFT_TAG_SHIFT == WEFT_EXTRA)) {
    WEFT_UNROLL
    for (int n = 0; n < block::components * count; n++)
      values[n] = __ldg(weft_row_at(job, owned, node[n % count]) + n / count);
    return;
  }
  const weft_real *ghosts = static_cast<const weft_real *>(job.x_ghosts) + column - (size_t)job.owned_count * job.block;
  WEFT_UNROLL
  for (int k = 0; k < count; k++)
    if (index[k] >> WEFT_TAG_SHIFT == WEFT_EXTRA) node[k] = __ldg(job.extra_nodes + node[k]);
  WEFT_UNROLL
  for (int n = 0; n < block::components * count; n++)
    values[n] =
        __ldg(weft_row_at(job, node[n % count] < job.owned_count ? owned : ghosts, node[n % count]) + n / count);
}

} // namespace

#endif
