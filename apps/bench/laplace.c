/* The benchmark of the 3D Laplace operator: CEED's BP3, with p + 2 Gauss points, and BP5, with p + 1 Lobatto points.
 * usage: weft bench laplace [SHAPE|FILE.msh [DEGREE]] */
#include "apps/bench/laplace_box.h"
#include "apps/bench/shapes.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
  const bench_shape *shape;
  int degree, cells;
  double budget;
  weft_mesh *mesh;
  weft_space *space;
  weft_vector *x, *y;
  weft_scalar *product;
  weft_operator *op;
} problem;

static weft_status apply(void *data) {
  const problem *p = data;
  return weft_operator_apply(p->op, p->x, p->y);
}

static weft_status time_operator(const command_line *line, problem *p, bool lobatto) {
  const weft_form form = {.diffusion = 1, .quadrature = lobatto ? WEFT_QUADRATURE_LOBATTO : WEFT_QUADRATURE_GAUSS_FINE};
  weft_operator_destroy(p->op);
  WEFT_TRY(weft_form_create_operator(p->space, &form, &p->op));
  double seconds = 0, energy = 0, square = 0;
  WEFT_TRY(bench_time(line->context, apply, p, p->budget, &seconds));
  WEFT_TRY(weft_vector_dot(p->x, p->y, p->product));
  WEFT_TRY(weft_scalar_get(p->product, &energy));
  WEFT_TRY(weft_vector_dot(p->y, p->y, p->product));
  WEFT_TRY(weft_scalar_get(p->product, &square));
  const double nodes = (double)weft_layout_size(weft_space_layout(p->space));
  char name[64];
  snprintf(name, sizeof name, "%s BP%d p=%d, %.1fM", p->shape->is_file ? "unstructured" : p->shape->name,
           lobatto ? 5 : 3, p->degree, nodes / 1e6);
  /* Scaled to the size of the first check, so that one tolerance suits both. */
  json_t *check = bench_on_gpu(line->context) ? json_pack("[ff]", energy, square * pow(p->cells * p->degree, 2))
                                              : json_real(energy);
  return print_result(
      line, json_pack("{ss ss sf sf so ss si si si}", "case", name, "unit", "MDoF/s", "value", nodes / seconds / 1e6,
                      "ns_a_cell", 1e9 * seconds / (double)weft_mesh_cell_count(p->mesh), "check", check, "shape",
                      p->shape->name, "degree", p->degree, "points", p->degree + (lobatto ? 1 : 2), "cells", p->cells));
}

static weft_status time_problem(const command_line *line, problem *p) {
  WEFT_TRY(bench_shape_mesh(line->context, p->shape, p->cells, &p->mesh));
  WEFT_TRY(weft_space_create(p->mesh, p->degree, &p->space));
  WEFT_TRY(weft_vector_create(weft_space_layout(p->space), 1, &p->x));
  WEFT_TRY(weft_vector_create(weft_space_layout(p->space), 1, &p->y));
  WEFT_TRY(weft_scalar_create(line->context, 1, &p->product));
  WEFT_TRY(weft_space_interpolate(p->space, laplace_field, NULL, p->x));
  WEFT_TRY(time_operator(line, p, false));
  return time_operator(line, p, true);
}

static weft_status run_problem(const command_line *line, problem p) {
  const weft_status status = time_problem(line, &p);
  weft_operator_destroy(p.op);
  weft_scalar_destroy(p.product);
  weft_vector_destroy(p.y);
  weft_vector_destroy(p.x);
  weft_space_destroy(p.space);
  weft_mesh_destroy(p.mesh);
  return status;
}

/* About 17 million nodes on a GPU and 2 million on CPUs. Unless asked for others, it runs what its peers can. */
static weft_status run(const command_line *line, bool quick) {
  const bool gpu = bench_on_gpu(line->context);
  const char *only = line->operand_count > 1 ? line->operands[1] : NULL;
  const int degree = line->operand_count > 2 ? (int)strtol(line->operands[2], NULL, 10) : quick ? 4 : 0;
  WEFT_CHECK(degree >= 0 && degree <= WEFT_MAX_DEGREE, WEFT_ERROR_ARGUMENT, "the degree is from 1 to 8, not %d",
             degree);
  const char *const names[] = {only ? only : gpu ? "affine" : "cartesian", "trilinear", "curved"};
  bench_shape chosen[3];
  for (int i = 0; i < 3; i++) WEFT_TRY(bench_shape_find(names[i], &chosen[i]));
  for (int p = degree ? degree : 2; p <= (degree ? degree : WEFT_MAX_DEGREE); p += gpu ? 1 : 2)
    for (int i = 0; i < (only ? 1 : 2 + gpu); i++)
      WEFT_TRY(run_problem(line, (problem){&chosen[i], p, 4 * (int)lround((gpu ? 64.0 : 32.0) / p), gpu ? 0.05 : 0.4}));
  return WEFT_OK;
}

const benchmark laplace_benchmark = {"laplace", "the matrix-free 3D Laplace operator", run};
