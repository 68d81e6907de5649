/* Moves a flame to a new mesh, with all its enthalpy and the whole mass of each species.
 *
 * Cells are judged by the state at the start of a step, and the mesh that they ask for takes over a few steps later.
 * Both times follow from the clock alone. On a GPU the host does the work while those steps run, and on CPUs when it is
 * due, with the same result. */
#include "lib/flame/flame.h"

#include "lib/cell/reactor.h"
#include "lib/fem/work.h"
#include "lib/linalg/vector.h"
#include "lib/runtime/ranks.h"

#include <math.h>
#include <weft/trace.h>

/* The mesh is looked at once some node's temperature may have changed by this part of itself, in which time a front
 * crosses less than half a cell, and at least every so many steps. One that cannot change needs few looks, unless
 * chemistry is fast beside conduction within its cells. */
static const double change_between_looks = 0.6, suspect_damkohler = 0.008;
enum { STEPS_BETWEEN_LOOKS = 16, FIXED_MESH_PATIENCE = 16 };

weft_status weft_flame_next_mesh(weft_flame *flame, weft_mesh **mesh) {
  *mesh = NULL;
  WEFT_TRY(weft_mesh_adapt(flame->grid->mesh, flame->plan.marks, mesh));
  const weft_status status = weft_mesh_share_work(mesh);
  if (status != WEFT_OK) weft_mesh_destroy(*mesh);
  return status;
}

static void discard_grid(weft_flame_plan *plan) {
  weft_grid_destroy(plan->grid);
  plan->grid = NULL;
}

void weft_flame_drop_plan(weft_flame *flame) {
  discard_grid(&flame->plan);
  weft_pool_free(&flame->plan.pool);
  flame->plan = (weft_flame_plan){0};
}

/* Until the planned grid has `stages`. */
static weft_status build(weft_flame *flame, int stages) {
  weft_flame_plan *plan = &flame->plan;
  if (!plan->grid) {
    weft_mesh *mesh = NULL;
    WEFT_TRY(weft_flame_next_mesh(flame, &mesh));
    WEFT_TRY(weft_grid_begin(flame, mesh, &plan->grid));
  }
  const weft_status status = weft_grid_build(plan->grid, stages);
  if (status != WEFT_OK) discard_grid(plan);
  return status;
}

/* Without the chemistry's costs, the first step would leave the ranks that have the front alone with it. */
static weft_status carry_costs(weft_grid *from, weft_grid *to) {
  weft_context *context = from->flame->context;
  weft_vector *before = NULL, *after = to->vectors[WEFT_FLAME_LOAD];
  if (weft_rank_count(context) == 1) return WEFT_OK;
  WEFT_TRY(weft_vector_create_on_host(from->space->layout, 1, &before));
  weft_status status = weft_agree(context, weft_cells_get_costs(&from->reactor->cells, before));
  if (status == WEFT_OK) status = weft_space_transfer(from->space, before, to->space, after);
  weft_vector_destroy(before);
  WEFT_TRY(status);
  return weft_agree(context, weft_cells_expect_costs(&to->reactor->cells, after));
}

/* Interpolation keeps the integrals where cells are halved. Where they are merged the gas is smooth, and the limiter's
 * last stage makes up the little that is lost. The old grid frees most of its memory before the new one takes any. */
static weft_status carry(weft_grid *from, weft_grid *to) {
  WEFT_TRY(weft_grid_expose(from));
  WEFT_TRY(weft_vector_dot(from->vectors[WEFT_FLAME_Y], from->vectors[WEFT_FLAME_STATE],
                           from->flame->scalars[WEFT_SCALAR_TOTALS]));
  weft_grid_vacate(from);
  WEFT_TRY(weft_grid_finish(to));
  WEFT_TRY(carry_costs(from, to));
  for (int array = 0; array < WEFT_KEPT_COUNT; array++)
    WEFT_TRY(weft_space_transfer(from->space, from->vectors[array], to->space, to->vectors[array]));
  return weft_grid_restore(to, false);
}

static weft_status move(weft_flame *flame) {
  weft_flame_plan *plan = &flame->plan;
  weft_status status = build(flame, WEFT_GRID_STAGES - 1);
  if (status == WEFT_OK) status = carry(flame->grid, plan->grid);
  if (status == WEFT_OK) {
    weft_grid *old = flame->grid;
    flame->grid = plan->grid;
    plan->grid = old;
    flame->clock.adaptations++;
  }
  weft_flame_drop_plan(flame);
  flame->clock.mesh_wait = 0;
  return status;
}

weft_status weft_flame_look(weft_flame *flame) {
  WEFT_TRY(weft_grid_finish(flame->grid));
  if (flame->clock.steps == 0 || flame->clock.last_look != flame->clock.steps) return WEFT_OK;
  weft_phase_begin(flame->context, "adaptation");
  const weft_status status = weft_flame_gather_evidence(flame);
  weft_phase_end(flame->context);
  return status;
}

/* The stages are spread over the steps that are left. */
static weft_status work_ahead(weft_flame *flame) {
  const weft_flame_plan *plan = &flame->plan;
  if (plan->unjudged) {
    WEFT_TRY(weft_flame_mark(flame));
    return plan->marks ? build(flame, plan->pressing ? WEFT_GRID_STAGES - 1 : 0) : WEFT_OK;
  }
  const int built = plan->grid ? plan->grid->stages : 0;
  return build(flame, built + (int)round((WEFT_GRID_STAGES - 1 - built) / fmax(1, flame->clock.mesh_wait)));
}

/* A numerical failure reaches all ranks, and may be that of a task of the step: the work is done again when it is due.
 * Memory may run out on one rank alone, which must then make no more collective calls. */
weft_status weft_flame_meanwhile(weft_flame *flame) {
  if (!flame->works_ahead || (!flame->plan.unjudged && !flame->plan.marks)) return WEFT_OK;
  weft_phase_begin(flame->context, "adaptation");
  const weft_status status = work_ahead(flame);
  weft_phase_end(flame->context);
  return status == WEFT_ERROR_NUMERICAL ? WEFT_OK : status;
}

/* A reduction for the evidence or the planned grid may have run after the task that failed. It then fails for good,
 * or has left the solver without its preconditioner. */
weft_status weft_flame_recover(weft_flame *flame) {
  discard_grid(&flame->plan);
  return weft_flame_look(flame);
}

static bool is_time_to_look(const weft_flame *flame) {
  const weft_flame_clock *clock = &flame->clock;
  const bool suspect = flame->values[WEFT_SCALAR_GAUGES][WEFT_GAUGE_DAMKOHLER] > suspect_damkohler;
  const int patience = flame->setup->refinements > 0 || suspect ? 1 : FIXED_MESH_PATIENCE;
  return clock->unchecked_change >= patience * change_between_looks ||
         clock->steps >= clock->last_look + patience * STEPS_BETWEEN_LOOKS;
}

/* Unless it is pressing, the new mesh can wait until the next look. */
static weft_status follow(weft_flame *flame) {
  weft_flame_clock *clock = &flame->clock;
  const weft_flame_plan *plan = &flame->plan;
  if (clock->last_look > 0 && clock->last_look == clock->steps - 1) {
    if (plan->unjudged) WEFT_TRY(weft_flame_mark(flame));
    const double steps_to_look = ceil(change_between_looks / fmax(clock->unchecked_change, 1e-3)) - 1;
    clock->mesh_wait = plan->marks && !plan->pressing ? fmin(WEFT_GRID_STAGES - 1, steps_to_look) : 0;
  } else if (clock->mesh_wait > 0) {
    clock->mesh_wait--;
  }
  if (is_time_to_look(flame)) {
    clock->last_look = clock->steps;
    clock->unchecked_change = clock->mesh_wait = 0;
  }
  return plan->marks && clock->mesh_wait == 0 ? move(flame) : WEFT_OK;
}

weft_status weft_flame_follow(weft_flame *flame) {
  if (flame->steady) return WEFT_OK;
  weft_phase_begin(flame->context, "adaptation");
  const weft_status status = follow(flame);
  weft_phase_end(flame->context);
  return status;
}
