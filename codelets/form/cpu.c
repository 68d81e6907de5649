/* Finite element operators on a CPU. */
#include "codelets/form/jobs.h"

#define KERNEL(name) WEFT_JOIN(weft_##name##_, WEFT_ISA)

bool KERNEL(helmholtz)(const weft_cell_job *job);

void WEFT_CPU(form_cells)(void *buffers[], void *arguments) {
  const weft_form_arguments *task = arguments;
  const weft_cell_plan *cells = task->cells;
  char *ghosts = form_buffer(buffers, task, WEFT_FORM_Y_GHOSTS);
  if (ghosts) memset(ghosts, 0, (size_t)cells->ghost_count * task->block * sizeof(double));
  for (const weft_cell_run *run = cells->runs; run < cells->runs + cells->run_count; run++) {
    if (!form_has_phase(task, run->phase)) continue;
    weft_cell_job job;
    form_job(buffers, task, run, &job);
    KERNEL(helmholtz)(&job);
  }
}
