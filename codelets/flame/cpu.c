/* A flame's codelets on nodes, on a CPU. */
#include "codelets/flame/coupling.h"
#include "codelets/flame/limiter.h"
#include "codelets/flame/predict.h"
#include "codelets/flame/properties.h"
#include "codelets/flame/stages.h"

WEFT_INLINE void each_node(void *buffers[], const void *arguments, flame_body *body) {
  const flame_task task = flame_task_of(buffers, arguments);
  for (size_t node = 0; node < (size_t)task.count; node++) body(&task, node);
}

/* A few nodes at a time go through all three parts, while they are in the cache. */
void WEFT_CPU(flame_predict)(void *buffers[], void *arguments) {
  const flame_task task = flame_task_of(buffers, arguments);
  for (int first = 0; first < task.count; first += WEFT_WIDTH) {
    const int end = first + WEFT_WIDTH < task.count ? first + WEFT_WIDTH : task.count;
    for (int node = first; node < end; node++) flame_extrapolate(&task, node);
    flame_properties(&task, first, (weft_simd *)task.arrays[WEFT_FLAME_SCRATCH], 1);
    for (int node = first; node < end; node++) flame_freeze(&task, node);
  }
}

void WEFT_CPU(flame_flow)(void *buffers[], void *arguments) { each_node(buffers, arguments, flame_flow); }
void WEFT_CPU(flame_gauge)(void *buffers[], void *arguments) { each_node(buffers, arguments, flame_gauge); }
void WEFT_CPU(flame_stage)(void *buffers[], void *arguments) { each_node(buffers, arguments, flame_stage); }
void WEFT_CPU(flame_couple)(void *buffers[], void *arguments) { each_node(buffers, arguments, flame_couple); }
void WEFT_CPU(flame_absorb)(void *buffers[], void *arguments) { each_node(buffers, arguments, flame_absorb); }
void WEFT_CPU(flame_offer)(void *buffers[], void *arguments) { each_node(buffers, arguments, flame_offer); }
void WEFT_CPU(flame_weigh)(void *buffers[], void *arguments) { each_node(buffers, arguments, flame_weigh); }
void WEFT_CPU(flame_rescale)(void *buffers[], void *arguments) { each_node(buffers, arguments, flame_rescale); }
void WEFT_CPU(flame_assess)(void *buffers[], void *arguments) { each_node(buffers, arguments, flame_assess); }
void WEFT_CPU(flame_commit)(void *buffers[], void *arguments) { each_node(buffers, arguments, flame_commit); }
void WEFT_CPU(flame_expose)(void *buffers[], void *arguments) { each_node(buffers, arguments, flame_expose); }
