/* The main job holds no more after many steps and adaptations than after few. With WEFT_LONG_RUN=60 there are over
 * 100,000 steps. */
#include "tests/support/footprint.h"

#include <stdio.h>
#include <stdlib.h>
#include <weft/flame.h>

typedef struct {
  weft_case *setup;
  weft_flame *flame;
  weft_flame_summary summary;
} job;

static void run_spark(int number, void *data) {
  job *j = data;
  const double until = (number + 1) * j->setup->end_time;
  const int adaptations = j->summary.adaptations;
  while (weft_flame_time(j->flame) < until) TEST_OK(weft_flame_step(j->flame, until));
  TEST_OK(weft_flame_summarise(j->flame, &j->summary));
  ck_assert_int_gt(j->summary.adaptations, adaptations);
}

/* The case's spark fires again each time that its end has passed. */
START_TEST(many_sparks)
{
  job j = {0};
  TEST_OK(weft_case_read(test_context(), test_source("tests/flame/sparks.yaml"), &j.setup));
  const int count = test_run_length(8);
  weft_heat_source *sparks = calloc((size_t)count, sizeof *sparks);
  ck_assert_ptr_nonnull(sparks);
  for (int i = 0; i < count; i++) {
    sparks[i] = j.setup->heat_sources[0];
    sparks[i].start += i * j.setup->end_time;
    sparks[i].end += i * j.setup->end_time;
  }
  j.setup->heat_sources = sparks;
  j.setup->heat_source_count = count;
  TEST_OK(weft_flame_create(test_context(), j.setup, &j.flame));
  test_stays_flat(count, run_spark, &j);
  printf("%d steps and %d adaptations\n", j.summary.steps, j.summary.adaptations);
  weft_flame_destroy(j.flame);
  weft_case_destroy(j.setup);
  free(sparks);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("endurance");
  TCase *tests = tcase_create("endurance");
  tcase_add_test(tests, many_sparks);
  suite_add_tcase(suite, tests);
  return suite;
}
