/* Replays a graph. Whichever thread finishes a node counts down its successors and starts those that are ready. */
#include "lib/runtime/chain.h"
#include "lib/runtime/context.h"
#include "lib/runtime/pending.h"

#include <string.h>

static void start_node(weft_node *node);
static void finish_node(void *node);

static void start_pass(weft_graph *graph) {
  atomic_store_explicit(&graph->sinks_left, graph->sink_count, memory_order_relaxed);
  /* Once the last root has started, the replay may end and the graph be freed. */
  for (weft_node **root = graph->roots, **end = root + graph->root_count; root < end; root++) start_node(*root);
}

static void end_replay(weft_graph *graph) {
  if (!graph->turn) {
    finish_node(graph->parent);
    return;
  }
  weft_runners_expect(-1);
  weft_turn_end(graph->turn);
}

static void begin_replay(weft_graph *graph, const volatile int *condition, weft_turn *turn, weft_node *parent) {
  graph->condition = condition;
  graph->turn = turn;
  graph->parent = parent;
  graph->phase = turn ? turn->phase : weft_trace_phase(parent->steps[0]->label, parent->graph->phase);
  if (!condition || *condition)
    start_pass(graph);
  else
    end_replay(graph);
}

static void end_pass(weft_graph *graph) {
  const bool again =
      graph->condition ? *graph->condition : graph->turn && atomic_fetch_sub(&graph->turn->passes, 1) > 1;
  if (again)
    start_pass(graph);
  else
    end_replay(graph);
}

long weft_graph_claim_passes(weft_graph *graph, long most) {
  if (graph->condition || !graph->turn) return 0;
  const long waiting = atomic_load(&graph->turn->passes) - 1, claimed = waiting < most ? waiting : most;
  atomic_fetch_sub(&graph->turn->passes, claimed);
  return claimed;
}

static void finish_node(void *node) {
  const weft_node *finished = node;
  if (finished->successor_count == 0) {
    if (atomic_fetch_sub(&finished->graph->sinks_left, 1) == 1) end_pass(finished->graph);
    return;
  }
  for (weft_node **next = finished->successors, **end = next + finished->successor_count; next < end; next++) {
    weft_node *successor = *next;
    if (successor->predecessor_count > 1) {
      if (atomic_fetch_sub(&successor->waiting, 1) > 1) continue;
      atomic_store_explicit(&successor->waiting, successor->predecessor_count, memory_order_relaxed);
    }
    start_node(successor);
  }
}

static void run_job(weft_job *job) {
  weft_node *node = (weft_node *)job;
  const weft_task *task = &node->steps[0]->task;
  weft_trace *trace = node->graph->context->trace;
  weft_pending_divert((weft_release){finish_node, node});
  if (trace) weft_trace_enter(trace, node->steps[0]->label, node->graph->phase);
  weft_task_codelet(task)->cpu_funcs[0](node->interfaces, (void *)task->arguments);
  if (trace) weft_trace_leave(trace);
  if (!weft_pending_end_diversion()) finish_node(node);
}

static void finish_task(void *node) {
  weft_alarm_check_launches(((weft_node *)node)->graph->context);
  finish_node(node);
}

static void start_task(weft_node *node) {
  if (weft_reusable_task_submit(&node->task)) return;
  weft_error_set("no worker can run the codelet %s", starpu_task_get_name(node->task.tasks[0]));
  weft_alarm_raise(node->graph->context, WEFT_ERROR_RUNTIME, weft_error_message());
  finish_node(node);
}

static void start_node(weft_node *node) {
  const weft_step *step = node->steps[0];
  if (node->kind == WEFT_NODE_JOB)
    weft_runner_post(step->task.worker, &node->job);
  else if (node->kind == WEFT_NODE_CHILD)
    begin_replay(step->child, step->condition, NULL, node);
  else
    start_task(node);
}

static weft_status equip_job(weft_node *node) {
  const weft_task *task = &node->steps[0]->task;
  node->job = (weft_job){.run = run_job, .urgency = ((long)task->priority << 32) - (node - node->graph->nodes)};
  WEFT_NEW(&node->graph->pool, node->interfaces, task->buffer_count);
  for (int i = 0; i < task->buffer_count; i++)
    node->interfaces[i] = starpu_data_get_interface_on_node(task->buffers[i].handle, STARPU_MAIN_RAM);
  return WEFT_OK;
}

weft_status weft_graph_equip(weft_graph *graph) {
  for (weft_node *node = graph->nodes; node < graph->nodes + graph->node_count; node++) {
    if (node->kind == WEFT_NODE_JOB) WEFT_TRY(equip_job(node));
    if (node->kind != WEFT_NODE_TASK && node->kind != WEFT_NODE_CHAIN) continue;
    weft_task task = node->steps[0]->task;
    if (node->kind == WEFT_NODE_CHAIN) WEFT_TRY(weft_chain_create(node, &task));
    WEFT_TRY(weft_reusable_task_make(&task, finish_task, node, &node->task));
    if (graph->context->trace) weft_trace_watch_node(graph->context->trace, node);
  }
  return WEFT_OK;
}

void weft_graph_strip(weft_graph *graph) {
  for (int n = 0; n < graph->node_count; n++) {
    weft_reusable_task_destroy(&graph->nodes[n].task);
    weft_chain_destroy(graph->nodes[n].chain);
  }
}

void weft_graph_start(weft_turn *turn) {
  if (turn->arguments_size)
    memcpy((void *)turn->graph->first_step->task.arguments, turn->arguments, turn->arguments_size);
  weft_runners_expect(1);
  begin_replay(turn->graph, turn->condition, turn, NULL);
}
