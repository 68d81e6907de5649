/* Pools: host allocations that are freed together, so that an error path needs no list of what to free. */
#ifndef WEFT_RUNTIME_POOL_H
#define WEFT_RUNTIME_POOL_H

#include <weft/base.h>

/* Starts as {0}. */
typedef struct {
  struct weft_pool_block *blocks;
} weft_pool;

/* `count` zeroed items, aligned as malloc aligns. NULL, with the error message set, if memory ran out. */
void *weft_pool_allocate(weft_pool *pool, size_t count, size_t item_size);

/* Frees every allocation and leaves the pool empty. The pool may itself lie in one of them. */
void weft_pool_free(weft_pool *pool);

/* Moves the allocations of `other` to `pool`. */
void weft_pool_take(weft_pool *pool, weft_pool *other);

/* Asks for huge pages under a large array that is not yet written. They cost a tenth as much to get. */
enum { WEFT_HUGE_BUFFER = 4 << 20 };
void weft_advise_huge_pages(void *memory, size_t bytes);

/* Makes room for item `count` in the array that `*pointer` points at, which starts as NULL with no `room`, and which
 * the caller frees. It is in no pool. */
weft_status weft_grow(void *pointer, size_t count, size_t *room, size_t item_size);

/* Points `pointer` at `count` zeroed items, or returns WEFT_ERROR_MEMORY from the calling function. */
#define WEFT_NEW(pool, pointer, count)                                                                                 \
  do {                                                                                                                 \
    (pointer) = weft_pool_allocate(pool, (size_t)(count), sizeof *(pointer)); /* NOLINT(bugprone-sizeof-expression) */ \
    if (!(pointer)) return WEFT_ERROR_MEMORY;                                                                          \
  } while (0)

#endif
