/* What the library was built with, and where a rank runs. */
#include "lib/runtime/context.h"
#include "lib/runtime/engine.h"
#include "lib/runtime/gpu.h"
#include "lib/runtime/options.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define TEXT_(x) #x
#define TEXT(x) TEXT_(x)

const weft_build *weft_get_build(void) {
  static weft_build build = {
      .version = WEFT_VERSION,
#ifdef __clang__
      .compiler = __VERSION__,
#else
      .compiler = "GCC " __VERSION__,
#endif
      .starpu = TEXT(STARPU_MAJOR_VERSION) "." TEXT(STARPU_MINOR_VERSION) "." TEXT(STARPU_RELEASE_VERSION),
#ifdef STARPU_USE_FXT
      .fxt = true,
#endif
  };
#ifdef WEFT_HAVE_CUDA
  static char cuda[16];
  if (!build.cuda) (void)snprintf(cuda, sizeof cuda, "%d.%d", CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
  build.cuda = cuda;
#endif
  return &build;
}

void weft_get_placement(const weft_context *context, weft_placement *placement) {
  *placement = (weft_placement){.cpu_workers = (int)starpu_cpu_worker_get_count(),
                                .gpu_workers = (int)starpu_cuda_worker_get_count(),
                                .parts = context->part_count,
                                .shares_cores = context->share.shares_cores,
                                .cuda_aware_mpi = context->cuda_aware_mpi};
  (void)gethostname(placement->host, sizeof placement->host - 1);
  hwloc_bitmap_list_snprintf(placement->cpus, sizeof placement->cpus, context->share.cpus);
  for (int i = 0; i < placement->gpu_workers; i++) {
    const int device = starpu_worker_get_devid(starpu_worker_get_by_type(STARPU_CUDA_WORKER, i));
    const size_t used = strlen(placement->gpus);
    (void)snprintf(placement->gpus + used, sizeof placement->gpus - used, "%s%d %.64s", i ? ", " : "", device,
                   weft_gpu_describe(device).name);
  }
  (void)snprintf(placement->scheduler, sizeof placement->scheduler, "%s", starpu_sched_get_sched_policy()->policy_name);
  (void)snprintf(placement->instruction_set, sizeof placement->instruction_set, "%s", weft_isa_name(weft_engine_isa()));
}
