/* Submits the tasks of one advance: gathers, messages, solves, scatters and tallies. */
#include "lib/cell/cells.h"

#include "lib/linalg/vector.h"
#include "lib/runtime/context.h"
#include "lib/runtime/graph.h"
#include "lib/runtime/submit.h"

#include <math.h>

/* A task on a job, while its buffers are listed. */
typedef struct {
  weft_job_arguments arguments;
  struct starpu_data_descr buffers[9];
  int count;
} job_task;

typedef struct {
  weft_cells *cells;
  const weft_cell_step *step;
  weft_vector *states;
} advance;

static int32_t add_buffer(job_task *task, starpu_data_handle_t handle, enum starpu_data_access_mode mode) {
  task->buffers[task->count] = (struct starpu_data_descr){handle, mode};
  return task->count++;
}

static weft_rows_place add_vector(job_task *task, weft_vector *vector, int part, enum starpu_data_access_mode mode) {
  if (!vector) return (weft_rows_place){0};
  return (weft_rows_place){add_buffer(task, weft_vector_owned(vector, part), mode), 0, weft_vector_block(vector)};
}

/* A task that only moves cells has no work space, and lists the tables again in its place. */
static job_task start_task(const weft_cells *cells, const weft_buffer *work, weft_selection selection, double steps) {
  job_task task = {.arguments = cells->problem.arguments};
  task.arguments.settings.selection = selection;
  task.arguments.work = steps * cells->problem.step_work;
  add_buffer(&task, cells->tables.handle, STARPU_R);
  add_buffer(&task, work ? work->handle : cells->tables.handle, work ? STARPU_W : STARPU_R);
  return task;
}

static weft_status submit(const weft_cells *cells, weft_codelet *codelet, int worker, weft_priority priority,
                          const job_task *task, double work) {
  return weft_submit(cells->context, &(weft_task){.codelet = codelet,
                                                  .worker = worker,
                                                  .priority = priority,
                                                  .arguments = &task->arguments,
                                                  .arguments_size = sizeof task->arguments,
                                                  .buffers = task->buffers,
                                                  .buffer_count = task->count,
                                                  .work = work});
}

/* Points the task at the cells where they lie, to read them, to write them, or both. */
static void add_part(const advance *a, int index, bool reads, bool writes, job_task *task) {
  const weft_cell_part *part = &a->cells->parts[index];
  weft_job_arguments *arguments = &task->arguments;
  arguments->settings.dt = a->step->dt;
  arguments->order = add_buffer(task, part->order.handle, STARPU_R);
  arguments->states = add_vector(task, a->states, index, writes ? STARPU_RW : STARPU_R);
  if (writes) arguments->outcomes = (weft_rows_place){add_buffer(task, part->outcomes.handle, STARPU_RW), 0, 1};
  if (reads) arguments->time_steps = add_vector(task, a->step->time_steps, index, STARPU_R);
  if (reads) arguments->forcing = add_vector(task, a->step->forcing, index, STARPU_R);
}

/* The first task of a part notes when its advance starts. */
static void time_first(const advance *a, const weft_batch *batch, job_task *task) {
  const weft_batch *first = a->cells->arrangement.batches;
  while (first->place.part != batch->place.part) first++;
  if (first == batch) task->arguments.started = &a->cells->parts[batch->place.part].help.started;
}

static weft_status move(const advance *a, const weft_batch *batch, bool out) {
  const weft_batch_place *place = &batch->place;
  const int size = weft_cells_record_size(a->cells);
  job_task task = start_task(a->cells, NULL, place->selection, 0);
  add_part(a, place->part, out, !out, &task);
  if (out) time_first(a, batch, &task);
  task.arguments.records =
      (weft_rows_place){add_buffer(&task, batch->records.handle, out ? STARPU_W : STARPU_R), 0, size};
  return submit(a->cells, out ? &weft_batch_gather_codelet : &weft_batch_scatter_codelet,
                weft_home(a->cells->context, place->part), WEFT_PRIORITY_MESSAGE, &task,
                16.0 * size * place->selection.count);
}

/* Messages advance only between tasks, so no solve starts before those that carry batches are done. */
static void add_gate(const weft_cells *cells, job_task *task) {
  if (cells->arrangement.batches[0].place.peer != WEFT_NO_PEER) add_buffer(task, cells->gate.handle, STARPU_R);
}

static weft_status solve_in_place(const advance *a, const weft_batch *batch) {
  const weft_cells *cells = a->cells;
  const int part = batch->place.part;
  job_task task = start_task(cells, &cells->parts[part].work, batch->place.selection, batch->steps);
  add_part(a, part, true, true, &task);
  time_first(a, batch, &task);
  add_gate(cells, &task);
  return submit(cells, cells->problem.codelet, batch->place.worker, WEFT_PRIORITY_INTERIOR, &task, task.arguments.work);
}

static weft_status solve_records(const weft_cells *cells, weft_batch *batch) {
  const int count = batch->place.selection.count, size = weft_cells_record_size(cells);
  const bool imported = batch->place.part == WEFT_IMPORTED;
  job_task task = start_task(cells, &batch->work, (weft_selection){0, count, count, count}, batch->steps);
  weft_job_arguments *arguments = &task.arguments;
  const int32_t records = add_buffer(&task, batch->records.handle, STARPU_RW);
  arguments->outcomes = (weft_rows_place){records, WEFT_RECORD_OUTCOME, size};
  arguments->time_steps = (weft_rows_place){records, WEFT_RECORD_TIME_STEP, size};
  arguments->states = (weft_rows_place){records, WEFT_RECORD_STATE, size};
  if (arguments->forcing_block)
    arguments->forcing = (weft_rows_place){records, WEFT_RECORD_STATE + arguments->block, size};
  add_gate(cells, &task);
  arguments->finished = &batch->finished;
  return submit(cells, cells->problem.codelet, batch->place.worker,
                imported ? WEFT_PRIORITY_BORDER : WEFT_PRIORITY_INTERIOR, &task, arguments->work);
}

static weft_status transfer(const weft_cells *cells, const weft_batch *batch, bool back) {
  const int part = batch->place.part == WEFT_IMPORTED ? batch->place.tag : batch->place.part;
  return weft_transfer_submit(back ? batch->back : batch->there,
                              (weft_transfer_use){.worker = weft_home(cells->context, part),
                                                  .data = batch->records.handle,
                                                  .item_bytes = (size_t)weft_cells_record_size(cells) * sizeof(double),
                                                  .order = back ? NULL : cells->gate.handle});
}

static weft_status tally(const advance *a, int index) {
  const weft_cells *cells = a->cells;
  weft_cell_part *part = &cells->parts[index];
  const weft_tally_arguments arguments = {part->count, cells->problem.arguments.block, weft_alarm_flag(cells->context),
                                          &part->help.finished};
  const struct starpu_data_descr buffers[] = {{part->outcomes.handle, STARPU_R},
                                              {weft_vector_owned(a->states, index), STARPU_R},
                                              {part->order.handle, STARPU_W},
                                              {part->tally.handle, STARPU_RW}};
  return weft_submit(cells->context, &(weft_task){.codelet = &weft_batch_tally_codelet,
                                                  .worker = weft_home(cells->context, index),
                                                  .arguments = &arguments,
                                                  .arguments_size = sizeof arguments,
                                                  .buffers = buffers,
                                                  .buffer_count = WEFT_COUNT(buffers),
                                                  .work = 32.0 * part->count});
}

typedef enum { GATHER, SEND, SOLVE_IN_PLACE, SOLVE_RECORDS, RETURN, SCATTER, PHASES } phase;

static weft_status submit_batch(const advance *a, weft_batch *batch, phase which) {
  const weft_batch_place *place = &batch->place;
  const bool travels = place->peer != WEFT_NO_PEER, imported = place->part == WEFT_IMPORTED;
  if (place->in_place) return which == SOLVE_IN_PLACE ? solve_in_place(a, batch) : WEFT_OK;
  if ((which == GATHER || which == SCATTER) && !imported) return move(a, batch, which == GATHER);
  if ((which == SEND || which == RETURN) && travels) return transfer(a->cells, batch, which == RETURN);
  return which == SOLVE_RECORDS && (imported || !travels) ? solve_records(a->cells, batch) : WEFT_OK;
}

static weft_status check_step(const weft_cells *cells, const char *call, const weft_cell_step *step,
                              const weft_vector *states) {
  const int forcing_block = cells->problem.arguments.forcing_block;
  WEFT_CHECK(step, WEFT_ERROR_ARGUMENT, "%s: `step` is NULL", call);
  WEFT_TRY(weft_cells_check(cells, call, "states", states, cells->problem.arguments.block));
  WEFT_CHECK(step->dt >= 0 && isfinite(step->dt), WEFT_ERROR_ARGUMENT, "%s: the time step is %g", call, step->dt);
  WEFT_CHECK(!step->time_steps || step->dt == 0, WEFT_ERROR_ARGUMENT, "%s: give `dt` or `time_steps`, not both", call);
  if (step->time_steps) WEFT_TRY(weft_cells_check(cells, call, "time_steps", step->time_steps, 1));
  WEFT_CHECK(!step->forcing || forcing_block, WEFT_ERROR_ARGUMENT, "%s: forcing needs the option `forced`", call);
  if (forcing_block) WEFT_TRY(weft_cells_check(cells, call, "forcing", step->forcing, forcing_block));
  WEFT_CHECK(step->forcing != states && step->time_steps != states, WEFT_ERROR_ARGUMENT,
             "%s: the states need a vector of their own", call);
  return WEFT_OK;
}

/* After 1, 2, 4, 8 and then every 16 advances. */
static bool time_to_balance(const weft_cells *cells) {
  const int64_t done = cells->advances;
  const bool alone = cells->context->rank_count == 1 && starpu_worker_get_count() == 1;
  return !alone && !cells->recorded && cells->counted && (done % 16 == 0 || (done & (done - 1)) == 0);
}

weft_status weft_cells_advance(weft_cells *cells, const char *call, const weft_cell_step *step, weft_vector *states) {
  WEFT_TRY(check_step(cells, call, step, states));
  cells->recorded |= cells->context->recording != NULL;
  WEFT_TRY(weft_graph_note(cells->context, cells));
  if (time_to_balance(cells)) WEFT_TRY(weft_cells_balance(cells));
  cells->advances++;
  cells->counted = true;
  const advance a = {cells, step, states};
  for (phase which = GATHER; which < PHASES; which++)
    for (int i = 0; i < cells->arrangement.count; i++)
      WEFT_TRY(submit_batch(&a, &cells->arrangement.batches[i], which));
  for (int part = 0; part < cells->part_count; part++)
    if (cells->parts[part].count > 0) WEFT_TRY(tally(&a, part));
  return WEFT_OK;
}

/* A failed cell's outcome, or an estimate, may be negative. The tally cuts fractions off, so estimates get a half. */
static weft_status copy_costs(weft_cells *cells, int index, weft_vector *costs, bool out) {
  weft_cell_part *part = &cells->parts[index];
  double *entries = NULL;
  WEFT_TRY(weft_vector_acquire(costs, index, out ? WEFT_WRITE : WEFT_READ, &entries, NULL));
  const weft_status status = weft_buffer_acquire(cells->context, &part->outcomes, out ? STARPU_R : STARPU_W);
  const double *from = out ? part->outcomes.host : entries;
  double *to = out ? entries : part->outcomes.host;
  for (weft_local cell = 0; status == WEFT_OK && cell < part->count; cell++)
    to[cell] = from[cell] > 0 ? from[cell] + 0.5 * !out : 0;
  if (status == WEFT_OK) weft_buffer_release(&part->outcomes);
  weft_vector_release(costs, index);
  return status;
}

weft_status weft_cells_get_costs(weft_cells *cells, weft_vector *costs) {
  for (int part = 0; part < cells->part_count; part++) WEFT_TRY(copy_costs(cells, part, costs, true));
  return WEFT_OK;
}

weft_status weft_cells_expect_costs(weft_cells *cells, weft_vector *costs) {
  cells->counted = true;
  for (int part = 0; part < cells->part_count; part++) {
    WEFT_TRY(copy_costs(cells, part, costs, false));
    if (cells->parts[part].count > 0) WEFT_TRY(tally(&(advance){cells, .states = costs}, part));
  }
  return WEFT_OK;
}

weft_status weft_cells_observe(weft_cells *cells, weft_codelet *codelet, int variant, weft_vector *states,
                               weft_vector *results) {
  for (int index = 0; index < cells->part_count; index++) {
    const weft_cell_part *part = &cells->parts[index];
    if (part->count == 0) continue;
    const weft_selection all = {0, part->count, part->count, part->count};
    job_task task = start_task(cells, &part->work, all, (double)part->count / WEFT_STAGES);
    task.arguments.settings.variant = variant;
    task.arguments.states = add_vector(&task, states, index, STARPU_R);
    task.arguments.outcomes = add_vector(&task, results, index, STARPU_W);
    WEFT_TRY(
        submit(cells, codelet, weft_home(cells->context, index), WEFT_PRIORITY_INTERIOR, &task, task.arguments.work));
  }
  return WEFT_OK;
}
