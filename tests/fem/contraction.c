/* The variants of the 1D contraction against a plain product. */
#include "tests/support/test.h"

#define WEFT_SCALAR
#include "codelets/element/contract.h"

static void check_variant(weft_contraction c, const double *plain, const double *prepared, bool in_place,
                          test_random *random) {
  const int inputs = c.transposed ? c.rows : c.columns, outputs = c.transposed ? c.columns : c.rows,
            stride = in_place ? 2 : 3;
  double in[3 * WEFT_MAX_LINE], apart[3 * WEFT_MAX_LINE], expected[3 * WEFT_MAX_LINE], *out = in_place ? in : apart;
  for (int k = 0; k < 3 * WEFT_MAX_LINE; k++) {
    in[k] = test_random_real(random, -1, 1);
    apart[k] = test_random_real(random, -1, 1);
    expected[k] = c.add || k % stride != 0 || k / stride >= outputs ? out[k] : 0;
  }
  for (int o = 0; o < outputs; o++)
    for (int k = 0; k < inputs; k++)
      expected[o * stride] += plain[c.transposed ? k * c.columns + o : o * c.columns + k] * in[2 * k];
  weft_contract(c, prepared, in, 2, out, stride);
  for (int k = 0; k < 3 * WEFT_MAX_LINE; k++) ck_assert_double_eq_tol(out[k], expected[k], 1e-14);
}

START_TEST(variants_agree)
{
  test_random random = {_i};
  const int rows = 2 + _i / 10, columns = 2 + _i % 10, size = rows * columns;
  for (int parity = -1; parity <= 1; parity++) { /* 0: no symmetry */
    double plain[WEFT_MAX_LINE * WEFT_MAX_LINE] = {0}, prepared[WEFT_MAX_LINE * WEFT_MAX_LINE];
    for (int k = 0; k < size; k++)
      plain[k] =
          parity && 2 * k >= size - (parity < 0) ? parity * plain[size - 1 - k] : test_random_real(&random, -1, 1);
    const weft_contraction fastest = weft_contraction_prepare(rows, columns, plain, prepared);
    ck_assert_int_eq(fastest.variant, parity ? WEFT_EVEN_ODD : WEFT_GENERAL);
    for (weft_variant variant = fastest.variant; variant <= WEFT_GENERAL; variant++)
      for (int mode = 0; mode < 8; mode++) {
        const weft_contraction c = {rows, columns, fastest.parity, variant, mode & 1, mode & 2};
        check_variant(c, plain, variant == fastest.variant ? prepared : plain, mode & 4, &random);
      }
  }
}
END_TEST

Suite *test_suite(void) {
  test_without_context();
  Suite *suite = suite_create("contraction");
  TCase *all = tcase_create("all");
  tcase_add_loop_test(all, variants_agree, 0, 100);
  suite_add_tcase(suite, all);
  return suite;
}
