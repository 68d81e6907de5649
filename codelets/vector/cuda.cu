/* Vector arithmetic on a GPU. */
#include "codelets/common/pointwise_cuda.cuh"
#include "codelets/vector/body.h"
#include "codelets/vector/codelets.h"

void WEFT_CUDA(vector_set)(void *buffers[], void *arguments) { weft_map_cuda<vector_set>(buffers, arguments); }
void WEFT_CUDA(vector_copy)(void *buffers[], void *arguments) { weft_map_cuda<vector_copy>(buffers, arguments); }
void WEFT_CUDA(vector_combine)(void *buffers[], void *arguments) { weft_map_cuda<vector_combine>(buffers, arguments); }
void WEFT_CUDA(vector_add_scaled)(void *buffers[], void *arguments) {
  weft_map_cuda<vector_add_scaled>(buffers, arguments);
}
void WEFT_CUDA(vector_multiply)(void *buffers[], void *arguments) {
  weft_map_cuda<vector_multiply>(buffers, arguments);
}
void WEFT_CUDA(vector_divide)(void *buffers[], void *arguments) { weft_map_cuda<vector_divide>(buffers, arguments); }

void WEFT_CUDA(vector_dot)(void *buffers[], void *arguments) {
  weft_reduce_cuda<vector_product_term, WEFT_FOLD_SUM, 1>(buffers, arguments);
}

void WEFT_CUDA(vector_sum)(void *buffers[], void *arguments) {
  weft_reduce_cuda<vector_value_term, WEFT_FOLD_SUM, 1>(buffers, arguments);
}

void WEFT_CUDA(vector_min)(void *buffers[], void *arguments) {
  weft_reduce_cuda<vector_value_term, WEFT_FOLD_MIN, 1>(buffers, arguments);
}

void WEFT_CUDA(vector_max)(void *buffers[], void *arguments) {
  weft_reduce_cuda<vector_value_term, WEFT_FOLD_MAX, 1>(buffers, arguments);
}

static __global__ void copy_columns_kernel(const __grid_constant__ weft_columns_arguments a, const double *x,
                                           double *y) {
  const size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
  if (i < a.entries * a.count) vector_copy_columns(&a, x, y, i / a.count, i % a.count, 1);
}

void WEFT_CUDA(vector_copy_columns)(void *buffers[], void *arguments) {
  const auto &a = *static_cast<const weft_columns_arguments *>(arguments);
  copy_columns_kernel<<<a.entries * a.count / 256 + 1, 256, 0, starpu_cuda_get_local_stream()>>>(
      a, static_cast<const double *>(weft_data(buffers, 0)), static_cast<double *>(weft_data(buffers, 1)));
}
