/* Folding results on a GPU. */
#include "codelets/reduce/body.h"

static __global__ void fold_kernel(const __grid_constant__ reduce_batch batch) {
  for (int i = threadIdx.x; i < batch.arguments.count; i += blockDim.x) reduce_numbers(&batch, i, 1);
  __syncthreads();
  if (threadIdx.x == 0) reduce_tail(&batch);
}

void WEFT_CUDA(reduce_fold)(void *buffers[], void *arguments) {
  const auto *all = static_cast<const weft_reduce_arguments *>(arguments);
  int next = 0;
  do fold_kernel<<<1, 256, 0, starpu_cuda_get_local_stream()>>>(reduce_next_batch(buffers, all, &next));
  while (next < all->source_count);
}

static __global__ void set_kernel(const __grid_constant__ weft_set_arguments set, double *scalar) {
  reduce_set(&set, scalar, threadIdx.x, 1);
}

void WEFT_CUDA(reduce_set)(void *buffers[], void *arguments) {
  const auto &set = *static_cast<const weft_set_arguments *>(arguments);
  set_kernel<<<1, set.count, 0, starpu_cuda_get_local_stream()>>>(set, static_cast<double *>(weft_data(buffers, 0)));
}
