/* A stable counting sort for set-up, spread over the rank's CPU workers. */
#ifndef WEFT_RUNTIME_GROUP_H
#define WEFT_RUNTIME_GROUP_H

#include <weft/context.h>

/* Lists the items that have key k, rising, in `items` from starts[k] up to starts[k + 1]. `starts` begins as zeros.
 * Items with a negative key are left out. Not collective. */
weft_status weft_group_by_keys(weft_context *context, const int32_t *keys, uint32_t count, int32_t key_count,
                               uint32_t *starts, uint32_t *items);

#endif
