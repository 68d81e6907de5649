/* The stencil of stencil.h as a Weft operator: each rank has a slab, in one part. */
#ifndef WEFT_BENCH_SLAB_H
#define WEFT_BENCH_SLAB_H

#include "apps/bench/stencil.h"

#include <weft.h>

typedef struct {
  slab shape;
  int planes_a_task;
  weft_layout *layout;
  weft_operator *op;
  weft_vector *x, *y; /* x holds the input */
  weft_scalar *product;
} slab_problem;

/* Given the sizes in `shape`, and `planes_a_task`. Destroy the problem even if this fails. */
weft_status slab_create(weft_context *context, slab_problem *problem);
void slab_destroy(slab_problem *problem);

/* y = A x, with the ghosts of x as they are. */
weft_status slab_compute(const slab_problem *problem, weft_vector *x, weft_vector *y);

/* y . y */
weft_status slab_check(const slab_problem *problem, double *check);

#endif
