/* Turns a weft_task into a StarPU task. */
#include "lib/runtime/submit.h"

#include "lib/runtime/context.h"
#include "lib/runtime/graph.h"
#include "lib/runtime/task.h"

int weft_home(const weft_context *context, int part) { return context->homes[part % context->home_count]; }

bool weft_home_is_gpu(const weft_context *context, int part) {
  return starpu_worker_get_type(weft_home(context, part)) == STARPU_CUDA_WORKER;
}

static void finished(void *backlog) { weft_backlog_remove(backlog, 1); }

weft_status weft_submit_now(weft_context *context, const weft_task *task) {
  struct starpu_task *made = NULL;
  WEFT_TRY(weft_task_make(task, &made));
  if (context->trace) weft_trace_watch_task(context->trace, made, task);
  made->callback_func = finished;
  made->callback_arg = &context->backlog;
  context->last_gate = NULL;
  weft_backlog_add(&context->backlog, 1);
  const int error = starpu_task_submit(made);
  if (error == 0) return WEFT_OK;
  weft_backlog_remove(&context->backlog, 1);
  weft_task_discard(made);
  return WEFT_FAIL(WEFT_ERROR_RUNTIME, "no worker can run the codelet %s (StarPU error %d)", weft_task_name(task),
                   error);
}

weft_status weft_submit(weft_context *context, const weft_task *task) {
  return context->recording ? weft_graph_record(context->recording, task) : weft_submit_now(context, task);
}
