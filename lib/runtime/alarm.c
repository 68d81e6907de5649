/* Waiting for tasks, and hearing of those that failed. */
#include "lib/runtime/alarm.h"

#include "lib/runtime/context.h"
#include "lib/runtime/gpu.h"
#include "lib/runtime/graph.h"
#include "lib/runtime/resident.h"

#include <pthread.h>
#include <stdio.h>

volatile int *weft_alarm_flag(weft_context *context) { return context->alarm.host; }

void weft_alarm_watch(weft_context *context, weft_watcher *watcher) {
  watcher->next = context->watchers;
  context->watchers = watcher;
}

void weft_alarm_raise(weft_context *context, weft_status status, const char *message) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&mutex);
  if (context->kept_status == WEFT_OK) {
    context->kept_status = status;
    (void)snprintf(context->kept_message, sizeof context->kept_message, "%s", message);
  }
  *weft_alarm_flag(context) = 1;
  pthread_mutex_unlock(&mutex);
}

void weft_alarm_check_launches(weft_context *context) {
  const int worker = starpu_worker_get_id();
  const weft_status status = worker >= 0 && weft_worker_is_gpu(worker) ? weft_gpu_check_launches() : WEFT_OK;
  if (status != WEFT_OK) weft_alarm_raise(context, status, weft_error_message());
}

/* Leaves the calling thread's message as it was. */
static void ask(weft_context *context, weft_watcher *watcher) {
  char before[WEFT_MESSAGE_SIZE];
  (void)snprintf(before, sizeof before, "%s", weft_error_message());
  const weft_status status = watcher->explain(watcher->owner);
  if (status != WEFT_OK) weft_alarm_raise(context, status, weft_error_message());
  weft_error_set("%s", before);
}

void weft_alarm_unwatch(weft_context *context, weft_watcher *watcher) {
  for (weft_watcher **link = &context->watchers; *link; link = &(*link)->next) {
    if (*link != watcher) continue;
    if (*weft_alarm_flag(context)) ask(context, watcher);
    *link = watcher->next;
    return;
  }
}

weft_status weft_wait(weft_context *context) {
  WEFT_REQUIRE(context);
  WEFT_TRY(weft_graph_check_may_wait(context));
  weft_backlog_drain(&context->backlog);
  if (*weft_alarm_flag(context)) {
    for (weft_watcher *watcher = context->watchers; watcher; watcher = watcher->next) ask(context, watcher);
    *weft_alarm_flag(context) = 0;
  }
  const weft_status status = context->kept_status;
  context->kept_status = WEFT_OK;
  if (status != WEFT_OK) weft_error_set("%s", context->kept_message);
  return weft_agree(context, status);
}
