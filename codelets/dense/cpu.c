/* Products with small matrices on a CPU. */
#include "codelets/common/pointwise_cpu.h"
#include "codelets/dense/body.h"

#include <string.h>

enum { STRETCH = 128 /* entries, which stay in the cache for all tiles */, AHEAD = 32 };

static int64_t stretch_end(int64_t first, int entries) { return first + STRETCH < entries ? first + STRETCH : entries; }

static void narrow_gram(const weft_dense_arguments a, const double *x, const double *y, double *g) {
  memset(g, 0, (size_t)a.x.count * (size_t)a.y.count * sizeof *g);
  for (int64_t first = 0; first < a.entries; first += STRETCH) {
    for (int i = 0; i < a.x.count; i += DENSE_TILE) {
      for (int j = 0; j < a.y.count; j += WEFT_WIDTH) {
        const int lanes = weft_lanes_left(a.y.count, j);
        weft_simd sums[DENSE_TILE] = {0};
        for (int64_t e = first; e < stretch_end(first, a.entries); e++) {
          __builtin_prefetch(x + (e + AHEAD) * a.x.stride + i);
          __builtin_prefetch(y + (e + AHEAD) * a.y.stride + j);
          dense_add_terms(x + e * a.x.stride + i, a.x.count - i, y + e * a.y.stride + j, lanes, sums);
        }
        double *to = g + i * a.y.count + j;
        WEFT_UNROLL
        for (int k = 0; k < DENSE_TILE; k++)
          if (i + k < a.x.count)
            weft_store_first(to + k * a.y.count, lanes, weft_load_first(to + k * a.y.count, lanes) + sums[k]);
      }
    }
  }
}

static void narrow_transform(const weft_dense_arguments a, const double *x, const double *s, double *y) {
  for (int64_t first = 0; first < a.entries; first += STRETCH) {
    for (int j = 0; j < a.y.count; j += WEFT_WIDTH) {
      const int lanes = weft_lanes_left(a.y.count, j);
      weft_simd columns[DENSE_NARROW];
      dense_load_columns(&a, s + j, lanes, columns);
      for (int64_t e = first; e < stretch_end(first, a.entries); e++) {
        __builtin_prefetch(x + (e + AHEAD) * a.x.stride);
        __builtin_prefetch(y + (e + AHEAD) * a.y.stride + j, 1);
        dense_transform_entry(&a, x + e * a.x.stride, columns, y + e * a.y.stride + j, lanes);
      }
    }
  }
}

void WEFT_CPU(dense_gram)(void *buffers[], void *arguments) {
  const weft_dense_arguments *a = arguments;
  if (dense_is_narrow(a))
    narrow_gram(*a, weft_dense_data(buffers, 0, a), weft_dense_data(buffers, 1, a), weft_data(buffers, 2));
  else
    a->library.cpu[a->is_complex]("N", "C", &a->y.count, &a->x.count, &a->entries, (const double[2]){a->a},
                                  weft_dense_data(buffers, 1, a), &a->y.stride, weft_dense_data(buffers, 0, a),
                                  &a->x.stride, (const double[2]){a->b}, weft_data(buffers, 2), &a->y.count, 1, 1);
}

void WEFT_CPU(dense_transform)(void *buffers[], void *arguments) {
  const weft_dense_arguments *a = arguments;
  if (dense_is_narrow(a))
    narrow_transform(*a, weft_dense_data(buffers, 0, a), weft_data(buffers, 2), weft_dense_data(buffers, 1, a));
  else
    a->library.cpu[a->is_complex]("N", "N", &a->y.count, &a->entries, &a->x.count, (const double[2]){a->a},
                                  weft_data(buffers, 2), &a->y.count, weft_dense_data(buffers, 0, a), &a->x.stride,
                                  (const double[2]){a->b}, weft_dense_data(buffers, 1, a), &a->y.stride, 1, 1);
}
