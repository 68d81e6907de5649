/* Buffers: memory that tasks use. */
#include "lib/runtime/buffer.h"

#include "lib/runtime/budget.h"
#include "lib/runtime/context.h"
#include "lib/runtime/gpu.h"
#include "lib/runtime/graph.h"
#include "lib/runtime/parallel.h"
#include "lib/runtime/submit.h"
#include "lib/runtime/workers.h"

#include <stdlib.h>
#include <string.h>

enum { LINE = 64 };

/* Its pages are placed where they are first written, which is left to the part's worker. */
static void *allocate(size_t bytes) {
  void *memory = NULL;
  if (posix_memalign(&memory, LINE, bytes) != 0) return NULL;
  weft_advise_huge_pages(memory, bytes);
  return memory;
}

static weft_status zero_run(void *memory, int64_t first, int64_t end) {
  memset((char *)memory + first, 0, (size_t)(end - first));
  return WEFT_OK;
}

weft_status weft_buffer_zero(const weft_buffer *buffer) {
  return weft_parallel_runs(buffer->context, (int64_t)buffer->bytes, WEFT_HUGE_BUFFER, zero_run, buffer->host);
}

static weft_status measure(weft_context *context, size_t count, size_t item_size, weft_buffer *buffer) {
  *buffer = (weft_buffer){.context = context};
  WEFT_CHECK(count <= UINT32_MAX && item_size > 0 && count <= PTRDIFF_MAX / 2 / item_size, WEFT_ERROR_MEMORY,
             "%zu items of %zu bytes are too many for one part: use more parts or ranks", count, item_size);
  buffer->bytes = (count * item_size / LINE + 1) * LINE;
  return WEFT_OK;
}

static void register_home(weft_buffer *buffer, unsigned node, size_t count, size_t item_size) {
  starpu_vector_data_register_allocsize(&buffer->handle, (int)node, (uintptr_t)buffer->host, (uint32_t)count, item_size,
                                        buffer->bytes);
}

weft_status weft_buffer_create(weft_context *context, weft_buffer_kind kind, size_t count, size_t item_size,
                               weft_buffer *buffer) {
  WEFT_TRY(measure(context, count, item_size, buffer));
  const bool pinned = kind == WEFT_BUFFER_PINNED || kind == WEFT_BUFFER_CROSSING;
  buffer->origin = pinned && starpu_cuda_worker_get_count() > 0 ? WEFT_MEMORY_PINNED : WEFT_MEMORY_HEAP;
  if (buffer->origin == WEFT_MEMORY_HEAP) {
    WEFT_TRY(weft_budget_take(context, buffer->bytes));
    buffer->host = allocate(buffer->bytes);
    if (!buffer->host) weft_budget_return(buffer->bytes);
  } else if (starpu_malloc_flags(&buffer->host, buffer->bytes, STARPU_MALLOC_PINNED) != 0) {
    buffer->host = NULL;
  }
  WEFT_CHECK(buffer->host, WEFT_ERROR_MEMORY, "out of memory for %zu items of %zu bytes", count, item_size);
  register_home(buffer, STARPU_MAIN_RAM, count, item_size);
  if (kind == WEFT_BUFFER_CONSTANT) starpu_data_set_sequential_consistency_flag(buffer->handle, 0);
  return kind == WEFT_BUFFER_PLAIN || kind == WEFT_BUFFER_CROSSING ? WEFT_OK : weft_buffer_zero(buffer);
}

weft_status weft_buffer_create_on_gpu(weft_context *context, int worker, size_t count, size_t item_size,
                                      weft_buffer *buffer) {
  WEFT_TRY(measure(context, count, item_size, buffer));
  buffer->origin = WEFT_MEMORY_GPU;
  buffer->host = weft_gpu_allocate(starpu_worker_get_devid(worker), buffer->bytes);
  WEFT_CHECK(buffer->host, WEFT_ERROR_MEMORY, "out of GPU memory for %zu items of %zu bytes", count, item_size);
  register_home(buffer, starpu_worker_get_memory_node((unsigned)worker), count, item_size);
  return WEFT_OK;
}

void weft_buffer_borrow(weft_context *context, int worker, void *memory, size_t count, size_t item_size,
                        weft_buffer *buffer) {
  static char nothing; /* StarPU takes a null address to mean that it should allocate */
  *buffer =
      (weft_buffer){.host = memory ? memory : &nothing, .context = context, .bytes = count ? count * item_size : 1};
  register_home(buffer, starpu_worker_get_memory_node((unsigned)worker), count, item_size);
}

void weft_buffer_destroy(weft_buffer *buffer) {
  if (!buffer->handle) return;
  weft_graph_forget(buffer->context, buffer->handle);
  /* Both wait for the tasks. Only borrowed memory needs a copy from another device back. */
  weft_turns_await(buffer->context, (struct starpu_data_descr){buffer->handle, STARPU_RW});
  weft_workers_need_gpus(1);
  if (buffer->origin == WEFT_MEMORY_BORROWED)
    starpu_data_unregister(buffer->handle);
  else
    starpu_data_unregister_no_coherency(buffer->handle);
  weft_workers_need_gpus(-1);
  if (buffer->origin == WEFT_MEMORY_HEAP) {
    free(buffer->host);
    weft_budget_return(buffer->bytes);
  }
  if (buffer->origin == WEFT_MEMORY_PINNED) starpu_free_flags(buffer->host, buffer->bytes, STARPU_MALLOC_PINNED);
  if (buffer->origin == WEFT_MEMORY_GPU) weft_gpu_free(buffer->host);
  *buffer = (weft_buffer){0};
}

weft_status weft_buffer_acquire(weft_context *context, weft_buffer *buffer, enum starpu_data_access_mode mode) {
  WEFT_TRY(weft_graph_check_may_wait(context));
  const struct starpu_data_descr access = {buffer->handle, mode};
  weft_turns_await(context, access);
  weft_forget_readers(context, access);
  weft_workers_need_gpus(1);
  const int error = starpu_data_acquire_on_node(buffer->handle, starpu_data_get_home_node(buffer->handle), mode);
  weft_workers_need_gpus(-1);
  WEFT_CHECK(error == 0, WEFT_ERROR_RUNTIME, "StarPU could not bring data home (error %d)", error);
  context->turns.ordinary++;
  return WEFT_OK;
}

weft_status weft_buffer_test(weft_buffer *buffer, bool *ready) {
  WEFT_TRY(weft_graph_check_may_wait(buffer->context));
  *ready = !weft_turns_hold(buffer->context, (struct starpu_data_descr){buffer->handle, STARPU_R}) &&
           starpu_data_acquire_on_node_try(buffer->handle, STARPU_ACQUIRE_NO_NODE, STARPU_R) == 0;
  if (*ready) starpu_data_release_on_node(buffer->handle, STARPU_ACQUIRE_NO_NODE);
  return WEFT_OK;
}

void weft_buffer_release(weft_buffer *buffer) {
  buffer->context->turns.ordinary--;
  starpu_data_release_on_node(buffer->handle, starpu_data_get_home_node(buffer->handle));
}
