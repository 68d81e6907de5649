/* A space as the library sees it. */
#ifndef WEFT_FEM_SPACE_H
#define WEFT_FEM_SPACE_H

#include "codelets/form/codelets.h"
#include "lib/comm/layout.h"
#include "lib/fem/basis.h"
#include "lib/fem/mesh.h"
#include "lib/runtime/spill.h"

#include <weft/space.h>

typedef struct {
  weft_pool pool;
  weft_cell_plan plan;
  weft_buffer data; /* constant, so the host may read it at any time */
  bool on_gpu;
  weft_local first_leaf;
  weft_local *leaves; /* the mesh's leaf in each slot, or -1 */
  weft_spill *spills; /* of a GPU's cells */
} weft_space_part;

struct weft_space {
  weft_pool pool;
  weft_context *context;
  weft_mesh *mesh;
  int dimension;
  weft_rule nodes;
  int cell_size;         /* in nodes */
  weft_line_matrix half; /* WEFT_TABLE_HALF */
  weft_layout *layout;
  int part_count;
  weft_space_part *parts;
  weft_forest_nodes forest_nodes; /* {0} in a space from weft_space_create_lower() */
};

/* weft_space_create() in two halves, of which the first finds the nodes. If the second fails, it leaves NULL. */
weft_status weft_space_begin(weft_mesh *mesh, int degree, weft_space **space);
weft_status weft_space_finish(weft_space **space);

/* weft_space_create() at less cost, from a space that it made. `degree` is lower, and odd if that space's is. */
weft_status weft_space_create_lower(const weft_space *higher, int degree, weft_space **space);

/* weft_space_interpolate() for a function that several threads may call at once. */
weft_status weft_space_interpolate_parallel(const weft_space *space, weft_function function, void *data,
                                            weft_vector *u);

/* The part that has one of the rank's leaves. */
int weft_space_part_of(const weft_space *space, weft_local leaf);

/* An array of a part's data. */
static inline void *weft_part_array(const weft_space_part *part, size_t offset) {
  return (char *)part->data.host + offset;
}

/* The indices of the cell in a slot, which are plan.group apart. */
static inline const uint32_t *weft_part_indices(const weft_space_part *part, weft_local slot) {
  const weft_cell_plan *plan = &part->plan;
  return (const uint32_t *)weft_part_array(part, plan->indices) +
         weft_interleaved(slot, weft_power(plan->nodes, plan->dimension), plan->group);
}

/* The part's node that an index stands for. */
static inline weft_local weft_part_node(const weft_space_part *part, uint32_t index) {
  const weft_local low = (weft_local)(index & WEFT_NODE_MASK);
  return index >> WEFT_TAG_SHIFT == WEFT_EXTRA && part->on_gpu
             ? ((const int32_t *)weft_part_array(part, part->plan.extra_nodes))[low]
             : low;
}

/* Which of a cell's nodes is at its corner `number`. Cells that share any node share one of these. */
static inline int weft_corner_node(const weft_space *space, int number) {
  const int n = space->nodes.count;
  return (n - 1) * ((number & 1) + n * ((number >> 1 & 1) + n * (number >> 2)));
}

/* The global index of one of a part's nodes. */
static inline weft_global weft_space_node_index(const weft_space *space, int part, weft_local node) {
  const weft_layout_part *nodes = &space->layout->parts[part];
  return node < nodes->owned_count ? nodes->first + node : nodes->ghosts[node - nodes->owned_count];
}

/* Takes room for an array in a buffer whose items are lines of 64 bytes, and returns where it begins. */
static inline size_t weft_reserve(size_t *lines, size_t count, size_t item_size) {
  const size_t offset = 64 * *lines;
  *lines += (count * item_size + 63) / 64;
  return offset;
}

/* Fails, naming `call`, unless `v` is a vector of the space. */
weft_status weft_space_check_vector(const char *call, const weft_space *space, const weft_vector *v);

#endif
