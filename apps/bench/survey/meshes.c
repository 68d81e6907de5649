/* The survey's rows for meshes, spaces, forms and the files of fields, on unstructured hexahedra. */
#include "apps/bench/survey/survey.h"

#include <math.h>
#include <stdlib.h>

enum { DEGREE = 3, BLOCK = 3, CELL_BYTES = 8 * 3 * 8 /* its vertices */ };

typedef struct {
  weft_mesh *mesh;
  weft_space *space;
  weft_vector *u, *v;
  double bytes, index_bytes; /* of one vector, and of the cells' lists of nodes */
} fields;

static void wave(const double point[3], double *values, void *block) {
  for (int i = 0; i < *(const int *)block; i++) values[i] = 1 + point[i] * (point[0] - point[1] * point[2]);
}

static void vary_diffusion(const double point[3], double *values, void *data) {
  (void)data;
  values[1] *= 1 + point[0] * point[1];
}

static weft_status read_mesh(survey *s, weft_mesh **mesh) {
  WEFT_TRY(weft_mesh_read_gmsh(s->context, survey_path(s, "mesh", "msh"), mesh));
  s->items = s->check = (double)weft_mesh_cell_count(*mesh);
  s->noun = "unstructured cells of degree 3";
  return WEFT_OK;
}

static weft_status make_vectors(fields *f, int block) {
  weft_layout *layout = weft_space_layout(f->space);
  f->bytes = (double)weft_layout_size(layout) * block * sizeof(double);
  f->index_bytes = (double)weft_mesh_cell_count(f->mesh) * pow(DEGREE + 1, 3) * sizeof(weft_local);
  WEFT_TRY(weft_vector_create(layout, block, &f->u));
  return weft_vector_create(layout, block, &f->v);
}

static void destroy_fields(const fields *f) {
  weft_vector_destroy(f->v);
  weft_vector_destroy(f->u);
  weft_space_destroy(f->space);
  weft_mesh_destroy(f->mesh);
}

/* Refines a thin shell, as around a front, and weighs one side more. */
static weft_status mark_cells(const weft_mesh *mesh, weft_mark *marks, int *weights) {
  for (weft_local i = 0; marks && i < weft_mesh_local_cell_count(mesh); i++) {
    weft_mesh_cell cell;
    WEFT_TRY(weft_mesh_get_cell(mesh, i, &cell));
    marks[i] = fabs(hypot(cell.centre[0], hypot(cell.centre[1], cell.centre[2])) - 0.6) < 0.03;
    if (weights) weights[i] = 1 + (cell.centre[0] > 0.5);
  }
  return WEFT_OK;
}

/* Now levels may differ by two, which must be evened out. */
static void adapt_again(survey *s, const weft_mesh *mesh) {
  const size_t count = (size_t)weft_mesh_local_cell_count(mesh);
  weft_mark *marks = survey_allocate(s, count, sizeof *marks);
  weft_mesh *finer = NULL;
  SURVEY_PREPARE(s, mark_cells(mesh, marks, NULL));
  SURVEY_ROW(s, SET_UP, "mesh_adapt, a second level", CELL_BYTES * s->items, weft_mesh_adapt(mesh, marks, &finer));
  weft_mesh_destroy(finer);
  free(marks);
}

static void adaptation(survey *s, const fields *f) {
  const size_t count = (size_t)weft_mesh_local_cell_count(f->mesh);
  weft_mark *marks = survey_allocate(s, count, sizeof *marks);
  int *weights = survey_allocate(s, count, sizeof *weights);
  const double n = CELL_BYTES * s->items;
  weft_mesh *moved = NULL;
  fields finer = {0};
  SURVEY_ROW(s, ON_HOST, "mesh_get_cell, each", n, mark_cells(f->mesh, marks, weights));
  SURVEY_ROW(s, SET_UP, "mesh_repartition", n, weft_mesh_repartition(f->mesh, weights, &moved));
  SURVEY_ROW(s, SET_UP, "mesh_adapt", n, weft_mesh_adapt(f->mesh, marks, &finer.mesh));
  SURVEY_ROW(s, SET_UP, "space_create, adapted", n + f->index_bytes,
             weft_space_create(finer.mesh, DEGREE, &finer.space));
  SURVEY_PREPARE(s, make_vectors(&finer, BLOCK));
  s->result = finer.u;
  SURVEY_ROW(s, SET_UP, "space_transfer", 2 * (f->bytes + f->index_bytes),
             weft_space_transfer(f->space, f->u, finer.space, finer.u));
  s->result = NULL;
  if (s->status == WEFT_OK) adapt_again(s, finer.mesh);
  destroy_fields(&finer);
  weft_mesh_destroy(moved);
  free(weights);
  free(marks);
}

static void evaluation(survey *s, const fields *f) {
  enum { SIDE = 301, PROBES = 101 };
  const double n = f->bytes + f->index_bytes;
  const weft_raster raster = {SIDE, SIDE, {0, 0}, {1, 1}, 0.37};
  double points[PROBES * 3], *values = survey_allocate(s, (size_t)s->items + SIDE * SIDE, sizeof *values);
  for (int i = 0; i < PROBES * 3; i++) points[i] = fmod(0.1 + i * M_SQRT2, 1);
  SURVEY_ROW(s, SET_UP, "space_error", n, weft_space_error(f->space, f->u, wave, &(int){BLOCK}, values));
  SURVEY_ROW(s, ON_HOST, "space_variation", n, weft_space_variation(f->space, f->u, 1, values));
  SURVEY_ROW(s, SET_UP, "space_sample, 301² pixels", n, weft_space_sample(f->space, f->u, 1, &raster, values));
  SURVEY_ROW(s, SET_UP, "space_probe, 101 points", n, weft_space_probe(f->space, f->u, PROBES, points, values));
  free(values);
}

static weft_status write_vtk(survey *s, const fields *f) {
  weft_vtk *series = NULL;
  WEFT_TRY(weft_vtk_create(s->context, s->line->operands[1], "written", &series));
  weft_status status = weft_vtk_write(series, 0, f->space, f->u, (const char *[]){"a", "b", "c"});
  if (status == WEFT_OK) status = weft_vtk_wait(series);
  weft_vtk_destroy(series);
  return status;
}

static void files(survey *s, const fields *f) {
  weft_checkpoint *saved = NULL, *opened = NULL;
  fields again = {0};
  SURVEY_ROW(s, SET_UP, "vtk_write, vtk_wait", 4 * f->bytes + 2 * f->index_bytes, write_vtk(s, f));
  SURVEY_PREPARE(s, weft_checkpoint_create(f->space, &saved));
  SURVEY_PREPARE(s, weft_checkpoint_put_field(saved, "u", f->u));
  SURVEY_ROW(s, SET_UP, "checkpoint_save", 2 * f->bytes, weft_checkpoint_save(saved, survey_path(s, "written", "h5")));
  SURVEY_ROW(s, SET_UP, "checkpoint_open", 0, weft_checkpoint_open(s->context, s->path, &opened));
  SURVEY_ROW(s, SET_UP, "checkpoint_get_mesh", CELL_BYTES * s->items,
             weft_checkpoint_get_mesh(opened, f->mesh, &again.mesh));
  SURVEY_PREPARE(s, weft_space_create(again.mesh, DEGREE, &again.space));
  SURVEY_PREPARE(s, make_vectors(&again, BLOCK));
  s->result = again.u;
  SURVEY_ROW(s, SET_UP, "checkpoint_get_field", 2 * f->bytes,
             weft_checkpoint_get_field(opened, "u", again.space, again.u));
  s->result = NULL;
  destroy_fields(&again);
  weft_checkpoint_destroy(opened);
  weft_checkpoint_destroy(saved);
}

void survey_meshes(survey *s) {
  fields f = {0}, box = {0};
  SURVEY_ROW(s, SET_UP, "mesh_read_gmsh", survey_file_bytes(s) + CELL_BYTES * s->items, read_mesh(s, &f.mesh));
  const int side = (int)lround(cbrt(s->items / 24));
  const weft_box shape = {3, {2 * side + 1, 3 * side, 4 * side - 1}, {0}, {1, 1, 1}};
  SURVEY_ROW(s, SET_UP, "mesh_create_box", CELL_BYTES * s->items, weft_mesh_create_box(s->context, &shape, &box.mesh));
  SURVEY_ROW(s, SET_UP, "space_create, on that box", (CELL_BYTES + 256) * s->items,
             weft_space_create(box.mesh, DEGREE, &box.space));
  destroy_fields(&box);
  SURVEY_ROW(s, SET_UP, "space_create", (CELL_BYTES + 256) * s->items, weft_space_create(f.mesh, DEGREE, &f.space));
  SURVEY_PREPARE(s, make_vectors(&f, BLOCK));
  s->result = f.u;
  SURVEY_ROW(s, ON_HOST, "space_get_nodes", f.bytes + f.index_bytes, weft_space_get_nodes(f.space, f.u));
  SURVEY_ROW(s, ON_HOST, "space_interpolate", f.bytes + f.index_bytes,
             weft_space_interpolate(f.space, wave, &(int){BLOCK}, f.u));
  s->result = NULL;
  if (s->status == WEFT_OK) evaluation(s, &f);
  if (s->status == WEFT_OK) adaptation(s, &f);
  files(s, &f);
  destroy_fields(&f);
}

static void assembly(survey *s, const fields *f, const weft_form *form) {
  weft_space *linear = NULL;
  weft_operator *op = NULL;
  weft_matrix *matrix = NULL;
  SURVEY_PREPARE(s, weft_space_create(f->mesh, 1, &linear));
  SURVEY_PREPARE(s, weft_form_create_operator(linear, form, &op));
  SURVEY_ROW(s, SET_UP, "form_create_matrix, degree 1", (CELL_BYTES + 27 * 12) * s->items,
             weft_form_create_matrix(op, WEFT_DOUBLE, &matrix));
  weft_matrix_destroy(matrix);
  weft_operator_destroy(op);
  weft_space_destroy(linear);
}

/* A cycle is counted as six applications, and a step of Lanczos' or Chebyshev's method as two. */
static void preconditioners(survey *s, const fields *f, weft_operator *op, double apply) {
  weft_chebyshev *chebyshev = NULL;
  weft_operator *cycle = NULL;
  weft_solver *solver = NULL;
  weft_solver_report report = {0};
  s->result = NULL; /* these depend on the ranks */
  SURVEY_ROW(s, SET_UP, "chebyshev_create", 20 * apply, weft_chebyshev_create(op, 1, NULL, &chebyshev));
  SURVEY_ROW(s, AS_TASKS, "chebyshev_smooth", 8 * apply, weft_chebyshev_smooth(chebyshev, f->u, f->v));
  SURVEY_ROW(s, SET_UP, "multigrid_create", 20 * apply, weft_multigrid_create(op, 1, &cycle));
  SURVEY_PREPARE(s, weft_solver_create(op, 1, &(weft_solver_options){.approximate_inverse = cycle}, &solver));
  s->result = f->v;
  SURVEY_ROW(s, AS_TASKS, "solver_solve, multigrid", 8 * apply * report.iterations,
             weft_solver_solve(solver, f->u, f->v, &report));
  weft_solver_destroy(solver);
  weft_operator_destroy(cycle);
  weft_chebyshev_destroy(chebyshev);
}

void survey_forms(survey *s) {
  const weft_boundary wall = {.condition = WEFT_DIRICHLET, .value = wave, .data = &(int){1}};
  const weft_form plain = {.mass = 1, .diffusion = 1, .boundary_count = 1, .boundaries = &wall};
  weft_form varying = plain;
  varying.coefficients = vary_diffusion;
  weft_operator *op = NULL, *with_coefficients = NULL;
  fields f = {0};
  SURVEY_PREPARE(s, read_mesh(s, &f.mesh));
  SURVEY_PREPARE(s, weft_space_create(f.mesh, DEGREE, &f.space));
  SURVEY_PREPARE(s, make_vectors(&f, 1));
  const double apply = 2 * f.bytes + f.index_bytes + CELL_BYTES * s->items, coefficients = 5 * 2 * f.index_bytes;
  SURVEY_ROW(s, SET_UP, "form_create_operator", apply, weft_form_create_operator(f.space, &plain, &op));
  SURVEY_ROW(s, SET_UP, "form_create_operator, coefficients", apply + coefficients,
             weft_form_create_operator(f.space, &varying, &with_coefficients));
  assembly(s, &f, &plain);
  s->result = f.u;
  SURVEY_ROW(s, SET_UP, "form_load", apply, weft_form_load(f.space, &plain, wave, wall.data, f.u));
  s->result = f.v;
  SURVEY_ROW(s, AS_TASKS, "operator_apply", apply, weft_operator_apply(op, f.u, f.v));
  SURVEY_ROW(s, AS_TASKS, "operator_apply, coefficients", apply + coefficients,
             weft_operator_apply(with_coefficients, f.u, f.v));
  SURVEY_ROW(s, AS_TASKS, "operator_combine", apply + f.bytes, weft_operator_combine(op, 2, f.u, 3, -1, f.v, f.v));
  SURVEY_ROW(s, AS_TASKS, "operator_diagonal", apply - f.bytes, weft_operator_diagonal(op, f.v));
  preconditioners(s, &f, op, apply);
  weft_operator_destroy(with_coefficients);
  weft_operator_destroy(op);
  destroy_fields(&f);
}
