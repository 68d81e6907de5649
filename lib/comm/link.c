/* Sets links up: each sender offers its memory, and each receiver says whether it could map it. */
#include "lib/comm/link.h"

#include "lib/runtime/context.h"
#include "lib/runtime/ranks.h"

enum { SIGNAL, FIRST, SECOND, MEMORIES };

typedef struct {
  int node; /* -1: no offer */
  int reluctant, queued;
  weft_shared_key keys[MEMORIES]; /* of 0 bytes for none */
  size_t offsets[MEMORIES];
} offer;

typedef struct weft_handshake {
  weft_link link;
  offer offer;
  int accepted;
  MPI_Request requests[2];
  weft_shared mapped[MEMORIES]; /* unless an earlier link has the same region */
  struct weft_handshake *next;
} handshake;

static size_t signal_bytes(const weft_link *l) {
  return l->direction == WEFT_RECEIVE ? 0 : l->queued_bytes ? weft_queue_bytes(l->queued_bytes) : sizeof(weft_signal);
}

static void attach(handshake *h, void *signal) {
  if (h->offer.queued)
    h->link.queue = signal;
  else
    h->link.signal = signal;
}

weft_status weft_links_add(weft_links *links, weft_link description, weft_link **link) {
  handshake *h = NULL;
  WEFT_NEW(&links->pool, h, 1);
  h->link = description;
  *(links->last ? &links->last->next : &links->first) = h;
  links->last = h;
  links->signal_bytes += signal_bytes(&description);
  *link = &h->link;
  return WEFT_OK;
}

static char *map_once(const weft_links *links, const handshake *until, const weft_shared_key *key,
                      weft_shared *mapped) {
  for (const handshake *h = links->first; h != until; h = h->next)
    for (int i = 0; i < MEMORIES; i++)
      if (h->mapped[i].memory && h->mapped[i].key.inode == key->inode && h->mapped[i].key.process == key->process)
        return h->mapped[i].memory;
  return weft_shared_map(key, mapped) ? mapped->memory : NULL;
}

static bool accept_offer(const weft_context *context, const weft_links *links, handshake *h) {
  const offer *o = &h->offer;
  if (o->node < 0 || o->node != context->node || h->link.refuses || (o->reluctant && h->link.reluctant)) return false;
  char *memories[MEMORIES] = {0};
  for (int i = 0; i < MEMORIES; i++) {
    if (o->keys[i].bytes == 0) continue;
    char *region = map_once(links, h, &o->keys[i], &h->mapped[i]);
    if (!region) return false;
    memories[i] = region + o->offsets[i];
  }
  attach(h, memories[SIGNAL]);
  h->link.first.data = memories[FIRST];
  h->link.second.data = memories[SECOND];
  return true;
}

static bool add_memory(offer *o, int which, weft_link_memory memory) {
  if (!memory.region || !memory.region->open) return false;
  o->keys[which] = memory.region->key;
  o->offsets[which] = (size_t)(memory.data - memory.region->memory);
  return true;
}

static void start_offers(const weft_context *context, weft_links *links) {
  char *next = links->signals.memory;
  for (handshake *h = links->first; h; h = h->next) {
    const weft_link *l = &h->link;
    h->offer.node = -1;
    if (l->direction == WEFT_RECEIVE) {
      MPI_Irecv(&h->offer, sizeof h->offer, MPI_BYTE, l->peer, l->tag, context->message_comm, &h->requests[0]);
      continue;
    }
    h->offer.queued = l->queued_bytes > 0;
    if (add_memory(&h->offer, SIGNAL, (weft_link_memory){&links->signals, next}) &&
        (h->offer.queued || add_memory(&h->offer, FIRST, l->first)))
      h->offer.node = context->node;
    if (next) next += signal_bytes(l);
    add_memory(&h->offer, SECOND, l->second);
    h->offer.reluctant = l->reluctant;
    MPI_Isend(&h->offer, sizeof h->offer, MPI_BYTE, l->peer, l->tag, context->message_comm, &h->requests[0]);
  }
}

void weft_links_connect(weft_context *context, weft_links *links) {
  if (links->signal_bytes > 0 && context->node >= 0)
    (void)weft_shared_create(context, links->signal_bytes, &links->signals);
  start_offers(context, links);
  for (handshake *h = links->first; h; h = h->next) {
    const weft_link *l = &h->link;
    weft_ranks_wait(&h->requests[0]);
    if (l->direction == WEFT_SEND) {
      MPI_Irecv(&h->accepted, 1, MPI_INT, l->peer, l->tag, context->message_comm, &h->requests[1]);
    } else {
      h->accepted = accept_offer(context, links, h);
      MPI_Isend(&h->accepted, 1, MPI_INT, l->peer, l->tag, context->message_comm, &h->requests[1]);
    }
  }
  for (handshake *h = links->first; h; h = h->next) {
    weft_ranks_wait(&h->requests[1]);
    if (h->accepted && h->link.direction == WEFT_SEND) attach(h, links->signals.memory + h->offer.offsets[SIGNAL]);
  }
  weft_shared_close(&links->signals);
}

void weft_links_destroy(weft_links *links) {
  for (handshake *h = links->first; h; h = h->next)
    for (int i = 0; i < MEMORIES; i++) weft_shared_destroy(&h->mapped[i]);
  weft_shared_destroy(&links->signals);
  weft_pool_free(&links->pool);
}
