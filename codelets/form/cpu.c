/* Finite element operators on a CPU. */
#include "codelets/form/rows.h"

enum { ISA_baseline = WEFT_ISA_BASELINE, ISA_avx2 = WEFT_ISA_AVX2, ISA_avx512 = WEFT_ISA_AVX512 };

void WEFT_CPU(form_cells)(void *buffers[], void *arguments) {
  const weft_form_arguments *task = arguments;
  const weft_cell_plan *cells = task->cells;
  char *ghosts = form_buffer(buffers, task, WEFT_FORM_Y_GHOSTS);
  if (ghosts)
    memset(ghosts, 0, (size_t)cells->ghost_count * task->block * (task->single ? sizeof(float) : sizeof(double)));
  for (const weft_cell_run *run = cells->runs; run < cells->runs + cells->run_count; run++) {
    if (!form_has_phase(task, run->phase)) continue;
    weft_cell_job job;
    form_job(buffers, task, run, &job);
    task->form->kernels.cpu[WEFT_JOIN(ISA_, WEFT_ISA)](&job);
  }
  const form_rows rows = form_rows_of(buffers, task);
  for (int row = 0; row < rows.count; row++)
    for (int column = 0; column < rows.block; column++) form_apply_row(&rows, row, column);
}

void WEFT_CPU(form_clear)(void *buffers[], void *arguments) {
  const weft_form_clear_arguments *task = arguments;
  for (int row = 0; row < task->count; row++) form_clear_row(*task, weft_data(buffers, 0), row, weft_data(buffers, 1));
}
