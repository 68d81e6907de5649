/* A flame's sweeps over cells, on a CPU. */
#include "codelets/flame/cell_fluxes.h"
#include "codelets/flame/cell_limiter.h"

enum { MOST_NODES = WEFT_FLAME_MOST_DEGREE + 1, MOST_POINTS = (MOST_NODES | 1) * MOST_NODES * MOST_NODES };

/* The cell is a copy, so that the compiler knows that storing values does not change it. */
WEFT_INLINE void sweep_cell(int dimension, int nodes, flame_cell cell, const flame_job *job) {
  const weft_shape s = {dimension, nodes, nodes, nodes | 1, 1};
  if (job->settings.sweep == WEFT_SWEEP_LIMITER)
    cell_limit(s, &cell, job);
  else
    cell_transport(s, &cell, job);
}

static void square_2(const flame_cell *cell, const flame_job *job) { sweep_cell(2, 3, *cell, job); }
static void square_3(const flame_cell *cell, const flame_job *job) { sweep_cell(2, 4, *cell, job); }
static void square_4(const flame_cell *cell, const flame_job *job) { sweep_cell(2, 5, *cell, job); }
static void square_5(const flame_cell *cell, const flame_job *job) { sweep_cell(2, 6, *cell, job); }
static void square_6(const flame_cell *cell, const flame_job *job) { sweep_cell(2, 7, *cell, job); }
static void cube_2(const flame_cell *cell, const flame_job *job) { sweep_cell(3, 3, *cell, job); }
static void cube_3(const flame_cell *cell, const flame_job *job) { sweep_cell(3, 4, *cell, job); }
static void cube_4(const flame_cell *cell, const flame_job *job) { sweep_cell(3, 5, *cell, job); }
static void cube_5(const flame_cell *cell, const flame_job *job) { sweep_cell(3, 6, *cell, job); }
static void cube_6(const flame_cell *cell, const flame_job *job) { sweep_cell(3, 7, *cell, job); }

static void (*const sweeps[2][WEFT_FLAME_MOST_DEGREE - WEFT_FLAME_LEAST_DEGREE + 1])(const flame_cell *,
                                                                                     const flame_job *) = {
    {square_2, square_3, square_4, square_5, square_6}, {cube_2, cube_3, cube_4, cube_5, cube_6}};

static void take_shape(const weft_cell_job *cells, int index, weft_team *team) {
  const int size = weft_map_size(cells->dimension, cells->kind);
  const double *map = cells->maps + weft_interleaved(index, size, WEFT_CPU_GROUP);
  for (int k = 0; k < size; k++) team->map[k] = weft_broadcast(map[k * WEFT_CPU_GROUP]);
  team->any_hanging = cells->hanging ? cells->hanging[index] : 0;
  team->hanging = (weft_codes){0} + team->any_hanging;
}

static void find_rows(const flame_job *job, int index, cell_rows *rows) {
  const weft_cell_job *cells = &job->cells;
  const int size = weft_power(cells->nodes, cells->dimension);
  const uint32_t *indices = cells->indices + weft_interleaved(index, size, WEFT_CPU_GROUP);
  for (int k = 0; k < size; k++) {
    const int32_t node = (int32_t)(indices[k * WEFT_CPU_GROUP] & WEFT_NODE_MASK), ghost = node - cells->owned_count;
    cell_find_rows(job, node, &rows[k]);
    rows[k].y = (double *)(ghost < 0 ? cells->y : cells->y_ghosts) + (size_t)(ghost < 0 ? node : ghost) * cells->block;
  }
}

static void sweep_run(const flame_job *job) {
  const weft_cell_job *cells = &job->cells;
  weft_reals work[(CELL_SLOPES + 3) * MOST_POINTS], map[WEFT_MAX_MAP];
  double numbers[(3 * CELL_METRIC + 6) * MOST_POINTS];
  cell_rows rows[2][MOST_POINTS];
  flame_cell cell = {{.work = work, .map = map}, 1, true, NULL, numbers};
  find_rows(job, 0, rows[0]);
  for (int index = 0; index < cells->count; index++) {
    const int32_t *touched = cells->touched + index / WEFT_CPU_GROUP;
    if (index % WEFT_CPU_GROUP == 0)
      memset((double *)cells->y + (size_t)touched[0] * cells->block, 0,
             (size_t)(touched[1] - touched[0]) * cells->block * sizeof(double));
    take_shape(cells, index, &cell.team);
    find_rows(job, index + (index + 1 < cells->count), rows[(index + 1) % 2]);
    cell.rows = rows[index % 2];
    cell.ahead = rows[(index + 1) % 2];
    sweeps[cells->dimension - 2][cells->nodes - 1 - WEFT_FLAME_LEAST_DEGREE](&cell, job);
  }
}

void WEFT_CPU(flame_cells)(void *buffers[], void *arguments) {
  const weft_flame_cell_arguments *task = arguments;
  const weft_cell_plan *plan = task->form.cells;
  char *ghosts = form_buffer(buffers, &task->form, WEFT_FORM_Y_GHOSTS);
  if (ghosts) memset(ghosts, 0, (size_t)plan->ghost_count * task->form.block * sizeof(double));
  for (const weft_cell_run *run = plan->runs; run < plan->runs + plan->run_count; run++) {
    if (!form_has_phase(&task->form, run->phase)) continue;
    flame_job job;
    flame_job_of(buffers, task, run, &job);
    sweep_run(&job);
  }
}
