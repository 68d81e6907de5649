/* The tables with which the kernels integrate a form. */
#ifndef WEFT_FEM_RULES_H
#define WEFT_FEM_RULES_H

#include "lib/fem/space.h"

#include <weft/form.h>

weft_rule weft_quadrature_rule(const weft_space *space, weft_quadrature quadrature);

/* Makes the symmetry exact, whatever the rounding was, and folds the matrix for the even-odd contraction. */
void weft_rule_fold(weft_line_matrix matrix, int parity, double *table);

/* Fills all but the parameters. `separable` is for separable.h. */
void weft_cell_rule_fill(const weft_space *space, weft_quadrature quadrature, bool separable, weft_cell_rule *rule);

#endif
