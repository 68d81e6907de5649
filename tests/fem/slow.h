/* a M + b K on a mapped box by plain quadrature, with nothing of the library's: the reference for its kernels. */
#ifndef WEFT_TESTS_FEM_SLOW_H
#define WEFT_TESTS_FEM_SLOW_H

#include <weft/form.h>

/* Adds A x to y and the diagonal of A to `diagonal`, which has one column. `nodes` has the position of each of the
 * `count` entries. */
void slow_apply(const weft_box *box, int degree, const weft_form *form, int count, const double *nodes, int block,
                const double *x, double *y, double *diagonal);

#endif
