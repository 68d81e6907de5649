/* The shape of a cell on the host: the polynomial that maps the reference cell to it. */
#ifndef WEFT_FEM_GEOMETRY_H
#define WEFT_FEM_GEOMETRY_H

#define WEFT_SCALAR
#include "codelets/element/mapping.h"

/* The terms are in the order of mapping.h, and zero beyond those of the kind. */
typedef struct {
  int dimension;
  weft_cell_kind kind;
  double terms[WEFT_MAX_MAP];
} weft_geometry;

/* Through (order + 1)^d evenly spaced nodes of three coordinates each, in lexicographic order; `order` is 1 or 2. Terms
 * that are only the rounding of the coordinates are dropped, which decides the kind. */
void weft_geometry_fit(int dimension, int order, const double *nodes, weft_geometry *geometry);

/* Narrows the map to the cube of the reference cell that reaches `half` from `centre`. */
void weft_geometry_restrict(weft_geometry *geometry, const double centre[3], double half);

weft_map_point weft_geometry_at(const weft_geometry *geometry, const double reference[3]);

/* Writes the nodes that weft_geometry_fit() takes. */
void weft_geometry_nodes(const weft_geometry *geometry, int order, double *nodes);

/* The sign that the Jacobian's determinant has at the vertices and, in a curved cell, on a grid between them: 1, -1, or
 * 0 if it has no one sign. */
int weft_geometry_orientation(const weft_geometry *geometry);

/* Bounds that hold the cell. */
void weft_geometry_bound(const weft_geometry *geometry, double lower[3], double upper[3]);

/* For finding points in a cell. No point of it is further than `reach` from the centre, as the centre's Jacobian sees
 * it. */
typedef struct {
  const weft_geometry *geometry;
  weft_map_point centre;
  double reach[3];
} weft_locator;

weft_locator weft_geometry_locator(const weft_geometry *geometry);

/* Finds the reference coordinates of `point`, and tells whether they are in the cell, give or take rounding. */
bool weft_geometry_locate(const weft_locator *locator, const double point[3], double reference[3]);

#endif
