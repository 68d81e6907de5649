/* The tasks of a ghost exchange.
 *
 * Each side of each part has a buffer, laid out by the plan's segments. Packing fills the whole buffer of the sending
 * side. Segments for other ranks go from there into the receiving side's buffer; the rank's own parts read each other's
 * buffers directly. */
#include "lib/comm/channel.h"

#include "lib/comm/message.h"
#include "lib/runtime/context.h"
#include "lib/runtime/ranks.h"
#include "lib/runtime/submit.h"

enum { ARRAY, TABLE, OWN_BUFFER, FIRST_NEIGHBOUR }; /* a task's buffers */

/* One side of one part. */
typedef struct {
  const weft_side *plan;
  starpu_data_handle_t array;
  weft_move_shape shape;
  weft_buffer buffer;
  weft_move_run *packs, *unpacks; /* a run for each segment */
  struct starpu_data_descr *unpack_buffers;
  int unpack_buffer_count;
  weft_transfer *transfers[2];          /* by weft_direction */
  weft_transfer *transfers_in_place[2]; /* NULL unless messages can use the array itself */
} port;

typedef struct {
  int worker;
  port ports[WEFT_SIDES];
} station;

struct weft_channel {
  weft_pool pool;
  weft_context *context;
  weft_type_facts type;
  int block;
  weft_tag_range tags;
  int station_count;
  station *stations;
};

static weft_side_name opposite(weft_side_name side) {
  return side == WEFT_OWNED_SIDE ? WEFT_GHOST_SIDE : WEFT_OWNED_SIDE;
}

static size_t entry_bytes(const weft_channel *channel) {
  return (size_t)channel->block * (size_t)channel->type.width * channel->type.real_bytes;
}

static weft_status make_transfers(weft_channel *channel, const port *p, weft_side_name side, bool in_place,
                                  weft_transfer *transfers[2]) {
  weft_message *messages = NULL;
  WEFT_NEW(&channel->pool, messages, p->plan->segment_count);
  for (weft_direction direction = WEFT_SEND; direction <= WEFT_RECEIVE; direction++) {
    const weft_side_name from = direction == WEFT_SEND ? side : opposite(side);
    int count = 0;
    for (const weft_segment *s = p->plan->segments; s < p->plan->segments + p->plan->segment_count; s++)
      if (s->rank != channel->context->rank)
        messages[count++] = (weft_message){s->rank, channel->tags.first + 2 * s->number + (int)from,
                                           (size_t)(in_place ? s->consecutive : s->position), (size_t)s->count};
    WEFT_TRY(weft_transfer_create(channel->context, &channel->pool,
                                  from == WEFT_OWNED_SIDE ? "ghost update" : "ghost accumulate", direction, messages,
                                  count, &transfers[direction]));
  }
  return WEFT_OK;
}

/* A GPU's array would have to come to the host whole. */
static bool can_skip_buffer(const weft_channel *channel, const station *at, const port *p) {
  const int width = channel->type.width;
  bool can = starpu_worker_get_type(at->worker) == STARPU_CPU_WORKER && p->shape.offset == 0 &&
             p->shape.entry_stride == (int64_t)channel->block * width &&
             (channel->block == 1 || p->shape.column_stride == width);
  for (const weft_segment *s = p->plan->segments; s < p->plan->segments + p->plan->segment_count; s++)
    can &= s->consecutive >= 0 && s->rank != channel->context->rank;
  return can;
}

static weft_status list_runs(weft_channel *channel, port *p, weft_side_name side) {
  const int count = p->plan->segment_count;
  WEFT_NEW(&channel->pool, p->packs, count);
  WEFT_NEW(&channel->pool, p->unpacks, count);
  WEFT_NEW(&channel->pool, p->unpack_buffers, FIRST_NEIGHBOUR + count);
  p->unpack_buffers[TABLE] = (struct starpu_data_descr){p->plan->table.handle, STARPU_R};
  p->unpack_buffer_count = OWN_BUFFER;
  int own_buffer = 0;
  for (int i = 0; i < count; i++) {
    const weft_segment *s = &p->plan->segments[i];
    p->packs[i] = p->unpacks[i] = (weft_move_run){OWN_BUFFER, s->position, s->count, s->position, s->consecutive};
    const bool local = s->rank == channel->context->rank;
    if (local) p->unpacks[i].position = s->peer_position;
    if (!local && own_buffer) {
      p->unpacks[i].buffer = own_buffer;
      continue;
    }
    const port *source = local ? &channel->stations[s->part].ports[opposite(side)] : p;
    p->unpacks[i].buffer = p->unpack_buffer_count;
    if (!local) own_buffer = p->unpack_buffer_count;
    p->unpack_buffers[p->unpack_buffer_count++] = (struct starpu_data_descr){source->buffer.handle, STARPU_R};
  }
  return WEFT_OK;
}

static weft_status build(weft_channel *channel, const weft_plan *plan, const weft_channel_part *parts) {
  WEFT_TRY(weft_tags_reserve(channel->context, 2 * plan->number_count, &channel->tags));
  WEFT_NEW(&channel->pool, channel->stations, plan->part_count);
  channel->station_count = plan->part_count;
  for (int i = 0; i < plan->part_count; i++) {
    channel->stations[i].worker = parts[i].worker;
    for (weft_side_name side = 0; side < WEFT_SIDES; side++) {
      port *p = &channel->stations[i].ports[side];
      *p = (port){.plan = &plan->sides[i][side], .array = parts[i].arrays[side], .shape = parts[i].shapes[side]};
      if (p->plan->count > 0)
        WEFT_TRY(weft_buffer_create(channel->context, WEFT_BUFFER_PINNED, (size_t)p->plan->count, entry_bytes(channel),
                                    &p->buffer));
    }
  }
  for (station *at = channel->stations; at < channel->stations + channel->station_count; at++) {
    for (weft_side_name side = 0; side < WEFT_SIDES; side++) {
      port *p = &at->ports[side];
      if (p->plan->count == 0) continue;
      WEFT_TRY(list_runs(channel, p, side));
      WEFT_TRY(make_transfers(channel, p, side, false, p->transfers));
      if (can_skip_buffer(channel, at, p)) WEFT_TRY(make_transfers(channel, p, side, true, p->transfers_in_place));
    }
  }
  return WEFT_OK;
}

weft_status weft_channel_create(weft_layout *layout, const weft_type_facts *type, int block,
                                const weft_channel_part *parts, weft_channel **channel) {
  weft_pool pool = {0};
  *channel = weft_pool_allocate(&pool, 1, sizeof **channel);
  if (*channel) **channel = (weft_channel){.pool = pool, .context = layout->context, .type = *type, .block = block};
  return weft_agree(layout->context, *channel ? build(*channel, &layout->plan, parts) : WEFT_ERROR_MEMORY);
}

void weft_channel_destroy(weft_channel *channel) {
  if (!channel) return;
  for (int i = 0; i < channel->station_count; i++)
    for (int side = 0; side < WEFT_SIDES; side++) weft_buffer_destroy(&channel->stations[i].ports[side].buffer);
  weft_tags_release(channel->context, &channel->tags);
  weft_pool_free(&channel->pool);
}

/* What is the same for all parts in one exchange. */
typedef struct {
  weft_side_name from;
  int first_column;
  bool whole; /* entries travel as they are */
  size_t entry_bytes;
  weft_move_arguments pack, unpack;
} exchange;

static weft_status describe_exchange(const weft_channel *channel, weft_side_name from, const weft_halo_options *options,
                                     exchange *e) {
  const weft_halo_options o = options ? *options : (weft_halo_options){0};
  const bool first_fits = o.first_column >= 0 && o.first_column < channel->block;
  WEFT_CHECK(first_fits && o.column_count >= 0 && o.column_count <= channel->block - o.first_column,
             WEFT_ERROR_ARGUMENT, "%d columns from column %d on are not within a block of %d", o.column_count,
             o.first_column, channel->block);
  const int columns = o.column_count ? o.column_count : channel->block - o.first_column;
  const weft_type_facts *type = &channel->type;
  WEFT_CHECK(!o.single_precision || type->real == WEFT_MOVE_DOUBLE || type->real == WEFT_MOVE_FLOAT,
             WEFT_ERROR_ARGUMENT, "%s values cannot travel in single precision", type->name);
  const bool rounds = o.single_precision && type->real == WEFT_MOVE_DOUBLE;
  const int values = columns * type->width;
  *e = (exchange){.from = from,
                  .first_column = o.first_column,
                  .whole = columns == channel->block && !rounds,
                  .entry_bytes = (size_t)values * (rounds ? sizeof(float) : type->real_bytes)};
  e->pack = e->unpack = (weft_move_arguments){
      .type = type->real, .values = values, .width = type->width, .message = {0, values, type->width}, .turn_count = 1};
  if (rounds) {
    e->pack.type = WEFT_MOVE_DOUBLE_TO_FLOAT;
    e->unpack.type = WEFT_MOVE_FLOAT_TO_DOUBLE;
  }
  if (from == WEFT_OWNED_SIDE) return WEFT_OK;
  if (o.reduction == WEFT_SUM) e->pack.action = WEFT_MOVE_TAKE;
  return weft_type_action(type, o.reduction, &e->unpack.action);
}

/* Sums must zero the ghosts, which packing does on its way, and cannot be received in place. */
static bool in_place(const exchange *e, const port *p) {
  return e->from == WEFT_OWNED_SIDE && e->whole && p->transfers_in_place[WEFT_SEND];
}

static weft_status submit_move(const weft_channel *channel, const station *at, const exchange *e, bool packs) {
  const port *p = &at->ports[packs ? e->from : opposite(e->from)];
  if (p->plan->count == 0 || in_place(e, p)) return WEFT_OK;
  weft_move_arguments arguments = packs ? e->pack : e->unpack;
  arguments.array = p->shape;
  arguments.array.offset += e->first_column * p->shape.column_stride;
  arguments.runs = packs ? p->packs : p->unpacks;
  arguments.run_count = p->plan->segment_count;
  const bool accumulates = arguments.action >= WEFT_MOVE_SUM;
  if (accumulates) {
    arguments.turns = p->plan->count;
    arguments.turn_count = p->plan->turn_count;
  }
  const struct starpu_data_descr pack_buffers[] = {
      {p->array, arguments.action == WEFT_MOVE_TAKE ? STARPU_RW : STARPU_R},
      {p->plan->table.handle, STARPU_R},
      {p->buffer.handle, STARPU_W}};
  p->unpack_buffers[ARRAY] = (struct starpu_data_descr){p->array, STARPU_RW};
  weft_codelet *unpack = accumulates ? &weft_halo_accumulate_codelet : &weft_halo_insert_codelet;
  return weft_submit(channel->context,
                     &(weft_task){.codelet = packs ? &weft_halo_pack_codelet : unpack,
                                  .worker = at->worker,
                                  .priority = WEFT_PRIORITY_MESSAGE,
                                  .arguments = &arguments,
                                  .arguments_size = sizeof arguments,
                                  .buffers = packs ? pack_buffers : p->unpack_buffers,
                                  .buffer_count = packs ? WEFT_COUNT(pack_buffers) : p->unpack_buffer_count,
                                  .work = 2.0 * p->plan->count * (double)e->entry_bytes});
}

static weft_status submit_messages(const station *at, const exchange *e, weft_direction direction) {
  const port *p = &at->ports[direction == WEFT_SEND ? e->from : opposite(e->from)];
  if (p->plan->count == 0) return WEFT_OK;
  if (!in_place(e, p))
    return weft_transfer_submit(p->transfers[direction],
                                (weft_transfer_use){at->worker, p->buffer.handle, e->entry_bytes, NULL});
  return weft_transfer_submit(p->transfers_in_place[direction],
                              (weft_transfer_use){at->worker, p->array, e->entry_bytes, p->buffer.handle});
}

weft_status weft_channel_begin(weft_channel *channel, weft_side_name from, const weft_halo_options *options) {
  exchange e;
  WEFT_TRY(describe_exchange(channel, from, options, &e));
  for (const station *at = channel->stations; at < channel->stations + channel->station_count; at++) {
    WEFT_TRY(submit_move(channel, at, &e, true));
    WEFT_TRY(submit_messages(at, &e, WEFT_SEND));
    WEFT_TRY(submit_messages(at, &e, WEFT_RECEIVE));
  }
  return WEFT_OK;
}

weft_status weft_channel_end(weft_channel *channel, weft_side_name from, const weft_halo_options *options) {
  exchange e;
  WEFT_TRY(describe_exchange(channel, from, options, &e));
  for (const station *at = channel->stations; at < channel->stations + channel->station_count; at++)
    WEFT_TRY(submit_move(channel, at, &e, false));
  return WEFT_OK;
}
