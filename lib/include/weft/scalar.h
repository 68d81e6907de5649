/* Scalars: futures for the results of reductions. */
#ifndef WEFT_SCALAR_H
#define WEFT_SCALAR_H

#include <weft/context.h>

WEFT_BEGIN_API

/** A few numbers that tasks compute, with the same bits on every rank: one for each column of a vector. */
typedef struct weft_scalar weft_scalar;

/** Makes a scalar of `count` zeros. Collective. */
weft_status weft_scalar_create(weft_context *context, int count, weft_scalar **scalar);

/** Waits for the tasks that use the scalar. Collective. */
void weft_scalar_destroy(weft_scalar *scalar);

/** Waits for the scalar and copies its numbers to `values`. Not collective.
 *  If a task that led to it failed on any rank, it fails on every rank that calls it; weft_wait() then gives the cause
 *  to all of them. */
weft_status weft_scalar_get(weft_scalar *scalar, double *values);

/** Says, without waiting, whether all tasks that use the scalar are done. Not collective. */
weft_status weft_scalar_test(weft_scalar *scalar, bool *ready);

/** Sets the scalar's numbers, after the calls before it and for those after it, replays included. Copies `values`,
 *  which should be the same on all ranks. Submits a task and returns at once. */
weft_status weft_scalar_set(weft_scalar *scalar, const double *values);

WEFT_END_API
#endif
