/* Links: messages between ranks of one node that bypass MPI. The receiver reads the sender's memory, or a queue
 * into which the sender copies. */
#ifndef WEFT_COMM_LINK_H
#define WEFT_COMM_LINK_H

#include "lib/comm/queue.h"
#include "lib/comm/shared.h"
#include "lib/runtime/pool.h"

#include <weft/context.h>

typedef enum { WEFT_SEND, WEFT_RECEIVE } weft_direction;

/* In memory that both ends map. A message is out while `posted` is ahead of `read`. */
typedef struct {
  _Alignas(128) uint64_t posted;
  size_t bytes, offset;
  bool uses_second; /* set by the sender during set-up: some messages are in its second memory */
  _Alignas(128) uint64_t read;
} weft_signal;

/* The sender gives both fields, and the receiver learns `data`. */
typedef struct {
  const weft_shared *region;
  const char *data; /* within the region: what offsets count from */
} weft_link_memory;

/* One end of a series of messages. */
typedef struct {
  weft_direction direction;
  int peer, tag;
  weft_link_memory first, second; /* the second is optional; a sender needs the first, or a queue */
  size_t queued_bytes;            /* a sender that asks for a queue: the size of every message */
  bool refuses;                   /* a receiver that cannot link */
  bool reluctant;                 /* if both ends are, they use MPI */
  bool lends;          /* the receiver copies nothing: a later task reads the memory and then raises `read` */
  weft_signal *signal; /* one of these is set if they did link */
  weft_queue *queue;
} weft_link;

/* The links of one object. Starts as {0}. */
typedef struct {
  weft_pool pool;
  struct weft_handshake *first, *last;
  size_t signal_bytes;
  weft_shared signals; /* and queues, of its senders */
} weft_links;

/* The two ends add their links with one peer, tag and direction in the same order. Not collective. */
weft_status weft_links_add(weft_links *links, weft_link description, weft_link **link);

/* Waits for every peer to do the same, before any message with these tags. Ends that cannot link are left to MPI. */
void weft_links_connect(weft_context *context, weft_links *links);

void weft_links_destroy(weft_links *links);

#endif
