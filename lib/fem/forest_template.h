/* A template: the forest methods, named FOREST_METHODS, for the dimension whose p4est headers were included. */
#include "lib/fem/forest.h"
#include "lib/runtime/ranks.h"

/* An application that uses p4est itself has set how much it logs. */
static void silence(void) {
  if (p4est_package_id < 0) p4est_init(NULL, SC_LP_SILENT);
}

static void *make_brick(const int counts[3], const bool periodic[3]) {
  silence();
#ifdef P4_TO_P8
  return p8est_connectivity_new_brick(counts[0], counts[1], counts[2], periodic[0], periodic[1], periodic[2]);
#else
  return p4est_connectivity_new_brick(counts[0], counts[1], periodic[0], periodic[1]);
#endif
}

/* The trees have no vertices: their shapes are kept outside p4est. */
static void *make_trees(const weft_topology *topology) {
  const weft_junctions *c = &topology->corners;
  silence();
#ifdef P4_TO_P8
  const weft_junctions *e = &topology->edges;
  return p8est_connectivity_new_copy(0, topology->tree_count, e->count, c->count, NULL, NULL, topology->neighbours,
                                     topology->faces, e->of_trees, e->starts, e->trees, e->places, c->of_trees,
                                     c->starts, c->trees, c->places);
#else
  return p4est_connectivity_new_copy(0, topology->tree_count, c->count, NULL, NULL, topology->neighbours,
                                     topology->faces, c->of_trees, c->starts, c->trees, c->places);
#endif
}

static void destroy_trees(void *trees) { p4est_connectivity_destroy(trees); }

static const double *brick_origin(const void *trees, int32_t tree) {
  const p4est_connectivity_t *brick = trees;
  return brick->vertices + (size_t)3 * brick->tree_to_vertex[(size_t)P4EST_CHILDREN * tree];
}

static bool is_boundary(const void *trees, int32_t tree, int face) {
  const p4est_connectivity_t *connectivity = trees;
  const size_t at = (size_t)P4EST_FACES * tree + face;
  return connectivity->tree_to_tree[at] == tree && connectivity->tree_to_face[at] == face;
}

static void *make_forest(MPI_Comm comm, void *trees, int level) {
  return p4est_new_ext(comm, trees, 0, level, 1, 0, NULL, NULL);
}

static void destroy_forest(void *forest) { p4est_destroy(forest); }
static weft_local leaf_count(const void *forest) { return ((const p4est_t *)forest)->local_num_quadrants; }
static weft_global total_leaf_count(const void *forest) { return ((const p4est_t *)forest)->global_num_quadrants; }

typedef void (*leaf_visitor)(p4est_topidx_t tree, p4est_quadrant_t *quadrant, size_t index, void *data);

static void visit_leaves(p4est_t *forest, leaf_visitor visit, void *data) {
  size_t index = 0;
  for (p4est_topidx_t tree = forest->first_local_tree; tree <= forest->last_local_tree; tree++) {
    sc_array_t *quadrants = &p4est_tree_array_index(forest->trees, tree)->quadrants;
    for (size_t i = 0; i < quadrants->elem_count; i++)
      visit(tree, p4est_quadrant_array_index(quadrants, i), index++, data);
  }
}

static void put_leaf(p4est_topidx_t tree, p4est_quadrant_t *quadrant, size_t index, void *leaves) {
  const int shift = P4EST_MAXLEVEL - quadrant->level;
  weft_leaf *leaf = (weft_leaf *)leaves + index;
  *leaf = (weft_leaf){tree, {quadrant->x >> shift, quadrant->y >> shift}, quadrant->level};
#ifdef P4_TO_P8
  leaf->position[2] = quadrant->z >> shift;
#endif
}

static void get_leaves(void *forest, weft_leaf *leaves) { visit_leaves(forest, put_leaf, leaves); }

static void put_mark(p4est_topidx_t tree, p4est_quadrant_t *quadrant, size_t index, void *marks) {
  (void)tree;
  quadrant->p.user_int = (int)((const int8_t *)marks)[index];
}

static void clear_mark(p4est_t *forest, p4est_topidx_t tree, p4est_quadrant_t *quadrant) {
  (void)forest, (void)tree;
  quadrant->p.user_int = 0;
}

static int wants_refining(p4est_t *forest, p4est_topidx_t tree, p4est_quadrant_t *quadrant) {
  (void)forest, (void)tree;
  return quadrant->p.user_int > 0;
}

static int wants_coarsening(p4est_t *forest, p4est_topidx_t tree, p4est_quadrant_t *family[]) {
  (void)forest, (void)tree;
  for (int child = 0; child < P4EST_CHILDREN; child++)
    if (family[child]->p.user_int >= 0) return false;
  return true;
}

static void *adapt(void *forest, const int8_t *marks) {
  p4est_t *copy = p4est_copy(forest, 0);
  if (!marks) return copy;
  visit_leaves(copy, put_mark, (void *)marks);
  p4est_coarsen(copy, 0, wants_coarsening, clear_mark);
  p4est_refine(copy, 0, wants_refining, clear_mark);
  return copy;
}

#include "lib/fem/forest_balance.h"

static void put_weight(p4est_topidx_t tree, p4est_quadrant_t *quadrant, size_t index, void *weights) {
  (void)tree;
  quadrant->p.user_int = weights ? ((const int *)weights)[index] : 1;
}

static int get_weight(p4est_t *forest, p4est_topidx_t tree, p4est_quadrant_t *quadrant) {
  (void)forest, (void)tree;
  return quadrant->p.user_int;
}

static void partition(void *forest, const int *weights) {
  visit_leaves(forest, put_weight, (void *)weights);
  p4est_partition(forest, 1, get_weight);
}

static void find_ranks(void *forest, const weft_leaf *leaf, int first_last[2]) {
  const int shift = P4EST_MAXLEVEL - leaf->level;
  p4est_quadrant_t quadrant = {.x = leaf->position[0] << shift, .y = leaf->position[1] << shift, .level = leaf->level};
#ifdef P4_TO_P8
  quadrant.z = leaf->position[2] << shift;
#endif
  p4est_quadrant_t ends[2] = {quadrant, quadrant};
  p4est_quadrant_first_descendant(&quadrant, &ends[0], P4EST_QMAXLEVEL);
  p4est_quadrant_last_descendant(&quadrant, &ends[1], P4EST_QMAXLEVEL);
  for (int end = 0; end < 2; end++)
    first_last[end] = p4est_comm_find_owner(forest, leaf->tree, &ends[end], ((p4est_t *)forest)->mpirank);
}

static weft_status list_ghosts(void *forest, weft_pool *pool, weft_placed_leaves *listed) {
  p4est_ghost_t *ghosts = p4est_ghost_new(forest, P4EST_CONNECT_FULL);
  listed->count = (int32_t)ghosts->ghosts.elem_count;
  listed->each = weft_pool_allocate(pool, (size_t)listed->count, sizeof *listed->each);
  for (int32_t i = 0, rank = 0; listed->each && i < listed->count; i++) {
    p4est_quadrant_t *ghost = p4est_quadrant_array_index(&ghosts->ghosts, (size_t)i);
    while (i >= ghosts->proc_offsets[rank + 1]) rank++;
    listed->each[i].rank = rank;
    listed->each[i].index = ((p4est_t *)forest)->global_first_quadrant[rank] + ghost->p.piggy3.local_num;
    put_leaf(ghost->p.piggy3.which_tree, ghost, 0, &listed->each[i].leaf);
  }
  p4est_ghost_destroy(ghosts);
  return listed->each ? WEFT_OK : WEFT_ERROR_MEMORY;
}

static weft_forest_nodes number(void *forest, int degree) {
  p4est_ghost_t *ghosts = p4est_ghost_new(forest, P4EST_CONNECT_FULL);
  p4est_lnodes_t *nodes = p4est_lnodes_new(forest, ghosts, degree);
  p4est_ghost_destroy(ghosts);
  return (weft_forest_nodes){nodes, nodes->num_local_nodes, nodes->owned_count, nodes->global_offset,
                             nodes->element_nodes};
}

static weft_forest_hanging hanging(const weft_forest_nodes *nodes, weft_local cell) {
  const int code = (uint16_t)((const p4est_lnodes_t *)nodes->lnodes)->face_code[cell], mask = P4EST_CHILDREN - 1;
  return (weft_forest_hanging){code & mask, code >> P4EST_DIM & mask, code >> 2 * P4EST_DIM & mask};
}

static void share(const weft_forest_nodes *nodes, weft_global *values) {
  sc_array_t view;
  sc_array_init_data(&view, values, sizeof *values, (size_t)nodes->count);
  p4est_lnodes_share_owned(&view, nodes->lnodes);
}

static void destroy_nodes(weft_forest_nodes *nodes) { p4est_lnodes_destroy(nodes->lnodes); }

const weft_forest_methods FOREST_METHODS = {
    P4EST_QMAXLEVEL, make_brick,  make_trees,       destroy_trees, brick_origin, is_boundary,  make_forest,
    destroy_forest,  leaf_count,  total_leaf_count, get_leaves,    adapt,        balance,      partition,
    find_ranks,      list_ghosts, number,           hanging,       share,        destroy_nodes};
