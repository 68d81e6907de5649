/* A template, within forest_template.h: refines a forest until cells that touch differ by at most one level.
 *
 * That holds if, for each cell that is split, all cells of its parent's size around their common vertex are split too.
 * The rule has one premise, so each rank follows it from its own cells alone and sends the results to their owners
 * once. p4est_balance() gives the same forest, but looks at all neighbours of every leaf, for 30 us a tree. */
#include "lib/comm/route.h"

typedef struct {
  int rank;
  p4est_quadrant_t cell;
} split_request;

typedef struct {
  p4est_t *forest;
  int lowest;               /* the level of the largest leaves on any rank: all larger cells are split */
  sc_hash_array_t *splits;  /* the cells that are or must be, each with `which_tree` */
  sc_array_t beyond, trees; /* for p4est's answers */
} balancer;

static unsigned hash_cell(const void *item, const void *unused) {
  (void)unused;
  const p4est_quadrant_t *cell = item;
  const uint64_t odd = 0x9e3779b97f4a7c15;
  uint64_t mixed = ((uint64_t)cell->p.which_tree << 8 | (uint8_t)cell->level) * odd;
  mixed = (mixed ^ ((uint64_t)cell->x << 32 | (uint32_t)cell->y) >> (P4EST_MAXLEVEL - cell->level)) * odd;
#ifdef P4_TO_P8
  mixed = (mixed ^ (uint32_t)cell->z >> (P4EST_MAXLEVEL - cell->level)) * odd;
#endif
  return (unsigned)(mixed >> 32);
}

static int same_cell(const void *one, const void *other, const void *unused) {
  (void)unused;
  return p4est_quadrant_is_equal_piggy(one, other);
}

static void add_split(const balancer *b, p4est_topidx_t tree, p4est_quadrant_t cell) {
  cell.p.which_tree = tree;
  p4est_quadrant_t *added = sc_hash_array_insert_unique(b->splits, &cell, NULL);
  if (added) *added = cell;
}

static void add_answers(balancer *b) {
  for (size_t i = 0; i < b->beyond.elem_count; i++)
    add_split(b, *(p4est_topidx_t *)sc_array_index(&b->trees, i), *p4est_quadrant_array_index(&b->beyond, i));
  sc_array_truncate(&b->beyond);
  sc_array_truncate(&b->trees);
}

static void split_around(balancer *b, p4est_topidx_t tree, const p4est_quadrant_t *child) {
  p4est_connectivity_t *trees = b->forest->connectivity;
  const int corner = p4est_quadrant_child_id(child);
  p4est_quadrant_t parent = {0}, next = {0};
  p4est_quadrant_parent(child, &parent);
  add_split(b, tree, parent);
  for (int axis = 0; axis < P4EST_DIM; axis++) {
    const p4est_topidx_t next_tree =
        p4est_quadrant_face_neighbor_extra(&parent, tree, p4est_corner_faces[corner][axis], &next, NULL, trees);
    if (next_tree >= 0) add_split(b, next_tree, next);
#ifdef P4_TO_P8
    p8est_quadrant_edge_neighbor_extra(&parent, tree, p8est_corner_edges[corner][axis], &b->beyond, &b->trees, NULL,
                                       trees);
    add_answers(b);
#endif
  }
  p4est_quadrant_corner_neighbor_extra(&parent, tree, corner, &b->beyond, &b->trees, NULL, trees);
  add_answers(b);
}

/* The lowest leaves ask nothing of their neighbours, nor do their children. */
static void add_parent(p4est_topidx_t tree, p4est_quadrant_t *leaf, size_t index, void *data) {
  (void)index;
  const balancer *b = data;
  if (leaf->level < b->lowest + 2 || p4est_quadrant_child_id(leaf) != 0) return;
  p4est_quadrant_t parent = {0};
  p4est_quadrant_parent(leaf, &parent);
  add_split(b, tree, parent);
}

static void find_splits(balancer *b) {
  visit_leaves(b->forest, add_parent, b);
  for (size_t i = 0; i < b->splits->a.elem_count; i++) {
    const p4est_quadrant_t cell = *p4est_quadrant_array_index(&b->splits->a, i);
    if (cell.level > b->lowest) split_around(b, cell.p.which_tree, &cell);
  }
}

/* A cell that lies on several ranks is split already, so only the rank at its first corner need hear of it. */
static weft_status list_requests(const balancer *b, split_request **requests, weft_records *records) {
  size_t room = 0;
  for (size_t i = 0; i < b->splits->a.elem_count; i++) {
    const p4est_quadrant_t *cell = p4est_quadrant_array_index(&b->splits->a, i);
    const int rank = p4est_comm_find_owner(b->forest, cell->p.which_tree, cell, b->forest->mpirank);
    if (rank == b->forest->mpirank) continue;
    WEFT_TRY(weft_grow(requests, records->count, &room, sizeof **requests));
    (*requests)[records->count++] = (split_request){rank, *cell};
  }
  records->items = *requests;
  return WEFT_OK;
}

static weft_status exchange_splits(weft_context *context, const balancer *b) {
  split_request *requests = NULL;
  weft_records records = {0};
  weft_pool pool = {0};
  const weft_status status =
      weft_route(context, list_requests(b, &requests, &records), &pool, sizeof *requests, &records);
  const split_request *received = records.items;
  for (size_t i = 0; status == WEFT_OK && i < records.count; i++)
    add_split(b, received[i].cell.p.which_tree, received[i].cell);
  weft_pool_free(&pool);
  free(requests);
  return status;
}

static int must_split(p4est_t *forest, p4est_topidx_t tree, p4est_quadrant_t *leaf) {
  p4est_quadrant_t cell = *leaf;
  cell.p.which_tree = tree;
  return sc_hash_array_lookup(forest->user_pointer, &cell, NULL);
}

static void widen_levels(p4est_topidx_t tree, p4est_quadrant_t *leaf, size_t index, void *levels) {
  (void)tree, (void)index;
  *(unsigned *)levels |= 1U << leaf->level;
}

static weft_status balance(weft_context *context, void *forest) {
  unsigned levels = 0;
  visit_leaves(forest, widen_levels, &levels);
  balancer b = {forest};
  weft_ranks_allreduce(b.forest->mpicomm, &levels, 1, MPI_UNSIGNED, MPI_BOR);
  b.lowest = __builtin_ctz(levels);
  if (levels >> b.lowest < 4) return WEFT_OK;
  b.splits = b.forest->user_pointer = sc_hash_array_new(sizeof(p4est_quadrant_t), hash_cell, same_cell, NULL);
  sc_array_init(&b.beyond, sizeof(p4est_quadrant_t));
  sc_array_init(&b.trees, sizeof(p4est_topidx_t));
  find_splits(&b);
  const weft_status status = exchange_splits(context, &b);
  if (status == WEFT_OK) p4est_refine(forest, 1, must_split, NULL);
  b.forest->user_pointer = NULL;
  sc_array_reset(&b.trees);
  sc_array_reset(&b.beyond);
  sc_hash_array_destroy(b.splits);
  return status;
}
