/* The Krylov solvers on a GPU. */
#include "codelets/common/pointwise_cuda.cuh"
#include "codelets/krylov/decide.h"

void WEFT_CUDA(krylov_invert)(void *buffers[], void *arguments) {
  weft_map_cuda<krylov_invert, true>(buffers, arguments);
}
void WEFT_CUDA(krylov_mask)(void *buffers[], void *arguments) { weft_map_cuda<krylov_mask, true>(buffers, arguments); }
void WEFT_CUDA(krylov_unload)(void *buffers[], void *arguments) {
  weft_map_cuda<krylov_unload, true>(buffers, arguments);
}
void WEFT_CUDA(cg_direction)(void *buffers[], void *arguments) {
  weft_map_cuda<cg_direction, true>(buffers, arguments);
}
void WEFT_CUDA(cg_close)(void *buffers[], void *arguments) { weft_map_cuda<cg_close, true>(buffers, arguments); }
void WEFT_CUDA(bicgstab_direction)(void *buffers[], void *arguments) {
  weft_map_cuda<bicgstab_direction, true>(buffers, arguments);
}
void WEFT_CUDA(bicgstab_half)(void *buffers[], void *arguments) {
  weft_map_cuda<bicgstab_half, true>(buffers, arguments);
}
void WEFT_CUDA(gmres_extend)(void *buffers[], void *arguments) {
  weft_map_cuda<gmres_extend, true>(buffers, arguments);
}
void WEFT_CUDA(gmres_close)(void *buffers[], void *arguments) { weft_map_cuda<gmres_close, true>(buffers, arguments); }

void WEFT_CUDA(krylov_load)(void *buffers[], void *arguments) {
  weft_reduce_cuda<krylov_load, WEFT_FOLD_SUM, 1, true>(buffers, arguments);
}

void WEFT_CUDA(krylov_residual)(void *buffers[], void *arguments) {
  weft_reduce_cuda<krylov_residual, WEFT_FOLD_SUM, 3, true>(buffers, arguments);
}

void WEFT_CUDA(krylov_dots)(void *buffers[], void *arguments) {
  weft_reduce_cuda<krylov_dots, WEFT_FOLD_SUM, 2, true>(buffers, arguments);
}

void WEFT_CUDA(cg_residual)(void *buffers[], void *arguments) {
  weft_reduce_cuda<cg_residual, WEFT_FOLD_SUM, 2, true>(buffers, arguments);
}

void WEFT_CUDA(bicgstab_update)(void *buffers[], void *arguments) {
  weft_reduce_cuda<bicgstab_update, WEFT_FOLD_SUM, 2, true>(buffers, arguments);
}

void WEFT_CUDA(gmres_update)(void *buffers[], void *arguments) {
  weft_reduce_cuda<gmres_update, WEFT_FOLD_SUM, 1, true>(buffers, arguments);
}

enum { GROUP = 8 }; /* basis vectors whose sums a thread keeps */

/* As weft_sweep_kernel, with a group for each z. The sums of vectors that the basis lacks so far are zero. */
static __global__ void __launch_bounds__(WEFT_POINTWISE_THREADS)
    project_kernel(const __grid_constant__ weft_operands o, double *partials) {
  const int block = o.arguments.block, column = blockIdx.y * blockDim.x + threadIdx.x;
  const int first = blockIdx.z * GROUP, last = krylov_step(o.data[1]);
  const size_t entries = column < block && first <= last ? o.arguments.entries : 0;
  double totals[2 * GROUP] = {0};
  for (size_t entry = blockIdx.x * blockDim.y + threadIdx.y; entry < entries; entry += gridDim.x * blockDim.y) {
    const weft_span at = weft_span_at<true>(entry, block, column);
    const gmres_pair pair = gmres_pair_at(&o, at, last);
    WEFT_UNROLL
    for (int k = 0; k < GROUP; k++) {
      weft_terms terms;
      gmres_project(&o, at, pair, min(first + k, last), &terms); /* without a branch, the loads overlap */
      for (int s = 0; s < 2; s++) totals[2 * k + s] += terms.of[s];
    }
  }
  WEFT_UNROLL
  for (int s = 0; s < 2 * GROUP; s++) {
    const double total = first + s / 2 <= last ? weft_fold_rows(WEFT_FOLD_SUM, totals[s]) : 0;
    if (threadIdx.y == 0 && column < block && first + s / 2 < gmres_restart(&o))
      partials[((size_t)(2 * first + s) * block + column) * gridDim.x + blockIdx.x] = total;
  }
}

void WEFT_CUDA(gmres_project)(void *buffers[], void *arguments) {
  const weft_operands o = weft_operands_of(buffers, arguments);
  const int restart = o.arguments.variant >> WEFT_KRYLOV_RESTART_SHIFT, count = 2 * restart * o.arguments.block;
  double *results = o.data[o.arguments.buffer_count - 1];
  weft_sweep_shape grid = weft_sweep_grid(o.arguments, o.arguments.rows);
  grid.blocks.z = (restart + GROUP - 1) / GROUP;
  project_kernel<<<grid.blocks, grid.threads, 0, starpu_cuda_get_local_stream()>>>(o, results + count);
  weft_launch_finish<WEFT_FOLD_SUM>(results, count, grid.blocks.x);
}

static __global__ void decide_kernel(const __grid_constant__ weft_krylov_arguments arguments, const double *sums,
                                     double *state, int *ticket) {
  for (int column = threadIdx.x; column < arguments.block; column += blockDim.x)
    krylov_decide_columns(krylov_columns{&arguments, sums, state, column, 1, (int)threadIdx.y, (int)blockDim.y});
  __syncthreads();
  if (threadIdx.x == 0 && threadIdx.y == 0) krylov_decide_tail(&arguments, state, ticket);
}

void WEFT_CUDA(krylov_decide)(void *buffers[], void *arguments) {
  const auto &a = *static_cast<const weft_krylov_arguments *>(arguments);
  const int width = min(256, a.block);
  decide_kernel<<<1, dim3(width, a.stage == WEFT_AFTER_GMRES_PROJECT ? 256 / width : 1), 0,
                  starpu_cuda_get_local_stream()>>>(a, static_cast<const double *>(weft_data(buffers, 0)),
                                                    static_cast<double *>(weft_data(buffers, 1)),
                                                    a.has_ticket ? static_cast<int *>(weft_data(buffers, 2)) : nullptr);
}
