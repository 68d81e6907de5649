/* Checks on an application's codelet, for what StarPU would abort on or get wrong. */
#ifndef WEFT_RUNTIME_FOREIGN_H
#define WEFT_RUNTIME_FOREIGN_H

#include "lib/runtime/submit.h"

bool weft_foreign_runs_on(const struct starpu_codelet *codelet, enum starpu_worker_archtype type);

/* Fails unless a worker can run the task and the codelet's modes are the task's. */
weft_status weft_foreign_check(const weft_task *task);

#endif
