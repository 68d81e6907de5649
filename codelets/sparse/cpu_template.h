/* The loops over a sparse block on a CPU, for the types of body_template.h. */

typedef REAL SPARSE(lanes) __attribute__((vector_size(LANES * sizeof(REAL))));

/* Plain loads beat both a gather instruction and what a compiler makes of a loop. */
WEFT_INLINE void SPARSE(gather_x)(const sparse_view *v, int width, int part, weft_slice slice, int kind, int step,
                                  SPARSE(lanes) * to) {
  const REAL *x = (const REAL *)v->x + part;
#define LANE(lane) x[width * sparse_column(v, slice, kind, step, lane)]
  // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a product lists x
  *to = (SPARSE(lanes)){LANE(0), LANE(1), LANE(2), LANE(3), LANE(4), LANE(5), LANE(6), LANE(7)};
#undef LANE
}

WEFT_INLINE void SPARSE(sum_lanes)(const sparse_view *v, bool is_complex, weft_slice slice, int kind, REAL *real,
                                   REAL *imaginary) {
  const int width = is_complex ? 2 : 1;
  for (int step = 0; step < slice.steps; step++) {
    const int64_t slot = (slice.first_step + step) * LANES;
    __builtin_prefetch((const VALUE *)v->values + (slot + 32L * LANES) * width);
    SPARSE(lanes) x[2] = {{0}};
    SPARSE(gather_x)(v, width, 0, slice, kind, step, &x[0]);
    if (is_complex) SPARSE(gather_x)(v, width, 1, slice, kind, step, &x[1]);
#pragma omp simd simdlen(LANES)
    for (int lane = 0; lane < LANES; lane++)
      SPARSE(add_product)(v, is_complex, slot + lane, x[0][lane], x[1][lane], &real[lane], &imaginary[lane]);
  }
}

/* One column: lanes take the pieces of a slice. */
WEFT_INLINE void SPARSE(by_slices)(const sparse_view *v, bool is_complex) {
  const int32_t count = v->arguments.shape.piece_count;
  const bool plain = !is_complex && !v->targets && v->arguments.b == 0 && !v->z;
  for (int32_t first = 0; first < count; first += LANES) {
    const weft_slice slice = v->slices[first / LANES];
    REAL real[LANES] = {0}, imaginary[LANES] = {0};
    if (slice.kind == WEFT_SLICE_CONSECUTIVE)
      SPARSE(sum_lanes)(v, is_complex, slice, WEFT_SLICE_CONSECUTIVE, real, imaginary);
    else if (slice.kind == WEFT_SLICE_SHORT)
      SPARSE(sum_lanes)(v, is_complex, slice, WEFT_SLICE_SHORT, real, imaginary);
    else
      SPARSE(sum_lanes)(v, is_complex, slice, WEFT_SLICE_WIDE, real, imaginary);
    if (plain && count - first >= LANES) {
#pragma omp simd simdlen(LANES)
      for (int lane = 0; lane < LANES; lane++) SPARSE(write)(v, first + lane, real[lane]);
      continue;
    }
    for (int lane = 0; lane < LANES && lane < count - first; lane++)
      SPARSE(finish)(v, is_complex, first + lane, 1, 0, real[lane], imaginary[lane]);
  }
}

/* Lanes take `count` columns of the vectors, at most CHUNK. */
WEFT_INLINE void SPARSE(sum_columns)(const sparse_view *v, weft_term term, bool is_complex, int32_t piece, int first,
                                     int count) {
  const weft_slice slice = v->slices[piece / LANES];
  const int block = v->arguments.block, lane = piece % LANES;
  REAL real[CHUNK] = {0}, imaginary[CHUNK] = {0};
  for (int step = 0; step < slice.steps; step++) {
    const int64_t index = sparse_column(v, slice, slice.kind, step, lane);
#pragma omp simd
    for (int c = 0; c < count; c++) SPARSE(add_term)
    (v, term, is_complex, piece, (slice.first_step + step) * LANES + lane, index, block, first + c, &real[c],
     &imaginary[c]);
  }
  for (int c = 0; c < count; c++)
    SPARSE(finish)(v, is_complex && term == WEFT_TERM_PRODUCT, piece, block, first + c, real[c], imaginary[c]);
}

WEFT_INLINE void SPARSE(by_columns)(const sparse_view *v, weft_term term, bool is_complex) {
  const int block = v->arguments.block;
  for (int32_t piece = 0; piece < v->arguments.shape.piece_count; piece++) {
    int first = 0;
    for (; term == WEFT_TERM_PRODUCT && first + CHUNK <= block; first += CHUNK)
      SPARSE(sum_columns)(v, term, is_complex, piece, first, CHUNK);
    for (; term == WEFT_TERM_PRODUCT && first + 4 <= block; first += 4)
      SPARSE(sum_columns)(v, term, is_complex, piece, first, 4);
    for (; first < block; first++) SPARSE(sum_columns)(v, term, is_complex, piece, first, 1);
  }
}

/* `multiplies` is a constant. */
WEFT_INLINE void SPARSE(rows)(const sparse_view *v, bool multiplies) {
  const weft_sparse_arguments *a = &v->arguments;
  if (!multiplies)
    SPARSE(by_columns)(v, a->term, a->is_complex);
  else if (a->block == 1 && a->is_complex)
    SPARSE(by_slices)(v, true);
  else if (a->block == 1)
    SPARSE(by_slices)(v, false);
  else if (a->is_complex)
    SPARSE(by_columns)(v, WEFT_TERM_PRODUCT, true);
  else
    SPARSE(by_columns)(v, WEFT_TERM_PRODUCT, false);
  const int reals = a->block * (multiplies && a->is_complex ? 2 : 1);
  for (const weft_long_row *row = v->long_rows; row < v->long_rows + a->shape.long_row_count; row++)
    for (int real = 0; real < reals; real++)
      SPARSE(write)(v, (int64_t)row->row * reals + real, SPARSE(gather)(v, *row, reals, real, 0, 1));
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
