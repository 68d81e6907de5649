/* The life of a block, apart from slicing. */
#include "lib/sparse/block.h"

typedef struct weft_block_spill {
  size_t entry_bytes;
  weft_buffer buffer;
  struct weft_block_spill *next;
} spill;

weft_status weft_block_transpose(const weft_block *block, weft_block *transpose) {
  const int64_t count = block->starts[block->row_count];
  transpose->row_count = block->column_count;
  transpose->column_count = block->row_count;
  WEFT_NEW(&transpose->pool, transpose->starts, (size_t)transpose->row_count + 2);
  WEFT_NEW(&transpose->pool, transpose->columns, count);
  WEFT_NEW(&transpose->pool, transpose->origins, count);
  int64_t *ends = transpose->starts + 1; /* each row's start, until its entries have been put */
  for (int64_t e = 0; e < count; e++) ends[block->columns[e] + 1]++;
  for (weft_local row = 0; row < transpose->row_count; row++) ends[row + 1] += ends[row];
  for (weft_local row = 0; row < block->row_count; row++) {
    for (int64_t e = block->starts[row]; e < block->starts[row + 1]; e++) {
      const int64_t place = ends[block->columns[e]]++;
      transpose->columns[place] = row;
      transpose->origins[place] = block->slots[e];
    }
  }
  return WEFT_OK;
}

weft_status weft_block_spill(weft_block *block, size_t entry_bytes, starpu_data_handle_t *handle) {
  spill *found = block->spills;
  while (found && found->entry_bytes != entry_bytes) found = found->next;
  if (!found) {
    WEFT_NEW(&block->pool, found, 1);
    WEFT_TRY(weft_buffer_create(block->values.context, WEFT_BUFFER_PLAIN, (size_t)block->shape.spill_count, entry_bytes,
                                &found->buffer));
    found->entry_bytes = entry_bytes;
    found->next = block->spills;
    block->spills = found;
  }
  *handle = found->buffer.handle;
  return WEFT_OK;
}

void weft_block_destroy(weft_block *block) {
  weft_buffer_destroy(&block->values);
  weft_buffer_destroy(&block->structure);
  for (spill *s = block->spills; s; s = s->next) weft_buffer_destroy(&s->buffer);
  weft_pool_free(&block->pool);
  *block = (weft_block){0};
}
