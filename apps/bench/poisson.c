/* The benchmark of multigrid: -Laplace u = 1 in 3D, with u = 0 on the boundary, to a residual of 1e-8.
 * usage: weft bench poisson [SHAPE|FILE.msh [DEGREE [CELLS]]]
 *
 * `value` counts making the operator and the solver, and the first solve. `solve_rate` is that of later solves. */
#include "apps/bench/shapes.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
  bench_shape shape;
  int degree, cells;
  weft_mesh *mesh;
  weft_space *space;
  weft_vector *b, *x;
  weft_scalar *energy;
  weft_operator *op, *inverse;
  weft_solver *solver;
  weft_solver_report report;
} problem;

static const weft_boundary walls = {NULL, WEFT_DIRICHLET};
static const weft_form form = {.diffusion = 1, .boundary_count = 1, .boundaries = &walls};

static void one(const double point[3], double *value, void *data) {
  (void)point, (void)data;
  *value = 1;
}

static weft_status solve(void *data) {
  problem *p = data;
  return weft_solver_solve(p->solver, p->b, p->x, &p->report);
}

static weft_status set_up(problem *p) {
  WEFT_TRY(weft_form_create_operator(p->space, &form, &p->op));
  WEFT_TRY(weft_multigrid_create(p->op, 1, &p->inverse));
  return weft_solver_create(p->op, 1, &(weft_solver_options){.approximate_inverse = p->inverse}, &p->solver);
}

static weft_status make_problem(weft_context *context, problem *p) {
  WEFT_TRY(bench_shape_mesh(context, &p->shape, p->cells, &p->mesh));
  WEFT_TRY(weft_space_create(p->mesh, p->degree, &p->space));
  WEFT_TRY(weft_vector_create(weft_space_layout(p->space), 1, &p->b));
  WEFT_TRY(weft_vector_create(weft_space_layout(p->space), 1, &p->x));
  WEFT_TRY(weft_scalar_create(context, 1, &p->energy));
  WEFT_TRY(weft_form_load(p->space, &form, one, NULL, p->b));
  return weft_wait(context);
}

static weft_status time_problem(const command_line *line, problem *p) {
  WEFT_TRY(make_problem(line->context, p));
  const double start = MPI_Wtime();
  WEFT_TRY(set_up(p));
  WEFT_TRY(weft_wait(line->context));
  const double set_up_seconds = MPI_Wtime() - start;
  WEFT_TRY(solve(p));
  WEFT_TRY(weft_wait(line->context));
  const double seconds = MPI_Wtime() - start, millions = (double)weft_layout_size(weft_space_layout(p->space)) / 1e6;
  double solve_seconds = 0, energy = 0;
  WEFT_TRY(bench_time(line->context, solve, p, 0.1, &solve_seconds));
  WEFT_TRY(weft_vector_dot(p->b, p->x, p->energy));
  WEFT_TRY(weft_scalar_get(p->energy, &energy));
  char name[64];
  snprintf(name, sizeof name, "%s p=%d, %.2fM", p->shape.is_file ? "unstructured" : p->shape.name, p->degree, millions);
  return print_result(line,
                      json_pack("{ss ss sf sf sf sf si sf ss si si sf}", "case", name, "unit", "MDoF/s", "value",
                                millions / seconds, "solve_rate", millions / solve_seconds, "set_up_s", set_up_seconds,
                                "solve_s", solve_seconds, "iterations", p->report.iterations, "check", energy, "shape",
                                p->shape.name, "degree", p->degree, "cells", p->cells, "millions", millions));
}

static weft_status run_problem(const command_line *line, const char *shape, int degree, int cells) {
  problem p = {.degree = degree, .cells = cells};
  weft_status status = bench_shape_find(shape, &p.shape);
  if (status == WEFT_OK) status = time_problem(line, &p);
  weft_solver_destroy(p.solver);
  weft_operator_destroy(p.inverse);
  weft_operator_destroy(p.op);
  weft_scalar_destroy(p.energy);
  weft_vector_destroy(p.x);
  weft_vector_destroy(p.b);
  weft_space_destroy(p.space);
  weft_mesh_destroy(p.mesh);
  return status;
}

/* 50 million nodes on a GPU. On CPUs, what a peer can assemble. */
static weft_status run(const command_line *line, bool quick) {
  const int degree = line->operand_count > 2 ? (int)strtol(line->operands[2], NULL, 10) : 4;
  WEFT_CHECK(degree >= 1 && degree <= WEFT_MAX_DEGREE, WEFT_ERROR_ARGUMENT, "the degree is from 1 to 8, not %d",
             degree);
  const int across = bench_on_gpu(line->context) ? (quick ? 128 : 368) : quick ? 32 : 64;
  const int cells = line->operand_count > 3 ? (int)strtol(line->operands[3], NULL, 10) : across / degree;
  if (line->operand_count > 1) return run_problem(line, line->operands[1], degree, cells);
  WEFT_TRY(run_problem(line, "cartesian", degree, cells));
  return run_problem(line, "trilinear", degree, cells);
}

const benchmark poisson_benchmark = {"poisson", "a 3D Poisson solve with multigrid", run};
