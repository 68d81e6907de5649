/* The work of applying an operator on a cell, by which cells are shared among ranks and among a rank's parts. */
#ifndef WEFT_FEM_WORK_H
#define WEFT_FEM_WORK_H

#include "lib/fem/mesh.h"

/* The same at any degree. `nodes` is any numbering of the mesh. */
int weft_leaf_work(const weft_mesh *mesh, const weft_forest_nodes *nodes, weft_local leaf);

/* Replaces the mesh by a repartitioned one, if the ranks' work is uneven. Collective. */
weft_status weft_mesh_share_work(weft_mesh **mesh);

#endif
