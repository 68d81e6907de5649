/* Chains of steps in one task. */
#include "lib/runtime/chain.h"

#include "lib/runtime/context.h"
#include "lib/runtime/loop.h"

/* The most replays that one task launches. Other tasks on that GPU wait for them all. */
enum { MOST_PASSES = 64 };

/* A step, with the graphs in it written out. Without a task, it repeats the next `length` while its condition holds. */
typedef struct {
  const weft_task *task;
  int *places; /* of its buffers among the chain's */
  weft_trace_label label;
  const volatile int *condition;
  int length;
} chain_link;

struct weft_chain {
  weft_graph *graph;
  int link_count, buffer_count;
  chain_link *links;
  struct starpu_data_descr *buffers;
  void **interfaces; /* room for one link's */
#ifdef WEFT_HAVE_CUDA
  void **addresses;              /* of the buffers at the last run */
  const volatile int *condition; /* of the replay then */
  cudaGraphExec_t launchable;
  bool uncapturable;
#endif
};

/* Runs the links up to the next loop, and returns that one. */
static const chain_link *run_straight(weft_chain *chain, const chain_link *link, const chain_link *end, void *buffers[],
                                      bool on_gpu) {
  weft_trace *trace = chain->graph->context->trace;
  const chain_link *first = link;
  for (; link < end && link->task; link++) {
    for (int i = 0; i < link->task->buffer_count; i++) chain->interfaces[i] = buffers[link->places[i]];
    const struct starpu_codelet *codelet = weft_task_codelet(link->task);
    if (trace) weft_trace_enter(trace, link->label, chain->graph->phase);
    (on_gpu ? codelet->cuda_funcs : codelet->cpu_funcs)[0](chain->interfaces, (void *)link->task->arguments);
  }
  if (trace && link > first) weft_trace_leave(trace);
  return link;
}

/* Only a GPU's chain has loops. */
static void run_on_cpu(void *buffers[], void *arguments) {
  weft_chain *chain = *(weft_chain **)arguments;
  run_straight(chain, chain->links, chain->links + chain->link_count, buffers, false);
}

#ifdef WEFT_HAVE_CUDA

void weft_chain_destroy(weft_chain *chain) {
  if (!chain || !chain->launchable) return;
  cudaGraphExecDestroy(chain->launchable);
  chain->launchable = NULL;
}

static void launch_links(weft_chain *chain, const chain_link *link, const chain_link *end, void *buffers[]) {
  for (; (link = run_straight(chain, link, end, buffers, true)) < end; link += 1 + link->length)
    while (cudaStreamSynchronize(starpu_cuda_get_local_stream()) == cudaSuccess && *link->condition)
      launch_links(chain, link + 1, link + 1 + link->length, buffers);
}

/* As a loop, if there is a condition. */
static bool capture_links(weft_chain *chain, const volatile int *condition, const chain_link *link,
                          const chain_link *end, void *buffers[]) {
  weft_loop loop;
  if (condition && !weft_loop_open(starpu_cuda_get_local_stream(), condition, &loop)) return false;
  for (; (link = run_straight(chain, link, end, buffers, true)) < end; link += 1 + link->length)
    if (!capture_links(chain, link->condition, link + 1, link + 1 + link->length, buffers)) return false;
  return !condition || weft_loop_close(&loop);
}

/* A launch that fails is left out of the capture. The chain then runs without one, where the failure is reported. */
static void capture(weft_chain *chain, void *buffers[], cudaStream_t stream) {
  weft_alarm_check_launches(chain->graph->context);
  cudaGraph_t captured = NULL;
  if (cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal) == cudaSuccess) {
    const bool whole = capture_links(chain, chain->condition, chain->links, chain->links + chain->link_count, buffers);
    if (cudaStreamEndCapture(stream, &captured) == cudaSuccess && whole) {
      if (cudaGetLastError() == cudaSuccess) cudaGraphInstantiateWithFlags(&chain->launchable, captured, 0);
      cudaGraphDestroy(captured);
    }
  }
  chain->uncapturable = !chain->launchable;
  cudaGetLastError();
}

/* A CUDA graph fixes addresses, which StarPU may change. So it is made when they have stayed the same for two runs.
 * A chain that is its whole graph also takes over the repeats, each of which would cost a task. */
static void run_on_gpu(void *buffers[], void *arguments) {
  weft_chain *chain = *(weft_chain **)arguments;
  const bool whole = chain->graph->node_count == 1;
  const volatile int *condition = whole && WEFT_GPU_LOOPS ? chain->graph->condition : NULL;
  bool moved = condition != chain->condition;
  chain->condition = condition;
  for (int i = 0; i < chain->buffer_count; i++) {
    void *address = starpu_data_handle_to_pointer(chain->buffers[i].handle, starpu_worker_get_local_memory_node());
    moved |= address != chain->addresses[i];
    chain->addresses[i] = address;
  }
  cudaStream_t stream = starpu_cuda_get_local_stream();
  if (moved)
    weft_chain_destroy(chain);
  else if (!chain->launchable && !chain->uncapturable)
    capture(chain, buffers, stream);
  const long more = whole && chain->launchable ? weft_graph_claim_passes(chain->graph, MOST_PASSES - 1) : 0;
  for (long pass = 0; pass <= more; pass++)
    if (!chain->launchable || cudaGraphLaunch(chain->launchable, stream) != cudaSuccess)
      launch_links(chain, chain->links, chain->links + chain->link_count, buffers);
}

#else

void weft_chain_destroy(weft_chain *chain) { (void)chain; }

#endif

static int count_links(const weft_node *node) {
  int count = 0;
  for (weft_step *const *step = node->steps; step < node->steps + node->step_count; step++)
    count += (*step)->child ? ((*step)->condition != NULL) + count_links((*step)->child->nodes) : 1;
  return count;
}

/* What a loop writes keeps its value if the loop never runs, so it counts as read. */
static weft_status append_links(weft_chain *chain, const weft_node *node, uint16_t phase, bool in_loop) {
  for (int s = 0; s < node->step_count; s++) {
    const weft_step *step = node->steps[s];
    weft_trace_label label = step->label;
    label.phase = weft_trace_phase(label, phase);
    if (step->child) {
      if (step->condition)
        chain->links[chain->link_count++] =
            (chain_link){.condition = step->condition, .length = count_links(step->child->nodes)};
      WEFT_TRY(append_links(chain, step->child->nodes, label.phase, in_loop || step->condition));
      continue;
    }
    chain_link *link = &chain->links[chain->link_count++];
    *link = (chain_link){.task = &step->task, .label = label};
    WEFT_NEW(&chain->graph->pool, link->places, step->task.buffer_count);
    for (int i = 0; i < step->task.buffer_count; i++) {
      link->places[i] = weft_buffers_find(chain->buffers, chain->buffer_count, step->task.buffers[i].handle);
      if (in_loop) chain->buffers[link->places[i]].mode |= STARPU_R;
    }
  }
  return WEFT_OK;
}

weft_status weft_chain_create(weft_node *node, weft_task *task) {
  static struct starpu_codelet codelet = {.name = "chain",
                                          .nbuffers = STARPU_VARIABLE_NBUFFERS,
                                          .cpu_funcs = {run_on_cpu},
                                          .cuda_funcs = {WEFT_IF_CUDA_(run_on_gpu)},
                                          .cuda_flags = {STARPU_CUDA_ASYNC}};
  weft_pool *pool = &node->graph->pool;
  WEFT_NEW(pool, node->chain, 1);
  weft_chain *chain = node->chain;
  chain->graph = node->graph;
  WEFT_TRY(weft_steps_list_buffers(pool, node->steps, node->step_count, &chain->buffers, &chain->buffer_count));
  WEFT_NEW(pool, chain->links, count_links(node));
  WEFT_TRY(append_links(chain, node, 0, false));
  *task = (weft_task){.foreign = &codelet,
                      .worker = node->steps[0]->task.worker,
                      .arguments = (const void *)&node->chain,
                      .arguments_size = sizeof(weft_chain *),
                      .buffers = chain->buffers,
                      .buffer_count = chain->buffer_count};
  int most = 0;
  for (const chain_link *link = chain->links; link < chain->links + chain->link_count; link++) {
    if (link->task && link->task->buffer_count > most) most = link->task->buffer_count;
    if (link->task && link->task->priority > task->priority) task->priority = link->task->priority;
  }
  WEFT_NEW(pool, chain->interfaces, most);
#ifdef WEFT_HAVE_CUDA
  WEFT_NEW(pool, chain->addresses, chain->buffer_count);
  chain->uncapturable = node->graph->varies;
#endif
  return WEFT_OK;
}
