/* The codelets of finite element operators. */
#ifndef WEFT_FORM_CODELETS_H
#define WEFT_FORM_CODELETS_H

#include "codelets/common/codelet.h"
#include "codelets/element/job.h"

/* A part's cells, in the order in which they are applied. Interior cells have no ghost nodes, so the early ones hide
 * the update of the ghosts and the late ones their accumulation. */
typedef enum { WEFT_EARLY, WEFT_BORDER, WEFT_LATE, WEFT_PHASES } weft_phase;

/* Cells that one kernel takes. A slot is the place of a cell; runs are padded with empty slots to whole groups. */
typedef struct {
  int32_t first_slot, count;
  weft_phase phase;
  weft_cell_kind kind;
  bool hanging; /* some cell has hanging nodes */
  size_t maps;  /* bytes into the part's data */
} weft_cell_run;

enum { WEFT_MAX_RUNS = WEFT_PHASES * WEFT_CELL_KINDS };

/* The cells of a part. Their arrays, which job.h describes, are in one buffer. */
typedef struct {
  int dimension, nodes, group;
  int32_t owned_count, ghost_count, slot_count;
  int run_count;
  weft_cell_run runs[WEFT_MAX_RUNS];
  size_t indices, hanging, touched, extra_first, extra_nodes; /* bytes into the data */

  /* On a GPU: plane t has the owned nodes below plane_sizes[t]. In the last plane, ghost g has the entries from
   * extra_first[g] up to extra_first[g + 1], and owned node i those from extra_first[ghost_count + i] likewise. */
  uint32_t planes[WEFT_EXTRA + 1], plane_sizes[WEFT_EXTRA + 1];
  size_t spill_size; /* in entries */
} weft_cell_plan;

typedef bool (*weft_cpu_kernel)(const weft_cell_job *job);

typedef struct {
  weft_cpu_kernel cpu[WEFT_ISA_COUNT];
  bool (*cuda)(const weft_cell_job *job, void *stream);
} weft_form_kernels;

/* The library's own, for doubles and then for floats. */
extern const weft_form_kernels weft_helmholtz_kernels[2], weft_transport_kernels[2];

enum { WEFT_TRANSPORT_COEFFICIENTS = 5 };

/* What is integrated, in one precision. */
typedef struct {
  weft_form_kernels kernels;
  int components, coefficient_count;
  weft_cell_rule rules[WEFT_CELL_KINDS];
} weft_form_plan;

/* A sparse row that boundary conditions add to the result, or put in its place. Nodes are the part's. */
typedef struct {
  int32_t node, first, count;
  bool replaces;
} weft_boundary_row;

/* What a form adds to the data of a part's cells, as bytes into one buffer. */
typedef struct {
  size_t coefficients, fixed, rows, columns, values;
  bool has_fixed;
  int32_t owned_rows, ghost_rows; /* in that order */
} weft_form_arrays;

typedef enum {
  WEFT_FORM_CELLS,
  WEFT_FORM_X,
  WEFT_FORM_X_GHOSTS,
  WEFT_FORM_Y,
  WEFT_FORM_Y_GHOSTS,
  WEFT_FORM_SPILL,
  WEFT_FORM_DATA,
  WEFT_FORM_BUFFERS
} weft_form_buffer;

/* The plans outlast the tasks and never change. */
typedef struct {
  const weft_cell_plan *cells;
  const weft_form_plan *form;
  const weft_form_arrays *arrays;
  weft_phase first_phase, last_phase;
  int block;
  bool diagonal, single;
  int buffers[WEFT_FORM_BUFFERS]; /* the place of each among the task's, or -1 */
} weft_form_arguments;

/* Applies the cells of some phases. y's ghosts are complete after the border, and its owned entries after the last. */
WEFT_DECLARE_CODELET(form_cells);

typedef struct {
  size_t rows; /* bytes into the form's data */
  int count, block;
} weft_form_clear_arguments;

/* The form's data, and owned doubles: zeroes those of the rows that replace. */
WEFT_DECLARE_CODELET(form_clear);

#endif
