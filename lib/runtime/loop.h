/* Loops within a CUDA graph that is being captured: the GPU looks at their condition itself. */
#ifndef WEFT_RUNTIME_LOOP_H
#define WEFT_RUNTIME_LOOP_H

#include <stdbool.h>
#include <weft/config.h>

#ifdef WEFT_HAVE_CUDA
#include <cuda_runtime_api.h>

#define WEFT_GPU_LOOPS (CUDART_VERSION >= 12040)

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  cudaStream_t stream;
  const volatile int *condition; /* in pinned memory */
  cudaGraph_t outer;
  cudaGraphNode_t node;
  unsigned long long handle;
} weft_loop;

/* What is captured between these repeats while the condition is not 0. Loops may nest. After a failure the stream may
 * have stopped capturing, so nothing more must be launched. */
bool weft_loop_open(cudaStream_t stream, const volatile int *condition, weft_loop *loop);
bool weft_loop_close(const weft_loop *loop);

#ifdef __cplusplus
}
#endif

#else
#define WEFT_GPU_LOOPS 0
#endif

#endif
