/* Adds up a trace's events. */
#include "apps/weft/trace.h"

#include <stdlib.h>

static int64_t clip(const tally *sums, int64_t time) {
  return time < sums->from ? sums->from : time > sums->to ? sums->to : time;
}

static int64_t column_start(const tally *sums, int column) {
  return sums->from + (int64_t)((double)(sums->to - sums->from) * column / PICTURE_COLUMNS);
}

static void paint(const tally *sums, pixel *pixels, int name, int64_t begin, int64_t end) {
  if (end <= begin) return;
  int column = (int)((double)(begin - sums->from) / (double)(sums->to - sums->from) * PICTURE_COLUMNS);
  for (; column < PICTURE_COLUMNS && begin < end; column++) {
    const int64_t edge = column_start(sums, column + 1), time = (end < edge ? end : edge) - begin;
    if (time <= 0) continue;
    pixel *at = &pixels[column];
    at->busy += time;
    at->lead += at->name == name ? time : -time;
    if (at->lead < 0) *at = (pixel){name, -at->lead, at->busy};
    begin += time;
  }
}

/* How long the rank has had messages in flight, up to now. */
static int64_t flight_time(const tally *sums, const rank_tally *rank, int64_t now) {
  return rank->in_flight + (rank->open > 0 ? now - sums->lanes[rank->message_lane].since : 0);
}

static weft_status add_task(tally *sums, const weft_trace_event *event, const rank_tally *rank) {
  lane_tally *lane = &sums->lanes[event->lane];
  const int64_t begin = clip(sums, event->begin), end = clip(sums, event->end);
  const int64_t mark = lane->flight_mark;
  lane->flight_mark = flight_time(sums, rank, clip(sums, event->time));
  if (event->kind == WEFT_EVENT_TASK_BEGIN || event->end < sums->from || event->begin > sums->to) return WEFT_OK;
  if (!lane->codelets) lane->codelets = calloc((size_t)sums->contents->name_count, sizeof *lane->codelets);
  WEFT_CHECK(lane->codelets, WEFT_ERROR_MEMORY, "out of memory");
  amount *totals[] = {&lane->tasks, &lane->codelets[event->name], &sums->phases[event->phase]};
  for (int i = 0; i < 3; i++) *totals[i] = (amount){totals[i]->count + 1, totals[i]->time + end - begin};
  lane->computes |= !event->communicates;
  if (!event->communicates) lane->hiding += lane->flight_mark - mark;
  paint(sums, lane->pixels, event->name, begin, end);
  return WEFT_OK;
}

static void add_phase(tally *sums, const weft_trace_event *event) {
  lane_tally *lane = &sums->lanes[event->lane];
  const int64_t now = clip(sums, event->time);
  if (lane->depth > 0) paint(sums, lane->pixels, lane->phases[lane->depth - 1], lane->since, now);
  lane->since = now;
  if (event->kind == WEFT_EVENT_PHASE_END && lane->depth > 0) lane->depth--;
  if (event->kind == WEFT_EVENT_PHASE_BEGIN && lane->depth < (int)(sizeof lane->phases / sizeof *lane->phases))
    lane->phases[lane->depth++] = event->name;
}

static void add_message(tally *sums, const weft_trace_event *event, rank_tally *rank) {
  lane_tally *lane = &sums->lanes[event->lane];
  const int64_t now = clip(sums, event->time);
  if (rank->open > 0) paint(sums, lane->pixels, 0, lane->since, now);
  rank->in_flight = flight_time(sums, rank, now);
  lane->since = now;
  rank->open += event->kind == WEFT_EVENT_SEND_BEGIN || event->kind == WEFT_EVENT_RECEIVE_BEGIN ? 1 : -1;
  if (event->kind == WEFT_EVENT_SEND_BEGIN && now == event->time) {
    rank->sent++;
    rank->bytes = rank->bytes < INT64_MAX / 2 ? rank->bytes + event->bytes : rank->bytes;
    if (sums->message_count < MOST_ARROWS)
      sums->arrows[sums->message_count] = (arrow){event->series, event->number, now, -1, event->lane, 0};
    sums->message_count++;
  }
  if (event->kind != WEFT_EVENT_RECEIVE_END || now != event->time || sums->message_count > MOST_ARROWS) return;
  for (arrow *each = sums->arrows; each < sums->arrows + sums->message_count; each++) {
    if (each->series != event->series || each->number != event->number) continue;
    each->arrived = now;
    each->to = event->lane;
  }
}

static weft_status allocate(tally *sums) {
  const weft_trace_contents *contents = sums->contents;
  sums->lanes = calloc((size_t)contents->lane_count, sizeof *sums->lanes);
  sums->ranks = calloc((size_t)contents->rank_count, sizeof *sums->ranks);
  sums->phases = calloc((size_t)contents->name_count, sizeof *sums->phases);
  WEFT_CHECK(sums->lanes && sums->ranks && sums->phases, WEFT_ERROR_MEMORY, "out of memory");
  for (int lane = 0; lane < contents->lane_count; lane++)
    if (contents->lanes[lane].kind == WEFT_LANE_MESSAGES) sums->ranks[contents->lanes[lane].rank].message_lane = lane;

  return WEFT_OK;
}

weft_status tally_trace(weft_trace_reader *reader, int64_t from, int64_t to, tally *sums) {
  *sums = (tally){.contents = weft_trace_get_contents(reader), .from = from, .to = to};
  WEFT_TRY(allocate(sums));
  for (weft_trace_event event;;) {
    WEFT_TRY(weft_trace_next(reader, &event));
    if (event.kind == WEFT_EVENT_NONE) break;
    rank_tally *rank = &sums->ranks[sums->contents->lanes[event.lane].rank];
    if (event.kind >= WEFT_EVENT_SEND_BEGIN)
      add_message(sums, &event, rank);
    else if (event.kind >= WEFT_EVENT_PHASE_BEGIN)
      add_phase(sums, &event);
    else
      WEFT_TRY(add_task(sums, &event, rank));
  }
  for (rank_tally *rank = sums->ranks; rank < sums->ranks + sums->contents->rank_count; rank++)
    rank->in_flight = flight_time(sums, rank, to); /* a run that was killed leaves messages open */
  return WEFT_OK;
}

void free_tally(tally *sums) {
  for (int lane = 0; sums->lanes && lane < sums->contents->lane_count; lane++) free(sums->lanes[lane].codelets);
  free(sums->lanes);
  free(sums->ranks);
  free(sums->phases);
}
