/* For set-up: sends records to ranks that do not know who will send to them. The cost grows with a rank's neighbours.
 */
#ifndef WEFT_COMM_ROUTE_H
#define WEFT_COMM_ROUTE_H

#include "lib/runtime/pool.h"

#include <weft/context.h>

/* Each record begins with an `int`: its destination when sent, and its source when received. */
typedef struct {
  void *items;
  size_t count;
} weft_records;

/* Replaces `records` by those sent to this rank, in `pool`, ordered by source and then as they were at the source.
 * Collective. `status` is this rank's so far: if any rank's is an error, nothing is sent and all return it. */
weft_status weft_route(weft_context *context, weft_status status, weft_pool *pool, size_t record_size,
                       weft_records *records);

#endif
