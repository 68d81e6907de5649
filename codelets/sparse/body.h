/* Reading a sliced block, whatever the type of its values. body_template.h has the arithmetic. */
#ifndef WEFT_CODELETS_SPARSE_BODY_H
#define WEFT_CODELETS_SPARSE_BODY_H

#include "codelets/sparse/codelets.h"

#include <math.h>

#ifdef __CUDACC__
enum { LANES = WEFT_GPU_SLICE };
#define SPARSE_READ_ONCE(place) __ldcs(&(place)) /* leaves the caches to x */
#else
enum { LANES = WEFT_CPU_SLICE };
#define SPARSE_READ_ONCE(place) (place)
#endif

typedef struct {
  weft_sparse_arguments arguments;
  const weft_slice *slices;
  const int32_t *bases, *targets, *spill_rows;
  const uint16_t *offsets;
  const weft_long_row *long_rows;
  const void *values, *x, *z;
  void *y, *spill;
} sparse_view;

static inline sparse_view sparse_view_of(void *buffers[], const weft_sparse_arguments *a) {
  const char *structure = (const char *)weft_data(buffers, WEFT_SPARSE_STRUCTURE);
  const sparse_view view = {*a,
                            (const weft_slice *)structure,
                            (const int32_t *)(structure + a->shape.bases),
                            a->shape.targets ? (const int32_t *)(structure + a->shape.targets) : NULL,
                            (const int32_t *)(structure + a->shape.spill_rows),
                            (const uint16_t *)(structure + a->shape.offsets),
                            (const weft_long_row *)(structure + a->shape.long_rows),
                            weft_data(buffers, WEFT_SPARSE_VALUES),
                            a->x ? weft_data(buffers, a->x) : NULL,
                            a->z ? weft_data(buffers, a->z) : NULL,
                            weft_data(buffers, WEFT_SPARSE_Y),
                            a->spill ? weft_data(buffers, a->spill) : NULL};
  return view;
}

WEFT_INLINE int64_t sparse_column(const sparse_view *v, weft_slice slice, int kind, int step, int lane) {
  const uint16_t *offsets = v->offsets + (int64_t)slice.offsets * LANES;
  if (kind == WEFT_SLICE_WIDE) return SPARSE_READ_ONCE(((const int32_t *)offsets)[(int64_t)step * LANES + lane]);
  return (int64_t)v->bases[slice.first_step + step] +
         (kind == WEFT_SLICE_SHORT ? SPARSE_READ_ONCE(offsets[(int64_t)step * LANES + lane]) : lane);
}

WEFT_INLINE int32_t sparse_target(const sparse_view *v, int32_t piece) {
  return v->targets ? v->targets[piece] : piece;
}

#endif
