/* What the finite element tests share. */
#include "tests/fem/support.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

fixture fixture_on_mesh(weft_mesh *mesh, int degree) {
  fixture f = {mesh};
  TEST_OK(weft_space_create(mesh, degree, &f.space));
  return f;
}

fixture fixture_on_box(weft_context *context, const weft_box *box, int degree) {
  weft_mesh *mesh = NULL;
  TEST_OK(weft_mesh_create_box(context, box, &mesh));
  return fixture_on_mesh(mesh, degree);
}

void fixture_destroy(fixture *f) {
  weft_space_destroy(f->space);
  weft_mesh_destroy(f->mesh);
}

void adapt_by(weft_mesh **mesh, weft_mark (*rule)(const weft_mesh_cell *cell, void *data), void *data) {
  const weft_local count = weft_mesh_local_cell_count(*mesh);
  weft_mark *marks = calloc((size_t)count + 1, sizeof *marks);
  for (weft_local i = 0; marks && i < count; i++) {
    weft_mesh_cell cell;
    TEST_OK(weft_mesh_get_cell(*mesh, i, &cell));
    marks[i] = rule(&cell, data);
  }
  weft_mesh *old = *mesh;
  TEST_OK(weft_mesh_adapt(old, marks, mesh));
  weft_mesh_destroy(old);
  free(marks);
}

static weft_mark random_mark(const weft_mesh_cell *cell, void *seed) {
  const double *x = cell->centre;
  test_random random = {*(uint64_t *)seed + (uint64_t)llround(1e6 * (x[0] + 17.1 * x[1] + 291.7 * x[2]))};
  return test_random_integer(&random, 0, 3 + 4 * cell->level) == 0 ? WEFT_REFINE
         : x[0] < 0.3                                              ? WEFT_COARSEN
                                                                   : WEFT_KEEP;
}

void adapt_at_random(weft_mesh **mesh, int passes, uint64_t seed) {
  for (int pass = 0; pass < passes; pass++, seed += 7777777) adapt_by(mesh, random_mark, &seed);
}

static void one(const double point[3], double *value, void *data) {
  (void)point, (void)data;
  *value = 1;
}

double boundary_measure(weft_space *space, const char *name) {
  weft_vector *b = make_noise(space, 1, 5);
  TEST_OK(weft_form_load(space, &(weft_form){.boundary_count = 1, &(weft_boundary){name, WEFT_NEUMANN, one}}, NULL,
                         NULL, b));
  const double measure = sum(b);
  weft_vector_destroy(b);
  return measure;
}

double solve_error(weft_space *space, const weft_form *form, weft_function source, weft_function exact, void *data) {
  weft_vector *u = make_field(space, 1, NULL, NULL), *b = make_field(space, 1, NULL, NULL);
  weft_operator *op = NULL;
  weft_solver *solver = NULL;
  weft_solver_report report;
  double error = 0;
  TEST_OK(weft_form_create_operator(space, form, &op));
  TEST_OK(weft_form_load(space, form, source, data, b));
  TEST_OK(weft_solver_create(op, 1, &(weft_solver_options){.relative_tolerance = 1e-14, .acceptable_tolerance = 1e-11},
                             &solver));
  TEST_OK(weft_solver_solve(solver, b, u, &report));
  TEST_OK(weft_space_error(space, u, exact, data, &error));
  weft_solver_destroy(solver);
  weft_operator_destroy(op);
  weft_vector_destroy(u);
  weft_vector_destroy(b);
  return error;
}

weft_vector *make_field(weft_space *space, int block, weft_function function, void *data) {
  weft_vector *v = NULL;
  TEST_OK(weft_vector_create(weft_space_layout(space), block, &v));
  if (function) TEST_OK(weft_space_interpolate(space, function, data, v));
  return v;
}

weft_vector *make_noise(weft_space *space, int block, uint64_t seed) {
  weft_vector *v = make_field(space, block, NULL, NULL);
  const weft_layout *layout = weft_space_layout(space);
  for (int index = 0; index < weft_layout_part_count(layout); index++) {
    const weft_layout_part *part = weft_layout_get_part(layout, index);
    test_random random = {seed + 1000 * (uint64_t)part->first};
    double *owned = NULL;
    TEST_OK(weft_vector_acquire(v, index, WEFT_READ_WRITE, &owned, NULL));
    for (int i = 0; i < part->owned_count * block; i++) owned[i] = test_random_real(&random, -1, 1);
    weft_vector_release(v, index);
  }
  return v;
}

weft_vector *apply_form(weft_space *space, const weft_form *form, weft_vector *x) {
  weft_operator *op = NULL;
  weft_vector *y = make_noise(space, weft_vector_block(x), 99);
  TEST_OK(weft_form_create_operator(space, form, &op));
  TEST_OK(weft_operator_apply(op, x, y));
  weft_operator_destroy(op);
  return y;
}

double dot(weft_vector *x, weft_vector *y) {
  weft_scalar *scalar = NULL;
  double values[WEFT_MAX_BLOCK], total = 0;
  TEST_OK(weft_scalar_create(weft_layout_context(weft_vector_layout(x)), weft_vector_block(x), &scalar));
  TEST_OK(weft_vector_dot(x, y, scalar));
  TEST_OK(weft_scalar_get(scalar, values));
  weft_scalar_destroy(scalar);
  for (int column = 0; column < weft_vector_block(x); column++) total += values[column];
  return total;
}

double sum(weft_vector *x) {
  weft_vector *ones = NULL;
  TEST_OK(weft_vector_create(weft_vector_layout(x), weft_vector_block(x), &ones));
  TEST_OK(weft_vector_set(ones, 1));
  const double total = dot(x, ones);
  weft_vector_destroy(ones);
  return total;
}

double *gather_all(weft_vector *v) {
  const weft_layout *layout = weft_vector_layout(v);
  const size_t block = (size_t)weft_vector_block(v), count = (size_t)weft_layout_size(layout) * block;
  double *all = calloc(count, sizeof *all);
  ck_assert_ptr_nonnull(all);
  for (int index = 0; index < weft_layout_part_count(layout); index++) {
    const weft_layout_part *part = weft_layout_get_part(layout, index);
    double *owned = NULL;
    TEST_OK(weft_vector_acquire(v, index, WEFT_READ, &owned, NULL));
    memcpy(all + part->first * block, owned, sizeof *all * part->owned_count * block);
    weft_vector_release(v, index);
  }
  MPI_Allreduce(MPI_IN_PLACE, all, (int)count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return all;
}

static const double growth[3] = {0.5, -0.3, 0.2}, frequency[3] = {7, 5, -4};

static double inner(const void *dimension, const double *a, const double *b) {
  return a[0] * b[0] + a[1] * b[1] + (*(const int *)dimension == 3 ? a[2] * b[2] : 0);
}

void wave(const double point[3], double *u, void *dimension) {
  *u = exp(inner(dimension, growth, point)) * sin(inner(dimension, frequency, point) + 0.4);
}

void wave_source(const double point[3], double *f, void *dimension) {
  const double phase = inner(dimension, frequency, point) + 0.4;
  *f = exp(inner(dimension, growth, point)) *
       ((inner(dimension, frequency, frequency) - inner(dimension, growth, growth)) * sin(phase) -
        2 * inner(dimension, growth, frequency) * cos(phase));
}

weft_box unit_box(int dimension, int cells) { return (weft_box){dimension, {cells, cells, cells}, {0}, {1, 1, 1}}; }

void bend(double point[3], void *dimension) {
  static const double direction[3] = {1, -0.7, 0.5};
  double size = 0.12;
  for (int d = 0; d < 3 && d < *(int *)dimension; d++) size *= sin(M_PI * point[d]);
  for (int d = 0; d < 3 && d < *(int *)dimension; d++) point[d] += size * direction[d];
}

void shear(double point[3], void *dimension) {
  const double x = point[0], y = point[1], z = point[2];
  point[0] = x + 0.3 * y - 0.1 * z;
  point[1] = 0.2 * x + y + 0.25 * z;
  point[2] = *(int *)dimension == 3 ? z - 0.15 * x + 0.1 * y : 0;
}
