/* Queues: a ring of slots in memory that two ranks map, through which the sender copies messages of one size. The
 * sender's own memory need not be shared, and it is free again as soon as the message is in the ring. */
#ifndef WEFT_COMM_QUEUE_H
#define WEFT_COMM_QUEUE_H

#include <weft/base.h>

enum { WEFT_QUEUE_ROOM = 128 << 10 }; /* the longest message that fits whole, in bytes */

/* Starts as zeros, on a multiple of 128 bytes. */
typedef struct weft_queue weft_queue;

/* The memory that a queue for such messages takes: a multiple of 128 bytes. */
size_t weft_queue_bytes(size_t message_bytes);

/* Each moves as much of a message as it can without waiting, from `done` bytes on, and returns how many are done then.
 */
size_t weft_queue_put(weft_queue *queue, const char *message, size_t bytes, size_t done);
size_t weft_queue_take(weft_queue *queue, char *message, size_t bytes, size_t done);

#endif
