/* Writes a rank's trace file. */
#include "lib/runtime/trace/journal.h"

#include "lib/runtime/pool.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum { SLOTS = 2 * WEFT_TRACE_MAX_NAMES, OTHER_NAMES = 1 };

_Static_assert(offsetof(weft_lane, records) == offsetof(weft_lane, block) + sizeof(weft_trace_block), "one write");

struct weft_journal {
  weft_pool pool;
  char path[PATH_MAX];
  FILE *file;
  pthread_mutex_t mutex; /* for all that changes, once workers run */
  char failure[256];
  weft_trace_header header;
  weft_lane *lanes[WEFT_TRACE_MAX_LANES];
  int name_count;
  const char *names[WEFT_TRACE_MAX_NAMES];
  _Atomic uint16_t slots[SLOTS]; /* a hash table of the names' numbers, read without the mutex */
};

static void note_failure(weft_journal *journal, const char *cause) {
  if (!*journal->failure) (void)snprintf(journal->failure, sizeof journal->failure, "%s", cause);
}

static void put(weft_journal *journal, const void *bytes, size_t size) {
  if (!*journal->failure && fwrite(bytes, size, 1, journal->file) != 1) note_failure(journal, strerror(errno));
}

static void put_text(weft_journal *journal, weft_trace_block block, const char *text) {
  struct {
    weft_trace_block block;
    char text[WEFT_TRACE_NAME_SIZE];
  } whole = {block, ""};
  (void)snprintf(whole.text, sizeof whole.text, "%s", text);
  whole.block.size = (uint32_t)strlen(whole.text) / 8 * 8 + 8;
  put(journal, &whole, sizeof block + whole.block.size);
}

static void put_header(weft_journal *journal) {
  rewind(journal->file);
  put(journal, &journal->header, sizeof journal->header);
  (void)fseeko(journal->file, 0, SEEK_END);
}

weft_status weft_journal_create(const char *folder, int rank, weft_journal **journal) {
  weft_pool pool = {0};
  WEFT_NEW(&pool, *journal, 1);
  weft_journal *made = *journal;
  made->pool = pool;
  made->header = (weft_trace_header){.version = WEFT_TRACE_VERSION, .rank = rank};
  memcpy(made->header.magic, WEFT_TRACE_MAGIC, sizeof made->header.magic);
  made->name_count = 1;
  pthread_mutex_init(&made->mutex, NULL);
  (void)snprintf(made->path, sizeof made->path, "%s/" WEFT_TRACE_FILE, folder, rank);
  made->file = fopen(made->path, "wxe");
  WEFT_CHECK(made->file, WEFT_ERROR_OUTPUT, "cannot write %s: %m", made->path);
  (void)setvbuf(made->file, NULL, _IONBF, 0); /* a run that is killed leaves whole blocks */
  put_header(made);
  weft_journal_name(made, "other names");
  return WEFT_OK;
}

void weft_journal_destroy(weft_journal *journal) {
  if (!journal) return;
  if (journal->file) {
    (void)fclose(journal->file);
    (void)remove(journal->path);
  }
  pthread_mutex_destroy(&journal->mutex);
  weft_pool_free(&journal->pool);
}

weft_status weft_journal_add_lane(weft_journal *journal, weft_lane_kind kind, const char *name, weft_lane **lane) {
  WEFT_NEW(&journal->pool, *lane, 1);
  const uint32_t index = (uint32_t)journal->header.lane_count++;
  journal->lanes[index] = *lane;
  (*lane)->journal = journal;
  (*lane)->block = (weft_trace_block){.kind = WEFT_BLOCK_RECORDS, .index = index};
  put_text(journal, (weft_trace_block){.kind = WEFT_BLOCK_LANE, .index = index, .detail = kind}, name);
  return WEFT_OK;
}

void weft_journal_begin(weft_journal *journal, int rank_count, int64_t run, weft_trace_moment first) {
  journal->header.rank_count = rank_count;
  journal->header.run = run;
  journal->header.first = first;
  put_header(journal);
}

weft_status weft_journal_end(weft_journal *journal, weft_trace_moment last) {
  for (int i = 0; i < journal->header.lane_count; i++) weft_lane_flush(journal->lanes[i]);
  journal->header.last = last;
  journal->header.size = ftello(journal->file);
  put_header(journal);
  if (fclose(journal->file) != 0) note_failure(journal, strerror(errno));
  journal->file = NULL;
  WEFT_CHECK(!*journal->failure, WEFT_ERROR_OUTPUT, "the trace %s stops short: %s", journal->path, journal->failure);
  return WEFT_OK;
}

void weft_journal_fail(weft_journal *journal, const char *cause) {
  pthread_mutex_lock(&journal->mutex);
  note_failure(journal, cause);
  pthread_mutex_unlock(&journal->mutex);
}

void weft_lane_flush(weft_lane *lane) {
  if (lane->count == 0) return;
  lane->block.size = (uint32_t)(lane->count * sizeof *lane->records);
  pthread_mutex_lock(&lane->journal->mutex);
  put(lane->journal, (const char *)lane + offsetof(weft_lane, block), sizeof lane->block + lane->block.size);
  pthread_mutex_unlock(&lane->journal->mutex);
  lane->count = 0;
}

/* The name's number, or else 0 and the slot where it belongs. */
static uint16_t find_name(weft_journal *journal, const char *name, size_t length, uint32_t *slot) {
  uint32_t hash = 0;
  for (size_t i = 0; i < length; i++) hash = (hash + (unsigned char)name[i]) * 2654435761U;
  for (*slot = (hash >> 16) % SLOTS;; *slot = (*slot + 1) % SLOTS) {
    const uint16_t number = atomic_load_explicit(&journal->slots[*slot], memory_order_acquire);
    if (!number || strncmp(journal->names[number], name, WEFT_TRACE_NAME_SIZE - 1) == 0) return number;
  }
}

static uint16_t add_name(weft_journal *journal, const char *name, size_t length, uint32_t slot) {
  char *copy = journal->name_count < WEFT_TRACE_MAX_NAMES ? weft_pool_allocate(&journal->pool, length + 1, 1) : NULL;
  if (!copy) return OTHER_NAMES;
  const uint16_t number = (uint16_t)journal->name_count++;
  journal->names[number] = memcpy(copy, name, length);
  put_text(journal, (weft_trace_block){.kind = WEFT_BLOCK_NAME, .index = number}, copy);
  atomic_store_explicit(&journal->slots[slot], number, memory_order_release);
  return number;
}

uint16_t weft_journal_name(weft_journal *journal, const char *name) {
  if (!name || !*name) name = "unnamed";
  const size_t length = strnlen(name, WEFT_TRACE_NAME_SIZE - 1);
  uint32_t slot = 0;
  uint16_t number = find_name(journal, name, length, &slot);
  if (number) return number;
  pthread_mutex_lock(&journal->mutex);
  number = find_name(journal, name, length, &slot);
  if (!number) number = add_name(journal, name, length, slot);
  pthread_mutex_unlock(&journal->mutex);
  return number;
}
