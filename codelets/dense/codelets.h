/* Products of blocks of vectors and small matrices, by BLAS and cuBLAS unless they are narrow. Those take matrices by
 * columns, and so see each of these, which lie by rows, as its transpose. */
#ifndef WEFT_CODELETS_DENSE_H
#define WEFT_CODELETS_DENSE_H

#include "codelets/common/codelet.h"

#include <stdbool.h>

/* The libraries are loaded when they are first needed, so their functions are declared here. Each pair is real and
 * complex. */
typedef void weft_blas_gemm(const char *, const char *, const int *m, const int *n, const int *k, const double *alpha,
                            const double *a, const int *lda, const double *b, const int *ldb, const double *beta,
                            double *c, const int *ldc, size_t, size_t);
typedef int weft_cublas_gemm(void *handle, int, int, int m, int n, int k, const double *alpha, const double *a, int lda,
                             long long a_step, const double *b, int ldb, long long b_step, const double *beta,
                             double *c, int ldc, long long c_step, int count);

typedef struct {
  weft_blas_gemm *cpu[2];
  weft_cublas_gemm *gpu[2];
  int (*set_stream)(void *handle, void *stream);
  int (*set_workspace)(void *handle, void *memory, size_t bytes);
  void *handle, *workspace; /* the worker's own */
} weft_dense_library;

enum { WEFT_DENSE_WORKSPACE = 4 << 20 }; /* bytes */

/* In numbers, which may be complex. */
typedef struct {
  int first, count, stride;
} weft_dense_columns;

typedef struct {
  weft_dense_library library;
  int entries;
  weft_dense_columns x, y;
  bool is_complex;
  int rows; /* matrices of scratch that follow a Gram matrix */
  double a, b;
  volatile int *failed, *alarm; /* set if cuBLAS refuses */
} weft_dense_arguments;

static inline double *weft_dense_data(void *buffers[], int index, const weft_dense_arguments *a) {
  return (double *)weft_data(buffers, index) + (size_t)(index == 0 ? a->x : a->y).first * (a->is_complex ? 2 : 1);
}

WEFT_DECLARE_CODELET(dense_gram);      /* x, y, g: g = x^H y */
WEFT_DECLARE_CODELET(dense_transform); /* x, y, s: y = a x s + b y */

#endif
