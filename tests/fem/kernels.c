/* Every cell kernel against the slow reference, with ghosts, many columns and several part counts. */
#include "tests/fem/slow.h"
#include "tests/fem/support.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void assert_near(int count, int block, const double *found, const double *expected, int expected_block,
                        double tolerance, const char *what) {
  double largest = 0, error = 0;
  for (int i = 0; i < count * block; i++) {
    const double value = expected[expected_block == 1 ? i / block : i];
    largest = fmax(largest, fabs(value));
    if (!(fabs(found[i] - value) <= error)) error = isnan(found[i]) ? INFINITY : fabs(found[i] - value);
  }
  ck_assert_msg(largest > 0 && error <= tolerance * largest, "%s is off by %g of %g", what, error, largest);
}

static void compare(weft_context *context, const weft_box *box, int degree, weft_quadrature quadrature, int block) {
  fixture f = fixture_on_box(context, box, degree);
  const weft_form form = {30, 0.7, quadrature};
  const int count = (int)weft_layout_size(weft_space_layout(f.space));
  weft_vector *v[4] = {make_field(f.space, box->dimension, NULL, NULL), make_noise(f.space, block, 1),
                       make_noise(f.space, block, 2), make_noise(f.space, block, 3)};
  weft_operator *op = NULL;
  TEST_OK(weft_space_get_nodes(f.space, v[0]));
  TEST_OK(weft_form_create_operator(f.space, &form, &op));
  TEST_OK(weft_operator_apply(op, v[1], v[2]));
  TEST_OK(weft_operator_diagonal(op, v[3]));
  double *all[4], *y = calloc((size_t)count * (block + 1), sizeof *y);
  for (int i = 0; i < 4; i++) all[i] = gather_all(v[i]);
  if (weft_rank(context) == 0) {
    slow_apply(box, degree, &form, count, all[0], block, all[1], y, y + (size_t)count * block);
    assert_near(count, block, all[2], y, block, 1e-12, "the product");
    assert_near(count, block, all[3], y + (size_t)count * block, 1, 1e-12, "the diagonal");
  }
  free(y);
  weft_operator_destroy(op);
  for (int i = 0; i < 4; i++) {
    free(all[i]);
    weft_vector_destroy(v[i]);
  }
  fixture_destroy(&f);
}

/* Cartesian, affine, multilinear or curved. */
static weft_box box_of_kind(int *dimension, int kind, int x, int y, int z) {
  static void (*const maps[])(double *, void *) = {NULL, shear, bend, bend};
  return (weft_box){*dimension, {x, y, z}, {0.1, -0.1, 0.2}, {0.9, 0.6, 0.7}, .map = maps[kind], dimension, kind == 3};
}

START_TEST(each_kernel)
{
  int dimension = 2 + _i / 8;
  const int degree = 1 + _i % 8, few = dimension == 3 && degree > 4;
  for (int kind = 0; kind < 4; kind++)
    for (weft_quadrature quadrature = 0; quadrature <= WEFT_QUADRATURE_LOBATTO; quadrature++) {
      const weft_box box = box_of_kind(&dimension, kind, few ? 2 : 3, few ? 1 : 2, few ? 1 : 2);
      compare(test_context(), &box, degree, quadrature, 1);
    }
}
END_TEST

START_TEST(many_columns)
{
  static const int blocks[] = {2, 3, 8, 9, 11, 21, 54};
  for (int dimension = 2; dimension <= 3; dimension++)
    for (int kind = 0; kind < 4; kind += 2) {
      const weft_box box = box_of_kind(&dimension, kind, 5, 3, 2);
      compare(test_context(), &box, 1 + (_i + kind) % 3, (_i + dimension) % 3, blocks[_i]);
    }
}
END_TEST

/* Bends one end only, so that a part has cells of several kinds. */
static void bend_one_end(double point[3], void *dimension) {
  (void)dimension;
  if (point[0] < 0.35) point[1] *= 1 + point[2] * (0.35 - point[0]);
}

/* Enough cells for whole groups, and for interior ones in tasks of their own; or too few for every part. */
START_TEST(parts_and_phases)
{
  weft_context *context = NULL;
  int two = 2, three = 3;
  TEST_OK(weft_init(MPI_COMM_WORLD, &(weft_options){.parts = 1 + _i + weft_rank(test_context()) % 2}, &context));
  weft_box boxes[] = {box_of_kind(&two, 0, 24, 20, 1), box_of_kind(&three, 2, 8, 6, 4), box_of_kind(&two, 2, 1, 2, 1),
                      unit_box(3, 2)};
  boxes[1].map = bend_one_end;
  boxes[3].periodic[0] = boxes[3].periodic[2] = true;
  compare(context, &boxes[0], 2, WEFT_QUADRATURE_LOBATTO, 54);
  compare(context, &boxes[0], 3, WEFT_QUADRATURE_GAUSS, 1);
  compare(context, &boxes[1], 2, WEFT_QUADRATURE_GAUSS_FINE, 1);
  compare(context, &boxes[2], 1, WEFT_QUADRATURE_GAUSS, 3);
  compare(context, &boxes[3], 3, WEFT_QUADRATURE_GAUSS, 1);
  TEST_OK(weft_finalize(context));
}
END_TEST

/* Large enough that a GPU's part is split too. */
START_TEST(symmetric_and_repeatable)
{
  int three = 3;
  const weft_box box = box_of_kind(&three, 2, 16, 16, 8);
  const weft_form form = {1, 1};
  fixture f = fixture_on_box(test_context(), &box, 4);
  weft_vector *u = make_noise(f.space, 32, 1), *v = make_noise(f.space, 32, 2);
  weft_vector *au = apply_form(f.space, &form, u), *av = apply_form(f.space, &form, v),
              *again = apply_form(f.space, &form, u);
  ck_assert_double_eq_tol(dot(v, au), dot(u, av), 1e-14 * dot(u, au));
  TEST_OK(weft_vector_combine(1, au, -1, again, again));
  ck_assert_double_eq(dot(again, again), 0);
  for (weft_vector **each = (weft_vector *[]){u, v, au, av, again, NULL}; *each; each++) weft_vector_destroy(*each);
  fixture_destroy(&f);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("kernels");
  TCase *each = tcase_create("each"), *mixed = tcase_create("mixed");
  int ranks = 1;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  tcase_add_loop_test(each, each_kernel, 0,
                      ranks == 1 ? 16 : 11); /* the slow reference would keep the others waiting */
  tcase_add_loop_test(mixed, many_columns, 0, 7);
  tcase_add_loop_test(mixed, parts_and_phases, 0, 3);
  tcase_add_test(mixed, symmetric_and_repeatable);
  suite_add_tcase(suite, each);
  suite_add_tcase(suite, mixed);
  return suite;
}
