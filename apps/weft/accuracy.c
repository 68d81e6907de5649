/* How far the solution of a linear system may be from the truth. */
#include "apps/weft/accuracy.h"

#include <float.h>
#include <math.h>

static int width_of(const weft_vector *v) { return weft_vector_type(v) == WEFT_COMPLEX_DOUBLE ? 2 : 1; }

static weft_context *context_of(const weft_vector *v) { return weft_layout_context(weft_vector_layout(v)); }

/* Of each column, on this rank. */
static weft_status find_largest(weft_vector *v, double *largest) {
  const weft_layout *layout = weft_vector_layout(v);
  const int width = width_of(v), reals = width * weft_vector_block(v);
  for (int p = 0; p < weft_layout_part_count(layout); p++) {
    void *owned = NULL;
    WEFT_TRY(weft_vector_acquire_any(v, p, WEFT_READ, &owned, NULL));
    const double *value = owned;
    for (weft_local row = weft_layout_get_part(layout, p)->owned_count; row > 0; row--)
      for (int i = 0; i < reals; i++, value++)
        largest[i / width] = isnan(*value) ? HUGE_VAL : fmax(largest[i / width], fabs(*value));
    weft_vector_release(v, p);
  }
  return WEFT_OK;
}

weft_status relative_size(weft_vector *change, weft_vector *x, double *size) {
  const int block = weft_vector_block(x);
  double largest[2 * WEFT_MAX_BLOCK] = {0};
  WEFT_TRY(weft_agree(context_of(x), find_largest(change, largest)));
  WEFT_TRY(weft_agree(context_of(x), find_largest(x, largest + block)));
  MPI_Allreduce(MPI_IN_PLACE, largest, 2 * block, MPI_DOUBLE, MPI_MAX, weft_comm(context_of(x)));
  *size = 0;
  for (int column = 0; column < block; column++)
    if (largest[column] > 0) *size = fmax(*size, largest[column] / fmin(largest[block + column], DBL_MAX));
  return WEFT_OK;
}

/* From 0.5 to 1.5 in size, and of either sign. */
static double random_factor(weft_global row, int draw) {
  uint64_t bits = 4 * (uint64_t)row + (uint64_t)draw + 1;
  for (int round = 0; round < 3; round++) bits = (bits ^ bits >> 29) * 0x9e3779b97f4a7c15;
  const double even = (double)(bits >> 11) * 0x1p-52 - 1;
  return even + copysign(0.5, even);
}

static weft_status scramble_rows(weft_vector *v, int draw) {
  const weft_layout *layout = weft_vector_layout(v);
  const int reals = width_of(v) * weft_vector_block(v);
  for (int p = 0; p < weft_layout_part_count(layout); p++) {
    const weft_layout_part *part = weft_layout_get_part(layout, p);
    void *owned = NULL;
    WEFT_TRY(weft_vector_acquire_any(v, p, WEFT_READ_WRITE, &owned, NULL));
    double *value = owned;
    for (weft_local row = 0; row < part->owned_count; row++) {
      const double factor = random_factor(part->first + row, draw);
      for (int i = 0; i < reals; i++) *value++ *= factor;
    }
    weft_vector_release(v, p);
  }
  return WEFT_OK;
}

/* With random diagonal S and T, eps T A S stands for the rounding of A, and moves x by A^-1 eps T A S x. A condition
 * number would also condemn systems that are only badly scaled. */
static weft_status sample_error(weft_operator *op, weft_operator *inverse, weft_vector *b, weft_vector *x, int sample,
                                weft_vector *change, weft_vector *residual, double *error) {
  WEFT_TRY(weft_vector_copy(x, change));
  WEFT_TRY(weft_agree(context_of(x), scramble_rows(change, 2 * sample)));
  WEFT_TRY(weft_operator_apply(op, change, residual));
  WEFT_TRY(weft_agree(context_of(x), scramble_rows(residual, 2 * sample + 1)));
  WEFT_TRY(weft_operator_combine(op, -1, x, 0, 1, b, change));
  WEFT_TRY(weft_vector_combine(DBL_EPSILON, residual, 1, change, residual));
  WEFT_TRY(weft_operator_apply(inverse, residual, change));
  return relative_size(change, x, error);
}

weft_status estimate_error(weft_operator *op, weft_operator *inverse, weft_vector *b, weft_vector *x, double *error) {
  weft_vector *work[2] = {0};
  double errors[2] = {0}; /* one sample may be small by chance */
  weft_status status = WEFT_OK;
  for (int i = 0; i < 2 && status == WEFT_OK; i++)
    status = weft_vector_create_typed(weft_vector_layout(x), weft_vector_block(x), weft_vector_type(x), &work[i]);
  for (int i = 0; i < 2 && status == WEFT_OK; i++)
    status = sample_error(op, inverse, b, x, i, work[0], work[1], &errors[i]);
  weft_vector_destroy(work[1]);
  weft_vector_destroy(work[0]);
  *error = fmax(errors[0], errors[1]);
  return status;
}
