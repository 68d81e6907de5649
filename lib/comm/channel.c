/* Sets a channel up: its buffers, its links, and which buffer each segment is unpacked from. */
#include "lib/comm/channel_parts.h"
#include "lib/runtime/context.h"
#include "lib/runtime/ranks.h"
#include "lib/runtime/resident.h"

/* From here on, MPI's one copy between two arrays beats packing and unpacking. */
enum { LONG_MESSAGE = 32768, LINE = 64 };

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
  if (offset > 0) WEFT_TRY(weft_shared_create(context, offset, &channel->region));
  for (weft_port *p = first; p < end; p++) {
    const size_t count = (size_t)p->plan->count;
    offset -= shared_bytes(channel, p);
    if (shared_bytes(channel, p) > 0)
      weft_buffer_borrow(context, p->worker, channel->region.memory + offset, count, entry_bytes(channel), &p->buffer);
    else if (count > 0 && !on_cpu(p) && context->cuda_aware_mpi)
      WEFT_TRY(weft_buffer_create_on_gpu(context, p->worker, count, entry_bytes(channel), &p->buffer));
    else if (count > 0)
      WEFT_TRY(weft_buffer_create(context, WEFT_BUFFER_CROSSING, count, entry_bytes(channel), &p->buffer));
  }
  return WEFT_OK;
}

static bool is_dense(const weft_channel *channel, const weft_port *p) {
  const int width = channel->type.width;
  return p->shape.entry_stride == (int64_t)channel->block * width && p->shape.column_stride == width;
}

/* MPI must be able to use the array at its home, and the part's worker too. */
static bool suits_mpi(const weft_channel *channel, const weft_port *p) {
  bool suits = (on_cpu(p) || channel->context->cuda_aware_mpi) && is_dense(channel, p) &&
               starpu_data_get_home_node(p->array) == (int)starpu_worker_get_memory_node((unsigned)p->worker);
  for (const weft_segment *s = p->plan->segments; s < p->plan->segments + p->plan->segment_count; s++)
    suits &= s->consecutive >= 0 && s->rank != channel->context->rank;
  return suits;
}

/* The side that a port's messages in one direction come from. */
static weft_side_name source(weft_side_name side, weft_direction direction) {
  return direction == WEFT_SEND ? side : weft_opposite(side);
}

static int tag_of(const weft_channel *channel, const weft_segment *s, weft_side_name from) {
  return channel->tags.first + 2 * s->number + (int)from;
}

static weft_status add_links(weft_channel *channel, weft_port *p, weft_direction direction) {
  const weft_side_name from = source(p->side, direction);
  const bool long_messages =
      (size_t)p->plan->count * entry_bytes(channel) >= (size_t)LONG_MESSAGE * (size_t)p->plan->segment_count;
  weft_link end = {.direction = direction,
                   .first = {on_cpu(p) ? &channel->region : NULL, p->buffer.host},
                   .second = p->shared_array,
                   .refuses = !on_cpu(p),
                   .reluctant =
                       from == WEFT_OWNED_SIDE && long_messages && !p->shared_array.region && suits_mpi(channel, p),
                   .lends = true};
  WEFT_NEW(&channel->pool, p->links[direction], p->plan->segment_count);
  for (int i = 0; i < p->plan->segment_count; i++) {
    end.peer = p->plan->segments[i].rank;
    end.tag = tag_of(channel, &p->plan->segments[i], from);
    if (end.peer != channel->context->rank) WEFT_TRY(weft_links_add(&channel->links, end, &p->links[direction][i]));
  }
  return WEFT_OK;
}

static weft_status prepare(weft_channel *channel, const weft_halo_plan *plan, const weft_channel_part *parts) {
  WEFT_TRY(weft_tags_reserve(channel->context, 2 * plan->number_count, &channel->tags));
  WEFT_NEW(&channel->pool, channel->ports, plan->part_count);
  channel->part_count = plan->part_count;
  for (int i = 0; i < plan->part_count; i++) {
    for (weft_side_name side = 0; side < WEFT_SIDES; side++)
      channel->ports[i][side] = (weft_port){.plan = &plan->sides[i][side],
                                            .side = side,
                                            .worker = parts[i].worker,
                                            .array = parts[i].arrays[side],
                                            .shape = parts[i].shape};
    if (parts[i].owned.region && parts[i].owned.region->open)
      channel->ports[i][WEFT_OWNED_SIDE].shared_array = parts[i].owned;
  }
  WEFT_TRY(make_buffers(channel));
  for (weft_port *p = channel->ports[0]; p < channel->ports[plan->part_count]; p++)
    for (weft_direction direction = WEFT_SEND; direction <= WEFT_RECEIVE; direction++)
      WEFT_TRY(add_links(channel, p, direction));
  return WEFT_OK;
}

/* Another rank gets scattered entries sooner if the owner, which has just written them, packs them. */
static void decide_lending(const weft_channel *channel, weft_port *p) {
  weft_link *const *links = p->links[WEFT_SEND];
  p->lends_array = on_cpu(p) && is_dense(channel, p);
  for (int i = 0; i < p->plan->segment_count; i++)
    p->lends_array &= links[i] ? links[i]->signal && p->shared_array.region && p->plan->segments[i].consecutive >= 0
                               : on_cpu(channel->ports[p->plan->segments[i].part]);
  for (int i = 0; p->lends_array && i < p->plan->segment_count; i++)
    if (links[i]) links[i]->signal->uses_second = true;
}

static bool any_link(const weft_port *p, weft_direction direction) {
  for (int i = 0; i < p->plan->segment_count; i++)
    if (p->links[direction][i] && p->links[direction][i]->signal) return true;
  return false;
}

static weft_status make_transfer(weft_channel *channel, const weft_port *p, weft_direction direction, weft_way *way) {
  const weft_side_name from = source(p->side, direction);
  weft_message *messages = NULL;
  WEFT_NEW(&channel->pool, messages, p->plan->segment_count);
  int count = 0;
  for (int i = 0; i < p->plan->segment_count; i++) {
    const weft_segment *s = &p->plan->segments[i];
    if (p->links[direction][i])
      messages[count++] =
          (weft_message){s->rank, tag_of(channel, s, from), (size_t)(way->in_place ? s->consecutive : s->position),
                         (size_t)s->count, p->links[direction][i]};
  }
  return weft_transfer_create(channel->context, &channel->pool,
                              from == WEFT_OWNED_SIDE ? "ghost update" : "ghost accumulate", direction, messages, count,
                              &way->transfer);
}

/* Points a run at the sender's buffer or array, unless its segment comes through MPI. */
static void find_source(const weft_channel *channel, const weft_port *p, int segment, bool whole_update,
                        weft_way *way) {
  const weft_segment *s = &p->plan->segments[segment];
  const weft_link *link = p->links[WEFT_RECEIVE][segment];
  if (link && !link->signal) return;
  const weft_port *neighbour = link ? NULL : &channel->ports[s->part][weft_opposite(p->side)];
  const bool from_array = whole_update && (link ? link->signal->uses_second : neighbour->lends_array);
  weft_move_run *run = &way->runs[segment];
  run->position = from_array ? s->peer_consecutive : s->peer_position;
  if (run->position < 0) run->positions = 2 * p->plan->count + s->position;
  if (link) {
    run->lent = (void *)(from_array ? link->second.data : link->first.data);
    run->reads = &link->signal->read;
  } else {
    run->buffer = way->buffer_count++;
    way->buffers[run->buffer] =
        (struct starpu_data_descr){from_array ? neighbour->array : neighbour->buffer.handle, STARPU_R};
  }
}

/* Unpacking lists the port's own buffer even if all messages are lent: the receive task writes it, and so goes first.
 */
static weft_status make_way(weft_channel *channel, weft_port *p, int which) {
  const bool whole_update = which == WEFT_WHOLE_UPDATE;
  const bool sends = whole_update ? p->side == WEFT_OWNED_SIDE : which == WEFT_SEND;
  const weft_direction direction = sends ? WEFT_SEND : WEFT_RECEIVE;
  weft_way *way = &p->ways[which];
  way->in_place = whole_update && (p->lends_array || (suits_mpi(channel, p) && !any_link(p, direction)));
  const int count = p->plan->segment_count;
  WEFT_NEW(&channel->pool, way->runs, count);
  WEFT_NEW(&channel->pool, way->buffers, WEFT_PORT_BUFFER + 1 + count);
  way->buffers[WEFT_PORT_TABLE] = (struct starpu_data_descr){p->plan->table.handle, STARPU_R};
  way->buffers[WEFT_PORT_BUFFER] = (struct starpu_data_descr){p->buffer.handle, sends ? STARPU_W : STARPU_R};
  way->buffer_count = WEFT_PORT_BUFFER + (sends || has_messages(channel, p));
  for (int i = 0; i < count; i++) {
    const weft_segment *s = &p->plan->segments[i];
    way->runs[i] = (weft_move_run){.buffer = WEFT_PORT_BUFFER,
                                   .position = s->position,
                                   .count = s->count,
                                   .listed = s->position,
                                   .consecutive = s->consecutive};
    if (!sends) find_source(channel, p, i, whole_update, way);
  }
  return make_transfer(channel, p, direction, way);
}

static weft_status make_ways(weft_channel *channel) {
  for (weft_port *p = channel->ports[0]; p < channel->ports[channel->part_count]; p++)
    for (int which = 0; p->plan->count > 0 && which < WEFT_WAYS; which++) WEFT_TRY(make_way(channel, p, which));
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
  for (int i = 0; i < made->part_count; i++) decide_lending(made, &made->ports[i][WEFT_OWNED_SIDE]);
  WEFT_TRY(weft_agree(context, WEFT_OK)); /* after which the neighbours see those decisions */
  return weft_agree(context, make_ways(made));
}

void weft_channel_stop(weft_channel *channel) {
  if (!channel) return;
  for (int i = 0; i < channel->part_count; i++)
    for (int side = 0; side < WEFT_SIDES; side++) weft_buffer_destroy(&channel->ports[i][side].buffer);
}

void weft_channel_destroy(weft_channel *channel) {
  if (!channel) return;
  weft_links_destroy(&channel->links);
  weft_shared_destroy(&channel->region);
  weft_tags_release(channel->context, &channel->tags);
  weft_pool_free(&channel->pool);
}
