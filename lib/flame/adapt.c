/* Moves a flame to a new mesh, with all its enthalpy and the whole mass of each species. */
#include "lib/flame/flame.h"

#include <math.h>
#include <weft/trace.h>

/* The mesh is looked at once some node's temperature may have changed by this part of itself, in which time a front
 * crosses less than half a cell, and at least every so many steps. One that cannot change needs fewer looks. */
static const double change_between_looks = 0.6;
enum { STEPS_BETWEEN_LOOKS = 16, FIXED_MESH_PATIENCE = 4 };

weft_status weft_flame_next_mesh(weft_flame *flame, weft_mesh **mesh) {
  weft_pool pool = {0};
  weft_mark *marks = NULL;
  *mesh = NULL;
  weft_status status = weft_flame_mark(flame, &pool, &marks);
  if (status == WEFT_OK && marks) status = weft_mesh_adapt(flame->grid->mesh, marks, mesh);
  weft_pool_free(&pool);
  return status;
}

/* Interpolation keeps the integrals where cells are halved. Where they are merged the gas is smooth, and the limiter's
 * last stage makes up the little that is lost. */
static weft_status carry(weft_grid *from, weft_grid *to) {
  WEFT_TRY(weft_grid_expose(from));
  WEFT_TRY(weft_vector_dot(from->vectors[WEFT_FLAME_Y], from->vectors[WEFT_FLAME_STATE],
                           from->flame->scalars[WEFT_SCALAR_TOTALS]));
  for (int array = 0; array < WEFT_KEPT_COUNT; array++)
    WEFT_TRY(weft_space_transfer(from->space, from->vectors[array], to->space, to->vectors[array]));
  return weft_grid_restore(to, false);
}

static weft_status adapt(weft_flame *flame) {
  weft_mesh *mesh = NULL;
  WEFT_TRY(weft_flame_next_mesh(flame, &mesh));
  if (!mesh) return WEFT_OK;
  weft_grid *old = flame->grid, *new = NULL;
  WEFT_TRY(weft_grid_create(flame, mesh, &new));
  const weft_status status = carry(old, new);
  flame->grid = status == WEFT_OK ? new : old;
  weft_grid_destroy(status == WEFT_OK ? old : new);
  flame->clock.adaptations++;
  return status;
}

weft_status weft_flame_follow(weft_flame *flame) {
  weft_flame_clock *clock = &flame->clock;
  const int patience = flame->setup->refinements > 0 ? 1 : FIXED_MESH_PATIENCE;
  if (clock->unchecked_change < patience * change_between_looks &&
      fmod(clock->steps, patience * STEPS_BETWEEN_LOOKS) != 0)
    return WEFT_OK;
  clock->unchecked_change = 0;
  weft_phase_begin(flame->context, "adaptation");
  const weft_status status = adapt(flame);
  weft_phase_end(flame->context);
  return status;
}
