/* Balancing a forest and numbering its nodes, against p4est's own. */
#include "lib/fem/basis.h"
#include "lib/fem/nodes.h"
#include "tests/support/test.h"

#include <p4est_algorithms.h>
#include <p8est_algorithms.h>
#include <stdlib.h>

/* Cells of the finest level are refined more often, which digs deep holes, and whole stretches are coarsened. */
static weft_mark *random_marks(const weft_mesh *mesh, test_random *random) {
  weft_mark *marks = calloc((size_t)mesh->leaf_count + 1, sizeof *marks);
  int finest = 0, finest_count = 0;
  for (weft_local i = 0; i < mesh->leaf_count; i++) {
    if (mesh->leaves[i].level > finest) finest = (int)mesh->leaves[i].level, finest_count = 0;
    finest_count += mesh->leaves[i].level == finest;
  }
  bool coarsening = false;
  for (weft_local i = 0; marks && i < mesh->leaf_count; i++) {
    const int level = (int)mesh->leaves[i].level;
    coarsening ^= test_random_integer(random, 0, 40) == 0;
    if (coarsening && level > mesh->coarse->base_level) marks[i] = WEFT_COARSEN;
    if (test_random_integer(random, 0, level == finest ? finest_count / 3 : mesh->leaf_count / 3) == 0)
      marks[i] = WEFT_REFINE;
  }
  return marks;
}

/* Returns how many cells balancing added. */
static weft_global compare_balancing(const weft_mesh *mesh, const weft_mark *marks) {
  const weft_forest_methods *methods = mesh->coarse->methods;
  int8_t *narrow = calloc((size_t)mesh->leaf_count + 1, 1);
  for (weft_local i = 0; narrow && i < mesh->leaf_count; i++) narrow[i] = (int8_t)marks[i];
  void *ours = methods->adapt(mesh->forest, narrow), *theirs = methods->adapt(mesh->forest, narrow);
  const weft_global before = methods->total_leaf_count(ours);
  TEST_OK(methods->balance(test_context(), ours));
  if (mesh->coarse->dimension == 2) {
    p4est_balance(theirs, P4EST_CONNECT_FULL, NULL);
    ck_assert(p4est_is_equal(ours, theirs, 0));
  } else {
    p8est_balance(theirs, P8EST_CONNECT_FULL, NULL);
    ck_assert(p8est_is_equal(ours, theirs, 0));
  }
  const weft_global added = methods->total_leaf_count(ours) - before;
  methods->destroy_forest(ours);
  methods->destroy_forest(theirs);
  free(narrow);
  return added;
}

/* The same nodes and hanging cells, but with other owners and in another order. */
static void compare_nodes(const weft_mesh *mesh, int degree) {
  weft_pool pool = {0};
  weft_forest_nodes ours, theirs = mesh->coarse->methods->number(mesh->forest, degree);
  TEST_OK(weft_nodes_find(mesh, degree, &pool, &ours));
  ck_assert_int_eq(ours.count, theirs.count);
  int surplus = ours.owned_count - theirs.owned_count;
  MPI_Allreduce(MPI_IN_PLACE, &surplus, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  ck_assert_int_eq(surplus, 0);
  weft_global *indices = weft_pool_allocate(&pool, 2 * (size_t)ours.count, sizeof *indices),
              *others = indices + ours.count;
  for (weft_local i = 0; i < theirs.owned_count; i++) others[i] = 1 + theirs.first_owned + i;
  TEST_OK(weft_nodes_share(mesh, &theirs, others));
  const int size = mesh->leaf_count * weft_power(degree + 1, mesh->coarse->dimension);
  for (int k = 0; k < size; k++)
    if (ours.cell_nodes[k] < ours.owned_count) indices[ours.cell_nodes[k]] = others[theirs.cell_nodes[k]];
  TEST_OK(weft_nodes_share(mesh, &ours, indices));
  int wrong = 0;
  for (int k = 0; k < size; k++) wrong += indices[ours.cell_nodes[k]] != others[theirs.cell_nodes[k]];
  for (weft_local leaf = 0; leaf < mesh->leaf_count; leaf++) {
    const weft_forest_hanging a = weft_nodes_hanging(mesh, &ours, leaf), b = weft_nodes_hanging(mesh, &theirs, leaf);
    wrong += a.child != b.child || a.faces != b.faces || a.edges != b.edges;
  }
  ck_assert_int_eq(wrong, 0);
  weft_nodes_destroy(mesh, &ours);
  weft_nodes_destroy(mesh, &theirs);
  weft_pool_free(&pool);
}

static void adapt_and_compare(weft_mesh *mesh, uint64_t seed) {
  test_random random = {seed + 1000 * (uint64_t)weft_rank(test_context())};
  weft_global added = 0;
  for (int pass = 0; pass < 9; pass++) {
    weft_mark *marks = random_marks(mesh, &random);
    weft_mesh *old = mesh;
    if (mesh->coarse->topology.vertices) compare_nodes(mesh, 1 + (int)((pass + seed) % 5));
    added += compare_balancing(old, marks);
    TEST_OK(weft_mesh_adapt(old, marks, &mesh));
    weft_mesh_destroy(old);
    free(marks);
  }
  ck_assert_int_gt(added, 100);
  weft_mesh_destroy(mesh);
}

START_TEST(boxes_agree_with_p4est)
{
  static const weft_box boxes[] = {{2, {1, 1}, {0}, {1, 1}},
                                   {2, {3, 2}, {0}, {1, 1}, {true, true}},
                                   {2, {1, 3}, {0}, {1, 1}, {false, true}},
                                   {3, {5, 3, 4}, {0}, {1, 1, 1}, {false, true, true}},
                                   {2, {4, 8}, {0}, {1, 1}, {true, false}},
                                   {3, {3, 2, 3}, {0}, {1, 1, 1}, {false, true, true}},
                                   {3, {2, 2, 2}, {0}, {1, 1, 1}, {true, true, true}},
                                   {3, {4, 2, 6}, {0}, {1, 1, 1}}};
  weft_mesh *mesh = NULL;
  TEST_OK(weft_mesh_create_box(test_context(), &boxes[_i % 8], &mesh));
  adapt_and_compare(mesh, _i);
}
END_TEST

START_TEST(unstructured_meshes_agree_with_p4est)
{
  static const char *const files[] = {"fem/meshes/cube_tets_v41.msh", "fem/meshes/pipe_order2_v41.msh",
                                      "fem/meshes/plate_hole_v41.msh", "fem/meshes/ring_order2_v41.msh"};
  weft_mesh *mesh = NULL;
  TEST_OK(weft_mesh_read_gmsh(test_context(), test_reference(files[_i % 4]), &mesh));
  adapt_and_compare(mesh, _i);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("p4est");
  TCase *tests = tcase_create("p4est");
  tcase_add_loop_test(tests, boxes_agree_with_p4est, 0, 16);
  tcase_add_loop_test(tests, unstructured_meshes_agree_with_p4est, 0, 8);
  suite_add_tcase(suite, tests);
  return suite;
}
