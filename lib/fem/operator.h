/* The operator of a form, as the library sees it. */
#ifndef WEFT_FEM_OPERATOR_H
#define WEFT_FEM_OPERATOR_H

#include "lib/fem/boundary.h"

typedef struct {
  weft_form_arrays arrays;
  weft_buffer data;
} weft_form_part;

typedef struct {
  weft_space *space;
  weft_form_plan plans[2]; /* for doubles, and for floats */
  bool supports[2];
  weft_form_part parts[];
} weft_form_operator;

/* Makes the operator of the conditions' form. Without `fixed` it leaves Dirichlet nodes free. Collective. */
weft_status weft_form_create_with(weft_space *space, const weft_conditions *conditions, weft_vector *fixed,
                                  weft_operator **op);

/* Fails unless the form's own fields are sound. */
weft_status weft_form_check(const weft_form *form);

/* Makes and fills the data of the operator's parts. Not collective. */
weft_status weft_form_fill_parts(weft_form_operator *op, const weft_conditions *conditions, weft_vector *fixed);

/* y = A x, or the diagonal if x is NULL. Collective. Submits tasks and returns at once. */
weft_status weft_form_submit(weft_form_operator *op, weft_vector *x, weft_vector *y);

#endif
