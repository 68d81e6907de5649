/* The arithmetic of a sparse block, for values of type VALUE and vectors of type REAL. SPARSE(name) names it.
 * `is_complex` says that values are pairs, and for products that the vectors' are too. */
// NOLINTBEGIN(clang-analyzer-core.NullDereference): a task lists x and the spill whenever its terms use them

typedef struct {
  REAL re, im;
} SPARSE(number);

WEFT_INLINE SPARSE(number) SPARSE(value)(const sparse_view *v, bool is_complex, int64_t slot, bool once) {
  const VALUE *value = (const VALUE *)v->values + (is_complex ? 2 * slot : slot);
  SPARSE(number) number = {SPARSE_READ(once, value[0]), 0};
  if (is_complex) number.im = SPARSE_READ(once, value[1]) * (VALUE)(v->arguments.conjugate ? -1 : 1);
  return number;
}

/* Padding must not turn an infinity in x into a NaN, so x counts only where this holds. */
WEFT_INLINE bool SPARSE(is_stored)(SPARSE(number) value) { return (value.re != 0) | (value.im != 0); }

/* One of the real numbers of a row of y, from the sum of its terms. */
WEFT_INLINE REAL SPARSE(combine)(const sparse_view *v, int64_t row, int real, REAL sum) {
  const weft_sparse_arguments *a = &v->arguments;
  REAL result = (REAL)a->a * sum;
  if (a->b != 0) result += (REAL)a->b * ((const REAL *)v->x)[row * a->x.stride + real];
  if (v->z) result += (REAL)a->c * ((const REAL *)v->z)[row * a->z.stride + real];
  return result;
}

/* In y, or in the spill. */
WEFT_INLINE REAL *SPARSE(place)(const sparse_view *v, int64_t target, int real) {
  return target >= 0 ? (REAL *)v->y + target * v->arguments.y.stride + real
                     : (REAL *)v->spill + ~target * v->arguments.reals + real;
}

WEFT_INLINE void SPARSE(finish)(const sparse_view *v, int32_t target, int real, REAL sum) {
  *SPARSE(place)(v, target, real) = target >= 0 ? SPARSE(combine)(v, target, real, sum) : sum;
}

WEFT_INLINE int32_t SPARSE(row_of)(const sparse_view *v, int32_t target) {
  return target >= 0 ? target : v->spill_rows[~target];
}

/* Any term but the product, for one of the real numbers of `row`. */
WEFT_INLINE REAL SPARSE(term)(const sparse_view *v, weft_term term, bool is_complex, weft_slice slice, int step,
                              int lane, int32_t row, int real) {
  const SPARSE(number) value = SPARSE(value)(v, is_complex, (slice.first_step + step) * LANES + lane, false);
  if (term == WEFT_TERM_DIAGONAL)
    return sparse_column(v, slice, slice.kind, step, lane, false) != row ? 0
           : is_complex && real % 2                                      ? value.im
                                                                         : value.re;
  const double magnitude = is_complex ? hypot((double)value.re, (double)value.im) : fabs((double)value.re);
  if (term == WEFT_TERM_MAGNITUDE) return (REAL)magnitude;
  const double ratio = magnitude / v->arguments.divisor;
  return (REAL)(ratio * ratio);
}

/* A piece's sum of such terms. */
WEFT_INLINE void SPARSE(measure)(const sparse_view *v, int32_t piece, int real) {
  const weft_slice slice = v->slices[piece / LANES];
  const int32_t target = sparse_target(v, piece), row = SPARSE(row_of)(v, target);
  REAL sum = 0;
  for (int step = 0; step < slice.steps; step++)
    sum += SPARSE(term)(v, v->arguments.term, v->arguments.is_complex, slice, step, piece % LANES, row, real);
  SPARSE(finish)(v, target, real, sum);
}

/* The sum of every `stride`-th piece of a long row, from `first` on. A GPU must have many loads in flight. */
WEFT_INLINE REAL SPARSE(gather)(const sparse_view *v, weft_long_row row, int real, int first, int stride) {
  enum { BATCH = 16 };
  const REAL *spill = (const REAL *)v->spill + (int64_t)row.first_spill * v->arguments.reals + real;
  REAL sum = 0;
  WEFT_ROLLED
  for (; first < row.count; first += BATCH * stride) {
    REAL terms[BATCH];
    WEFT_UNROLL
    for (int i = 0; i < BATCH; i++)
      terms[i] = first + i * stride < row.count ? spill[(int64_t)(first + i * stride) * v->arguments.reals] : 0;
    WEFT_UNROLL
    for (int i = 0; i < BATCH; i++) sum += terms[i];
  }
  return sum;
}
// NOLINTEND(clang-analyzer-core.NullDereference)

WEFT_INLINE void SPARSE(scale)(const weft_scale_arguments *a, bool is_complex, VALUE *values, int64_t i) {
  VALUE *value = values + (is_complex ? 2 * i : i);
  const double re = value[0], im = is_complex ? (double)value[1] : 0;
  value[0] = (VALUE)(is_complex ? re * a->real - im * a->imaginary : re * a->real);
  if (is_complex) value[1] = (VALUE)(re * a->imaginary + im * a->real);
}
