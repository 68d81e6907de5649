/* What the rest of the library needs of graphs. */
#ifndef WEFT_RUNTIME_GRAPH_H
#define WEFT_RUNTIME_GRAPH_H

#include "lib/runtime/buffer.h"
#include "lib/runtime/submit.h"

#include <weft/graph.h>

weft_status weft_graph_record(weft_graph *graph, const weft_task *task);

/* weft_graph_begin() and weft_graph_end() on this rank alone, around calls that gave `status`. Recordings may nest. */
weft_status weft_graph_open(weft_context *context);
weft_status weft_graph_close(weft_context *context, weft_status status, weft_graph **graph);

/* Submits the graph's tasks one by one, so that other work can depend on some of them only. */
weft_status weft_graph_unroll(weft_graph *graph);

/* Replays the graph for as long as `*condition` is not 0, perhaps never. The workers look before each pass. The
 * condition lies in a pinned buffer, where a GPU can read it. Only tasks that write that buffer may change it, and the
 * graph has one. Submits tasks and returns at once. */
weft_status weft_graph_repeat(weft_graph *graph, const volatile int *condition);

/* weft_submit() for one of Weft's tasks that changes what graphs read, and that differs from call to call only in its
 * arguments, of at most WEFT_TURN_ARGUMENTS bytes. It runs as a replay of `*kept`, which starts as NULL and which the
 * caller destroys, so that the replays around it need nothing from StarPU. */
weft_status weft_graph_submit_between(weft_context *context, const weft_task *task, weft_graph **kept);

/* Fails while a graph is being recorded. */
weft_status weft_graph_check_may_wait(const weft_context *context);

/* Ties the graph that is being recorded, if any, to an object, even if this rank records no task on it. */
weft_status weft_graph_note(weft_context *context, const void *object);

/* The object or handle is about to go: graphs that use it can no longer be replayed. */
void weft_graph_forget(weft_context *context, const void *object);

/* The same for an object that has changed. That may happen between the calls of a recording. */
void weft_graph_outdate(weft_context *context, const void *object);

bool weft_graph_is_broken(const weft_graph *graph);

/* Drops any recording that was not ended. */
void weft_graph_abandon(weft_context *context);

#endif
