/* The inside of a channel. channel.c sets it up, and exchange.c submits its tasks.
 *
 * Each side of each part has a buffer, laid out by the plan's segments. Packing fills the whole buffer of the sending
 * side. The rank's own parts, and those of linked ranks, unpack straight from there. Other segments go through MPI into
 * the receiving side's buffer.
 *
 * An update of whole entries can do with less. A part whose neighbours can all read its array packs nothing, and they
 * gather from it. MPI can send or receive in an array where every segment is consecutive. */
#ifndef WEFT_COMM_CHANNEL_PARTS_H
#define WEFT_COMM_CHANNEL_PARTS_H

#include "lib/comm/channel.h"
#include "lib/comm/message.h"

enum { WEFT_PORT_ARRAY, WEFT_PORT_TABLE, WEFT_PORT_BUFFER }; /* a task's buffers; neighbours' follow */

/* How a port sends, or receives. */
typedef struct {
  weft_transfer *transfer;
  bool in_place;       /* messages use the array, and nothing is packed or unpacked */
  weft_move_run *runs; /* for each segment */
  struct starpu_data_descr *buffers;
  int buffer_count;
} weft_way;

enum { WEFT_WHOLE_UPDATE = WEFT_RECEIVE + 1, WEFT_WAYS }; /* a send on the owned side, a receive on the ghost side */

/* One side of one part. */
typedef struct {
  const weft_side *plan;
  weft_side_name side;
  int worker;
  starpu_data_handle_t array;
  weft_move_shape shape;
  weft_link_memory shared_array;
  bool lends_array;
  weft_buffer buffer;
  weft_link **links[2]; /* by weft_direction, for each segment */
  weft_way ways[WEFT_WAYS];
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
