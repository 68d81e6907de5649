/* The steps that collectives are made of, as tasks. */
#include "lib/comm/collective.h"
#include "lib/runtime/resident.h"
#include "lib/runtime/submit.h"

enum { SHORT_MESSAGE = 1000 }; /* bytes */

static char *address(weft_place place) { return place.region->memory + place.offset; }

static int handle_count(weft_place place) { return place.block < 0 ? place.region->block_count : 1; }

static weft_status submit(const weft_collective *c, weft_codelet *codelet, const void *arguments, size_t size,
                          const struct starpu_data_descr *buffers, int buffer_count) {
  return weft_submit(c->context, &(weft_task){.codelet = codelet,
                                              .worker = c->worker,
                                              .priority = WEFT_PRIORITY_BORDER,
                                              .arguments = arguments,
                                              .arguments_size = size,
                                              .buffers = buffers,
                                              .buffer_count = buffer_count});
}

weft_status weft_step_copy_pieces(weft_collective *c, const weft_pattern *pattern, bool packs, weft_place typed,
                                  weft_place packed, const weft_copy_piece *pieces, int count) {
  const weft_pattern plain = {0};
  if (!pattern) pattern = &plain;
  weft_copy_arguments arguments = {address(typed) + (pattern->run_count ? 0 : pattern->low),
                                   address(packed),
                                   packs,
                                   .size = pattern->size,
                                   .extent = pattern->extent,
                                   .run_count = pattern->run_count};
  for (int i = 0; i < count; i++) arguments.piece_count += pieces[i].bytes > 0;
  if (arguments.piece_count == 0) return WEFT_OK;
  weft_buffer *table = NULL;
  WEFT_TRY(weft_collective_buffer(c, &table));
  WEFT_TRY(weft_buffer_create(c->context, WEFT_BUFFER_CONSTANT, (size_t)arguments.piece_count, sizeof *pieces, table));
  uint64_t bits = 16 | pattern->bits | (uintptr_t)arguments.typed | (uintptr_t)arguments.packed;
  weft_copy_piece *next = table->host;
  for (const weft_copy_piece *piece = pieces; piece < pieces + count; piece++) {
    if (piece->bytes == 0) continue;
    *next++ = *piece;
    bits |= (uint64_t)(piece->typed | piece->packed | piece->bytes);
    if (piece->bytes > arguments.longest_piece) arguments.longest_piece = piece->bytes;
  }
  arguments.word = (int)(bits & -bits);

  struct starpu_data_descr *buffers = NULL;
  WEFT_NEW(&c->pool, buffers, 2 + handle_count(typed) + handle_count(packed));
  int buffer_count = 0;
  buffers[buffer_count++] = (struct starpu_data_descr){table->handle, STARPU_R};
  if (pattern->run_count) buffers[buffer_count++] = (struct starpu_data_descr){pattern->runs.handle, STARPU_R};
  weft_region_list(typed.region, typed.block, packs ? STARPU_R : STARPU_RW, buffers, &buffer_count);
  weft_region_list(packed.region, packed.block, packs ? STARPU_RW : STARPU_R, buffers, &buffer_count);
  return submit(c, &weft_collective_copy_codelet, &arguments, sizeof arguments, buffers, buffer_count);
}

weft_status weft_step_copy(weft_collective *c, weft_place from, weft_place to, int64_t bytes) {
  return weft_step_copy_pieces(c, NULL, true, from, to, &(weft_copy_piece){0, 0, bytes}, 1);
}

weft_status weft_step_fold(weft_collective *c, weft_fold_arguments arguments, weft_place to, weft_place a,
                           weft_place b) {
  if (arguments.count == 0) return WEFT_OK;
  arguments.to = address(to);
  arguments.a = address(a);
  arguments.b = address(b);
  struct starpu_data_descr *buffers = NULL;
  WEFT_NEW(&c->pool, buffers, handle_count(to) + handle_count(a) + handle_count(b));
  int count = 0;
  weft_region_list(to.region, to.block, STARPU_RW, buffers, &count);
  weft_region_list(a.region, a.block, STARPU_R, buffers, &count);
  weft_region_list(b.region, b.block, STARPU_R, buffers, &count);
  return submit(c, &weft_collective_fold_codelet, &arguments, sizeof arguments, buffers, count);
}

/* The sender of a short message need not wait until it is read; a longer one is read where it is, if others can map
 * that. What does not fit a queue whole would move only while both ranks are between tasks, and is left to MPI. */
static bool queue_pays(const weft_collective *c, const weft_region *region, size_t bytes) {
  return !weft_worker_is_gpu(c->worker) && bytes <= (region->shared.open ? SHORT_MESSAGE : WEFT_QUEUE_ROOM);
}

weft_status weft_step_messages(weft_collective *c, weft_direction direction, int lane, weft_place place,
                               const weft_message *messages, int count) {
  weft_message *kept = NULL;
  WEFT_NEW(&c->pool, kept, count);
  int kept_count = 0;
  for (const weft_message *m = messages; m < messages + count; m++) {
    if (m->count == 0) continue;
    weft_link *link = NULL;
    const weft_link end = {.direction = direction,
                           .peer = c->context_ranks[m->peer],
                           .tag = c->tags.first + m->tag,
                           .first = {&place.region->shared, address(place)},
                           .queued_bytes = queue_pays(c, place.region, m->count) ? m->count : 0,
                           .refuses = place.region->in_gpu_memory};
    WEFT_TRY(weft_links_add(&c->links, end, &link));
    kept[kept_count++] = (weft_message){end.peer, end.tag, m->offset, m->count, link};
  }
  weft_transfer *transfer = NULL;
  WEFT_TRY(weft_transfer_create(c->context, &c->pool, c->name, direction, kept, kept_count, &transfer));
  struct starpu_data_descr *buffers = NULL;
  WEFT_NEW(&c->pool, buffers, 1 + handle_count(place));
  int buffer_count = 0;
  weft_region_list(place.region, place.block, direction == WEFT_SEND ? STARPU_R : STARPU_RW, buffers, &buffer_count);
  weft_region_list(c->lanes, 2 * (lane % WEFT_WINDOW) + (int)direction, STARPU_RW, buffers, &buffer_count);
  return weft_transfer_submit_at(transfer, c->worker, address(place), 1, buffers, buffer_count);
}

/* Each peer has a lane, as far as they go, so that a round need not wait for the last one's message to be read. */
weft_status weft_step_message(weft_collective *c, weft_direction direction, int peer, weft_place place, int64_t bytes) {
  return weft_step_messages(c, direction, __builtin_ctz((unsigned)(peer ^ c->rank)), place,
                            &(weft_message){.peer = peer, .count = (size_t)bytes}, 1);
}

static weft_status exchange_group(weft_collective *c, weft_direction direction, const weft_spread *spread, int first,
                                  int count, int lane, int tag) {
  weft_message messages[WEFT_WINDOW];
  weft_place place = weft_whole(spread->region);
  for (int i = 0; i < count; i++) {
    const int peer = (c->rank + (direction == WEFT_SEND ? first + i : c->size - first - i)) % c->size;
    messages[i] = (weft_message){peer, tag, (size_t)spread->offsets[peer], (size_t)spread->bytes[peer], NULL};
    if (spread->by_block) place.block = peer;
  }
  return weft_step_messages(c, direction, lane, place, messages, count);
}

/* A task takes a whole window of peers, unless each is to be depended on alone. */
weft_status weft_step_exchange(weft_collective *c, const weft_spread *out, const weft_spread *in, int window, int tag) {
  const weft_spread *const spreads[] = {[WEFT_SEND] = out, [WEFT_RECEIVE] = in};
  for (int first = 1; first < c->size; first += window) {
    const int count = c->size - first < window ? c->size - first : window;
    for (weft_direction d = WEFT_SEND; d <= WEFT_RECEIVE; d++) {
      if (!spreads[d]->by_block) WEFT_TRY(exchange_group(c, d, spreads[d], first, count, 0, tag));
      for (int i = 0; spreads[d]->by_block && i < count; i++)
        WEFT_TRY(exchange_group(c, d, spreads[d], first + i, 1, i, tag));
    }
  }
  return WEFT_OK;
}

static weft_status stage_unless(weft_collective *c, bool serves, const weft_region *region, int64_t bytes,
                                const weft_region **used) {
  weft_region *staging = NULL;
  if (!serves) WEFT_TRY(weft_collective_allocate(c, (size_t)bytes, 1, &staging));
  *used = staging ? staging : region;
  return WEFT_OK;
}

weft_status weft_step_writable(weft_collective *c, const weft_region *region, int64_t bytes,
                               const weft_region **writable) {
  return stage_unless(c, weft_collective_reaches(c, region), region, bytes, writable);
}

weft_status weft_step_deliver(weft_collective *c, const weft_region *written, const weft_region *region,
                              int64_t bytes) {
  return written == region ? WEFT_OK : weft_step_copy(c, weft_whole(written), weft_whole(region), bytes);
}

/* One copy into shared memory, which all then read, beats one for each of them. */
weft_status weft_step_readable(weft_collective *c, const weft_region *region, int64_t bytes, int readers,
                               const weft_region **readable) {
  const bool copy_pays =
      c->one_node && readers > 1 && !weft_worker_is_gpu(c->worker) && !region->shared.open && bytes > SHORT_MESSAGE;
  WEFT_TRY(stage_unless(c, weft_collective_reaches(c, region) && !copy_pays, region, bytes, readable));
  return weft_step_deliver(c, region, *readable, bytes);
}
