/* Polynomial smoothers on a GPU. */
#include "codelets/common/pointwise_cuda.cuh"
#include "codelets/smoother/body.h"

void WEFT_CUDA(smoother_prepare)(void *buffers[], void *arguments) {
  weft_map_cuda<smoother_prepare>(buffers, arguments);
}

void WEFT_CUDA(smoother_lanczos)(void *buffers[], void *arguments) {
  weft_map_cuda<smoother_lanczos>(buffers, arguments);
}

void WEFT_CUDA(smoother_enter)(void *buffers[], void *arguments) { weft_map_cuda<smoother_enter>(buffers, arguments); }

void WEFT_CUDA(smoother_leave)(void *buffers[], void *arguments) { weft_map_cuda<smoother_leave>(buffers, arguments); }

void WEFT_CUDA(smoother_step)(void *buffers[], void *arguments) {
  if (smoother_is_single(arguments))
    weft_map_cuda<smoother_step_floats>(buffers, arguments);
  else
    weft_map_cuda<smoother_step_doubles>(buffers, arguments);
}

void WEFT_CUDA(smoother_moments)(void *buffers[], void *arguments) {
  weft_reduce_cuda<smoother_moments, WEFT_FOLD_SUM, 2>(buffers, arguments);
}
