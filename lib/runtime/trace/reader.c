/* Merges the lanes of all ranks into one sequence of events, and pairs the two ends of each message. */
#include "lib/runtime/error.h"
#include "lib/runtime/trace/file.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_RANKS = 1 << 20 };

/* Messages with one sender, receiver and tag. They match in order. */
typedef struct {
  int key[3];
  int index;
  int64_t counts[4]; /* of the events so far, by kind */
} series;

typedef struct lane_stream {
  weft_trace_cursor cursor;
  const int *names;       /* the trace's numbers for the file's */
  weft_trace_event event; /* its next */
  series *series;         /* of that event */
  struct lane_stream *next_early;
} lane_stream;

struct weft_trace_reader {
  weft_pool pool;
  weft_trace_contents contents;
  int file_count;
  weft_trace_file *files;
  int heap_size;
  lane_stream **heap; /* by the times of their events */
  lane_stream *early; /* those whose next event is the arrival of a message that has not left yet */
  void *series_tree;
  int series_count;
  int64_t now;
};

static int compare_series(const void *a, const void *b) { return memcmp(a, b, sizeof(int[3])); }
static int compare_names(const void *a, const void *b) { return strcmp(*(char *const *)a, *(char *const *)b); }
static void keep(void *item) { (void)item; }

static weft_status find_series(weft_trace_reader *reader, lane_stream *stream) {
  const weft_trace_event *event = &stream->event;
  const int own = stream->cursor.file->header.rank;
  const bool sends = event->kind <= WEFT_EVENT_SEND_END;
  const series wanted = {.key = {sends ? own : event->peer, sends ? event->peer : own, event->tag},
                         .index = reader->series_count};
  series **found = tfind(&wanted, &reader->series_tree, compare_series);
  if (!found) {
    series *made = NULL;
    WEFT_NEW(&reader->pool, made, 1);
    *made = wanted;
    found = tsearch(made, &reader->series_tree, compare_series);
    WEFT_CHECK(found, WEFT_ERROR_MEMORY, "out of memory");
    reader->series_count++;
  }
  stream->series = *found;
  return WEFT_OK;
}

static weft_status advance(weft_trace_reader *reader, lane_stream *stream) {
  weft_trace_event *event = &stream->event;
  if (event->kind == WEFT_EVENT_TASK_BEGIN) {
    event->kind = WEFT_EVENT_TASK_END;
    event->time = event->end;
    return WEFT_OK;
  }
  weft_trace_record record;
  WEFT_TRY(weft_trace_cursor_next(&stream->cursor, &record));
  *event = (weft_trace_event){.kind = (weft_event_kind)record.kind,
                              .time = record.time,
                              .lane = event->lane,
                              .name = stream->names[record.name],
                              .phase = stream->names[record.phase],
                              .communicates = record.communicates,
                              .peer = record.peer,
                              .tag = record.tag};
  if (event->kind == WEFT_EVENT_TASK_BEGIN) event->end = record.time + record.amount;
  if (event->kind < WEFT_EVENT_SEND_BEGIN) return WEFT_OK;
  event->bytes = record.amount;
  return find_series(reader, stream);
}

static bool before(const lane_stream *a, const lane_stream *b) {
  return a->event.time != b->event.time ? a->event.time < b->event.time : a->event.lane < b->event.lane;
}

static void push(weft_trace_reader *reader, lane_stream *stream) {
  if (stream->event.kind == WEFT_EVENT_NONE) return;
  int place = reader->heap_size++;
  for (; place > 0 && before(stream, reader->heap[(place - 1) / 2]); place = (place - 1) / 2)
    reader->heap[place] = reader->heap[(place - 1) / 2];
  reader->heap[place] = stream;
}

static lane_stream *pop(weft_trace_reader *reader) {
  lane_stream **heap = reader->heap;
  lane_stream *first = heap[0];
  lane_stream *last = heap[--reader->heap_size];
  int place = 0;
  for (int child; (child = 2 * place + 1) < reader->heap_size; place = child) {
    child += child + 1 < reader->heap_size && before(heap[child + 1], heap[child]);
    if (!before(heap[child], last)) break;
    heap[place] = heap[child];
  }
  heap[place] = last;
  return first;
}

static bool is_early(const lane_stream *stream) {
  return stream->event.kind == WEFT_EVENT_RECEIVE_END &&
         stream->series->counts[WEFT_EVENT_RECEIVE_END - WEFT_EVENT_SEND_BEGIN] >= stream->series->counts[0];
}

static void release_early(weft_trace_reader *reader) {
  for (lane_stream **link = &reader->early, *stream; (stream = *link);) {
    if (is_early(stream)) {
      link = &stream->next_early;
      continue;
    }
    *link = stream->next_early;
    push(reader, stream);
  }
}

/* Clocks are compared only to within a message's latency, so one may seem to arrive before it left: its lane then
 * waits. If the departure never comes, it was lost with the end of a run that was killed, and the lane ends there. */
weft_status weft_trace_next(weft_trace_reader *reader, weft_trace_event *event) {
  WEFT_REQUIRE(reader);
  WEFT_REQUIRE(event);
  *event = (weft_trace_event){.kind = WEFT_EVENT_NONE};
  while (reader->heap_size > 0 && is_early(reader->heap[0])) {
    lane_stream *stream = pop(reader);
    stream->next_early = reader->early;
    reader->early = stream;
  }
  if (reader->heap_size == 0) return WEFT_OK;
  lane_stream *stream = pop(reader);
  weft_trace_event *next = &stream->event;
  const int64_t length = reader->contents.length;
  if (next->time > reader->now) reader->now = next->time < length ? next->time : length;
  next->time = reader->now;
  if (next->kind == WEFT_EVENT_TASK_BEGIN) {
    next->begin = next->time;
    next->end = next->end < next->begin ? next->begin : next->end < length ? next->end : length;
  } else if (next->kind >= WEFT_EVENT_SEND_BEGIN) {
    next->series = stream->series->index;
    next->number = stream->series->counts[next->kind - WEFT_EVENT_SEND_BEGIN]++;
    if (next->kind == WEFT_EVENT_SEND_BEGIN) release_early(reader);
  }
  *event = *next;
  WEFT_TRY(advance(reader, stream));
  push(reader, stream);
  return WEFT_OK;
}

static weft_status open_files(weft_trace_reader *reader, const char *folder) {
  weft_trace_file first = {0};
  const weft_status status = weft_trace_file_open(&reader->pool, folder, 0, &first);
  const int count = first.header.rank_count;
  weft_trace_file_close(&first);
  WEFT_TRY(status);
  WEFT_CHECK(count <= MOST_RANKS, WEFT_ERROR_INPUT, "%s is damaged: it speaks of %d ranks", first.path, count);
  weft_trace_contents *contents = &reader->contents;
  *contents = (weft_trace_contents){.rank_count = count, .complete = true};
  WEFT_NEW(&reader->pool, reader->files, count);
  for (int rank = 0; rank < count; rank++) {
    weft_trace_file *file = &reader->files[reader->file_count++];
    WEFT_TRY(weft_trace_file_open(&reader->pool, folder, rank, file));
    WEFT_CHECK(file->header.run == first.header.run && file->header.rank_count == count, WEFT_ERROR_INPUT,
               "%s and %s are from different runs", first.path, file->path);
    contents->lane_count += file->header.lane_count;
    contents->complete &= file->header.size != 0;
    if (file->length > contents->length) contents->length = file->length;
  }
  return WEFT_OK;
}

/* Sorted, so the empty name comes first. */
static weft_status merge_names(weft_trace_reader *reader) {
  size_t total = 0;
  for (int rank = 0; rank < reader->file_count; rank++) total += (size_t)reader->files[rank].name_count;
  const char **names = NULL;
  WEFT_NEW(&reader->pool, names, total);
  total = 0;
  for (const weft_trace_file *file = reader->files; file < reader->files + reader->file_count; file++)
    for (int i = 0; i < file->name_count; i++) names[total++] = file->names[i];
  qsort((void *)names, total, sizeof *names, compare_names);
  int count = 0;
  for (size_t i = 0; i < total; i++)
    if (count == 0 || strcmp(names[count - 1], names[i]) != 0) names[count++] = names[i];
  reader->contents.names = names;
  reader->contents.name_count = count;
  return WEFT_OK;
}

static weft_status start_streams(weft_trace_reader *reader) {
  weft_trace_contents *contents = &reader->contents;
  weft_trace_lane *lanes = NULL;
  lane_stream *streams = NULL;
  WEFT_NEW(&reader->pool, lanes, contents->lane_count);
  WEFT_NEW(&reader->pool, streams, contents->lane_count);
  WEFT_NEW(&reader->pool, reader->heap, contents->lane_count);
  contents->lanes = lanes;
  int index = 0;
  for (const weft_trace_file *file = reader->files; file < reader->files + reader->file_count; file++) {
    int *names = NULL;
    WEFT_NEW(&reader->pool, names, file->name_count);
    for (int i = 0; i < file->name_count; i++) {
      const char *const *found = bsearch((const void *)&file->names[i], (const void *)contents->names,
                                         (size_t)contents->name_count, sizeof *found, compare_names);
      names[i] = (int)(found - contents->names);
    }
    for (int lane = 0; lane < file->header.lane_count; lane++, index++) {
      lanes[index] = file->lanes[lane];
      streams[index] = (lane_stream){.cursor = {.file = file, .lane = lane}, .names = names, .event.lane = index};
      WEFT_TRY(advance(reader, &streams[index]));
      push(reader, &streams[index]);
    }
  }
  return WEFT_OK;
}

weft_status weft_trace_open(const char *folder, weft_trace_reader **reader) {
  WEFT_REQUIRE(folder);
  WEFT_REQUIRE(reader);
  weft_pool pool = {0};
  WEFT_NEW(&pool, *reader, 1);
  (*reader)->pool = pool;
  weft_status status = open_files(*reader, folder);
  if (status == WEFT_OK) status = merge_names(*reader);
  if (status == WEFT_OK) status = start_streams(*reader);
  if (status == WEFT_OK) return WEFT_OK;
  weft_trace_close(*reader);
  *reader = NULL;
  return status;
}

void weft_trace_close(weft_trace_reader *reader) {
  if (!reader) return;
  for (int rank = 0; rank < reader->file_count; rank++) weft_trace_file_close(&reader->files[rank]);
  tdestroy(reader->series_tree, keep);
  weft_pool_free(&reader->pool);
}

const weft_trace_contents *weft_trace_get_contents(const weft_trace_reader *reader) { return &reader->contents; }
