/* Times the steps on a GPU's stream. A kernel of one thread between them notes the GPU's clock in device memory, which
 * works the same within a CUDA graph. The notes are fetched in bulk. Calls are for the worker's thread. */
#ifndef WEFT_RUNTIME_TRACE_STOPWATCH_H
#define WEFT_RUNTIME_TRACE_STOPWATCH_H

#include "lib/runtime/trace/hooks.h"
#include "lib/runtime/trace/journal.h"

typedef struct weft_stopwatch weft_stopwatch;

/* These two are for any thread. The steps go to `lane`. */
weft_status weft_stopwatch_create(weft_lane *lane, weft_stopwatch **stopwatch);
void weft_stopwatch_destroy(weft_stopwatch *stopwatch);

void weft_stopwatch_start(weft_stopwatch *stopwatch);
void weft_stopwatch_stop(weft_stopwatch *stopwatch);

/* Before each task, outside any capture. It is `light` if no step can fill the GPU for long. */
void weft_stopwatch_prepare(weft_stopwatch *stopwatch, uint16_t replay_phase, bool light);

/* Ends the step before, and begins one unless the name is 0. */
void weft_stopwatch_mark(weft_stopwatch *stopwatch, weft_trace_label label);

/* Waits for the stream. */
void weft_stopwatch_wait(void);

#endif
