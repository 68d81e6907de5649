/* The matrices of a form's cells, on the host. */
#ifndef WEFT_FEM_CELL_MATRICES_H
#define WEFT_FEM_CELL_MATRICES_H

#include "lib/fem/operator.h"

/* The rank's slots are numbered part after part. A matrix has, for each node, for each unknown of the cell, what that
 * adds to the node's components. */
typedef struct {
  weft_local *firsts;  /* each part's first slot, and the end */
  weft_local *numbers; /* of each slot's matrix */
  double *values;
} weft_cell_matrices;

/* In `pool`. Not collective. */
weft_status weft_cell_matrices_create(const weft_form_operator *op, weft_pool *pool, weft_cell_matrices *matrices);

#endif
