/* Runners: each CPU worker has a task that runs one ready job after another, for some tens of nanoseconds each, and
 * ends when none comes. StarPU does not see the jobs' data, so this serves only where all data is in one memory. */
#ifndef WEFT_RUNTIME_RUNNER_H
#define WEFT_RUNTIME_RUNNER_H

#include <weft/base.h>

/* Lies within its owner, which sets the first two fields. */
typedef struct weft_job {
  void (*run)(struct weft_job *job);
  long urgency; /* the highest runs first */
  struct weft_job *next;
} weft_job;

/* Once StarPU runs. Stop them even if this fails. */
weft_status weft_runners_start(void);

/* From any thread. Allocates nothing. */
void weft_runner_post(int worker, weft_job *job);

/* While `change` sums to more than 0, a runner without a job waits a little for one. */
void weft_runners_expect(int change);

/* Once no job is left. */
void weft_runners_stop(void);

#endif
