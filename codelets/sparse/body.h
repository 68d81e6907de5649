/* Reading a sliced block, whatever the type of its values. body_template.h has the arithmetic. */
#ifndef WEFT_CODELETS_SPARSE_BODY_H
#define WEFT_CODELETS_SPARSE_BODY_H

#include "codelets/sparse/codelets.h"

#include <math.h>

#ifdef __CUDACC__
enum { LANES = WEFT_GPU_SLICE };
#define SPARSE_READ(once, place) ((once) ? __ldcs(&(place)) : (place)) /* leaves the caches to x */
#else
enum { LANES = WEFT_CPU_SLICE };
#define SPARSE_READ(once, place) ((void)(once), (place))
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

static inline void *sparse_data(void *buffers[], const weft_sparse_arguments *a, weft_sparse_operand operand) {
  if (!operand.buffer) return NULL;
  return (char *)weft_data(buffers, operand.buffer) + operand.first * (a->into_floats ? sizeof(float) : sizeof(double));
}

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
                            sparse_data(buffers, a, a->x),
                            sparse_data(buffers, a, a->z),
                            sparse_data(buffers, a, a->y),
                            sparse_data(buffers, a, a->spill)};
  return view;
}

/* Whether x is one column, with nothing between its entries. */
static inline bool sparse_one_column(const weft_sparse_arguments *a) {
  return a->term == WEFT_TERM_PRODUCT && a->x.stride == (a->is_complex ? 2 : 1);
}

/* What a lane adds to the step's base; in a wide slice, its column. `once` says that nothing else will need it. */
WEFT_INLINE int32_t sparse_offset(const sparse_view *v, weft_slice slice, int kind, int64_t step, int lane, bool once) {
  const uint16_t *offsets = v->offsets + (int64_t)slice.offsets * LANES;
  const int32_t *wide = (const int32_t *)offsets;
  if (kind == WEFT_SLICE_WIDE) return SPARSE_READ(once, wide[step * LANES + lane]);
  if (kind == WEFT_SLICE_SHORT) return SPARSE_READ(once, offsets[step * LANES + lane]);
  return kind == WEFT_SLICE_SHIFTED ? wide[lane] : lane;
}

WEFT_INLINE int32_t sparse_column(const sparse_view *v, weft_slice slice, int kind, int64_t step, int lane, bool once) {
  return (kind == WEFT_SLICE_WIDE ? 0 : v->bases[slice.first_step + step]) +
         sparse_offset(v, slice, kind, step, lane, once);
}

WEFT_INLINE int32_t sparse_target(const sparse_view *v, int32_t piece) {
  return v->targets ? v->targets[piece] : piece;
}

#endif
