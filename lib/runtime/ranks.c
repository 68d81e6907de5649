/* Blocking collectives for set-up calls. */
#include "lib/runtime/ranks.h"

#include "lib/runtime/context.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

MPI_Comm weft_ranks_of(const weft_context *context) { return context->comm; }

/* Whether the request ends within `patience` seconds. A long wait is for a rank that has other work, and sleeps. */
static bool await(MPI_Request *request, double patience) {
  const double since = MPI_Wtime(), sleep_after = 0.1;
  int done = 0;
  while (MPI_Test(request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done) {
    const double waited = MPI_Wtime() - since;
    if (waited > patience) break;
    if (waited < sleep_after)
      sched_yield();
    else
      nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
  }
  return done;
}

void weft_ranks_wait(MPI_Request *request) { await(request, INFINITY); }

void weft_ranks_allreduce(MPI_Comm comm, void *values, int count, MPI_Datatype type, MPI_Op op) {
  MPI_Request request;
  MPI_Iallreduce(MPI_IN_PLACE, values, count, type, op, comm, &request);
  weft_ranks_wait(&request);
}

void weft_ranks_broadcast(MPI_Comm comm, void *bytes, int size, int root) {
  MPI_Request request;
  MPI_Ibcast(bytes, size, MPI_BYTE, root, comm, &request);
  weft_ranks_wait(&request);
}

void weft_ranks_allgather(MPI_Comm comm, const void *own, int size, void *all) {
  MPI_Request request;
  MPI_Iallgather(own, size, MPI_BYTE, all, size, MPI_BYTE, comm, &request);
  weft_ranks_wait(&request);
}

MPI_Comm weft_ranks_duplicate(MPI_Comm comm) {
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Request request;
  MPI_Comm_idup(comm, &copy, &request);
  weft_ranks_wait(&request);
  MPI_Comm_set_errhandler(copy, MPI_ERRORS_ARE_FATAL);
  return copy;
}

weft_global weft_ranks_offset(MPI_Comm comm, weft_global value) {
  weft_global sum = 0;
  MPI_Request request;
  MPI_Iscan(&value, &sum, 1, MPI_INT64_T, MPI_SUM, comm, &request);
  weft_ranks_wait(&request);
  return sum - value;
}

/* A rank that ran out of memory while it submitted tasks owes the others messages, for which they may wait instead of
 * coming here. So it waits only this many seconds, and from then on for nobody, so that its error reaches the caller.
 */
enum { PATIENCE = 60 };
static atomic_bool stranded;

static bool others_come(MPI_Comm comm, int *first) {
  static _Thread_local int lowest; /* MPI keeps it if the request is left */
  MPI_Request request;
  lowest = *first;
  MPI_Iallreduce(MPI_IN_PLACE, &lowest, 1, MPI_INT, MPI_MIN, comm, &request);
  const bool done = await(&request, PATIENCE);
  *first = lowest;
  return done;
}

weft_status weft_ranks_agree(MPI_Comm comm, weft_status status) {
  int first = INT_MAX;
  if (status != WEFT_OK) MPI_Comm_rank(comm, &first);
  if (!stranded && status != WEFT_ERROR_MEMORY)
    weft_ranks_allreduce(comm, &first, 1, MPI_INT, MPI_MIN);
  else if (stranded || !others_come(comm, &first))
    stranded = true;
  WEFT_CHECK(!stranded, WEFT_ERROR_MEMORY, "out of memory on this rank, and the others do not answer");
  if (first == INT_MAX) return WEFT_OK;

  struct {
    weft_status status;
    char message[WEFT_MESSAGE_SIZE];
  } error = {status, ""};
  (void)snprintf(error.message, sizeof error.message, "%s", weft_error_message());
  weft_ranks_broadcast(comm, &error, sizeof error, first);
  return WEFT_FAIL(error.status, "%s", error.message);
}

weft_status weft_agree(weft_context *context, weft_status status) {
  WEFT_REQUIRE(context);
  return weft_ranks_agree(context->comm, status);
}

void *weft_ranks_allocate(MPI_Comm comm, size_t size) {
  void *memory = calloc(1, size);
  if (weft_ranks_agree(comm, memory ? WEFT_OK : WEFT_FAIL(WEFT_ERROR_MEMORY, "out of memory")) == WEFT_OK)
    return memory;
  free(memory);
  return NULL;
}

weft_status weft_ranks_check_same(MPI_Comm comm, const char *what, weft_global value) {
  weft_global range[2] = {value, ~value};
  weft_ranks_allreduce(comm, range, 2, MPI_INT64_T, MPI_MIN);
  WEFT_CHECK(range[0] == ~range[1], WEFT_ERROR_ARGUMENT, "%s differs between ranks: %" PRId64 " and %" PRId64, what,
             range[0], ~range[1]);
  return WEFT_OK;
}
