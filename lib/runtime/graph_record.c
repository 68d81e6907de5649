/* Recording graphs, and their lifetimes. */
#include "lib/runtime/context.h"
#include "lib/runtime/graph_parts.h"
#include "lib/runtime/loop.h"
#include "lib/runtime/resident.h"

#include <string.h>

weft_status weft_graph_check_may_wait(const weft_context *context) {
  WEFT_CHECK(!context->recording, WEFT_ERROR_ARGUMENT,
             "this call waits for tasks, and none run while a graph is being recorded: call weft_graph_end() first");
  return WEFT_OK;
}

static weft_status create(weft_context *context, weft_graph **graph) {
  weft_pool pool = {0};
  WEFT_NEW(&pool, *graph, 1);
  **graph = (weft_graph){.pool = pool, .context = context, .next = context->graphs, .references = 1};
  context->graphs = *graph;
  return weft_buffer_create(context, WEFT_BUFFER_PLAIN, 0, 1, &(*graph)->token);
}

weft_status weft_graph_open(weft_context *context) {
  weft_graph *graph = NULL;
  const weft_status status = create(context, &graph);
  if (status != WEFT_OK) {
    weft_graph_destroy(graph);
    return status;
  }
  graph->outer = context->recording;
  context->recording = graph;
  return WEFT_OK;
}

weft_status weft_graph_begin(weft_context *context) {
  WEFT_REQUIRE(context);
  const weft_status own = weft_graph_open(context);
  const weft_status status = weft_agree(context, own);
  weft_graph *none = NULL;
  return own == WEFT_OK && status != WEFT_OK ? weft_graph_close(context, status, &none) : status;
}

static weft_status append(weft_graph *graph, weft_step step) {
  weft_step *copy = NULL;
  WEFT_NEW(&graph->pool, copy, 1);
  *copy = step;
  if (graph->context->trace) copy->label = weft_trace_label_now(graph->context->trace, step.child ? NULL : &step.task);
  *(graph->last_step ? &graph->last_step->next : &graph->first_step) = copy;
  graph->last_step = copy;
  graph->step_count++;
  return WEFT_OK;
}

weft_status weft_graph_record(weft_graph *graph, const weft_task *task) {
  weft_step step = {.task = *task};
  char *arguments = NULL;
  struct starpu_data_descr *buffers = NULL;
  WEFT_NEW(&graph->pool, arguments, task->arguments_size);
  WEFT_NEW(&graph->pool, buffers, task->buffer_count);
  step.task.arguments = task->arguments_size ? memcpy(arguments, task->arguments, task->arguments_size) : NULL;
  for (int i = 0; i < task->buffer_count; i++) buffers[i] = task->buffers[i];
  step.task.buffers = buffers;
  return append(graph, step);
}

static weft_status check_whole(const weft_graph *graph) {
  WEFT_CHECK(!graph->broken, WEFT_ERROR_ARGUMENT,
             "the graph uses an object that has been destroyed or changed: record it again");
  return WEFT_OK;
}

static weft_status complete(weft_graph *graph) {
  WEFT_TRY(check_whole(graph));
  WEFT_TRY(weft_graph_plan(graph));
  WEFT_TRY(weft_graph_equip(graph));
  return weft_turns_admit(graph);
}

weft_status weft_graph_close(weft_context *context, weft_status status, weft_graph **graph) {
  weft_graph *recorded = context->recording;
  context->recording = recorded->outer;
  if (status == WEFT_OK) status = complete(recorded);
  *graph = status == WEFT_OK ? recorded : NULL;
  if (status != WEFT_OK) weft_graph_destroy(recorded);
  return status;
}

weft_status weft_graph_end(weft_context *context, weft_graph **graph) {
  WEFT_REQUIRE(context);
  WEFT_REQUIRE(graph);
  *graph = NULL;
  WEFT_CHECK(context->recording, WEFT_ERROR_ARGUMENT, "weft_graph_end() without weft_graph_begin()");
  const weft_status status = weft_agree(context, weft_graph_close(context, WEFT_OK, graph));
  if (status == WEFT_OK) return WEFT_OK;
  weft_graph_destroy(*graph);
  *graph = NULL;
  return status;
}

void weft_graph_abandon(weft_context *context) {
  for (weft_graph *graph; (graph = context->recording); weft_graph_destroy(graph)) context->recording = graph->outer;
}

typedef struct weft_note {
  const void *object;
  struct weft_note *next;
} note;

static bool has_note(const weft_graph *graph, const void *object) {
  const note *found = graph->notes;
  while (found && found->object != object) found = found->next;
  return found;
}

weft_status weft_graph_note(weft_context *context, const void *object) {
  weft_graph *graph = context->recording;
  if (!graph || has_note(graph, object)) return WEFT_OK;
  note *added = NULL;
  WEFT_NEW(&graph->pool, added, 1);
  *added = (note){object, graph->notes};
  graph->notes = added;
  return WEFT_OK;
}

/* The GPU whose chains can take the whole graph in, if there is one. */
static int sole_gpu(const weft_graph *graph, bool loops) {
  const int worker = graph->first_step->task.worker;
  const bool chain = graph->node_count == 1 && graph->nodes->kind == WEFT_NODE_CHAIN;
  return chain && weft_worker_is_gpu(worker) && (WEFT_GPU_LOOPS || !loops) ? worker : WEFT_ANY_WORKER;
}

weft_status weft_graph_repeat(weft_graph *graph, const volatile int *condition) {
  WEFT_TRY(check_whole(graph));
  for (const note *n = graph->notes; graph->context->recording && n; n = n->next)
    WEFT_TRY(weft_graph_note(graph->context, n->object));
  if (graph->step_count == 0) return WEFT_OK;
  weft_graph *recording = graph->context->recording;
  weft_trace *trace = graph->context->trace;
  if (!recording && trace && weft_trace_unrolls(trace)) return weft_trace_unroll(trace, graph, condition);
  if (!recording) return weft_turns_launch(graph, condition, NULL, 0);
  const weft_task task = {
      .worker = sole_gpu(graph, condition), .buffers = graph->buffers, .buffer_count = graph->buffer_count};
  WEFT_TRY(append(recording, (weft_step){.task = task, .child = graph, .condition = condition}));
  graph->references++;
  return WEFT_OK;
}

weft_status weft_graph_replay(weft_graph *graph) {
  WEFT_REQUIRE(graph);
  return weft_graph_repeat(graph, NULL);
}

weft_status weft_graph_unroll(weft_graph *graph) {
  WEFT_TRY(check_whole(graph));
  for (const weft_step *step = graph->first_step; step; step = step->next)
    WEFT_TRY(step->child ? weft_graph_repeat(step->child, step->condition) : weft_submit(graph->context, &step->task));
  return WEFT_OK;
}

static bool uses(const weft_graph *graph, starpu_data_handle_t handle) {
  if (graph->buffers) return weft_buffers_find(graph->buffers, graph->buffer_count, handle) >= 0;
  for (const weft_step *step = graph->first_step; step; step = step->next)
    for (int i = 0; i < step->task.buffer_count; i++)
      if (step->task.buffers[i].handle == handle) return true;
  return false;
}

static bool any_uses(const weft_context *context, starpu_data_handle_t handle) {
  const weft_graph *graph = context->graphs;
  while (graph && !uses(graph, handle)) graph = graph->next;
  return graph;
}

weft_status weft_graph_submit_between(weft_context *context, const weft_task *task, weft_graph **kept) {
  const bool unrolls = context->trace && weft_trace_unrolls(context->trace);
  if (context->recording || unrolls || context->turns.exposed || !(*kept || any_uses(context, task->buffers->handle)))
    return weft_submit(context, task);
  if (!*kept) {
    WEFT_TRY(weft_graph_open(context));
    context->recording->varies = true;
    WEFT_TRY(weft_graph_close(context, weft_submit(context, task), kept));
  }
  return weft_turns_launch(*kept, NULL, task->arguments, task->arguments_size);
}

void weft_graph_forget(weft_context *context, const void *object) {
  for (weft_graph *graph = context->graphs; graph; graph = graph->next)
    graph->broken |= has_note(graph, object) || uses(graph, (starpu_data_handle_t)object);
}

/* A graph has its buffers once its recording has ended. */
void weft_graph_outdate(weft_context *context, const void *object) {
  for (weft_graph *graph = context->graphs; graph; graph = graph->next)
    graph->broken |= graph->buffers && has_note(graph, object);
}

bool weft_graph_is_broken(const weft_graph *graph) { return graph->broken; }

void weft_graph_destroy(weft_graph *graph) {
  if (!graph || --graph->references > 0) return;
  weft_graph **link = &graph->context->graphs;
  while (*link != graph) link = &(*link)->next;
  *link = graph->next;
  weft_buffer_destroy(&graph->token); /* waits for the replays */
  weft_turns_dismiss(graph);
  weft_graph_strip(graph);
  for (const weft_step *step = graph->first_step; step; step = step->next) weft_graph_destroy(step->child);
  weft_pool_free(&graph->pool);
}
