/* Moves a field between meshes on a GPU, where a block has a pair of cells. */
#include "codelets/transfer/body.h"

enum { THREADS = 128 };

static __global__ void __launch_bounds__(THREADS) transfer_pairs(const __grid_constant__ transfer_view view, int room) {
  extern __shared__ double shared[];
  const transfer_crew crew = {(int)threadIdx.x / TRANSFER_COLUMNS,
                              THREADS / TRANSFER_COLUMNS,
                              (int)threadIdx.x % TRANSFER_COLUMNS,
                              shared,
                              shared + room,
                              shared + 2 * room};
  transfer_pair(&view, crew, &view.pairs[blockIdx.x]);
}

void WEFT_CUDA(mesh_transfer)(void *buffers[], void *arguments) {
  const auto *task = static_cast<const weft_mesh_transfer_arguments *>(arguments);
  const int nodes = task->from.nodes > task->to.nodes ? task->from.nodes : task->to.nodes;
  const int room = weft_power(nodes, task->dimension) * TRANSFER_COLUMNS;
  const int bytes = (2 * room + 6 * TRANSFER_MATRIX) * sizeof(double);
  if (bytes > 47 << 10) cudaFuncSetAttribute(transfer_pairs, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
  transfer_pairs<<<task->count, THREADS, bytes, starpu_cuda_get_local_stream()>>>(transfer_view_of(buffers, task),
                                                                                  room);
}
