/* How the cells of an unstructured coarse mesh meet, found from their vertices. Faces, edges and corners have p4est's
 * numbers, and the arrays are those of its connectivity. */
#ifndef WEFT_FEM_TOPOLOGY_H
#define WEFT_FEM_TOPOLOGY_H

#include "lib/runtime/pool.h"

/* p4est's work at a vertex grows as the square of this. */
enum { WEFT_MAX_CELLS_AT_VERTEX = 1024 };

/* The edges, or the vertices, at which more than two trees meet. */
typedef struct {
  int32_t count;
  int32_t *of_trees; /* for each edge or corner of each tree, or -1 */
  int32_t *starts;   /* of each one's members in the next two */
  int32_t *trees;
  int8_t *places; /* the edge or corner of that tree; 12 more for an edge that runs from the higher vertex */
} weft_junctions;

typedef enum {
  WEFT_TOPOLOGY_CROWDED, /* too many trees at a vertex */
  WEFT_TOPOLOGY_OVERLAP, /* a face is twisted, in three trees, or in two on the same side of it */
  WEFT_TOPOLOGY_CONTACT  /* no faces lead from one tree to the other around a vertex or an edge that they share */
} weft_topology_fault;

typedef struct {
  /* Given. Every tree is right-handed, and has its vertices, all different, in the order of its corners. */
  int dimension;
  int32_t tree_count, vertex_count;
  const int32_t *vertices;

  int32_t *neighbours; /* beyond each face of each tree; itself on the boundary */
  int8_t *faces;       /* that neighbour's face, plus the orientation times the number of faces */
  weft_junctions edges, corners;
  int32_t *starts, *uses; /* each vertex's places in `vertices` */

  /* Set with WEFT_ERROR_INPUT, which has no message. A vertex is both ends. */
  weft_topology_fault fault;
  int32_t culprits[2], ends[2];
} weft_topology;

/* These two go in turn. The first sets `starts` and `uses`, and the second the rest. */
weft_status weft_topology_list_uses(weft_pool *pool, weft_topology *topology);
weft_status weft_topology_find(weft_pool *pool, weft_topology *topology);

/* The place in `neighbours` of a face that has these 2 or 4 vertices, or -1. */
int64_t weft_topology_find_face(const weft_topology *topology, const int32_t *vertices);

#endif
