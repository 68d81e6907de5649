/* While FxT records, a replay submits its steps as plain tasks, and the host looks at a repeat's condition itself. */
#include "lib/runtime/graph_parts.h"
#include "lib/runtime/trace/state.h"

static const int64_t PATIENCE = 2000000000; /* nanoseconds */

bool weft_trace_unrolls(const weft_trace *trace) { return trace->fxt.recording; }

/* Waits for all tasks, and returns whether FxT still records. They may be waiting for this thread, to release a vector
 * perhaps, so when none finishes for a while FxT stops and the replays go on without the host. */
static bool settle(weft_trace *trace) {
  int64_t moved = 0;
  for (long left, before = 0; trace->fxt.recording && (left = trace->context->backlog.unfinished) > 0; before = left) {
    if (left != before) moved = weft_trace_now();
    if (weft_trace_now() - moved > PATIENCE) weft_fxt_stop(&trace->fxt);
    nanosleep(&(struct timespec){.tv_nsec = 10000}, NULL);
  }
  return trace->fxt.recording;
}

static weft_status submit_steps(weft_trace *trace, const weft_graph *graph) {
  const uint16_t outer = trace->unrolled_phase;
  weft_status status = WEFT_OK;
  for (const weft_step *step = graph->first_step; step && status == WEFT_OK; step = step->next) {
    trace->unrolled_phase = weft_trace_phase(step->label, outer);
    trace->context->turns.last = NULL;
    status =
        step->child ? weft_graph_repeat(step->child, step->condition) : weft_submit_now(trace->context, &step->task);
  }
  trace->unrolled_phase = outer;
  trace->context->turns.last = NULL;
  return status;
}

weft_status weft_trace_unroll(weft_trace *trace, weft_graph *graph, const volatile int *condition) {
  if (!condition && (trace->context->backlog.unfinished < trace->fxt.tasks_left || settle(trace)))
    return submit_steps(trace, graph);
  while (condition && settle(trace)) {
    if (!*condition) return WEFT_OK;
    WEFT_TRY(submit_steps(trace, graph));
  }
  return weft_turns_launch(graph, condition, NULL, 0);
}
