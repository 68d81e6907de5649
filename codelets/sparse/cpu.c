/* Sparse blocks on a CPU. */
enum { CHUNK = 16 };

#define SPARSE_LOOPS "codelets/sparse/cpu_template.h"
#include "codelets/sparse/instances.h"

void WEFT_CPU(sparse_rows)(void *buffers[], void *arguments) {
  const sparse_view view = sparse_view_of(buffers, arguments);
  const bool multiplies = view.arguments.term == WEFT_TERM_PRODUCT;
  if (multiplies && view.arguments.single)
    sparse_rows_float(&view, true);
  else if (multiplies)
    sparse_rows_double(&view, true);
  else if (view.arguments.into_floats)
    sparse_rows_float(&view, false);
  else if (view.arguments.single)
    sparse_rows_widened(&view, false);
  else
    sparse_rows_double(&view, false);
}

void WEFT_CPU(sparse_scale)(void *buffers[], void *arguments) {
  const weft_scale_arguments *scale = arguments;
  if (scale->single)
    sparse_scale_all_float(*scale, weft_data(buffers, 0));
  else
    sparse_scale_all_double(*scale, weft_data(buffers, 0));
}
