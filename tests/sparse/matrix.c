/* Seeded random matrices against sums over their triplets. The values are small whole numbers, so all is exact. */
#include "lib/runtime/pool.h"
#include "tests/comm/values.h"
#include "tests/linalg/fill.h"

#include <complex.h>
#include <weft/graph.h>
#include <weft/matrix.h>

/* The whole matrix, on every rank, by rows. */
typedef struct {
  weft_pool pool;
  weft_type type, vector_type;
  int row_count, column_count, count;
  weft_global *rows, *columns;
  double complex *values;
  weft_matrix *matrix;
  bool from_csr;
  int first_row, end_row; /* of this rank, if so */
} model;

static double complex pair(double real, double imaginary) { return real + imaginary * (double complex)I; }

static void *take(model *m, int count, size_t size) {
  void *memory = weft_pool_allocate(&m->pool, (size_t)count, size);
  ck_assert_ptr_nonnull(memory);
  return memory;
}

static int draw(test_random *random, int low, int high) { return (int)test_random_integer(random, low, high); }

static double complex number(weft_type type, long seed) {
  return pair((double)(seed % 7 - 3), type_width(type) == 2 ? (double)(seed % 5 - 2) : 0);
}

static void put(weft_type type, void *array, size_t i, double complex value) {
  for (int w = 0; w < type_width(type); w++)
    real_set(type, array, i * (size_t)type_width(type) + (size_t)w, w ? cimag(value) : creal(value));
}

typedef enum { BANDED, RAGGED, FAR_APART, TINY, SHAPED, KINDS } kind;

/* Rows of three shapes take turns, and their first columns step irregularly. */
static void draw_shapes(model *m) {
  for (int row = 0; row < m->row_count; row++) {
    for (int i = 0; i < 4 + row % 3 * 19; i++) {
      m->rows[m->count] = row;
      m->columns[m->count++] = row * 7 / 5 % 150 + i * (i + 5) / 16 + i % 2;
    }
  }
}

/* Bands give consecutive slices; ragged rows short indices, sorting and spills; far columns wide indices; and
 * shapes shifted slices. */
static void draw_pattern(model *m, test_random *random, kind k, bool square) {
  m->row_count = k == TINY ? draw(random, 0, 4) : k == FAR_APART && square ? 300000 : draw(random, 500, 900);
  m->column_count = square           ? m->row_count
                    : k == TINY      ? draw(random, 0, 4)
                    : k == FAR_APART ? 400000
                                     : draw(random, 300, 1500);
  m->rows = take(m, 60000, sizeof *m->rows);
  m->columns = take(m, 60000, sizeof *m->columns);
  if (k == SHAPED) draw_shapes(m);
  for (int row = 0; k != SHAPED && row < m->row_count && m->column_count > 0; row += 1 + m->row_count / 1000) {
    const int length = k == BANDED ? 7 : k == RAGGED && row % 200 == 3 ? 4000 : draw(random, 0, 12);
    for (int i = 0; i < length; i++) {
      const int column = k == BANDED        ? row + (int[]){0, -40, -1, 1, 2, 40, 77}[i]
                         : i == 0 && square ? row
                                            : draw(random, 0, m->column_count - 1);
      if (column < 0 || column >= m->column_count || draw(random, 0, 30) == 0) continue;
      m->rows[m->count] = row;
      m->columns[m->count++] = column;
    }
  }
}

static bool gives(const model *m, int e) {
  const weft_context *context = test_context();
  return m->from_csr ? m->rows[e] >= m->first_row && m->rows[e] < m->end_row
                     : e * 7 / 3 % weft_rank_count(context) == weft_rank(context);
}

/* Draws new values, and returns those that this rank gives. */
static void *draw_values(model *m, long seed) {
  m->values = take(m, m->count, sizeof *m->values);
  void *given = take(m, m->count, sizeof *m->values);
  for (int e = 0, count = 0; e < m->count; e++) {
    m->values[e] = number(m->type, seed + e * 31L % 1009);
    if (gives(m, e)) put(m->type, given, (size_t)count++, m->values[e]);
  }
  return given;
}

/* In CSR the ranks' shares grow with the square of the rank, so that the first may have none. */
static int share_start(int count, int rank) {
  return (int)((long)count * rank * rank / weft_rank_count(test_context()) / weft_rank_count(test_context()));
}

static void create(model *m) {
  const int rank = weft_rank(test_context());
  m->first_row = share_start(m->row_count, rank);
  m->end_row = share_start(m->row_count, rank + 1);
  weft_global *rows = take(m, m->count, sizeof *rows), *columns = take(m, m->count, sizeof *columns),
              *starts = take(m, m->row_count + 1, sizeof *starts);
  int count = 0;
  for (int e = 0; e < m->count; e++) {
    if (!gives(m, e)) continue;
    rows[count] = m->rows[e];
    columns[count++] = m->columns[e];
    if (m->from_csr) starts[m->rows[e] - m->first_row + 1]++;
  }
  for (int row = 0; row < m->row_count; row++) starts[row + 1] += starts[row];
  const void *values = draw_values(m, 0);
  const weft_csr csr = {m->end_row - m->first_row,
                        share_start(m->column_count, rank + 1) - share_start(m->column_count, rank),
                        starts,
                        columns,
                        values,
                        m->type};
  const weft_triplets triplets = {m->row_count, m->column_count, count, rows, columns, values, m->type};
  TEST_OK(m->from_csr ? weft_matrix_create_csr(test_context(), &csr, &m->matrix)
                      : weft_matrix_create_triplets(test_context(), &triplets, &m->matrix));
}

/* Writes values by global index, or compares. */
static void visit(weft_vector *v, weft_access access, const double complex *values) {
  const weft_layout *layout = weft_vector_layout(v);
  const weft_type type = weft_vector_type(v);
  const int block = weft_vector_block(v), width = type_width(type);
  for (int p = 0; p < weft_layout_part_count(layout); p++) {
    const weft_layout_part *part = weft_layout_get_part(layout, p);
    void *owned = NULL;
    TEST_OK(weft_vector_acquire_any(v, p, access, &owned, NULL));
    for (size_t i = 0; i < (size_t)part->owned_count * (size_t)block; i++) {
      const double complex value = values[(size_t)(part->first * block) + i];
      if (access == WEFT_WRITE)
        put(type, owned, i, value);
      else if (pair(real_get(type, owned, i * (size_t)width), width == 2 ? real_get(type, owned, 2 * i + 1) : 0) !=
               value)
        ck_abort_msg("value %zu of part %d is %g, not %g", i, p, real_get(type, owned, i * (size_t)width),
                     creal(value));
    }
    weft_vector_release(v, p);
  }
}

static weft_vector *vector_of(model *m, weft_layout *layout, int block, long seed, double complex **values) {
  const weft_type type = m->vector_type;
  weft_vector *v = NULL;
  TEST_OK(weft_vector_create_typed(layout, block, type, &v));
  *values = take(m, (int)weft_layout_size(layout) * block, sizeof **values);
  for (long i = 0; i < weft_layout_size(layout) * block; i++) (*values)[i] = number(type, seed + i * 17 % 101);
  visit(v, WEFT_WRITE, *values);
  return v;
}

static void check_products(model *m, weft_orientation orientation, int block) {
  const weft_matrix_facts *facts = weft_matrix_get_facts(m->matrix);
  const bool as_is = orientation == WEFT_AS_IS;
  double complex *in = NULL, *out = NULL;
  weft_vector *x = vector_of(m, as_is ? facts->column_layout : facts->row_layout, block, 1, &in);
  weft_vector *y = vector_of(m, as_is ? facts->row_layout : facts->column_layout, block, 2, &out);
  const int size = (int)weft_layout_size(weft_vector_layout(y)) * block;
  double complex *product = take(m, size, sizeof *product);
  for (int e = 0; e < m->count; e++)
    for (int c = 0; c < block; c++)
      product[(as_is ? m->rows : m->columns)[e] * block + c] +=
          (orientation == WEFT_CONJUGATE_TRANSPOSED ? conj(m->values[e]) : m->values[e]) *
          in[(as_is ? m->columns : m->rows)[e] * block + c];
  TEST_OK(weft_matrix_multiply_add(m->matrix, orientation, x, y));
  for (int i = 0; i < size; i++) out[i] += product[i];
  visit(y, WEFT_READ, out);
  if (as_is && facts->row_layout == facts->column_layout) {
    TEST_OK(weft_matrix_combine(m->matrix, 2, x, -3, 0.5, y, y));
    for (int i = 0; i < size; i++) out[i] = 2 * product[i] - 3 * in[i] + 0.5 * out[i];
    visit(y, WEFT_READ, out);
  }
  weft_graph *graph = NULL;
  TEST_OK(weft_graph_begin(test_context()));
  TEST_OK(weft_matrix_multiply(m->matrix, orientation, x, y));
  TEST_OK(weft_graph_end(test_context(), &graph));
  for (int i = 0; i < 3; i++) TEST_OK(weft_graph_replay(graph));
  visit(y, WEFT_READ, product);
  weft_graph_destroy(graph);
  weft_vector_destroy(x), weft_vector_destroy(y);
}

/* Three views of one vector give x, z and y; the other columns must not change. */
static void check_views(model *m, int block) {
  double complex *values = NULL;
  weft_vector *whole = vector_of(m, weft_matrix_get_facts(m->matrix)->row_layout, 3 * block + 2, 5, &values), *views[3];
  for (int i = 0; i < 3; i++) TEST_OK(weft_vector_view(whole, 1 + i * block, block, &views[i]));
  const long stride = 3 * block + 2;
  double complex *x = values + 1, *z = x + block, *y = z + block;
  TEST_OK(weft_matrix_combine(m->matrix, 2, views[0], -1, 3, views[1], views[2]));
  TEST_OK(weft_matrix_multiply_add(m->matrix, WEFT_TRANSPOSED, views[0], views[1]));
  for (long i = 0; i < (long)m->row_count * block; i++) {
    const long at = i / block * stride + i % block;
    y[at] = 3 * z[at] - x[at];
  }
  for (int e = 0; e < m->count; e++) {
    for (int c = 0; c < block; c++) {
      y[m->rows[e] * stride + c] += 2 * m->values[e] * x[m->columns[e] * stride + c];
      z[m->columns[e] * stride + c] += m->values[e] * x[m->rows[e] * stride + c];
    }
  }
  visit(whole, WEFT_READ, values);
  for (int i = 0; i < 3; i++) weft_vector_destroy(views[i]);
  weft_vector_destroy(whole);
}

static void check_measures(model *m) {
  double *sums[2] = {take(m, m->column_count, sizeof(double)), take(m, m->row_count, sizeof(double))},
         expected[3] = {0};
  double complex *row = take(m, m->column_count, sizeof *row), *diagonal = take(m, 2 * m->row_count, sizeof *diagonal);
  int *seen_in = take(m, m->column_count, sizeof *seen_in), distinct = 0;
  for (int first = 0, end = 0; first < m->count; first = end) {
    for (; end < m->count && m->rows[end] == m->rows[first]; end++) row[m->columns[end]] += m->values[end];
    for (int e = first; e < end; e++) {
      const weft_global i = m->rows[e], j = m->columns[e];
      if (seen_in[j] == i + 1) continue;
      seen_in[j] = (int)i + 1, distinct++;
      expected[WEFT_NORM_L1] = fmax(expected[WEFT_NORM_L1], sums[0][j] += cabs(row[j]));
      expected[WEFT_NORM_LINFTY] = fmax(expected[WEFT_NORM_LINFTY], sums[1][i] += cabs(row[j]));
      expected[WEFT_NORM_FROBENIUS] = hypot(expected[WEFT_NORM_FROBENIUS], cabs(row[j]));
      if (i == j)
        diagonal[2 * i] = creal(row[j]), diagonal[2 * i + 1] = type_width(m->type) == 2 ? cimag(row[j]) : creal(row[j]);
      row[j] = 0;
    }
  }
  const weft_matrix_facts *facts = weft_matrix_get_facts(m->matrix);
  ck_assert(facts->rows == m->row_count && facts->columns == m->column_count && facts->entries == distinct);
  for (weft_norm norm = WEFT_NORM_L1; norm <= WEFT_NORM_FROBENIUS; norm++) {
    double value = -1;
    TEST_OK(weft_matrix_norm(m->matrix, norm, &value));
    ck_assert_double_le(fabs(value - expected[norm]), 1e-12 * expected[norm]);
  }
  if (facts->row_layout != facts->column_layout) return;
  weft_vector *d = filled_vector(facts->row_layout, 2, NULL);
  TEST_OK(weft_matrix_diagonal(m->matrix, d));
  visit(d, WEFT_READ, diagonal);
  weft_vector_destroy(d);
}

START_TEST(random_matrices)
{
  test_random random = {(uint64_t)_i};
  model m = {.type = (weft_type)(_i / KINDS % 4), .from_csr = draw(&random, 0, 1)};
  m.vector_type = m.type;
  draw_pattern(&m, &random, (kind)(_i % KINDS), draw(&random, 0, 1));
  create(&m);
  const int block = _i % KINDS == FAR_APART ? 2 : (int[]){3, 21, 40}[draw(&random, 0, 2)];
  check_products(&m, WEFT_AS_IS, 1);
  const double complex factor = pair(-2, type_width(m.type) - 1);
  TEST_OK(weft_matrix_scale(m.matrix, creal(factor), cimag(factor)));
  for (int e = 0; e < m.count; e++) m.values[e] *= factor;
  check_products(&m, WEFT_TRANSPOSED, 1);
  TEST_OK(weft_matrix_set_values(m.matrix, draw_values(&m, 3)));
  TEST_OK(weft_matrix_scale(m.matrix, 0.5, 0));
  for (int e = 0; e < m.count; e++) m.values[e] *= 0.5;
  check_products(&m, WEFT_AS_IS, block);
  check_products(&m, WEFT_CONJUGATE_TRANSPOSED, block);
  check_measures(&m);
  const bool square = weft_matrix_get_facts(m.matrix)->row_layout == weft_matrix_get_facts(m.matrix)->column_layout;
  if (square) check_views(&m, _i % 3 && _i % KINDS != FAR_APART ? block : 1);
  m.vector_type = is_double(m.type) ? WEFT_COMPLEX_DOUBLE : WEFT_COMPLEX_FLOAT;
  if (m.vector_type != m.type) check_products(&m, WEFT_AS_IS, _i % 2 ? block : 1);
  weft_matrix_destroy(m.matrix);
  weft_pool_free(&m.pool);
}
END_TEST

static double one_infinity(weft_global i, int c) { return i == 50 ? HUGE_VAL : 1 + c; }

/* Row 50 of this diagonal matrix is empty, so its slot is padding. */
START_TEST(padding_ignores_infinities_and_norms_do_not_overflow)
{
  weft_global indices[99];
  double values[99];
  for (int i = 0; i < 99; i++) indices[i] = i + (i >= 50), values[i] = 1e200;
  weft_matrix *matrix = NULL;
  const weft_triplets triplets = {100,    100,        weft_rank(test_context()) == 0 ? 99 : 0, indices, indices,
                                  values, WEFT_DOUBLE};
  TEST_OK(weft_matrix_create_triplets(test_context(), &triplets, &matrix));
  weft_layout *layout = weft_matrix_get_facts(matrix)->row_layout;
  weft_vector *x = filled_vector(layout, 1, one_infinity), *y = filled_vector(layout, 1, NULL);
  weft_scalar *largest = NULL;
  double value = 0;
  TEST_OK(weft_scalar_create(test_context(), 1, &largest));
  TEST_OK(weft_matrix_multiply(matrix, WEFT_AS_IS, x, y));
  TEST_OK(weft_vector_max(y, largest));
  TEST_OK(weft_scalar_get(largest, &value));
  ck_assert_double_eq(value, 1e200);
  TEST_OK(weft_matrix_norm(matrix, WEFT_NORM_FROBENIUS, &value));
  ck_assert_double_eq_tol(value / 1e200, sqrt(99), 1e-13);
  TEST_FAILS(weft_matrix_multiply(matrix, WEFT_AS_IS, x, x), WEFT_ERROR_ARGUMENT, "must differ");
  TEST_FAILS(weft_matrix_scale(matrix, 1, 1), WEFT_ERROR_ARGUMENT, "1+1i");
  weft_scalar_destroy(largest);
  weft_vector_destroy(x), weft_vector_destroy(y);
  weft_matrix_destroy(matrix);
}
END_TEST

START_TEST(bad_input_fails_on_every_rank)
{
  weft_context *context = test_context();
  const bool last = weft_rank(context) == weft_rank_count(context) - 1;
  const weft_global beyond = weft_rank_count(context);
  weft_matrix *matrix = NULL;
  weft_csr csr = {1, 1, (weft_global[]){0, 1}, (weft_global[]){last ? beyond : 0}, (double[]){1}, WEFT_DOUBLE};
  TEST_FAILS(weft_matrix_create_csr(context, &csr, &matrix), WEFT_ERROR_ARGUMENT, "has an entry in column");
  csr.row_starts = (weft_global[]){last, 1};
  TEST_FAILS(weft_matrix_create_csr(context, &csr, &matrix), WEFT_ERROR_ARGUMENT, "does not begin with 0");
  weft_triplets triplets = {3, 3, last, (weft_global[]){3}, (weft_global[]){0}, (double[]){1}, WEFT_DOUBLE};
  TEST_FAILS(weft_matrix_create_triplets(context, &triplets, &matrix), WEFT_ERROR_ARGUMENT,
             "(3, 0), outside a matrix of 3 x 3");
  triplets.type = WEFT_INT32;
  TEST_FAILS(weft_matrix_create_triplets(context, &triplets, &matrix), WEFT_ERROR_ARGUMENT, "int32");
  ck_assert_ptr_null(matrix);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("matrix");
  TCase *tests = tcase_create("matrix");
  tcase_add_loop_test(tests, random_matrices, 0, 40);
  tcase_add_test(tests, padding_ignores_infinities_and_norms_do_not_overflow);
  tcase_add_test(tests, bad_input_fails_on_every_rank);
  suite_add_tcase(suite, tests);
  return suite;
}
