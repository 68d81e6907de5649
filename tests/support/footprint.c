/* Caches fill now and then, but a leak grows all the time. So a run is cut into spans, and the least growth counts. */
#include "tests/support/footprint.h"

#include "lib/comm/tags.h"
#include "lib/runtime/context.h"

#include <glob.h>
#include <limits.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

#if !__GLIBC_PREREQ(2, 33)
#define mallinfo2 mallinfo
#endif

enum { HEAP, MAPPINGS, FILES, THREADS, TAGS, COMMUNICATORS, DATATYPES, KINDS };
static const char *const names[KINDS] = {"heap bytes", "mappings",      "files",    "threads",
                                         "tags",       "communicators", "datatypes"};

static long count_paths(const char *pattern) {
  glob_t found = {0};
  glob(pattern, GLOB_NOSORT, NULL, &found);
  const long count = (long)found.gl_pathc;
  globfree(&found);
  return count;
}

/* Open MPI numbers a new handle with the lowest number that is free. */
static void count_handles(long held[KINDS]) {
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Comm_dup(MPI_COMM_SELF, &comm);
  MPI_Type_dup(MPI_INT, &type);
  held[COMMUNICATORS] = MPI_Comm_c2f(comm) & 0xffffff;
  held[DATATYPES] = MPI_Type_c2f(type) & 0xffffff;
  MPI_Comm_free(&comm);
  MPI_Type_free(&type);
}

static void measure(long held[KINDS]) {
  TEST_OK(weft_wait(test_context()));
  const struct mallinfo2 heap = mallinfo2();
  held[HEAP] = (long)(heap.uordblks + heap.hblkhd);
  held[MAPPINGS] = count_paths("/proc/self/map_files/*");
  held[FILES] = count_paths("/proc/self/fd/*");
  held[THREADS] = count_paths("/proc/self/task/*");
  held[TAGS] = 0;
  for (int half = 0; half < 2; half++)
    for (const weft_tag_range *range = test_context()->tags[half]; range; range = range->next) held[TAGS]++;
  count_handles(held);
}

int test_run_length(int count) {
  const char *factor = getenv("WEFT_LONG_RUN");
  return count * (factor ? (int)strtol(factor, NULL, 10) : 1);
}

void test_stays_flat(int count, void (*step)(int number, void *data), void *data) {
  enum { SPANS = 8, SMALLEST_ALLOCATION = 32, NOISE = 4096 };
  const int steps = count / SPANS;
  long held[SPANS][KINDS];
  for (int span = 0; span < SPANS; span++) {
    for (int i = 0; i < steps; i++) step(span * steps + i, data);
    measure(held[span]);
  }
  for (int kind = 0; kind < KINDS; kind++) {
    long least = LONG_MAX;
    for (int span = 1; span < SPANS; span++)
      if (held[span][kind] - held[span - 1][kind] < least) least = held[span][kind] - held[span - 1][kind];
    if (weft_rank(test_context()) == 0)
      printf("%s: %ld %s after %d steps, %ld after %d\n", tcase_name(), held[0][kind], names[kind], steps,
             held[SPANS - 1][kind], SPANS * steps);
    ck_assert_msg(least <= (kind == HEAP ? NOISE + (long)steps * SMALLEST_ALLOCATION / 4 : 0),
                  "%s grow by %ld or more in every %d steps", names[kind], least, steps);
  }
}
