/* Buffers: memory that tasks use. */
#include "lib/runtime/buffer.h"

#include "lib/runtime/context.h"
#include "lib/runtime/graph.h"
#include "lib/runtime/workers.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { LINE = 64, HUGE_PAGE = 2 << 20 };

/* Its pages are placed where they are first written, which is left to the part's worker. */
static void *allocate(size_t bytes) {
  void *memory = NULL;
  if (posix_memalign(&memory, LINE, bytes) != 0) return NULL;
  if (bytes >= (size_t)2 * HUGE_PAGE) {
    const size_t skipped = -(uintptr_t)memory % HUGE_PAGE;
    (void)madvise((char *)memory + skipped, (bytes - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
  }
  return memory;
}

weft_status weft_buffer_create(weft_context *context, weft_buffer_kind kind, size_t count, size_t item_size,
                               weft_buffer *buffer) {
  *buffer = (weft_buffer){.context = context};
  WEFT_CHECK(count <= UINT32_MAX && item_size > 0 && count <= PTRDIFF_MAX / 2 / item_size, WEFT_ERROR_MEMORY,
             "%zu items of %zu bytes are too many for one part: use more parts or ranks", count, item_size);
  const size_t bytes = (count * item_size / LINE + 1) * LINE;
  if (kind == WEFT_BUFFER_PINNED && starpu_cuda_worker_get_count() > 0) {
    if (starpu_malloc_flags(&buffer->host, bytes, STARPU_MALLOC_PINNED) != 0) buffer->host = NULL;
    if (buffer->host) buffer->pinned_bytes = bytes;
  } else {
    buffer->host = allocate(bytes);
  }
  WEFT_CHECK(buffer->host, WEFT_ERROR_MEMORY, "out of memory for %zu items of %zu bytes", count, item_size);
  if (kind != WEFT_BUFFER_PLAIN) memset(buffer->host, 0, bytes);
  starpu_vector_data_register_allocsize(&buffer->handle, STARPU_MAIN_RAM, (uintptr_t)buffer->host, (uint32_t)count,
                                        item_size, bytes);
  if (kind == WEFT_BUFFER_CONSTANT) starpu_data_set_sequential_consistency_flag(buffer->handle, 0);
  return WEFT_OK;
}

void weft_buffer_destroy(weft_buffer *buffer) {
  if (!buffer->handle) return;
  weft_graph_forget(buffer->context, buffer->handle);
  /* Unregistering waits for the tasks in either case; no copy needs to come back from a GPU. */
  starpu_data_unregister_no_coherency(buffer->handle);
  if (buffer->pinned_bytes)
    starpu_free_flags(buffer->host, buffer->pinned_bytes, STARPU_MALLOC_PINNED);
  else
    free(buffer->host);
  *buffer = (weft_buffer){0};
}

weft_status weft_buffer_acquire(weft_context *context, weft_buffer *buffer, enum starpu_data_access_mode mode) {
  WEFT_TRY(weft_graph_check_may_wait(context));
  context->last_gate = NULL;
  weft_workers_need_gpus(1);
  const int error = starpu_data_acquire(buffer->handle, mode);
  weft_workers_need_gpus(-1);
  WEFT_CHECK(error == 0, WEFT_ERROR_RUNTIME, "StarPU could not bring data to the host (error %d)", error);
  return WEFT_OK;
}

weft_status weft_buffer_test(weft_buffer *buffer, bool *ready) {
  WEFT_TRY(weft_graph_check_may_wait(buffer->context));
  *ready = starpu_data_acquire_on_node_try(buffer->handle, STARPU_ACQUIRE_NO_NODE, STARPU_R) == 0;
  if (*ready) starpu_data_release_on_node(buffer->handle, STARPU_ACQUIRE_NO_NODE);
  return WEFT_OK;
}

void weft_buffer_release(weft_buffer *buffer) { starpu_data_release(buffer->handle); }
