/* The memory that buffers may take. */
#include "lib/runtime/budget.h"

#include "lib/runtime/context.h"
#include "lib/runtime/gpu.h"
#include "lib/runtime/submit.h"

#include <stdatomic.h>
#include <unistd.h>

/* Asking CUDA is slow, so it is done whenever the total passes a multiple of this. */
static const size_t GRAIN = (size_t)32 << 20;

static atomic_size_t taken;

/* What StarPU holds there or could still get, beside the application and other processes. CUDA needs some itself. */
static size_t room_on_gpu(int worker) {
  const unsigned node = starpu_worker_get_memory_node((unsigned)worker);
  const size_t limit = (size_t)starpu_memory_get_total(node);
  const size_t possible = starpu_memory_get_used(node) + weft_gpu_free_bytes(starpu_worker_get_devid(worker));
  const size_t room = possible < limit ? possible : limit;
  return room - room / 16;
}

static size_t room_of(const weft_context *context) {
  if (!weft_home_is_gpu(context, 0)) return (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
  size_t room = 0;
  for (int i = 0; i < context->home_count && i < context->part_count; i++)
    if (i == 0 || starpu_worker_get_devid(context->homes[i]) != starpu_worker_get_devid(context->homes[i - 1]))
      room += room_on_gpu(context->homes[i]);
  return room;
}

weft_status weft_budget_take(const weft_context *context, size_t bytes) {
  const size_t before = atomic_fetch_add(&taken, bytes), after = before + bytes;
  if (before / GRAIN == after / GRAIN) return WEFT_OK;
  const size_t room = room_of(context);
  if (after <= room) return WEFT_OK;
  weft_budget_return(bytes);
  return WEFT_FAIL(WEFT_ERROR_MEMORY, "out of %s memory: this rank needs %.3g GB or more, and can have %.3g GB",
                   weft_home_is_gpu(context, 0) ? "GPU" : "host", 1e-9 * (double)after, 1e-9 * (double)room);
}

void weft_budget_return(size_t bytes) { atomic_fetch_sub(&taken, bytes); }
