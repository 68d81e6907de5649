/* Conjugate gradients on a GPU. */
#include "codelets/cg/body.h"
#include "codelets/common/pointwise_cuda.cuh"

void WEFT_CUDA(cg_start)(void *buffers[], void *arguments) {
  weft_reduce_cuda<cg_start, WEFT_FOLD_SUM, 3>(buffers, arguments);
}

void WEFT_CUDA(cg_direction)(void *buffers[], void *arguments) { weft_map_cuda<cg_direction>(buffers, arguments); }

void WEFT_CUDA(cg_residual)(void *buffers[], void *arguments) {
  weft_reduce_cuda<cg_residual, WEFT_FOLD_SUM, 2>(buffers, arguments);
}

void WEFT_CUDA(cg_products)(void *buffers[], void *arguments) {
  weft_reduce_cuda<cg_products, WEFT_FOLD_SUM, 2>(buffers, arguments);
}

void WEFT_CUDA(cg_finish)(void *buffers[], void *arguments) { weft_map_cuda<cg_finish>(buffers, arguments); }

static __global__ void decide_kernel(const __grid_constant__ weft_cg_arguments arguments, const double *sums,
                                     double *state) {
  for (int column = threadIdx.x; column < arguments.block; column += blockDim.x)
    cg_decide_columns(cg_columns{&arguments, sums, state, column, 1});
  __syncthreads();
  if (threadIdx.x == 0) cg_decide_tail(&arguments, state);
}

void WEFT_CUDA(cg_decide)(void *buffers[], void *arguments) {
  decide_kernel<<<1, 256, 0, starpu_cuda_get_local_stream()>>>(*static_cast<const weft_cg_arguments *>(arguments),
                                                               static_cast<const double *>(weft_data(buffers, 0)),
                                                               static_cast<double *>(weft_data(buffers, 1)));
}
