/* What the bodies of a flame's codelets on nodes are written with. */
#ifndef WEFT_FLAME_NODE_H
#define WEFT_FLAME_NODE_H

#include "codelets/chemistry/plan.h"
#include "codelets/flame/row.h"

#include <math.h>

typedef struct {
  weft_flame_tables gas;
  int count, degree, columns;
  weft_flame_stage stage;
  double *arrays[WEFT_ARRAY_COUNT];
} flame_task;

typedef void flame_body(const flame_task *task, size_t node);

static inline flame_task flame_task_of(void *buffers[], const void *arguments) {
  const weft_flame_arguments *given = (const weft_flame_arguments *)arguments;
  flame_task task = {given->gas, given->count, given->degree, WEFT_SPECIES + given->gas.species, given->stage, {0}};
  for (int i = 0; i < WEFT_ARRAY_COUNT; i++)
    if (given->places[i] >= 0) task.arrays[i] = (double *)weft_data(buffers, given->places[i]);
  return task;
}

WEFT_INLINE double *node_row(const flame_task *task, weft_flame_array array, size_t node) {
  return task->arrays[array] + node * weft_flame_block(&task->gas, array);
}

WEFT_INLINE double node_number(const flame_task *task, int number) { return task->arrays[WEFT_FLAME_NUMBERS][number]; }

WEFT_INLINE const double *node_inverse_masses(const flame_task *task) {
  return task->arrays[WEFT_FLAME_TABLES] + task->gas.inverse_masses;
}

/* The sum over the species. */
WEFT_INLINE double node_total(const flame_task *task, const double *row) {
  weft_simd sum = weft_splat(0);
  ROW_EACH (first, task->columns) sum += row_species(first, row_load(row, first));
  return row_sum(sum);
}

WEFT_INLINE double node_dot(const flame_task *task, const double *one, const double *other) {
  weft_simd sum = weft_splat(0);
  ROW_EACH (first, task->columns) sum = weft_multiply_add(row_load(one, first), row_load(other, first), sum);
  return row_sum(sum);
}

/* From rho h and rho Y_k to the X of transport. The rows may be the same. */
WEFT_INLINE void node_put_primitives(const flame_task *task, const double *conserved, double potential, double *x) {
  const double volume = 1 / node_total(task, conserved);
  const double moles = volume * node_dot(task, conserved, node_inverse_masses(task));
  const double log_molar_mass = -row_lane(weft_log(weft_splat(moles)), 0);
  ROW_EACH (first, task->columns) {
    const weft_simd specific = row_with(first, volume * row_load(conserved, first), WEFT_THERMAL, log_molar_mass);
    row_store(x, first, row_with(first, specific, WEFT_POTENTIAL, potential));
  }
}

/* The rate of expansion that these rates of rho h and rho Y_k cause:
 *   (W sum rate_k / W_k + (rate_h - sum h_k rate_k) / (cp T)) / rho. */
WEFT_INLINE double node_expansion(const flame_task *task, size_t node, const double *rates) {
  const double *bulk = node_row(task, WEFT_FLAME_BULK, node);
  const double moles = node_dot(task, rates, node_inverse_masses(task));
  const double heat = -node_dot(task, rates, node_row(task, WEFT_FLAME_ENTHALPIES, node));
  return (bulk[WEFT_BULK_MOLAR_MASS] * moles + heat / (bulk[WEFT_BULK_CAPACITY] * bulk[WEFT_BULK_TEMPERATURE])) /
         bulk[WEFT_BULK_DENSITY];
}

/* The reactor's rows have the energy and the species, and nothing between or after. This writes a wide row to one. */
WEFT_INLINE void node_narrow(const flame_task *task, const double *wide, double factor, double *narrow) {
  row_sync();
  if (row_leads()) narrow[0] = factor * wide[WEFT_ENERGY];
  for (int k = row_thread(); k < task->gas.species; k += ROW_THREADS) narrow[1 + k] = factor * wide[WEFT_SPECIES + k];
}

#endif
