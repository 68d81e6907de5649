/* Chains of steps in one task. */
#include "lib/runtime/chain.h"

#include "lib/runtime/context.h"

struct weft_chain {
  const weft_node *node;
  int buffer_count;
  int **places;      /* of each step's buffers among the task's */
  void **interfaces; /* room for one step's */
#ifdef WEFT_HAVE_CUDA
  void **addresses; /* of the buffers at the last run */
  cudaGraphExec_t launchable;
  bool uncapturable;
#endif
};

static void run_steps(weft_chain *chain, void *buffers[], bool on_gpu) {
  weft_trace *trace = chain->node->graph->context->trace;
  for (int s = 0; s < chain->node->step_count; s++) {
    const weft_task *task = &chain->node->steps[s]->task;
    for (int i = 0; i < task->buffer_count; i++) chain->interfaces[i] = buffers[chain->places[s][i]];
    const struct starpu_codelet *codelet = weft_task_codelet(task);
    if (trace) weft_trace_enter(trace, chain->node->steps[s]->label, chain->node->graph->phase);
    (on_gpu ? codelet->cuda_funcs : codelet->cpu_funcs)[0](chain->interfaces, (void *)task->arguments);
  }
  if (trace) weft_trace_leave(trace);
}

static void run_on_cpu(void *buffers[], void *arguments) { run_steps(*(weft_chain **)arguments, buffers, false); }

#ifdef WEFT_HAVE_CUDA

void weft_chain_destroy(weft_chain *chain) {
  if (!chain || !chain->launchable) return;
  cudaGraphExecDestroy(chain->launchable);
  chain->launchable = NULL;
}

static void capture(weft_chain *chain, void *buffers[], cudaStream_t stream) {
  cudaGraph_t captured = NULL;
  if (cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal) == cudaSuccess) {
    run_steps(chain, buffers, true);
    if (cudaStreamEndCapture(stream, &captured) == cudaSuccess)
      cudaGraphInstantiateWithFlags(&chain->launchable, captured, 0);
  }
  if (captured) cudaGraphDestroy(captured);
  chain->uncapturable = !chain->launchable;
  cudaGetLastError();
}

/* A CUDA graph fixes addresses, which StarPU may change. So it is made when they have stayed the same for two runs. */
static void run_on_gpu(void *buffers[], void *arguments) {
  weft_chain *chain = *(weft_chain **)arguments;
  bool moved = false;
  for (int i = 0; i < chain->buffer_count; i++) {
    void *address = starpu_data_handle_to_pointer(STARPU_TASK_GET_HANDLE(starpu_task_get_current(), i),
                                                  starpu_worker_get_local_memory_node());
    moved |= address != chain->addresses[i];
    chain->addresses[i] = address;
  }
  cudaStream_t stream = starpu_cuda_get_local_stream();
  if (moved)
    weft_chain_destroy(chain);
  else if (!chain->launchable && !chain->uncapturable)
    capture(chain, buffers, stream);
  if (!chain->launchable || cudaGraphLaunch(chain->launchable, stream) != cudaSuccess) run_steps(chain, buffers, true);
}

#else

void weft_chain_destroy(weft_chain *chain) { (void)chain; }

#endif

weft_status weft_chain_create(weft_node *node, weft_task *task) {
  static struct starpu_codelet codelet = {.name = "chain",
                                          .nbuffers = STARPU_VARIABLE_NBUFFERS,
                                          .cpu_funcs = {run_on_cpu},
                                          .cuda_funcs = {WEFT_IF_CUDA_(run_on_gpu)},
                                          .cuda_flags = {STARPU_CUDA_ASYNC}};
  weft_pool *pool = &node->graph->pool;
  WEFT_NEW(pool, node->chain, 1);
  weft_chain *chain = node->chain;
  chain->node = node;
  struct starpu_data_descr *buffers = NULL;
  WEFT_TRY(weft_steps_list_buffers(pool, node->steps, node->step_count, &buffers, &chain->buffer_count));
  *task = (weft_task){.foreign = &codelet,
                      .worker = node->steps[0]->task.worker,
                      .arguments = (const void *)&node->chain,
                      .arguments_size = sizeof(weft_chain *),
                      .buffers = buffers,
                      .buffer_count = chain->buffer_count};
  WEFT_NEW(pool, chain->places, node->step_count);
  int most = 0;
  for (int s = 0; s < node->step_count; s++) {
    const weft_task *step = &node->steps[s]->task;
    WEFT_NEW(pool, chain->places[s], step->buffer_count);
    for (int i = 0; i < step->buffer_count; i++)
      chain->places[s][i] = weft_buffers_find(buffers, chain->buffer_count, step->buffers[i].handle);
    if (step->buffer_count > most) most = step->buffer_count;
    if (step->priority > task->priority) task->priority = step->priority;
  }
  WEFT_NEW(pool, chain->interfaces, most);
#ifdef WEFT_HAVE_CUDA
  WEFT_NEW(pool, chain->addresses, chain->buffer_count);
#endif
  return WEFT_OK;
}
