/* Where a task puts what it cannot write to its result: one buffer for each size of entry. Recorded tasks may use them
 * as long as their owner lives. */
#ifndef WEFT_RUNTIME_SPILL_H
#define WEFT_RUNTIME_SPILL_H

#include "lib/runtime/buffer.h"

/* A list, which starts as NULL. */
typedef struct weft_spill weft_spill;

/* The list's buffer for such entries. The first call makes it, with room for `count`, and its record in `pool`. */
weft_status weft_spill_find(weft_context *context, weft_pool *pool, weft_spill **spills, size_t count,
                            size_t entry_bytes, starpu_data_handle_t *handle);

void weft_spills_destroy(weft_spill *spills);

#endif
