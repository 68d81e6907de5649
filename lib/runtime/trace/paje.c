/* Writes a trace in the Paje format that ViTE and pj_dump read. Times are in milliseconds, as in StarPU's, from the
 * start of the excerpt: ViTE always opens at 0. */
#include "lib/runtime/trace/export.h"

#include <math.h>

/* The kinds of line, numbered from 0 in this order. */
static const struct {
  const char *name;
  const char *fields[8];
} line_kinds[] = {
    {"DefineContainerType", {"Alias string", "Type string", "Name string"}},
    {"DefineStateType", {"Alias string", "Type string", "Name string"}},
    {"DefineLinkType",
     {"Alias string", "Type string", "StartContainerType string", "EndContainerType string", "Name string"}},
    {"DefineEntityValue", {"Alias string", "Type string", "Name string", "Color color"}},
    {"CreateContainer", {"Time date", "Alias string", "Type string", "Container string", "Name string"}},
    {"DestroyContainer", {"Time date", "Type string", "Name string"}},
    {"PushState", {"Time date", "Container string", "Type string", "Value string"}},
    {"PopState", {"Time date", "Container string", "Type string"}},
    {"StartLink",
     {"Time date", "StartContainer string", "Container string", "Type string", "Value string", "Key string",
      "Size string"}},
    {"EndLink", {"Time date", "EndContainer string", "Container string", "Type string", "Value string", "Key string"}}};

static const char types[] = "0 Run 0 Run\n0 Rank Run Rank\n0 Lane Rank Lane\n1 T Lane Task\n1 P Lane Phase\n"
                            "2 M Run Lane Lane Message\n";

/* Paje has no escapes, so a quote becomes a look-alike. */
static void put_text(FILE *out, const char *text) {
  weft_put(out, " \"");
  for (; *text; text++) {
    if (*text == '"')
      weft_put(out, "''");
    else
      (void)putc_unlocked(*text, out);
  }
  weft_put(out, "\"");
}

static void put_definitions(FILE *out) {
  for (size_t kind = 0; kind < sizeof line_kinds / sizeof *line_kinds; kind++) {
    (void)fprintf(out, "%%EventDef Paje%s %zu\n", line_kinds[kind].name, kind);
    for (const char *const *field = line_kinds[kind].fields; *field; field++) (void)fprintf(out, "%% %s\n", *field);
    weft_put(out, "%EndEventDef\n");
  }
  weft_put(out, types);
}

/* Hues are a golden angle apart. */
static void put_values(FILE *out, const weft_trace_contents *contents) {
  for (int name = 1; name < contents->name_count; name++) {
    for (const char *type = "TP"; *type; type++) {
      (void)fprintf(out, "3 _%c%d %c", *type, name, *type);
      put_text(out, contents->names[name]);
      for (int channel = 0; channel < 3; channel++)
        weft_put_number(out, channel ? " " : " \"", lround(58 + 37 * cos(2.4 * name + 2.094 * channel)), 2);
      weft_put(out, "\"\n");
    }
  }
}

static void put_containers(FILE *out, const weft_trace_contents *contents) {
  weft_put(out, "4 0 run Run 0 run\n");
  for (int index = 0; index < contents->lane_count; index++) {
    const weft_trace_lane *lane = &contents->lanes[index];
    if (lane->kind == WEFT_LANE_APPLICATION)
      (void)fprintf(out, "4 0 r%d Rank run \"rank %d\"\n", lane->rank, lane->rank);
    char name[64];
    (void)snprintf(name, sizeof name, "%d: %s", lane->rank, lane->name);
    (void)fprintf(out, "4 0 l%d Lane r%d", index, lane->rank);
    put_text(out, name);
    weft_put(out, "\n");
  }
}

static void put_event(FILE *out, const weft_excerpt *part, const weft_trace_event *event) {
  static const char *const starts[] = {
      [WEFT_EVENT_TASK_BEGIN] = "6 ", [WEFT_EVENT_TASK_END] = "7 ",   [WEFT_EVENT_PHASE_BEGIN] = "6 ",
      [WEFT_EVENT_PHASE_END] = "7 ",  [WEFT_EVENT_SEND_BEGIN] = "8 ", [WEFT_EVENT_RECEIVE_END] = "9 "};
  weft_put_number(out, starts[event->kind], event->time - part->from, 6);
  weft_put_number(out, " l", event->lane, 0);
  if (event->kind == WEFT_EVENT_TASK_BEGIN) weft_put_number(out, " T _T", event->name, 0);
  if (event->kind == WEFT_EVENT_TASK_END) weft_put(out, " T");
  if (event->kind == WEFT_EVENT_PHASE_BEGIN) weft_put_number(out, " P _P", event->name, 0);
  if (event->kind == WEFT_EVENT_PHASE_END) weft_put(out, " P");
  if (event->kind >= WEFT_EVENT_SEND_BEGIN) {
    weft_put(out, " run M");
    put_text(out, part->contents->names[event->name]); /* ViTE takes no alias for a link's value */
    weft_put_number(out, " ", event->number, 0);
  }
  if (event->kind == WEFT_EVENT_SEND_BEGIN) weft_put_number(out, " ", event->bytes, 0);
  weft_put(out, "\n");
}

void weft_write_paje(FILE *out, const void *excerpt) {
  const weft_excerpt *part = excerpt;
  put_definitions(out);
  put_values(out, part->contents);
  put_containers(out, part->contents);
  for (size_t i = 0; i < part->count; i++) put_event(out, part, &part->events[i]);
  weft_put_number(out, "5 ", (part->count ? part->events[part->count - 1].time - part->from : 0) + 1000, 6);
  weft_put(out, " Run run\n");
}
