/* Set-up work on the host, spread over the rank's CPU workers. */
#ifndef WEFT_RUNTIME_PARALLEL_H
#define WEFT_RUNTIME_PARALLEL_H

#include <weft/context.h>

/* May allocate, but neither submits, waits nor calls MPI. A pool serves one thread at a time. */
typedef weft_status weft_parallel_work(void *data, int index);

/* Calls `work` for each index below `count`, on the caller and on the workers that are free, and returns when all are
 * done. Of several failures it returns that of the lowest index, with its message. Not collective. */
weft_status weft_parallel(weft_context *context, int count, weft_parallel_work *work, void *data);

/* How many calls may run at once. No result may depend on it. */
int weft_parallel_width(void);

#endif
