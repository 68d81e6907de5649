/* Set-up work on the host, spread over the rank's CPU workers. */
#ifndef WEFT_RUNTIME_PARALLEL_H
#define WEFT_RUNTIME_PARALLEL_H

#include <weft/context.h>

/* May allocate, buffers too, but neither submits, waits nor calls MPI. A pool serves one thread at a time. A loop
 * within it runs on its thread alone. */
typedef weft_status weft_parallel_work(void *data, int index);

/* Calls `work` for each index below `count`, on the caller and on the workers that are free, and returns when all are
 * done. Of several failures it returns that of the lowest index, with its message. Not collective. */
weft_status weft_parallel(weft_context *context, int count, weft_parallel_work *work, void *data);

/* The same for the items below `count`, in runs: run k has `grain` of them, or the rest, from k `grain` on. */
typedef weft_status weft_run_work(void *data, int64_t first, int64_t end);
weft_status weft_parallel_runs(weft_context *context, int64_t count, int64_t grain, weft_run_work *work, void *data);

/* weft_parallel() for work that has parallel loops of its own. Those get the workers if the indices are few. */
weft_status weft_parallel_outer(weft_context *context, int count, weft_parallel_work *work, void *data);

/* How many calls of a loop that began here could run at once. No result may depend on it. */
int weft_parallel_width(void);

#endif
