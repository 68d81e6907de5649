/* Spaces: cuts a rank's cells into parts, and numbers the nodes over all ranks. */
#include "lib/fem/nodes.h"
#include "lib/fem/part.h"
#include "lib/fem/picks.h"
#include "lib/fem/work.h"
#include "lib/linalg/vector.h"
#include "lib/runtime/error.h"
#include "lib/runtime/parallel.h"
#include "lib/runtime/ranks.h"
#include "lib/runtime/submit.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  weft_space *space;
  weft_pool pool, part_pools[WEFT_MAX_PARTS];
  weft_rank_nodes rank;
  weft_global *global;  /* for each of the forest's nodes */
  weft_local **members; /* for each part */
  weft_layout_part *parts;
  weft_local cuts[WEFT_MAX_PARTS + 1]; /* each part's first leaf */

  /* Where the nodes are picked from those of a higher degree. */
  const weft_space *higher;
  weft_picks picks;
  weft_global *higher_global; /* for each of its forest's nodes: the global index here */
} numbering;

/* Each part begins at the first leaf before which its share of the work is done. */
static void cut_parts(const weft_space *space, numbering *n) {
  const weft_mesh *mesh = space->mesh;
  weft_global total = 0, done = 0;
  for (weft_local leaf = 0; leaf < mesh->leaf_count && space->part_count > 1; leaf++)
    total += weft_leaf_work(mesh, &n->rank.nodes, leaf);
  weft_local leaf = 0;
  for (int part = 1; part < space->part_count; part++) {
    while (done * space->part_count < total * part) done += weft_leaf_work(mesh, &n->rank.nodes, leaf++);
    n->cuts[part] = leaf;
  }
  n->cuts[space->part_count] = mesh->leaf_count;
}

/* A node of this rank belongs to the first part that has it. */
static weft_status assign_owners(const weft_space *space, numbering *n) {
  weft_rank_nodes *rank = &n->rank;
  WEFT_NEW(&n->pool, rank->owner, rank->nodes.count);
  memset(rank->owner, -1, sizeof *rank->owner * rank->nodes.count);
  size_t at = 0;
  if (space->part_count == 1) {
    memset(rank->owner, 0, sizeof *rank->owner * rank->nodes.owned_count);
    return WEFT_OK;
  }
  for (int part = 0; part < space->part_count; part++)
    for (const size_t end = (size_t)n->cuts[part + 1] * space->cell_size; at < end; at++) {
      const weft_local node = rank->nodes.cell_nodes[at];
      if (node < rank->nodes.owned_count && rank->owner[node] < 0) rank->owner[node] = (int16_t)part;
    }
  return WEFT_OK;
}

static weft_status make_part(void *data, int part) {
  numbering *n = data;
  return weft_part_create(n->space, &n->rank, part, n->cuts[part], n->cuts[part + 1], &n->part_pools[part],
                          &n->members[part]);
}

static weft_status make_parts(weft_space *space, numbering *n) {
  WEFT_NEW(&space->pool, space->parts, space->part_count);
  WEFT_NEW(&n->pool, n->members, space->part_count);
  WEFT_NEW(&n->pool, n->parts, space->part_count);
  const bool shared = space->part_count > 1 || weft_rank_count(space->context) > 1; /* else there are no ghosts */
  WEFT_NEW(&n->pool, n->global, shared ? n->rank.nodes.count : 0);
  cut_parts(space, n);
  WEFT_TRY(assign_owners(space, n));
  WEFT_TRY((weft_home_is_gpu(space->context, 0) ? weft_parallel_outer
                                                : weft_parallel)(space->context, space->part_count, make_part, n));
  weft_global next = n->rank.nodes.first_owned;
  for (int part = 0; part < space->part_count; part++) {
    const weft_cell_plan *plan = &space->parts[part].plan;
    n->parts[part] = (weft_layout_part){next, plan->owned_count, plan->ghost_count};
    for (weft_local i = 0; shared && i < plan->owned_count; i++) n->global[n->members[part][i]] = next + i;
    next += plan->owned_count;
  }
  return weft_parts_write_shapes(space, n->higher == space ? NULL : n->higher);
}

static weft_status list_ghosts(const weft_space *space, numbering *n) {
  for (int index = 0; index < space->part_count; index++) {
    weft_layout_part *part = &n->parts[index];
    weft_global *ghosts = NULL;
    WEFT_NEW(&n->pool, ghosts, part->ghost_count);
    for (weft_local i = 0; i < part->ghost_count; i++) ghosts[i] = n->global[n->members[index][part->owned_count + i]];
    part->ghosts = ghosts;
  }
  return WEFT_OK;
}

static weft_status pick_nodes(const weft_space *space, numbering *n) {
  WEFT_NEW(&n->pool, n->higher_global, weft_rank_count(space->context) > 1 ? n->higher->forest_nodes.count : 0);
  return weft_picks_find(space, n->higher, &n->pool, &n->picks, &n->rank.nodes);
}

static weft_status share_indices(const weft_space *space, numbering *n) {
  const weft_forest_nodes *nodes = n->higher ? &n->higher->forest_nodes : &n->rank.nodes;
  if (weft_rank_count(space->context) == 1) return WEFT_OK;
  for (weft_local i = 0; n->higher && i < nodes->owned_count; i++)
    if (weft_picks_have(&n->picks, i)) n->higher_global[i] = n->global[weft_picks_below(&n->picks, i)];
  weft_global *indices = n->higher ? n->higher_global : n->global;
  WEFT_TRY(weft_nodes_share(space->mesh, nodes, indices));
  for (weft_local i = nodes->owned_count; n->higher && i < nodes->count; i++)
    if (weft_picks_have(&n->picks, i)) n->global[weft_picks_below(&n->picks, i)] = n->higher_global[i];
  return WEFT_OK;
}

static weft_status make_layout(weft_space *space, numbering *n) {
  const weft_coarse_mesh *coarse = space->mesh->coarse;
  if (!n->higher) {
    n->rank.nodes = space->forest_nodes;
    if (coarse->along_x) n->higher = space;
  }
  if (n->higher) {
    WEFT_TRY_ALL(space->context, pick_nodes(space, n));
    n->rank.nodes.first_owned = weft_ranks_offset(coarse->comm, n->rank.nodes.owned_count);
  }
  WEFT_TRY_ALL(space->context, make_parts(space, n));
  WEFT_TRY(share_indices(space, n));
  WEFT_TRY_ALL(space->context, list_ghosts(space, n));
  return weft_layout_create(space->context, space->part_count, n->parts, &space->layout);
}

static weft_status allocate(weft_mesh *mesh, int degree, weft_space **space) {
  const weft_coarse_mesh *coarse = mesh->coarse;
  WEFT_NEW_ON_ALL(coarse->context, *space);
  weft_space *made = *space;
  *made = (weft_space){{0},
                       coarse->context,
                       mesh,
                       coarse->dimension,
                       weft_rule_lobatto(degree + 1),
                       weft_power(degree + 1, coarse->dimension),
                       .part_count = weft_part_count(coarse->context)};
  double lower_half[WEFT_LINE];
  for (int i = 0; i <= degree; i++) lower_half[i] = (made->nodes.points[i] - 1) / 2;
  made->half = weft_basis_values(&made->nodes, degree + 1, lower_half);
  return WEFT_OK;
}

static weft_status check_size(const weft_mesh *mesh, int degree) {
  WEFT_CHECK(degree >= 1 && degree <= WEFT_MAX_DEGREE, WEFT_ERROR_ARGUMENT, "a space has a degree from 1 to %d, not %d",
             WEFT_MAX_DEGREE, degree);
  return weft_mesh_check_numbering(mesh, degree);
}

weft_status weft_space_begin(weft_mesh *mesh, int degree, weft_space **space) {
  *space = NULL;
  WEFT_TRY_ALL(mesh->coarse->context, check_size(mesh, degree));
  WEFT_TRY(weft_ranks_check_same(mesh->coarse->comm, "a space's degree", degree));
  WEFT_TRY(allocate(mesh, degree, space));
  const weft_status status = weft_nodes_find(mesh, degree, &(*space)->pool, &(*space)->forest_nodes);
  if (status == WEFT_OK) return WEFT_OK;
  weft_space_destroy(*space);
  *space = NULL;
  return status;
}

static weft_status finish(const weft_space *higher, weft_space **space) {
  numbering n = {*space, .higher = higher};
  const weft_status status = make_layout(*space, &n);
  for (int part = 0; part < n.space->part_count; part++) weft_pool_free(&n.part_pools[part]);
  weft_pool_free(&n.pool);
  if (status == WEFT_OK) return WEFT_OK;
  weft_space_destroy(*space);
  *space = NULL;
  return status;
}

weft_status weft_space_finish(weft_space **space) { return finish(NULL, space); }

weft_status weft_space_create(weft_mesh *mesh, int degree, weft_space **space) {
  WEFT_REQUIRE(mesh);
  WEFT_REQUIRE(space);
  WEFT_TRY(weft_space_begin(mesh, degree, space));
  return finish(NULL, space);
}

weft_status weft_space_create_lower(const weft_space *higher, int degree, weft_space **space) {
  WEFT_TRY(allocate(higher->mesh, degree, space));
  return finish(higher, space);
}

void weft_space_destroy(weft_space *space) {
  if (!space) return;
  for (int part = 0; space->parts && part < space->part_count; part++) {
    weft_spills_destroy(space->parts[part].spills);
    weft_buffer_destroy(&space->parts[part].data);
    weft_pool_free(&space->parts[part].pool);
  }
  weft_nodes_destroy(space->mesh, &space->forest_nodes);
  weft_layout_destroy(space->layout);
  weft_pool_free(&space->pool);
  free(space);
}

int weft_space_part_of(const weft_space *space, weft_local leaf) {
  int low = 0;
  for (int high = space->part_count; high - low > 1;) {
    const int middle = (low + high) / 2;
    *(space->parts[middle].first_leaf <= leaf ? &low : &high) = middle;
  }
  return low;
}

weft_layout *weft_space_layout(const weft_space *space) { return space->layout; }

weft_status weft_space_check_vector(const char *call, const weft_space *space, const weft_vector *v) {
  WEFT_CHECK(space, WEFT_ERROR_ARGUMENT, "%s: the space is NULL", call);
  WEFT_TRY(weft_vector_check(call, v));
  WEFT_CHECK(weft_vector_layout(v) == space->layout, WEFT_ERROR_ARGUMENT, "%s: the vector's layout is not the space's",
             call);
  return WEFT_OK;
}
