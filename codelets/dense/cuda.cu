/* Products with small matrices on a GPU. */
#include "codelets/dense/codelets.h"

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

/* One small result cannot keep a GPU busy. So stretches of the entries each make their own, and those are added. */
void WEFT_CUDA(dense_gram)(void *buffers[], void *arguments) {
  const auto &a = *static_cast<const weft_dense_arguments *>(arguments);
  const double2 alpha = {a.a, 0}, beta = {a.b, 0};
  weft_cublas_gemm *gemm = prepare(a);
  const long long width = a.is_complex ? 2 : 1, size = (long long)a.x.count * a.y.count;
  const int count = min(a.rows, a.entries / 512), length = count ? a.entries / count : 0;
  const long long done = (long long)count * length;
  const double *x = weft_dense_data(buffers, 0, &a), *y = weft_dense_data(buffers, 1, &a);
  double *g = static_cast<double *>(weft_data(buffers, 2));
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
  const double2 alpha = {a.a, 0}, beta = {a.b, 0};
  check(a, prepare(a)(a.library.handle, AS_IS, AS_IS, a.y.count, a.entries, a.x.count, &alpha.x,
                      static_cast<const double *>(weft_data(buffers, 2)), a.y.count, 0, weft_dense_data(buffers, 0, &a),
                      a.x.stride, 0, &beta.x, weft_dense_data(buffers, 1, &a), a.y.stride, 0, 1));
}
