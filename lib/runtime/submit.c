/* Turns a weft_task into a StarPU task. */
#include "lib/runtime/submit.h"

#include "lib/runtime/context.h"
#include "lib/runtime/graph.h"
#include "lib/runtime/plain.h"
#include "lib/runtime/resident.h"
#include "lib/runtime/task.h"

int weft_home(const weft_context *context, int part) { return context->homes[part % context->home_count]; }

bool weft_home_is_gpu(const weft_context *context, int part) { return weft_worker_is_gpu(weft_home(context, part)); }

static void finished(void *argument) {
  weft_context *context = argument;
  weft_alarm_check_launches(context);
  context->turns.ordinary--;
  weft_backlog_remove(&context->backlog, 1);
}

/* A StarPU with FxT keeps 32 bytes for every task that has read a handle, until one uses it in another mode. For data
 * that is never written again that is a leak. So now and then an idle handle is taken in another mode, which makes
 * nothing wait. It would wait for a replay that writes, which StarPU does not count as a user, and the application may
 * hold handles that it knows in ways that would. */
void weft_forget_readers(weft_context *context, struct starpu_data_descr access) {
#ifdef STARPU_USE_FXT
  context->lottery = context->lottery * 1664525 + 1013904223;
  if (access.mode != STARPU_R || context->lottery >> 28 || context->turns.exposed ||
      (context->trace && weft_trace_unrolls(context->trace)))
    return;
  if (starpu_data_get_sequential_consistency_flag(access.handle) && !weft_turns_write(context, access.handle) &&
      starpu_data_acquire_on_node_try(access.handle, STARPU_ACQUIRE_NO_NODE, STARPU_R | STARPU_COMMUTE) == 0)
    starpu_data_release_on_node(access.handle, STARPU_ACQUIRE_NO_NODE);
#else
  (void)context, (void)access;
#endif
}

weft_status weft_submit_made(weft_context *context, struct starpu_task *task) {
  weft_backlog_add(&context->backlog, 1);
  for (int i = 0; i < task->nbuffers; i++) weft_forget_readers(context, weft_task_access(task, i));
  const locale_t callers = weft_use_plain_locale();
  const int error = starpu_task_submit(task);
  uselocale(callers);
  if (error == 0) return WEFT_OK;
  weft_error_set("no worker can run the codelet %s (StarPU error %d)", task->cl->name ? task->cl->name : "unnamed",
                 error);
  /* It may depend on a trigger, which would reach it even if it were destroyed. So it goes on as an empty task. */
  task->cl = NULL;
  task->where = -1;
  task->execute_on_a_specific_worker = 0;
  task->prologue_callback_func = task->prologue_callback_pop_func = NULL;
  (void)!starpu_task_submit(task);
  return WEFT_ERROR_RUNTIME;
}

weft_status weft_submit_ordinary(weft_context *context, struct starpu_task *task) {
  task->callback_func = finished;
  task->callback_arg = context;
  weft_turns_precede(context, task);
  context->turns.ordinary++;
  context->turns.submitted++;
  return weft_submit_made(context, task);
}

weft_status weft_submit_now(weft_context *context, const weft_task *task) {
  struct starpu_task *made = NULL;
  WEFT_TRY(weft_task_make(task, &made));
  if (context->trace) weft_trace_watch_task(context->trace, made, task);
  return weft_submit_ordinary(context, made);
}

weft_status weft_submit(weft_context *context, const weft_task *task) {
  return context->recording ? weft_graph_record(context->recording, task) : weft_submit_now(context, task);
}
