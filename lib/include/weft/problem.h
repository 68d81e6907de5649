/* Problems: an application's own stiff equations in every cell. <weft/kernel.h> says how to write them. */
#ifndef WEFT_PROBLEM_H
#define WEFT_PROBLEM_H

#include <weft/cells.h>

WEFT_BEGIN_API

/** A problem's code for one kind of device. */
typedef struct weft_kernel weft_kernel;

typedef struct weft_problem weft_problem;

typedef struct {
  const weft_kernel *cpu;
  const weft_kernel *cuda; /**< Needed where the context has GPUs. */
  const void *constants;   /**< Optional: bytes that the problem reads, the same on all ranks. Copied. */
  size_t constants_size;
  weft_cell_options cell;
} weft_problem_options;

/** Makes a problem for vectors of `layout`, which must outlive it. Collective. */
weft_status weft_problem_create(weft_layout *layout, const weft_problem_options *options, weft_problem **problem);

/** Waits for the problem's tasks. Collective. */
void weft_problem_destroy(weft_problem *problem);

/** Advances each entry of `states`, which holds the unknowns and then the parameters. A cell that fails keeps its
 * state, the others finish, and the next wait gives its index and state. Collective. Submits tasks and returns at once.
 */
weft_status weft_problem_advance(weft_problem *problem, const weft_cell_step *step, weft_vector *states);

/** As weft_reactor_balance(). */
weft_status weft_problem_balance(weft_problem *problem);

WEFT_END_API
#endif
