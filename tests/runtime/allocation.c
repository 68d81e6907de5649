/* Replays allocate nothing. This program counts the calls to the C library's allocator, StarPU's included. */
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

static weft_status step(weft_vector *x) {
  WEFT_TRY(weft_halo_update(x));
  WEFT_TRY(weft_vector_combine(0.25, x, 0.25, x, x));
  return weft_halo_accumulate(x);
}

/* The part is held meanwhile, so that the steps follow each other directly however fast the workers are. */
static long count_allocations(weft_vector *x, weft_graph *graph, int steps) {
  TEST_OK(weft_vector_acquire(x, 0, WEFT_READ, NULL, NULL));
  const long before = allocations;
  weft_status status = WEFT_OK;
  for (int i = 0; i < steps && status == WEFT_OK; i++) status = graph ? weft_graph_replay(graph) : step(x);
  weft_vector_release(x, 0);
  TEST_OK(weft_vector_acquire(x, 0, WEFT_READ, NULL, NULL));
  weft_vector_release(x, 0);
  TEST_OK(status);
  return allocations - before;
}

START_TEST(replays_allocate_nothing)
{
  weft_context *context = test_context();
  const weft_location next = {(weft_rank(context) + 1) % weft_rank_count(context), 1, 3};
  const weft_located_part parts[] = {{10, 1, &next}, {10, 1, &(weft_location){weft_rank(context), 0, 5}}};
  weft_layout *layout = NULL;
  weft_graph *graph = NULL;
  TEST_OK(weft_layout_create_located(context, 2, parts, &layout));
  weft_vector *x = filled_vector(layout, 2, NULL);
  TEST_OK(weft_graph_begin(context));
  TEST_OK(step(x));
  TEST_OK(weft_graph_end(context, &graph));
  const long direct = count_allocations(x, NULL, 100);
  const long replayed = count_allocations(x, graph, 5000);
  weft_graph_destroy(graph);
  weft_vector_destroy(x);
  weft_layout_destroy(layout);
  if (direct == 0) test_skip("allocations cannot be counted in this build");
  ck_assert_int_gt(direct, 1000);
  ck_assert_int_lt(replayed, 100); /* for the one task that starts them, and the acquiring */
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("allocation");
  TCase *tests = tcase_create("allocation");
  tcase_add_test(tests, replays_allocate_nothing);
  suite_add_tcase(suite, tests);
  return suite;
}
