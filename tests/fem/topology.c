/* How trees meet, against what p4est finds by itself. */
#include "lib/fem/forest.h"
#include "tests/support/test.h"

#include <p4est_connectivity.h>
#include <p8est_connectivity.h>
#include <string.h>

enum { SIDE = 4, VERTICES = (SIDE + 1) * (SIDE + 1) * (SIDE + 1), MOST_TREES = SIDE * SIDE * SIDE };

/* Quarter turns about random axes keep a cell right-handed. */
static void turn(test_random *random, int dimension, int32_t *vertices) {
  for (int64_t turns = test_random_integer(random, 0, 7); turns > 0; turns--) {
    const int a = dimension == 2 ? 0 : (int)test_random_integer(random, 0, 2), b = (a + 1) % 3;
    int32_t turned[8];
    for (int k = 0; k < 1 << dimension; k++)
      turned[k] = vertices[(k & ~(1 << a | 1 << b)) | (~k >> b & 1) << a | (k >> a & 1) << b];
    memcpy(vertices, turned, sizeof *vertices << dimension);
  }
}

/* A block with a corner cut off in steps, with vertices in a random order, and each cell turned. */
static weft_topology make_stairs(uint64_t seed, int dimension, int32_t *vertices) {
  test_random random = {seed};
  int32_t numbers[VERTICES] = {0}, count = 0;
  for (int i = 0; i < VERTICES; i++) {
    const int64_t other = test_random_integer(&random, 0, i);
    numbers[i] = numbers[other];
    numbers[other] = i;
  }
  const int64_t reach = test_random_integer(&random, 1, 3 * SIDE);
  for (int cell = 0; cell < (dimension == 2 ? SIDE * SIDE : MOST_TREES); cell++) {
    const int x = cell % SIDE, y = cell / SIDE % SIDE, z = cell / SIDE / SIDE;
    if (x + y + z > reach) continue;
    int32_t *own = vertices + (count++ << dimension);
    for (int k = 0; k < 1 << dimension; k++)
      own[k] = numbers[x + k % 2 + (SIDE + 1) * (y + k / 2 % 2 + (SIDE + 1) * (z + k / 4))];
    turn(&random, dimension, own);
  }
  return (weft_topology){dimension, count, VERTICES, vertices};
}

/* Of the trees that a corner or an edge reaches through no face or edge, whatever their order. */
static uint64_t digest_2d(p4est_connectivity_t *trees, int32_t tree, int corner) {
  p4est_corner_info_t info;
  uint64_t sum = 0;
  sc_array_init(&info.corner_transforms, sizeof(p4est_corner_transform_t));
  p4est_find_corner_transform(trees, tree, corner, &info);
  for (size_t i = 0; i < info.corner_transforms.elem_count; i++) {
    const p4est_corner_transform_t *t = sc_array_index(&info.corner_transforms, i);
    sum += test_random_bits(&(test_random){(uint64_t)t->ntree * 8 + (uint64_t)t->ncorner});
  }
  sc_array_reset(&info.corner_transforms);
  return sum;
}

static uint64_t digest_3d(p8est_connectivity_t *trees, int32_t tree, int edge) {
  p8est_corner_info_t corners;
  p8est_edge_info_t edges;
  uint64_t sum = 0;
  sc_array_init(&corners.corner_transforms, sizeof(p8est_corner_transform_t));
  sc_array_init(&edges.edge_transforms, sizeof(p8est_edge_transform_t));
  p8est_find_corner_transform(trees, tree, edge % 8, &corners);
  p8est_find_edge_transform(trees, tree, edge, &edges);
  for (size_t i = 0; i < corners.corner_transforms.elem_count; i++) {
    const p8est_corner_transform_t *t = sc_array_index(&corners.corner_transforms, i);
    sum += test_random_bits(&(test_random){(uint64_t)t->ntree * 64 + 32 + (uint64_t)t->ncorner});
  }
  for (size_t i = 0; i < edges.edge_transforms.elem_count; i++) {
    const p8est_edge_transform_t *t = sc_array_index(&edges.edge_transforms, i);
    sum += test_random_bits(&(test_random){(uint64_t)t->ntree * 64 + (uint64_t)(2 * t->nedge + t->nflip)});
  }
  sc_array_reset(&corners.corner_transforms);
  sc_array_reset(&edges.edge_transforms);
  return sum;
}

static void start_unconnected(const weft_topology *given, int32_t *vertices, int32_t *neighbours, int8_t *faces) {
  const int sides = 2 * given->dimension;
  memcpy(vertices, given->vertices, sizeof *vertices * (size_t)given->tree_count << given->dimension);
  for (int i = 0; i < sides * given->tree_count; i++) {
    neighbours[i] = i / sides;
    faces[i] = (int8_t)(i % sides);
  }
}

static void compare_2d(const weft_topology *found) {
  p4est_connectivity_t *ours = weft_forest_2d.make_trees(found);
  p4est_connectivity_t *theirs = p4est_connectivity_new(VERTICES, found->tree_count, 0, 0);
  start_unconnected(found, theirs->tree_to_vertex, theirs->tree_to_tree, theirs->tree_to_face);
  p4est_connectivity_complete(theirs);
  ck_assert(p4est_connectivity_is_valid(ours));
  for (int i = 0; i < 4 * found->tree_count; i++) {
    ck_assert(ours->tree_to_tree[i] == theirs->tree_to_tree[i] && ours->tree_to_face[i] == theirs->tree_to_face[i]);
    ck_assert_uint_eq(digest_2d(ours, i / 4, i % 4), digest_2d(theirs, i / 4, i % 4));
  }
  p4est_connectivity_destroy(theirs);
  p4est_connectivity_destroy(ours);
}

static void compare_3d(const weft_topology *found) {
  p8est_connectivity_t *ours = weft_forest_3d.make_trees(found);
  p8est_connectivity_t *theirs = p8est_connectivity_new(VERTICES, found->tree_count, 0, 0, 0, 0);
  start_unconnected(found, theirs->tree_to_vertex, theirs->tree_to_tree, theirs->tree_to_face);
  p8est_connectivity_complete(theirs);
  ck_assert(p8est_connectivity_is_valid(ours));
  for (int i = 0; i < 6 * found->tree_count; i++)
    ck_assert(ours->tree_to_tree[i] == theirs->tree_to_tree[i] && ours->tree_to_face[i] == theirs->tree_to_face[i]);
  for (int i = 0; i < 12 * found->tree_count; i++)
    ck_assert_uint_eq(digest_3d(ours, i / 12, i % 12), digest_3d(theirs, i / 12, i % 12));
  p8est_connectivity_destroy(theirs);
  p8est_connectivity_destroy(ours);
}

START_TEST(trees_meet_as_p4est_finds)
{
  int32_t vertices[8 * MOST_TREES];
  weft_pool pool = {0};
  weft_topology topology = make_stairs((uint64_t)_i, 2 + _i % 2, vertices);
  TEST_OK(weft_topology_list_uses(&pool, &topology));
  TEST_OK(weft_topology_find(&pool, &topology));
  (topology.dimension == 2 ? compare_2d : compare_3d)(&topology);
  weft_pool_free(&pool);
}
END_TEST

Suite *test_suite(void) {
  test_without_context();
  Suite *suite = suite_create("topology");
  TCase *all = tcase_create("all");
  tcase_add_loop_test(all, trees_meet_as_p4est_finds, 0, 40);
  suite_add_tcase(suite, all);
  return suite;
}
