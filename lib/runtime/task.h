/* StarPU tasks, made from Weft's descriptions of them. */
#ifndef WEFT_RUNTIME_TASK_H
#define WEFT_RUNTIME_TASK_H

#include "lib/runtime/submit.h"

/* A task that owns copies of the arguments and of the list of buffers, and wakes its worker when it is ready. */
weft_status weft_task_make(const weft_task *description, struct starpu_task **task);

#endif
