/* Memory that stays where the application put it. */
#ifndef WEFT_RUNTIME_RESIDENT_H
#define WEFT_RUNTIME_RESIDENT_H

#include "lib/runtime/submit.h"

/* CPU worker number `index`, counted round. Fails if the rank has none. */
weft_status weft_cpu_worker(int index, int *worker);

/* A worker that can use `memory` as its own: that GPU's, or else CPU worker number `index`. */
weft_status weft_worker_beside(const void *memory, int index, int *worker);

static inline bool weft_worker_is_gpu(int worker) { return starpu_worker_get_type(worker) == STARPU_CUDA_WORKER; }

/* Makes later tasks on `buffers` wait for the work that is now in a CUDA stream of the worker's GPU. `*event` starts as
 * NULL, serves again once those buffers have been acquired, and ends with weft_gpu_forget(). */
weft_status weft_follow_stream(weft_context *context, int worker, void *stream, void **event,
                               const struct starpu_data_descr *buffers, int buffer_count);

/* StarPU's mode for a caller's weft_access, if it is one. */
weft_status weft_access_mode(weft_access access, enum starpu_data_access_mode *mode);

#endif
