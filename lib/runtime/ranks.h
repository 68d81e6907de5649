/* Blocking collectives for set-up calls. They give the core away while they wait, which MPI's own may not: with more
 * ranks than cores that is the difference between microseconds and time slices. */
#ifndef WEFT_RUNTIME_RANKS_H
#define WEFT_RUNTIME_RANKS_H

#include <weft/context.h>

/* The context's own communicator for these. */
MPI_Comm weft_ranks_of(const weft_context *context);

void weft_ranks_wait(MPI_Request *request);

/* In place. */
void weft_ranks_allreduce(MPI_Comm comm, void *values, int count, MPI_Datatype type, MPI_Op op);

void weft_ranks_broadcast(MPI_Comm comm, void *bytes, int size, int root);

/* `own` may be MPI_IN_PLACE. */
void weft_ranks_allgather(MPI_Comm comm, const void *own, int size, void *all);

/* An error on the copy is fatal: a rank that cannot communicate cannot tell the others. */
MPI_Comm weft_ranks_duplicate(MPI_Comm comm);

/* The sum of `value` over the lower ranks. */
weft_global weft_ranks_offset(MPI_Comm comm, weft_global value);

/* weft_agree() on any communicator. */
weft_status weft_ranks_agree(MPI_Comm comm, weft_status status);

/* Fails on all ranks, naming `what`, unless they all give the same value. */
weft_status weft_ranks_check_same(MPI_Comm comm, const char *what, weft_global value);

/* Zeros, for free(). If any rank has no room, all get NULL and the error message. */
void *weft_ranks_allocate(MPI_Comm comm, size_t size);

/* Points `pointer` at one item from there, or returns WEFT_ERROR_MEMORY from the calling function. */
#define WEFT_NEW_ON_ALL(context, pointer)                                                                              \
  do {                                                                                                                 \
    (pointer) = weft_ranks_allocate(weft_ranks_of(context), sizeof *(pointer));                                        \
    if (!(pointer)) return WEFT_ERROR_MEMORY;                                                                          \
  } while (0)

/* WEFT_TRY for a set-up step that may fail on some ranks only. */
#define WEFT_TRY_ALL(context, call)                                                                                    \
  do {                                                                                                                 \
    const weft_status weft_own_ = (call);                                                                              \
    WEFT_TRY(weft_agree(context, weft_own_));                                                                          \
    if (weft_own_ != WEFT_OK) return weft_own_; /* never taken; it tells static analysis what agreement implies */     \
  } while (0)

#endif
