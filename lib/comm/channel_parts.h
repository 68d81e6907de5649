/* The inside of a channel. channel.c sets it up, and exchange.c submits its tasks.
 *
 * Each side of each part has a buffer, laid out by the plan's segments. Packing fills the whole buffer of the sending
 * side. The rank's own parts, and those of linked ranks, unpack straight from there. Other segments go through MPI into
 * the receiving side's buffer. */
#ifndef WEFT_COMM_CHANNEL_PARTS_H
#define WEFT_COMM_CHANNEL_PARTS_H

#include "lib/comm/channel.h"
#include "lib/comm/message.h"

enum { WEFT_PORT_ARRAY, WEFT_PORT_TABLE, WEFT_PORT_BUFFER }; /* a task's buffers; neighbours' follow */

/* One side of one part. */
typedef struct {
  const weft_side *plan;
  int worker;
  starpu_data_handle_t array;
  weft_move_shape shape;
  weft_buffer buffer;
  weft_link **links[2];           /* by weft_direction, for each segment */
  weft_move_run *packs, *unpacks; /* a run for each segment */
  struct starpu_data_descr *unpack_buffers;
  int unpack_buffer_count;
  weft_transfer *transfers[2];
  weft_transfer *transfers_in_place[2]; /* NULL unless an update's messages can use the array itself */
} weft_port;

struct weft_channel {
  weft_pool pool;
  weft_context *context;
  weft_type_facts type;
  int block;
  weft_tag_range tags;
  weft_shared region; /* the buffers of the CPUs' ports that have messages */
  weft_links links;
  int part_count;
  weft_port (*ports)[WEFT_SIDES];
};

static inline weft_side_name weft_opposite(weft_side_name side) {
  return side == WEFT_OWNED_SIDE ? WEFT_GHOST_SIDE : WEFT_OWNED_SIDE;
}

#endif
