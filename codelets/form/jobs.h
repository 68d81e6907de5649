/* Turns a task into a job for each run of its cells. */
#ifndef WEFT_FORM_JOBS_H
#define WEFT_FORM_JOBS_H

#include "codelets/form/codelets.h"

#include <string.h>

static inline char *form_buffer(void *buffers[], const weft_form_arguments *task, weft_form_buffer which) {
  return task->buffers[which] < 0 ? NULL : (char *)weft_data(buffers, task->buffers[which]);
}

static inline bool form_has_phase(const weft_form_arguments *task, weft_phase phase) {
  return task->first_phase <= phase && phase <= task->last_phase;
}

static inline void form_job(void *buffers[], const weft_form_arguments *task, const weft_cell_run *run,
                            weft_cell_job *job) {
  const weft_cell_plan *cells = task->cells;
  const char *data = form_buffer(buffers, task, WEFT_FORM_CELLS), *added = form_buffer(buffers, task, WEFT_FORM_DATA);
  const size_t slot = (size_t)run->first_slot;
  job->dimension = cells->dimension;
  job->nodes = cells->nodes;
  job->count = run->count;
  job->kind = run->kind;
  job->indices = (const uint32_t *)(data + cells->indices) + slot * weft_power(cells->nodes, cells->dimension);
  job->maps = (const double *)(data + run->maps);
  job->coefficients =
      (const double *)(added + task->arrays->coefficients) +
      slot * task->form->coefficient_count * weft_power(task->form->rules[run->kind].points, cells->dimension);
  job->hanging = run->hanging ? (const int32_t *)(data + cells->hanging) + slot : NULL;
  job->fixed = task->arrays->has_fixed ? (const int32_t *)(added + task->arrays->fixed) + slot : NULL;
  job->components = task->form->components;
  job->coefficient_count = task->form->coefficient_count;
  job->single = task->single;
  job->block = task->block;
  job->diagonal = task->diagonal;
  job->border = run->phase == WEFT_BORDER;
  job->owned_count = cells->owned_count;
  job->x = form_buffer(buffers, task, WEFT_FORM_X);
  job->x_ghosts = form_buffer(buffers, task, WEFT_FORM_X_GHOSTS);
  job->y = form_buffer(buffers, task, WEFT_FORM_Y);
  job->y_ghosts = form_buffer(buffers, task, WEFT_FORM_Y_GHOSTS);
  job->touched = (const int32_t *)(data + cells->touched) + slot / cells->group;
  job->spill = form_buffer(buffers, task, WEFT_FORM_SPILL);
  job->extra_nodes = (const int32_t *)(data + cells->extra_nodes);
  memcpy(job->planes, cells->planes, sizeof job->planes);
  job->rule = task->form->rules[run->kind];
}

/* On a GPU, after the task's jobs: adds up what several cells wrote for one node. */
WEFT_C_LINKAGE void weft_form_sum_spill(void *buffers[], const weft_form_arguments *task);

#endif
