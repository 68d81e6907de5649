/* Gas chemistry on a GPU. */
#include "codelets/chemistry/body.h"

void WEFT_CUDA(chemistry_advance)(void *buffers[], void *arguments) {
  const weft_job job = weft_job_of(buffers, arguments, starpu_cuda_get_local_stream());
  WEFT_RUN_GROUPS(weft_integrate, &job);
}

void WEFT_CUDA(chemistry_observe)(void *buffers[], void *arguments) {
  const weft_job job = weft_job_of(buffers, arguments, starpu_cuda_get_local_stream());
  WEFT_RUN_GROUPS(chemistry_observe, &job);
}
