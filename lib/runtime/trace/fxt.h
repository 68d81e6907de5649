/* StarPU's own trace, through FxT, of a run's first tasks. It shows what Weft's does not: dependencies, data transfers,
 * the scheduler, and tasks that the application gave to StarPU itself. But it costs microseconds a task and cannot see
 * into a replay, so while it records, replays submit their steps as fresh tasks. */
#ifndef WEFT_RUNTIME_TRACE_FXT_H
#define WEFT_RUNTIME_TRACE_FXT_H

#include "lib/runtime/trace/hooks.h"

#include <stdatomic.h>
#include <sys/types.h>

/* Starts as {0}. */
typedef struct {
  bool used;
  atomic_bool recording;
  atomic_long tasks_left;
  atomic_bool stopping;
  int lent; /* a bit for each of StarPU's variables that is set for its start */
} weft_fxt;

/* Marks the end of FxT's trace. The time on this rank's clock follows, in nanoseconds. */
#define WEFT_FXT_MARK "weft_clock_"

/* Decides whether FxT is used, before StarPU starts. Collective. */
weft_status weft_fxt_prepare(weft_trace *trace);

/* Once StarPU has started, or has failed to. */
void weft_fxt_restore_variables(weft_fxt *fxt);

void weft_fxt_start(weft_fxt *fxt);

/* From any thread. */
void weft_fxt_stop(weft_fxt *fxt);

static inline void weft_fxt_count_task(weft_fxt *fxt) {
  if (atomic_load_explicit(&fxt->recording, memory_order_relaxed) && --fxt->tasks_left == 0) weft_fxt_stop(fxt);
}

/* Turns the files that StarPU left in folder/fxt into the viewers'. On one rank, once all have ended their own. */
weft_status weft_fxt_begin_conversion(const char *folder, int rank_count, pid_t *child);
weft_status weft_fxt_end_conversion(const char *folder, pid_t child);

/* Gives those files one clock, and the Paje file the order of time and the messages. */
weft_status weft_fxt_mend(const char *folder);

#endif
