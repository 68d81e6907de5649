/* A vertex, an edge or a face, and so its nodes, belongs to the first cell that has it. Cells are the trees. */
#include "lib/fem/conforming.h"

#include "lib/comm/route.h"
#include "lib/fem/basis.h"
#include "lib/runtime/ranks.h"

#include <stdlib.h>
#include <string.h>

/* Goes to the owner of a node, and comes back with `value`. */
typedef struct {
  int rank;
  weft_local node; /* on the rank that asks */
  int32_t tree, place;
  weft_global value;
} claim;

/* One for each node of another rank, in their order. */
typedef struct weft_node_claims {
  int32_t first_tree, cell_size; /* here, for answering others' */
  claim *each;
} claims;

/* A piece of a cell starts at a corner and runs along some axes. Its node (i, j, k) along those is that node of the
 * cell `tree` which is so many `steps` from `first`. */
typedef struct {
  int32_t tree;
  int first, steps[3];
} piece;

typedef struct {
  const weft_mesh *mesh;
  const weft_topology *topology;
  int degree, strides[4]; /* of a cell's nodes; the last is their number */
  int32_t first_tree;
  weft_local *cell_nodes; /* until the end, ~g for the g-th node of another rank */
  weft_local owned_count;
  claim *claims;
  size_t claim_count, claim_room;
} numberer;

/* Whether the cell of `other`, a place in the topology's vertices, has the piece at `use` too. */
static bool find_piece(const numberer *n, int32_t use, int axes, int32_t other, piece *found) {
  const int dimension = n->topology->dimension;
  const int32_t *vertices = n->topology->vertices;
  int other_axes = 0;
  *found = (piece){other >> dimension};
  for (int axis = 0; axis < dimension; axis++) {
    found->first += (other >> axis & 1) * n->degree * n->strides[axis];
    if (!(axes >> axis & 1)) continue;
    int along = 0;
    while (along < dimension && vertices[other ^ 1 << along] != vertices[use ^ 1 << axis]) along++;
    if (along == dimension) return false;
    found->steps[axis] = other >> along & 1 ? -n->strides[along] : n->strides[along];
    other_axes |= 1 << along;
  }
  return vertices[other ^ other_axes] == vertices[use ^ axes];
}

/* Among the cells from `tree` on. There is one: that of `use`. */
static piece first_with_piece(const numberer *n, int32_t use, int axes, int32_t tree) {
  const weft_topology *t = n->topology;
  piece found;
  const int32_t *other = t->uses + t->starts[t->vertices[use]];
  while (*other >> t->dimension < tree || !find_piece(n, use, axes, *other, &found)) other++;
  return found;
}

static int place_in(const piece *p, const int at[3]) {
  return p->first + at[0] * p->steps[0] + at[1] * p->steps[1] + at[2] * p->steps[2];
}

static weft_local *node_in(const numberer *n, const piece *p, const int at[3]) {
  return n->cell_nodes + (size_t)(p->tree - n->first_tree) * n->strides[3] + place_in(p, at);
}

static weft_status add_claim(numberer *n, const piece *owner, const int at[3], weft_local *node) {
  int ranks[2];
  n->mesh->coarse->methods->find_ranks(n->mesh->forest, &(weft_leaf){owner->tree}, ranks);
  WEFT_TRY(weft_grow(&n->claims, n->claim_count, &n->claim_room, sizeof *n->claims));
  *node = ~(weft_local)n->claim_count;
  n->claims[n->claim_count++] = (claim){ranks[0], ~*node, owner->tree, place_in(owner, at)};
  return WEFT_OK;
}

/* Those within the piece, without its ends. */
static weft_status number_piece(numberer *n, int32_t use, int axes) {
  piece own;
  find_piece(n, use, axes, use, &own);
  const piece owner = axes == (1 << n->topology->dimension) - 1 ? own : first_with_piece(n, use, axes, 0);
  const piece first_here = owner.tree < n->first_tree ? first_with_piece(n, use, axes, n->first_tree) : owner;
  int ends[3], at[3];
  for (int axis = 0; axis < 3; axis++) ends[axis] = axes >> axis & 1 ? n->degree : 2;
  for (at[2] = 1; at[2] < ends[2]; at[2]++)
    for (at[1] = 1; at[1] < ends[1]; at[1]++)
      for (at[0] = 1; at[0] < ends[0]; at[0]++) {
        weft_local *node = node_in(n, &own, at);
        if (first_here.tree != own.tree)
          *node = *node_in(n, &first_here, at);
        else if (owner.tree == own.tree)
          *node = n->owned_count++;
        else
          WEFT_TRY(add_claim(n, &owner, at, node));
      }
  return WEFT_OK;
}

static weft_status number(numberer *n, weft_pool *pool, weft_forest_nodes *nodes) {
  const int dimension = n->topology->dimension, corners = 1 << dimension;
  const size_t size = (size_t)n->mesh->leaf_count * n->strides[3];
  WEFT_NEW(pool, n->cell_nodes, size);
  for (int32_t use = n->first_tree << dimension; use < (n->first_tree + n->mesh->leaf_count) << dimension; use++)
    for (int axes = 0; axes < (n->degree > 1 ? corners : 1); axes++)
      if ((use & axes) == 0) WEFT_TRY(number_piece(n, use, axes));
  for (size_t i = 0; n->claim_count > 0 && i < size; i++)
    if (n->cell_nodes[i] < 0) n->cell_nodes[i] = n->owned_count + ~n->cell_nodes[i];
  claims *kept = NULL;
  WEFT_NEW(pool, kept, 1);
  *kept = (claims){n->first_tree, n->strides[3]};
  WEFT_NEW(pool, kept->each, n->claim_count);
  if (n->claims) memcpy(kept->each, n->claims, n->claim_count * sizeof(claim));
  *nodes =
      (weft_forest_nodes){NULL, n->owned_count + (weft_local)n->claim_count, n->owned_count, 0, n->cell_nodes, kept};
  return WEFT_OK;
}

weft_status weft_conforming_number(const weft_mesh *mesh, int degree, weft_pool *pool, weft_forest_nodes *nodes) {
  const int side = degree + 1;
  numberer n = {mesh,
                &mesh->coarse->topology,
                degree,
                {1, side, side * side, weft_power(side, mesh->coarse->dimension)},
                mesh->leaf_count > 0 ? mesh->leaves->tree : 0};
  const weft_status status = weft_agree(mesh->coarse->context, number(&n, pool, nodes));
  free(n.claims);
  if (status == WEFT_OK) nodes->first_owned = weft_ranks_offset(mesh->coarse->comm, nodes->owned_count);
  return status;
}

static weft_status share(weft_context *context, weft_pool *pool, const weft_forest_nodes *nodes, weft_global *values) {
  const claims *own = nodes->claims;
  weft_records records = {own->each, (size_t)(nodes->count - nodes->owned_count)};
  WEFT_TRY(weft_route(context, WEFT_OK, pool, sizeof(claim), &records));
  for (claim *c = records.items; c < (claim *)records.items + records.count; c++)
    c->value = values[nodes->cell_nodes[(size_t)(c->tree - own->first_tree) * own->cell_size + c->place]];
  WEFT_TRY(weft_route(context, WEFT_OK, pool, sizeof(claim), &records));
  for (const claim *c = records.items; c < (claim *)records.items + records.count; c++)
    values[nodes->owned_count + c->node] = c->value;
  return WEFT_OK;
}

weft_status weft_conforming_share(weft_context *context, const weft_forest_nodes *nodes, weft_global *values) {
  weft_pool pool = {0};
  const weft_status status = share(context, &pool, nodes, values);
  weft_pool_free(&pool);
  return status;
}
