/* A channel carries the ghost exchanges of one vector: it has the buffers and tags that a plan lacks. */
#ifndef WEFT_COMM_CHANNEL_H
#define WEFT_COMM_CHANNEL_H

#include "lib/comm/layout.h"
#include "lib/comm/link.h"
#include "lib/comm/types.h"

typedef struct weft_channel weft_channel;

/* Where a part's values are. The shape counts real numbers. */
typedef struct {
  int worker;
  starpu_data_handle_t arrays[WEFT_SIDES];
  weft_move_shape shape;
  weft_link_memory owned; /* optional: the owned array, if the node's other ranks can map it */
} weft_channel_part;

/* Collective. Copies `parts`. Destroy the channel even if this fails. */
weft_status weft_channel_create(weft_layout *layout, const weft_type_facts *type, int block,
                                const weft_channel_part *parts, weft_channel **channel);

/* A channel ends in two steps, with the parts' arrays destroyed in between. The first waits for its messages. A task
 * that copies between two parts uses only their arrays, so nothing but their end waits for it. */
void weft_channel_stop(weft_channel *channel);
void weft_channel_destroy(weft_channel *channel);

/* An exchange in two halves. The first submits pack, send and receive, and the second insert or accumulate. An
 * accumulation's first half uses only the ghosts. */
weft_status weft_channel_begin(weft_channel *channel, weft_side_name from, const weft_halo_options *options);
weft_status weft_channel_end(weft_channel *channel, weft_side_name from, const weft_halo_options *options);

/* Sets a part's ghosts to zero, whatever their type and shape. */
weft_status weft_channel_clear(weft_channel *channel, int part);

#endif
