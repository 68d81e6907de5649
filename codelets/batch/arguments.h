/* The arguments and buffers of every codelet that works on a job's cells. */
#ifndef WEFT_BATCH_ARGUMENTS_H
#define WEFT_BATCH_ARGUMENTS_H

#include "codelets/common/codelet.h"
#include "codelets/lanes/job.h"

/* Cell i's numbers start at double `offset + i * stride` of a buffer. A stride of 0 means that there are none. */
typedef struct {
  int32_t buffer, offset, stride;
} weft_rows_place;

enum { WEFT_JOB_TABLES, WEFT_JOB_WORK }; /* the first two buffers */

typedef struct {
  weft_job_settings settings;
  int32_t order; /* its buffer, or 0 for none */
  weft_rows_place states, outcomes, time_steps, forcing;
  weft_rows_place records; /* of a batch that is gathered or scattered */
  int32_t block, forcing_block;
  double work;                      /* that is expected, in operations */
  void (*cpu)(const weft_job *job); /* an application's kernels */
  void (*cuda)(const weft_job *job);
  double *started, *finished; /* where a task notes the time, if at all; the latter only on a CPU */
  weft_table_head head;
} weft_job_arguments;

/* A batch holds a record for each cell: these, then the state, then any forcing. */
enum { WEFT_RECORD_OUTCOME, WEFT_RECORD_TIME_STEP, WEFT_RECORD_STATE };

static inline weft_rows weft_rows_of(void *buffers[], weft_rows_place place) {
  const weft_rows rows = {place.stride ? (double *)weft_data(buffers, place.buffer) + place.offset : NULL,
                          (size_t)place.stride};
  return rows;
}

static inline void weft_note_time(double *place) {
  if (place) *place = 1e-6 * starpu_timing_now();
}

static inline weft_job weft_job_of(void *buffers[], const void *arguments, void *stream) {
  const weft_job_arguments *a = (const weft_job_arguments *)arguments;
  weft_note_time(a->started);
  const weft_job job = {a->settings,
                        a->order ? (const int32_t *)weft_data(buffers, a->order) : NULL,
                        weft_rows_of(buffers, a->states),
                        weft_rows_of(buffers, a->outcomes),
                        weft_rows_of(buffers, a->time_steps),
                        weft_rows_of(buffers, a->forcing),
                        weft_data(buffers, WEFT_JOB_TABLES),
                        (double *)weft_data(buffers, WEFT_JOB_WORK),
                        stream,
                        a->head};
  return job;
}

/* A performance model that keeps the times of jobs by their expected work, to a factor of two. */
WEFT_C_LINKAGE uint32_t weft_job_footprint(struct starpu_task *task);
#define WEFT_JOB_MODEL(name)                                                                                           \
  { .type = STARPU_HISTORY_BASED, .symbol = (name), .footprint = weft_job_footprint }

#endif
