/* The inside of a graph. graph_record.c collects its steps, graph_plan.c groups them into nodes and finds their
 * dependencies, graph_run.c runs them, and turns.c says when. */
#ifndef WEFT_RUNTIME_GRAPH_PARTS_H
#define WEFT_RUNTIME_GRAPH_PARTS_H

#include "lib/runtime/graph.h"
#include "lib/runtime/pool.h"
#include "lib/runtime/runner.h"
#include "lib/runtime/task.h"
#include "lib/runtime/trace/hooks.h"
#include "lib/runtime/turns.h"

#include <stdatomic.h>

/* One recorded task, or the replay of another graph, whose buffers `task` then lists. If that graph is one chain on a
 * GPU, `task` names the worker too. */
typedef struct weft_step {
  weft_task task;
  weft_graph *child;
  const volatile int *condition; /* as for weft_graph_repeat() */
  weft_trace_label label;
  struct weft_step *next; /* in the graph */
} weft_step;

typedef enum {
  WEFT_NODE_JOB,   /* a step that its worker's runner runs */
  WEFT_NODE_TASK,  /* a step that is a StarPU task */
  WEFT_NODE_CHAIN, /* steps of one worker that are one StarPU task */
  WEFT_NODE_CHILD
} weft_node_kind;

typedef struct weft_node {
  weft_job job; /* first, so that it converts back */
  atomic_int waiting;
  int predecessor_count, successor_count;
  struct weft_node **successors;
  weft_graph *graph;
  weft_node_kind kind;
  int step_count;
  weft_step **steps;
  void **interfaces; /* of a job's buffers */
  weft_reusable_task task;
  struct weft_chain *chain;
} weft_node;

struct weft_graph {
  weft_pool pool;
  weft_context *context;
  weft_graph *next;  /* in the context */
  weft_graph *outer; /* the recording that this one interrupts */
  int references;
  bool broken;
  weft_buffer token; /* written by each replay, so that they run one after another */

  int step_count;
  weft_step *first_step, *last_step;

  struct weft_note *notes;

  int buffer_count;
  struct starpu_data_descr *buffers; /* each handle once, in the order of their addresses */
  int node_count, root_count, sink_count;
  weft_node *nodes;
  weft_node **roots;

  bool varies; /* the arguments of its only step, from one replay to the next */

  uint64_t bit, rivals; /* see turns.c */
  const weft_turn *latest;
  uint64_t gated_at; /* the count of ordinary tasks at its latest gate */

  /* The replay that is running. It has a turn, or else is a node of another graph. */
  atomic_int sinks_left;
  const volatile int *condition;
  weft_turn *turn;
  weft_node *parent;
  uint16_t phase; /* in the trace, of the steps that have none of their own */
};

weft_status weft_graph_plan(weft_graph *graph);

/* Gives each node what its kind needs to run, and takes that back. */
weft_status weft_graph_equip(weft_graph *graph);
void weft_graph_strip(weft_graph *graph);

/* From any thread, once the turn has come. */
void weft_graph_start(weft_turn *turn);

/* For the graph's only node, while it runs: takes on up to `most` of the replays that would follow directly. */
long weft_graph_claim_passes(weft_graph *graph, long most);

/* Each handle of the steps once, by address, with a mode that covers all their uses. */
weft_status weft_steps_list_buffers(weft_pool *pool, weft_step *const *steps, int step_count,
                                    struct starpu_data_descr **buffers, int *count);
int weft_buffers_find(const struct starpu_data_descr *buffers, int count, starpu_data_handle_t handle);

#endif
