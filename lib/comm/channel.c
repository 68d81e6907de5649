/* Sets a channel up: its buffers, its links, and which buffer each segment is unpacked from. */
#include "lib/comm/channel_parts.h"
#include "lib/runtime/context.h"
#include "lib/runtime/ranks.h"
#include "lib/runtime/resident.h"

/* From here on, MPI's one copy between two arrays beats packing and unpacking. */
enum { LONG_MESSAGE = 1 << 20, LINE = 64 };

static size_t entry_bytes(const weft_channel *channel) {
  return (size_t)channel->block * (size_t)channel->type.width * channel->type.real_bytes;
}

static bool on_cpu(const weft_port *p) { return !weft_worker_is_gpu(p->worker); }

static bool has_messages(const weft_channel *channel, const weft_port *p) {
  for (int i = 0; i < p->plan->segment_count; i++)
    if (p->plan->segments[i].rank != channel->context->rank) return true;
  return false;
}

static size_t shared_bytes(const weft_channel *channel, const weft_port *p) {
  return on_cpu(p) && has_messages(channel, p) ? ((size_t)p->plan->count * entry_bytes(channel) / LINE + 1) * LINE : 0;
}

static weft_status make_buffers(weft_channel *channel) {
  weft_context *context = channel->context;
  weft_port *const first = channel->ports[0];
  weft_port *const end = channel->ports[channel->part_count];
  size_t offset = 0;
  for (const weft_port *p = first; p < end; p++) offset += shared_bytes(channel, p);
  if (offset > 0) WEFT_TRY(weft_shared_create(offset, &channel->region));
  for (weft_port *p = first; p < end; p++) {
    const size_t count = (size_t)p->plan->count;
    offset -= shared_bytes(channel, p);
    if (shared_bytes(channel, p) > 0)
      weft_buffer_borrow(context, p->worker, channel->region.memory + offset, count, entry_bytes(channel), &p->buffer);
    else if (count > 0 && !on_cpu(p) && context->cuda_aware_mpi)
      WEFT_TRY(weft_buffer_create_on_gpu(context, p->worker, count, entry_bytes(channel), &p->buffer));
    else if (count > 0)
      WEFT_TRY(weft_buffer_create(context, WEFT_BUFFER_PINNED, count, entry_bytes(channel), &p->buffer));
  }
  return WEFT_OK;
}

/* MPI must be able to use the array at its home, and the part's worker too. */
static bool can_skip_buffer(const weft_channel *channel, const weft_port *p) {
  const int width = channel->type.width;
  bool can = (on_cpu(p) || channel->context->cuda_aware_mpi) &&
             starpu_data_get_home_node(p->array) == (int)starpu_worker_get_memory_node((unsigned)p->worker) &&
             p->shape.entry_stride == (int64_t)channel->block * width &&
             (channel->block == 1 || p->shape.column_stride == width);
  for (const weft_segment *s = p->plan->segments; s < p->plan->segments + p->plan->segment_count; s++)
    can &= s->consecutive >= 0 && s->rank != channel->context->rank;
  return can;
}

/* The side that a port's messages in one direction come from. */
static weft_side_name source(weft_side_name side, weft_direction direction) {
  return direction == WEFT_SEND ? side : weft_opposite(side);
}

static int tag_of(const weft_channel *channel, const weft_segment *s, weft_side_name from) {
  return channel->tags.first + 2 * s->number + (int)from;
}

static weft_status add_links(weft_channel *channel, weft_port *p, weft_side_name side, weft_direction direction) {
  const weft_side_name from = source(side, direction);
  const bool prefers_array =
      from == WEFT_OWNED_SIDE && can_skip_buffer(channel, p) &&
      (size_t)p->plan->count * entry_bytes(channel) >= (size_t)LONG_MESSAGE * (size_t)p->plan->segment_count;
  WEFT_NEW(&channel->pool, p->links[direction], p->plan->segment_count);
  for (int i = 0; i < p->plan->segment_count; i++) {
    const weft_segment *s = &p->plan->segments[i];
    if (s->rank == channel->context->rank) continue;
    WEFT_TRY(weft_links_add(&channel->links,
                            (weft_link){.direction = direction,
                                        .peer = s->rank,
                                        .tag = tag_of(channel, s, from),
                                        .region = on_cpu(p) ? &channel->region : NULL,
                                        .data = p->buffer.host,
                                        .refuses = !on_cpu(p),
                                        .reluctant = prefers_array,
                                        .lends = true},
                            &p->links[direction][i]));
  }
  return WEFT_OK;
}

static weft_status prepare(weft_channel *channel, const weft_plan *plan, const weft_channel_part *parts) {
  WEFT_TRY(weft_tags_reserve(channel->context, 2 * plan->number_count, &channel->tags));
  WEFT_NEW(&channel->pool, channel->ports, plan->part_count);
  channel->part_count = plan->part_count;
  for (int i = 0; i < plan->part_count; i++)
    for (weft_side_name side = 0; side < WEFT_SIDES; side++)
      channel->ports[i][side] = (weft_port){.plan = &plan->sides[i][side],
                                            .worker = parts[i].worker,
                                            .array = parts[i].arrays[side],
                                            .shape = parts[i].shape};
  WEFT_TRY(make_buffers(channel));
  for (int i = 0; i < plan->part_count; i++)
    for (weft_side_name side = 0; side < WEFT_SIDES; side++)
      for (weft_direction direction = WEFT_SEND; direction <= WEFT_RECEIVE; direction++)
        WEFT_TRY(add_links(channel, &channel->ports[i][side], side, direction));
  return WEFT_OK;
}

static weft_status make_transfer(weft_channel *channel, weft_port *p, weft_side_name side, weft_direction direction,
                                 bool in_place) {
  const weft_side_name from = source(side, direction);
  weft_message *messages = NULL;
  WEFT_NEW(&channel->pool, messages, p->plan->segment_count);
  int count = 0;
  for (int i = 0; i < p->plan->segment_count; i++) {
    const weft_segment *s = &p->plan->segments[i];
    const weft_link *link = p->links[direction][i];
    if (!link) continue;
    if (in_place && link->signal) return WEFT_OK;
    messages[count++] = (weft_message){s->rank, tag_of(channel, s, from),
                                       (size_t)(in_place ? s->consecutive : s->position), (size_t)s->count, link};
  }
  return weft_transfer_create(channel->context, &channel->pool,
                              from == WEFT_OWNED_SIDE ? "ghost update" : "ghost accumulate", direction, messages, count,
                              &(in_place ? p->transfers_in_place : p->transfers)[direction]);
}

/* The port's own buffer is listed even if all its messages are lent: the receive task writes it, and so goes first. */
static weft_status list_runs(weft_channel *channel, weft_port *p, weft_side_name side) {
  const int count = p->plan->segment_count;
  WEFT_NEW(&channel->pool, p->packs, count);
  WEFT_NEW(&channel->pool, p->unpacks, count);
  WEFT_NEW(&channel->pool, p->unpack_buffers, WEFT_PORT_BUFFER + 1 + count);
  p->unpack_buffers[WEFT_PORT_TABLE] = (struct starpu_data_descr){p->plan->table.handle, STARPU_R};
  p->unpack_buffers[WEFT_PORT_BUFFER] = (struct starpu_data_descr){p->buffer.handle, STARPU_R};
  p->unpack_buffer_count = WEFT_PORT_BUFFER + has_messages(channel, p);
  for (int i = 0; i < count; i++) {
    const weft_segment *s = &p->plan->segments[i];
    const weft_link *link = p->links[WEFT_RECEIVE][i];
    weft_move_run *unpack = &p->unpacks[i];
    *unpack = p->packs[i] =
        (weft_move_run){WEFT_PORT_BUFFER, s->position, s->count, s->position, s->consecutive, NULL, NULL};
    if (link && !link->signal) continue;
    unpack->position = s->peer_position;
    if (link) {
      unpack->lent = (void *)link->data;
      unpack->reads = &link->signal->read;
    } else {
      unpack->buffer = p->unpack_buffer_count++;
      p->unpack_buffers[unpack->buffer] =
          (struct starpu_data_descr){channel->ports[s->part][weft_opposite(side)].buffer.handle, STARPU_R};
    }
  }
  return WEFT_OK;
}

static weft_status complete(weft_channel *channel) {
  for (int i = 0; i < channel->part_count; i++) {
    for (weft_side_name side = 0; side < WEFT_SIDES; side++) {
      weft_port *p = &channel->ports[i][side];
      if (p->plan->count == 0) continue;
      WEFT_TRY(list_runs(channel, p, side));
      WEFT_TRY(make_transfer(channel, p, side, WEFT_SEND, false));
      WEFT_TRY(make_transfer(channel, p, side, WEFT_RECEIVE, false));
      if (can_skip_buffer(channel, p))
        WEFT_TRY(make_transfer(channel, p, side, side == WEFT_OWNED_SIDE ? WEFT_SEND : WEFT_RECEIVE, true));
    }
  }
  return WEFT_OK;
}

weft_status weft_channel_create(weft_layout *layout, const weft_type_facts *type, int block,
                                const weft_channel_part *parts, weft_channel **channel) {
  weft_context *context = layout->context;
  weft_pool pool = {0};
  weft_channel *made = *channel = weft_pool_allocate(&pool, 1, sizeof *made);
  if (made) *made = (weft_channel){.pool = pool, .context = context, .type = *type, .block = block};
  WEFT_TRY_ALL(context, made ? prepare(made, &layout->plan, parts) : WEFT_ERROR_MEMORY);
  weft_links_connect(context, &made->links);
  weft_shared_close(&made->region);
  return weft_agree(context, complete(made));
}

void weft_channel_destroy(weft_channel *channel) {
  if (!channel) return;
  for (int i = 0; i < channel->part_count; i++)
    for (int side = 0; side < WEFT_SIDES; side++) weft_buffer_destroy(&channel->ports[i][side].buffer);
  weft_links_destroy(&channel->links);
  weft_shared_destroy(&channel->region);
  weft_tags_release(channel->context, &channel->tags);
  weft_pool_free(&channel->pool);
}
