/* Folding results on a GPU. */
#include "codelets/reduce/body.h"

/* The tail follows all the numbers, so with several blocks it needs a launch of its own. */
static __global__ void fold_kernel(const __grid_constant__ reduce_batch batch, bool numbers, bool tail) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; numbers && i < batch.arguments.count; i += gridDim.x * blockDim.x)
    reduce_numbers(&batch, i, 1);
  __syncthreads();
  if (tail && threadIdx.x == 0) reduce_tail(&batch);
}

void WEFT_CUDA(reduce_fold)(void *buffers[], void *arguments) {
  const auto *all = static_cast<const weft_reduce_arguments *>(arguments);
  const int blocks = all->count > 2048 ? all->count / 256 : 1;
  int next = 0;
  do {
    const reduce_batch batch = reduce_next_batch(buffers, all, &next);
    fold_kernel<<<blocks, 256, 0, starpu_cuda_get_local_stream()>>>(batch, true, blocks == 1);
    if (blocks > 1) fold_kernel<<<1, 1, 0, starpu_cuda_get_local_stream()>>>(batch, false, true);
  } while (next < all->source_count);
}

static __global__ void set_kernel(const __grid_constant__ weft_set_arguments set, double *scalar) {
  reduce_set(&set, scalar, threadIdx.x, 1);
}

void WEFT_CUDA(reduce_set)(void *buffers[], void *arguments) {
  const auto &set = *static_cast<const weft_set_arguments *>(arguments);
  set_kernel<<<1, set.count, 0, starpu_cuda_get_local_stream()>>>(set, static_cast<double *>(weft_data(buffers, 0)));
}
