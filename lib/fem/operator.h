/* The operator of a form, as the library sees it. */
#ifndef WEFT_FEM_OPERATOR_H
#define WEFT_FEM_OPERATOR_H

#include "lib/fem/space.h"

#include <weft/form.h>

typedef struct {
  weft_buffer data; /* what the form adds to the cells' data */
} weft_form_part;

typedef struct {
  weft_space *space;
  weft_form_plan plan;
  weft_form_part parts[];
} weft_form_operator;

/* y = A x, or the diagonal if x is NULL. Collective. Submits tasks and returns at once. */
weft_status weft_form_submit(weft_form_operator *op, weft_vector *x, weft_vector *y);

#endif
