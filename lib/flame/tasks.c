/* Submits a flame's codelets on the parts of a grid. */
#include "lib/flame/flame.h"

#include "lib/fem/operator.h"
#include "lib/linalg/operator.h"
#include "lib/linalg/scalar.h"
#include "lib/linalg/vector.h"

#include <string.h>

_Static_assert(WEFT_ARRAY_COUNT <= 32, "a set of arrays fits an unsigned");

static starpu_data_handle_t handle_of(const weft_grid *grid, int array, bool swapped, int part) {
  if (swapped && (array == WEFT_FLAME_NEXT || array == WEFT_FLAME_SPARE))
    array = WEFT_FLAME_NEXT + WEFT_FLAME_SPARE - array;
  if (array < WEFT_VECTOR_COUNT) return weft_vector_owned(grid->vectors[array], part);
  if (array == WEFT_FLAME_TABLES) return grid->flame->tables.handle;
  if (array == WEFT_FLAME_SCRATCH) return grid->scratch[part].handle;
  return grid->flame->scalars[WEFT_SCALAR_NUMBERS + array - WEFT_FLAME_NUMBERS]->value.handle;
}

static weft_status submit_part(const weft_grid *grid, const weft_node_task *task, int part) {
  const weft_flame *flame = grid->flame;
  weft_flame_arguments arguments = {flame->gas, grid->space->parts[part].plan.owned_count, flame->setup->degree,
                                    task->stage};
  if (arguments.count == 0) return WEFT_OK;
  struct starpu_data_descr buffers[WEFT_ARRAY_COUNT];
  weft_task made = {.codelet = task->codelet,
                    .worker = weft_home(flame->context, part),
                    .arguments = &arguments,
                    .arguments_size = sizeof arguments,
                    .buffers = buffers};
  for (int array = 0; array < WEFT_ARRAY_COUNT; array++) {
    const bool changed = task->changes >> array & 1, used = changed || task->reads >> array & 1;
    arguments.places[array] = used ? made.buffer_count : -1;
    if (!used) continue;
    const enum starpu_data_access_mode mode = !changed ? STARPU_R : array == WEFT_FLAME_SCRATCH ? STARPU_W : STARPU_RW;
    buffers[made.buffer_count++] = (struct starpu_data_descr){handle_of(grid, array, task->swapped, part), mode};
    if (array < WEFT_VECTOR_COUNT) made.work += 8.0 * arguments.count * weft_flame_block(&flame->gas, array);
  }
  return weft_submit(flame->context, &made);
}

weft_status weft_grid_submit(weft_grid *grid, weft_node_task task) {
  for (int part = 0; part < grid->space->part_count; part++) WEFT_TRY(submit_part(grid, &task, part));
  return WEFT_OK;
}

typedef struct {
  weft_form_detour detour;
  const weft_grid *grid;
  weft_flame_cell_settings settings;
} cell_sweep;

static weft_status submit_cells(const weft_form_detour *detour, int part, bool reads_ghosts, weft_task task) {
  const cell_sweep *sweep = (const cell_sweep *)detour;
  const weft_vector *frozen = sweep->grid->vectors[WEFT_FLAME_FROZEN];
  weft_flame_cell_arguments arguments = {*(const weft_form_arguments *)task.arguments, sweep->settings,
                                         task.buffer_count, -1};
  struct starpu_data_descr buffers[WEFT_FORM_BUFFERS + 2];
  memcpy(buffers, task.buffers, sizeof *buffers * task.buffer_count);
  buffers[task.buffer_count++] = (struct starpu_data_descr){weft_vector_owned(frozen, part), STARPU_R};
  if (reads_ghosts) {
    arguments.frozen_ghosts = task.buffer_count;
    buffers[task.buffer_count++] = (struct starpu_data_descr){weft_vector_ghosts(frozen, part), STARPU_R};
  }
  task.codelet = &weft_flame_cells_codelet;
  task.arguments = &arguments;
  task.arguments_size = sizeof arguments;
  task.buffers = buffers;
  return weft_submit(sweep->grid->flame->context, &task);
}

weft_status weft_grid_sweep(weft_grid *grid, weft_flame_sweep sweep) {
  cell_sweep made = {{submit_cells}, grid, {sweep, WEFT_SPECIES + grid->flame->gas.species}};
  weft_flame_mode(&grid->space->nodes, grid->space->nodes.count - 1, made.settings.top_mode);
  return weft_form_submit_through(grid->laplacian->data, &made.detour, grid->vectors[WEFT_FLAME_X],
                                  grid->vectors[WEFT_FLAME_Y]);
}

void weft_flame_mode(const weft_rule *nodes, int degree, double *factors) {
  double norm = 0;
  for (int i = 0; i < nodes->count; i++) {
    double before = 0, value = 1;
    for (int j = 1; j <= degree; j++) {
      const double next = ((2 * j - 1) * nodes->points[i] * value - (j - 1) * before) / j;
      before = value;
      value = next;
    }
    factors[i] = nodes->weights[i] * value;
    norm += factors[i] * value;
  }
  for (int i = 0; i < nodes->count; i++) factors[i] /= norm;
}
