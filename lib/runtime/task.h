/* StarPU tasks, made from Weft's descriptions of them. */
#ifndef WEFT_RUNTIME_TASK_H
#define WEFT_RUNTIME_TASK_H

#include "lib/runtime/submit.h"

/* A task that owns copies of the arguments and of the list of buffers, and wakes its worker when it is ready. */
weft_status weft_task_make(const weft_task *description, struct starpu_task **task);

/* For a task that was never submitted, or is over and was not to be destroyed by StarPU. Takes NULL. */
void weft_task_discard(struct starpu_task *task);

/* A task that is submitted again and again, without dependencies. It may be resubmitted from its own callback, when
 * StarPU is not yet done with it, so two take turns. Starts as {0}. */
typedef struct {
  struct starpu_task *tasks[2];
  unsigned long submissions;
  weft_priority priority; /* of the next submission */
} weft_reusable_task;

/* `finished` is optional. Destroy the task even if this fails. */
weft_status weft_reusable_task_make(const weft_task *description, void (*finished)(void *), void *argument,
                                    weft_reusable_task *task);

/* From any thread. False if the codelet refuses every worker that it may run on. */
bool weft_reusable_task_submit(weft_reusable_task *task);

/* Waits until StarPU is done with the task, and leaves it {0}. */
void weft_reusable_task_destroy(weft_reusable_task *task);

struct starpu_codelet *weft_task_codelet(const weft_task *description);
const char *weft_task_name(const weft_task *description);
struct starpu_data_descr weft_task_access(const struct starpu_task *task, int index);

#endif
