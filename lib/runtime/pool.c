/* Pools of host allocations. */
#include "lib/runtime/pool.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

struct weft_pool_block {
  struct weft_pool_block *next;
  max_align_t items[];
};

void weft_advise_huge_pages(void *memory, size_t bytes) {
  const size_t page = 2 << 20, skipped = -(uintptr_t)memory % page;
  if (bytes >= WEFT_HUGE_BUFFER)
    (void)madvise((char *)memory + skipped, (bytes - skipped) / page * page, MADV_HUGEPAGE);
}

void *weft_pool_allocate(weft_pool *pool, size_t count, size_t item_size) {
  struct weft_pool_block *block = NULL;
  if (count <= PTRDIFF_MAX / 2 / item_size) block = calloc(1, sizeof *block + count * item_size);
  if (!block) {
    weft_error_set("out of memory for %zu items of %zu bytes", count, item_size);
    return NULL;
  }
  weft_advise_huge_pages(block->items, count * item_size);
  block->next = pool->blocks;
  pool->blocks = block;
  return block->items;
}

void weft_pool_free(weft_pool *pool) {
  struct weft_pool_block *block = pool->blocks;
  pool->blocks = NULL;
  while (block) {
    struct weft_pool_block *next = block->next;
    free(block);
    block = next;
  }
}

void weft_pool_take(weft_pool *pool, weft_pool *other) {
  for (struct weft_pool_block *block; (block = other->blocks); pool->blocks = block) {
    other->blocks = block->next;
    block->next = pool->blocks;
  }
}

weft_status weft_grow(void *pointer, size_t count, size_t *room, size_t item_size) {
  if (count < *room) return WEFT_OK;
  void *items = NULL;
  memcpy(&items, pointer, sizeof items);
  items = reallocarray(items, 2 * count + 64, item_size);
  WEFT_CHECK(items, WEFT_ERROR_MEMORY, "out of memory for %zu items of %zu bytes", count, item_size);
  memcpy(pointer, &items, sizeof items);
  *room = 2 * count + 64;
  return WEFT_OK;
}
