/* A vertex, an edge or a face, and so its nodes, belongs to the first cell that has it. */
#include "lib/fem/nodes.h"

#include "lib/comm/route.h"
#include "lib/fem/basis.h"
#include "lib/fem/patch.h"
#include "lib/runtime/ranks.h"

#include <stdlib.h>
#include <string.h>

/* Goes to a rank that has the node, and comes back with `value`. */
typedef struct {
  int rank;
  weft_local node;          /* on the rank that asks */
  weft_global place, value; /* among the nodes of all cells of the mesh */
} claim;

/* One for each node of another rank, in their order. */
typedef struct weft_node_claims {
  weft_global first_place; /* here, for answering others' */
  claim *each;
} claims;

/* A piece of a cell starts at a corner and runs along some axes. Its node (i, j, k) along those is that node of the
 * patch's `cell` which is so many `steps` from `first`. */
typedef struct {
  int32_t cell;
  int first, steps[3];
} piece;

typedef struct {
  weft_patch patch;
  weft_local leaf_count;
  int degree, strides[4]; /* of a cell's nodes; the last is their number */
  weft_local
      *cell_nodes; /* of the patch; until the end 0, or 1 + i for the i-th owned node, or ~i for the i-th claim */
  weft_local owned_count;
  claim *claims;
  size_t claim_count, claim_room;
} numberer;

/* Whether the cell of `other`, a place in the patch's vertices, has the piece from `corner` of `own` too. */
static inline bool find_piece(const numberer *n, const int32_t *own, int corner, int axes, uint32_t other,
                              piece *found) {
  const int dimension = n->patch.dimension;
  const int32_t *vertices = n->patch.vertices;
  const int32_t beside[3] = {vertices[other ^ 1], vertices[other ^ 2], dimension == 3 ? vertices[other ^ 4] : -1};
  int other_axes = 0;
  *found = (piece){(int32_t)(other >> dimension)};
  for (int rest = axes; rest; rest &= rest - 1) {
    const int axis = __builtin_ctz((unsigned)rest), next = own[corner ^ 1 << axis];
    if (beside[0] != next && beside[1] != next && beside[2] != next) return false;
    const int along = (beside[1] == next) + 2 * (beside[2] == next);
    found->steps[axis] = other >> along & 1 ? -n->strides[along] : n->strides[along];
    other_axes |= 1 << along;
  }
  for (int axis = 0; axis < dimension; axis++) found->first += (int)(other >> axis & 1) * n->degree * n->strides[axis];
  return vertices[other ^ other_axes] == own[corner ^ axes];
}

static piece first_with_piece(const numberer *n, const int32_t *own, int corner, int axes) {
  piece found;
  const uint32_t *other = n->patch.uses + n->patch.starts[own[corner]];
  while (!find_piece(n, own, corner, axes, *other, &found)) other++;
  return found;
}

static weft_status add_node(numberer *n, int32_t cell, weft_local *node) {
  if (cell >= n->patch.first_own && cell < n->patch.first_own + n->leaf_count) {
    *node = ++n->owned_count;
    return WEFT_OK;
  }
  const weft_placed_leaf *ghost = &n->patch.cells[cell];
  WEFT_TRY(weft_grow(&n->claims, n->claim_count, &n->claim_room, sizeof *n->claims));
  *node = ~(weft_local)n->claim_count;
  n->claims[n->claim_count++] =
      (claim){ghost->rank, ~*node, (ghost->index - cell) * n->strides[3] + (node - n->cell_nodes)};
  return WEFT_OK;
}

/* Those within the piece, without its ends. The `vertices` are those of the cell, or of its parent. */
static weft_status number_piece(numberer *n, int32_t cell, int corner, int axes, const int32_t *vertices) {
  piece own = {cell};
  int counts[3] = {1, 1, 1};
  for (int axis = 0; axis < n->patch.dimension; axis++) {
    own.first += (corner >> axis & 1) * n->degree * n->strides[axis];
    if (axes >> axis & 1) own.steps[axis] = n->strides[axis], counts[axis] = n->degree - 1;
  }
  const piece owner = axes == (1 << n->patch.dimension) - 1 ? own : first_with_piece(n, vertices, corner, axes);
  weft_local *from = n->cell_nodes + (size_t)owner.cell * n->strides[3] + owner.first;
  weft_local *to = n->cell_nodes + (size_t)cell * n->strides[3] + own.first;
  for (int k = 1; k <= counts[2]; k++)
    for (int j = 1; j <= counts[1]; j++)
      for (int i = 1; i <= counts[0]; i++) {
        weft_local *node = from + (i * owner.steps[0] + j * owner.steps[1] + k * owner.steps[2]);
        if (*node == 0) WEFT_TRY(add_node(n, owner.cell, node));
        to[i * own.steps[0] + j * own.steps[1] + k * own.steps[2]] = *node;
      }
  return WEFT_OK;
}

/* A face or an edge hangs if some leaf has the parent's. All those meet at the vertex that the cell shares with it. */
static weft_forest_hanging find_hanging(const numberer *n, int32_t cell) {
  const weft_patch *patch = &n->patch;
  const weft_leaf *leaf = &patch->cells[cell].leaf;
  if (!patch->parents || leaf->level == 0) return (weft_forest_hanging){0};
  const int dimension = patch->dimension, all = (1 << dimension) - 1, child = weft_leaf_child(leaf, leaf->level);
  const int32_t *parent = patch->parents + ((size_t)cell << dimension);
  int faces = 0, edges = 0;
  piece found;
  for (uint32_t i = patch->starts[parent[child]]; i < patch->starts[parent[child] + 1]; i++)
    for (int axis = 0; axis < dimension && patch->cells[patch->uses[i] >> dimension].leaf.level < leaf->level; axis++) {
      faces |= find_piece(n, parent, child, all ^ 1 << axis, patch->uses[i], &found) << axis;
      edges |= (dimension == 3 && find_piece(n, parent, child, 1 << axis, patch->uses[i], &found)) << axis;
    }
  return (weft_forest_hanging){(uint8_t)(faces | edges ? child : 0), (uint8_t)faces, (uint8_t)edges};
}

/* Whether the piece lies in a face or an edge that hangs. */
static bool hangs(weft_forest_hanging hanging, int corner, int axes) {
  const int away = (corner ^ hanging.child) | axes; /* the directions in which it leaves the parent's vertex */
  return hanging.faces & ~away || ((away & (away - 1)) == 0 && hanging.edges & away);
}

static weft_status number_cells(numberer *n, weft_forest_hanging *codes) {
  const weft_patch *patch = &n->patch;
  const int corners = 1 << patch->dimension;
  for (weft_local leaf = 0; leaf < n->leaf_count; leaf++) {
    const int32_t cell = patch->first_own + leaf;
    const weft_forest_hanging hanging = find_hanging(n, cell);
    if (codes) codes[leaf] = hanging;
    for (int corner = 0; corner < corners; corner++)
      for (int axes = 0; axes < (n->degree > 1 ? corners : 1); axes++) {
        if (corner & axes) continue;
        const int32_t *vertices = hangs(hanging, corner, axes) ? patch->parents : patch->vertices;
        WEFT_TRY(number_piece(n, cell, corner, axes, vertices + (size_t)cell * corners));
      }
  }
  return WEFT_OK;
}

static weft_status number(numberer *n, weft_pool *pool, weft_forest_nodes *nodes) {
  weft_forest_hanging *codes = NULL;
  if (n->patch.parents) WEFT_NEW(pool, codes, n->leaf_count);
  WEFT_NEW(pool, n->cell_nodes, (size_t)n->patch.count * n->strides[3]);
  WEFT_TRY(number_cells(n, codes));
  weft_local *own = n->cell_nodes + (size_t)n->patch.first_own * n->strides[3];
  for (size_t i = 0, size = (size_t)n->leaf_count * n->strides[3]; i < size; i++)
    own[i] = own[i] < 0 ? n->owned_count + ~own[i] : own[i] - 1;
  claims *kept = NULL;
  WEFT_NEW(pool, kept, 1);
  if (n->leaf_count > 0) kept->first_place = n->patch.cells[n->patch.first_own].index * n->strides[3];
  WEFT_NEW(pool, kept->each, n->claim_count);
  if (n->claims) memcpy(kept->each, n->claims, n->claim_count * sizeof(claim));
  *nodes = (weft_forest_nodes){NULL, n->owned_count + (weft_local)n->claim_count, n->owned_count, 0, own, kept, codes};
  return WEFT_OK;
}

weft_status weft_nodes_find(const weft_mesh *mesh, int degree, weft_pool *pool, weft_forest_nodes *nodes) {
  const weft_coarse_mesh *coarse = mesh->coarse;
  if (!coarse->topology.vertices) {
    *nodes = coarse->methods->number(mesh->forest, degree);
    return WEFT_OK;
  }
  const int side = degree + 1;
  numberer n = {{0}, mesh->leaf_count, degree, {1, side, side * side, weft_power(side, coarse->dimension)}};
  weft_pool scratch = {0};
  weft_status status = weft_patch_find(mesh, &scratch, &n.patch);
  if (status == WEFT_OK) status = weft_agree(coarse->context, number(&n, pool, nodes));
  weft_pool_free(&scratch);
  free(n.claims);
  if (status == WEFT_OK) nodes->first_owned = weft_ranks_offset(coarse->comm, nodes->owned_count);
  return status;
}

static weft_status share(weft_context *context, weft_pool *pool, const weft_forest_nodes *nodes, weft_global *values) {
  const claims *own = nodes->claims;
  weft_records records = {own->each, (size_t)(nodes->count - nodes->owned_count)};
  WEFT_TRY(weft_route(context, WEFT_OK, pool, sizeof(claim), &records));
  for (claim *c = records.items; c < (claim *)records.items + records.count; c++)
    c->value = values[nodes->cell_nodes[c->place - own->first_place]];
  WEFT_TRY(weft_route(context, WEFT_OK, pool, sizeof(claim), &records));
  for (const claim *c = records.items; c < (claim *)records.items + records.count; c++)
    values[nodes->owned_count + c->node] = c->value;
  return WEFT_OK;
}

/* A cell that hangs need not touch the first cell at its parent's far vertices. It then asks another cell there, whose
 * rank knows the answer after one round. */
weft_status weft_nodes_share(const weft_mesh *mesh, const weft_forest_nodes *nodes, weft_global *values) {
  if (nodes->lnodes) {
    mesh->coarse->methods->share(nodes, values);
    return WEFT_OK;
  }
  weft_pool pool = {0};
  weft_status status = share(mesh->coarse->context, &pool, nodes, values);
  if (status == WEFT_OK && nodes->hanging) status = share(mesh->coarse->context, &pool, nodes, values);
  weft_pool_free(&pool);
  return status;
}

void weft_nodes_destroy(const weft_mesh *mesh, weft_forest_nodes *nodes) {
  if (nodes->lnodes) mesh->coarse->methods->destroy_nodes(nodes);
}
