/* Each Krylov method on sparse matrices of each type. Residuals are computed here, from the matrix's formula. */
#include "tests/comm/values.h"
#include "tests/support/test.h"

#include <complex.h>
#include <math.h>
#include <weft/graph.h>
#include <weft/matrix.h>
#include <weft/solver.h>

enum { ROWS = 403, MOST_COLUMNS = 5 };

static const int offsets[] = {0, 1, -1, 17, -17};

typedef struct {
  weft_type type;
  int block;
  double drift; /* 0 makes it Hermitian */
  double shift; /* of the diagonal; above 0 it dominates */
  weft_matrix *matrix;
  weft_operator *op;
  weft_vector *b, *x;
  double complex solution[ROWS * MOST_COLUMNS];
} problem;

/* The values are exact in floats. */
static double complex entry(const problem *p, int row, int offset) {
  const double complex unit = type_width(p->type) == 2 ? (double complex)I : 0;
  if (offset == 0) return (4.25 + p->shift + p->drift * unit) * (p->shift > 0 ? 1 + row % 3 : 1);
  return -1 + (offset > 0 ? 1 : -1) * (p->drift + 0.25 * unit);
}

/* Column 1 is zero. */
static double complex right_side(const problem *p, int row, int column) {
  return column == 1 ? 0 : (row * (column + 3) % 11 - 4 + (type_width(p->type) == 2 ? row % 5 * (double complex)I : 0));
}

static void put(weft_type type, void *array, size_t i, double complex value) {
  for (size_t w = 0, width = (size_t)type_width(type); w < width; w++)
    real_set(type, array, i * width + w, w ? cimag(value) : creal(value));
}

static void create_matrix(problem *p) {
  static weft_global rows[5 * ROWS], columns[5 * ROWS];
  static double complex values[5 * ROWS];
  for (int e = 0; e < 5 * ROWS; e++) {
    rows[e] = e / 5;
    columns[e] = (e / 5 + offsets[e % 5] + ROWS) % ROWS;
    put(p->type, values, (size_t)e, entry(p, e / 5, offsets[e % 5]));
  }
  const weft_triplets triplets = {ROWS,   ROWS,   weft_rank(test_context()) == 0 ? 5 * ROWS : 0, rows, columns,
                                  values, p->type};
  TEST_OK(weft_matrix_create_triplets(test_context(), &triplets, &p->matrix));
  TEST_OK(weft_matrix_create_operator(p->matrix, &p->op));
}

static void create(problem *p) {
  create_matrix(p);
  weft_layout *layout = weft_operator_layout(p->op);
  TEST_OK(weft_vector_create_typed(layout, p->block, p->type, &p->b));
  TEST_OK(weft_vector_create_typed(layout, p->block, p->type, &p->x));
  for (int i = 0; i < weft_layout_part_count(layout); i++) {
    const weft_layout_part *part = weft_layout_get_part(layout, i);
    void *b = NULL;
    TEST_OK(weft_vector_acquire_any(p->b, i, WEFT_WRITE, &b, NULL));
    for (int e = 0; e < part->owned_count * p->block; e++)
      put(p->type, b, (size_t)e, right_side(p, (int)part->first + e / p->block, e % p->block));
    weft_vector_release(p->b, i);
  }
}

static void destroy(problem *p) {
  weft_vector_destroy(p->x), weft_vector_destroy(p->b);
  weft_operator_destroy(p->op);
  weft_matrix_destroy(p->matrix);
}

static void gather_solution(problem *p) {
  const weft_layout *layout = weft_operator_layout(p->op);
  const int width = type_width(p->type);
  for (int e = 0; e < ROWS * p->block; e++) p->solution[e] = 0;
  for (int i = 0; i < weft_layout_part_count(layout); i++) {
    const weft_layout_part *part = weft_layout_get_part(layout, i);
    void *x = NULL;
    TEST_OK(weft_vector_acquire_any(p->x, i, WEFT_READ, &x, NULL));
    for (int e = 0; e < part->owned_count * p->block * width; e++)
      p->solution[part->first * p->block + e / width] +=
          real_get(p->type, x, (size_t)e) * (e % width ? (double complex)I : 1);
    weft_vector_release(p->x, i);
  }
  MPI_Allreduce(MPI_IN_PLACE, p->solution, 2 * ROWS * p->block, MPI_DOUBLE, MPI_SUM, weft_comm(test_context()));
}

/* Of the worst column. */
static double true_residual(problem *p) {
  gather_solution(p);
  double worst = 0;
  for (int c = 0; c < p->block; c++) {
    double residual = 0, size = 0;
    for (int row = 0; row < ROWS; row++) {
      double complex r = right_side(p, row, c);
      size = hypot(size, cabs(r));
      for (int k = 0; k < 5; k++)
        r -= entry(p, row, offsets[k]) * p->solution[(row + offsets[k] + ROWS) % ROWS * p->block + c];
      residual = hypot(residual, cabs(r));
    }
    ck_assert(isfinite(residual));
    if (residual > 0) worst = fmax(worst, residual / size);
  }
  return worst;
}

static weft_status solve(problem *p, weft_solver_options options, weft_solver_report *report) {
  weft_solver *solver = NULL;
  TEST_OK(weft_solver_create(p->op, p->block, &options, &solver));
  const weft_status status = weft_solver_solve(solver, p->b, p->x, report);
  weft_solver_destroy(solver);
  return status;
}

START_TEST(each_method_solves_each_type)
{
  const weft_method method = (weft_method)(_i % 3);
  problem p = {.type = (weft_type)(_i / 3 % 4),
               .block = _i < 12 ? 1 : 5,
               .drift = method == WEFT_METHOD_CG ? 0 : 0.5,
               .shift = 0.125};
  create(&p);
  const bool single = p.type == WEFT_FLOAT || p.type == WEFT_COMPLEX_FLOAT;
  weft_solver_report reports[2];
  for (int plain = 0; plain < 2; plain++) {
    TEST_OK(solve(
        &p,
        (weft_solver_options){.method = method, .restart = 11, .preconditioner = plain ? WEFT_PRECONDITIONER_NONE : 0},
        &reports[plain]));
    ck_assert(reports[plain].stop == WEFT_STOP_CONVERGED && reports[plain].residual <= (single ? 1e-5 : 1e-8));
    ck_assert_double_eq_tol(true_residual(&p), reports[plain].residual, single ? 5e-7 : 1e-14);
  }
  ck_assert_int_lt(reports[0].iterations, reports[1].iterations);
  destroy(&p);
}
END_TEST

/* The recurrences go on falling long after the true residual has stopped. */
START_TEST(a_drifted_recurrence_does_not_pass)
{
  problem p = {.type = _i < 3 ? WEFT_DOUBLE : WEFT_COMPLEX_FLOAT, .block = 3, .shift = 0.125};
  create(&p);
  weft_solver_options options = {.method = (weft_method)(_i % 3), .relative_tolerance = _i < 3 ? 1e-18 : 1e-10};
  weft_solver_report report;
  TEST_FAILS(solve(&p, options, &report), WEFT_ERROR_NUMERICAL, "stalled");
  ck_assert(report.stop == WEFT_STOP_STALLED && report.residual > options.relative_tolerance &&
            report.iterations < 1000);
  options.acceptable_tolerance = 1e4 * options.relative_tolerance;
  TEST_OK(solve(&p, options, &report));
  ck_assert(report.stop == WEFT_STOP_ACCEPTED && true_residual(&p) <= options.acceptable_tolerance);
  destroy(&p);
}
END_TEST

/* In exact arithmetic it needs at most ROWS iterations, which only an orthogonal basis comes near. */
START_TEST(gmres_without_restarts_solves_a_zero_diagonal)
{
  problem p = {.type = _i ? WEFT_COMPLEX_DOUBLE : WEFT_DOUBLE, .block = 1, .drift = _i ? 0 : 0.125, .shift = -4.25};
  create(&p);
  weft_solver_report report;
  TEST_FAILS(solve(&p, (weft_solver_options){0}, &report), WEFT_ERROR_NUMERICAL, "not positive definite");
  ck_assert_int_eq(report.stop, WEFT_STOP_BREAKDOWN);
  TEST_OK(solve(&p,
                (weft_solver_options){.method = WEFT_METHOD_GMRES, .restart = ROWS + 5, .relative_tolerance = 1e-11},
                &report));
  ck_assert(report.iterations <= ROWS + 5 && true_residual(&p) <= 1.1e-11);
  destroy(&p);
}
END_TEST

/* The solution's columns go to the middle of a wider vector, and come back from there as a guess. */
START_TEST(views_are_solved)
{
  problem p = {.type = WEFT_COMPLEX_DOUBLE, .block = 3, .shift = 0.125};
  create(&p);
  weft_vector *wide = NULL, *whole = p.x;
  weft_solver_report report;
  TEST_OK(weft_vector_create_typed(weft_operator_layout(p.op), 6, p.type, &wide));
  TEST_OK(weft_vector_view(wide, 2, 3, &p.x));
  TEST_OK(solve(&p, (weft_solver_options){0}, &report));
  TEST_OK(solve(&p, (weft_solver_options){.use_guess = true}, &report));
  ck_assert_int_eq(report.iterations, 0);
  TEST_OK(weft_vector_copy(p.x, whole));
  weft_vector_destroy(p.x), weft_vector_destroy(wide);
  p.x = whole;
  ck_assert_double_le(true_residual(&p), 1e-8);
  destroy(&p);
}
END_TEST

static double complex wanted(const problem *p, int row, int column) { return right_side(p, row, column) / 8; }

/* Gives some rows a penalty on the diagonal, as many codes impose Dirichlet values, and makes b = A `wanted`. */
static void penalise(problem *p, double penalty) {
  static double complex values[5 * ROWS];
  for (int e = 0; e < 5 * ROWS; e++)
    put(p->type, values, (size_t)e, entry(p, e / 5, offsets[e % 5]) + (e % 200 == 0 ? penalty : 0));
  TEST_OK(weft_matrix_set_values(p->matrix, values));
  weft_operator_changed(p->op);
  const weft_layout *layout = weft_operator_layout(p->op);
  for (int i = 0; i < weft_layout_part_count(layout); i++) {
    const weft_layout_part *part = weft_layout_get_part(layout, i);
    void *x = NULL;
    TEST_OK(weft_vector_acquire_any(p->x, i, WEFT_WRITE, &x, NULL));
    for (int e = 0; e < part->owned_count * p->block; e++)
      put(p->type, x, (size_t)e, wanted(p, (int)part->first + e / p->block, e % p->block));
    weft_vector_release(p->x, i);
  }
  TEST_OK(weft_operator_apply(p->op, p->x, p->b));
  TEST_OK(weft_vector_set(p->x, 7));
}

static void check_wanted(problem *p) {
  gather_solution(p);
  const double tolerance = p->type == WEFT_FLOAT || p->type == WEFT_COMPLEX_FLOAT ? 1e-3 : 1e-6;
  for (int e = 0; e < ROWS * p->block; e++)
    ck_assert_double_le(cabs(p->solution[e] - wanted(p, e / p->block, e % p->block)), tolerance);
}

/* The penalty's rows alone bring |b - A x| within the tolerance, after one iteration. */
START_TEST(large_rows_do_not_hide_the_others)
{
  const weft_method method = (weft_method)(_i % 3);
  problem p = {.type = (weft_type)(_i / 3), .block = 3, .drift = method == WEFT_METHOD_CG ? 0 : 0.5, .shift = 0.125};
  create(&p);
  weft_solver *solver = NULL;
  weft_solver_report report;
  TEST_OK(weft_solver_create(p.op, p.block, &(weft_solver_options){.method = method}, &solver));
  penalise(&p, p.type == WEFT_FLOAT || p.type == WEFT_COMPLEX_FLOAT ? 1e12 : 1e30);
  TEST_OK(weft_solver_solve(solver, p.b, p.x, &report));
  check_wanted(&p);
  ck_assert(report.iterations > 3 && report.iterations < 100);
  penalise(&p, 1e10);
  weft_graph *graph = NULL;
  TEST_OK(weft_graph_begin(test_context()));
  TEST_OK(weft_solver_solve(solver, p.b, p.x, NULL));
  TEST_OK(weft_graph_end(test_context(), &graph));
  TEST_OK(weft_graph_replay(graph));
  check_wanted(&p);
  weft_graph_destroy(graph);
  weft_solver_destroy(solver);
  destroy(&p);
}
END_TEST

static weft_status solve_roughly(void *solver, weft_vector *r, weft_vector *z) {
  return weft_solver_solve(solver, r, z, NULL);
}

/* A solve to 10% is no linear map. All of it is recorded, and the replay must give the same bits. */
START_TEST(a_solver_preconditions_another_in_a_graph)
{
  const weft_method method = _i % 2 ? WEFT_METHOD_GMRES : WEFT_METHOD_CG;
  problem p = {.type = _i < 2 ? WEFT_DOUBLE : WEFT_COMPLEX_DOUBLE, .block = 3, .drift = _i % 2 * 0.5, .shift = 0.125};
  create(&p);
  weft_solver *inner = NULL, *outer = NULL;
  weft_solver_options options = {.method = method};
  TEST_OK(weft_solver_create(
      p.op, p.block,
      &(weft_solver_options){.method = _i % 2 ? WEFT_METHOD_BICGSTAB : method, .relative_tolerance = 0.1}, &inner));
  TEST_OK(weft_operator_create(weft_operator_layout(p.op),
                               &(weft_operator_methods){.apply = solve_roughly, .recordable = true, .type = p.type},
                               inner, &options.approximate_inverse));
  TEST_OK(weft_solver_create(p.op, p.block, &options, &outer));
  weft_solver_report report;
  TEST_OK(weft_solver_solve(outer, p.b, p.x, &report));
  const double residual = true_residual(&p);
  ck_assert(report.iterations <= 9 && residual <= 1e-8);
  weft_graph *graph = NULL;
  TEST_OK(weft_graph_begin(test_context()));
  TEST_OK(weft_vector_set(p.x, 7));
  TEST_OK(weft_solver_solve(outer, p.b, p.x, NULL));
  TEST_OK(weft_graph_end(test_context(), &graph));
  for (int i = 0; i < 3; i++) TEST_OK(weft_graph_replay(graph));
  ck_assert(true_residual(&p) == residual);
  weft_graph_destroy(graph);
  weft_solver_destroy(outer);
  weft_operator_destroy(options.approximate_inverse);
  weft_solver_destroy(inner);
  destroy(&p);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("krylov");
  TCase *tests = tcase_create("krylov");
  tcase_add_loop_test(tests, each_method_solves_each_type, 0, 24);
  tcase_add_loop_test(tests, a_drifted_recurrence_does_not_pass, 0, 6);
  tcase_add_loop_test(tests, gmres_without_restarts_solves_a_zero_diagonal, 0, 2);
  tcase_add_loop_test(tests, a_solver_preconditions_another_in_a_graph, 0, 4);
  tcase_add_loop_test(tests, large_rows_do_not_hide_the_others, 0, 12);
  tcase_add_test(tests, views_are_solved);
  suite_add_tcase(suite, tests);
  return suite;
}
