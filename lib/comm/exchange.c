/* The tasks of a ghost exchange. */
#include "lib/comm/channel_parts.h"
#include "lib/runtime/submit.h"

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

static const weft_way *way_of(const exchange *e, const weft_port *p, weft_direction direction) {
  return &p->ways[e->from == WEFT_OWNED_SIDE && e->whole ? WEFT_WHOLE_UPDATE : (int)direction];
}

static weft_status submit_move(const weft_channel *channel, const weft_port *ports, const exchange *e, bool packs) {
  const weft_port *p = &ports[packs ? e->from : weft_opposite(e->from)];
  const weft_way *way = way_of(e, p, packs ? WEFT_SEND : WEFT_RECEIVE);
  if (p->plan->count == 0 || way->in_place) return WEFT_OK;
  weft_move_arguments arguments = packs ? e->pack : e->unpack;
  arguments.array = p->shape;
  arguments.array.offset += e->first_column * p->shape.column_stride;
  arguments.runs = way->runs;
  arguments.run_count = p->plan->segment_count;
  const bool accumulates = arguments.action >= WEFT_MOVE_SUM;
  if (accumulates) {
    arguments.turns = p->plan->count;
    arguments.turn_count = p->plan->turn_count;
  }
  way->buffers[WEFT_PORT_ARRAY] =
      (struct starpu_data_descr){p->array, packs && arguments.action == WEFT_MOVE_COPY ? STARPU_R : STARPU_RW};
  weft_codelet *unpack = accumulates ? &weft_halo_accumulate_codelet : &weft_halo_insert_codelet;
  return weft_submit(channel->context, &(weft_task){.codelet = packs ? &weft_halo_pack_codelet : unpack,
                                                    .worker = p->worker,
                                                    .priority = WEFT_PRIORITY_MESSAGE,
                                                    .arguments = &arguments,
                                                    .arguments_size = sizeof arguments,
                                                    .buffers = way->buffers,
                                                    .buffer_count = way->buffer_count,
                                                    .work = 2.0 * p->plan->count * (double)e->entry_bytes});
}

static weft_status submit_messages(const weft_port *ports, const exchange *e, weft_direction direction) {
  const weft_port *p = &ports[direction == WEFT_SEND ? e->from : weft_opposite(e->from)];
  const weft_way *way = way_of(e, p, direction);
  if (p->plan->count == 0) return WEFT_OK;
  return weft_transfer_submit(way->transfer,
                              way->in_place ? (weft_transfer_use){p->worker, p->array, e->entry_bytes, p->buffer.handle}
                                            : (weft_transfer_use){p->worker, p->buffer.handle, e->entry_bytes, NULL});
}

/* With bad options it is an exchange of nothing, which ranks with other options see as an error and not as a hang. */
static weft_status describe_or_empty(const weft_channel *channel, weft_side_name from, const weft_halo_options *options,
                                     exchange *e) {
  const weft_status status = describe_exchange(channel, from, options, e);
  if (status != WEFT_OK) *e = (exchange){.from = from, .pack.width = 1, .unpack.width = 1};
  return status;
}

weft_status weft_channel_begin(weft_channel *channel, weft_side_name from, const weft_halo_options *options) {
  exchange e;
  const weft_status status = describe_or_empty(channel, from, options, &e);
  for (int part = 0; part < channel->part_count; part++) {
    WEFT_TRY(submit_move(channel, channel->ports[part], &e, true));
    WEFT_TRY(submit_messages(channel->ports[part], &e, WEFT_SEND));
    WEFT_TRY(submit_messages(channel->ports[part], &e, WEFT_RECEIVE));
  }
  return status;
}

weft_status weft_channel_end(weft_channel *channel, weft_side_name from, const weft_halo_options *options) {
  exchange e;
  const weft_status status = describe_or_empty(channel, from, options, &e);
  for (int part = 0; part < channel->part_count; part++)
    WEFT_TRY(submit_move(channel, channel->ports[part], &e, false));
  return status;
}

/* Packing for a sum does that. */
weft_status weft_channel_clear(weft_channel *channel, int part) {
  exchange e;
  WEFT_TRY(describe_exchange(channel, WEFT_GHOST_SIDE, NULL, &e));
  return submit_move(channel, channel->ports[part], &e, true);
}
