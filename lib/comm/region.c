/* Making regions, lending them to the application, and running its codelets on them. */
#include "lib/comm/region.h"

#include "lib/runtime/context.h"
#include "lib/runtime/foreign.h"
#include "lib/runtime/gpu.h"
#include "lib/runtime/resident.h"

#include <weft/task.h>

static weft_status find_memory(weft_region *region) {
  if (!weft_worker_is_gpu(region->worker)) {
    WEFT_TRY(weft_shared_create(region->context, region->bytes, &region->shared));
    region->memory = region->shared.memory;
    return WEFT_OK;
  }
  const size_t bytes = region->bytes ? region->bytes : 1;
  WEFT_TRY(region->in_gpu_memory
               ? weft_buffer_create_on_gpu(region->context, region->worker, 1, bytes, &region->storage)
               : weft_buffer_create(region->context, WEFT_BUFFER_PINNED, 1, bytes, &region->storage));
  region->memory = region->storage.host;
  return WEFT_OK;
}

static weft_status build(weft_region description, weft_region **region) {
  WEFT_NEW(&description.pool, *region, 1);
  weft_region *d = *region;
  *d = description;
  WEFT_NEW(&d->pool, d->blocks, d->block_count);
  if (!d->memory) WEFT_TRY(find_memory(d));
  for (int b = 0; b < d->block_count; b++)
    weft_buffer_borrow(d->context, d->worker, d->memory, d->bytes > 0, d->bytes ? d->bytes : 1, &d->blocks[b]);
  return WEFT_OK;
}

static weft_status create(weft_region description, weft_region **region) {
  *region = NULL;
  const weft_status status = build(description, region);
  if (status == WEFT_OK) return WEFT_OK;
  weft_region_destroy(*region);
  *region = NULL;
  return status;
}

weft_status weft_region_allocate(weft_context *context, int worker, bool in_gpu_memory, size_t bytes, int block_count,
                                 weft_region **region) {
  return create((weft_region){.context = context,
                              .bytes = bytes,
                              .worker = worker,
                              .in_gpu_memory = in_gpu_memory,
                              .block_count = block_count},
                region);
}

weft_status weft_region_create(weft_context *context, const weft_region_options *options, weft_region **region) {
  WEFT_REQUIRE(context);
  WEFT_REQUIRE(options);
  WEFT_REQUIRE(region);
  *region = NULL;
  WEFT_CHECK(options->block_count >= 0, WEFT_ERROR_ARGUMENT, "a region cannot have %d blocks", options->block_count);
  WEFT_CHECK(options->bytes <= PTRDIFF_MAX / 2, WEFT_ERROR_MEMORY, "a region cannot have %zu bytes", options->bytes);
  int worker = weft_home(context, 0);
  if (options->memory)
    WEFT_TRY(weft_worker_beside(options->memory, 0, &worker));
  else if (options->device == WEFT_DEVICE_CPU)
    WEFT_TRY(weft_cpu_worker(0, &worker));
  else
    WEFT_CHECK(options->device == WEFT_DEVICE_AUTO || weft_worker_is_gpu(worker), WEFT_ERROR_UNSUPPORTED,
               "a region on a GPU needs a context with one");
  return create((weft_region){.context = context,
                              .memory = options->memory,
                              .bytes = options->bytes,
                              .worker = worker,
                              .in_gpu_memory = weft_worker_is_gpu(worker),
                              .block_count = options->block_count ? options->block_count : 1},
                region);
}

void weft_region_destroy(weft_region *region) {
  if (!region) return;
  weft_region_release(region);
  for (int b = 0; region->blocks && b < region->block_count; b++) weft_buffer_destroy(&region->blocks[b]);
  weft_buffer_destroy(&region->storage);
  weft_shared_destroy(&region->shared);
  weft_gpu_forget(region->event);
  weft_pool_free(&region->pool);
}

weft_status weft_region_acquire(weft_region *region, weft_access access, void **memory) {
  WEFT_REQUIRE(region);
  WEFT_CHECK(!region->acquired, WEFT_ERROR_ARGUMENT, "the region is acquired already");
  enum starpu_data_access_mode mode;
  WEFT_TRY(weft_access_mode(access, &mode));
  for (int b = 0; b < region->block_count; b++)
    WEFT_TRY(weft_buffer_acquire(region->context, &region->blocks[b], mode));
  region->acquired = true;
  if (memory) *memory = region->memory;
  return WEFT_OK;
}

void weft_region_release(weft_region *region) {
  if (!region || !region->acquired) return;
  for (int b = 0; b < region->block_count; b++) weft_buffer_release(&region->blocks[b]);
  region->acquired = false;
}

void weft_region_list(const weft_region *region, int block, enum starpu_data_access_mode mode,
                      struct starpu_data_descr *buffers, int *count) {
  for (int b = block < 0 ? 0 : block; b < (block < 0 ? region->block_count : block + 1); b++)
    buffers[(*count)++] = (struct starpu_data_descr){region->blocks[b].handle, mode};
}

weft_status weft_region_release_after(weft_region *region, void *stream) {
  WEFT_CHECK(region && region->acquired, WEFT_ERROR_ARGUMENT, "%s: the region is NULL or not acquired", __func__);
  weft_pool pool = {0};
  struct starpu_data_descr *buffers = NULL;
  int count = 0;
  WEFT_NEW(&pool, buffers, region->block_count);
  weft_region_list(region, WEFT_ALL_BLOCKS, STARPU_RW, buffers, &count);
  const weft_status status =
      weft_follow_stream(region->context, region->worker, stream, &region->event, buffers, count);
  weft_pool_free(&pool);
  if (status == WEFT_OK) weft_region_release(region);
  return status;
}

static weft_status submit_uses(const weft_region_task *given, weft_pool *pool) {
  const weft_region_use *uses = given->uses;
  size_t room = 0;
  for (const weft_region_use *use = uses; use < uses + given->use_count; use++) {
    WEFT_CHECK(use->region && use->block >= WEFT_ALL_BLOCKS && use->block < use->region->block_count,
               WEFT_ERROR_ARGUMENT, "use %d of a task has no region, or one without a block %d", (int)(use - uses),
               use->block);
    WEFT_CHECK(use->region->context == uses->region->context && use->region->worker == uses->region->worker,
               WEFT_ERROR_ARGUMENT, "a task's regions must be of one context, and all on the host or all on one GPU");
    room += use->block < 0 ? (size_t)use->region->block_count : 1;
  }
  struct starpu_data_descr *buffers = NULL;
  WEFT_NEW(pool, buffers, room);
  weft_task task = {.foreign = given->codelet,
                    .foreign_fusable = given->fusable,
                    .worker = uses->region->worker,
                    .priority = given->urgent ? WEFT_PRIORITY_BORDER : WEFT_PRIORITY_INTERIOR,
                    .arguments = given->arguments,
                    .arguments_size = given->arguments_size,
                    .buffers = buffers,
                    .buffer_count = given->use_count};
  for (int u = 0; u < given->use_count; u++) {
    buffers[u].handle = uses[u].region->blocks[uses[u].block < 0 ? 0 : uses[u].block].handle;
    WEFT_TRY(weft_access_mode(uses[u].access, &buffers[u].mode));
    for (int b = 1; uses[u].block < 0 && b < uses[u].region->block_count; b++)
      weft_region_list(uses[u].region, b, buffers[u].mode, buffers, &task.buffer_count);
  }
  if (!uses->region->in_gpu_memory && uses->block > 0) WEFT_TRY(weft_cpu_worker(uses->block, &task.worker));
  WEFT_TRY(weft_foreign_check(&task));
  return weft_submit(uses->region->context, &task);
}

weft_status weft_region_submit(const weft_region_task *task) {
  WEFT_CHECK(task && task->codelet && task->use_count > 0 && task->uses && (task->arguments || !task->arguments_size),
             WEFT_ERROR_ARGUMENT, "%s needs a codelet, a region, and arguments if they have a size", __func__);
  weft_pool pool = {0};
  const weft_status status = submit_uses(task, &pool);
  weft_pool_free(&pool);
  return status;
}
