/* Polynomial smoothers on a CPU. */
#include "codelets/common/pointwise_cpu.h"
#include "codelets/smoother/body.h"

void WEFT_CPU(smoother_prepare)(void *buffers[], void *arguments) {
  weft_map_cpu(buffers, arguments, smoother_prepare);
}

void WEFT_CPU(smoother_lanczos)(void *buffers[], void *arguments) {
  weft_map_cpu(buffers, arguments, smoother_lanczos);
}

void WEFT_CPU(smoother_enter)(void *buffers[], void *arguments) { weft_map_cpu(buffers, arguments, smoother_enter); }

void WEFT_CPU(smoother_leave)(void *buffers[], void *arguments) { weft_map_cpu(buffers, arguments, smoother_leave); }

void WEFT_CPU(smoother_step)(void *buffers[], void *arguments) {
  if (smoother_is_single(arguments))
    weft_map_cpu(buffers, arguments, smoother_step_floats);
  else
    weft_map_cpu(buffers, arguments, smoother_step_doubles);
}

void WEFT_CPU(smoother_moments)(void *buffers[], void *arguments) {
  weft_reduce_cpu(buffers, arguments, smoother_moments, WEFT_FOLD_SUM, 2);
}
