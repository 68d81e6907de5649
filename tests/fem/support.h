/* What the finite element tests share. */
#ifndef WEFT_TESTS_FEM_SUPPORT_H
#define WEFT_TESTS_FEM_SUPPORT_H

#include "tests/support/test.h"

#include <weft.h>

/* A mesh and a space on it. */
typedef struct {
  weft_mesh *mesh;
  weft_space *space;
} fixture;

fixture fixture_on_mesh(weft_mesh *mesh, int degree);
fixture fixture_on_box(weft_context *context, const weft_box *box, int degree);
void fixture_destroy(fixture *f);

/* Replaces the mesh by one adapted to the marks that `rule` gives. */
void adapt_by(weft_mesh **mesh, weft_mark (*rule)(const weft_mesh_cell *cell, void *data), void *data);

/* Refines about a quarter of the cells and coarsens some, `passes` times, in the same way on any number of ranks. */
void adapt_at_random(weft_mesh **mesh, int passes, uint64_t seed);

/* The length or area of a boundary, or of all of it. */
double boundary_measure(weft_space *space, const char *name);

/* Solves with the form's operator and load, and returns the L2 error of the first column. */
double solve_error(weft_space *space, const weft_form *form, weft_function source, weft_function exact, void *data);

/* Zeros, or the function's values. */
weft_vector *make_field(weft_space *space, int block, weft_function function, void *data);

/* Random numbers that depend on the layout. */
weft_vector *make_noise(weft_space *space, int block, uint64_t seed);

/* A new vector with the form's operator times x. */
weft_vector *apply_form(weft_space *space, const weft_form *form, weft_vector *x);

/* Summed over the columns. */
double dot(weft_vector *x, weft_vector *y);

double sum(weft_vector *x);

/* All ranks' entries in the order of the layout, for the caller to free. */
double *gather_all(weft_vector *v);

/* u = exp(a.x) sin(k.x + 0.4) and f = -Laplace u, as in the reference data; `dimension` points to an int. */
void wave(const double point[3], double *u, void *dimension);
void wave_source(const double point[3], double *f, void *dimension);

/* The unit box with `cells` a direction. */
weft_box unit_box(int dimension, int cells);

/* Maps for a unit box; `dimension` points to an int. The first bends it within its sides, by 0.12. */
void bend(double point[3], void *dimension);
void shear(double point[3], void *dimension);

#endif
