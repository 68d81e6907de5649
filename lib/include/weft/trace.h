/* Traces: naming the phases of a run, and reading a trace back. `trace` in weft_options asks for one. */
#ifndef WEFT_TRACE_H
#define WEFT_TRACE_H

#include <weft/context.h>

WEFT_BEGIN_API

/** Until weft_phase_end(), tasks that are submitted, recorded or replayed belong to this phase, whenever they run.
 *  Phases nest, and a task belongs to the innermost. Copies `name`. Does nothing without a trace. Not collective. */
void weft_phase_begin(weft_context *context, const char *name);
void weft_phase_end(weft_context *context);

/** Reads a trace's events in the order of time, in memory that does not grow with their number. It needs no context. */
typedef struct weft_trace_reader weft_trace_reader;

typedef enum {
  WEFT_LANE_APPLICATION, /**< The phases, as the application's thread went through them. */
  WEFT_LANE_MESSAGES,
  WEFT_LANE_CPU,   /**< A CPU worker. */
  WEFT_LANE_GPU,   /**< A GPU's stream, timed on the GPU. */
  WEFT_LANE_DRIVER /**< The thread that drives a GPU, where it starts messages. */
} weft_lane_kind;

/** A row of the timeline. */
typedef struct {
  int rank;
  weft_lane_kind kind;
  char name[32]; /**< Such as "CPU 2". */
} weft_trace_lane;

typedef struct {
  int rank_count;
  int lane_count;
  const weft_trace_lane *lanes; /**< By rank. */
  int name_count;
  const char *const *names; /**< Distinct, printable UTF-8. Name 0 is empty, and stands for none. */
  int64_t length;           /**< No event is later. */
  bool complete;            /**< The run reached weft_finalize(). Otherwise each lane's last events are missing. */
} weft_trace_contents;

typedef enum {
  WEFT_EVENT_NONE, /**< The trace is over. */
  WEFT_EVENT_TASK_BEGIN,
  WEFT_EVENT_TASK_END,
  WEFT_EVENT_PHASE_BEGIN,
  WEFT_EVENT_PHASE_END,
  WEFT_EVENT_SEND_BEGIN, /**< The message leaves. */
  WEFT_EVENT_SEND_END,
  WEFT_EVENT_RECEIVE_BEGIN,
  WEFT_EVENT_RECEIVE_END /**< The message has arrived. It never comes before its WEFT_EVENT_SEND_BEGIN. */
} weft_event_kind;

/** Times are nanoseconds since the start of the trace, on rank 0's clock. A lane's tasks do not overlap. */
typedef struct {
  weft_event_kind kind;
  int64_t time;
  int lane;
  int name; /**< Of the codelet or the phase, or the message's purpose. */

  int64_t begin, end; /**< Of a task. */
  int phase;          /**< The name of a task's. */
  bool communicates;  /**< The task only starts messages. */

  int peer, tag; /**< Of a message. */
  int64_t bytes;
  int series;     /**< Numbers the combinations of sender, receiver and tag from 0. */
  int64_t number; /**< Within the series, from 0. Each of a message's four events has the same. */
} weft_trace_event;

weft_status weft_trace_open(const char *folder, weft_trace_reader **reader);
void weft_trace_close(weft_trace_reader *reader);

/** Valid until the reader is closed. */
const weft_trace_contents *weft_trace_get_contents(const weft_trace_reader *reader);

weft_status weft_trace_next(weft_trace_reader *reader, weft_trace_event *event);

/** Viewers load a file whole, so an export ends after this many tasks and messages. */
enum { WEFT_TRACE_EXPORT_LIMIT = 400000 };

/** Writes perfetto.json and paje.trace in the folder `destination`, with the tasks that run and the messages that leave
 * from time `from` to `*to`. Lowers `*to` if it reaches the limit first. weft_finalize() does this for the trace's own
 * folder.
 */
weft_status weft_trace_export(const char *folder, const char *destination, int64_t from, int64_t *to);

WEFT_END_API
#endif
