/* weft trace: the summary and the picture of a trace, or of a part of it. */
#include "apps/weft/trace.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_FOLDER = PATH_MAX - 128 };

typedef struct {
  const char *folder;
  char output[PATH_MAX];
  int64_t from, to;
  bool whole;
} request;

static weft_status read_request(const command_line *line, int64_t length, request *wanted) {
  const double end = (double)length / 1e9;
  double from = 0, to = end;
  WEFT_TRY(option_number(line, "from", &from));
  WEFT_TRY(option_number(line, "to", &to));
  to = fmin(to, end);
  wanted->whole = !option_text(line, "from") && !option_text(line, "to");
  WEFT_CHECK(wanted->whole || (from >= 0 && from < to), WEFT_ERROR_ARGUMENT,
             "--from and --to must give a time within the trace, which lasts %.9g s", end);
  wanted->from = llround(from * 1e9);
  wanted->to = to == end ? length : llround(to * 1e9);
  const char *output = option_text(line, "output");
  WEFT_CHECK(strlen(output ? output : wanted->folder) < LONGEST_FOLDER, WEFT_ERROR_ARGUMENT,
             "the folder's name is too long");
  if (output || wanted->whole)
    snprintf(wanted->output, PATH_MAX, "%s", output ? output : wanted->folder);
  else
    snprintf(wanted->output, PATH_MAX, "%s/from-%.9g-to-%.9g", wanted->folder, from, to);
  return WEFT_OK;
}

static bool holds(const request *wanted, const char *name) {
  char path[PATH_MAX + 32];
  snprintf(path, sizeof path, "%s/%s", wanted->output, name);
  return access(path, F_OK) == 0;
}

/* What is in the trace's own folder was made from this trace. What is in another may be all that is left of one. */
static weft_status check_output(const command_line *line, const request *wanted) {
  const char *const names[] = {"timeline.svg", "perfetto.json", "paje.trace"};
  for (int i = 0; i < 3 && option_text(line, "output"); i++)
    WEFT_CHECK(!holds(wanted, names[i]), WEFT_ERROR_ARGUMENT, "%s already has a %s: name another folder",
               wanted->output, names[i]);
  return WEFT_OK;
}

static weft_status write_picture(const request *wanted, const tally *sums, json_t *summary) {
  char path[PATH_MAX + 32];
  snprintf(path, sizeof path, "%s/timeline.svg", wanted->output);
  WEFT_TRY(weft_folder_make(wanted->output));
  FILE *out = fopen(path, "w");
  WEFT_CHECK(out, WEFT_ERROR_OUTPUT, "cannot write %s: %s; --output names another folder", path, strerror(errno));
  draw_trace(sums, summary, out);
  const bool failed = ferror(out);
  WEFT_CHECK(fclose(out) == 0 && !failed, WEFT_ERROR_OUTPUT, "cannot write %s: %s", path, strerror(errno));
  json_object_set_new(summary, "picture", json_string(path));
  return WEFT_OK;
}

/* A run that ended has written those of the whole trace itself. */
static weft_status write_viewer_files(const request *wanted, const tally *sums, json_t *summary) {
  int64_t to = wanted->to;
  if (!wanted->whole || !sums->contents->complete || !holds(wanted, "perfetto.json") || !holds(wanted, "paje.trace"))
    WEFT_TRY(weft_trace_export(wanted->folder, wanted->output, wanted->from, &to));
  if (json_integer_value(json_object_get(summary, "tasks")) + sums->message_count > WEFT_TRACE_EXPORT_LIMIT)
    fprintf(stderr,
            "weft: perfetto.json and paje.trace hold the first %d tasks and messages; --from and --to choose others\n",
            WEFT_TRACE_EXPORT_LIMIT);
  return WEFT_OK;
}

static weft_status report(const command_line *line, const request *wanted, const tally *sums) {
  json_t *summary = summarise_trace(sums);
  WEFT_CHECK(summary, WEFT_ERROR_MEMORY, "out of memory");
  weft_status status = write_picture(wanted, sums, summary);
  if (status == WEFT_OK) status = write_viewer_files(wanted, sums, summary);
  if (status == WEFT_OK && line->json) return print_result(line, summary);
  if (status == WEFT_OK) print_trace_summary(summary);
  json_decref(summary);
  return status;
}

static weft_status examine(const command_line *line) {
  if (weft_rank(line->context) != 0) return WEFT_OK;
  request wanted = {.folder = line->operands[0]};
  weft_trace_reader *reader = NULL;
  WEFT_TRY(weft_trace_open(wanted.folder, &reader));
  tally sums = {0};
  weft_status status = read_request(line, weft_trace_get_contents(reader)->length, &wanted);
  if (status == WEFT_OK) status = check_output(line, &wanted);
  if (status == WEFT_OK) status = tally_trace(reader, wanted.from, wanted.to, &sums);
  if (status == WEFT_OK) status = report(line, &wanted, &sums);
  free_tally(&sums);
  weft_trace_close(reader);
  return status;
}

const command trace_command = {
    .name = "trace",
    .usage = "DIR",
    .summary = "Sums up the trace that --trace DIR recorded, and draws its timeline.",
    .details =
        "It prints time by codelet, phase and worker, idle time, imbalance and hidden communication, and writes\n"
        "timeline.svg. A part of the trace also gets its own perfetto.json and paje.trace.",
    .least_operands = 1,
    .most_operands = 1,
    .options = (const command_option[]){{"from", "SECONDS", "leave out what is earlier"},
                                        {"to", "SECONDS", "leave out what is later"},
                                        {"output", "DIR", "where to write (default: within the trace's folder)"},
                                        {0}},
    .run = examine};
