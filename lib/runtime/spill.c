/* Buffers for what tasks cannot write to their results. */
#include "lib/runtime/spill.h"

#include "lib/runtime/error.h"

struct weft_spill {
  size_t entry_bytes;
  weft_buffer buffer;
  weft_spill *next;
};

weft_status weft_spill_find(weft_context *context, weft_pool *pool, weft_spill **spills, size_t count,
                            size_t entry_bytes, starpu_data_handle_t *handle) {
  weft_spill *spill = *spills;
  while (spill && spill->entry_bytes != entry_bytes) spill = spill->next;
  if (!spill) {
    WEFT_NEW(pool, spill, 1);
    WEFT_TRY(weft_buffer_create(context, WEFT_BUFFER_PLAIN, count, entry_bytes, &spill->buffer));
    spill->entry_bytes = entry_bytes;
    spill->next = *spills;
    *spills = spill;
  }
  *handle = spill->buffer.handle;
  return WEFT_OK;
}

void weft_spills_destroy(weft_spill *spills) {
  for (; spills; spills = spills->next) weft_buffer_destroy(&spills->buffer);
}
