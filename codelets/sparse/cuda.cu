/* Sparse blocks on a GPU. */
#include <stdint.h>

enum { THREADS = 128 };

static unsigned blocks_for(int64_t threads) { return threads / THREADS + 1; }

#define SPARSE_LOOPS "codelets/sparse/cuda_template.cuh"
#include "codelets/sparse/instances.h"

void WEFT_CUDA(sparse_rows)(void *buffers[], void *arguments) {
  const sparse_view view = sparse_view_of(buffers, static_cast<const weft_sparse_arguments *>(arguments));
  if (view.arguments.term == WEFT_TERM_PRODUCT)
    (view.arguments.single ? sparse_rows_float<true> : sparse_rows_double<true>)(view);
  else if (view.arguments.into_floats)
    sparse_rows_float<false>(view);
  else
    (view.arguments.single ? sparse_rows_widened<false> : sparse_rows_double<false>)(view);
}

void WEFT_CUDA(sparse_scale)(void *buffers[], void *arguments) {
  const auto &a = *static_cast<const weft_scale_arguments *>(arguments);
  const auto real = a.single ? sparse_scale_kernel_float<false> : sparse_scale_kernel_double<false>;
  const auto pairs = a.single ? sparse_scale_kernel_float<true> : sparse_scale_kernel_double<true>;
  (a.is_complex ? pairs
                : real)<<<blocks_for(a.count), THREADS, 0, starpu_cuda_get_local_stream()>>>(a, weft_data(buffers, 0));
}
