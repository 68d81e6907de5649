/* A job: the cells that one kernel advances, and how its lanes are laid out. Plain data, for the host and kernels. */
#ifndef WEFT_LANES_JOB_H
#define WEFT_LANES_JOB_H

#include "codelets/common/portable.h"

#include <stddef.h>
#include <stdint.h>

enum {
  WEFT_SHARES = 32,             /* of a reduction */
  WEFT_MAX_TEAM = 256,          /* lanes */
  WEFT_MAX_GROUP_THREADS = 512, /* in a GPU's block */
  WEFT_STAGES = 6,              /* of the integrator */
  WEFT_WORK_HEADER = 8          /* doubles at the start of a job's work space; the scratch follows */
};

/* The slots of scratch that a reduction over `count` values overwrites. */
#define WEFT_LANES_WORK(count) ((count) > WEFT_SHARES ? 2 * WEFT_SHARES : 0)

/* The slots of scratch that the integrator takes for `size` unknowns. */
#define WEFT_INTEGRATOR_SLOTS(size) ((WEFT_STAGES + 2) * (size))

/* The first slots of the integrator's vectors, which take WEFT_INTEGRATOR_SLOTS(size) in all. */
typedef struct {
  int size;
  int state;  /* y at the start of the step */
  int point;  /* where a stage evaluates f */
  int slope;  /* f, and the right-hand side and solution of a linear system */
  int stages; /* the last of them; free for the system while it loads, stores or linearises */
} weft_vectors;

WEFT_INLINE weft_vectors weft_vectors_at(int first, int size) {
  const weft_vectors vectors = {size, first, first + size, first + 2 * size, first + 3 * size};
  return vectors;
}

/* A cell's outcome is the number of steps that it tried, or one of these. */
enum { WEFT_CELL_INVALID = -1, WEFT_CELL_TOO_MANY_STEPS = -2, WEFT_CELL_STEP_TOO_SMALL = -3 };

/* `count` places in a list: runs of `run` places, which start `period` apart from `first` on. */
typedef struct weft_selection {
  int32_t first, run, period, count;
} weft_selection;

/* How a GPU runs a job. */
typedef struct {
  int32_t team_size;
  int32_t group_cells; /* a block has a team for each; a power of two, up to 32 */
  int32_t groups;      /* that the device holds at once */
  int32_t on_chip;     /* the scratch is shared memory, not work space */
} weft_lanes_shape;

typedef struct {
  double dt; /* unless each cell has its own */
  double relative_tolerance, absolute_tolerance;
  int32_t max_steps;
  int32_t variant; /* the kernel's own */
  int32_t slots;   /* of a cell's scratch */
  weft_lanes_shape shape;
  weft_selection selection;
} weft_job_settings;

/* Cell i's numbers start at `values + i * stride`. */
typedef struct {
  double *values;
  size_t stride;
} weft_rows;

/* A copy of the start of a job's tables. It reaches a GPU among the kernel's parameters, which cost no load to read. */
typedef struct __attribute__((aligned(16))) {
  char bytes[256];
} weft_table_head;

typedef struct weft_job {
  weft_job_settings settings;
  const int32_t *order; /* the list of cells that the selection refers to; NULL for 0, 1, 2... */
  weft_rows states, outcomes;
  weft_rows time_steps, forcing; /* optional */
  const void *tables;            /* the problem's constants */
  double *work;
  void *stream; /* on a GPU */
  weft_table_head head;
} weft_job;

/* What <weft/kernel.h> makes of an application's problem. */
typedef struct weft_kernel {
  int32_t unknowns, parameters, slots;
  int32_t on_gpu;
  void (*run)(const weft_job *job);
} weft_kernel;

#endif
