/* The benchmark of sparse products y = A x and y = A' x, replayed; on a GPU several to a graph, as in a solver. The
 * check is y . y. */
#include "apps/bench/bench.h"
#include "apps/bench/matrices.h"

#include <stdio.h>

typedef struct {
  weft_matrix *matrix;
  weft_orientation orientation;
  weft_vector *x, *y;
  weft_scalar *square;
} product;

static weft_status multiply(void *data) {
  const product *p = data;
  return weft_matrix_multiply(p->matrix, p->orientation, p->x, p->y);
}

static weft_status multiply_run(void *data) {
  for (int i = 0; i < PRODUCTS_IN_A_GRAPH; i++) WEFT_TRY(multiply(data));
  return WEFT_OK;
}

static weft_status set_up(weft_context *context, matrix_recipe recipe, product *p) {
  const int64_t rows = recipe_rows(recipe), rank = weft_rank(context), ranks = weft_rank_count(context);
  recipe_csr own = recipe_rows_from(recipe, rows * rank / ranks, rows * (rank + 1) / ranks);
  const weft_status status = weft_matrix_create_csr(
      context, &(weft_csr){own.row_count, own.row_count, own.starts, own.columns, own.values, WEFT_DOUBLE}, &p->matrix);
  recipe_free(&own);
  WEFT_TRY(status);
  weft_layout *layout = weft_matrix_get_facts(p->matrix)->row_layout;
  WEFT_TRY(weft_vector_create(layout, 1, &p->x));
  WEFT_TRY(weft_vector_create(layout, 1, &p->y));
  for (int i = 0; i < weft_layout_part_count(layout); i++) {
    const weft_layout_part *part = weft_layout_get_part(layout, i);
    double *x = NULL;
    WEFT_TRY(weft_vector_acquire(p->x, i, WEFT_WRITE, &x, NULL));
    for (weft_local e = 0; e < part->owned_count; e++) x[e] = recipe_input(part->first + e);
    weft_vector_release(p->x, i);
  }
  return weft_scalar_create(context, 1, &p->square);
}

static weft_status time_case(const command_line *line, const char *kind, matrix_recipe recipe, double budget,
                             product *p) {
  WEFT_TRY(set_up(line->context, recipe, p));
  for (p->orientation = WEFT_AS_IS; p->orientation <= WEFT_TRANSPOSED; p->orientation++) {
    double seconds = 0, check = 0;
    WEFT_TRY(multiply(p));
    const int run = bench_on_gpu(line->context) ? PRODUCTS_IN_A_GRAPH : 1;
    WEFT_TRY(bench_time_replayed(line->context, run > 1 ? multiply_run : multiply, p, budget, &seconds));
    seconds /= run;
    WEFT_TRY(weft_vector_dot(p->y, p->y, p->square));
    WEFT_TRY(weft_scalar_get(p->square, &check));
    char name[96];
    snprintf(name, sizeof name, "%s, %.2g M entries%s", kind, (double)weft_matrix_get_facts(p->matrix)->entries / 1e6,
             p->orientation ? ", transposed" : "");
    WEFT_TRY(print_result(line, json_pack("{ss ss sf sf s[iii] si}", "case", name, "unit", "us", "value", 1e6 * seconds,
                                          "check", check, "recipe", recipe.kind, recipe.size, recipe.detail,
                                          "transposed", (int)p->orientation)));
  }
  return WEFT_OK;
}

static const struct {
  const char *name;
  matrix_kind kind;
  int detail;
  int sizes[3]; /* small, for a core, and for a GPU */
} kinds[] = {
    {"7-point", SEVEN_POINT, 0, {40, 110, 190}},           {"27-point", ELEMENTS, 1, {24, 70, 124}},
    {"elements of degree 2", ELEMENTS, 2, {9, 26, 45}},    {"elements of degree 4", ELEMENTS, 4, {3, 8, 15}},
    {"unstructured", UNSTRUCTURED, 14, {30, 80, 140}},     {"power law", POWER_LAW, 0, {30000, 600000, 3000000}},
    {"scattered", SCATTERED, 12, {40000, 600000, 3000000}}};

static weft_status run(const command_line *line, bool quick) {
  for (int k = 0; k < (int)(sizeof kinds / sizeof *kinds); k++) {
    for (int large = 0; large < 2; large++) {
      const matrix_recipe recipe = {(int)kinds[k].kind, kinds[k].sizes[large ? 1 + bench_on_gpu(line->context) : 0],
                                    kinds[k].detail};
      product p = {0};
      const weft_status status = time_case(line, kinds[k].name, recipe, quick ? 0.15 : 1, &p);
      weft_scalar_destroy(p.square);
      weft_vector_destroy(p.y);
      weft_vector_destroy(p.x);
      weft_matrix_destroy(p.matrix);
      WEFT_TRY(status);
    }
  }
  return WEFT_OK;
}

const benchmark spmv_benchmark = {"spmv", "products with sparse matrices of several kinds", run};
