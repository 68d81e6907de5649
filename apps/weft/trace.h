/* The parts of `weft trace`: it adds up a trace in one pass, and reports and draws the sums. */
#ifndef WEFT_APP_TRACE_H
#define WEFT_APP_TRACE_H

#include "apps/weft/command.h"

#include <stdio.h>

enum { PICTURE_COLUMNS = 1200, MOST_ARROWS = 400 };

/* Times are in nanoseconds. */
typedef struct {
  int64_t count, time;
} amount;

/* One column of one lane in the picture, by a weighted majority vote of what ran there. */
typedef struct {
  int name;
  int64_t lead, busy;
} pixel;

typedef struct {
  amount tasks;
  amount *codelets;    /* by name; NULL until the lane has run a task */
  int64_t hiding;      /* time spent computing while the rank had a message in flight */
  int64_t flight_mark; /* the rank's `in_flight` when the running task began */
  bool computes;
  int depth, phases[64];
  int64_t since; /* of the last change of phase, or in the number of messages in flight */
  pixel pixels[PICTURE_COLUMNS];
} lane_tally;

typedef struct {
  int message_lane;
  int open;          /* messages that have begun and not ended */
  int64_t in_flight; /* time during which there was one */
  int64_t sent, bytes;
} rank_tally;

typedef struct {
  int series;
  int64_t number, left, arrived; /* `arrived` is -1 until it has */
  int from, to;                  /* lanes */
} arrow;

/* What happened from `from` to `to`. A task that crosses either counts with the time that it has within. */
typedef struct {
  const weft_trace_contents *contents;
  int64_t from, to;
  lane_tally *lanes;
  rank_tally *ranks;
  amount *phases; /* by name */
  int64_t message_count;
  arrow arrows[MOST_ARROWS]; /* the first */
} tally;

/* Free the tally even if this fails. */
weft_status tally_trace(weft_trace_reader *reader, int64_t from, int64_t to, tally *sums);
void free_tally(tally *sums);

/* An object of the figures that doc/traces.md defines. NULL if memory ran out. */
json_t *summarise_trace(const tally *sums);
void print_trace_summary(json_t *summary);

/* As SVG. */
void draw_trace(const tally *sums, json_t *summary, FILE *out);

#endif
