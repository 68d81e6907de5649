/* Linked into a copy of the weft program, to strike its last rank with a fault. The time is told by counting Weft's
 * allocations. FAULT is "memory N", "disk N" or "death N"; without it, the count is written to the file `allocations`.
 */
#include "tests/support/wrap.h"

#include <errno.h>
#include <locale.h>
#include <mpi.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static bool is_last;
static atomic_long allocations;

static bool allocation_fails(void) {
  const char *fault = getenv("FAULT");
  const long count = ++allocations;
  if (!is_last || !fault || count < strtol(fault + strcspn(fault, " "), NULL, 10)) return false;
  if (strstr(fault, "death")) raise(SIGKILL);
  if (strstr(fault, "disk")) setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, 0});
  errno = ENOMEM;
  return strstr(fault, "memory");
}

WRAPPED(void *, malloc, size_t size) { return allocation_fails() ? NULL : real_malloc(size); }
WRAPPED(void *, calloc, size_t count, size_t size) { return allocation_fails() ? NULL : real_calloc(count, size); }

WRAPPED(int, posix_memalign, void **memory, size_t alignment, size_t size) {
  return allocation_fails() ? ENOMEM : real_posix_memalign(memory, alignment, size);
}

WRAPPED(int, MPI_Init_thread, int *argc, char ***argv, int level, int *provided) {
  (void)setlocale(LC_NUMERIC, ""); /* as some applications do */
  const int error = real_MPI_Init_thread(argc, argv, level, provided);
  int rank = 0, size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  is_last = rank == size - 1;
  return error;
}

WRAPPED(int, MPI_Finalize, void) {
  FILE *out = is_last && !getenv("FAULT") ? fopen("allocations", "we") : NULL;
  if (out) fprintf(out, "%ld\n", (long)allocations), fclose(out);
  return real_MPI_Finalize();
}

/* The program's patience runs out sooner. */
WRAPPED(double, MPI_Wtime, void) { return 20 * real_MPI_Wtime(); }
