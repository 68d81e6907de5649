/* Products with small matrices on a CPU. */
#include "codelets/dense/codelets.h"

void WEFT_CPU(dense_gram)(void *buffers[], void *arguments) {
  const weft_dense_arguments *a = arguments;
  a->library.cpu[a->is_complex]("N", "C", &a->y.count, &a->x.count, &a->entries, (const double[2]){a->a},
                                weft_dense_data(buffers, 1, a), &a->y.stride, weft_dense_data(buffers, 0, a),
                                &a->x.stride, (const double[2]){a->b}, weft_data(buffers, 2), &a->y.count, 1, 1);
}

void WEFT_CPU(dense_transform)(void *buffers[], void *arguments) {
  const weft_dense_arguments *a = arguments;
  a->library.cpu[a->is_complex]("N", "N", &a->y.count, &a->entries, &a->x.count, (const double[2]){a->a},
                                weft_data(buffers, 2), &a->y.count, weft_dense_data(buffers, 0, a), &a->x.stride,
                                (const double[2]){a->b}, weft_dense_data(buffers, 1, a), &a->y.stride, 1, 1);
}
