/* The part of a trace that goes into a viewer's file, in which all that begins also ends. */
#ifndef WEFT_RUNTIME_TRACE_EXCERPT_H
#define WEFT_RUNTIME_TRACE_EXCERPT_H

#include <weft/trace.h>

/* The ends of an arrow are a WEFT_EVENT_SEND_BEGIN and a WEFT_EVENT_RECEIVE_END, and the other two kinds are left
 * out. Its `number` counts the excerpt's messages from 1. */
typedef struct {
  const weft_trace_contents *contents;
  size_t count;
  weft_trace_event *events; /* in the order of time */
  int64_t from, to;
} weft_excerpt;

/* What begins from `from` to `to`, up to `limit` tasks, phases and messages. Tasks under way at `from` begin there, and
 * phases are cut at both ends. Reads the reader from its start. Free `events` even if this fails. */
weft_status weft_excerpt_read(weft_trace_reader *reader, int64_t from, int64_t to, int64_t limit,
                              weft_excerpt *excerpt);

#endif
