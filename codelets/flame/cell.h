/* One cell of a flame as its team sees it. The lanes are columns, and the points are the nodes. */
#ifndef WEFT_FLAME_CELL_H
#define WEFT_FLAME_CELL_H

#include "codelets/element/constraints.h"
#include "codelets/element/mapping.h"
#include "codelets/flame/row.h"
#include "codelets/form/jobs.h"

typedef struct {
  weft_cell_job cells;
  weft_flame_cell_settings settings;
  const double *frozen, *frozen_ghosts;
} flame_job;

static inline void flame_job_of(void *buffers[], const weft_flame_cell_arguments *task, const weft_cell_run *run,
                                flame_job *job) {
  form_job(buffers, &task->form, run, &job->cells);
  job->cells.rule = task->form.form->rules[WEFT_CURVED]; /* other kinds' tables may be folded into matrices */
  job->settings = task->settings;
  job->frozen = task->frozen < 0 ? NULL : (const double *)weft_data(buffers, task->frozen);
  job->frozen_ghosts = task->frozen_ghosts < 0 ? NULL : (const double *)weft_data(buffers, task->frozen_ghosts);
}

/* The team's arrays, with lanes. */
enum { CELL_VALUES, CELL_FACTORS, CELL_SLOPES };
WEFT_ANYWHERE int cell_array_count(int dimension) { return CELL_SLOPES + dimension; }

/* Its arrays of one number a point, each of them for all directions. Vectors are covariant: gradients are those in the
 * reference cell. The metric takes one to what multiplies the test function's gradient there, weight included. */
enum { CELL_MASS_FLUX, CELL_HEAT_FLUX, CELL_MOLAR_SLOPE, CELL_DAMPING, CELL_METRIC };
WEFT_ANYWHERE int cell_number_count(int dimension) { return CELL_METRIC * dimension + dimension * (dimension + 1) / 2; }

typedef struct {
  const double *x, *frozen;
  double *y;
} cell_rows;

typedef struct {
  weft_team team;
  int map_stride;
  bool writes;     /* false for a GPU's teams beyond the last cell */
  cell_rows *rows; /* these two are laid out as cell_flat() says */
  double *numbers;
  const cell_rows *ahead; /* a CPU's next cell's */
} flame_cell;

WEFT_ANYWHERE weft_shape cell_flat(weft_shape s) {
  const weft_shape flat = {s.dimension, s.nodes, s.nodes, s.nodes, s.teams / ROW_THREADS, false};
  return flat;
}

/* A point's index in the arrays with lanes, and in the flat ones. */
typedef struct {
  int place, flat;
} cell_point;

WEFT_INLINE cell_point cell_point_at(weft_shape s, int direction, int a, int b, int k) {
  const cell_point point = {weft_line_start(s, direction, a, b) + k * weft_step(s, direction),
                            weft_line_start(cell_flat(s), direction, a, b) + k * weft_step(cell_flat(s), direction)};
  return point;
}

#define CELL_EACH_LINE(s, cell, a, b) WEFT_EACH_LINE(s, &(cell)->team, a, b, (s).nodes, weft_layers(s, (s).nodes))

WEFT_INLINE weft_reals *cell_array(weft_shape s, const flame_cell *cell, int array) {
  return weft_work(s, &cell->team, 0, array);
}

WEFT_INLINE double *cell_number(weft_shape s, const flame_cell *cell, int kind, int index, int flat) {
  return cell->numbers + (kind * s.dimension + index) * weft_step(cell_flat(s), s.dimension) + flat;
}

WEFT_INLINE double *cell_metric(weft_shape s, const flame_cell *cell, int i, int j, int flat) {
  return cell_number(s, cell, CELL_METRIC, i > j ? i * (i + 1) / 2 + j : j * (j + 1) / 2 + i, flat);
}

/* Where node `node` of the part has its X and its frozen rows. */
WEFT_INLINE void cell_find_rows(const flame_job *job, int32_t node, cell_rows *rows) {
  const int32_t ghost = node - job->cells.owned_count;
  const size_t offset = (size_t)(ghost < 0 ? node : ghost) * job->cells.block;
  rows->x = (const double *)(ghost < 0 ? job->cells.x : job->cells.x_ghosts) + offset;
  rows->frozen = (ghost < 0 ? job->frozen : job->frozen_ghosts) + 2 * offset;
}

/* A CPU would wait for each of a cell's scattered rows, so it asks for them a point at a time during the cell before.
 */
WEFT_INLINE void cell_look_ahead(const flame_cell *cell, const flame_job *job, int flat, int first) {
#ifdef __CUDACC__
  (void)cell, (void)job, (void)flat, (void)first;
#else
  __builtin_prefetch(cell->ahead[flat].x + first, 0, 2);
  __builtin_prefetch(cell->ahead[flat].frozen + first, 0, 2);
  __builtin_prefetch(cell->ahead[flat].frozen + job->cells.block + first, 0, 2);
#endif
}

/* A CPU adds to the result. A GPU's cell has a place of its own there. */
WEFT_INLINE void cell_give(const flame_cell *cell, int flat, int first, weft_reals value) {
  double *y = cell->rows[flat].y;
  if (cell->writes) row_store(y, first, ROW_THREADS == 1 ? row_load(y, first) + value : value);
}

#endif
