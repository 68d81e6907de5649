/* Replays allocate nothing. This program counts the calls to the C library's allocator, StarPU's included. */
#include "lib/runtime/context.h"
#include "tests/linalg/fill.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <weft/graph.h>

static atomic_long allocations;

#if defined(__GLIBC__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
// NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);

__attribute__((visibility("default"))) void *malloc(size_t size) {
  allocations++;
  return __libc_malloc(size);
}
__attribute__((visibility("default"))) void *calloc(size_t count, size_t size) {
  allocations++;
  return __libc_calloc(count, size);
}
// NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)
#endif

typedef struct {
  weft_vector *vectors[2];
  weft_scalar *factor;
  weft_graph *graphs[2];
} stepper;

static weft_status step(const stepper *s, int from) {
  WEFT_TRY(weft_halo_update(s->vectors[from]));
  WEFT_TRY(weft_vector_add_scaled(1, s->factor, s->vectors[from], s->vectors[!from]));
  return weft_halo_accumulate(s->vectors[!from]);
}

/* Two steps in turn, with a new factor for each, and now and then a wait. */
static long count_allocations(const stepper *s, bool replays) {
  TEST_OK(weft_wait(test_context()));
  const long before = allocations;
  weft_status status = WEFT_OK;
  for (int i = 0; i < 1000 && status == WEFT_OK; i++) {
    status = weft_scalar_set(s->factor, &(double){1e-6 * i});
    if (status == WEFT_OK) status = replays ? weft_graph_replay(s->graphs[i % 2]) : step(s, i % 2);
    if (i % 100 == 99) weft_backlog_drain(&test_context()->backlog);
  }
  const long count = allocations - before;
  TEST_OK(status);
  return count;
}

START_TEST(replays_allocate_nothing)
{
  weft_context *context = test_context();
  const weft_location next = {(weft_rank(context) + 1) % weft_rank_count(context), 1, 3};
  const weft_located_part parts[] = {{10, 1, &next}, {10, 1, &(weft_location){weft_rank(context), 0, 5}}};
  weft_layout *layout = NULL;
  TEST_OK(weft_layout_create_located(context, 2, parts, &layout));
  stepper s = {{filled_vector(layout, 1, NULL), filled_vector(layout, 1, NULL)}};
  TEST_OK(weft_scalar_create(context, 1, &s.factor));
  for (int i = 0; i < 2; i++) {
    TEST_OK(weft_graph_begin(context));
    TEST_OK(step(&s, i));
    TEST_OK(weft_graph_end(context, &s.graphs[i]));
  }
  const long direct = count_allocations(&s, false);
  count_allocations(&s, true); /* setting the scalar is recorded, and StarPU makes its queues */
  const long replayed = count_allocations(&s, true);
  for (int i = 0; i < 2; i++) weft_graph_destroy(s.graphs[i]), weft_vector_destroy(s.vectors[i]);
  weft_scalar_destroy(s.factor);
  weft_layout_destroy(layout);
  if (direct == 0) test_skip("allocations cannot be counted in this build");
  ck_assert_int_gt(direct, 10000);
  ck_assert_int_eq(replayed, 0);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("allocation");
  TCase *tests = tcase_create("allocation");
  tcase_add_test(tests, replays_allocate_nothing);
  suite_add_tcase(suite, tests);
  return suite;
}
