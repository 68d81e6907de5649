/* Cuts an excerpt from a trace. */
#include "lib/runtime/trace/excerpt.h"

#include "lib/runtime/pool.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_DEPTH = 64 };

/* A series' messages that have left and not arrived are a list through the `begin` of their departures. Places in the
 * excerpt count from 1 here, and 0 is none. */
typedef struct {
  int64_t oldest, newest;
} flight;

typedef struct {
  weft_trace_event task; /* the last begin or end before the excerpt */
  bool in_task;
  int depth;
  int phases[MOST_DEPTH];
} lane_state;

typedef struct {
  weft_excerpt *excerpt;
  size_t capacity;
  lane_state *lanes;
  flight *flights; /* by series */
  size_t flight_count;
  int64_t items, messages;
  int64_t unended; /* tasks and messages */
  enum { BEFORE, WITHIN, AFTER } stage;
} cutter;

static weft_status keep(cutter *c, weft_trace_event event) {
  weft_excerpt *excerpt = c->excerpt;
  WEFT_TRY(weft_grow((void *)&excerpt->events, excerpt->count, &c->capacity, sizeof event));
  excerpt->events[excerpt->count++] = event;
  return WEFT_OK;
}

/* Begins or ends the phases that are open at an edge of the excerpt. */
static weft_status cut_phases(cutter *c, weft_event_kind kind, int64_t time) {
  for (int lane = 0; lane < c->excerpt->contents->lane_count; lane++) {
    const lane_state *state = &c->lanes[lane];
    for (int i = 0; i < state->depth; i++) {
      const int name = state->phases[kind == WEFT_EVENT_PHASE_BEGIN ? i : state->depth - 1 - i];
      WEFT_TRY(keep(c, (weft_trace_event){.kind = kind, .time = time, .lane = lane, .name = name}));
    }
  }
  return WEFT_OK;
}

static weft_status take_phase(cutter *c, const weft_trace_event *event) {
  lane_state *state = &c->lanes[event->lane];
  const bool begins = event->kind == WEFT_EVENT_PHASE_BEGIN;
  if (state->depth == (begins ? MOST_DEPTH : 0)) return WEFT_OK; /* only in a damaged file */
  if (begins) state->phases[state->depth] = event->name;
  state->depth += begins ? 1 : -1;
  c->items += begins && c->stage == WITHIN;
  return c->stage == WITHIN ? keep(c, *event) : WEFT_OK;
}

static weft_status take_task(cutter *c, const weft_trace_event *event) {
  const bool begins = event->kind == WEFT_EVENT_TASK_BEGIN;
  if (c->stage == BEFORE) c->lanes[event->lane].task = *event;
  if (begins ? c->stage != WITHIN : !c->lanes[event->lane].in_task) return WEFT_OK;
  c->lanes[event->lane].in_task = begins;
  c->unended += begins ? 1 : -1;
  c->items += begins;
  return keep(c, *event);
}

static weft_status enter(cutter *c) {
  c->stage = WITHIN;
  for (int lane = 0; lane < c->excerpt->contents->lane_count; lane++) {
    weft_trace_event task = c->lanes[lane].task;
    task.time = task.begin = c->excerpt->from;
    if (task.kind == WEFT_EVENT_TASK_BEGIN) WEFT_TRY(take_task(c, &task));
  }
  return cut_phases(c, WEFT_EVENT_PHASE_BEGIN, c->excerpt->from);
}

static weft_status take_departure(cutter *c, const weft_trace_event *event) {
  if (c->stage != WITHIN) return WEFT_OK;
  if (!c->flights || (size_t)event->series >= c->flight_count) {
    const size_t count = 2 * (size_t)event->series + 64;
    flight *more = reallocarray(c->flights, count, sizeof *more);
    WEFT_CHECK(more, WEFT_ERROR_MEMORY, "out of memory for a trace's messages");
    memset(more + c->flight_count, 0, (count - c->flight_count) * sizeof *more);
    c->flights = more;
    c->flight_count = count;
  }
  WEFT_TRY(keep(c, *event));
  flight *list = &c->flights[event->series];
  *(list->oldest ? &c->excerpt->events[list->newest - 1].begin : &list->oldest) = (int64_t)c->excerpt->count;
  list->newest = (int64_t)c->excerpt->count;
  c->unended++;
  c->items++;
  return WEFT_OK;
}

static weft_status take_arrival(cutter *c, weft_trace_event event) {
  flight *list = (size_t)event.series < c->flight_count ? &c->flights[event.series] : NULL;
  weft_trace_event *departure = list && list->oldest ? &c->excerpt->events[list->oldest - 1] : NULL;
  if (!departure || departure->number != event.number) return WEFT_OK;
  list->oldest = departure->begin;
  departure->number = event.number = ++c->messages;
  event.name = departure->name;
  c->unended--;
  return keep(c, event);
}

static weft_status take(cutter *c, const weft_trace_event *event) {
  switch (event->kind) {
  case WEFT_EVENT_TASK_BEGIN:
  case WEFT_EVENT_TASK_END:
    return take_task(c, event);
  case WEFT_EVENT_PHASE_BEGIN:
  case WEFT_EVENT_PHASE_END:
    return take_phase(c, event);
  case WEFT_EVENT_SEND_BEGIN:
    return take_departure(c, event);
  case WEFT_EVENT_RECEIVE_END:
    return take_arrival(c, *event);
  default:
    return WEFT_OK;
  }
}

/* A run that was killed leaves some. */
static void drop_lost_messages(cutter *c) {
  weft_excerpt *excerpt = c->excerpt;
  for (size_t i = 0; i < c->flight_count; i++)
    for (int64_t place = c->flights[i].oldest; place; place = excerpt->events[place - 1].begin)
      excerpt->events[place - 1].kind = WEFT_EVENT_NONE;
  size_t count = 0;
  for (size_t i = 0; i < excerpt->count; i++)
    if (excerpt->events[i].kind != WEFT_EVENT_NONE) excerpt->events[count++] = excerpt->events[i];
  excerpt->count = count;
}

static weft_status cut(cutter *c, weft_trace_reader *reader, int64_t limit) {
  weft_excerpt *excerpt = c->excerpt;
  for (weft_trace_event event; c->stage != AFTER || c->unended > 0;) {
    WEFT_TRY(weft_trace_next(reader, &event));
    const bool over = event.kind == WEFT_EVENT_NONE;
    if (c->stage == BEFORE && !over && event.time >= excerpt->from) WEFT_TRY(enter(c));
    if (c->stage == WITHIN && (over || event.time > excerpt->to || c->items >= limit)) {
      if (!over && event.time < excerpt->to) excerpt->to = event.time;
      WEFT_TRY(cut_phases(c, WEFT_EVENT_PHASE_END, excerpt->to));
      c->stage = AFTER;
    }
    if (over) break;
    WEFT_TRY(take(c, &event));
  }
  if (c->unended > 0) drop_lost_messages(c);
  return WEFT_OK;
}

weft_status weft_excerpt_read(weft_trace_reader *reader, int64_t from, int64_t to, int64_t limit,
                              weft_excerpt *excerpt) {
  const weft_trace_contents *contents = weft_trace_get_contents(reader);
  *excerpt = (weft_excerpt){.contents = contents, .from = from, .to = to < contents->length ? to : contents->length};
  cutter c = {.excerpt = excerpt, .lanes = calloc((size_t)contents->lane_count, sizeof *c.lanes)};
  const weft_status status = c.lanes ? cut(&c, reader, limit) : WEFT_FAIL(WEFT_ERROR_MEMORY, "out of memory");
  free(c.lanes);
  free(c.flights);
  return status;
}
