/* A mesh as the library sees it: a forest of trees, whose roots are the coarse cells. */
#ifndef WEFT_FEM_MESH_H
#define WEFT_FEM_MESH_H

#include "lib/fem/forest.h"
#include "lib/fem/geometry.h"
#include "lib/runtime/pool.h"

#include <weft/mesh.h>

/* A face of a tree that belongs to a named boundary. */
typedef struct {
  int32_t tree;
  int face, boundary;
} weft_named_face;

static inline int weft_named_face_compare(const void *one, const void *other) {
  const weft_named_face *a = one, *b = other;
  return a->tree != b->tree ? a->tree - b->tree : a->face != b->face ? a->face - b->face : a->boundary - b->boundary;
}

/* What a mesh shares with those adapted from it. Every rank has all of it. */
typedef struct {
  weft_pool pool;
  int users;
  weft_context *context;
  MPI_Comm comm; /* p4est's own */
  int dimension;
  const weft_forest_methods *methods;
  void *trees;
  int32_t tree_count;

  /* The coarse cells of a box are as deep in their trees as its cell counts allow, which keeps the trees few. */
  int base_level;
  weft_box box;
  bool along_x; /* the box is one row of cells, whose spaces have one node for all points of the same x */

  int order;              /* of the coarse cells */
  const double *nodes;    /* of a file's cells, as weft_geometry_fit() takes them; NULL for a box */
  weft_topology topology; /* only the vertices and their uses; {0} unless these tell how the coarse cells meet */

  int boundary_count;
  const char *const *boundary_names;
  size_t named_face_count;            /* a box lists none: its boundary f is face f */
  const weft_named_face *named_faces; /* sorted by weft_named_face_compare() */
} weft_coarse_mesh;

struct weft_mesh {
  weft_coarse_mesh *coarse;
  void *forest;
  weft_local leaf_count;
  weft_leaf *leaves;
};

/* An empty coarse mesh with one user. Collective. */
weft_status weft_coarse_mesh_create(weft_context *context, int dimension, weft_coarse_mesh **coarse);

/* Collective. */
void weft_coarse_mesh_release(weft_coarse_mesh *coarse);

/* Makes a mesh of `forest`, which it owns even if it fails, and becomes a user of `coarse`. Collective. */
weft_status weft_mesh_wrap(weft_coarse_mesh *coarse, void *forest, weft_mesh **mesh);

void weft_mesh_geometry(const weft_coarse_mesh *coarse, const weft_leaf *leaf, weft_geometry *geometry);

/* Whether several threads may make that call at once. An application's map is called by its own thread only. */
static inline bool weft_mesh_allows_threads(const weft_mesh *mesh) { return !mesh->coarse->box.map; }

/* The cells that are worth a thread's while, where each takes little work. */
enum { WEFT_CELLS_A_RUN = 1024 };

/* Fails unless p4est will get about `bytes` for `what`: it would abort. */
weft_status weft_mesh_check_memory(double bytes, const char *what);

/* Fails unless the rank's nodes can be numbered at this degree. */
weft_status weft_mesh_check_numbering(const weft_mesh *mesh, int degree);

#endif
