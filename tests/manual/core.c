/* The manual's code on vectors, tasks, ghosts, matrices and cell problems. */
#include "tests/linalg/fill.h"
#include "tests/manual/manual.h"

#include <weft/task.h>

extern const weft_kernel decay_cpu;

/* Two entries, and a ghost of the second. */
static weft_layout *make_layout(void) {
  weft_layout *layout = NULL;
  TEST_OK(weft_layout_create(context, 1, &(weft_layout_part){0, 2, 1, (const weft_global[]){1}}, &layout));
  return layout;
}

static double unit(weft_global index, int column) { return (double)(index + column == 1); }
static double ones(weft_global index, int column) { return (void)index, (void)column, 1; }
static double not_unit(weft_global index, int column) { return 1 - unit(index, column); }

static weft_status project(weft_vector *x, weft_vector *y, weft_scalar *product, double *values) {
  WEFT_TRY(weft_vector_dot(x, y, product));
  WEFT_TRY(weft_vector_add_scaled(-1, product, x, y)); /* y -= (x . y) x, column by column */
  WEFT_TRY(weft_scalar_get(product, values));          /* the only call here that waits */
  return WEFT_OK;
}

static void copy_ghost(void *buffers[], void *arguments) {
  (void)arguments;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): StarPU's type
  double *r = (double *)STARPU_VECTOR_GET_PTR(buffers[2]), *ghosts = (double *)STARPU_VECTOR_GET_PTR(buffers[1]);
  r[0] = r[1] = ghosts[0];
}

static weft_status map(weft_vector *u, weft_vector *r) {
  static struct starpu_codelet residual = {.cpu_funcs = {copy_ghost}, .nbuffers = STARPU_VARIABLE_NBUFFERS};
  const weft_map_vector vectors[] = {{u, WEFT_READ, WEFT_GHOSTS_UPDATED}, {r, WEFT_WRITE, WEFT_GHOSTS_UNUSED}};
  WEFT_TRY(weft_vector_map(&(weft_map){.codelet = &residual, .vector_count = 2, .vectors = vectors}));
  return WEFT_OK;
}

static weft_status identity(void *data, weft_vector *x, weft_vector *y) { return (void)data, weft_vector_copy(x, y); }

static weft_status replay(weft_operator *laplace, weft_scalar *dt, weft_vector *u, weft_vector *r, int steps) {
  weft_graph *step = NULL;
  WEFT_TRY(weft_graph_begin(context));
  WEFT_TRY(weft_operator_apply(laplace, u, r));
  WEFT_TRY(weft_vector_add_scaled(-1, dt, r, u)); /* dt is a weft_scalar */
  WEFT_TRY(weft_graph_end(context, &step));
  for (int i = 0; i < steps; i++) WEFT_TRY(weft_graph_replay(step));
  weft_graph_destroy(step);
  return WEFT_OK;
}

static double eighth(weft_global index, int column) { return unit(index, column) / 8; }

START_TEST(vectors_and_tasks)
{
  weft_layout *layout = make_layout();
  weft_vector *x = filled_vector(layout, 1, unit), *y = filled_vector(layout, 1, ones);
  weft_scalar *number = NULL;
  weft_operator *op = NULL;
  double value = 0;
  TEST_OK(weft_scalar_create(context, 1, &number));
  TEST_OK(project(x, y, number, &value));
  ck_assert(value == 1 && distance_from(y, not_unit) == 0);
  TEST_OK(map(x, y));
  ck_assert(distance_from(y, ones) == 0);
  TEST_OK(weft_operator_create(layout, &(weft_operator_methods){.apply = identity}, NULL, &op));
  TEST_OK(weft_scalar_set(number, &(double){0.5}));
  TEST_OK(replay(op, number, x, y, 3));
  ck_assert(distance_from(x, eighth) == 0);
  weft_operator_destroy(op);
  weft_scalar_destroy(number);
  weft_vector_destroy(y);
  weft_vector_destroy(x);
  weft_layout_destroy(layout);
}
END_TEST

static weft_vector *v;

static void launch_kernels(double *state, void *stream) { (void)stream, state[0] = state[14]; }

static weft_status exchange(weft_layout *layout, double *state, void *stream) {
  WEFT_TRY(weft_vector_wrap(layout, 5, WEFT_DOUBLE, &(weft_array){.values = state}, &v));
  WEFT_TRY(weft_halo_update(v));
  WEFT_TRY(weft_vector_acquire(v, 0, WEFT_READ_WRITE, NULL, NULL)); /* `state` is the application's again */
  launch_kernels(state, stream);
  WEFT_TRY(weft_vector_release_after(v, 0, stream)); /* Weft's next task waits for the stream; the host does not */
  return WEFT_OK;
}

/* The last call is for a GPU's memory, on which tests/comm/halo.c makes it. */
START_TEST(own_arrays)
{
  weft_layout *layout = make_layout();
  double state[15] = {[9] = 7};
  TEST_FAILS(exchange(layout, state, NULL), WEFT_ERROR_ARGUMENT, "only memory on a GPU");
  ck_assert(state[0] == 7);
  weft_vector_destroy(v);
  weft_layout_destroy(layout);
}
END_TEST

static double product(weft_global index, int column) { return (void)column, index == 0 ? 210 : 300; }

static weft_status multiply(void) {
  weft_matrix *a;
  weft_vector *x, *y;
  WEFT_TRY(weft_market_read_matrix(context, "a.mtx", WEFT_DOUBLE, &a));
  const weft_matrix_facts *facts = weft_matrix_get_facts(a);
  WEFT_TRY(weft_market_read_vector(facts->column_layout, "x.mtx", WEFT_DOUBLE, &x));
  WEFT_TRY(weft_vector_create(facts->row_layout, weft_vector_block(x), &y));
  WEFT_TRY(weft_matrix_multiply(a, WEFT_AS_IS, x, y));
  WEFT_TRY(weft_market_write_vector(y, stdout));
  ck_assert(distance_from(y, product) == 0);
  weft_vector_destroy(y);
  weft_vector_destroy(x);
  weft_matrix_destroy(a);
  return WEFT_OK;
}

START_TEST(matrices)
{
  save("a.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 3\n1 1 1\n1 2 2\n2 2 3\n");
  save("x.mtx", "%%MatrixMarket matrix array real general\n2 1\n10\n100\n");
  TEST_OK(multiply());
}
END_TEST

/* y' = -exp(y) from y = 1, for one unit of time. */
static double decayed(weft_global index, int column) { return (void)index, column < 8 ? -log(exp(-1) + 1) : 1; }

START_TEST(cell_problem)
{
  weft_layout *layout = make_layout();
  weft_vector *states = filled_vector(layout, 9, ones);
  weft_problem *problem = NULL;
  TEST_OK(weft_problem_create(layout, &(weft_problem_options){.cpu = &decay_cpu}, &problem));
  TEST_OK(weft_problem_advance(problem, &(weft_cell_step){.dt = 0.5}, states));
  TEST_OK(weft_problem_balance(problem));
  TEST_OK(weft_problem_advance(problem, &(weft_cell_step){.dt = 0.5}, states));
  ck_assert_double_lt(distance_from(states, decayed), 1e-6);
  weft_problem_destroy(problem);
  weft_vector_destroy(states);
  weft_layout_destroy(layout);
}
END_TEST

Suite *test_suite(void) {
  return manual_suite((const TTest *[]){vectors_and_tasks, own_arrays, matrices, cell_problem, NULL});
}
