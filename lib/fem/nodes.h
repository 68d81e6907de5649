/* Numbers the nodes of a rank's cells, from their vertices. p4est takes half as long again, and 40 us more for each
 * tree. It is asked only where vertices do not tell how trees meet: in a box that is periodic across one or two. */
#ifndef WEFT_FEM_NODES_H
#define WEFT_FEM_NODES_H

#include "lib/fem/mesh.h"

/* Some of the result may be in `pool`. Collective. */
weft_status weft_nodes_find(const weft_mesh *mesh, int degree, weft_pool *pool, weft_forest_nodes *nodes);

/* Copies each owner's value to the other ranks that have its node. Collective. */
weft_status weft_nodes_share(const weft_mesh *mesh, const weft_forest_nodes *nodes, weft_global *values);

static inline weft_forest_hanging weft_nodes_hanging(const weft_mesh *mesh, const weft_forest_nodes *nodes,
                                                     weft_local leaf) {
  if (nodes->lnodes) return mesh->coarse->methods->hanging(nodes, leaf);
  return nodes->hanging ? nodes->hanging[leaf] : (weft_forest_hanging){0};
}

void weft_nodes_destroy(const weft_mesh *mesh, weft_forest_nodes *nodes);

#endif
