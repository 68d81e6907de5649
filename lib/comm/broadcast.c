/* Broadcast. */
#include "lib/comm/native.h"
#include "lib/runtime/ranks.h"

typedef struct {
  weft_region *region;
  size_t bytes;
  int root;
} broadcasting;

static weft_status check(weft_collective *c, void *given, const weft_region **region) {
  const broadcasting *b = given;
  *region = b->region;
  WEFT_CHECK(b->root >= 0 && b->root < c->size, WEFT_ERROR_ARGUMENT, "a broadcast's root is %d, of %d ranks", b->root,
             c->size);
  return weft_collective_check_region(c, b->region, b->region, (weft_global)b->bytes, 1);
}

static weft_status compare(weft_collective *c, void *given) {
  const broadcasting *b = given;
  WEFT_TRY(weft_ranks_check_same(c->comm, "a broadcast's root", b->root));
  WEFT_TRY(weft_ranks_check_same(c->comm, "a broadcast's size", (weft_global)b->bytes));
  weft_native_choose(c, true, b->region, (int64_t)b->bytes);
  return WEFT_OK;
}

/* Ranks count from the root. Rank i passes the bytes on to the ranks from i `fan` + 1 on. */
static weft_status broadcast_by_tree(weft_collective *c, const broadcasting *b, const weft_region *through) {
  const int fan = c->one_node ? WEFT_WINDOW : 2;
  const int index = (c->rank + c->size - b->root) % c->size;
  if (index > 0)
    WEFT_TRY(weft_step_message(c, WEFT_RECEIVE, ((index - 1) / fan + b->root) % c->size, weft_whole(through),
                               (int64_t)b->bytes));
  weft_message messages[WEFT_WINDOW];
  int count = 0;
  for (long child = (long)index * fan + 1; child < c->size && count < fan; child++)
    messages[count++] = (weft_message){.peer = (int)((child + b->root) % c->size), .count = b->bytes};
  return weft_step_messages(c, WEFT_SEND, 0, weft_whole(through), messages, count);
}

static weft_status submit(weft_collective *c, void *given) {
  const broadcasting *b = given;
  const bool root = c->rank == b->root;
  const weft_region *through = NULL;
  WEFT_TRY(root ? weft_step_readable(c, b->region, (int64_t)b->bytes, c->size - 1, &through)
                : weft_step_writable(c, b->region, (int64_t)b->bytes, &through));
  if (c->own_comm == MPI_COMM_NULL)
    WEFT_TRY(broadcast_by_tree(c, b, through));
  else
    WEFT_TRY(weft_native_broadcast(c, through, b->bytes, b->root));
  return root ? WEFT_OK : weft_step_deliver(c, through, b->region, (int64_t)b->bytes);
}

weft_status weft_broadcast_create(weft_context *context, MPI_Comm comm, weft_region *region, size_t bytes, int root,
                                  weft_collective **collective) {
  broadcasting b = {region, bytes, root};
  return weft_collective_create(context, comm, "broadcast", &(weft_algorithm){check, compare, submit}, &b, collective);
}
