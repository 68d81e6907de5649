/* What the runtime asks of CUDA. */
#include "lib/runtime/gpu.h"

#include "lib/runtime/placement.h"

#include <weft/config.h>

#ifdef WEFT_HAVE_CUDA

#include <cuda_runtime_api.h>
#include <hwloc/cudart.h>
#include <string.h>

static int nearest_cpu(hwloc_topology_t topology, int device) {
  hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
  const int cpu = cpus && hwloc_cudart_get_device_cpuset(topology, device, cpus) == 0 ? hwloc_bitmap_first(cpus) : 0;
  hwloc_bitmap_free(cpus);
  return cpu;
}

weft_status weft_gpu_list(hwloc_topology_t topology, int *devices, int *count, uint64_t *identity) {
  int found = 0;
  const cudaError_t error = cudaGetDeviceCount(&found);
  WEFT_CHECK(error == cudaSuccess && found > 0, WEFT_ERROR_UNSUPPORTED, "CUDA was asked for, but no GPU is usable: %s",
             cudaGetErrorString(error));
  *count = found < WEFT_MAX_GPUS ? found : WEFT_MAX_GPUS;
  int cpus[WEFT_MAX_GPUS];
  for (int device = 0; device < *count; device++) {
    const int cpu = nearest_cpu(topology, device);
    int place = device;
    for (; place > 0 && cpus[place - 1] > cpu; place--) {
      cpus[place] = cpus[place - 1];
      devices[place] = devices[place - 1];
    }
    cpus[place] = cpu;
    devices[place] = device;

    struct cudaDeviceProp properties = {0};
    cudaGetDeviceProperties(&properties, device);
    uint64_t uuid[2];
    memcpy(uuid, &properties.uuid, sizeof uuid);
    *identity = *identity * 31 + (uuid[0] ^ uuid[1]);
  }
  return WEFT_OK;
}

weft_gpu_facts weft_gpu_describe(int device) {
  struct cudaDeviceProp properties = {0};
  cudaGetDeviceProperties(&properties, device);
  weft_gpu_facts facts = {.bytes = properties.totalGlobalMem};
  memcpy(facts.name, properties.name, sizeof facts.name);
  return facts;
}

#else

weft_status weft_gpu_list(hwloc_topology_t topology, int *devices, int *count, uint64_t *identity) {
  (void)topology;
  *devices = *count = 0;
  *identity = 0;
  return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED, "CUDA was asked for, but Weft was built without it");
}

weft_gpu_facts weft_gpu_describe(int device) {
  (void)device;
  return (weft_gpu_facts){0};
}

#endif
