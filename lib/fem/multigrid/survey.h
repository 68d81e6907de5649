/* What multigrid needs to know of a form: whether it applies, whether it pays, and whether floats will do. */
#ifndef WEFT_MULTIGRID_SURVEY_H
#define WEFT_MULTIGRID_SURVEY_H

#include "lib/fem/multigrid/grids.h"
#include "lib/fem/operator.h"

/* Fails, with the cause, for a form that is not known to be symmetric and semidefinite. Collective. */
weft_status weft_multigrid_check(const weft_form_operator *op);

/* Whether it applies, and a solve is likely to be faster than with Jacobi, set-up included. Collective. */
weft_status weft_multigrid_pays(const weft_form_operator *op, bool *pays);

/* The sizes of the diagonal of the first grid, without the rows of the identity. */
typedef struct {
  double least, most, sum;
} weft_diagonal_sizes;

/* Collective. */
weft_diagonal_sizes weft_grid_measure(const weft_grid *grid);

/* Floats, unless the form's units would exhaust their range, or its condition their digits. Collective. */
weft_status weft_multigrid_precision(const weft_form_operator *op, weft_diagonal_sizes diagonal, const weft_grid *last,
                                     weft_type *type);

#endif
