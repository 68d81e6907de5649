/* Mends what starpu_fxt_tool writes. It leaves the ranks' clocks milliseconds apart, writes one rank after the other,
 * and knows nothing of Weft's messages. Its times are in milliseconds; on several ranks its names start as in "2_". */
#include "lib/runtime/trace/export.h"
#include "lib/runtime/trace/file.h"
#include "lib/runtime/trace/fxt.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const char *text;
  const char *time, *rest; /* within it, or NULL for a line without a time */
  int64_t nanoseconds;
  int rank;
  long copy; /* 1 + the number of the data transfer that it starts or ends */
} line;

typedef struct {
  weft_trace_moment first, last; /* of its own trace */
  int64_t mark, mark_local;      /* one moment, in FxT's file and on the rank's clock */
} rank_clock;

typedef struct {
  weft_pool pool;
  char folder[PATH_MAX];
  int rank_count;
  rank_clock *clocks;
  int64_t lead; /* added to the times of Weft's trace, which starts later than StarPU */
  size_t line_count;
  line *lines;
  weft_excerpt excerpt;
} mender;

static bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

static const char *next_word(const char *text) {
  text += strcspn(text, " \t");
  return text + strspn(text, " \t");
}

/* strtod() would follow the application's locale. */
static void read_time(line *at, const char *text) {
  if (!is_digit(*text)) return;
  char *rest = NULL;
  at->time = text;
  at->nanoseconds = strtoll(text, &rest, 10) * 1000000;
  rest += *rest == '.';
  for (int64_t unit = 100000; is_digit(*rest); rest++, unit /= 10) at->nanoseconds += (*rest - '0') * unit;
  at->rest = rest;
}

/* That of the first word with a prefix. */
static int find_rank(const mender *m, const char *text) {
  for (; m->rank_count > 1 && *text; text = next_word(text)) {
    char *end = NULL;
    const long rank = is_digit(*text) ? strtol(text, &end, 10) : 0;
    if (end && *end == '_' && rank < m->rank_count) return (int)rank;
  }
  return 0;
}

static weft_status read_lines(mender *m, const char *name) {
  char path[PATH_MAX + 32];
  (void)snprintf(path, sizeof path, "%s/%s", m->folder, name);
  FILE *in = fopen(path, "re");
  WEFT_CHECK(in, WEFT_ERROR_OUTPUT, "cannot read %s: %m", path);
  const off_t size = fseeko(in, 0, SEEK_END) == 0 ? ftello(in) : -1;
  char *text = size >= 0 && fseeko(in, 0, SEEK_SET) == 0 ? weft_pool_allocate(&m->pool, (size_t)size + 1, 1) : NULL;
  const bool whole = text && fread(text, 1, (size_t)size, in) == (size_t)size;
  (void)fclose(in);
  WEFT_CHECK(whole, WEFT_ERROR_OUTPUT, "cannot read %s: %m", path);
  size_t count = 1;
  for (const char *end = text; (end = strchr(end, '\n')); end++) count++;
  WEFT_NEW(&m->pool, m->lines, count);
  for (m->line_count = 0; text && *text;) m->lines[m->line_count++].text = strsep(&text, "\n");
  return WEFT_OK;
}

static int64_t common_time(const mender *m, int rank, int64_t time) {
  const rank_clock *clock = &m->clocks[rank];
  return weft_trace_interpolate(clock->first, clock->last, clock->mark_local + time - clock->mark) + m->lead;
}

/* Returns the time at which the first rank's FxT trace ends, as Weft's counts it. */
static weft_status set_clocks(mender *m, const char *folder, int64_t *end) {
  int64_t earliest = 0;
  for (int rank = 0; rank < m->rank_count; rank++) {
    rank_clock *clock = &m->clocks[rank];
    WEFT_CHECK(clock->mark_local, WEFT_ERROR_OUTPUT, "%s/paje.trace lacks the end of rank %d", m->folder, rank);
    weft_trace_file file = {0};
    const weft_status status = weft_trace_file_open(&m->pool, folder, rank, &file);
    weft_trace_file_close(&file);
    WEFT_TRY(status);
    clock->first = file.header.first;
    clock->last = file.header.last;
    if (common_time(m, rank, 0) < earliest) earliest = common_time(m, rank, 0);
    if (common_time(m, rank, clock->mark) < *end) *end = common_time(m, rank, clock->mark);
  }
  m->lead = -earliest;
  return WEFT_OK;
}

/* Definitions stay first, and equal times keep their order. */
static int compare_lines(const void *a, const void *b) {
  const line *x = a;
  const line *y = b;
  if (!x->time != !y->time) return x->time ? 1 : -1;
  if (x->nanoseconds != y->nanoseconds) return x->nanoseconds < y->nanoseconds ? -1 : 1;
  return x->text < y->text ? -1 : 1;
}

static int compare_copies(const void *a, const void *b) {
  const line *x = a;
  const line *y = b;
  return x->rank != y->rank ? x->rank - y->rank : (x->copy > y->copy) - (x->copy < y->copy);
}

/* A transfer that was under way when FxT stopped has no end, and pj_dump refuses that. Loses the lines' order. */
static void drop_unended_copies(mender *m) {
  qsort(m->lines, m->line_count, sizeof *m->lines, compare_copies);
  size_t kept = 0;
  for (size_t first = 0, end; first < m->line_count; first = end) {
    for (end = first + 1; end < m->line_count && compare_copies(&m->lines[first], &m->lines[end]) == 0;) end++;
    if (m->lines[first].copy && end - first == 1) continue;
    while (first < end) m->lines[kept++] = m->lines[first++];
  }
  m->line_count = kept;
}

static void put_line(FILE *out, const line *at) {
  if (at->time) {
    (void)fwrite_unlocked(at->text, 1, (size_t)(at->time - at->text), out);
    weft_put_number(out, "", at->nanoseconds, 6);
  }
  const char *rest = at->time ? at->rest : at->text;
  for (const char *empty; (empty = strstr(rest, "\t\"\"")); rest = empty + 3) { /* pj_dump aborts on these */
    (void)fwrite_unlocked(rest, 1, (size_t)(empty - rest), out);
    weft_put(out, "\t-");
  }
  weft_put(out, rest);
  weft_put(out, "\n");
}

/* Links like StarPU-MPI's, which is how StarVZ knows them. */
static const char link_definitions[] =
    "%EventDef PajeStartLink 100\n% Time date\n% Type string\n% Container string\n% Value string\n"
    "% StartContainer string\n% Key string\n% MPITAG string\n% MPIType string\n% Priority string\n% Handle string\n"
    "%EndEventDef\n%EventDef PajeEndLink 101\n% Time date\n% Type string\n% Container string\n% Value string\n"
    "% EndContainer string\n% Key string\n%EndEventDef\n";

static void put_link(FILE *out, const mender *m, const weft_trace_event *event) {
  const bool leaves = event->kind == WEFT_EVENT_SEND_BEGIN;
  if (m->rank_count == 1 || (!leaves && event->kind != WEFT_EVENT_RECEIVE_END)) return;
  weft_put_number(out, leaves ? "100\t" : "101\t", event->time + m->lead, 6);
  weft_put_number(out, "\tMPIL\tMPIroot\t", event->bytes, 0);
  (void)fprintf(out, "\t%0*d", m->rank_count > 10 ? snprintf(NULL, 0, "%d", m->rank_count - 1) : 1,
                m->excerpt.contents->lanes[event->lane].rank);
  weft_put_number(out, "_mpict\tmpicom_", event->number, 0);
  if (leaves) weft_put_number(out, "\t", event->tag, 0);
  weft_put(out, leaves ? "\tPointToPoint\t0\t0\n" : "\n");
}

static void write_paje(FILE *out, const void *argument) {
  const mender *m = argument;
  const weft_trace_event *event = m->excerpt.events;
  const weft_trace_event *end = event + m->excerpt.count;
  weft_put(out, link_definitions);
  for (const line *at = m->lines; at < m->lines + m->line_count; at++) {
    while (at->time && event < end && event->time + m->lead < at->nanoseconds) put_link(out, m, event++);
    put_line(out, at);
  }
  while (event < end) put_link(out, m, event++);
}

static void write_lines(FILE *out, const void *argument) {
  const mender *m = argument;
  for (size_t i = 0; i < m->line_count; i++) put_line(out, &m->lines[i]);
}

/* A rank's threads end where FxT stopped, or their last states would seem to last for the rest of the run. */
static void move_lines(mender *m) {
  size_t kept = 0;
  for (line *at = m->lines; at < m->lines + m->line_count; at++) {
    const int64_t mark = m->clocks[at->rank].mark;
    const bool destroys = strncmp(at->text, "8\t", 2) == 0;
    if (at->nanoseconds > mark && !destroys) continue;
    if (at->nanoseconds > 0) at->nanoseconds = common_time(m, at->rank, destroys ? mark : at->nanoseconds);
    m->lines[kept++] = *at;
  }
  m->line_count = kept;
}

static weft_status mend_paje(mender *m, const char *folder, weft_trace_reader *reader) {
  WEFT_TRY(read_lines(m, "paje.trace"));
  for (line *at = m->lines; at < m->lines + m->line_count; at++) {
    if (is_digit(*at->text)) read_time(at, next_word(at->text));
    if (!at->time) continue;
    at->rank = find_rank(m, next_word(at->rest));
    const char *key = strstr(at->rest, "\tcom_");
    if (key) at->copy = 1 + strtol(key + strlen("\tcom_"), NULL, 10);
    const char *mark = strstr(at->rest, "prog_event") ? strstr(at->rest, WEFT_FXT_MARK) : NULL;
    if (!mark) continue;
    m->clocks[at->rank].mark = at->nanoseconds;
    m->clocks[at->rank].mark_local = strtoll(mark + strlen(WEFT_FXT_MARK), NULL, 10);
  }
  int64_t end = INT64_MAX;
  WEFT_TRY(set_clocks(m, folder, &end));
  move_lines(m);
  drop_unended_copies(m);
  qsort(m->lines, m->line_count, sizeof *m->lines, compare_lines);
  WEFT_TRY(weft_excerpt_read(reader, 0, end, INT64_MAX, &m->excerpt));
  return weft_replace_file(m->folder, "paje.trace", write_paje, m);
}

/* A task's JobId comes before its times. */
static weft_status mend_tasks(mender *m) {
  WEFT_TRY(read_lines(m, "tasks.rec"));
  int rank = 0;
  for (line *at = m->lines; at < m->lines + m->line_count; at++) {
    const char *colon = strchr(at->text, ':');
    if (strncmp(at->text, "JobId:", 6) == 0) rank = find_rank(m, at->text);
    if (colon && colon - at->text > 4 && strncmp(colon - 4, "Time", 4) == 0) read_time(at, next_word(at->text));
    if (at->time) at->nanoseconds = common_time(m, rank, at->nanoseconds);
  }
  return weft_replace_file(m->folder, "tasks.rec", write_lines, m);
}

/* Each points just past the opening quote of a task's name. */
static int compare_tasks(const void *a, const void *b) {
  const char *name = *(const char *const *)a;
  return strncmp(name, *(const char *const *)b, strcspn(name, "\"") + 1);
}

/* Leaves out the tasks that had been submitted when FxT stopped, but had not run. They have no label. */
static weft_status mend_graph(mender *m) {
  WEFT_TRY(read_lines(m, "dag.dot"));
  const char **ran = NULL;
  size_t count = 0;
  WEFT_NEW(&m->pool, ran, m->line_count + 1);
  for (const line *at = m->lines; at < m->lines + m->line_count; at++)
    if (strstr(at->text, "label=\"")) ran[count++] = at->text + strcspn(at->text, "\"") + 1;
  qsort((void *)ran, count, sizeof *ran, compare_tasks);
  size_t kept = 0;
  for (const line *at = m->lines; at < m->lines + m->line_count; at++) {
    const char *arrow = strstr(at->text, "->\"");
    const char *target = arrow ? arrow + 3 : NULL;
    if (!target || bsearch((const void *)&target, (const void *)ran, count, sizeof *ran, compare_tasks))
      m->lines[kept++] = *at;
  }
  m->line_count = kept;
  return weft_replace_file(m->folder, "dag.dot", write_lines, m);
}

weft_status weft_fxt_mend(const char *folder) {
  weft_trace_reader *reader = NULL;
  WEFT_TRY(weft_trace_open(folder, &reader));
  mender m = {.rank_count = weft_trace_get_contents(reader)->rank_count};
  (void)snprintf(m.folder, sizeof m.folder, "%s/fxt", folder);
  m.clocks = weft_pool_allocate(&m.pool, (size_t)m.rank_count, sizeof *m.clocks);
  weft_status status = m.clocks ? mend_paje(&m, folder, reader) : WEFT_ERROR_MEMORY;
  if (status == WEFT_OK) status = mend_tasks(&m);
  if (status == WEFT_OK) status = mend_graph(&m);
  free(m.excerpt.events);
  weft_pool_free(&m.pool);
  weft_trace_close(reader);
  return status;
}
