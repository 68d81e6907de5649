/* The bodies of the batch codelets. */
#ifndef WEFT_BATCH_BODY_H
#define WEFT_BATCH_BODY_H

#include "codelets/batch/codelets.h"
#include "codelets/lanes/group.h"

#include <string.h>

typedef struct {
  weft_job job;
  weft_rows records;
  int block, forcing_block;
} batch_move;

static inline batch_move batch_move_of(void *buffers[], const void *arguments) {
  const weft_job_arguments *a = (const weft_job_arguments *)arguments;
  const batch_move move = {weft_job_of(buffers, a, NULL), weft_rows_of(buffers, a->records), a->block,
                           a->forcing_block};
  return move;
}

/* One of `lanes` that share the copy. */
WEFT_INLINE void copy_row(double *to, const double *from, int count, int lane, int lanes) {
  for (int i = lane * WEFT_WIDTH; i < count; i += lanes * WEFT_WIDTH) {
    const int some = count - i < WEFT_WIDTH ? count - i : WEFT_WIDTH;
    weft_store_first(to + i, some, weft_load_first(from + i, some));
  }
}

WEFT_INLINE void gather_cell(const batch_move *move, int k, int lane, int lanes) {
  const weft_job *job = &move->job;
  const int cell = weft_selected(job->settings.selection, job->order, k);
  double *record = weft_row(move->records, k), *state = record + WEFT_RECORD_STATE;
  if (lane == 0) record[WEFT_RECORD_OUTCOME] = 0;
  if (lane == 0) record[WEFT_RECORD_TIME_STEP] = weft_time_step(job, cell);
  copy_row(state, weft_row(job->states, cell), move->block, lane, lanes);
  if (move->forcing_block)
    copy_row(state + move->block, weft_row(job->forcing, cell), move->forcing_block, lane, lanes);
}

WEFT_INLINE void scatter_cell(const batch_move *move, int k, int lane, int lanes) {
  const weft_job *job = &move->job;
  const int cell = weft_selected(job->settings.selection, job->order, k);
  const double *record = weft_row(move->records, k);
  if (lane == 0) *weft_row(job->outcomes, cell) = record[WEFT_RECORD_OUTCOME];
  copy_row(weft_row(job->states, cell), record + WEFT_RECORD_STATE, move->block, lane, lanes);
}

/* A failed cell counts as one step. */
WEFT_INLINE unsigned steps_of(double outcome) { return outcome < 0 ? 1 : (unsigned)outcome; }

/* From the exponent and the two highest bits of the mantissa of one more than the steps. */
WEFT_INLINE int cost_class(double outcome) {
  const double cost = steps_of(outcome) + 1.0;
  uint64_t bits = 0;
  memcpy(&bits, &cost, sizeof bits);
  const int rising = (int)(bits >> 50) - 4 * 1023;
  return rising < WEFT_COST_CLASSES ? WEFT_COST_CLASSES - 1 - rising : 0;
}

/* Once every cell is counted: finds where each class starts, reports a failure, and clears the counts. */
WEFT_INLINE void conclude_tally(weft_tally_arguments arguments, const double *outcomes, const double *states,
                                weft_tally *tally) {
  const weft_histogram empty = {{0}, {0}, 0, 0};
  const weft_histogram *counted = &tally->running;
  for (unsigned c = 0, place = 0; c < WEFT_COST_CLASSES; place += counted->cells[c++]) tally->next_place[c] = place;
  if (counted->failures > 0 && tally->failure.count == 0) {
    const int cell = arguments.count - (int)counted->from_end;
    tally->failure.count = (int32_t)counted->failures;
    tally->failure.cell = cell;
    tally->failure.outcome = (int32_t)outcomes[cell];
    copy_row((double *)(tally + 1), states + (size_t)cell * (size_t)arguments.block, arguments.block, 0, 1);
    *arguments.alarm = 1;
  }
  tally->last = *counted;
  tally->running = empty;
}

#endif
