/* Buffers: memory that tasks use, which StarPU moves to the device that needs it. */
#ifndef WEFT_RUNTIME_BUFFER_H
#define WEFT_RUNTIME_BUFFER_H

#include "lib/runtime/pool.h"

#include <starpu.h>
#include <weft/context.h>

typedef enum {
  WEFT_BUFFER_PLAIN,    /* undefined until a task or the host writes it */
  WEFT_BUFFER_PINNED,   /* zeroed; for what often crosses between host and GPU */
  WEFT_BUFFER_CROSSING, /* pinned, but undefined like a plain one */
  WEFT_BUFFER_CONSTANT  /* zeroed; filled through `host` before its first task, then only read, with no dependencies */
} weft_buffer_kind;

typedef enum { WEFT_MEMORY_BORROWED, WEFT_MEMORY_HEAP, WEFT_MEMORY_PINNED, WEFT_MEMORY_GPU } weft_memory_origin;

/* A StarPU vector. Starts as {0}. */
typedef struct {
  starpu_data_handle_t handle;
  void *host; /* its home, which may be a GPU's; valid before the first task and while acquired */
  weft_context *context;
  weft_memory_origin origin;
  size_t bytes; /* that Weft allocated: aligned to 64, with some to spare */
} weft_buffer;

weft_status weft_buffer_create(weft_context *context, weft_buffer_kind kind, size_t count, size_t item_size,
                               weft_buffer *buffer);

/* Zeroes `host`, which must be valid and in host memory. */
weft_status weft_buffer_zero(const weft_buffer *buffer);

/* Zeroed, with its home in the memory of a GPU's worker. */
weft_status weft_buffer_create_on_gpu(weft_context *context, int worker, size_t count, size_t item_size,
                                      weft_buffer *buffer);

/* Around memory that `worker` can use as its own, and that the caller keeps. */
void weft_buffer_borrow(weft_context *context, int worker, void *memory, size_t count, size_t item_size,
                        weft_buffer *buffer);

/* Waits for the tasks that use the buffer, and leaves it {0}. */
void weft_buffer_destroy(weft_buffer *buffer);

/* Waits for earlier tasks and makes `host` valid until the release. */
weft_status weft_buffer_acquire(weft_context *context, weft_buffer *buffer, enum starpu_data_access_mode mode);

/* Whether all tasks that use the buffer are done. */
weft_status weft_buffer_test(weft_buffer *buffer, bool *ready);

void weft_buffer_release(weft_buffer *buffer);

#endif
