/* The shape of the lanes on a GPU. */
#include "lib/cell/shape.h"

#include "lib/runtime/submit.h"

typedef struct {
  int processors;
  size_t processor_bytes, block_bytes; /* of shared memory */
} gpu_limits;

static gpu_limits smallest_gpu(void) {
  gpu_limits least = {0};
#ifdef WEFT_HAVE_CUDA
  int workers[STARPU_NMAXWORKERS];
  const int count = (int)starpu_worker_get_ids_by_type(STARPU_CUDA_WORKER, workers, STARPU_NMAXWORKERS);
  for (int i = 0; i < count; i++) {
    const struct cudaDeviceProp *gpu = starpu_cuda_get_device_properties((unsigned)workers[i]);
    if (i == 0 || gpu->sharedMemPerBlockOptin < least.block_bytes)
      least = (gpu_limits){gpu->multiProcessorCount, gpu->sharedMemPerMultiprocessor, gpu->sharedMemPerBlockOptin};
  }
#endif
  return least;
}

static int smaller(int a, int b) { return a < b ? a : b; }

/* How many blocks of `cells` cells fit in a processor's shared memory; the driver keeps 1 KiB of each. */
static int blocks_that_fit(gpu_limits gpu, int slots, int cells) {
  const size_t bytes = sizeof(double) * (size_t)slots * (size_t)cells;
  return bytes > gpu.block_bytes ? 0 : (int)(gpu.processor_bytes / (bytes + 1024));
}

weft_lanes_shape weft_shape_choose(const weft_context *context, int slots, int parallelism, int team_size) {
  const gpu_limits gpu = weft_home_is_gpu(context, 0) ? smallest_gpu() : (gpu_limits){0};
  const bool on_chip = blocks_that_fit(gpu, slots, 1) > 0;
  /* The more cells in a block, the fewer reads of the tables. But with two blocks, one works while another waits for a
   * short round. */
  int cells = on_chip ? 32 : 4;
  while (cells > 1 &&
         ((on_chip && blocks_that_fit(gpu, slots, cells) < 2) || cells * team_size > WEFT_MAX_GROUP_THREADS))
    cells /= 2;
  int blocks = on_chip ? smaller(blocks_that_fit(gpu, slots, cells), 16) : 1;
  if (team_size == 0) {
    const int warps = smaller(WEFT_MAX_GROUP_THREADS / blocks, smaller(parallelism, WEFT_MAX_TEAM) * cells) / 32;
    team_size = (warps > 1 ? warps : 1) * 32 / cells;
  }

  blocks = smaller(blocks, WEFT_MAX_GROUP_THREADS / (team_size * cells));
  return (weft_lanes_shape){team_size, cells, gpu.processors * blocks, on_chip};
}
