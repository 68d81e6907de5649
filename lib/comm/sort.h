/* For set-up: a stable sort of records, in time that grows as their number. */
#ifndef WEFT_COMM_SORT_H
#define WEFT_COMM_SORT_H

#include "lib/comm/route.h"

typedef uint64_t weft_sort_key(const void *record);

/* Leaves `records` pointing at a sorted copy in `pool`, unless they are in order already. */
weft_status weft_sort_records(weft_pool *pool, size_t record_size, weft_sort_key *key, weft_records *records);

#endif
