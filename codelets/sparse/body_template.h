/* The arithmetic of a sparse block, for values of type VALUE and vectors of type REAL. SPARSE(name) names it.
 * `is_complex` says that values are pairs, and for products that the vectors' are too. */
// NOLINTBEGIN(clang-analyzer-core.NullDereference): a task lists x and the spill whenever its terms use them

WEFT_INLINE REAL SPARSE(value)(const sparse_view *v, bool is_complex, int64_t slot, int part) {
  if (!is_complex) return part ? 0 : SPARSE_READ_ONCE(((const VALUE *)v->values)[slot]);
  return SPARSE_READ_ONCE(((const VALUE *)v->values)[2 * slot + part]) *
         (VALUE)(part && v->arguments.conjugate ? -1 : 1);
}

/* Padding must not turn an infinity in x into a NaN. */
WEFT_INLINE void SPARSE(add_product)(const sparse_view *v, bool is_complex, int64_t slot, REAL x_re, REAL x_im,
                                     REAL *real, REAL *imaginary) {
  const REAL re = SPARSE(value)(v, is_complex, slot, 0), im = SPARSE(value)(v, is_complex, slot, 1);
  const bool stored = (re != 0) | (im != 0);
  const REAL used_re = stored ? x_re : 0, used_im = stored ? x_im : 0;
  *real += is_complex ? re * used_re - im * used_im : re * used_re;
  if (is_complex) *imaginary += re * used_im + im * used_re;
}

/* Adds the term of the value at `slot`, in column `index` of a piece, to the sum for one column of the vectors. */
WEFT_INLINE void SPARSE(add_term)(const sparse_view *v, weft_term term, bool is_complex, int32_t piece, int64_t slot,
                                  int64_t index, int block, int column, REAL *real, REAL *imaginary) {
  if (term == WEFT_TERM_PRODUCT) {
    const REAL *x = (const REAL *)v->x + (is_complex ? 2 : 1) * (index * block + column);
    SPARSE(add_product)(v, is_complex, slot, x[0], is_complex ? x[1] : 0, real, imaginary);
    return;
  }
  const REAL re = SPARSE(value)(v, is_complex, slot, 0), im = SPARSE(value)(v, is_complex, slot, 1);
  if (term == WEFT_TERM_DIAGONAL) {
    const int32_t target = sparse_target(v, piece);
    if (index == (target >= 0 ? target : v->spill_rows[~target])) *real += is_complex && column % 2 ? im : re;
  } else {
    const double magnitude = (is_complex ? hypot((double)re, (double)im) : fabs((double)re)) / v->arguments.divisor;
    *real += (REAL)(term == WEFT_TERM_SQUARE ? magnitude * magnitude : magnitude);
  }
}

/* `at` counts reals. */
WEFT_INLINE void SPARSE(write)(const sparse_view *v, int64_t at, REAL sum) {
  REAL result = (REAL)v->arguments.a * sum;
  if (v->arguments.b != 0) result += (REAL)v->arguments.b * ((const REAL *)v->x)[at];
  if (v->z) result += (REAL)v->arguments.c * ((const REAL *)v->z)[at];
  ((REAL *)v->y)[at] = result;
}

/* `pairs` says that the vectors are complex. */
WEFT_INLINE void SPARSE(finish)(const sparse_view *v, bool pairs, int32_t piece, int block, int column, REAL real,
                                REAL imaginary) {
  const int32_t target = sparse_target(v, piece);
  const int64_t at = (pairs ? 2 : 1) * ((int64_t)(target >= 0 ? target : ~target) * block + column);
  if (target >= 0)
    SPARSE(write)(v, at, real);
  else
    ((REAL *)v->spill)[at] = real;
  if (pairs && target >= 0)
    SPARSE(write)(v, at + 1, imaginary);
  else if (pairs)
    ((REAL *)v->spill)[at + 1] = imaginary;
}

/* The sum of every `stride`-th piece of a long row, from `first` on, for one of an entry's `reals`. */
WEFT_INLINE REAL SPARSE(gather)(const sparse_view *v, weft_long_row row, int reals, int real, int first, int stride) {
  REAL sum = 0;
  for (int p = first; p < row.count; p += stride)
    sum += ((const REAL *)v->spill)[(int64_t)(row.first_spill + p) * reals + real];
  return sum;
}
// NOLINTEND(clang-analyzer-core.NullDereference)

WEFT_INLINE void SPARSE(scale)(const weft_scale_arguments *a, bool is_complex, VALUE *values, int64_t i) {
  VALUE *value = values + (is_complex ? 2 * i : i);
  const double re = value[0], im = is_complex ? (double)value[1] : 0;
  value[0] = (VALUE)(is_complex ? re * a->real - im * a->imaginary : re * a->real);
  if (is_complex) value[1] = (VALUE)(re * a->imaginary + im * a->real);
}
