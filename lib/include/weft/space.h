/* Finite element spaces: continuous functions that are polynomials on each cell of a mesh. */
#ifndef WEFT_SPACE_H
#define WEFT_SPACE_H

#include <weft/mesh.h>
#include <weft/vector.h>

WEFT_BEGIN_API

/** Q_p, with the Lagrange basis on p + 1 Gauss-Lobatto nodes a direction. A field is a vector of the space's layout:
 *  an entry is a node, and a column is a component. Where cells of two sizes meet, the nodes are the larger one's.
 *  The calls in this header take vectors of doubles. */
typedef struct weft_space weft_space;

enum { WEFT_MAX_DEGREE = 8 };

/** Writes a value for each column at `point`, whose third coordinate is 0 in 2D. */
typedef void (*weft_function)(const double point[3], double *values, void *data);

/** Makes the space of degree 1 to WEFT_MAX_DEGREE, in weft_part_count() parts. Collective. */
weft_status weft_space_create(weft_mesh *mesh, int degree, weft_space **space);

/** Destroy the space's vectors and operators first. Collective. */
void weft_space_destroy(weft_space *space);

/** Belongs to the space. */
weft_layout *weft_space_layout(const weft_space *space);

/** Sets u to the function's values at the nodes. Collective. Waits for u. */
weft_status weft_space_interpolate(weft_space *space, weft_function function, void *data, weft_vector *u);

/** Writes the position of each node to `points`, which has a column for each dimension. Collective. Waits for it. */
weft_status weft_space_get_nodes(weft_space *space, weft_vector *points);

/** Sets v to the values of u at v's nodes. The spaces may differ in degree, and their meshes must come from one box or
 *  file by weft_mesh_adapt() and weft_mesh_repartition(). A field that `to` can hold is kept exactly. Collective. Waits
 *  for both vectors; updates the ghosts of u. */
weft_status weft_space_transfer(weft_space *from, weft_vector *u, weft_space *to, weft_vector *v);

/** The L2 norm of u minus the function, or of u if that is NULL, in each column, by p + 3 Gauss points a direction.
 *  Collective. Waits for u; updates its ghosts. */
weft_status weft_space_error(weft_space *space, weft_vector *u, weft_function function, void *data, double *norms);

/** How much one column of u varies over the nodes of each of this rank's cells, as a guide for weft_mesh_adapt().
 *  Collective. Waits for u; updates its ghosts. */
weft_status weft_space_variation(weft_space *space, weft_vector *u, int column, double *variations);

/** Pixels in the plane at height `z` (ignored in 2D) that cover the rectangle from `lower` to `upper`. */
typedef struct {
  int width, height;
  double lower[2], upper[2];
  double z;
} weft_raster;

/** Evaluates one column of u at the pixels' centres. Rank 0 gets them in `pixels[row * width + column]`, with row 0 at
 *  the lowest y and NaN outside the mesh; the other ranks may pass NULL. Collective. Waits for u; updates its ghosts.
 */
weft_status weft_space_sample(weft_space *space, weft_vector *u, int column, const weft_raster *raster, double *pixels);

/** Evaluates u at `count` points of three coordinates each. All ranks give the same points, and get
 *  `values[point * block + column]`, with NaN outside the mesh. Collective. Waits for u; updates its ghosts. */
weft_status weft_space_probe(weft_space *space, weft_vector *u, int count, const double *points, double *values);

WEFT_END_API
#endif
