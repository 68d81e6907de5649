/* Blocking collectives for set-up calls. They give the core away while they wait, which MPI's own may not: with more
 * ranks than cores that is the difference between microseconds and time slices. */
#ifndef WEFT_RUNTIME_RANKS_H
#define WEFT_RUNTIME_RANKS_H

#include <weft/context.h>

void weft_ranks_wait(MPI_Request *request);

/* In place. */
void weft_ranks_allreduce(MPI_Comm comm, void *values, int count, MPI_Datatype type, MPI_Op op);

void weft_ranks_broadcast(MPI_Comm comm, void *bytes, int size, int root);

/* The sum of `value` over the lower ranks. */
weft_global weft_ranks_offset(MPI_Comm comm, weft_global value);

/* weft_agree() on any communicator. */
weft_status weft_ranks_agree(MPI_Comm comm, weft_status status);

/* Fails on all ranks, naming `what`, unless they all give the same value. */
weft_status weft_ranks_check_same(MPI_Comm comm, const char *what, weft_global value);

/* WEFT_TRY for a set-up step that may fail on some ranks only. */
#define WEFT_TRY_ALL(context, call)                                                                                    \
  do {                                                                                                                 \
    const weft_status weft_own_ = (call);                                                                              \
    WEFT_TRY(weft_agree(context, weft_own_));                                                                          \
    if (weft_own_ != WEFT_OK) return weft_own_; /* never taken; it tells static analysis what agreement implies */     \
  } while (0)

#endif
