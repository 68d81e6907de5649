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

/** Collective. */
weft_status weft_mesh_create_box(weft_context *context, const weft_box *box, weft_mesh **mesh);

/** Destroy the mesh's spaces first. Collective. */
void weft_mesh_destroy(weft_mesh *mesh);

int weft_mesh_dimension(const weft_mesh *mesh);

/** The number of cells on all ranks. */
weft_global weft_mesh_cell_count(const weft_mesh *mesh);

WEFT_END_API
#endif
