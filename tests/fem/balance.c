/* Balancing a forest, against p4est's own. */
#include "lib/fem/mesh.h"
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

static void adapt_and_compare(weft_mesh *mesh, uint64_t seed) {
  test_random random = {seed + 1000 * (uint64_t)weft_rank(test_context())};
  weft_global added = 0;
  for (int pass = 0; pass < 9; pass++) {
    weft_mark *marks = random_marks(mesh, &random);
    weft_mesh *old = mesh;
    added += compare_balancing(old, marks);
    TEST_OK(weft_mesh_adapt(old, marks, &mesh));
    weft_mesh_destroy(old);
    free(marks);
  }
  ck_assert_int_gt(added, 100);
  weft_mesh_destroy(mesh);
}

START_TEST(boxes_are_balanced_as_by_p4est)
{
  static const weft_box boxes[] = {{2, {1, 1}, {0}, {1, 1}},
                                   {2, {3, 2}, {0}, {1, 1}, {true, true}},
                                   {2, {4, 8}, {0}, {1, 1}, {true, false}},
                                   {3, {3, 2, 3}, {0}, {1, 1, 1}, {false, true, true}},
                                   {3, {2, 2, 2}, {0}, {1, 1, 1}, {true, true, true}},
                                   {3, {4, 2, 6}, {0}, {1, 1, 1}}};
  weft_mesh *mesh = NULL;
  TEST_OK(weft_mesh_create_box(test_context(), &boxes[_i % 6], &mesh));
  adapt_and_compare(mesh, _i);
}
END_TEST

START_TEST(unstructured_meshes_are_balanced_as_by_p4est)
{
  static const char *const files[] = {"fem/meshes/cube_tets_v41.msh", "fem/meshes/pipe_order2_v41.msh",
                                      "fem/meshes/plate_hole_v41.msh", "fem/meshes/ring_order2_v41.msh"};
  weft_mesh *mesh = NULL;
  TEST_OK(weft_mesh_read_gmsh(test_context(), test_reference(files[_i % 4]), &mesh));
  adapt_and_compare(mesh, _i);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("balance");
  TCase *tests = tcase_create("balance");
  tcase_add_loop_test(tests, boxes_are_balanced_as_by_p4est, 0, 18);
  tcase_add_loop_test(tests, unstructured_meshes_are_balanced_as_by_p4est, 0, 8);
  suite_add_tcase(suite, tests);
  return suite;
}
