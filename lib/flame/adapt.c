/* Moves a flame to a new mesh, with all its enthalpy and the whole mass of each species. */
#include "lib/flame/flame.h"

#include "lib/fem/cell.h"
#include "lib/runtime/ranks.h"

#include <math.h>
#include <weft/trace.h>

/* The mesh is looked at once some node's temperature may have changed by this part of itself, in which time a front
 * crosses less than half a cell, and at least every so many steps. One that cannot change needs few looks, unless
 * chemistry is fast beside conduction within its cells. */
static const double change_between_looks = 0.6, suspect_damkohler = 0.008;
enum { STEPS_BETWEEN_LOOKS = 16, FIXED_MESH_PATIENCE = 16 };

/* The work of a cell in transport: a plain one's, and what hanging nodes and a metric by point add to it. The reactor
 * counts and spreads the chemistry itself. */
enum { PLAIN_WORK = 10, HANGING_WORK = 5, METRIC_WORK = 2 };

/* Ranks may differ from their mean work by this part of it. */
static const double tolerated_imbalance = 0.03;

static weft_status count_work(const weft_cell_view *cell, void *data) {
  int *work = data;
  work[cell->leaf - cell->space->mesh->leaves] =
      PLAIN_WORK + (cell->hanging ? HANGING_WORK : 0) + (cell->geometry.kind > WEFT_AFFINE ? METRIC_WORK : 0);
  return WEFT_OK;
}

static weft_status count_mesh(weft_mesh *mesh, weft_pool *pool, int **work) {
  weft_context *context = mesh->coarse->context;
  weft_space *space = NULL;
  *work = weft_pool_allocate(pool, (size_t)mesh->leaf_count, sizeof **work);
  WEFT_TRY_ALL(context, *work ? WEFT_OK : WEFT_ERROR_MEMORY);
  WEFT_TRY(weft_space_create(mesh, 1, &space));
  const weft_status status = weft_agree(context, weft_space_visit(space, NULL, WEFT_READ, count_work, *work));
  weft_space_destroy(space);
  return status;
}

/* Replaces the mesh if its work is uneven. */
static weft_status share_work(weft_pool *pool, weft_mesh **mesh) {
  const int ranks = weft_rank_count((*mesh)->coarse->context);
  int *work = NULL;
  if (ranks == 1) return WEFT_OK;
  WEFT_TRY(count_mesh(*mesh, pool, &work));
  weft_global total = 0;
  for (weft_local leaf = 0; leaf < (*mesh)->leaf_count; leaf++) total += work[leaf];
  weft_global most = total;
  weft_ranks_allreduce((*mesh)->coarse->comm, &total, 1, MPI_INT64_T, MPI_SUM);
  weft_ranks_allreduce((*mesh)->coarse->comm, &most, 1, MPI_INT64_T, MPI_MAX);
  if ((double)most * ranks <= (1 + tolerated_imbalance) * (double)total) return WEFT_OK;
  weft_mesh *moved = NULL;
  WEFT_TRY(weft_mesh_repartition(*mesh, work, &moved));
  weft_mesh_destroy(*mesh);
  *mesh = moved;
  return WEFT_OK;
}

weft_status weft_flame_next_mesh(weft_flame *flame, weft_mesh **mesh) {
  weft_pool pool = {0};
  weft_mark *marks = NULL;
  *mesh = NULL;
  weft_status status = weft_flame_mark(flame, &pool, &marks);
  if (status == WEFT_OK && marks) status = weft_mesh_adapt(flame->grid->mesh, marks, mesh);
  if (status == WEFT_OK && marks) status = share_work(&pool, mesh);
  weft_pool_free(&pool);
  if (status != WEFT_OK) weft_mesh_destroy(*mesh);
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
  if (flame->steady) return WEFT_OK;
  const bool suspect = flame->values[WEFT_SCALAR_GAUGES][WEFT_GAUGE_DAMKOHLER] > suspect_damkohler;
  const int patience = flame->setup->refinements > 0 || suspect ? 1 : FIXED_MESH_PATIENCE;
  if (clock->unchecked_change < patience * change_between_looks &&
      fmod(clock->steps, patience * STEPS_BETWEEN_LOOKS) != 0)
    return WEFT_OK;
  clock->unchecked_change = 0;
  weft_phase_begin(flame->context, "adaptation");
  const weft_status status = adapt(flame);
  weft_phase_end(flame->context);
  return status;
}
