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

void WEFT_CUDA(degree_transfer)(void *buffers[], void *arguments) {
  const degree_view view = degree_view_of(buffers, arguments);
  (view.arguments.dimension == 2 ? launch_from<2, 3> : launch_from<3, 3>)(view);
}
