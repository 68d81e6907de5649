/* A flame's codelets on nodes, on a GPU. */
#include "codelets/flame/coupling.h"
#include "codelets/flame/limiter.h"
#include "codelets/flame/predict.h"
#include "codelets/flame/properties.h"
#include "codelets/flame/stages.h"

enum { THREADS = 256 };

template <flame_body body>
static __global__ void __launch_bounds__(THREADS) node_kernel(const __grid_constant__ flame_task task) {
  const size_t node = ((size_t)blockIdx.x * THREADS + threadIdx.x) / ROW_THREADS;
  if (node < (size_t)task.count) body(&task, node);
}

template <flame_body body> static void each_node(void *buffers[], const void *arguments) {
  const flame_task task = flame_task_of(buffers, arguments);
  const size_t blocks = ((size_t)task.count * ROW_THREADS - 1) / THREADS + 1;
  node_kernel<body><<<blocks, THREADS, 0, starpu_cuda_get_local_stream()>>>(task);
}

static __global__ void __launch_bounds__(THREADS) properties_kernel(const __grid_constant__ flame_task task, int team) {
  const int thread = blockIdx.x * THREADS + threadIdx.x;
  for (int node = thread; thread < team && node < task.count; node += team)
    flame_properties(&task, node, task.arrays[WEFT_FLAME_SCRATCH] + thread, team);
}

void WEFT_CUDA(flame_predict)(void *buffers[], void *arguments) {
  const flame_task task = flame_task_of(buffers, arguments);
  const int team = task.count < WEFT_FLAME_GPU_TEAM ? task.count : WEFT_FLAME_GPU_TEAM;
  each_node<flame_extrapolate>(buffers, arguments);
  properties_kernel<<<(team - 1) / THREADS + 1, THREADS, 0, starpu_cuda_get_local_stream()>>>(task, team);
  each_node<flame_freeze>(buffers, arguments);
}

void WEFT_CUDA(flame_flow)(void *buffers[], void *arguments) { each_node<flame_flow>(buffers, arguments); }
void WEFT_CUDA(flame_gauge)(void *buffers[], void *arguments) { each_node<flame_gauge>(buffers, arguments); }
void WEFT_CUDA(flame_stage)(void *buffers[], void *arguments) { each_node<flame_stage>(buffers, arguments); }
void WEFT_CUDA(flame_couple)(void *buffers[], void *arguments) { each_node<flame_couple>(buffers, arguments); }
void WEFT_CUDA(flame_absorb)(void *buffers[], void *arguments) { each_node<flame_absorb>(buffers, arguments); }
void WEFT_CUDA(flame_offer)(void *buffers[], void *arguments) { each_node<flame_offer>(buffers, arguments); }
void WEFT_CUDA(flame_weigh)(void *buffers[], void *arguments) { each_node<flame_weigh>(buffers, arguments); }
void WEFT_CUDA(flame_rescale)(void *buffers[], void *arguments) { each_node<flame_rescale>(buffers, arguments); }
void WEFT_CUDA(flame_assess)(void *buffers[], void *arguments) { each_node<flame_assess>(buffers, arguments); }
void WEFT_CUDA(flame_commit)(void *buffers[], void *arguments) { each_node<flame_commit>(buffers, arguments); }
void WEFT_CUDA(flame_expose)(void *buffers[], void *arguments) { each_node<flame_expose>(buffers, arguments); }
