/* A context's thread that reports stalls and, if asked, advances messages. */
#include "lib/runtime/monitor.h"

#include "lib/runtime/context.h"
#include "lib/runtime/pending.h"
#include "lib/runtime/workers.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

/* In one write, so that ranks do not mix their lines. */
static void report(weft_context *context) {
  char *text = NULL;
  size_t size = 0;
  FILE *out = open_memstream(&text, &size);
  if (!out) return;
  const long unfinished = atomic_load(&context->backlog.unfinished);
  (void)fprintf(out, "weft: rank %d has %s\n", context->rank,
                unfinished ? "unfinished tasks" : "no unfinished task: the application has submitted nothing more");
  if (weft_pending_describe(out) == 0 && unfinished)
    (void)fprintf(out, "rank %d: no task waits for a message; they run, or wait for a vector that is acquired\n",
                  context->rank);
  if (fclose(out) == 0) (void)fputs(text, stderr);
  free(text);
}

static bool any_pending(void) {
  bool any = false;
  for (int worker = 0; worker < (int)starpu_worker_get_count(); worker++) any |= weft_pending_any(worker);
  return any;
}

/* Returns how long to sleep next. Each waking takes some microseconds from a worker, so it is rare until it helps. A
 * message needs quick answers as it starts; later the network's buffers keep it going. */
static double advance(double slept, unsigned *seen) {
  static const double SHORTEST = 250e-6, UNDER_WAY = 1e-3, LONGEST = 2e-3;
  bool helped = false;
  for (int worker = 0; worker < (int)starpu_worker_get_count(); worker++)
    helped |= weft_pending_poll_if_neglected(worker, 0.9 * fmin(slept, UNDER_WAY));
  const unsigned before = *seen;
  if (helped) *seen = weft_pending_activity();
  return *seen != before || slept < SHORTEST ? SHORTEST : fmin(slept * 1.25, helped ? UNDER_WAY : LONGEST);
}

/* Sleeps for `seconds`, or without end for 0. */
static bool await_request(weft_monitor *monitor, double seconds) {
  if (seconds == 0) return sem_wait(&monitor->requests) == 0;
  struct timespec deadline;
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_nsec += (long)(seconds * 1e9);
  deadline.tv_sec += deadline.tv_nsec / 1000000000;
  deadline.tv_nsec %= 1000000000;
  return sem_timedwait(&monitor->requests, &deadline) == 0;
}

static void *watch(void *argument) {
  weft_context *context = argument;
  weft_monitor *monitor = &context->monitor;
  unsigned activity = 0, helped = 0;
  double moved = weft_clock();
  double looked = moved;
  bool reported = false;
  for (double nap = monitor->stall_seconds ? 0.25 : 0;;) {
    if (monitor->advances) nap = advance(nap, &helped);
    if (monitor->stall_seconds && weft_clock() - looked > 0.2) {
      looked = weft_clock();
      const unsigned before = activity;
      activity = weft_pending_activity();
      if (!any_pending() || activity != before) {
        moved = looked;
        reported = false;
      } else if (!reported && looked - moved >= monitor->stall_seconds) {
        report(context);
        reported = true;
      }
    }
    if (!await_request(monitor, nap)) continue;
    if (monitor->stopping) return NULL;
    report(context);
  }
}

weft_status weft_monitor_start(weft_context *context, const weft_options *options) {
  weft_monitor *monitor = &context->monitor;
  monitor->stall_seconds = options->stall_seconds;
  int on_node = 0;
  MPI_Comm_size(context->node_comm, &on_node);
  monitor->advances =
      options->progress_thread == WEFT_AUTO ? on_node < context->rank_count : options->progress_thread == WEFT_ON;
  sem_init(&monitor->requests, 0, 0);
  monitor->started = pthread_create(&monitor->thread, NULL, watch, context) == 0;
  WEFT_CHECK(monitor->started, WEFT_ERROR_RUNTIME, "cannot start a thread");
  return WEFT_OK;
}

void weft_monitor_stop(weft_monitor *monitor) {
  if (!monitor->started) return;
  monitor->stopping = true;
  sem_post(&monitor->requests);
  pthread_join(monitor->thread, NULL);
  sem_destroy(&monitor->requests);
}

void weft_report_stall(weft_context *context) {
  if (context) sem_post(&context->monitor.requests);
}
