/* The survey's rows for sparse matrices, their files, and solvers. */
#include "apps/bench/survey/survey.h"

#include "apps/bench/matrices.h"

/* A value and its column, and what the caller gives for them. */
enum { STORED = 12, GIVEN = 16 };

static void change_and_measure(survey *s, weft_matrix *a, const double *values) {
  const double n = s->items;
  SURVEY_ROW(s, ON_HOST, "matrix_set_values", 16 * n, weft_matrix_set_values(a, values));
  SURVEY_ROW(s, AS_TASKS, "matrix_norm, L1", STORED * n, weft_matrix_norm(a, WEFT_NORM_L1, &s->check));
  SURVEY_ROW(s, AS_TASKS, "matrix_norm, Frobenius", 8 * n, weft_matrix_norm(a, WEFT_NORM_FROBENIUS, &s->check));
  SURVEY_ROW(s, AS_TASKS, "matrix_scale", 16 * n, weft_matrix_scale(a, -1, 0));
}

void survey_matrices(survey *s) {
  const matrix_recipe recipe = {POWER_LAW, (int[]){101, 30011, 300109}[s->size]};
  const long rank = weft_rank(s->context), first = recipe.size * rank / weft_rank_count(s->context);
  recipe_csr own = recipe_rows_from(recipe, first, first + survey_share(s, recipe.size));
  const long count = own.values && own.starts ? own.starts[own.row_count] : 0;
  weft_global *rows = survey_allocate(s, (size_t)count, sizeof *rows);
  for (long i = 0; rows && count > 0 && i < own.row_count; i++)
    for (long e = own.starts[i]; e < own.starts[i + 1]; e++) rows[e] = first + i;
  s->items = (double)count;
  s->noun = "entries, by a power law";
  MPI_Allreduce(MPI_IN_PLACE, &s->items, 1, MPI_DOUBLE, MPI_SUM, weft_comm(s->context));
  const weft_csr csr = {own.row_count, own.row_count, own.starts, own.columns, own.values};
  const weft_triplets transposed = {recipe.size, recipe.size, count, own.columns, rows, own.values};
  weft_matrix *a = NULL, *b = NULL;
  SURVEY_ROW(s, SET_UP, "matrix_create_csr", (GIVEN + STORED) * s->items, weft_matrix_create_csr(s->context, &csr, &a));
  SURVEY_ROW(s, SET_UP, "matrix_create_triplets", (GIVEN + 8 + STORED) * s->items,
             weft_matrix_create_triplets(s->context, &transposed, &b));
  change_and_measure(s, a, own.values);
  weft_matrix_destroy(b);
  weft_matrix_destroy(a);
  free(rows);
  recipe_free(&own);
}

typedef struct {
  weft_matrix *matrix;
  weft_operator *op;
  weft_vector *x, *y;
  double vector_bytes, product_bytes;
} system_of_equations;

static void products(survey *s, const system_of_equations *e) {
  const double n = e->product_bytes, v = e->vector_bytes;
  weft_matrix *a = e->matrix;
  weft_vector *x = NULL, *y = NULL;
  SURVEY_PREPARE(s, weft_vector_create(weft_vector_layout(e->x), 3, &x));
  SURVEY_PREPARE(s, weft_vector_create(weft_vector_layout(e->x), 3, &y));
  SURVEY_PREPARE(s, survey_fill(x));
  s->result = y;
  SURVEY_ROW(s, AS_TASKS, "matrix_multiply, 3 columns", n + 4 * v, weft_matrix_multiply(a, WEFT_AS_IS, x, y));
  s->result = e->y;
  SURVEY_ROW(s, AS_TASKS, "matrix_multiply", n, weft_matrix_multiply(a, WEFT_AS_IS, e->x, e->y));
  SURVEY_ROW(s, SET_UP, "the first transposed product", 3 * n, weft_matrix_multiply(a, WEFT_TRANSPOSED, e->x, e->y));
  SURVEY_ROW(s, AS_TASKS, "matrix_multiply_add, transposed", n + v,
             weft_matrix_multiply_add(a, WEFT_TRANSPOSED, e->x, e->y));
  SURVEY_ROW(s, AS_TASKS, "matrix_combine", n + v, weft_matrix_combine(a, 2, e->x, 3, -1, e->y, e->y));
  SURVEY_ROW(s, AS_TASKS, "matrix_diagonal", 2 * v, weft_matrix_diagonal(a, e->y));
  weft_vector_destroy(y);
  weft_vector_destroy(x);
}

static void solves(survey *s, const system_of_equations *e) {
  static const struct {
    const char *create, *solve;
    weft_method method;
    int products, vectors; /* that an iteration moves, beside those of its products */
  } methods[] = {{"solver_create, CG", "solver_solve, CG", WEFT_METHOD_CG, 1, 10},
                 {"solver_create, GMRES", "solver_solve, GMRES", WEFT_METHOD_GMRES, 1, 30},
                 {"solver_create, BiCGStab", "solver_solve, BiCGStab", WEFT_METHOD_BICGSTAB, 2, 20}};
  for (int i = 0; i < 3; i++) {
    const double iteration = methods[i].products * e->product_bytes + methods[i].vectors * e->vector_bytes;
    weft_solver *solver = NULL;
    weft_solver_report report = {0};
    SURVEY_ROW(s, SET_UP, methods[i].create, methods[i].vectors * e->vector_bytes,
               weft_solver_create(e->op, 1, &(weft_solver_options){.method = methods[i].method}, &solver));
    SURVEY_ROW(s, AS_TASKS, methods[i].solve, report.iterations * iteration,
               weft_solver_solve(solver, e->x, e->y, &report));
    weft_solver_destroy(solver);
  }
}

static weft_status write_vector(survey *s, weft_vector *v) {
  const bool writes = weft_rank(s->context) == 0;
  FILE *file = writes ? fopen(survey_path(s, "written", "mtx"), "w") : NULL;
  weft_status status =
      weft_agree(s->context, file || !writes ? WEFT_OK : WEFT_FAIL(WEFT_ERROR_OUTPUT, "cannot write %s", s->path));
  if (status == WEFT_OK) status = weft_market_write_vector(v, file);
  if (file) fclose(file);
  return status;
}

static weft_status read_matrix(survey *s, system_of_equations *e) {
  WEFT_TRY(weft_market_read_matrix(s->context, survey_path(s, "matrix", "mtx"), WEFT_DOUBLE, &e->matrix));
  const weft_matrix_facts *facts = weft_matrix_get_facts(e->matrix);
  s->items = s->check = (double)facts->entries;
  e->vector_bytes = (double)facts->rows * sizeof(double);
  e->product_bytes = STORED * s->items + 2 * e->vector_bytes;
  return WEFT_OK;
}

void survey_solvers(survey *s) {
  system_of_equations e = {0};
  weft_vector *read = NULL;
  s->noun = "entries of an irregular graph's matrix";
  SURVEY_ROW(s, SET_UP, "market_read_matrix", survey_file_bytes(s) + e.product_bytes, read_matrix(s, &e));
  if (s->status == WEFT_OK) {
    weft_layout *layout = weft_matrix_get_facts(e.matrix)->row_layout;
    SURVEY_PREPARE(s, weft_vector_create(layout, 1, &e.x));
    SURVEY_PREPARE(s, weft_vector_create(layout, 1, &e.y));
    SURVEY_PREPARE(s, survey_fill(e.x));
    SURVEY_PREPARE(s, weft_matrix_create_operator(e.matrix, &e.op));
    SURVEY_ROW(s, SET_UP, "market_write_vector", 4 * e.vector_bytes, write_vector(s, e.x));
    SURVEY_ROW(s, SET_UP, "market_read_vector", 4 * e.vector_bytes,
               weft_market_read_vector(layout, survey_path(s, "written", "mtx"), WEFT_DOUBLE, &read));
    products(s, &e);
    solves(s, &e);
  }
  weft_operator_destroy(e.op);
  weft_vector_destroy(read);
  weft_vector_destroy(e.y);
  weft_vector_destroy(e.x);
  weft_matrix_destroy(e.matrix);
}
