/* A rank's trace file while it is written. Each lane fills a block of its own, so memory stays bounded. */
#ifndef WEFT_RUNTIME_TRACE_JOURNAL_H
#define WEFT_RUNTIME_TRACE_JOURNAL_H

#include "lib/runtime/trace/format.h"

#include <time.h>

typedef struct weft_journal weft_journal;

enum { WEFT_LANE_RECORDS = 2048 };

/* One thread at a time writes to a lane. */
typedef struct {
  weft_journal *journal;
  size_t count;
  weft_trace_block block; /* `records` follow it without a gap */
  weft_trace_record records[WEFT_LANE_RECORDS];
} weft_lane;

static inline int64_t weft_trace_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* Fails if the file exists. Destroy the journal even then. */
weft_status weft_journal_create(const char *folder, int rank, weft_journal **journal);

/* Removes the file of a journal that was not ended, so that a context that did not start can be tried again. */
void weft_journal_destroy(weft_journal *journal);

/* The lane lives as long as the journal. */
weft_status weft_journal_add_lane(weft_journal *journal, weft_lane_kind kind, const char *name, weft_lane **lane);

/* Once all lanes are added. Fills in the header's other fields. */
void weft_journal_begin(weft_journal *journal, int rank_count, int64_t run, weft_trace_moment first);

/* When no thread writes any more. Returns the first failure since the journal was created. */
weft_status weft_journal_end(weft_journal *journal, weft_trace_moment last);

/* From any thread: nothing more is written, and weft_journal_end() fails with this cause. */
void weft_journal_fail(weft_journal *journal, const char *cause);

/* The number of a name, never 0. From any thread. */
uint16_t weft_journal_name(weft_journal *journal, const char *name);

void weft_lane_flush(weft_lane *lane);

static inline void weft_lane_append(weft_lane *lane, weft_trace_record record) {
  lane->records[lane->count++] = record;
  if (lane->count == WEFT_LANE_RECORDS) weft_lane_flush(lane);
}

#endif
