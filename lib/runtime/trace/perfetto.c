/* Writes a trace in the JSON event format that Perfetto reads: a process for each rank, a thread for each lane, and
 * times in microseconds. */
#include "lib/runtime/trace/export.h"

/* Names are printable, so only these two need an escape. */
static void put_text(FILE *out, const char *before, const char *text) {
  weft_put(out, before);
  (void)putc_unlocked('"', out);
  for (; *text; text++) {
    if (*text == '"' || *text == '\\') (void)putc_unlocked('\\', out);
    (void)putc_unlocked(*text, out);
  }
  (void)putc_unlocked('"', out);
}

/* Numbers start at 1, since Perfetto takes thread 0 for the kernel's idle task. Leaves the object open. */
static void put_head(FILE *out, const weft_trace_contents *contents, const char *type, int lane, const char *name) {
  weft_put(out, ",\n{\"ph\":");
  weft_put(out, type);
  put_text(out, ",\"name\":", name);
  weft_put_number(out, ",\"pid\":", contents->lanes[lane].rank + 1, 0);
  weft_put_number(out, ",\"tid\":", contents->rank_count + lane + 1, 0);
}

static void put_lanes(FILE *out, const weft_trace_contents *contents) {
  for (int lane = 0; lane < contents->lane_count; lane++) {
    if (contents->lanes[lane].kind == WEFT_LANE_APPLICATION) {
      put_head(out, contents, "\"M\"", lane, "process_name");
      weft_put_number(out, ",\"args\":{\"name\":\"rank ", contents->lanes[lane].rank, 0);
      weft_put(out, "\"}}");
    }
    put_head(out, contents, "\"M\"", lane, "thread_name");
    put_text(out, ",\"args\":{\"name\":", contents->lanes[lane].name);
    weft_put(out, "}}");
  }
}

static void put_task(FILE *out, const weft_trace_contents *contents, const weft_trace_event *event) {
  put_head(out, contents, "\"X\",\"cat\":\"task\"", event->lane, contents->names[event->name]);
  weft_put_number(out, ",\"ts\":", event->begin, 3);
  weft_put_number(out, ",\"dur\":", event->end - event->begin, 3);
  if (event->phase) put_text(out, ",\"args\":{\"phase\":", contents->names[event->phase]);
  weft_put(out, event->phase ? "}}" : "}");
}

/* An arrow needs a slice around each of its ends. */
static void put_message(FILE *out, const weft_trace_contents *contents, const weft_trace_event *event) {
  const bool leaves = event->kind == WEFT_EVENT_SEND_BEGIN;
  const char *name = contents->names[event->name];
  put_head(out, contents, "\"X\",\"cat\":\"message\"", event->lane, name);
  weft_put_number(out, ",\"ts\":", event->time - 1, 3);
  weft_put_number(out, leaves ? ",\"dur\":0.002,\"args\":{\"to\":" : ",\"dur\":0.002,\"args\":{\"from\":", event->peer,
                  0);
  weft_put_number(out, ",\"tag\":", event->tag, 0);
  weft_put_number(out, ",\"bytes\":", event->bytes, 0);
  weft_put(out, "}}");
  put_head(out, contents, leaves ? "\"s\",\"cat\":\"message\"" : "\"f\",\"bp\":\"e\",\"cat\":\"message\"", event->lane,
           name);
  weft_put_number(out, ",\"ts\":", event->time, 3);
  weft_put_number(out, ",\"id\":", event->number, 0);
  weft_put(out, "}");
}

static void put_phase(FILE *out, const weft_trace_contents *contents, const weft_trace_event *event) {
  const char *type = event->kind == WEFT_EVENT_PHASE_BEGIN ? "\"B\",\"cat\":\"phase\"" : "\"E\",\"cat\":\"phase\"";
  put_head(out, contents, type, event->lane, contents->names[event->name]);
  weft_put_number(out, ",\"ts\":", event->time, 3);
  weft_put(out, "}");
}

void weft_write_perfetto(FILE *out, const void *excerpt) {
  const weft_excerpt *part = excerpt;
  const weft_trace_contents *contents = part->contents;
  weft_put_number(out, "{\"displayTimeUnit\":\"ns\",\"otherData\":{\"from_seconds\":", part->from, 9);
  weft_put_number(out, ",\"to_seconds\":", part->to, 9);
  weft_put_number(out, ",\"trace_seconds\":", contents->length, 9);
  weft_put(out,
           "},\"traceEvents\":[\n{\"ph\":\"M\",\"name\":\"process_sort_index\",\"pid\":1,\"args\":{\"sort_index\":0}}");
  put_lanes(out, contents);
  for (size_t i = 0; i < part->count; i++) {
    const weft_trace_event *event = &part->events[i];
    if (event->kind >= WEFT_EVENT_SEND_BEGIN)
      put_message(out, contents, event);
    else if (event->kind >= WEFT_EVENT_PHASE_BEGIN)
      put_phase(out, contents, event);
    else if (event->kind == WEFT_EVENT_TASK_BEGIN)
      put_task(out, contents, event);
  }
  weft_put(out, "\n]}\n");
}
