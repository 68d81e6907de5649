/* Copies what a VTK piece needs, so that the application can go on while it is written. */
#include "lib/fem/cell.h"
#include "lib/io/vtk.h"
#include "lib/runtime/parallel.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  weft_frozen_field *field;
  size_t firsts[WEFT_MAX_PARTS + 1]; /* of each part's entries */
} freezer;

typedef struct {
  double *to;
  const double *from;
} copying;

static weft_status copy_run(void *data, int64_t first, int64_t end) {
  const copying *job = data;
  memcpy(job->to + first, job->from + first, sizeof(double) * (size_t)(end - first));
  return WEFT_OK;
}

static weft_status copy_entries(const weft_space *space, weft_vector *u, int part, double *to) {
  const weft_cell_plan *plan = &space->parts[part].plan;
  const int64_t block = weft_vector_block(u), owned_values = plan->owned_count * block;
  double *owned = NULL, *ghosts = NULL;
  WEFT_TRY(weft_vector_acquire(u, part, WEFT_READ, &owned, &ghosts));
  memcpy(to + owned_values, ghosts, sizeof(double) * (size_t)(plan->ghost_count * block));
  const weft_status status = weft_parallel_runs(space->context, owned_values, WEFT_HUGE_BUFFER / sizeof(double),
                                                copy_run, &(copying){to, owned});
  weft_vector_release(u, part);
  return status;
}

static weft_status copy_cell(const weft_cell_view *cell, void *data) {
  const freezer *job = data;
  const size_t index = (size_t)(cell->leaf - cell->space->mesh->leaves), size = (size_t)cell->space->cell_size;
  job->field->cells[index] = (weft_frozen_cell){cell->geometry, cell->hanging, job->firsts[cell->part]};
  memcpy(job->field->cell_nodes + index * size, cell->nodes, size * sizeof *cell->nodes);
  return WEFT_OK;
}

static weft_status make_room(size_t values, weft_frozen_field *field) {
  if (values <= field->room) return WEFT_OK;
  double *entries = reallocarray(field->entries, values, sizeof *entries);
  WEFT_CHECK(entries, WEFT_ERROR_MEMORY, "out of memory for a copy of %zu values to write", values);
  weft_advise_huge_pages(entries, values * sizeof *entries);
  field->entries = entries;
  field->room = values;
  return WEFT_OK;
}

weft_status weft_field_freeze(const weft_space *space, weft_vector *u, const char *const *names,
                              weft_frozen_field *field) {
  weft_pool_free(&field->pool);
  field->shape = *space;
  field->order = space->mesh->coarse->order;
  field->cell_count = space->mesh->leaf_count;
  field->block = weft_vector_block(u);
  WEFT_NEW(&field->pool, field->cells, field->cell_count);
  WEFT_NEW(&field->pool, field->cell_nodes, (size_t)field->cell_count * (size_t)space->cell_size);
  WEFT_NEW(&field->pool, field->names, field->block);
  for (int column = 0; column < field->block; column++) {
    if (!names[column]) continue;
    WEFT_NEW(&field->pool, field->names[column], strlen(names[column]) + 1);
    memcpy(field->names[column], names[column], strlen(names[column]) + 1);
  }
  freezer job = {field};
  for (int part = 0; part < space->part_count; part++)
    job.firsts[part + 1] =
        job.firsts[part] + (size_t)space->parts[part].plan.owned_count + (size_t)space->parts[part].plan.ghost_count;
  WEFT_TRY(make_room(job.firsts[space->part_count] * (size_t)field->block + 1, field));
  for (int part = 0; part < space->part_count; part++)
    WEFT_TRY(copy_entries(space, u, part, field->entries + job.firsts[part] * (size_t)field->block));
  return weft_space_visit_parallel(space, NULL, WEFT_READ, copy_cell, &job);
}

void weft_frozen_field_free(weft_frozen_field *field) {
  weft_pool_free(&field->pool);
  free(field->entries);
}
