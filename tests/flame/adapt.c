/* A mesh that is planned some steps ahead: when its work is done changes no bit, and nor does a restart in between.
 * The runs are short, since two ranks that share a GPU take a long time for each exchange. */
#include "lib/flame/flame.h"
#include "lib/runtime/alarm.h"
#include "lib/runtime/ranks.h"
#include "lib/runtime/submit.h"
#include "tests/support/test.h"

#include <math.h>

static weft_case *setup;

static void step(weft_flame *flame) { TEST_OK(weft_flame_step(flame, setup->end_time)); }
static bool looks_next(const weft_flame *flame) { return flame->clock.last_look == flame->clock.steps; }

static void save(weft_flame *flame, const char *name) {
  weft_checkpoint *checkpoint = NULL;
  TEST_OK(weft_checkpoint_create(weft_flame_space(flame), &checkpoint));
  TEST_OK(weft_flame_save(flame, checkpoint));
  TEST_OK(weft_checkpoint_save(checkpoint, test_scratch(name)));
  weft_checkpoint_destroy(checkpoint);
}

static weft_flame *restore(const char *name) {
  weft_checkpoint *checkpoint = NULL;
  weft_flame *flame = NULL;
  TEST_OK(weft_checkpoint_open(test_context(), test_scratch(name), &checkpoint));
  TEST_OK(weft_flame_restore(test_context(), setup, checkpoint, &flame));
  weft_checkpoint_destroy(checkpoint);
  return flame;
}

static weft_flame *through_checkpoint(weft_flame *flame) {
  save(flame, "flame.h5");
  weft_flame_destroy(flame);
  return restore("flame.h5");
}

/* Its next step judges the cells for the first time, and plans a mesh. Only the first call takes the steps. */
static weft_flame *before_first_look(void) {
  static bool saved;
  if (saved) return restore("look.h5");
  weft_flame *flame = NULL;
  TEST_OK(weft_flame_create(test_context(), setup, &flame));
  do step(flame);
  while (!looks_next(flame));
  save(flame, "look.h5");
  saved = true;
  return flame;
}

typedef struct {
  weft_flame_summary summary;
  weft_global cells;
  int waits; /* steps after which a mesh was still to come */
} outcome;

/* Until the second new mesh, which also merges cells, has had a step. */
static outcome run(bool works_ahead, bool restarts) {
  weft_flame *flame = before_first_look();
  outcome result = {0};
  for (bool last = false; !last;) {
    last = flame->clock.adaptations == 2;
    flame->works_ahead = works_ahead;
    step(flame);
    result.waits += flame->clock.mesh_wait > 0;
    if (restarts && (flame->clock.mesh_wait == 2 || looks_next(flame))) flame = through_checkpoint(flame);
  }
  TEST_OK(weft_flame_summarise(flame, &result.summary));
  result.cells = weft_mesh_cell_count(weft_flame_mesh(flame));
  weft_flame_destroy(flame);
  return result;
}

START_TEST(the_bits_do_not_depend_on_when_a_mesh_is_made)
{
  const outcome plain = run(false, false);
  ck_assert_int_ge(plain.waits, 4);
  for (int restarts = 0; restarts < 2; restarts++) {
    const outcome other = run(true, restarts);
    ck_assert_int_eq(other.cells, plain.cells);
    ck_assert_int_eq(other.summary.steps, plain.summary.steps);
    ck_assert_int_eq(other.summary.adaptations, plain.summary.adaptations);
    ck_assert_double_eq(other.summary.burnt, plain.summary.burnt);
    ck_assert_double_eq(other.summary.heat_release, plain.summary.heat_release);
  }
}
END_TEST

static void fail_on_last_rank(void) {
  if (weft_rank(test_context()) == weft_rank_count(test_context()) - 1)
    weft_alarm_raise(test_context(), WEFT_ERROR_NUMERICAL, "a cell did not converge");
}

/* The evidence, and then a half-built grid, get reductions that carry the failure. A look then brings the mesh early.
 */
START_TEST(a_failed_task_only_shortens_the_step)
{
  weft_flame *flame = before_first_look();
  const double rejected = flame->clock.rejected_steps;
  flame->works_ahead = false;
  fail_on_last_rank();
  step(flame);
  ck_assert_double_gt(flame->clock.mesh_wait, 1);

  weft_mesh *mesh = NULL;
  fail_on_last_rank();
  TEST_OK(weft_flame_next_mesh(flame, &mesh));
  TEST_OK(weft_grid_begin(flame, mesh, &flame->plan.grid));
  TEST_OK(weft_grid_build(flame->plan.grid, WEFT_GRID_STAGES - 2));
  flame->clock.unchecked_change = 1;
  step(flame);
  ck_assert_double_eq(flame->clock.adaptations, 1);
  ck_assert_double_eq(flame->clock.rejected_steps, rejected + 2);
  weft_flame_destroy(flame);
}
END_TEST

START_TEST(a_stage_that_fails_on_one_rank_ends_the_step_on_all)
{
  weft_flame *flame = before_first_look();
  flame->works_ahead = false;
  step(flame);
  const double time = weft_flame_time(flame);
  flame->works_ahead = true;
  if (weft_rank(test_context()) == 0) flame->plan.marks[0] = (weft_mark)(WEFT_REFINE + 1);
  TEST_FAILS(weft_flame_step(flame, setup->end_time), WEFT_ERROR_ARGUMENT, "no weft_mark");
  ck_assert_double_eq(weft_flame_time(flame), time);
  weft_flame_destroy(flame);
}
END_TEST

/* The far end of the cells that were halved twice or more, in m. */
static double reach_of_fine_cells(const weft_flame *flame) {
  const weft_mesh *mesh = weft_flame_mesh(flame);
  double reach = 0;
  for (const weft_leaf *leaf = mesh->leaves; leaf < mesh->leaves + mesh->leaf_count; leaf++) {
    weft_geometry geometry;
    weft_mesh_geometry(mesh->coarse, leaf, &geometry);
    if (leaf->level - mesh->coarse->base_level >= 2)
      reach = fmax(reach, weft_geometry_at(&geometry, (const double[3]){1}).position[0]);
  }
  weft_ranks_allreduce(weft_ranks_of(test_context()), &reach, 1, MPI_DOUBLE, MPI_MAX);
  return reach;
}

/* While the first such cells are planned, and once they are there. With no refinements the mesh stays as it is. */
START_TEST(a_restart_keeps_to_fewer_refinements)
{
  if (weft_home_is_gpu(test_context(), 0)) test_skip("the host alone decides this");
  weft_flame *flame = before_first_look();
  do step(flame);
  while (_i % 2 == 1 && flame->clock.adaptations == 0);
  const double reach = reach_of_fine_cells(flame), adaptations = flame->clock.adaptations;
  setup->refinements = _i / 2;
  flame = through_checkpoint(flame);
  while (weft_flame_time(flame) < setup->end_time) {
    step(flame);
    ck_assert_double_le(reach_of_fine_cells(flame), reach);
  }
  if (setup->refinements == 0) ck_assert_double_eq(flame->clock.adaptations, adaptations);
  weft_flame_destroy(flame);
}
END_TEST

static void read_case(void) {
  TEST_OK(weft_case_read(test_context(), test_source("tests/flame/spreading.yaml"), &setup));
}

static void free_case(void) { weft_case_destroy(setup); }

Suite *test_suite(void) {
  Suite *suite = suite_create("adapt");
  TCase *tests = tcase_create("adapt");
  tcase_add_checked_fixture(tests, read_case, free_case);
  tcase_add_test(tests, the_bits_do_not_depend_on_when_a_mesh_is_made);
  tcase_add_test(tests, a_failed_task_only_shortens_the_step);
  tcase_add_test(tests, a_stage_that_fails_on_one_rank_ends_the_step_on_all);
  tcase_add_loop_test(tests, a_restart_keeps_to_fewer_refinements, 0, 4);
  suite_add_tcase(suite, tests);
  return suite;
}
