/* Vector arithmetic on a GPU. */
#include "codelets/common/pointwise_cuda.cuh"
#include "codelets/vector/body.h"
#include "codelets/vector/codelets.h"

void WEFT_CUDA(vector_set)(void *buffers[], void *arguments) { weft_map_cuda<vector_set, true>(buffers, arguments); }
void WEFT_CUDA(vector_copy)(void *buffers[], void *arguments) { weft_map_cuda<vector_copy, true>(buffers, arguments); }
void WEFT_CUDA(vector_combine)(void *buffers[], void *arguments) {
  weft_map_cuda<vector_combine, true>(buffers, arguments);
}
void WEFT_CUDA(vector_add_scaled)(void *buffers[], void *arguments) {
  weft_map_cuda<vector_add_scaled, true>(buffers, arguments);
}
void WEFT_CUDA(vector_multiply)(void *buffers[], void *arguments) {
  weft_map_cuda<vector_multiply, true>(buffers, arguments);
}
void WEFT_CUDA(vector_divide)(void *buffers[], void *arguments) {
  weft_map_cuda<vector_divide, true>(buffers, arguments);
}

void WEFT_CUDA(vector_dot)(void *buffers[], void *arguments) {
  weft_reduce_cuda<vector_product_term, WEFT_FOLD_SUM, 1, true>(buffers, arguments);
}

void WEFT_CUDA(vector_sum)(void *buffers[], void *arguments) {
  weft_reduce_cuda<vector_value_term, WEFT_FOLD_SUM, 1, true>(buffers, arguments);
}

void WEFT_CUDA(vector_min)(void *buffers[], void *arguments) {
  weft_reduce_cuda<vector_value_term, WEFT_FOLD_MIN, 1, true>(buffers, arguments);
}

void WEFT_CUDA(vector_max)(void *buffers[], void *arguments) {
  weft_reduce_cuda<vector_value_term, WEFT_FOLD_MAX, 1, true>(buffers, arguments);
}
