/* Runs a pointwise body over a part on a GPU. A thread keeps one column (x) and strides over entries (y). */
#ifndef WEFT_CODELETS_POINTWISE_CUDA_CUH
#define WEFT_CODELETS_POINTWISE_CUDA_CUH

#include "codelets/common/pointwise_body.h"

enum { WEFT_POINTWISE_THREADS = 256 };

/* Folds `value` over y in a fixed tree. The result is that of the threads with y = 0. */
WEFT_INLINE double weft_fold_rows(weft_fold fold, double value) {
  __shared__ double shared[WEFT_POINTWISE_THREADS];
  double *mine = shared + threadIdx.y * blockDim.x + threadIdx.x;
  __syncthreads();
  *mine = value;
  for (unsigned live = blockDim.y; live > 1; live = (live + 1) / 2) {
    __syncthreads();
    if (threadIdx.y < live / 2) *mine = weft_fold_two(fold, *mine, mine[(live + 1) / 2 * blockDim.x]);
  }
  return *mine;
}

template <bool general> WEFT_INLINE weft_span weft_span_at(size_t entry, int block, int column) {
  return general ? weft_span{(size_t)column, 1, column, true, entry} : weft_span{entry * block + column, 1, column};
}

template <weft_pointwise_body body, weft_fold fold, int sums, bool general>
static __global__ void __launch_bounds__(WEFT_POINTWISE_THREADS)
    weft_sweep_kernel(const weft_operands operands, double *partials) {
  const int block = operands.arguments.block;
  const int column = blockIdx.y * blockDim.x + threadIdx.x;
  weft_terms totals;
  for (int s = 0; s != sums; s++) totals.of[s] = weft_fold_identity(fold);
  const size_t entries = column < block ? operands.arguments.entries : 0;
#pragma unroll 4
  for (size_t entry = blockIdx.x * blockDim.y + threadIdx.y; entry < entries; entry += gridDim.x * blockDim.y) {
    weft_terms terms;
    body(&operands, weft_span_at<general>(entry, block, column), &terms);
    for (int s = 0; s != sums; s++) totals.of[s] = weft_fold_two(fold, totals.of[s], terms.of[s]);
  }
  for (int s = 0; s != sums; s++) {
    const double total = weft_fold_rows(fold, totals.of[s]);
    if (threadIdx.y == 0 && column < block) partials[((size_t)s * block + column) * gridDim.x + blockIdx.x] = total;
  }
}

/* A block for each result. */
template <weft_fold fold> static __global__ void weft_finish_kernel(const double *partials, int rows, double *results) {
  double total = weft_fold_identity(fold);
  for (int row = threadIdx.y; row < rows; row += blockDim.y)
    total = weft_fold_two(fold, total, partials[(size_t)blockIdx.x * rows + row]);
  total = weft_fold_rows(fold, total);
  if (threadIdx.y == 0) results[blockIdx.x] = total;
}

typedef struct {
  dim3 blocks, threads;
} weft_sweep_shape;

/* At most `most` blocks along the entries. The two parts of a complex number go to neighbouring threads. */
static inline weft_sweep_shape weft_sweep_grid(const weft_pointwise_arguments &arguments, size_t most) {
  const unsigned tiles = (arguments.block + WEFT_POINTWISE_THREADS - 1) / WEFT_POINTWISE_THREADS;
  unsigned width = (arguments.block + tiles - 1) / tiles;
  if (arguments.is_complex) width += width % 2;
  const dim3 threads(width, WEFT_POINTWISE_THREADS / width);
  const size_t wanted = arguments.entries / threads.y + 1;
  return {dim3(wanted < most ? wanted : most, tiles), threads};
}

/* Returns the number of blocks along the entries. With `any`, operands may be floats or views. */
template <weft_pointwise_body body, weft_fold fold, int sums, bool any>
static unsigned weft_launch_sweep(const weft_operands &operands, size_t most, double *partials) {
  const weft_sweep_shape grid = weft_sweep_grid(operands.arguments, most);
  const auto kernel = weft_are_general(&operands.arguments) ? weft_sweep_kernel<body, fold, sums, any>
                                                            : weft_sweep_kernel<body, fold, sums, false>;
  kernel<<<grid.blocks, grid.threads, 0, starpu_cuda_get_local_stream()>>>(operands, partials);
  return grid.blocks.x;
}

template <weft_pointwise_body body, bool any = false>
static void weft_map_cuda(void *buffers[], const void *arguments) {
  weft_launch_sweep<body, WEFT_FOLD_SUM, 0, any>(weft_operands_of(buffers, arguments), 1 << 15, nullptr);
}

/* `rows` partial results for each of the `count` results follow these. */
template <weft_fold fold> static void weft_launch_finish(double *results, int count, int rows) {
  weft_finish_kernel<fold>
      <<<count, dim3(1, WEFT_POINTWISE_THREADS), 0, starpu_cuda_get_local_stream()>>>(results + count, rows, results);
}

template <weft_pointwise_body body, weft_fold fold, int sums, bool any = false>
static void weft_reduce_cuda(void *buffers[], const void *arguments) {
  const weft_operands operands = weft_operands_of(buffers, arguments);
  const int count = sums * operands.arguments.block;
  double *results = operands.data[operands.arguments.buffer_count - 1];
  weft_launch_finish<fold>(
      results, count, weft_launch_sweep<body, fold, sums, any>(operands, operands.arguments.rows, results + count));
}

#endif
