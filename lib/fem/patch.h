/* A rank's leaves and those that touch them, as cells that meet at numbered vertices. */
#ifndef WEFT_FEM_PATCH_H
#define WEFT_FEM_PATCH_H

#include "lib/fem/mesh.h"

/* The cells are in the forest's order, and the rank's own follow one another. */
typedef struct {
  int dimension;
  int32_t count, first_own;
  weft_placed_leaf *cells;
  int32_t *vertices;       /* of each cell, by corner */
  int32_t *parents;        /* those of each cell's parent; NULL if no cell of the mesh has one */
  uint32_t *starts, *uses; /* each vertex's places in `vertices`, rising */
} weft_patch;

/* For a mesh whose trees have vertices. Collective. */
weft_status weft_patch_find(const weft_mesh *mesh, weft_pool *pool, weft_patch *patch);

static inline int weft_leaf_child(const weft_leaf *leaf, int level) {
  const int shift = leaf->level - level;
  return (leaf->position[0] >> shift & 1) | (leaf->position[1] >> shift & 1) << 1 |
         (leaf->position[2] >> shift & 1) << 2;
}

#endif
