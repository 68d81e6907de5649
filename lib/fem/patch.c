/* The trees' vertices keep their numbers. Any other is the middle between two older ones, and that pair is its name in
 * every tree that has it, so no coordinates need be turned from one tree to the next. */
#include "lib/fem/patch.h"

#include "lib/runtime/error.h"
#include "lib/runtime/group.h"
#include "lib/runtime/ranks.h"
#include "lib/sparse/reach.h"

#include <string.h>

enum { MOST_LEVELS = 32, LATTICE = 27 };

typedef struct {
  const weft_topology *topology;
  weft_reach middles;
  weft_leaf last;                         /* whose ancestors these are: */
  int32_t lattices[MOST_LEVELS][LATTICE]; /* their children's vertices, three a direction */
} namer;

static const int lattice_steps[] = {1, 3, 9};

static int lattice_place(int corner) { return (corner & 1) + 3 * (corner >> 1 & 1) + 9 * (corner >> 2); }

/* Of the opposite pairs around the middle of a face or a cell, the one with the lowest number names it. */
static weft_status name_middle(namer *n, int32_t *middle, int axes) {
  weft_global name = INT64_MAX;
  for (int axis = 0; axis < 3; axis++) {
    if (!(axes >> axis & 1)) continue;
    const weft_global pair = weft_pair_index(middle[-lattice_steps[axis]], middle[lattice_steps[axis]]);
    if (pair < name) name = pair;
  }
  WEFT_TRY(weft_reach_place(&n->middles, name, middle));
  *middle += n->topology->vertex_count;
  return WEFT_OK;
}

/* A set of axes comes after its subsets, and so a middle after those around it. */
static weft_status split(namer *n, const int32_t *vertices, int32_t *lattice) {
  const int corners = 1 << n->topology->dimension;
  for (int corner = 0; corner < corners; corner++) lattice[2 * lattice_place(corner)] = vertices[corner];
  for (int axes = 1; axes < corners; axes++)
    for (int corner = 0; corner < corners; corner++)
      if ((corner & axes) == 0)
        WEFT_TRY(name_middle(n, &lattice[2 * lattice_place(corner) + lattice_place(axes)], axes));
  return WEFT_OK;
}

static weft_status name_corners(namer *n, const weft_leaf *leaf, int32_t *vertices, int32_t *parent) {
  const int dimension = n->topology->dimension;
  memcpy(vertices, n->topology->vertices + ((size_t)leaf->tree << dimension), sizeof *vertices << dimension);
  bool known = leaf->tree == n->last.tree;
  for (int level = 0; level < leaf->level; level++) {
    const int child = weft_leaf_child(leaf, level + 1);
    if (!known) WEFT_TRY(split(n, vertices, n->lattices[level]));
    known = known && level < n->last.level && child == weft_leaf_child(&n->last, level + 1);
    memcpy(parent, vertices, sizeof *vertices << dimension);
    for (int corner = 0; corner < 1 << dimension; corner++)
      vertices[corner] = n->lattices[level][lattice_place(child) + lattice_place(corner)];
  }
  n->last = *leaf;
  return WEFT_OK;
}

static weft_status find_vertices(const weft_mesh *mesh, namer *n, weft_pool *pool, weft_patch *patch) {
  const size_t count = (size_t)patch->count << patch->dimension;
  WEFT_NEW(pool, patch->vertices, count);
  if (weft_mesh_cell_count(mesh) > mesh->coarse->tree_count) WEFT_NEW(pool, patch->parents, count);
  for (size_t use = 0; use < count; use += 1 << patch->dimension)
    WEFT_TRY(name_corners(n, &patch->cells[use >> patch->dimension].leaf, patch->vertices + use,
                          (patch->parents ? patch->parents : patch->vertices) + use));
  const int32_t vertex_count = n->topology->vertex_count + n->middles.ghost_count;
  WEFT_NEW(pool, patch->starts, (size_t)vertex_count + 1);
  WEFT_NEW(pool, patch->uses, count);
  return weft_group_by_keys(mesh->coarse->context, patch->vertices, (uint32_t)count, vertex_count, patch->starts,
                            patch->uses);
}

/* Where all leaves are trees, their vertices tell which touch, which spares p4est's 6 us a tree. */
static weft_status list_touching_trees(const weft_mesh *mesh, weft_pool *pool, weft_placed_leaves *ghosts) {
  const weft_topology *t = &mesh->coarse->topology;
  const int32_t first = mesh->leaf_count ? mesh->leaves->tree : 0, end = first + mesh->leaf_count;
  bool *touches = NULL;
  WEFT_NEW(pool, touches, t->tree_count);
  for (int32_t use = first << t->dimension; use < end << t->dimension; use++) {
    const int32_t *uses = t->uses + t->starts[t->vertices[use]], *last = t->uses + t->starts[t->vertices[use] + 1] - 1;
    for (; *uses >> t->dimension < first; uses++) touches[*uses >> t->dimension] = true;
    for (; *last >> t->dimension >= end; last--) touches[*last >> t->dimension] = true;
  }
  for (int32_t tree = 0; tree < t->tree_count; tree++) ghosts->count += touches[tree];
  WEFT_NEW(pool, ghosts->each, ghosts->count);
  for (int32_t tree = 0, count = 0; tree < t->tree_count; tree++) {
    if (!touches[tree]) continue;
    int ranks[2];
    mesh->coarse->methods->find_ranks(mesh->forest, &(weft_leaf){tree}, ranks);
    ghosts->each[count++] = (weft_placed_leaf){{tree}, ranks[0], tree};
  }
  return WEFT_OK;
}

static weft_status list_cells(const weft_mesh *mesh, weft_pool *pool, weft_patch *patch) {
  const weft_coarse_mesh *coarse = mesh->coarse;
  const weft_global first = weft_ranks_offset(coarse->comm, mesh->leaf_count);
  const int rank = weft_rank(coarse->context);
  weft_placed_leaves ghosts = {0};
  if (weft_rank_count(coarse->context) > 1)
    WEFT_TRY(weft_mesh_cell_count(mesh) > coarse->tree_count ? coarse->methods->list_ghosts(mesh->forest, pool, &ghosts)
                                                             : list_touching_trees(mesh, pool, &ghosts));
  patch->count = mesh->leaf_count + ghosts.count;
  WEFT_NEW(pool, patch->cells, patch->count);
  for (int32_t i = 0; i < ghosts.count; i++) {
    const bool before = ghosts.each[i].rank < rank;
    patch->cells[before ? i : i + mesh->leaf_count] = ghosts.each[i];
    patch->first_own += before;
  }
  for (weft_local i = 0; i < mesh->leaf_count; i++)
    patch->cells[patch->first_own + i] = (weft_placed_leaf){mesh->leaves[i], rank, first + i};
  return WEFT_OK;
}

weft_status weft_patch_find(const weft_mesh *mesh, weft_pool *pool, weft_patch *patch) {
  namer n = {&mesh->coarse->topology, .last.tree = -1};
  *patch = (weft_patch){mesh->coarse->dimension};
  weft_status status = list_cells(mesh, pool, patch);
  if (status == WEFT_OK) status = find_vertices(mesh, &n, pool, patch);
  weft_reach_free(&n.middles);
  return weft_agree(mesh->coarse->context, status);
}
