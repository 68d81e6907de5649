/* The two-stage, L-stable SDIRK method of second order, for M du/dt = -D K u.
 *
 * With g = 1 - 1/sqrt(2) and S = g dt D K, a backward Euler step of length g dt changes u by d(u) = -(M + S)^-1 S u.
 * The method is two of these: w = u + (1 - g)/g d(u), then w + d(w). Solving for the change, not for the new state,
 * makes the solver's error a fraction of that change, however many steps there are. */
#include "lib/flame/diffusion.h"

#include <math.h>

static const double stage_length = 1 - M_SQRT1_2;

/* A column that is uniform but for rounding, such as an inert gas's, is solved to this root mean square and no further.
 */
static const double negligible_change = 1e-14;

/* The norm of M 1: the residual that an error of one at every node leaves. */
static weft_status measure_mass(weft_diffusion *diffusion, double *norm) {
  weft_layout *layout = weft_operator_layout(diffusion->mass);
  weft_vector *diagonal = NULL;
  weft_scalar *square = NULL;
  weft_status status = weft_vector_create(layout, 1, &diagonal);
  if (status == WEFT_OK) status = weft_scalar_create(weft_layout_context(layout), 1, &square);
  if (status == WEFT_OK) status = weft_operator_diagonal(diffusion->mass, diagonal);
  if (status == WEFT_OK) status = weft_vector_dot(diagonal, diagonal, square);
  if (status == WEFT_OK) status = weft_scalar_get(square, norm);
  *norm = sqrt(*norm);
  weft_scalar_destroy(square);
  weft_vector_destroy(diagonal);
  return status;
}

static weft_status create_operator(weft_space *space, double mass, double diffusion, weft_operator **op) {
  const weft_form form = {.mass = mass, .diffusion = diffusion, .quadrature = WEFT_QUADRATURE_LOBATTO};
  return weft_form_create_operator(space, &form, op);
}

weft_status weft_diffusion_create(weft_space *space, int block, double spread, double tolerance,
                                  weft_diffusion *diffusion) {
  WEFT_TRY(create_operator(space, 1, 0, &diffusion->mass));
  WEFT_TRY(create_operator(space, 0, stage_length * spread, &diffusion->stiffness));
  WEFT_TRY(create_operator(space, 1, stage_length * spread, &diffusion->system));
  WEFT_TRY(weft_vector_create(weft_space_layout(space), block, &diffusion->load));
  WEFT_TRY(weft_vector_create(weft_space_layout(space), block, &diffusion->increment));
  double mass_norm = 0;
  WEFT_TRY(measure_mass(diffusion, &mass_norm));
  const weft_solver_options options = {.relative_tolerance = tolerance,
                                       .absolute_tolerance = negligible_change * mass_norm};
  return weft_solver_create(diffusion->system, block, &options, &diffusion->solver);
}

void weft_diffusion_destroy(weft_diffusion *diffusion) {
  weft_solver_destroy(diffusion->solver);
  weft_vector_destroy(diffusion->increment);
  weft_vector_destroy(diffusion->load);
  weft_operator_destroy(diffusion->system);
  weft_operator_destroy(diffusion->stiffness);
  weft_operator_destroy(diffusion->mass);
}

/* u += weight d(u). */
static weft_status take_stage(weft_diffusion *diffusion, double weight, weft_vector *u) {
  WEFT_TRY(weft_operator_apply(diffusion->stiffness, u, diffusion->load));
  WEFT_TRY(weft_solver_solve(diffusion->solver, diffusion->load, diffusion->increment, NULL));
  return weft_vector_combine(1, u, -weight, diffusion->increment, u);
}

weft_status weft_diffusion_step(weft_diffusion *diffusion, weft_vector *u) {
  WEFT_TRY(take_stage(diffusion, (1 - stage_length) / stage_length, u));
  return take_stage(diffusion, 1, u);
}
