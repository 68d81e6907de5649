/* Moves between degrees on a GPU, where a block has one column of a group, and a thread one line of a cell. */
#include "codelets/degree/body.h"

template <int dimension, int nodes>
constexpr int block_size = weft_gpu_group(dimension, nodes) * weft_power(nodes, dimension) / nodes;

template <int dimension, int nodes, bool down>
static __global__ void __launch_bounds__(block_size<dimension, nodes>)
    transfer_groups(const __grid_constant__ degree_view view) {
  constexpr int group = weft_gpu_group(dimension, nodes);
  __shared__ double work[degree_work_size(dimension, nodes, group)];
  degree_transfer_group(
      &view,
      {dimension, nodes, group, block_size<dimension, nodes>, (int)threadIdx.x, (int)blockIdx.x, (int)blockIdx.y, work},
      down);
}

template <int dimension, int nodes> static void launch_from(const degree_view &view) {
  if constexpr (nodes < WEFT_MAX_NODES)
    if (view.arguments.nodes > nodes) return launch_from<dimension, nodes + 1>(view);
  const auto kernel =
      view.arguments.down ? transfer_groups<dimension, nodes, true> : transfer_groups<dimension, nodes, false>;
  kernel<<<dim3(view.arguments.group_count, view.arguments.block), block_size<dimension, nodes>, 0,
           starpu_cuda_get_local_stream()>>>(view);
}

enum { THREADS = 256 };

/* A thread adds up, for one column, what the cells left for a low node. */
static __global__ void sum_cells(const __grid_constant__ degree_view view) {
  const weft_degree_arguments &a = view.arguments;
  const size_t item = (size_t)blockIdx.x * THREADS + threadIdx.x, whole = a.block == 1 ? item : item / a.block;
  if (whole >= a.owned_count + a.ghost_count) return;
  const size_t column = item - whole * a.block;
  int32_t node = whole;
  const auto *start = (const uint32_t *)(view.table + a.use_starts) + node,
             *uses = (const uint32_t *)(view.table + a.uses);
  double sum = 0;
  for (uint32_t use = start[0], end = start[1]; use < end; use++)
    sum += degree_read(a.single, view.cells, (size_t)uses[use] * a.block + column);
  void *side = degree_side(&view, &node);
  degree_write(a.single, side, (size_t)node * a.block + column, sum);
}

void WEFT_CUDA(degree_transfer)(void *buffers[], void *arguments) {
  const degree_view view = degree_view_of(buffers, arguments, true);
  (view.arguments.dimension == 2 ? launch_from<2, 3> : launch_from<3, 3>)(view);
  const size_t items = (size_t)(view.arguments.owned_count + view.arguments.ghost_count) * view.arguments.block;
  if (view.arguments.down) sum_cells<<<items / THREADS + 1, THREADS, 0, starpu_cuda_get_local_stream()>>>(view);
}
