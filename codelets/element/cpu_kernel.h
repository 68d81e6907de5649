/* A template: makes the physics that was included before it into the CPU kernel WEFT_KERNEL, for the vector width that
 * the compiler is told to use. The kernel has the type of weft_kernels.cpu. */
#include "codelets/element/cpu_loop.h"

/* The team is a copy, so that the compiler knows that storing values does not change it. */
WEFT_INLINE void weft_cpu_cell(int dimension, int nodes, int points, weft_team team, const weft_cell_job *job) {
  const weft_shape s = {dimension, nodes, points, points | 1, 1};
  weft_cell_finish(s, job->kind, &team, job, weft_cell_begin(s, job->kind, &team, job));
}

#define WEFT_DEGREE 1
#include "codelets/element/cpu_degree.h"
#define WEFT_DEGREE 2
#include "codelets/element/cpu_degree.h"
#define WEFT_DEGREE 3
#include "codelets/element/cpu_degree.h"
#define WEFT_DEGREE 4
#include "codelets/element/cpu_degree.h"
#define WEFT_DEGREE 5
#include "codelets/element/cpu_degree.h"
#define WEFT_DEGREE 6
#include "codelets/element/cpu_degree.h"
#define WEFT_DEGREE 7
#include "codelets/element/cpu_degree.h"
#define WEFT_DEGREE 8
#include "codelets/element/cpu_degree.h"

bool WEFT_KERNEL(const weft_cell_job *job);

bool WEFT_KERNEL(const weft_cell_job *job) {
  static const weft_cell_function(*const degrees[])[2] = {
      weft_cells_of_degree_1, weft_cells_of_degree_2, weft_cells_of_degree_3, weft_cells_of_degree_4,
      weft_cells_of_degree_5, weft_cells_of_degree_6, weft_cells_of_degree_7, weft_cells_of_degree_8};
  const weft_cell_function function = degrees[job->nodes - 2][job->dimension - 2][job->rule.points - job->nodes];
  if (!function || !weft_physics_suits(job)) return false;
  if (job->count > 0) weft_loop_cells(job, function);
  return true;
}
