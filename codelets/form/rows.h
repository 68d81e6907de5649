/* The rows that boundary conditions add to a result, or put in its place. */
#ifndef WEFT_FORM_ROWS_H
#define WEFT_FORM_ROWS_H

#include "codelets/common/simd.h"
#include "codelets/form/jobs.h"

typedef struct {
  const weft_boundary_row *rows;
  const int32_t *columns;
  const double *values;
  int count, block, owned_count;
  bool single, diagonal;
  char *x[2], *y[2]; /* owned, and ghosts */
} form_rows;

/* The rows of ghosts follow the border cells, and those of owned nodes the last cells. */
static inline form_rows form_rows_of(void *buffers[], const weft_form_arguments *task) {
  const weft_form_arrays *arrays = task->arrays;
  const char *data = form_buffer(buffers, task, WEFT_FORM_DATA);
  const int first = form_has_phase(task, WEFT_LATE) ? 0 : arrays->owned_rows;
  const int end = arrays->owned_rows + (form_has_phase(task, WEFT_BORDER) ? arrays->ghost_rows : 0);
  const form_rows rows = {(const weft_boundary_row *)(data + arrays->rows) + first,
                          (const int32_t *)(data + arrays->columns),
                          (const double *)(data + arrays->values),
                          end - first,
                          task->block,
                          task->cells->owned_count,
                          task->single,
                          task->diagonal,
                          {form_buffer(buffers, task, WEFT_FORM_X), form_buffer(buffers, task, WEFT_FORM_X_GHOSTS)},
                          {form_buffer(buffers, task, WEFT_FORM_Y), form_buffer(buffers, task, WEFT_FORM_Y_GHOSTS)}};
  return rows;
}

WEFT_INLINE void *form_number(const form_rows *rows, char *const sides[2], int node, int column) {
  const bool ghost = node >= rows->owned_count;
  const size_t at = (size_t)(ghost ? node - rows->owned_count : node) * rows->block + column;
  return sides[ghost] + at * (rows->single ? sizeof(float) : sizeof(double));
}

WEFT_INLINE double form_read(const form_rows *rows, const void *number) {
  return rows->single ? *(const float *)number : *(const double *)number;
}

WEFT_INLINE void form_apply_row(const form_rows *rows, int index, int column) {
  const weft_boundary_row row = rows->rows[index];
  void *result = form_number(rows, rows->y, row.node, column);
  double sum = row.replaces ? 0 : form_read(rows, result);
  for (int k = row.first; k < row.first + row.count; k++)
    sum += rows->values[k] * (rows->diagonal ? rows->columns[k] == row.node
                                             : form_read(rows, form_number(rows, rows->x, rows->columns[k], column)));
  if (rows->single)
    *(float *)result = (float)sum;
  else
    *(double *)result = sum;
}

WEFT_INLINE void form_clear_row(weft_form_clear_arguments task, const char *data, int index, double *y) {
  const weft_boundary_row row = ((const weft_boundary_row *)(data + task.rows))[index];
  for (int column = 0; row.replaces && column < task.block; column += WEFT_WIDTH)
    weft_store_first(&y[(size_t)row.node * task.block + column],
                     task.block - column < WEFT_WIDTH ? task.block - column : WEFT_WIDTH, weft_splat(0));
}

#endif
