/* How a task that fails is heard of. The task stores 1 in a flag that CPUs and GPUs can all reach. Reductions carry the
 * flag to the other ranks, and the next wait asks the watchers what happened. */
#ifndef WEFT_RUNTIME_ALARM_H
#define WEFT_RUNTIME_ALARM_H

#include <weft/context.h>

/* Lies within the object whose tasks may fail. */
typedef struct weft_watcher {
  /* Called with no task in flight. Returns the owner's error, if it has one, and forgets it. Not collective. */
  weft_status (*explain)(void *owner);
  void *owner;
  struct weft_watcher *next;
} weft_watcher;

/* The flag, for a task's arguments. */
volatile int *weft_alarm_flag(weft_context *context);

/* For host code in a task: raises the flag, and keeps this error for the next wait unless an earlier one is kept. */
void weft_alarm_raise(weft_context *context, weft_status status, const char *message);

/* On a GPU's worker: raises the alarm if CUDA has refused to start a kernel, which StarPU does not notice. */
void weft_alarm_check_launches(weft_context *context);

void weft_alarm_watch(weft_context *context, weft_watcher *watcher);

/* Call it once the owner's tasks that may fail are done. An error that nobody has heard of yet is kept for the next
 * wait. */
void weft_alarm_unwatch(weft_context *context, weft_watcher *watcher);

#endif
