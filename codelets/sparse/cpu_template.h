/* The loops over a sparse block on a CPU, for the types of body_template.h. */

typedef REAL SPARSE(lanes) __attribute__((vector_size(LANES * sizeof(REAL))));
typedef SPARSE(lanes) SPARSE(unaligned) __attribute__((aligned(sizeof(REAL))));

/* Plain loads beat both a gather instruction and what a compiler makes of a loop. */
WEFT_INLINE void SPARSE(gather_x)(const sparse_view *v, int stride, int real, weft_slice slice, int kind, int step,
                                  SPARSE(lanes) * to) {
  const REAL *x = (const REAL *)v->x + real;
  if (kind != WEFT_SLICE_WIDE) x += (int64_t)stride * v->bases[slice.first_step + step];
#define LANE(lane) x[(int64_t)stride * sparse_offset(v, slice, kind, step, lane, true)]
  // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a product lists x
  *to = (SPARSE(lanes)){LANE(0), LANE(1), LANE(2), LANE(3), LANE(4), LANE(5), LANE(6), LANE(7)};
#undef LANE
}

WEFT_INLINE void SPARSE(add_product)(bool is_complex, SPARSE(number) value, REAL x_re, REAL x_im, REAL *re, REAL *im) {
  *re = SPARSE_FMA(value.re, x_re, is_complex ? SPARSE_FMA(-value.im, x_im, *re) : *re);
  *im = SPARSE_FMA(value.re, x_im, is_complex ? SPARSE_FMA(value.im, x_re, *im) : *im);
}

WEFT_INLINE void SPARSE(sum_lanes)(const sparse_view *v, bool is_complex, int stride, int first, weft_slice slice,
                                   int kind, REAL *real, REAL *imaginary) {
  const int width = is_complex ? 2 : 1;
  for (int step = 0; step < slice.steps; step++) {
    const int64_t slot = (slice.first_step + step) * LANES;
    __builtin_prefetch((const VALUE *)v->values + (slot + (int64_t)AHEAD * LANES) * width);
    if (kind >= WEFT_SLICE_SHORT)
      __builtin_prefetch(v->offsets +
                         ((int64_t)slice.offsets + (kind == WEFT_SLICE_WIDE ? 2 : 1) * (step + AHEAD)) * LANES);
    SPARSE(lanes) x[2] = {{0}};
    SPARSE(gather_x)(v, stride, first, slice, kind, step, &x[0]);
    if (is_complex) SPARSE(gather_x)(v, stride, first + 1, slice, kind, step, &x[1]);
#pragma omp simd simdlen(LANES)
    for (int lane = 0; lane < LANES; lane++) {
      const SPARSE(number) value = SPARSE(value)(v, is_complex, slot + lane, true);
      const REAL x_re = ((const REAL *)&x[0])[lane], x_im = ((const REAL *)&x[1])[lane];
      const bool stored = SPARSE(is_stored)(value);
      SPARSE(add_product)(is_complex, value, stored ? x_re : 0, stored ? x_im : 0, &real[lane], &imaginary[lane]);
    }
  }
}

/* For the number that starts at real number `first` of x's entries, which are `stride` apart. */
WEFT_INLINE void SPARSE(sum_slice)(const sparse_view *v, bool is_complex, int stride, int first, weft_slice slice,
                                   REAL *real, REAL *imaginary) {
  if (slice.kind == WEFT_SLICE_CONSECUTIVE)
    SPARSE(sum_lanes)(v, is_complex, stride, first, slice, WEFT_SLICE_CONSECUTIVE, real, imaginary);
  else if (slice.kind == WEFT_SLICE_SHIFTED)
    SPARSE(sum_lanes)(v, is_complex, stride, first, slice, WEFT_SLICE_SHIFTED, real, imaginary);
  else if (slice.kind == WEFT_SLICE_SHORT)
    SPARSE(sum_lanes)(v, is_complex, stride, first, slice, WEFT_SLICE_SHORT, real, imaginary);
  else
    SPARSE(sum_lanes)(v, is_complex, stride, first, slice, WEFT_SLICE_WIDE, real, imaginary);
}

WEFT_INLINE void SPARSE(finish_slice)(const sparse_view *v, bool is_complex, int32_t piece, int first, const REAL *real,
                                      const REAL *imaginary) {
  for (int lane = 0; lane < LANES && lane < v->arguments.shape.piece_count - piece; lane++) {
    SPARSE(finish)(v, sparse_target(v, piece + lane), first, real[lane]);
    if (is_complex) SPARSE(finish)(v, sparse_target(v, piece + lane), first + 1, imaginary[lane]);
  }
}

/* SPARSE(finish) for real numbers that lie side by side in each vector, from these places on. */
WEFT_INLINE void SPARSE(write_lanes)(const sparse_view *v, int64_t in_x, int64_t in_z, int64_t in_y,
                                     const SPARSE(lanes) * sums) {
  SPARSE(lanes) result = (REAL)v->arguments.a * *sums;
  if (v->arguments.b != 0) result += (REAL)v->arguments.b * *(const SPARSE(unaligned) *)((const REAL *)v->x + in_x);
  if (v->z) result += (REAL)v->arguments.c * *(const SPARSE(unaligned) *)((const REAL *)v->z + in_z);
  *(SPARSE(unaligned) *)((REAL *)v->y + in_y) = result;
}

/* One column: lanes take the pieces of a slice. */
WEFT_INLINE void SPARSE(by_slices)(const sparse_view *v, bool is_complex) {
  const int32_t count = v->arguments.shape.piece_count;
  const bool in_order = !is_complex && !v->targets && v->arguments.y.stride == 1 && v->arguments.z.stride <= 1;
  const bool only_sums =
      !is_complex && v->arguments.b == 0 && !v->z && !v->spill && v->targets && v->arguments.y.stride == 1;
  const REAL a = (REAL)v->arguments.a;
  for (int32_t first = 0; first < count; first += LANES) {
    const weft_slice slice = v->slices[first / LANES];
    REAL real[LANES] = {0}, imaginary[LANES] = {0};
    SPARSE(sum_slice)(v, is_complex, is_complex ? 2 : 1, 0, slice, real, imaginary);
    if (in_order && count - first >= LANES) {
      const SPARSE(lanes) sums = *(const SPARSE(unaligned) *)real;
      SPARSE(write_lanes)(v, first, first, first, &sums);
    } else if (only_sums && count - first >= LANES) {
      const int32_t *targets = v->targets + first;
      __builtin_prefetch(targets + AHEAD);
      WEFT_UNROLL
      for (int lane = 0; lane < LANES; lane++) ((REAL *)v->y)[targets[lane]] = a * real[lane];
    } else {
      SPARSE(finish_slice)(v, is_complex, first, 0, real, imaginary);
    }
  }
}

/* Too few columns to fill the lanes: each in turn, while a slice is in the cache. */
WEFT_INLINE void SPARSE(by_slices_in_turn)(const sparse_view *v, bool is_complex) {
  for (int32_t piece = 0; piece < v->arguments.shape.piece_count; piece += LANES)
    for (int first = 0; first < v->arguments.reals; first += 1 + is_complex) {
      REAL real[LANES] = {0}, imaginary[LANES] = {0};
      SPARSE(sum_slice)(v, is_complex, v->arguments.x.stride, first, v->slices[piece / LANES], real, imaginary);
      SPARSE(finish_slice)(v, is_complex, piece, first, real, imaginary);
    }
}

/* A piece's stored values, each with its entry of x. */
typedef struct {
  int count;
  int32_t target;
  SPARSE(number) values[WEFT_CPU_MOST_STEPS];
  const REAL *entries[WEFT_CPU_MOST_STEPS];
} SPARSE(terms);

WEFT_INLINE void SPARSE(list_terms)(const sparse_view *v, bool is_complex, int32_t piece, SPARSE(terms) * terms) {
  const weft_slice slice = v->slices[piece / LANES];
  int count = 0;
  for (int step = 0; step < slice.steps; step++) {
    terms->values[count] = SPARSE(value)(v, is_complex, (slice.first_step + step) * LANES + piece % LANES, false);
    terms->entries[count] =
        (const REAL *)v->x +
        (int64_t)sparse_column(v, slice, slice.kind, step, piece % LANES, false) * v->arguments.x.stride;
    count += SPARSE(is_stored)(terms->values[count]);
  }
  terms->count = count;
  terms->target = sparse_target(v, piece);
}

/* Lanes take `runs` times `count` real numbers of the vectors; both are constants. The values' real and imaginary parts
 * each get their own sums, so that the parts of x need changing places only once. */
WEFT_INLINE void SPARSE(sum_columns)(const sparse_view *v, bool is_complex, const SPARSE(terms) * terms, int first,
                                     int runs, int count) {
  SPARSE(lanes) sums[4] = {{0}}, crossed[4] = {{0}};
  for (int k = 0; k < terms->count; k++) {
    WEFT_UNROLL
    for (int run = 0; run < runs; run++) {
      // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): the first `count` are set
      const REAL *from = terms->entries[k] + first + (int64_t)run * LANES;
      SPARSE(lanes) x = {from[0], count > 1 ? from[1] : 0};
      if (count == LANES) x = *(const SPARSE(unaligned) *)from;
      sums[run] += terms->values[k].re * x;
      if (is_complex) crossed[run] += terms->values[k].im * x;
    }
  }
  const weft_sparse_arguments *a = &v->arguments;
  const int64_t row = terms->target;
  WEFT_UNROLL
  for (int run = 0; run < runs; run++, first += LANES) {
    const SPARSE(lanes) c = crossed[run];
    if (is_complex)
      sums[run] +=
          (SPARSE(lanes)){-1, 1, -1, 1, -1, 1, -1, 1} * (SPARSE(lanes)){c[1], c[0], c[3], c[2], c[5], c[4], c[7], c[6]};
    if (count == LANES && row >= 0) SPARSE(write_lanes)
    (v, row * a->x.stride + first, row * a->z.stride + first, row * a->y.stride + first, &sums[run]);
    else for (int i = 0; i < count; i++) SPARSE(finish)(v, terms->target, first + i, sums[run][i]);
  }
}

/* What the next rows are likely to need from memory is more of y, and of x past the last column. */
WEFT_INLINE void SPARSE(prefetch_rows)(const sparse_view *v, const SPARSE(terms) * terms, int first, int64_t ahead) {
  if (terms->count == 0 || terms->target < 0) return;
  for (int i = first; i < first + 4 * LANES; i += 64 / (int)sizeof(REAL)) {
    __builtin_prefetch(terms->entries[terms->count - 1] + ahead * v->arguments.x.stride + i);
    __builtin_prefetch((const REAL *)v->y + (terms->target + ahead) * v->arguments.y.stride + i);
  }
}

WEFT_INLINE void SPARSE(by_columns)(const sparse_view *v, bool is_complex) {
  const int reals = v->arguments.reals, ahead = 1 + 256 / reals;
  SPARSE(terms) terms;
  for (int32_t piece = 0; piece < v->arguments.shape.piece_count; piece++) {
    SPARSE(list_terms)(v, is_complex, piece, &terms);
    int first = 0;
    for (; first + 4 * LANES <= reals; first += 4 * LANES) {
      SPARSE(prefetch_rows)(v, &terms, first, ahead);
      SPARSE(sum_columns)(v, is_complex, &terms, first, 4, LANES);
    }
    for (; first + LANES <= reals; first += LANES) SPARSE(sum_columns)(v, is_complex, &terms, first, 1, LANES);
    for (; first + 2 <= reals; first += 2) SPARSE(sum_columns)(v, is_complex, &terms, first, 1, 2);
    if (!is_complex && first < reals) SPARSE(sum_columns)(v, false, &terms, first, 1, 1);
  }
}

/* SPARSE(measure) for real values, where all real numbers of a row get the same. `term` is a constant. */
WEFT_INLINE void SPARSE(measure_slices)(const sparse_view *v, weft_term term) {
  const int32_t count = v->arguments.shape.piece_count;
  for (int32_t piece = 0; piece < count; piece += LANES) {
    const weft_slice slice = v->slices[piece / LANES];
    REAL sums[LANES] = {0};
    int32_t rows[LANES] = {0};
    for (int lane = 0; term == WEFT_TERM_DIAGONAL && lane < LANES && lane < count - piece; lane++)
      rows[lane] = SPARSE(row_of)(v, sparse_target(v, piece + lane));
    for (int step = 0; step < slice.steps; step++) {
      WEFT_UNROLL
      for (int lane = 0; lane < LANES; lane++)
        sums[lane] += SPARSE(term)(v, term, false, slice, step, lane, rows[lane], 0);
    }
    for (int real = 0; real < v->arguments.reals; real++) SPARSE(finish_slice)(v, false, piece, real, sums, NULL);
  }
}

static void SPARSE(measure_rows)(const sparse_view *v) {
  const weft_sparse_arguments *a = &v->arguments;
  if (a->is_complex)
    for (int32_t piece = 0; piece < a->shape.piece_count; piece++)
      for (int real = 0; real < a->reals; real++) SPARSE(measure)(v, piece, real);
  else if (a->term == WEFT_TERM_DIAGONAL)
    SPARSE(measure_slices)(v, WEFT_TERM_DIAGONAL);
  else
    a->term == WEFT_TERM_SQUARE ? SPARSE(measure_slices)(v, WEFT_TERM_SQUARE)
                                : SPARSE(measure_slices)(v, WEFT_TERM_MAGNITUDE);
}

/* On its own, this loop gets the registers that its gathers need. */
static __attribute__((noinline, unused)) void SPARSE(by_real_slices)(const sparse_view *v) {
  SPARSE(by_slices)(v, false);
}

/* `may_multiply` is a constant. */
WEFT_INLINE void SPARSE(rows)(const sparse_view *v, bool may_multiply) {
  const weft_sparse_arguments *a = &v->arguments;
  if (!may_multiply || a->term != WEFT_TERM_PRODUCT) {
    SPARSE(measure_rows)(v);
  } else if (sparse_one_column(a)) {
    a->is_complex ? SPARSE(by_slices)(v, true) : SPARSE(by_real_slices)(v);
  } else if (a->reals < LANES) {
    a->is_complex ? SPARSE(by_slices_in_turn)(v, true) : SPARSE(by_slices_in_turn)(v, false);
  } else {
    a->is_complex ? SPARSE(by_columns)(v, true) : SPARSE(by_columns)(v, false);
  }
  for (const weft_long_row *row = v->long_rows; row < v->long_rows + a->shape.long_row_count; row++)
    for (int real = 0; real < a->reals; real++) SPARSE(finish)(v, row->row, real, SPARSE(gather)(v, *row, real, 0, 1));
}

WEFT_INLINE void SPARSE(scale_all)(weft_scale_arguments a, VALUE *values) {
  if (a.is_complex) { // NOLINT(bugprone-branch-clone): it does not look into OpenMP loops
#pragma omp simd
    for (int64_t i = 0; i < a.count; i++) SPARSE(scale)(&a, true, values, i);
  } else {
#pragma omp simd
    for (int64_t i = 0; i < a.count; i++) SPARSE(scale)(&a, false, values, i);
  }
}
