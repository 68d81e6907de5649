/* The benchmark of the 3D Laplace operator: CEED's BP3, with p + 2 Gauss points, and BP5, with p + 1 Lobatto points.
 * usage: weft bench laplace [SHAPE|FILE.msh [DEGREE]] */
#include "apps/bench/bench.h"
#include "apps/bench/laplace_box.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const char *name;
  void (*map)(double point[3], void *data);
  bool curved, hanging;
  bool is_file; /* named by `name` */
} shape;

static const shape shapes[] = {{"cartesian"},
                               {"affine", laplace_shear},
                               {"trilinear", laplace_bend},
                               {"curved", laplace_bend, true},
                               {"hanging", laplace_bend, false, true}};

typedef struct {
  const shape *shape;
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

/* A box's cells are numbered in blocks of 8^3. Leaving one in eight coarse in each direction makes a third hang. */
static bool stays_coarse(weft_local index) {
  return (index & 0111) == 0111 || (index & 0222) == 0222 || (index & 0444) == 0444;
}

static weft_status refine(weft_context *context, problem *p) {
  const weft_local count = weft_mesh_local_cell_count(p->mesh);
  weft_mark *marks = calloc((size_t)count + 1, sizeof *marks);
  for (weft_local i = 0; marks && i < count; i++)
    marks[i] = p->shape->hanging && stays_coarse(i) ? WEFT_KEEP : WEFT_REFINE;
  weft_mesh *finer = NULL;
  weft_status status = weft_agree(context, marks ? WEFT_OK : WEFT_FAIL(WEFT_ERROR_MEMORY, "out of memory"));
  if (status == WEFT_OK) status = weft_mesh_adapt(p->mesh, marks, &finer);
  free(marks);
  weft_mesh_destroy(p->mesh);
  p->mesh = finer;
  return status;
}

/* A file's mesh is refined until it is near the box in size. */
static weft_status make_mesh(weft_context *context, problem *p) {
  if (p->shape->is_file) {
    WEFT_TRY(weft_mesh_read_gmsh(context, p->shape->name, &p->mesh));
    WEFT_CHECK(weft_mesh_dimension(p->mesh) == 3, WEFT_ERROR_INPUT, "%s: the benchmark takes hexahedra",
               p->shape->name);
    while ((double)weft_mesh_cell_count(p->mesh) < pow(p->cells, 3) / 3) WEFT_TRY(refine(context, p));
    return WEFT_OK;
  }
  const int n = p->shape->hanging ? (p->cells + 15) / 16 * 8 : p->cells;
  const weft_box box = {3, {n, n, n}, {0}, {1, 1, 1}, .map = p->shape->map, .curved = p->shape->curved};
  WEFT_TRY(weft_mesh_create_box(context, &box, &p->mesh));
  return p->shape->hanging ? refine(context, p) : WEFT_OK;
}

static weft_status time_problem(const command_line *line, problem *p) {
  WEFT_TRY(make_mesh(line->context, p));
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
  shape chosen[] = {shapes[gpu], shapes[2], shapes[3]};
  if (only) chosen[0] = (shape){only, .is_file = true};
  for (size_t i = 0; only && i < sizeof shapes / sizeof *shapes; i++)
    if (strcmp(only, shapes[i].name) == 0) chosen[0] = shapes[i];
  WEFT_CHECK(!chosen[0].is_file || strchr(chosen[0].name, '.'), WEFT_ERROR_ARGUMENT,
             "the shape is cartesian, affine, trilinear, curved, hanging or a Gmsh file, not '%s'", chosen[0].name);
  for (int p = degree ? degree : 2; p <= (degree ? degree : WEFT_MAX_DEGREE); p += gpu ? 1 : 2)
    for (int i = 0; i < (only ? 1 : 2 + gpu); i++)
      WEFT_TRY(run_problem(line, (problem){&chosen[i], p, 4 * (int)lround((gpu ? 64.0 : 32.0) / p), gpu ? 0.05 : 0.4}));
  return WEFT_OK;
}

const benchmark laplace_benchmark = {"laplace", "the matrix-free 3D Laplace operator", run};
