/* Vector arithmetic on a CPU. */
#include "codelets/common/pointwise_cpu.h"
#include "codelets/vector/body.h"
#include "codelets/vector/codelets.h"

#include <string.h>

void WEFT_CPU(vector_set)(void *buffers[], void *arguments) { weft_map_any_cpu(buffers, arguments, vector_set); }

/* The C library writes past the caches what would not fit them, which halves the time. */
void WEFT_CPU(vector_copy)(void *buffers[], void *arguments) {
  const weft_pointwise_arguments *a = arguments;
  if (weft_are_general(a))
    weft_map_any_cpu(buffers, arguments, vector_copy);
  else
    memmove(weft_data(buffers, 1), weft_data(buffers, 0), a->entries * (size_t)a->block * sizeof(double));
}

void WEFT_CPU(vector_combine)(void *buffers[], void *arguments) {
  weft_map_any_cpu(buffers, arguments, vector_combine);
}
void WEFT_CPU(vector_add_scaled)(void *buffers[], void *arguments) {
  weft_map_any_cpu(buffers, arguments, vector_add_scaled);
}
void WEFT_CPU(vector_multiply)(void *buffers[], void *arguments) {
  weft_map_any_cpu(buffers, arguments, vector_multiply);
}
void WEFT_CPU(vector_divide)(void *buffers[], void *arguments) { weft_map_any_cpu(buffers, arguments, vector_divide); }

void WEFT_CPU(vector_dot)(void *buffers[], void *arguments) {
  weft_reduce_any_cpu(buffers, arguments, vector_product_term, WEFT_FOLD_SUM, 1);
}

void WEFT_CPU(vector_sum)(void *buffers[], void *arguments) {
  weft_reduce_any_cpu(buffers, arguments, vector_value_term, WEFT_FOLD_SUM, 1);
}

void WEFT_CPU(vector_min)(void *buffers[], void *arguments) {
  weft_reduce_any_cpu(buffers, arguments, vector_value_term, WEFT_FOLD_MIN, 1);
}

void WEFT_CPU(vector_max)(void *buffers[], void *arguments) {
  weft_reduce_any_cpu(buffers, arguments, vector_value_term, WEFT_FOLD_MAX, 1);
}
