/* What the runtime tells a context's trace. Each call but the first is made only `if (context->trace)`. */
#ifndef WEFT_RUNTIME_TRACE_HOOKS_H
#define WEFT_RUNTIME_TRACE_HOOKS_H

#include "lib/runtime/submit.h"

#include <weft/graph.h>
#include <weft/trace.h>

typedef struct weft_trace weft_trace;

/* Sets context->trace if a trace is asked for, before StarPU starts. Collective. */
weft_status weft_trace_create(weft_context *context, const weft_options *options);

/* Once the workers run. Collective. */
weft_status weft_trace_start(weft_trace *trace);

/* When no task is left, and StarPU still runs. Collective. */
void weft_trace_stop(weft_trace *trace);

/* After StarPU has stopped, if it does: writes the viewers' files and frees the trace. An error in `status` outranks
 * its own. Collective. */
weft_status weft_trace_finish(weft_trace *trace, weft_status status);

/* What a task is called in the trace. With phase 0 it is in the phase of the replay that runs it. */
typedef struct {
  uint16_t name, phase;
  bool communicates;
} weft_trace_label;

/* For a task that is being submitted or recorded; for NULL, only the phase. */
weft_trace_label weft_trace_label_now(weft_trace *trace, const weft_task *task);

static inline uint16_t weft_trace_phase(weft_trace_label label, uint16_t replay_phase) {
  return label.phase ? label.phase : replay_phase;
}

/* Have a StarPU task, or those of a graph's node, record each run. A chain enters its steps itself. */
struct weft_node;
void weft_trace_watch_task(weft_trace *trace, struct starpu_task *task, const weft_task *description);
void weft_trace_watch_node(weft_trace *trace, struct weft_node *node);

/* On a worker, around steps that follow each other: enter each, and leave the last. On a GPU's worker these launch a
 * kernel, and may be captured. */
void weft_trace_enter(weft_trace *trace, weft_trace_label label, uint16_t replay_phase);
void weft_trace_leave(weft_trace *trace);

/* While this holds, a replay is unrolled instead of launched: see fxt.h. With a condition that waits for tasks. */
bool weft_trace_unrolls(const weft_trace *trace);
weft_status weft_trace_unroll(weft_trace *trace, weft_graph *graph, const volatile int *condition);

/* From any thread: before a message is started (`done` is false), and once when it is done. */
void weft_trace_message(weft_trace *trace, bool done, const char *purpose, bool sends, int peer, int tag, size_t bytes);

#endif
