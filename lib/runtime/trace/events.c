/* Records tasks, messages and phases as they happen. */
#include "lib/runtime/graph_parts.h"
#include "lib/runtime/trace/state.h"
#include "lib/runtime/trace/stopwatch.h"

#include <stdlib.h>

static const double LIGHT_WORK = 16e6; /* about 5 us of a GPU's memory */

/* A phase counts for a recorded task only if it began within that recording: others are the replay's to give. */
weft_trace_label weft_trace_label_now(weft_trace *trace, const weft_task *task) {
  weft_trace_label label = {.phase = trace->unrolled_phase};
  if (!label.phase && trace->depth > 0) {
    const int shown = trace->depth < WEFT_TRACE_MAX_DEPTH ? trace->depth : WEFT_TRACE_MAX_DEPTH;
    if (trace->phases[shown - 1].recording == trace->context->recording) label.phase = trace->phases[shown - 1].name;
  }
  if (task) {
    label.name = weft_journal_name(trace->journal, weft_task_name(task));
    label.communicates = task->codelet && task->codelet->role == WEFT_COMMUNICATES;
  }
  return label;
}

static void switch_step(weft_trace_worker *worker, weft_trace_label label) {
  const int64_t now = weft_trace_now();
  if (worker->open.name) {
    worker->open.amount = now - worker->open.time;
    weft_lane_append(worker->lane, worker->open);
  }
  worker->open = (weft_trace_record){.kind = WEFT_EVENT_TASK_BEGIN,
                                     .time = now,
                                     .name = label.name,
                                     .phase = label.phase,
                                     .communicates = label.communicates};
}

void weft_trace_enter(weft_trace *trace, weft_trace_label label, uint16_t replay_phase) {
  weft_trace_worker *worker = &trace->workers[starpu_worker_get_id()];
  if (worker->gpu && !label.communicates) {
    weft_stopwatch_mark(worker->gpu, label); /* a capture would keep this replay's phase for all */
    return;
  }
  label.phase = weft_trace_phase(label, replay_phase);
  switch_step(worker, label);
}

void weft_trace_leave(weft_trace *trace) {
  weft_trace_worker *worker = &trace->workers[starpu_worker_get_id()];
  if (worker->open.name)
    switch_step(worker, (weft_trace_label){0});
  else if (worker->gpu)
    weft_stopwatch_mark(worker->gpu, (weft_trace_label){0});
}

/* A copy of one task's codelet, whose functions call the real ones. */
typedef struct {
  struct starpu_codelet codelet; /* first, so that it converts back */
  const struct starpu_codelet *real;
  weft_trace *trace;
  weft_trace_label label;
  const uint16_t *replay_phase;
  bool light;
  char name[48];
} stand_in;

static void run_watched(void *buffers[], void *arguments) {
  struct starpu_task *task = starpu_task_get_current();
  const stand_in *self = (const stand_in *)task->cl;
  const unsigned version = starpu_task_get_implementation(task);
  const uint16_t replay_phase = self->replay_phase ? *self->replay_phase : 0;
  weft_stopwatch *gpu = self->trace->workers[starpu_worker_get_id()].gpu;
  if (gpu && !self->label.communicates) weft_stopwatch_prepare(gpu, replay_phase, self->light);
  weft_fxt_count_task(&self->trace->fxt);
  if (self->label.name) weft_trace_enter(self->trace, self->label, replay_phase);
  (gpu ? self->real->cuda_funcs : self->real->cpu_funcs)[version](buffers, arguments);
  if (self->label.name) weft_trace_leave(self->trace);
  if (gpu && !(self->real->cuda_flags[version] & STARPU_CUDA_ASYNC)) weft_stopwatch_wait();
}

/* `replay_phase` is read at each run, and may be NULL. */
static void watch(weft_trace *trace, struct starpu_task *task, weft_trace_label label, const uint16_t *replay_phase,
                  bool light) {
  stand_in *self = malloc(sizeof *self);
  if (!self) {
    weft_journal_fail(trace->journal, "out of memory");
    return;
  }
  *self = (stand_in){*task->cl, task->cl, trace, label, replay_phase, light, ""};
  /* FxT's files would take other characters for syntax. */
  for (size_t i = 0; task->cl->name && task->cl->name[i] && i < sizeof self->name - 1; i++) {
    const char letter = task->cl->name[i];
    const bool plain = ((letter | 32) >= 'a' && (letter | 32) <= 'z') || (letter >= '0' && letter <= '9');
    self->name[i] = (char)(plain ? letter : '_');
  }
  self->codelet.name = *self->name ? self->name : "unnamed";
  for (int version = 0; version < STARPU_MAXIMPLEMENTATIONS; version++) {
    if (task->cl->cpu_funcs[version]) self->codelet.cpu_funcs[version] = run_watched;
    if (task->cl->cuda_funcs[version]) self->codelet.cuda_funcs[version] = run_watched;
  }
  task->cl = &self->codelet;
  task->epilogue_callback_arg = self; /* StarPU frees it with the task */
  task->epilogue_callback_arg_free = 1;
}

void weft_trace_watch_task(weft_trace *trace, struct starpu_task *task, const weft_task *description) {
  watch(trace, task, weft_trace_label_now(trace, description), NULL, false);
}

static bool is_light(const weft_node *node) {
  bool light = true;
  for (weft_step *const *step = node->steps; step < node->steps + node->step_count; step++)
    light &=
        (*step)->child ? is_light((*step)->child->nodes) : (*step)->task.codelet && (*step)->task.work < LIGHT_WORK;
  return light;
}

void weft_trace_watch_node(weft_trace *trace, weft_node *node) {
  const weft_trace_label label = node->kind == WEFT_NODE_CHAIN ? (weft_trace_label){0} : node->steps[0]->label;
  for (int i = 0; i < WEFT_COUNT(node->task.tasks); i++)
    watch(trace, node->task.tasks[i], label, &node->graph->phase, is_light(node));
}

/* The clock is read under the lock, so that the lane is in order. */
void weft_trace_message(weft_trace *trace, bool done, const char *purpose, bool sends, int peer, int tag,
                        size_t bytes) {
  const int begin = sends ? WEFT_EVENT_SEND_BEGIN : WEFT_EVENT_RECEIVE_BEGIN;
  weft_trace_record record = {.kind = (uint16_t)(begin + done),
                              .amount = (int64_t)bytes,
                              .peer = peer,
                              .tag = tag,
                              .name = weft_journal_name(trace->journal, purpose)};
  pthread_mutex_lock(&trace->message_mutex);
  record.time = weft_trace_now();
  weft_lane_append(trace->messages, record);
  pthread_mutex_unlock(&trace->message_mutex);
}

static void note_phase(weft_trace *trace, weft_event_kind kind) {
  trace->context->turns.last = NULL; /* replays that share a turn share a phase */
  weft_lane_append(
      trace->application,
      (weft_trace_record){.kind = (uint16_t)kind, .time = weft_trace_now(), .name = trace->phases[trace->depth].name});
}

void weft_phase_begin(weft_context *context, const char *name) {
  weft_trace *trace = context ? context->trace : NULL;
  if (!trace) return;
  if (trace->depth < WEFT_TRACE_MAX_DEPTH) {
    trace->phases[trace->depth] = (weft_open_phase){weft_journal_name(trace->journal, name), context->recording};
    note_phase(trace, WEFT_EVENT_PHASE_BEGIN);
  }
  trace->depth++;
}

void weft_phase_end(weft_context *context) {
  weft_trace *trace = context ? context->trace : NULL;
  if (trace && trace->depth > 0 && --trace->depth < WEFT_TRACE_MAX_DEPTH) note_phase(trace, WEFT_EVENT_PHASE_END);
}
