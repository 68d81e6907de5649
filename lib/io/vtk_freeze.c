/* Copies what a VTK piece needs, so that the application can go on while it is written. */
#include "lib/fem/cell.h"
#include "lib/io/vtk.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  weft_frozen_field *field;
  int part;          /* whose entries were copied last */
  size_t first, end; /* where they are */
} freezer;

static void copy_entries(const weft_cell_view *cell, freezer *job) {
  const size_t owned = (size_t)cell->owned_count, ghosts = (size_t)cell->space->parts[cell->part].plan.ghost_count;
  const size_t entry_bytes = sizeof(double) * (size_t)cell->block;
  *job = (freezer){job->field, cell->part, job->end, job->end + owned + ghosts};
  char *to = (char *)job->field->entries + job->first * entry_bytes;
  memcpy(to, cell->owned, owned * entry_bytes);
  memcpy(to + owned * entry_bytes, cell->ghosts, ghosts * entry_bytes);
}

static weft_status copy_cell(const weft_cell_view *cell, void *data) {
  freezer *job = data;
  if (cell->part != job->part) copy_entries(cell, job);
  const size_t index = (size_t)(cell->leaf - cell->space->mesh->leaves), size = (size_t)cell->space->cell_size;
  job->field->cells[index] = (weft_frozen_cell){cell->geometry, cell->hanging, job->first};
  memcpy(job->field->cell_nodes + index * size, cell->nodes, size * sizeof *cell->nodes);
  return WEFT_OK;
}

static weft_status make_room(const weft_space *space, weft_frozen_field *field) {
  size_t values = 1;
  for (const weft_space_part *part = space->parts; part < space->parts + space->part_count; part++)
    values += ((size_t)part->plan.owned_count + (size_t)part->plan.ghost_count) * (size_t)field->block;
  if (values <= field->room) return WEFT_OK;
  double *entries = reallocarray(field->entries, values, sizeof *entries);
  WEFT_CHECK(entries, WEFT_ERROR_MEMORY, "out of memory for a copy of %zu values to write", values);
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
  WEFT_TRY(make_room(space, field));
  return weft_space_visit(space, u, WEFT_READ, copy_cell, &(freezer){field, .part = -1});
}

void weft_frozen_field_free(weft_frozen_field *field) {
  weft_pool_free(&field->pool);
  free(field->entries);
}
