/* Time steps of du/dt = D div grad u, with no flux through the boundary, in every column of a field. */
#ifndef WEFT_FLAME_DIFFUSION_H
#define WEFT_FLAME_DIFFUSION_H

#include <weft/form.h>
#include <weft/solver.h>

/* Starts as {0}. Every call is collective. */
typedef struct {
  weft_operator *mass; /* M, which is diagonal */
  weft_operator *stiffness, *system;
  weft_solver *solver;
  weft_vector *load, *increment;
} weft_diffusion;

/* `spread` is D times the step, in m^2. `tolerance` is relative to a step's change. Destroy it even after a failure. */
weft_status weft_diffusion_create(weft_space *space, int block, double spread, double tolerance,
                                  weft_diffusion *diffusion);

void weft_diffusion_destroy(weft_diffusion *diffusion);

/* Submits tasks and returns at once. */
weft_status weft_diffusion_step(weft_diffusion *diffusion, weft_vector *u);

#endif
