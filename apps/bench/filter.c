/* The benchmark of blocks of 200 complex vectors: Chebyshev filtering, and the products with small matrices that follow
 * it in an eigensolver. The check is a sum of squares. */
#include "apps/bench/filter.h"
#include "apps/bench/bench.h"

#include <stdio.h>

enum { MOST_RANGES = 16 };

typedef struct {
  weft_matrix *matrix;
  int range_count;
  weft_vector *blocks[2], *ranges[2][MOST_RANGES];
  weft_scalar *squares, *small;
} filter;

static weft_status submit_filter(void *data) {
  const filter *f = data;
  for (int k = 0; k < FILTER_STEPS; k++) {
    for (int r = 0; r < f->range_count; r++) {
      weft_vector *y = f->ranges[1 - k % 2][r];
      WEFT_TRY(weft_matrix_combine(f->matrix, FILTER_A, f->ranges[k % 2][r], FILTER_B, -1, y, y));
    }
  }
  return WEFT_OK;
}

static weft_status submit_gram(void *data) {
  const filter *f = data;
  return weft_vector_gram(f->blocks[0], f->blocks[1], f->small);
}

static weft_status submit_transform(void *data) {
  const filter *f = data;
  return weft_vector_transform(1, f->blocks[0], f->small, 0, f->blocks[1]);
}

static weft_status make_vectors(weft_layout *layout, filter *f) {
  for (int b = 0; b < 2; b++) {
    WEFT_TRY(weft_vector_create_typed(layout, FILTER_COLUMNS, WEFT_COMPLEX_DOUBLE, &f->blocks[b]));
    for (int r = 0, width = FILTER_COLUMNS / f->range_count; r < f->range_count; r++)
      WEFT_TRY(weft_vector_view(f->blocks[b], r * width, width, &f->ranges[b][r]));
  }
  for (int p = 0; p < weft_layout_part_count(layout); p++) {
    const weft_layout_part *part = weft_layout_get_part(layout, p);
    void *x = NULL;
    WEFT_TRY(weft_vector_acquire_any(f->blocks[0], p, WEFT_WRITE, &x, NULL));
    for (int64_t i = 0; i < 2L * FILTER_COLUMNS * part->owned_count; i++)
      ((double *)x)[i] = filter_input(2L * FILTER_COLUMNS * part->first + i);
    weft_vector_release(f->blocks[0], p);
  }
  WEFT_TRY(weft_scalar_create(weft_layout_context(layout), 2 * FILTER_COLUMNS * FILTER_COLUMNS, &f->small));
  return weft_scalar_create(weft_layout_context(layout), 2 * FILTER_COLUMNS, &f->squares);
}

/* Of the result of one call, which is in `result`. */
static weft_status measure(const command_line *line, filter *f, weft_status (*work)(void *), weft_vector *result,
                           double budget, double *seconds, double *check) {
  double squares[2 * FILTER_COLUMNS];
  WEFT_TRY(work(f));
  WEFT_TRY(weft_vector_dot(result, result, f->squares));
  WEFT_TRY(weft_scalar_get(f->squares, squares));
  *check = 0;
  for (int i = 0; i < 2 * FILTER_COLUMNS; i++) *check += squares[i];
  return bench_time_replayed(line->context, work, f, budget, seconds);
}

/* These are the BLAS's speed, and have no peer. */
static weft_status time_small_matrices(const command_line *line, filter *f, double budget) {
  const double rows = (double)weft_matrix_get_facts(f->matrix)->rows;
  for (int i = 0; i < 2; i++) {
    double seconds = 0, check = 0;
    char name[96];
    WEFT_TRY(measure(line, f, i ? submit_transform : submit_gram, f->blocks[1], budget, &seconds, &check));
    snprintf(name, sizeof name, "%s, %.0f rows", i ? "block times matrix" : "Gram matrix", rows);
    WEFT_TRY(print_result(line, json_pack("{ss ss sf sf}", "case", name, "unit", "GFLOP/s", "value",
                                          8e-9 * rows * FILTER_COLUMNS * FILTER_COLUMNS / seconds, "check", check)));
  }
  return WEFT_OK;
}

static weft_status time_case(const command_line *line, matrix_recipe recipe, bool is_complex, double budget,
                             filter *f) {
  weft_context *context = line->context;
  const int64_t rows = recipe_rows(recipe), rank = weft_rank(context), ranks = weft_rank_count(context);
  recipe_csr own = recipe_rows_from(recipe, rows * rank / ranks, rows * (rank + 1) / ranks);
  if (is_complex) filter_make_complex(&own);
  const weft_status status =
      weft_matrix_create_csr(context,
                             &(weft_csr){own.row_count, own.row_count, own.starts, own.columns, own.values,
                                         is_complex ? WEFT_COMPLEX_DOUBLE : WEFT_DOUBLE},
                             &f->matrix);
  recipe_free(&own);
  WEFT_TRY(status);
  WEFT_TRY(make_vectors(weft_matrix_get_facts(f->matrix)->row_layout, f));
  double seconds = 0, check = 0;
  WEFT_TRY(measure(line, f, submit_filter, f->blocks[0], budget, &seconds, &check));
  char name[96];
  snprintf(name, sizeof name, "%s %s, %ld rows", is_complex ? "complex" : "real",
           recipe.kind == SEVEN_POINT ? "7-point" : "27-point", (long)rows);
  WEFT_TRY(print_result(line, json_pack("{ss ss sf sf s[iii] si}", "case", name, "unit", "ms a step", "value",
                                        1e3 * seconds / FILTER_STEPS, "check", check, "recipe", recipe.kind,
                                        recipe.size, recipe.detail, "complex", (int)is_complex)));
  return is_complex && recipe.kind == SEVEN_POINT ? time_small_matrices(line, f, budget) : WEFT_OK;
}

/* Ranges of columns pay only where there are messages to hide. */
static weft_status run(const command_line *line, bool quick) {
  const int side = (bench_on_gpu(line->context) ? 64 : 24) * (quick ? 2 : 3) / 2;
  for (int i = 0; i < 4; i++) {
    filter f = {.range_count = weft_rank_count(line->context) > 1 ? 5 : 1};
    const matrix_recipe recipe = {i < 2 ? SEVEN_POINT : ELEMENTS, side - (i >= 2), 1};
    const weft_status status = time_case(line, recipe, i % 2, quick ? 0.15 : 1, &f);
    weft_scalar_destroy(f.small);
    weft_scalar_destroy(f.squares);
    for (int b = 0; b < 2; b++) {
      for (int r = 0; r < f.range_count; r++) weft_vector_destroy(f.ranges[b][r]);
      weft_vector_destroy(f.blocks[b]);
    }
    weft_matrix_destroy(f.matrix);
    WEFT_TRY(status);
  }
  return WEFT_OK;
}

const benchmark filter_benchmark = {"filter", "Chebyshev filtering of 200 complex vectors, and their Gram matrix", run};
