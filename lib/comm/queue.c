/* Queues. A slot says itself when it is full, so a short message costs the receiver one line of the sender's cache. */
#include "lib/comm/queue.h"

#include <string.h>

enum { LINES = 128, SLOTS = 8, LONGEST_PIECE = WEFT_QUEUE_ROOM / SLOTS };

struct weft_queue {
  uint64_t posted, known_read; /* the sender's own */
  _Alignas(LINES) uint64_t read;
  _Alignas(LINES) char slots[];
};

typedef struct {
  uint64_t number; /* of the piece that it holds, from 1 */
  char piece[];
} slot;

static size_t piece_bytes(size_t left) { return left < LONGEST_PIECE ? left : LONGEST_PIECE; }
static size_t slot_bytes(size_t bytes) { return (sizeof(slot) + piece_bytes(bytes) + LINES - 1) / LINES * LINES; }

static slot *slot_of(weft_queue *queue, size_t bytes, uint64_t index) {
  return (slot *)(queue->slots + index % SLOTS * slot_bytes(bytes));
}

size_t weft_queue_bytes(size_t message_bytes) { return sizeof(weft_queue) + SLOTS * slot_bytes(message_bytes); }

static bool has_room(weft_queue *queue) {
  if (queue->posted - queue->known_read == SLOTS) queue->known_read = __atomic_load_n(&queue->read, __ATOMIC_ACQUIRE);
  return queue->posted - queue->known_read < SLOTS;
}

size_t weft_queue_put(weft_queue *queue, const char *message, size_t bytes, size_t done) {
  for (; done < bytes && has_room(queue); done += piece_bytes(bytes - done)) {
    slot *next = slot_of(queue, bytes, queue->posted);
    memcpy(next->piece, message + done, piece_bytes(bytes - done));
    __atomic_store_n(&next->number, ++queue->posted, __ATOMIC_RELEASE);
  }
  return done;
}

size_t weft_queue_take(weft_queue *queue, char *message, size_t bytes, size_t done) {
  for (; done < bytes; done += piece_bytes(bytes - done)) {
    const slot *next = slot_of(queue, bytes, queue->read);
    if (__atomic_load_n(&next->number, __ATOMIC_ACQUIRE) != queue->read + 1) break;
    memcpy(message + done, next->piece, piece_bytes(bytes - done));
    __atomic_store_n(&queue->read, queue->read + 1, __ATOMIC_RELEASE);
  }
  return done;
}
