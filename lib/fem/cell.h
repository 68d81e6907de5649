/* One cell of a space at a time, on the host: for what is not repeated in every step, or calls the application. */
#ifndef WEFT_FEM_CELL_H
#define WEFT_FEM_CELL_H

#include "lib/fem/space.h"

typedef struct {
  const weft_space *space;
  int part;
  weft_local slot;
  const weft_leaf *leaf;
  weft_geometry geometry;
  int32_t hanging;
  weft_local nodes[WEFT_MAX_NODES * WEFT_MAX_NODES * WEFT_MAX_NODES]; /* the part's: owned, and then ghosts */

  /* The part of the vector that is being visited. */
  double *owned, *ghosts;
  weft_local owned_count;
  int block;
} weft_cell_view;

typedef weft_status (*weft_cell_visitor)(const weft_cell_view *cell, void *data);

/* Visits this rank's cells until one fails, with `v` acquired unless it is NULL. Not collective. */
weft_status weft_space_visit(const weft_space *space, weft_vector *v, weft_access access, weft_cell_visitor visit,
                             void *data);

/* The same on several threads. With WEFT_READ any cells may be visited at once, and else those that share no entry. */
weft_status weft_space_visit_parallel(const weft_space *space, weft_vector *v, weft_access access,
                                      weft_cell_visitor visit, void *data);

/* Views the cell in one slot of a part, without a vector. `view` starts as {0}, and may be used again. */
void weft_space_load_cell(const weft_space *space, int index, weft_local slot, weft_cell_view *view);

/* The slot of each of the rank's leaves. A leaf is in the same part in all spaces on its mesh. */
weft_status weft_space_find_slots(const weft_space *space, weft_pool *pool, weft_local **slots);

/* The vector's entry for the cell's node k. */
static inline double *weft_cell_entry(const weft_cell_view *cell, int k) {
  const weft_local node = cell->nodes[k], ghost = node - cell->owned_count;
  return ghost < 0 ? cell->owned + (size_t)node * cell->block : cell->ghosts + (size_t)ghost * cell->block;
}

/* Whether node k is that of a coarser neighbour. */
bool weft_cell_node_hangs(const weft_cell_view *cell, int k);

/* Where node k is: outside the cell, perhaps, if it hangs. */
void weft_cell_node_position(const weft_cell_view *cell, int k, double position[3]);

/* From values at the cell's nodes to those at its own Lobatto points, or the transpose. */
void weft_cell_resolve(const weft_cell_view *cell, bool transposed, double *values);

/* A column's values at the cell's own Lobatto points. */
void weft_cell_read(const weft_cell_view *cell, int column, double *values);

/* Adds what was integrated against the cell's own basis to a column. It changes `values`. */
void weft_cell_add(const weft_cell_view *cell, int column, double *values);

/* Those of the quadrature at a cell's nodes, on the reference cell. */
void weft_cell_weights(const weft_space *space, double *weights);

/* The map at point k of the tensor product of `rule`, whose weight goes to `weight` unless that is NULL. */
weft_map_point weft_cell_point(const weft_cell_view *cell, const weft_rule *rule, int k, double *weight);

#endif
