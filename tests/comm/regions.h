/* Regions that the tests fill and read from the host, wherever they are. */
#ifndef WEFT_TESTS_REGIONS_H
#define WEFT_TESTS_REGIONS_H

#include "lib/runtime/gpu.h"
#include "lib/runtime/submit.h"
#include "tests/support/test.h"

#include <stdlib.h>
#include <string.h>
#include <weft/region.h>

static inline void copy_anywhere(void *to, const void *from, size_t bytes) {
#ifdef WEFT_HAVE_CUDA
  if (weft_home_is_gpu(test_context(), 0)) {
    ck_assert(cudaMemcpy(to, from, bytes, cudaMemcpyDefault) == cudaSuccess && cudaStreamSynchronize(0) == cudaSuccess);
    return;
  }
#endif
  memcpy(to, from, bytes);
}

/* As an application would have it: on the GPU if the context's parts are there, unless `on_host`. */
static inline void *own_memory(size_t bytes, bool on_host) {
  const bool on_gpu = weft_home_is_gpu(test_context(), 0) && !(on_host && starpu_cpu_worker_get_count() > 0);
  void *memory = on_gpu ? weft_gpu_allocate(starpu_worker_get_devid(weft_home(test_context(), 0)), bytes + 1)
                        : calloc(bytes + 1, 1);
  ck_assert_ptr_nonnull(memory);
  return memory;
}

static inline void free_own_memory(void *memory) {
  if (memory && weft_home_is_gpu(test_context(), 0) && weft_gpu_holding(memory) >= 0)
    weft_gpu_free(memory);
  else
    free(memory);
}

static inline void region_write(weft_region *region, const void *from, size_t bytes) {
  void *memory = NULL;
  TEST_OK(weft_region_acquire(region, WEFT_READ_WRITE, &memory));
  copy_anywhere(memory, from, bytes);
  weft_region_release(region);
}

static inline void region_read(weft_region *region, void *to, size_t bytes) {
  void *memory = NULL;
  TEST_OK(weft_region_acquire(region, WEFT_READ, &memory));
  copy_anywhere(to, memory, bytes);
  weft_region_release(region);
}

#endif
