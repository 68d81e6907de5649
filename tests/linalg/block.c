/* Complex and float vectors, views, and products with small matrices, against serial loops over small whole numbers. */
#include "tests/comm/random_layout.h"
#include "tests/comm/values.h"

#include <complex.h>
#include <math.h>
#include <weft/graph.h>
#include <weft/operator.h>

/* A vector whose columns are three views and a few more, with a copy of all its values on every rank. */
typedef struct {
  picture picture;
  weft_type type;
  int width, block; /* of a view, and of the whole */
  weft_vector *whole, *views[3];
  double complex *values;
} fixture;

static double complex *at(const fixture *f, int view, int entry, int column) {
  return &f->values[(long)entry * f->block + 1 + (long)view * f->width + column];
}

static double complex number(weft_type type, long seed) {
  return (double)(seed % 9 - 4) + (type_width(type) == 2 ? (double)(seed % 7 - 3) * (double complex)I : 0);
}

/* Writes the copy to the vector, or compares them. */
static void visit(const fixture *f, weft_access access) {
  const int width = type_width(f->type);
  for (int p = 0; p < f->picture.own_count; p++) {
    const pictured_part *part = &f->picture.parts[f->picture.own_first + p];
    void *owned = NULL;
    TEST_OK(weft_vector_acquire_any(f->whole, p, access, &owned, NULL));
    for (size_t i = 0; i < (size_t)part->owned_count * (size_t)(f->block * width); i++) {
      const double complex value = f->values[(size_t)part->first * (size_t)f->block + i / (size_t)width];
      const double expected = width == 2 && i % 2 ? cimag(value) : creal(value);
      if (access == WEFT_WRITE) real_set(f->type, owned, i, expected);
      if (!(fabs(real_get(f->type, owned, i) - expected) < 1e-12))
        ck_abort_msg("number %zu of part %d is %g, not %g", i, p, real_get(f->type, owned, i), expected);
    }
    weft_vector_release(f->whole, p);
  }
}

static fixture create(int seed, weft_type type, int width) {
  test_random random = {(uint64_t)seed};
  fixture f = {.picture = picture_create(&random, NAMED_BY_FIRST, width > 50 ? 40 : 3000),
               .type = type,
               .width = width,
               .block = 3 * width + 3};
  TEST_OK(weft_vector_create_typed(f.picture.layout, f.block, type, &f.whole));
  for (int v = 0; v < 3; v++) TEST_OK(weft_vector_view(f.whole, 1 + v * width, width, &f.views[v]));
  f.values = weft_pool_allocate(&f.picture.pool, (size_t)f.picture.size * (size_t)f.block, sizeof *f.values);
  ck_assert_ptr_nonnull(f.values);
  for (long i = 0; i < (long)f.picture.size * f.block; i++) f.values[i] = number(type, i * 31 % 1013);
  visit(&f, WEFT_WRITE);
  return f;
}

static void destroy(fixture *f) {
  visit(f, WEFT_READ);
  for (int v = 0; v < 3; v++) weft_vector_destroy(f->views[v]);
  weft_vector_destroy(f->whole);
  picture_destroy(&f->picture);
}

static double complex *numbers_of(fixture *f, weft_scalar *scalar, int count) {
  double complex *numbers = weft_pool_allocate(&f->picture.pool, (size_t)count, sizeof *numbers);
  ck_assert_ptr_nonnull(numbers);
  TEST_OK(weft_scalar_get(scalar, (double *)numbers));
  for (int i = count - 1; type_width(f->type) == 1 && i >= 0; i--) numbers[i] = ((double *)numbers)[i];
  return numbers;
}

static const int widths[] = {1, 3, 16, 131};

START_TEST(arithmetic_on_views)
{
  fixture f = create(_i, (weft_type)(_i % 4), widths[_i / 4]);
  weft_scalar *dots = NULL;
  weft_vector *wide = NULL; /* of doubles, and no view */
  TEST_OK(weft_scalar_create(test_context(), type_width(f.type) * f.width, &dots));
  TEST_OK(weft_vector_create_typed(f.picture.layout, f.width,
                                   type_width(f.type) == 2 ? WEFT_COMPLEX_DOUBLE : WEFT_DOUBLE, &wide));
  TEST_OK(weft_vector_dot(f.views[0], f.views[1], dots));
  TEST_OK(weft_vector_set(wide, 2));
  TEST_OK(weft_vector_combine(5, wide, 1, f.views[1], wide));
  TEST_OK(weft_vector_multiply(wide, f.views[0], f.views[1]));
  TEST_OK(weft_vector_divide(f.views[1], wide, wide));
  TEST_OK(weft_vector_add_scaled(-1, dots, f.views[0], f.views[2]));
  TEST_OK(weft_vector_combine(1, wide, 2, f.views[0], f.views[0]));
  const double complex *got = numbers_of(&f, dots, f.width);
  for (int c = 0; c < f.width; c++) {
    double complex dot = 0;
    for (int i = 0; i < f.picture.size; i++) dot += conj(*at(&f, 0, i, c)) * *at(&f, 1, i, c);
    ck_assert(got[c] == dot);
    for (int i = 0; i < f.picture.size; i++) {
      *at(&f, 1, i, c) = (10 + *at(&f, 1, i, c)) * *at(&f, 0, i, c);
      *at(&f, 2, i, c) -= dot * *at(&f, 0, i, c);
      *at(&f, 0, i, c) *= 3;
    }
  }
  weft_vector_destroy(wide);
  weft_scalar_destroy(dots);
  destroy(&f);
}
END_TEST

/* Between a view and a narrower one, in a graph. */
START_TEST(gram_and_transform)
{
  fixture f = create(20 + _i, _i % 2 ? WEFT_COMPLEX_DOUBLE : WEFT_DOUBLE, widths[_i / 2]);
  const int narrow = (f.width + 1) / 2;
  weft_vector *y = NULL;
  weft_scalar *g = NULL;
  TEST_OK(weft_vector_view(f.views[1], f.width - narrow, narrow, &y));
  TEST_OK(weft_scalar_create(test_context(), type_width(f.type) * f.width * narrow, &g));
  const weft_status status = weft_vector_gram(f.views[0], y, g);
  if (status == WEFT_ERROR_UNSUPPORTED) test_skip(weft_error_message());
  TEST_OK(status);
  const double complex *got = numbers_of(&f, g, f.width * narrow);
  weft_graph *graph = NULL;
  TEST_OK(weft_graph_begin(test_context()));
  TEST_OK(weft_vector_transform(2, f.views[0], g, -2, y));
  TEST_OK(weft_graph_end(test_context(), &graph));
  for (int pass = 0; pass < 3; pass++) TEST_OK(weft_graph_replay(graph));
  for (int j = 0; j < narrow; j++) {
    for (int i = 0; i < f.width; i++) {
      double complex dot = 0;
      for (int e = 0; e < f.picture.size; e++) dot += conj(*at(&f, 0, e, i)) * *at(&f, 1, e, f.width - narrow + j);
      ck_assert(got[i * narrow + j] == dot);
    }
    for (int e = 0; e < f.picture.size; e++) {
      *at(&f, 1, e, f.width - narrow + j) *= -8;
      for (int i = 0; i < f.width; i++)
        *at(&f, 1, e, f.width - narrow + j) += 6 * *at(&f, 0, e, i) * got[i * narrow + j];
    }
  }
  weft_graph_destroy(graph);
  weft_scalar_destroy(g);
  weft_vector_destroy(y);
  destroy(&f);
}
END_TEST

/* An operator that knows only whole vectors of doubles, as one on the host does. */
static weft_status scale_by_index(void *data, weft_vector *x, weft_vector *y) {
  const picture *p = data;
  for (int part = 0; part < p->own_count; part++) {
    const pictured_part *own = &p->parts[p->own_first + part];
    double *from = NULL, *to = NULL;
    WEFT_TRY(weft_vector_acquire(x, part, WEFT_READ, &from, NULL));
    WEFT_TRY(weft_vector_acquire(y, part, WEFT_WRITE, &to, NULL));
    for (int i = 0; i < own->owned_count * weft_vector_block(x); i++)
      to[i] = (own->first + i / weft_vector_block(x)) % 5 * from[i];
    weft_vector_release(x, part), weft_vector_release(y, part);
  }
  return WEFT_OK;
}

START_TEST(any_operator_takes_views_and_complex_vectors)
{
  fixture f = create(40 + _i, _i % 2 ? WEFT_COMPLEX_DOUBLE : WEFT_DOUBLE, widths[_i / 2]);
  weft_operator *op = NULL;
  TEST_OK(weft_operator_create(f.picture.layout, &(weft_operator_methods){.apply = scale_by_index}, &f.picture, &op));
  TEST_OK(weft_operator_apply(op, f.views[0], f.views[1]));
  TEST_OK(weft_operator_combine(op, 2, f.views[1], 3, -1, f.views[2], f.views[2]));
  for (int i = 0; i < f.picture.size * f.width; i++) {
    const int e = i / f.width, c = i % f.width;
    *at(&f, 1, e, c) = e % 5 * *at(&f, 0, e, c);
    *at(&f, 2, e, c) = (2 * (e % 5) + 3) * *at(&f, 1, e, c) - *at(&f, 2, e, c);
  }
  weft_operator_destroy(op);
  destroy(&f);
}
END_TEST

START_TEST(bad_arguments)
{
  fixture f = create(60, WEFT_COMPLEX_DOUBLE, 3);
  weft_vector *v = NULL, *real = NULL;
  weft_scalar *s = NULL;
  TEST_FAILS(weft_vector_view(f.views[0], 2, 2, &v), WEFT_ERROR_ARGUMENT, "not within a block of 3");
  TEST_OK(weft_vector_view(f.whole, 2, 3, &v));
  TEST_OK(weft_vector_create(f.picture.layout, 3, &real));
  TEST_OK(weft_scalar_create(test_context(), 18, &s));
  TEST_FAILS(weft_vector_copy(v, f.views[0]), WEFT_ERROR_ARGUMENT, "shares some of its columns");
  TEST_FAILS(weft_vector_copy(v, real), WEFT_ERROR_ARGUMENT, "complex and another real");
  TEST_FAILS(weft_vector_max(v, s), WEFT_ERROR_ARGUMENT, "no order");
  TEST_FAILS(weft_vector_gram(v, f.whole, s), WEFT_ERROR_ARGUMENT, "72 numbers, not 18");
  if (f.picture.own_count > 0)
    TEST_FAILS(weft_vector_acquire_any(v, 0, WEFT_READ, NULL, NULL), WEFT_ERROR_UNSUPPORTED, "not a view");
  weft_scalar_destroy(s);
  weft_vector_destroy(real), weft_vector_destroy(v);
  destroy(&f);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("block");
  TCase *tests = tcase_create("block");
  tcase_add_loop_test(tests, arithmetic_on_views, 0, 16);
  tcase_add_loop_test(tests, gram_and_transform, 0, 8);
  tcase_add_loop_test(tests, any_operator_takes_views_and_complex_vectors, 0, 4);
  tcase_add_test(tests, bad_arguments);
  suite_add_tcase(suite, tests);
  return suite;
}
