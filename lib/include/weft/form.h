/* Matrix-free finite element operators. */
#ifndef WEFT_FORM_H
#define WEFT_FORM_H

#include <weft/matrix.h>
#include <weft/space.h>

WEFT_BEGIN_API

/** The points in each direction of a cell of degree p. */
typedef enum {
  WEFT_QUADRATURE_GAUSS = 0,  /**< p + 1 Gauss points: exact on affine cells. */
  WEFT_QUADRATURE_GAUSS_FINE, /**< p + 2 Gauss points. */
  WEFT_QUADRATURE_LOBATTO     /**< The p + 1 nodes: the fastest, and the mass matrix is diagonal. */
} weft_quadrature;

/** With the outward flux q, which is `diffusion` du/dn in the library's own forms. */
typedef enum {
  WEFT_NEUMANN = 0, /**< q = g. */
  WEFT_DIRICHLET,   /**< u = g. */
  WEFT_ROBIN        /**< q + `robin` u = g. */
} weft_condition;

/** A condition on every column. Where several name a face the last holds, and where none does q = 0. */
typedef struct {
  const char *name; /**< Of a boundary of the mesh; NULL for the whole boundary. */
  weft_condition condition;
  weft_function value; /**< g; NULL for zero. Only weft_form_load() calls it. */
  void *data;
  double robin;
} weft_boundary;

struct weft_cell_job;

/** What <weft/physics_kernel.h> makes of a physics. One that no part needs may be NULL. */
typedef struct {
  bool (*cpu)(const struct weft_cell_job *job);
  bool (*cuda)(const struct weft_cell_job *job, void *stream);
} weft_kernels;

enum { WEFT_FORM_PARAMETERS = 16, WEFT_FORM_COEFFICIENTS = 64 };

/** An application's own integrand: see <weft/physics.h>. */
typedef struct {
  int components;   /**< Its WEFT_PHYSICS_COMPONENTS. A vector has one such set of columns, or several. */
  int coefficients; /**< Its WEFT_PHYSICS_COEFFICIENTS, up to WEFT_FORM_COEFFICIENTS. */
  weft_kernels doubles, floats;
  double parameters[WEFT_FORM_PARAMETERS];
} weft_physics;

/** The integral of `mass` u v + `diffusion` grad u . grad v + (w . grad u) v. Without `coefficients` the velocity w is
 *  zero, and the matrix is `mass` M + `diffusion` K. */
typedef struct {
  double mass;
  double diffusion;
  weft_quadrature quadrature;

  /** Optional. Called once at each quadrature point with {mass, diffusion, w_x, w_y, w_z}, which it may change; or, for
   *  a `physics`, to write that one's coefficients. */
  weft_function coefficients;
  void *data;

  int boundary_count;
  const weft_boundary *boundaries;

  const weft_physics *physics; /**< Optional: replaces the integrand. */
} weft_form;

/** Makes the form's operator, with its exact diagonal. It takes vectors of doubles or floats with any number of
 * columns. The rows and columns of Dirichlet nodes are those of the identity. Without coefficients and boundaries it is
 * cheap to make. Collective. Copies what it needs of `form`; `space` must outlive it. */
weft_status weft_form_create_operator(weft_space *space, const weft_form *form, weft_operator **op);

/** Assembles the matrix of a form's operator, in doubles or floats. Each part of its layout has the nodes of that part
 * of the space, in their order; a physics' components follow each other within a node. Entries that are exactly zero
 * are left out. A physics needs its CPU kernel for doubles. Collective. The matrix needs nothing else to live. */
weft_status weft_form_create_matrix(weft_operator *op, weft_type type, weft_matrix **matrix);

/** Makes b, of doubles, the right-hand side for that operator: the integral of `source` v, where NULL is zero, with the
 *  boundaries' values. The solution then has g at the Dirichlet nodes. Collective. Waits for b. */
weft_status weft_form_load(weft_space *space, const weft_form *form, weft_function source, void *data, weft_vector *b);

WEFT_END_API
#endif
