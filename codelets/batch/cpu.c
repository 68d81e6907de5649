/* Batches on a CPU. */
#include "codelets/batch/body.h"

void WEFT_CPU(batch_gather)(void *buffers[], void *arguments) {
  const batch_move move = batch_move_of(buffers, arguments);
  for (int k = 0; k < move.job.settings.selection.count; k++) gather_cell(&move, k, 0, 1);
}

void WEFT_CPU(batch_scatter)(void *buffers[], void *arguments) {
  const batch_move move = batch_move_of(buffers, arguments);
  for (int k = 0; k < move.job.settings.selection.count; k++) scatter_cell(&move, k, 0, 1);
}

void WEFT_CPU(batch_tally)(void *buffers[], void *arguments) {
  const weft_tally_arguments a = *(const weft_tally_arguments *)arguments;
  const double *outcomes = weft_data(buffers, 0);
  int32_t *order = weft_data(buffers, 2);
  weft_tally *tally = weft_data(buffers, 3);
  weft_histogram *counted = &tally->running;
  for (int cell = 0; cell < a.count; cell++) {
    const int class = cost_class(outcomes[cell]);
    counted->cells[class]++;
    counted->steps[class] += steps_of(outcomes[cell]);
    if (outcomes[cell] < 0 && counted->failures++ == 0) counted->from_end = (unsigned)(a.count - cell);
  }
  conclude_tally(a, outcomes, weft_data(buffers, 1), tally);
  for (int cell = 0; cell < a.count; cell++) order[tally->next_place[cost_class(outcomes[cell])]++] = cell;
}

void WEFT_CPU(problem_advance)(void *buffers[], void *arguments) {
  const weft_job job = weft_job_of(buffers, arguments, NULL);
  const weft_job_arguments *a = arguments;
  a->cpu(&job);
  weft_note_time(a->finished);
}
