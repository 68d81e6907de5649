/* The benchmark of vector arithmetic: y = x + y/2 and then x . y, as in a step of an iterative solver. */
#include "apps/bench/bench.h"

#include <stdio.h>

typedef struct {
  weft_layout *layout;
  weft_vector *x, *y;
  weft_scalar *product;
} vectors;

static weft_status update_and_dot(void *data) {
  const vectors *v = data;
  WEFT_TRY(weft_vector_combine(1, v->x, 0.5, v->y, v->y));
  return weft_vector_dot(v->x, v->y, v->product);
}

static weft_status time_case(const command_line *line, int entries, double budget, vectors *v) {
  WEFT_TRY(weft_layout_create_even(line->context, entries, &v->layout));
  WEFT_TRY(weft_vector_create(v->layout, 1, &v->x));
  WEFT_TRY(weft_vector_create(v->layout, 1, &v->y));
  WEFT_TRY(weft_scalar_create(line->context, 1, &v->product));
  WEFT_TRY(weft_vector_set(v->x, 0.3));
  WEFT_TRY(weft_vector_set(v->y, 0.7));
  double check = 0, seconds = 0;
  WEFT_TRY(update_and_dot(v));
  WEFT_TRY(weft_scalar_get(v->product, &check));
  WEFT_TRY(bench_time(line->context, update_and_dot, v, budget, &seconds));
  char name[64];
  snprintf(name, sizeof name, "update and dot, %d entries a rank", entries);
  return print_result(line, json_pack("{ss ss sf sf si}", "case", name, "unit", "us", "value", 1e6 * seconds, "check",
                                      check, "entries", entries));
}

static weft_status run(const command_line *line, bool quick) {
  for (int entries = 1000; entries <= 10000000; entries *= quick ? 100 : 10) {
    vectors v = {0};
    const weft_status status = time_case(line, entries, quick ? 0.5 : 2, &v);
    weft_scalar_destroy(v.product);
    weft_vector_destroy(v.y);
    weft_vector_destroy(v.x);
    weft_layout_destroy(v.layout);
    WEFT_TRY(status);
  }
  return WEFT_OK;
}

const benchmark vector_benchmark = {"vector", "an update and a dot product", run};
