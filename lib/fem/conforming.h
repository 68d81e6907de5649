/* The nodes of a mesh whose cells are all trees, from their vertices: a file's, or a box with an odd count, unrefined.
 * p4est takes ten times as long, since it works out anew for each tree how it meets every other. */
#ifndef WEFT_FEM_CONFORMING_H
#define WEFT_FEM_CONFORMING_H

#include "lib/fem/mesh.h"

static inline bool weft_mesh_is_conforming(const weft_mesh *mesh) {
  return mesh->coarse->topology.vertices && weft_mesh_cell_count(mesh) == mesh->coarse->tree_count;
}

/* As the forest's method `number`, but in `pool`, with `claims` in place of `lnodes`. Collective. */
weft_status weft_conforming_number(const weft_mesh *mesh, int degree, weft_pool *pool, weft_forest_nodes *nodes);

/* As its method `share`. Collective. */
weft_status weft_conforming_share(weft_context *context, const weft_forest_nodes *nodes, weft_global *values);

#endif
