/* Loops in CUDA graphs. A stream captures into one graph at a time, so it leaves the outer one for a loop's body. */
#include "lib/runtime/loop.h"

#if WEFT_GPU_LOOPS

#if CUDART_VERSION >= 13000
#define NO_EDGE_DATA nullptr,
#else
#define NO_EDGE_DATA
#endif

static __global__ void test_condition(cudaGraphConditionalHandle handle, const volatile int *condition) {
  cudaGraphSetConditional(handle, *condition);
}

static bool switch_capture(cudaStream_t stream, cudaGraph_t graph, const cudaGraphNode_t *after) {
  cudaGraph_t left = nullptr;
  return cudaStreamEndCapture(stream, &left) == cudaSuccess &&
         cudaStreamBeginCaptureToGraph(stream, graph, after, nullptr, after ? 1 : 0,
                                       cudaStreamCaptureModeThreadLocal) == cudaSuccess;
}

bool weft_loop_open(cudaStream_t stream, const volatile int *condition, weft_loop *loop) {
  *loop = weft_loop{stream, condition, nullptr, nullptr, 0};
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  if (cudaStreamGetCaptureInfo(stream, &status, nullptr, &loop->outer) != cudaSuccess ||
      cudaGraphConditionalHandleCreate(&loop->handle, loop->outer) != cudaSuccess)
    return false;
  test_condition<<<1, 1, 0, stream>>>(loop->handle, condition);
  const cudaGraphNode_t *last = nullptr;
  size_t count = 0;
  cudaGraphNodeParams node = {};
  node.type = cudaGraphNodeTypeConditional;
  node.conditional.handle = loop->handle;
  node.conditional.type = cudaGraphCondTypeWhile;
  node.conditional.size = 1;
  return cudaStreamGetCaptureInfo(stream, &status, nullptr, nullptr, &last, NO_EDGE_DATA & count) == cudaSuccess &&
         cudaGraphAddNode(&loop->node, loop->outer, last, NO_EDGE_DATA count, &node) == cudaSuccess &&
         switch_capture(stream, node.conditional.phGraph_out[0], nullptr);
}

bool weft_loop_close(const weft_loop *loop) {
  test_condition<<<1, 1, 0, loop->stream>>>(loop->handle, loop->condition);
  return switch_capture(loop->stream, loop->outer, &loop->node);
}

#else

bool weft_loop_open(cudaStream_t, const volatile int *, weft_loop *) { return false; }
bool weft_loop_close(const weft_loop *) { return false; }

#endif
