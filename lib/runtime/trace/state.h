/* A trace while its context runs. session.c starts and ends it, events.c records, and journal.c writes. */
#ifndef WEFT_RUNTIME_TRACE_STATE_H
#define WEFT_RUNTIME_TRACE_STATE_H

#include "lib/runtime/context.h"
#include "lib/runtime/trace/fxt.h"
#include "lib/runtime/trace/journal.h"

#include <limits.h>

enum { WEFT_TRACE_MAX_DEPTH = 64 };

/* Used by its worker's thread alone. */
typedef struct {
  _Alignas(64) weft_lane *lane;
  weft_trace_record open;     /* the step that the thread is in, unless its name is 0 */
  struct weft_stopwatch *gpu; /* NULL on a CPU */
} weft_trace_worker;

typedef struct {
  uint16_t name;
  const weft_graph *recording; /* within which it began */
} weft_open_phase;

struct weft_trace {
  weft_context *context;
  char folder[PATH_MAX];
  weft_journal *journal;
  bool started;
  int64_t origin;         /* rank 0's clock at the start */
  weft_trace_moment last; /* zero until it has stopped */

  weft_lane *application;
  int depth; /* phases beyond the limit are counted, but not shown */
  weft_open_phase phases[WEFT_TRACE_MAX_DEPTH];
  uint16_t unrolled_phase; /* of the step that unroll.c is submitting */

  _Alignas(64) weft_fxt fxt;

  _Alignas(64) pthread_mutex_t message_mutex;
  weft_lane *messages;

  weft_trace_worker workers[STARPU_NMAXWORKERS];
};

/* A moment on this rank's clock, and what rank 0's read then. Collective. */
weft_trace_moment weft_trace_compare_clocks(const weft_context *context);

#endif
