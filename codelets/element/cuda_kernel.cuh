/* A template: makes the physics that was included before it into the CUDA kernel WEFT_KERNEL, which has the type of
 * weft_kernels.cuda. */
#include "codelets/element/cuda_block.cuh"

#include <cuda_runtime.h>

namespace {

template <class block> WEFT_INLINE void weft_block_read_indices(weft_seat seat, bool last_time, uint32_t *index) {
  WEFT_UNROLL
  for (int k = 0; k < block::owned; k++) {
    const uint32_t *from = seat.indices + k * block::lines * block::group;
    index[k] = seat.thread >= block::lines ? 0 : last_time ? __ldcs(from) : *from;
  }
}

/* Fills the thread's nodes, and lists the planes while it waits for them. */
template <class block>
WEFT_INLINE void weft_block_fill(const weft_cell_job &job, weft_shape s, const weft_team *team, weft_seat seat,
                                 const uint32_t *index, weft_real **planes) {
  weft_real values[block::components * block::owned];
  if (job.diagonal) {
    WEFT_UNROLL
    for (int n = 0; n < block::components * block::owned; n++) values[n] = seat.set == seat.thread + n * block::lines;
  } else {
    weft_block_gather<block>(job, index, seat.set * block::components, values);
  }
  WEFT_ROLLED
  for (unsigned tag = seat.thread * block::teams + seat.lane; tag <= WEFT_EXTRA; tag += block::lines * block::teams)
    planes[tag] = tag ? weft_row_at(job, job.spill, job.planes[tag]) : static_cast<weft_real *>(job.y);
  WEFT_UNROLL
  for (int n = 0; n < block::components * block::owned; n++)
    weft_work(s, team, n / block::owned, 0)[weft_own_place(s, team->thread, n % block::owned)] = values[n];
}

WEFT_INLINE weft_real *weft_target(const weft_cell_job &job, weft_real *const *planes, uint32_t index) {
  return weft_row_at(job, planes[index >> WEFT_TAG_SHIFT], index & WEFT_NODE_MASK);
}

/* Of the diagonal, a team has the entry of its unit vector. */
template <class block>
WEFT_INLINE void weft_block_scatter(const weft_cell_job &job, weft_shape s, const weft_team *team, weft_seat seat,
                                    const uint32_t *index, weft_real *const *planes) {
  if (job.diagonal) {
    const int component = block::components > 1 ? seat.set / block::size : 0, k = seat.set % block::size / block::lines;
    if (seat.set % block::lines != seat.thread) return;
    weft_real value = 0, *entry = weft_target(job, planes, seat.indices[k * block::lines * block::group]);
    WEFT_UNROLL
    for (int n = 0; n < block::owned; n++) /* registers take only constant places */
      if (n == k) value = weft_work(s, team, component, 0)[weft_own_place(s, team->thread, n)];
    for (int c = component; c < job.block; c += block::components) entry[c] = value;
    return;
  }
  WEFT_UNROLL
  for (int n = 0; n < block::owned * block::components; n++) {
    const int k = n / block::components, c = n % block::components;
    weft_target(job, planes, index[k])[seat.set * block::components + c] =
        weft_work(s, team, c, 0)[weft_own_place(s, team->thread, k)];
  }
}

template <int dimension, int nodes, int points, weft_cell_kind kind>
__global__ void __launch_bounds__(weft_block<dimension, nodes, points, kind>::threads,
                                  weft_block<dimension, nodes, points, kind>::resident)
    weft_cells_kernel(const __grid_constant__ weft_cell_job job, unsigned sets) {
  using block = weft_block<dimension, nodes, points, kind>;
  extern __shared__ weft_real weft_shared[];
  __shared__ weft_real *planes[WEFT_EXTRA + 1];
  weft_real registers[block::alone ? block::team_work : 1];
  const weft_shape s = {dimension, nodes, points, points | 1, block::teams, block::lean, block::alone};
  weft_seat seat = weft_seat_of<block>(job, sets);
  weft_team team;
  team.thread = seat.thread;
  team.work = block::alone ? registers : weft_shared + seat.lane;
  team.map = weft_shared + seat.lane + block::work_size;

  uint32_t index[block::owned];
  weft_block_read_indices<block>(seat, false, index);
  weft_block_take<block>(job, seat.cell, &team);
  if (team.thread < block::lines) weft_block_fill<block>(job, s, &team, seat, index, planes);
  if (sets == 1) weft_block_prefetch<block>(job);

  /* The points need all registers. What follows them hides the wait for the indices' second reading. */
  const bool hangs = weft_cell_begin(s, kind, &team, &job);
  seat = weft_seat_of<block>(job, sets);
  if (kind != WEFT_CARTESIAN) weft_block_read_indices<block>(seat, true, index);
  weft_cell_finish(s, kind, &team, &job, hangs);
  if (team.thread < block::lines && seat.writes) weft_block_scatter<block>(job, s, &team, seat, index, planes);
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
