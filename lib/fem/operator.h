/* The operator of a form, as the library sees it. */
#ifndef WEFT_FEM_OPERATOR_H
#define WEFT_FEM_OPERATOR_H

#include "lib/fem/boundary.h"
#include "lib/runtime/submit.h"

typedef struct {
  weft_form_arrays arrays;
  weft_buffer data;
} weft_form_part;

typedef struct {
  weft_space *space;
  weft_operator *as_operator;
  weft_form_plan plans[2]; /* for doubles, and for floats */
  bool supports[2];
  /* The form, without what was the application's: it has no physics or boundary values, and its function for the
   * coefficients changes none. */
  weft_form form;
  bool has_physics;
  weft_form_part parts[];
} weft_form_operator;

/* Fails, naming `call`, unless `op` is from weft_form_create_operator(). */
weft_status weft_form_operator_of(const char *call, const weft_operator *op, const weft_form_operator **form);

/* An array of a part's data. Tasks only read that, so the host may do so at any time. */
static inline void *weft_form_array(const weft_form_part *part, size_t offset) {
  return (char *)part->data.host + offset;
}

/* Of one cell, at all its points. */
static inline int weft_form_coefficient_count(const weft_form_operator *op) {
  return op->plans[0].coefficient_count * weft_power(op->plans[0].rules[WEFT_CURVED].points, op->space->dimension);
}

/* The first of a cell's coefficients. The others follow point by point, the part's `group` apart. */
static inline double *weft_form_coefficients(const weft_form_operator *op, int part, weft_local slot) {
  return (double *)weft_form_array(&op->parts[part], op->parts[part].arrays.coefficients) +
         weft_interleaved(slot, weft_form_coefficient_count(op), op->space->parts[part].plan.group);
}

static inline int32_t weft_form_fixed_code(const weft_form_operator *op, int part, weft_local slot) {
  const weft_form_arrays *arrays = &op->parts[part].arrays;
  return arrays->has_fixed ? ((const int32_t *)weft_form_array(&op->parts[part], arrays->fixed))[slot] : 0;
}

/* Makes the operator of the conditions' form. Unless it `fixes` them, it leaves Dirichlet nodes free. Collective. */
weft_status weft_form_create_with(weft_space *space, const weft_conditions *conditions, bool fixes, weft_operator **op);

/* Fails unless the form's own fields are sound. */
weft_status weft_form_check(const weft_form *form);

/* Makes and fills the data of the operator's parts. Not collective. */
weft_status weft_form_fill_parts(weft_form_operator *op, const weft_conditions *conditions, bool fixes);

/* The `approximate_inverse` method: multigrid, if it applies and pays. */
weft_status weft_multigrid_offer(void *form, int block, weft_operator **inverse);

/* y = A x, or the diagonal if x is NULL. Collective. Submits tasks and returns at once. */
weft_status weft_form_submit(weft_form_operator *op, weft_vector *x, weft_vector *y);

/* Gets each task of form_cells before it is submitted, and submits another codelet's in its place. */
typedef struct weft_form_detour {
  weft_status (*submit)(const struct weft_form_detour *detour, int part, bool reads_ghosts, weft_task task);
} weft_form_detour;

weft_status weft_form_submit_through(weft_form_operator *op, const weft_form_detour *detour, weft_vector *x,
                                     weft_vector *y);

#endif
