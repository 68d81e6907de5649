/* A mesh that is planned some steps ahead: when its work is done changes no bit, and nor does a restart in between. */
#include "lib/flame/flame.h"
#include "tests/support/test.h"

static const double end_time = 60e-6;

static weft_flame *through_checkpoint(weft_flame *flame) {
  const weft_case *setup = flame->setup;
  weft_checkpoint *checkpoint = NULL;
  TEST_OK(weft_checkpoint_create(weft_flame_space(flame), &checkpoint));
  TEST_OK(weft_flame_save(flame, checkpoint));
  TEST_OK(weft_checkpoint_save(checkpoint, test_scratch("flame.h5")));
  weft_checkpoint_destroy(checkpoint);
  weft_flame_destroy(flame);
  TEST_OK(weft_checkpoint_open(test_context(), test_scratch("flame.h5"), &checkpoint));
  TEST_OK(weft_flame_restore(test_context(), setup, checkpoint, &flame));
  weft_checkpoint_destroy(checkpoint);
  return flame;
}

typedef struct {
  weft_flame_summary summary;
  weft_global cells;
  int waits; /* steps after which a mesh was still to come */
} outcome;

static outcome run(const weft_case *setup, bool works_ahead, bool restarts) {
  weft_flame *flame = NULL;
  outcome result = {0};
  TEST_OK(weft_flame_create(test_context(), setup, &flame));
  while (weft_flame_time(flame) < end_time) {
    flame->works_ahead = works_ahead;
    TEST_OK(weft_flame_step(flame, end_time));
    result.waits += flame->clock.mesh_wait > 0;
    if (restarts && (flame->clock.mesh_wait == 2 || flame->clock.last_look == flame->clock.steps))
      flame = through_checkpoint(flame);
  }
  TEST_OK(weft_flame_summarise(flame, &result.summary));
  result.cells = weft_mesh_cell_count(weft_flame_mesh(flame));
  weft_flame_destroy(flame);
  return result;
}

START_TEST(the_bits_do_not_depend_on_when_a_mesh_is_made)
{
  weft_case *setup = NULL;
  TEST_OK(weft_case_read(test_context(), test_source("tests/flame/spreading.yaml"), &setup));
  const outcome plain = run(setup, false, false);
  ck_assert_int_ge(plain.waits, 4);
  for (int restarts = 0; restarts < 2; restarts++) {
    const outcome other = run(setup, true, restarts);
    ck_assert_int_eq(other.cells, plain.cells);
    ck_assert_int_eq(other.summary.steps, plain.summary.steps);
    ck_assert_int_eq(other.summary.adaptations, plain.summary.adaptations);
    ck_assert_double_eq(other.summary.burnt, plain.summary.burnt);
    ck_assert_double_eq(other.summary.heat_release, plain.summary.heat_release);
  }
  weft_case_destroy(setup);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("adapt");
  TCase *tests = tcase_create("adapt");
  tcase_add_test(tests, the_bits_do_not_depend_on_when_a_mesh_is_made);
  suite_add_tcase(suite, tests);
  return suite;
}
