/* Gram matrices, and blocks of vectors times small matrices. */
#include "lib/linalg/blas.h"
#include "lib/linalg/scalar.h"
#include "lib/linalg/vector.h"
#include "lib/runtime/submit.h"

static weft_dense_columns columns_of(const weft_vector *v) {
  return (weft_dense_columns){v->first_column, v->block, (v->viewed ? v->viewed : v)->block};
}

static weft_status prepare(const char *call, weft_vector *x, weft_vector *y, weft_scalar *matrix,
                           weft_dense_arguments *arguments) {
  WEFT_TRY(weft_vector_check_any(call, x));
  WEFT_TRY(weft_vector_check_any(call, y));
  WEFT_CHECK(x->layout == y->layout && x->type == y->type && !weft_type_is_single(x->type), WEFT_ERROR_ARGUMENT,
             "%s needs vectors of one layout and one type, doubles or complex doubles", call);
  WEFT_TRY(weft_scalar_check(call, matrix, x->layout->context, weft_vector_reals(x).count * y->block));
  arguments->x = columns_of(x);
  arguments->y = columns_of(y);
  arguments->is_complex = weft_type_is_complex(x->type);
  return weft_blas_need(matrix->context, &matrix->blas);
}

static weft_status submit(weft_codelet *codelet, weft_scalar *matrix, int part, weft_dense_arguments arguments,
                          const struct starpu_data_descr buffers[3]) {
  weft_blas_lend(matrix->blas, part, &arguments);
  return weft_submit(matrix->context, &(weft_task){.codelet = codelet,
                                                   .worker = weft_home(matrix->context, part),
                                                   .arguments = &arguments,
                                                   .arguments_size = sizeof arguments,
                                                   .buffers = buffers,
                                                   .buffer_count = 3,
                                                   .work = (double)arguments.entries * matrix->count});
}

weft_status weft_vector_gram(weft_vector *x, weft_vector *y, weft_scalar *g) {
  weft_dense_arguments arguments = {.a = 1};
  WEFT_TRY(prepare(__func__, x, y, g, &arguments));
  int parts[WEFT_MAX_PARTS];
  int count = 0;
  for (int p = 0; p < x->layout->part_count; p++) {
    arguments.entries = x->layout->parts[p].owned_count;
    if (arguments.entries == 0) continue;
    struct starpu_data_descr buffers[] = {
        {weft_vector_owned(x, p), STARPU_R}, {weft_vector_owned(y, p), STARPU_R}, {NULL, STARPU_W}};
    WEFT_TRY(weft_scalar_partial(g, p, &buffers[2].handle, &arguments.rows));
    WEFT_TRY(submit(&weft_dense_gram_codelet, g, p, arguments, buffers));
    parts[count++] = p;
  }
  return weft_scalar_fold(g, WEFT_FOLD_SUM, parts, count);
}

weft_status weft_vector_transform(double a, weft_vector *x, weft_scalar *s, double b, weft_vector *y) {
  weft_dense_arguments arguments = {.a = a, .b = b};
  WEFT_TRY(prepare(__func__, x, y, s, &arguments));
  WEFT_CHECK(!weft_vectors_overlap(x, y), WEFT_ERROR_ARGUMENT, "%s needs vectors that share no columns", __func__);
  for (int p = 0; p < x->layout->part_count; p++) {
    arguments.entries = x->layout->parts[p].owned_count;
    const struct starpu_data_descr buffers[] = {{weft_vector_owned(x, p), STARPU_R},
                                                {weft_vector_owned(y, p), b == 0 && !y->viewed ? STARPU_W : STARPU_RW},
                                                {s->value.handle, STARPU_R}};
    if (arguments.entries > 0) WEFT_TRY(submit(&weft_dense_transform_codelet, s, p, arguments, buffers));
  }
  return WEFT_OK;
}
