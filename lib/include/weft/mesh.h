/* Meshes of quadrilaterals or hexahedra, spread over the ranks. */
#ifndef WEFT_MESH_H
#define WEFT_MESH_H

#include <weft/context.h>

WEFT_BEGIN_API

typedef struct weft_mesh weft_mesh;

/** The box from `lower` to `upper`, cut into equal cells. In 2D the third entries are ignored. */
typedef struct {
  int dimension; /**< 2 or 3. */
  int cells[3];
  double lower[3];
  double upper[3];
  bool periodic[3]; /**< Joins the two sides; needs two cells or more. */

  /** Optional: moves a point of the box, and so each cell's vertices. It is called for as long as the mesh lives. */
  void (*map)(double point[3], void *data);
  void *data;
  bool curved; /**< The map also moves the middles of edges, faces and cells, which makes them quadratic. */
} weft_box;

/** Its boundaries are named x_low, x_high, y_low and so on. Collective. */
weft_status weft_mesh_create_box(weft_context *context, const weft_box *box, weft_mesh **mesh);

/** Reads a Gmsh file of format 4.1 or 2.2, text or binary, with quadrilaterals in a plane of constant z or with
 *  hexahedra, of first or second order. A boundary has the name of its physical group, or else its number. Collective.
 */
weft_status weft_mesh_read_gmsh(weft_context *context, const char *path, weft_mesh **mesh);

/** Destroy the mesh's spaces first. Collective. */
void weft_mesh_destroy(weft_mesh *mesh);

int weft_mesh_dimension(const weft_mesh *mesh);

/** The number of cells on all ranks. */
weft_global weft_mesh_cell_count(const weft_mesh *mesh);

/** The number on this rank. Arrays with an item for each cell have this many. */
weft_local weft_mesh_local_cell_count(const weft_mesh *mesh);

typedef struct {
  int level;             /**< How often it was refined. */
  double vertices[8][3]; /**< 4 in 2D; x runs fastest in the cell's own directions. */
  double centre[3];      /**< The mean of the vertices. */
} weft_mesh_cell;

/** Cell `index` of this rank. */
weft_status weft_mesh_get_cell(const weft_mesh *mesh, weft_local index, weft_mesh_cell *cell);

typedef enum { WEFT_COARSEN = -1, WEFT_KEEP = 0, WEFT_REFINE = 1 } weft_mark;

/** Makes a mesh in which marked cells are halved in each direction, and siblings that are all marked for it are merged.
 *  More cells are then refined until those that touch differ by one level at most, and all are spread evenly over the
 *  ranks. The cells of the box or file are never merged. `mesh` stays as it is, and either may be destroyed first; see
 *  weft_space_transfer(). Collective. */
weft_status weft_mesh_adapt(const weft_mesh *mesh, const weft_mark *marks, weft_mesh **adapted);

/** Makes a mesh of the same cells, in which each rank has about the same sum of `weights`, none of them negative.
 *  Collective. */
weft_status weft_mesh_repartition(const weft_mesh *mesh, const int *weights, weft_mesh **moved);

WEFT_END_API
#endif
