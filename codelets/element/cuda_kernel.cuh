/* A template: makes the physics that was included before it into the CUDA kernel WEFT_KERNEL, which has the type of
 * weft_kernels.cuda.
 *
 * A team takes one set of coupled columns of one cell. Neighbouring threads belong to different teams, like the lanes
 * of a CPU vector, so they read neighbouring columns, indices and banks. */
#include "codelets/element/cell.h"

#include <cuda_runtime.h>

namespace {

template <int dimension, int nodes, int points, weft_cell_kind kind> struct weft_block {
  static constexpr int components = WEFT_PHYSICS_COMPONENTS;
  static constexpr int group = weft_gpu_group(dimension, nodes);
  static constexpr int share = components > 2 ? 4 : components;
  static constexpr int teams = group > share ? group / share : 1;
  static constexpr int team_size = weft_power(points, dimension) / points;
  static constexpr int threads = teams * team_size;
  static constexpr int size = weft_power(nodes, dimension), lines = size / nodes;
  static constexpr int map_size = weft_map_size(dimension, kind);
  /* Latency, not arithmetic, bounds these kernels, so registers are traded for more warps. As measured on an H100, that
   * pays once a thread also holds its cell's map, except where the cell's lines fill their warps exactly. */
  static constexpr bool full = points == 8 && nodes == 8 && kind != WEFT_CURVED;
  static constexpr bool lean = !full && (kind > WEFT_AFFINE || (kind == WEFT_AFFINE && points > 6));
  static constexpr int work_size = components * (dimension + lean) * (points | 1) * team_size * teams;
  static constexpr size_t bytes = (work_size + map_size * teams) * sizeof(weft_real);
  static constexpr int wanted_warps = components > 1 || (full && kind == WEFT_MULTILINEAR) ? 16
                                      : full || (kind == WEFT_CURVED && points == nodes)   ? 20
                                      : kind == WEFT_AFFINE &&points == 6                  ? 24
                                                                                           : 28;
  static constexpr int by_warps = wanted_warps / ((threads + 31) / 32), by_memory = (227 << 10) / (bytes + 1200);
  static constexpr int resident = by_warps < 1 || by_memory < 1 ? 1 : by_warps < by_memory ? by_warps : by_memory;
  static constexpr bool reloads = kind > WEFT_AFFINE &&wanted_warps == 28; /* its indices, in place of keeping them */
};

WEFT_INLINE const weft_real *weft_source(const weft_cell_job &job, uint32_t index) {
  const uint32_t low = index & WEFT_NODE_MASK;
  const weft_real *owned = static_cast<const weft_real *>(job.x);
  if (index >> WEFT_TAG_SHIFT != WEFT_EXTRA) return owned + (size_t)low * (unsigned)job.block;
  const int32_t node = job.extra_nodes[low], ghost = node - job.owned_count;
  return ghost < 0 ? owned + (size_t)node * job.block
                   : static_cast<const weft_real *>(job.x_ghosts) + (size_t)ghost * job.block;
}

WEFT_INLINE weft_real *weft_target(const weft_cell_job &job, weft_real *const *planes, uint32_t index) {
  return planes[index >> WEFT_TAG_SHIFT] + (size_t)(index & WEFT_NODE_MASK) * (unsigned)job.block;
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
  const int count = WEFT_PHYSICS_COEFFICIENTS * block::team_size * job.rule.points;
  team->coefficients = job.coefficients + weft_interleaved(cell, count, block::group);
  team->group = block::group;
  team->one_cell = true;
}

/* A block waits for its indices and then for its values. It spares the block that will take its place the first wait
 * for memory, by asking for that one's indices and maps. */
template <class block> WEFT_INLINE void weft_block_prefetch(const weft_cell_job &job) {
  constexpr int processors = 128, index_lines = (block::size * block::teams * sizeof(uint32_t) + 127) / 128;
  const int stored = WEFT_PHYSICS_BY_KIND ? block::map_size : weft_map_size(job.dimension, job.kind);
  const size_t cell = ((size_t)blockIdx.x + processors * block::resident) * block::teams;
  const int map_line = (int)threadIdx.x - index_lines;
  if (cell >= job.count || map_line * 16 >= stored * block::teams) return;
  const void *line = job.maps + cell * stored + map_line * 16;
  if (map_line < 0) line = job.indices + cell * block::size + threadIdx.x * 32;
  asm volatile("prefetch.global.L2 [%0];" ::"l"(line));
}

/* Fills the thread's line, which begins at `start`. All its loads are issued before the first is waited for. */
template <class block, int nodes>
WEFT_INLINE void weft_block_gather(const weft_cell_job &job, weft_shape s, const weft_team *team, const uint32_t *index,
                                   unsigned set, int start) {
  weft_real line[block::components * nodes];
  if (job.diagonal) {
    WEFT_UNROLL
    for (int n = 0; n < block::components * nodes; n++) line[n] = set == team->thread + n * block::lines;
  } else {
    WEFT_UNROLL
    for (int n = 0; n < block::components * nodes; n++)
      line[n] = __ldg(weft_source(job, index[n % nodes]) + set * block::components + n / nodes);
  }
  WEFT_UNROLL
  for (int n = 0; n < block::components * nodes; n++)
    weft_work(s, team, n / nodes, 0)[start + n % nodes * weft_step(s, s.dimension - 1)] = line[n];
}

/* `sets` teams work on each cell: one for each set of columns or, for the diagonal, one for each unit vector. */
template <int dimension, int nodes, int points, weft_cell_kind kind>
__global__ void __launch_bounds__(weft_block<dimension, nodes, points, kind>::threads,
                                  weft_block<dimension, nodes, points, kind>::resident)
    weft_cells_kernel(const __grid_constant__ weft_cell_job job, unsigned sets) {
  using block = weft_block<dimension, nodes, points, kind>;
  extern __shared__ weft_real weft_shared[];
  __shared__ weft_real *planes[WEFT_EXTRA + 1];
  const weft_shape s = {dimension, nodes, points, points | 1, block::teams, block::lean};
  const unsigned lane = threadIdx.x % block::teams;
  const size_t item = (size_t)blockIdx.x * block::teams + lane;
  const size_t wanted = sets == 1 ? item : item >> 32 ? item / sets : (unsigned)item / sets;
  const unsigned set = item - wanted * sets, cell = min((unsigned)wanted, job.count - 1);
  weft_team team;
  team.thread = threadIdx.x / block::teams;
  team.work = weft_shared + lane;
  team.map = team.work + block::work_size;

  const bool has_line = team.thread < block::lines;
  const uint32_t *indices =
      job.indices + weft_interleaved(cell, block::size, block::group) + team.thread * block::group;
  const int start = weft_line_start(s, dimension - 1, team.thread % nodes, team.thread / nodes);
  const int step = weft_step(s, dimension - 1), column = set * block::components;
  uint32_t index[nodes];
  WEFT_UNROLL
  for (int k = 0; k < nodes; k++) index[k] = has_line ? indices[k * block::lines * block::group] : 0;
  weft_block_take<block>(job, cell, &team);
  for (int tag = threadIdx.x; tag <= WEFT_EXTRA; tag += block::threads)
    planes[tag] = tag ? static_cast<weft_real *>(job.spill) + (size_t)job.planes[tag] * job.block
                      : static_cast<weft_real *>(job.y);
  if (has_line) weft_block_gather<block, nodes>(job, s, &team, index, set, start);
  if (sets == 1) weft_block_prefetch<block>(job);

  weft_cell_apply(s, kind, &team, &job);

  if (!has_line || wanted != cell) return;
  if (job.diagonal) {
    const int component = set / block::size, k = set % block::size / block::lines;
    if (set % block::lines != team.thread) return;
    weft_real *entry = weft_target(job, planes, indices[k * block::lines * block::group]);
    for (int c = component; c < job.block; c += block::components)
      entry[c] = weft_work(s, &team, component, 0)[start + k * step];
    return;
  }
  WEFT_UNROLL
  for (int k = 0; k < (block::reloads ? nodes : 0); k++) index[k] = __ldcs(indices + k * block::lines * block::group);
  WEFT_UNROLL
  for (int n = 0; n < nodes * block::components; n++) {
    const int k = n / block::components, c = n % block::components;
    weft_target(job, planes, index[k])[column + c] = weft_work(s, &team, c, 0)[start + k * step];
  }
}

template <int dimension, int nodes, int points, weft_cell_kind kind>
bool weft_launch_kind(const weft_cell_job *job, cudaStream_t stream) {
  using block = weft_block<dimension, nodes, points, kind>;
  constexpr size_t most_bytes = 160 << 10; /* what the A100 and later give a block */
  if constexpr (block::bytes <= most_bytes) {
    const auto kernel = weft_cells_kernel<dimension, nodes, points, kind>;
    const unsigned sets = job->diagonal ? block::size * block::components : job->block / block::components;
    const size_t blocks = ((size_t)job->count * sets + block::teams - 1) / block::teams;
    if (blocks == 0) return true;
    if (block::bytes > 47 << 10)
      cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, block::bytes);
    kernel<<<blocks, block::threads, block::bytes, stream>>>(*job, sets);
  }
  return block::bytes <= most_bytes;
}

template <int dimension, int nodes, int points> bool weft_launch_shape(const weft_cell_job *job, cudaStream_t stream) {
  if constexpr (WEFT_PHYSICS_BY_KIND && nodes == points) {
    if (job->kind == WEFT_CARTESIAN) return weft_launch_kind<dimension, nodes, points, WEFT_CARTESIAN>(job, stream);
    if (job->kind == WEFT_AFFINE) return weft_launch_kind<dimension, nodes, points, WEFT_AFFINE>(job, stream);
  }
  if constexpr (WEFT_PHYSICS_BY_KIND)
    if (job->kind == WEFT_MULTILINEAR) return weft_launch_kind<dimension, nodes, points, WEFT_MULTILINEAR>(job, stream);
  return weft_launch_kind<dimension, nodes, points, WEFT_CURVED>(job, stream);
}

template <int dimension, int nodes> bool weft_launch_from(const weft_cell_job *job, cudaStream_t stream) {
  if constexpr (nodes > WEFT_PHYSICS_MAX_DEGREE + 1 || WEFT_PHYSICS_DIMENSION == 5 - dimension)
    return false;
  else if (job->nodes != nodes)
    return weft_launch_from<dimension, nodes + 1>(job, stream);
  else if (job->rule.points == nodes)
    return weft_launch_shape<dimension, nodes, nodes>(job, stream);
  else
    return weft_launch_shape<dimension, nodes, nodes + 1>(job, stream);
}

} // namespace

extern "C" bool WEFT_KERNEL(const weft_cell_job *job, void *stream) {
  if (!weft_physics_suits(job)) return false;
  return (job->dimension == 2 ? weft_launch_from<2, 2> : weft_launch_from<3, 2>)(job,
                                                                                 static_cast<cudaStream_t>(stream));
}
