/* What the runtime asks of CUDA. */
#include "lib/runtime/gpu.h"

#include "lib/runtime/placement.h"

#include <weft/config.h>

#ifdef WEFT_HAVE_CUDA

#include <cuda_runtime_api.h>
#include <hwloc/cudart.h>
#include <starpu.h>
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

/* Asked at run time: a site may swap in another build of the same MPI. */
int MPIX_Query_cuda_support(void)
    __attribute__((weak)); // NOLINT(readability-redundant-declaration): only some declare it

bool weft_gpu_mpi_is_aware(void) { return MPIX_Query_cuda_support && MPIX_Query_cuda_support(); }

int weft_gpu_holding(const void *memory) {
  struct cudaPointerAttributes attributes;
  if (cudaPointerGetAttributes(&attributes, memory) == cudaSuccess)
    return attributes.type == cudaMemoryTypeDevice ? attributes.device : -1;
  cudaGetLastError();
  return -1;
}

int weft_gpu_switch_to(int device) {
  int before = 0;
  cudaGetDevice(&before);
  cudaSetDevice(device);
  return before;
}

void weft_gpu_leave_default(const int *devices, int count) {
  int current = 0;
  if (count == 0 || cudaGetDevice(&current) != cudaSuccess || current != 0) return;
  for (int i = 0; i < count; i++)
    if (devices[i] == 0) return;
  cudaSetDevice(devices[0]);
}

void *weft_gpu_allocate(int device, size_t bytes) {
  const int before = weft_gpu_switch_to(device);
  void *memory = NULL;
  if (cudaMalloc(&memory, bytes) == cudaSuccess) {
    cudaMemsetAsync(memory, 0, bytes, cudaStreamPerThread);
    cudaStreamSynchronize(cudaStreamPerThread);
  }
  cudaGetLastError();
  weft_gpu_switch_to(before);
  return memory;
}

void weft_gpu_free(void *memory) { cudaFree(memory); }

size_t weft_gpu_free_bytes(int device) {
  const int before = weft_gpu_switch_to(device);
  size_t unused = 0, total = 0;
  cudaMemGetInfo(&unused, &total);
  weft_gpu_switch_to(before);
  return unused;
}

weft_status weft_gpu_check_launches(void) {
  const cudaError_t error = cudaGetLastError();
  WEFT_CHECK(error != cudaErrorMemoryAllocation, WEFT_ERROR_MEMORY, "out of GPU memory");
  WEFT_CHECK(error == cudaSuccess || error == cudaErrorNotReady, WEFT_ERROR_RUNTIME, "a GPU kernel did not start: %s%s",
             cudaGetErrorString(error),
             error == cudaErrorNoKernelImageForDevice ? "; see configure's --with-cuda-arch"
             : error == cudaErrorInvalidValue         ? "; it may need more shared memory than this GPU has"
                                                      : "");
  return WEFT_OK;
}

weft_status weft_gpu_mark(int device, void *stream, void **event) {
  const int before = weft_gpu_switch_to(device);
  cudaError_t error = *event ? cudaSuccess : cudaEventCreateWithFlags((cudaEvent_t *)event, cudaEventDisableTiming);
  if (error == cudaSuccess) error = cudaEventRecord(*event, stream);
  weft_gpu_switch_to(before);
  WEFT_CHECK(error == cudaSuccess, WEFT_ERROR_ARGUMENT, "cannot follow the CUDA stream: %s", cudaGetErrorString(error));
  return WEFT_OK;
}

void weft_gpu_await(void *event) { cudaStreamWaitEvent(starpu_cuda_get_local_stream(), event, 0); }

void weft_gpu_forget(void *event) {
  if (event) cudaEventDestroy(event);
}

#else

bool weft_gpu_mpi_is_aware(void) { return false; }

int weft_gpu_holding(const void *memory) {
  (void)memory;
  return -1;
}

void weft_gpu_leave_default(const int *devices, int count) { (void)devices, (void)count; }

void *weft_gpu_allocate(int device, size_t bytes) {
  (void)device, (void)bytes;
  return NULL;
}

void weft_gpu_free(void *memory) { (void)memory; }

size_t weft_gpu_free_bytes(int device) {
  (void)device;
  return 0;
}

weft_status weft_gpu_check_launches(void) { return WEFT_OK; }

weft_status weft_gpu_mark(int device, void *stream, void **event) {
  (void)device, (void)stream, (void)event;
  return WEFT_FAIL(WEFT_ERROR_UNSUPPORTED, "Weft was built without CUDA");
}

void weft_gpu_await(void *event) { (void)event; }
void weft_gpu_forget(void *event) { (void)event; }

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
