/* A part's cells by their slots, for set-up that needs only a few of a cell's nodes. */
#ifndef WEFT_FEM_SLOTS_H
#define WEFT_FEM_SLOTS_H

#include "lib/fem/space.h"

/* The index of a cell's first node. The others follow the part's `group` apart. */
static inline const uint32_t *weft_slot_indices(const weft_space *space, const weft_space_part *part, weft_local slot) {
  return (const uint32_t *)weft_part_array(part, part->plan.indices) +
         weft_interleaved(slot, space->cell_size, part->plan.group);
}

/* The part's node that such an index stands for. */
static inline weft_local weft_index_node(const weft_space_part *part, uint32_t index) {
  const weft_local low = (weft_local)(index & WEFT_NODE_MASK);
  const int32_t *extra_nodes = weft_part_array(part, part->plan.extra_nodes);
  return part->on_gpu && index >> WEFT_TAG_SHIFT == WEFT_EXTRA ? extra_nodes[low] : low;
}

/* The bit of a fixed code that concerns a cell's node k. */
int32_t weft_space_fixed_bit(const weft_space *space, int k);

enum { WEFT_SLOTS_IN_RUN = 4096 }; /* for light work */

/* Calls `work` on all workers, for runs of each part's slots. Run k has `grain` of them, or the rest, from k `grain`
 * on. */
typedef weft_status weft_slot_work(void *data, int part, weft_local first, weft_local end);
weft_status weft_space_for_slots(const weft_space *space, weft_local grain, weft_slot_work *work, void *data);

#endif
