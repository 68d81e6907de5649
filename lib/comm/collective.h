/* What collectives are built from. An algorithm submits its copies, folds and messages once, into a graph. */
#ifndef WEFT_COMM_COLLECTIVE_H
#define WEFT_COMM_COLLECTIVE_H

#include "codelets/collective/codelets.h"
#include "lib/comm/message.h"
#include "lib/comm/pattern.h"
#include "lib/comm/region.h"
#include "lib/comm/types.h"
#include "lib/runtime/alarm.h"

#include <weft/collective.h>
#include <weft/graph.h>

/* So many ranks are sent to at a time, and received from. */
enum { WEFT_WINDOW = 16 };

struct weft_collective {
  weft_pool pool;
  weft_context *context;
  const char *name;
  MPI_Comm comm;     /* the caller's, during set-up */
  MPI_Comm own_comm; /* for MPI's own collective, if one is used */
  int rank, size;
  int *context_ranks;
  bool one_node;
  int worker;
  weft_tag_range tags;
  weft_links links;
  weft_region *lanes; /* its blocks order messages: a send's and a receive's for each place in the window */
  struct weft_belonging *belongings;
  weft_graph *graph;
  bool by_block; /* others depend on single tasks of the graph */

  weft_region *result; /* an allgather's */
  weft_global *offsets;
  weft_buffer overflow; /* a scan's */
  weft_watcher watcher;
};

typedef struct {
  /* Checks the caller's arguments and gives one of its regions, without communicating. */
  weft_status (*check)(weft_collective *c, void *request, const weft_region **region);
  /* Compares the arguments with other ranks', and fails on all or none. */
  weft_status (*compare)(weft_collective *c, void *request);
  /* Submits the tasks, without communicating. */
  weft_status (*submit)(weft_collective *c, void *request);
} weft_algorithm;

weft_status weft_collective_create(weft_context *context, MPI_Comm comm, const char *name,
                                   const weft_algorithm *algorithm, void *request, weft_collective **collective);

/* Fails unless the region is beside `first`, which may be itself, and holds `count` items of `size` bytes. */
weft_status weft_collective_check_region(const weft_collective *c, const weft_region *first, const weft_region *region,
                                         weft_global count, size_t size);

/* Zeroed memory for messages, and a buffer, that last as long as the collective. */
weft_status weft_collective_allocate(weft_collective *c, size_t bytes, int block_count, weft_region **region);
weft_status weft_collective_buffer(weft_collective *c, weft_buffer **buffer);

/* Whether messages can use the region where it is. */
bool weft_collective_reaches(const weft_collective *c, const weft_region *region);

/* Bytes from `offset` on. Tasks depend on the block, or on all for a negative one. */
typedef struct {
  const weft_region *region;
  int block;
  int64_t offset;
} weft_place;

static inline weft_place weft_whole(const weft_region *region) { return (weft_place){region, -1, 0}; }

/* `pattern` may be NULL for plain bytes. Pieces count from the places. */
weft_status weft_step_copy_pieces(weft_collective *c, const weft_pattern *pattern, bool packs, weft_place typed,
                                  weft_place packed, const weft_copy_piece *pieces, int count);
weft_status weft_step_copy(weft_collective *c, weft_place from, weft_place to, int64_t bytes);

/* The arguments' addresses are filled in. */
weft_status weft_step_fold(weft_collective *c, weft_fold_arguments arguments, weft_place to, weft_place a,
                           weft_place b);

/* Peers are ranks of the collective, and offsets count bytes from the place. A pair of ranks has one message at most in
 * each direction with each tag, which is 0 or 1. Tasks in one lane and direction run in turn. */
weft_status weft_step_messages(weft_collective *c, weft_direction direction, int lane, weft_place place,
                               const weft_message *messages, int count);
weft_status weft_step_message(weft_collective *c, weft_direction direction, int peer, weft_place place, int64_t bytes);

/* Each other rank's bytes within some region. With `by_block` tasks depend on that rank's block alone. */
typedef struct {
  const weft_region *region;
  bool by_block;
  const int64_t *offsets, *bytes;
} weft_spread;

/* Sends to every other rank and receives from it, `window` of them at a time, from the nearest on. */
weft_status weft_step_exchange(weft_collective *c, const weft_spread *out, const weft_spread *in, int window, int tag);

/* A place where `readers` ranks can each read the first bytes of the region, or where messages can write them. Then
 * deliver what was written. */
weft_status weft_step_readable(weft_collective *c, const weft_region *region, int64_t bytes, int readers,
                               const weft_region **readable);
weft_status weft_step_writable(weft_collective *c, const weft_region *region, int64_t bytes,
                               const weft_region **writable);
weft_status weft_step_deliver(weft_collective *c, const weft_region *written, const weft_region *region, int64_t bytes);

#endif
