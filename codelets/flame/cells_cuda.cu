/* A flame's sweeps over cells, on a GPU. A cell has the threads of a row for each of its lines. */
#include "codelets/flame/cell_fluxes.h"
#include "codelets/flame/cell_limiter.h"

namespace {

template <int dimension, int nodes> struct block {
  static constexpr int size = weft_power(nodes, dimension), lines = size / nodes;
  static constexpr int cells = lines < 32 ? 32 / lines : 1;
  static constexpr int teams = cells * ROW_THREADS, threads = teams * lines;
  static constexpr int work = cell_array_count(dimension) * (nodes | 1) * lines * teams;
  static constexpr int numbers = cell_number_count(dimension) * size * cells;
  static constexpr size_t bytes = (work + numbers) * sizeof(double) + size * cells * sizeof(cell_rows);
};

template <int dimension, int nodes>
WEFT_INLINE void take_cell(const flame_job &job, weft_shape s, unsigned index, flame_cell *cell) {
  const weft_cell_job &cells = job.cells;
  constexpr int group = weft_gpu_group(dimension, nodes), lines = block<dimension, nodes>::lines;
  cell->team.map =
      const_cast<double *>(cells.maps) + weft_interleaved(index, weft_map_size(dimension, cells.kind), group);
  cell->map_stride = group;
  cell->team.any_hanging = cell->team.hanging = cells.hanging ? cells.hanging[index] : 0;
  const uint32_t *indices = cells.indices + weft_interleaved(index, lines * nodes, group);
  for (int k = cell->team.thread + row_thread() * lines; k < lines * nodes; k += ROW_THREADS * lines) {
    const uint32_t tag = indices[k * group] >> WEFT_TAG_SHIFT, low = indices[k * group] & WEFT_NODE_MASK;
    cell_rows *rows = cell->rows + k * cell_flat(s).teams;
    cell_find_rows(&job, tag == WEFT_EXTRA ? cells.extra_nodes[low] : low, rows);
    rows->y = static_cast<double *>(tag ? cells.spill : cells.y) +
              ((size_t)(tag ? cells.planes[tag] : 0) + low) * cells.block;
  }
  weft_team_sync();
}

template <int dimension, int nodes>
__global__ void __launch_bounds__(block<dimension, nodes>::threads)
    flame_cells_kernel(const __grid_constant__ flame_job job) {
  using shape = block<dimension, nodes>;
  extern __shared__ double shared[];
  const weft_shape s = {dimension, nodes, nodes, nodes | 1, shape::teams, false};
  const unsigned team = threadIdx.x % shape::teams, own = team / ROW_THREADS, index = blockIdx.x * shape::cells + own;
  flame_cell cell;
  cell.team.thread = threadIdx.x / shape::teams;
  __builtin_assume(cell.team.thread < shape::lines);
  cell.team.work = shared + team;
  cell.numbers = shared + shape::work + own;
  cell.rows = reinterpret_cast<cell_rows *>(shared + shape::work + shape::numbers) + own;
  cell.writes = index < (unsigned)job.cells.count;
  take_cell<dimension, nodes>(job, s, cell.writes ? index : job.cells.count - 1, &cell);
  if (job.settings.sweep == WEFT_SWEEP_LIMITER)
    cell_limit(s, &cell, &job);
  else
    cell_transport(s, &cell, &job);
}

template <int dimension, int nodes> void launch(const flame_job &job, cudaStream_t stream) {
  if constexpr (nodes <= WEFT_FLAME_MOST_DEGREE)
    if (job.cells.nodes != nodes) return launch<dimension, nodes + 1>(job, stream);
  using shape = block<dimension, nodes>;
  const auto kernel = flame_cells_kernel<dimension, nodes>;
  if (shape::bytes > 47 << 10) cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shape::bytes);
  kernel<<<(job.cells.count - 1) / shape::cells + 1, shape::threads, shape::bytes, stream>>>(job);
}

} // namespace

void WEFT_CUDA(flame_cells)(void *buffers[], void *arguments) {
  const auto *task = static_cast<const weft_flame_cell_arguments *>(arguments);
  const weft_cell_plan *plan = task->form.cells;
  constexpr int least = WEFT_FLAME_LEAST_DEGREE + 1;
  for (const weft_cell_run *run = plan->runs; run < plan->runs + plan->run_count; run++) {
    if (!form_has_phase(&task->form, run->phase)) continue;
    flame_job job;
    flame_job_of(buffers, task, run, &job);
    (plan->dimension == 2 ? launch<2, least> : launch<3, least>)(job, starpu_cuda_get_local_stream());
  }
  weft_form_sum_spill(buffers, &task->form);
}
