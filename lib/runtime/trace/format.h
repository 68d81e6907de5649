/* The file that each rank writes: a header, and then blocks in the order in which they filled. Users keep these files,
 * so any change to what is below needs a new WEFT_TRACE_VERSION. Numbers have the writer's byte order. */
#ifndef WEFT_RUNTIME_TRACE_FORMAT_H
#define WEFT_RUNTIME_TRACE_FORMAT_H

#include <weft/trace.h>

#define WEFT_TRACE_MAGIC "WEFTRACE"
#define WEFT_TRACE_FILE "rank-%d.events"

enum {
  WEFT_TRACE_VERSION = 1,
  WEFT_TRACE_MAX_LANES = 4096,
  WEFT_TRACE_MAX_NAMES = 1 << 15,
  WEFT_TRACE_NAME_SIZE = 256, /* at most, with the final zero */
  WEFT_TRACE_APPLICATION_LANE = 0,
  WEFT_TRACE_MESSAGE_LANE = 1
};

/* One moment, in nanoseconds: on the rank's clock, which its records use, and since the start of the trace. */
typedef struct {
  int64_t local, common;
} weft_trace_moment;

typedef struct {
  char magic[8];
  int32_t version;
  int32_t rank, rank_count;
  int32_t lane_count;
  int64_t run;                   /* the same on all ranks */
  weft_trace_moment first, last; /* `last` is zero until the run ends */
  int64_t size;                  /* of the file, likewise */
} weft_trace_header;

typedef enum {
  WEFT_BLOCK_LANE,   /* the name of lane `index`, whose weft_lane_kind is `detail` */
  WEFT_BLOCK_NAME,   /* name `index`. They count from 1, and come before their first use. */
  WEFT_BLOCK_RECORDS /* the next records of lane `index`, which are in the order of time */
} weft_block_kind;

/* `size` bytes follow, a multiple of 8. Text is padded with at least one zero. */
typedef struct {
  uint32_t kind, index, detail, size;
} weft_trace_block;

typedef struct {
  int64_t time;
  int64_t amount; /* a task's duration, or a message's bytes */
  int32_t peer, tag;
  uint16_t name, phase;
  uint16_t kind; /* a weft_event_kind; a task has only its WEFT_EVENT_TASK_BEGIN */
  uint16_t communicates;
} weft_trace_record;

/* What a clock that read `local` means, given two moments at which that is known; `last` may be zero. */
static inline int64_t weft_trace_interpolate(weft_trace_moment first, weft_trace_moment last, int64_t local) {
  const int64_t span = last.local - first.local;
  const int64_t since = local - first.local;
  const double drift = last.local != 0 && span > 0 ? (double)(last.common - first.common - span) / (double)span : 0;
  return first.common + since + (int64_t)(drift * (double)since);
}

#endif
