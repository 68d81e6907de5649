/* What Weft asks of p4est, behind one interface for 2D and 3D. p4est aborts on any error, so callers check first. */
#ifndef WEFT_FEM_FOREST_H
#define WEFT_FEM_FOREST_H

#include "lib/fem/topology.h"

#include <weft/context.h>

/* A cell: one of the 2^level a direction that its tree could be cut into. */
typedef struct {
  int32_t tree;
  int32_t position[3];
  int8_t level;
  int8_t kind; /* a weft_cell_kind */
} weft_leaf;

typedef struct {
  weft_leaf leaf;
  int rank;
  weft_global index; /* among all leaves */
} weft_placed_leaf;

typedef struct {
  int32_t count;
  weft_placed_leaf *each;
} weft_placed_leaves;

/* How a cell hangs, in the terms of weft_hanging_code(). */
typedef struct {
  uint8_t child, faces, edges;
} weft_forest_hanging;

/* The nodes of a rank's cells. The rank owns those below `owned_count`. */
typedef struct {
  void *lnodes;
  weft_local count, owned_count;
  weft_global first_owned;
  const weft_local *cell_nodes; /* where a cell hangs, those of the coarser face or edge */

  /* In place of `lnodes`, where the nodes were found from vertices. */
  const struct weft_node_claims *claims;
  const weft_forest_hanging *hanging; /* of each leaf; NULL if every leaf is a tree */
} weft_forest_nodes;

/* `trees` is a p4est connectivity and `forest` a p4est. Whatever takes a forest and changes or makes one is collective.
 */
typedef struct {
  int max_level;
  void *(*make_brick)(const int counts[3], const bool periodic[3]);
  void *(*make_trees)(const weft_topology *topology);
  void (*destroy_trees)(void *trees);
  const double *(*brick_origin)(const void *trees, int32_t tree); /* in trees */
  bool (*is_boundary)(const void *trees, int32_t tree, int face); /* face 2 d is at the low end of direction d */

  void *(*make_forest)(MPI_Comm comm, void *trees, int level);
  void (*destroy_forest)(void *forest);
  weft_local (*leaf_count)(const void *forest);
  weft_global (*total_leaf_count)(const void *forest);
  void (*get_leaves)(void *forest, weft_leaf *leaves);

  /* A copy in which leaves with a positive mark are refined, and families with only negative marks are coarsened. NULL
   * keeps all leaves. */
  void *(*adapt)(void *forest, const int8_t *marks);
  weft_status (*balance)(weft_context *context, void *forest);                /* across vertices */
  void (*partition)(void *forest, const int *weights);                        /* keeps families whole; NULL: even */
  void (*find_ranks)(void *forest, const weft_leaf *leaf, int first_last[2]); /* that have cells overlapping `leaf` */

  /* Other ranks' leaves that touch this rank's, in order. Collective, but it may fail on one rank. */
  weft_status (*list_ghosts)(void *forest, weft_pool *pool, weft_placed_leaves *ghosts);

  weft_forest_nodes (*number)(void *forest, int degree); /* collective */
  weft_forest_hanging (*hanging)(const weft_forest_nodes *nodes, weft_local cell);
  void (*share)(const weft_forest_nodes *nodes, weft_global *values); /* from the owners; collective */
  void (*destroy_nodes)(weft_forest_nodes *nodes);
} weft_forest_methods;

extern const weft_forest_methods weft_forest_2d, weft_forest_3d;

#endif
