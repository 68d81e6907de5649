/* Memory that stays where the application put it. */
#include "lib/runtime/resident.h"

#include "lib/runtime/gpu.h"

weft_status weft_cpu_worker(int index, int *worker) {
  const int count = (int)starpu_cpu_worker_get_count();
  WEFT_CHECK(count > 0, WEFT_ERROR_UNSUPPORTED,
             "host memory needs a CPU worker, and this rank's threads all drive GPUs: give it one more thread");
  *worker = starpu_worker_get_by_type(STARPU_CPU_WORKER, index % count);
  return WEFT_OK;
}

weft_status weft_worker_beside(const void *memory, int index, int *worker) {
  const int device = weft_gpu_holding(memory);
  if (device < 0) return weft_cpu_worker(index, worker);
  *worker = starpu_worker_get_by_devid(STARPU_CUDA_WORKER, device);
  WEFT_CHECK(*worker >= 0, WEFT_ERROR_ARGUMENT, "the memory is on GPU %d, which this rank does not drive", device);
  return WEFT_OK;
}

static void await_event(void *buffers[], void *event) {
  (void)buffers;
  weft_gpu_await(*(void **)event);
}

extern weft_codelet weft_follow_stream_codelet;
WEFT_DEFINE_MESSAGE_CODELET(follow_stream, await_event, .starpu.specific_nodes = 0);

weft_status weft_follow_stream(weft_context *context, int worker, void *stream, void **event,
                               const struct starpu_data_descr *buffers, int buffer_count) {
  WEFT_CHECK(weft_worker_is_gpu(worker), WEFT_ERROR_ARGUMENT, "only memory on a GPU can be released on a CUDA stream");
  WEFT_TRY(weft_gpu_mark(starpu_worker_get_devid(worker), stream, event));
  return weft_submit_now(context, &(weft_task){.codelet = &weft_follow_stream_codelet,
                                               .worker = worker,
                                               .arguments = (const void *)event,
                                               .arguments_size = sizeof *event,
                                               .buffers = buffers,
                                               .buffer_count = buffer_count});
}

weft_status weft_access_mode(weft_access access, enum starpu_data_access_mode *mode) {
  WEFT_CHECK(access >= WEFT_READ && access <= WEFT_READ_WRITE, WEFT_ERROR_ARGUMENT, "%d is not a weft_access",
             (int)access);
  *mode = access == WEFT_READ ? STARPU_R : access == WEFT_WRITE ? STARPU_W : STARPU_RW;
  return WEFT_OK;
}
