/* Arrays on the GPU, for the peers that use cuSPARSE. */
#ifndef WEFT_BENCH_UPLOAD_CUH
#define WEFT_BENCH_UPLOAD_CUH

#include <cstdlib>
#include <vector>

static std::vector<void *> allocations;

template <class item> static item *upload(const std::vector<item> &items) {
  void *memory = nullptr;
  if (cudaMalloc(&memory, items.size() * sizeof(item) + 1) != cudaSuccess) abort();
  cudaMemcpy(memory, items.data(), items.size() * sizeof(item), cudaMemcpyHostToDevice);
  allocations.push_back(memory);
  return static_cast<item *>(memory);
}

static void free_uploads() {
  for (; !allocations.empty(); allocations.pop_back()) cudaFree(allocations.back());
}

static void wait_for_products() { cudaDeviceSynchronize(); }

#endif
