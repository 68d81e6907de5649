/* Products with small matrices on a GPU. */
#include "codelets/common/pointwise_cuda.cuh"
#include "codelets/dense/body.h"

enum { AS_IS = 0, CONJUGATE_TRANSPOSED = 2 }; /* cublasOperation_t */

static void check(const weft_dense_arguments &a, int status) {
  if (status != 0) *a.alarm = *a.failed = 1;
}

/* With a workspace of its own cuBLAS allocates nothing, and so can be part of any CUDA graph. */
static weft_cublas_gemm *prepare(const weft_dense_arguments &a) {
  check(a, a.library.set_stream(a.library.handle, starpu_cuda_get_local_stream()));
  check(a, a.library.set_workspace(a.library.handle, a.library.workspace, WEFT_DENSE_WORKSPACE));
  return a.library.gpu[a.is_complex];
}

static __global__ void add_scratch_kernel(double *g, size_t size, int count) {
  const size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= size) return;
  double sum = g[i];
  for (int k = 1; k <= count; k++) sum += g[k * size + i];
  g[i] = sum;
}

/* A thread keeps a column of y (x) and strides over entries (y). A row of blocks has a tile. */
static __global__ void __launch_bounds__(WEFT_POINTWISE_THREADS)
    narrow_gram_kernel(const __grid_constant__ weft_dense_arguments a, const double *x, const double *y,
                       double *partials) {
  const int i = blockIdx.y * DENSE_TILE, j = threadIdx.x;
  weft_simd sums[DENSE_TILE] = {0};
#pragma unroll 2
  for (size_t e = blockIdx.x * blockDim.y + threadIdx.y; e < (size_t)a.entries; e += gridDim.x * blockDim.y)
    dense_add_terms(x + e * a.x.stride + i, a.x.count - i, y + e * a.y.stride + j, 1, sums);
  WEFT_UNROLL
  for (int k = 0; k < DENSE_TILE; k++) {
    const double total = weft_fold_rows(WEFT_FOLD_SUM, sums[k]);
    if (threadIdx.y == 0 && i + k < a.x.count) partials[((i + k) * a.y.count + j) * gridDim.x + blockIdx.x] = total;
  }
}

static __global__ void __launch_bounds__(WEFT_POINTWISE_THREADS)
    narrow_transform_kernel(const __grid_constant__ weft_dense_arguments a, const double *__restrict__ x,
                            const double *s, double *__restrict__ y) {
  weft_simd columns[DENSE_NARROW];
  dense_load_columns(&a, s + threadIdx.x, 1, columns);
#pragma unroll 2
  for (size_t e = blockIdx.x * blockDim.y + threadIdx.y; e < (size_t)a.entries; e += gridDim.x * blockDim.y)
    dense_transform_entry(&a, x + e * a.x.stride, columns, y + e * a.y.stride + threadIdx.x, 1);
}

static weft_sweep_shape narrow_grid(const weft_dense_arguments &a, size_t most) {
  return weft_sweep_grid(weft_pointwise_arguments{(size_t)a.entries, a.y.count}, most);
}

static void narrow_gram(const weft_dense_arguments &a, const double *x, const double *y, double *g) {
  weft_sweep_shape grid = narrow_grid(a, a.rows);
  grid.blocks.y = (a.x.count + DENSE_TILE - 1) / DENSE_TILE;
  const int size = a.x.count * a.y.count;
  narrow_gram_kernel<<<grid.blocks, grid.threads, 0, starpu_cuda_get_local_stream()>>>(a, x, y, g + size);
  weft_launch_finish<WEFT_FOLD_SUM>(g, size, grid.blocks.x);
}

/* One small result cannot keep a GPU busy. So stretches of the entries each make their own, and those are added. */
void WEFT_CUDA(dense_gram)(void *buffers[], void *arguments) {
  const auto &a = *static_cast<const weft_dense_arguments *>(arguments);
  const double *x = weft_dense_data(buffers, 0, &a), *y = weft_dense_data(buffers, 1, &a);
  double *g = static_cast<double *>(weft_data(buffers, 2));
  if (dense_is_narrow(&a)) return narrow_gram(a, x, y, g);
  const double2 alpha = {a.a, 0}, beta = {a.b, 0};
  weft_cublas_gemm *gemm = prepare(a);
  const long long width = a.is_complex ? 2 : 1, size = (long long)a.x.count * a.y.count;
  const int count = min(a.rows, a.entries / 512), length = count ? a.entries / count : 0;
  const long long done = (long long)count * length;
  if (done == a.entries)
    cudaMemsetAsync(g, 0, size * width * sizeof(double), starpu_cuda_get_local_stream());
  else
    check(a, gemm(a.library.handle, AS_IS, CONJUGATE_TRANSPOSED, a.y.count, a.x.count, a.entries - done, &alpha.x,
                  y + done * a.y.stride * width, a.y.stride, 0, x + done * a.x.stride * width, a.x.stride, 0, &beta.x,
                  g, a.y.count, 0, 1));
  if (count == 0) return;
  check(a, gemm(a.library.handle, AS_IS, CONJUGATE_TRANSPOSED, a.y.count, a.x.count, length, &alpha.x, y, a.y.stride,
                (long long)length * a.y.stride, x, a.x.stride, (long long)length * a.x.stride, &beta.x,
                g + size * width, a.y.count, size, count));
  add_scratch_kernel<<<size * width / 128 + 1, 128, 0, starpu_cuda_get_local_stream()>>>(g, size * width, count);
}

void WEFT_CUDA(dense_transform)(void *buffers[], void *arguments) {
  const auto &a = *static_cast<const weft_dense_arguments *>(arguments);
  const double *x = weft_dense_data(buffers, 0, &a), *s = static_cast<const double *>(weft_data(buffers, 2));
  double *y = weft_dense_data(buffers, 1, &a);
  if (dense_is_narrow(&a)) {
    const weft_sweep_shape grid = narrow_grid(a, 1 << 12);
    narrow_transform_kernel<<<grid.blocks, grid.threads, 0, starpu_cuda_get_local_stream()>>>(a, x, s, y);
    return;
  }
  const double2 alpha = {a.a, 0}, beta = {a.b, 0};
  check(a, prepare(a)(a.library.handle, AS_IS, AS_IS, a.y.count, a.entries, a.x.count, &alpha.x, s, a.y.count, 0, x,
                      a.x.stride, 0, &beta.x, y, a.y.stride, 0, 1));
}
