/* Checks on an application's codelet. */
#include "lib/runtime/foreign.h"

#include "lib/runtime/task.h"

bool weft_foreign_runs_on(const struct starpu_codelet *codelet, enum starpu_worker_archtype type) {
  const bool gpu = type == STARPU_CUDA_WORKER;
  return (gpu ? codelet->cuda_funcs[0] : codelet->cpu_funcs[0]) && starpu_worker_get_count_by_type(type) > 0 &&
         (!codelet->where || (codelet->where & (gpu ? STARPU_CUDA : STARPU_CPU)));
}

weft_status weft_foreign_check(const weft_task *task) {
  const struct starpu_codelet *codelet = task->foreign;
  const char *name = weft_task_name(task);
  WEFT_CHECK(task->worker == WEFT_ANY_WORKER
                 ? weft_foreign_runs_on(codelet, STARPU_CPU_WORKER) || weft_foreign_runs_on(codelet, STARPU_CUDA_WORKER)
                 : weft_foreign_runs_on(codelet, starpu_worker_get_type(task->worker)),
             WEFT_ERROR_UNSUPPORTED, "the codelet %s has no function for a worker of this rank that can use its data",
             name);
  if (codelet->nbuffers == STARPU_VARIABLE_NBUFFERS) return WEFT_OK;
  /* StarPU would go by the codelet's own modes, and a graph by the task's. */
  WEFT_CHECK(codelet->nbuffers == task->buffer_count, WEFT_ERROR_ARGUMENT,
             "the codelet %s takes %d buffers, but is given %d", name, codelet->nbuffers, task->buffer_count);
  WEFT_CHECK(codelet->dyn_modes || codelet->nbuffers <= STARPU_NMAXBUFS, WEFT_ERROR_ARGUMENT,
             "the codelet %s has over %d buffers, and needs `dyn_modes`", name, STARPU_NMAXBUFS);
  for (int i = 0; i < task->buffer_count; i++)
    WEFT_CHECK((codelet->dyn_modes ? codelet->dyn_modes : codelet->modes)[i] == task->buffers[i].mode,
               WEFT_ERROR_ARGUMENT, "buffer %d of the codelet %s has another mode than it is given", i, name);
  return WEFT_OK;
}
