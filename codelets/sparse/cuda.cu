/* Sparse blocks on a GPU. */
#include "codelets/common/values.h"
#include "codelets/sparse/body.h"

enum { THREADS = 256 };

static unsigned blocks_for(int64_t threads) { return threads / THREADS + 1; }

/* From compute capability 9 on, a small product starts while the kernel before it still runs, and fetches its part of
 * the matrix. It must call this before it touches a vector. That in turn lets the next product start. */
WEFT_INLINE void await_kernel_before() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;\n griddepcontrol.launch_dependents;" ::: "memory");
#endif
}

static __global__ void empty_kernel() {}

static bool is_compiled_to_wait() {
  cudaFuncAttributes code = {};
  cudaFuncGetAttributes(&code, empty_kernel);
  return code.ptxVersion >= 90;
}

/* Only a kernel that awaits the one before it may start `early`. */
static void launch(void (*kernel)(sparse_view), dim3 blocks, dim3 threads, size_t shared, bool early,
                   const sparse_view &view) {
  cudaLaunchAttribute overlap = {cudaLaunchAttributeProgrammaticStreamSerialization};
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t settings = {
      blocks, threads, shared, starpu_cuda_get_local_stream(), &overlap, early && is_compiled_to_wait()};
  cudaLaunchKernelEx(&settings, kernel, view);
}

#define SPARSE_LOOPS "codelets/sparse/cuda_template.cuh"
#include "codelets/sparse/instances.h"

void WEFT_CUDA(sparse_rows)(void *buffers[], void *arguments) {
  const sparse_view view = sparse_view_of(buffers, static_cast<const weft_sparse_arguments *>(arguments));
  if (view.arguments.into_floats)
    sparse_rows_float<true>(view);
  else
    (view.arguments.single ? sparse_rows_widened<false> : sparse_rows_double<true>)(view);
}

void WEFT_CUDA(sparse_scale)(void *buffers[], void *arguments) {
  const auto &a = *static_cast<const weft_scale_arguments *>(arguments);
  const auto real = a.single ? sparse_scale_kernel_float<false> : sparse_scale_kernel_double<false>;
  const auto pairs = a.single ? sparse_scale_kernel_float<true> : sparse_scale_kernel_double<true>;
  (a.is_complex ? pairs
                : real)<<<blocks_for(a.count), THREADS, 0, starpu_cuda_get_local_stream()>>>(a, weft_data(buffers, 0));
  /* So that the new values are complete before a product can start. */
  empty_kernel<<<1, 1, 0, starpu_cuda_get_local_stream()>>>();
}
