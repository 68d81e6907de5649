/* A part's cells by their slots, for set-up that needs only a few of a cell's nodes. */
#ifndef WEFT_FEM_SLOTS_H
#define WEFT_FEM_SLOTS_H

#include "lib/fem/space.h"

/* The bit of a fixed code that concerns a cell's node k. */
int32_t weft_space_fixed_bit(const weft_space *space, int k);

enum { WEFT_SLOTS_IN_RUN = 4096 }; /* for light work */

/* Calls `work` on all workers, for runs of each part's slots. Run k has `grain` of them, or the rest, from k `grain`
 * on. */
typedef weft_status weft_slot_work(void *data, int part, weft_local first, weft_local end);
weft_status weft_space_for_slots(const weft_space *space, weft_local grain, weft_slot_work *work, void *data);

#endif
