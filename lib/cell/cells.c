/* Makes and destroys cells and their batches' buffers, and explains their failures. */
#include "lib/cell/cells.h"

#include "lib/linalg/vector.h"
#include "lib/runtime/context.h"
#include "lib/runtime/ranks.h"
#include "lib/runtime/submit.h"

#include <math.h>
#include <string.h>

int weft_cells_record_size(const weft_cells *cells) {
  return WEFT_RECORD_STATE + cells->problem.arguments.block + cells->problem.arguments.forcing_block;
}

/* The work space of a job that may run on a GPU, or else only on CPUs. */
static weft_status make_work(const weft_cells *cells, bool on_gpu, weft_buffer *work) {
  enum { WIDEST_VECTOR = 8 };
  const weft_job_settings *settings = &cells->problem.arguments.settings;
  const int off_chip = on_gpu && !settings->shape.on_chip ? settings->shape.groups * settings->shape.group_cells : 0;
  const size_t scratch = (size_t)settings->slots * (size_t)(off_chip > WIDEST_VECTOR ? off_chip : WIDEST_VECTOR);
  return weft_buffer_create(cells->context, WEFT_BUFFER_PLAIN, WEFT_WORK_HEADER + scratch, sizeof(double), work);
}

static weft_status equip_batch(const weft_cells *cells, weft_pool *pool, weft_batch *batch) {
  const weft_batch_place *place = &batch->place;
  const bool imported = place->part == WEFT_IMPORTED;
  if (place->in_place) return WEFT_OK;
  if (imported || place->peer == WEFT_NO_PEER) WEFT_TRY(make_work(cells, imported, &batch->work));
  WEFT_TRY(weft_buffer_create(cells->context, WEFT_BUFFER_CROSSING, (size_t)place->selection.count,
                              (size_t)weft_cells_record_size(cells) * sizeof(double), &batch->records));
  if (place->peer == WEFT_NO_PEER) return WEFT_OK;
  const weft_message message = {place->peer, cells->tags.first + place->tag, 0, (size_t)place->selection.count};
  WEFT_TRY(weft_transfer_create(cells->context, pool, "batch", imported ? WEFT_RECEIVE : WEFT_SEND, &message, 1,
                                &batch->there));
  return weft_transfer_create(cells->context, pool, "solved batch", imported ? WEFT_SEND : WEFT_RECEIVE, &message, 1,
                              &batch->back);
}

weft_status weft_arrangement_equip(const weft_cells *cells, weft_arrangement *arrangement) {
  for (int i = 0; i < arrangement->count; i++)
    WEFT_TRY(equip_batch(cells, &arrangement->pool, &arrangement->batches[i]));
  return WEFT_OK;
}

void weft_arrangement_free(weft_arrangement *arrangement) {
  for (int i = 0; i < arrangement->count; i++) {
    weft_buffer_destroy(&arrangement->batches[i].records);
    weft_buffer_destroy(&arrangement->batches[i].work);
  }
  weft_pool_free(&arrangement->pool);
  *arrangement = (weft_arrangement){0};
}

static weft_global global_index(const weft_layout_part *part, weft_local cell) {
  if (part->ids) return part->ids[cell];
  if (!part->ranges) return part->first + cell;
  const weft_range *range = part->ranges;
  for (; cell >= range->count; range++) cell -= range->count;
  return range->first + cell;
}

static weft_status word_failure(const weft_cells *cells, int part, const weft_tally *tally) {
  const weft_cell_problem *problem = &cells->problem;
  const double *state = (const double *)(tally + 1);
  const long long index = global_index(weft_layout_get_part(cells->layout, part), tally->failure.cell);
  if (tally->failure.outcome == WEFT_CELL_TOO_MANY_STEPS)
    weft_error_set("cell %lld needs more than %d steps", index, problem->arguments.settings.max_steps);
  else if (tally->failure.outcome == WEFT_CELL_STEP_TOO_SMALL)
    weft_error_set("cell %lld failed: no step is small enough for its error", index);
  else
    weft_error_set("cell %lld cannot be advanced: it needs %s, and a time step that is not negative", index,
                   problem->invalid);
  if (tally->failure.count > 1)
    weft_error_set("%s (%d more of its part failed too)", weft_error_message(), tally->failure.count - 1);
  weft_error_set("%s; its state is", weft_error_message());
  for (int column = 0; column < problem->arguments.block; column++) {
    const char *prefix = "", *name = "";
    if (problem->name_column) problem->name_column(problem->owner, column, &prefix, &name);
    if (state[column] != 0 || !*prefix)
      weft_error_set("%s %s%s%s%.17g", weft_error_message(), prefix, name, *name ? "=" : "", state[column]);
  }
  return WEFT_ERROR_NUMERICAL;
}

static weft_status explain(void *owner) {
  weft_cells *cells = owner;
  weft_status status = WEFT_OK;
  for (int part = 0; part < cells->part_count; part++) {
    weft_buffer *buffer = &cells->parts[part].tally;
    WEFT_TRY(weft_buffer_acquire(cells->context, buffer, STARPU_RW));
    weft_tally *tally = buffer->host;
    if (tally->failure.count > 0 && status == WEFT_OK) status = word_failure(cells, part, tally);
    tally->failure.count = 0;
    weft_buffer_release(buffer);
  }
  return status;
}

static weft_status make_part(weft_cells *cells, int index) {
  weft_cell_part *part = &cells->parts[index];
  const size_t count = (size_t)(part->count = weft_layout_get_part(cells->layout, index)->owned_count);
  const size_t tally_bytes = sizeof(weft_tally) + (size_t)cells->problem.arguments.block * sizeof(double);
  WEFT_TRY(weft_buffer_create(cells->context, WEFT_BUFFER_PLAIN, count, sizeof(double), &part->outcomes));
  WEFT_TRY(weft_buffer_create(cells->context, WEFT_BUFFER_PLAIN, count, sizeof(int32_t), &part->order));
  WEFT_TRY(weft_buffer_create(cells->context, WEFT_BUFFER_PINNED, tally_bytes, 1, &part->tally));
  for (weft_local cell = 0; cell < part->count; cell++) ((int32_t *)part->order.host)[cell] = cell;
  memset(part->outcomes.host, 0, count * sizeof(double));
  return make_work(cells, weft_home_is_gpu(cells->context, index), &part->work);
}

static weft_status take_options(const weft_cell_options *options, weft_job_settings *settings) {
  settings->relative_tolerance = options->relative_tolerance != 0 ? options->relative_tolerance : 1e-6;
  settings->absolute_tolerance = options->absolute_tolerance != 0 ? options->absolute_tolerance : 1e-10;
  settings->max_steps = options->max_steps ? options->max_steps : 100000;
  WEFT_CHECK(settings->relative_tolerance >= 1e-14 && settings->relative_tolerance < 1, WEFT_ERROR_ARGUMENT,
             "the relative tolerance is %g; it must be at least 1e-14 and below 1", settings->relative_tolerance);
  WEFT_CHECK(settings->absolute_tolerance >= 1e-100 && isfinite(settings->absolute_tolerance), WEFT_ERROR_ARGUMENT,
             "the absolute tolerance is %g; it must be at least 1e-100", settings->absolute_tolerance);
  WEFT_CHECK(settings->max_steps > 0, WEFT_ERROR_ARGUMENT, "max_steps is %d; it must be positive", settings->max_steps);
  WEFT_CHECK(options->team_size >= 0 && options->team_size <= WEFT_MAX_TEAM, WEFT_ERROR_ARGUMENT,
             "team_size is %d; it must be from 1 to %d, or 0 for the default", options->team_size, WEFT_MAX_TEAM);
  return WEFT_OK;
}

static weft_status make_buffers(weft_cells *cells, const weft_cell_options *options) {
  weft_cell_problem *problem = &cells->problem;
  WEFT_TRY(take_options(options, &problem->arguments.settings));
  WEFT_TRY(weft_buffer_create(cells->context, WEFT_BUFFER_CONSTANT, problem->table_bytes, 1, &cells->tables));
  const size_t bytes = problem->table_bytes, head = sizeof problem->arguments.head;
  if (bytes > 0) memcpy(cells->tables.host, problem->tables, bytes);
  memcpy(&problem->arguments.head, cells->tables.host, bytes < head ? bytes : head);
  problem->tables = NULL;
  WEFT_TRY(weft_buffer_create(cells->context, WEFT_BUFFER_PINNED, 1, 1, &cells->gate));
  WEFT_NEW(&cells->pool, cells->parts, weft_layout_part_count(cells->layout));
  cells->part_count = weft_layout_part_count(cells->layout);
  for (int part = 0; part < cells->part_count; part++) WEFT_TRY(make_part(cells, part));
  return WEFT_OK;
}

/* A rank solves other ranks' cells with its own tables and tolerances. */
static weft_status check_same_everywhere(const weft_cells *cells, uint32_t tables) {
  const weft_job_settings *settings = &cells->problem.arguments.settings;
  const double numbers[] = {settings->relative_tolerance, settings->absolute_tolerance, settings->max_steps,
                            settings->slots, weft_cells_record_size(cells)};
  return weft_ranks_check_same(cells->context->comm, "the checksum of the cells' problem and options",
                               starpu_hash_crc32c_be_n(numbers, sizeof numbers, tables));
}

weft_status weft_cells_create(weft_layout *layout, weft_status status, const weft_cell_problem *problem,
                              const weft_cell_options *options, weft_cells *cells) {
  weft_context *context = weft_layout_context(layout);
  *cells = (weft_cells){.context = context, .layout = layout, .problem = *problem};
  WEFT_TRY_ALL(context, status == WEFT_OK ? make_buffers(cells, options) : status);
  WEFT_TRY(check_same_everywhere(cells, problem->checksum));
  WEFT_TRY_ALL(context, weft_tags_reserve(context, WEFT_MAX_MOVED, &cells->tags));
  WEFT_TRY(weft_cells_balance(cells));
  cells->watcher = (weft_watcher){.explain = explain, .owner = cells};
  weft_alarm_watch(context, &cells->watcher);
  return WEFT_OK;
}

void weft_cells_destroy(weft_cells *cells) {
  if (!cells->context) return;
  weft_backlog_drain(&cells->context->backlog); /* explaining a failure reads the outcomes */
  weft_alarm_unwatch(cells->context, &cells->watcher);
  weft_arrangement_free(&cells->arrangement);
  for (int i = 0; i < cells->part_count; i++) {
    weft_cell_part *part = &cells->parts[i];
    weft_buffer *const buffers[] = {&part->outcomes, &part->order, &part->tally, &part->work};
    for (int b = 0; b < WEFT_COUNT(buffers); b++) weft_buffer_destroy(buffers[b]);
  }
  weft_buffer_destroy(&cells->gate);
  weft_buffer_destroy(&cells->tables);
  weft_tags_release(cells->context, &cells->tags);
  weft_pool_free(&cells->pool);
}

weft_status weft_cells_check(const weft_cells *cells, const char *call, const char *what, const weft_vector *vector,
                             int block) {
  WEFT_CHECK(vector, WEFT_ERROR_ARGUMENT, "%s: `%s` is NULL", call, what);
  WEFT_TRY(weft_vector_check(call, vector));
  WEFT_CHECK(weft_vector_layout(vector) == cells->layout, WEFT_ERROR_ARGUMENT, "%s: `%s` has another layout", call,
             what);
  WEFT_CHECK(weft_vector_block(vector) == block, WEFT_ERROR_ARGUMENT, "%s: `%s` has the block size %d, but needs %d",
             call, what, weft_vector_block(vector), block);
  return WEFT_OK;
}
