/* Sparse blocks on a CPU. */
enum { AHEAD = 64 }; /* steps, for prefetching */

/* a b + c, fused where the hardware does that. */
#ifdef __FP_FAST_FMA
#define SPARSE_FMA(a, b, c) _Generic((c), float : __builtin_fmaf, default : __builtin_fma)(a, b, c)
#else
#define SPARSE_FMA(a, b, c) ((a) * (b) + (c))
#endif

#define SPARSE_LOOPS "codelets/sparse/cpu_template.h"
#include "codelets/sparse/instances.h"

void WEFT_CPU(sparse_rows)(void *buffers[], void *arguments) {
  const sparse_view view = sparse_view_of(buffers, arguments);
  if (view.arguments.into_floats)
    sparse_rows_float(&view, true);
  else if (view.arguments.single)
    sparse_rows_widened(&view, false);
  else
    sparse_rows_double(&view, true);
}

void WEFT_CPU(sparse_scale)(void *buffers[], void *arguments) {
  const weft_scale_arguments *scale = arguments;
  if (scale->single)
    sparse_scale_all_float(*scale, weft_data(buffers, 0));
  else
    sparse_scale_all_double(*scale, weft_data(buffers, 0));
}
