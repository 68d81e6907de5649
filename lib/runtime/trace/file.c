/* Reads one rank's trace file. */
#include "lib/runtime/trace/file.h"

#include <fcntl.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

/* Keeps sums and differences of times, and their drift, from overflowing. It is over nine years. */
static const int64_t LATEST = (int64_t)1 << 58;

static bool is_time(int64_t time) { return time >= 0 && time < LATEST; }

static weft_status damaged(const weft_trace_file *file, const void *at) {
  return WEFT_FAIL(WEFT_ERROR_INPUT, "%s is damaged at byte %td", file->path, (const char *)at - file->bytes);
}

static weft_status map(weft_trace_file *file) {
  const int descriptor = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  WEFT_CHECK(descriptor >= 0, WEFT_ERROR_INPUT, "cannot read the trace %s: %m", file->path);
  struct stat facts = {0};
  const bool plausible =
      fstat(descriptor, &facts) == 0 && S_ISREG(facts.st_mode) && (size_t)facts.st_size >= sizeof file->header;
  void *bytes = plausible ? mmap(NULL, (size_t)facts.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0) : NULL;
  close(descriptor);
  WEFT_CHECK(bytes, WEFT_ERROR_INPUT, "%s is not a Weft trace", file->path);
  WEFT_CHECK(bytes != MAP_FAILED, WEFT_ERROR_INPUT, "cannot read the trace %s: %m", file->path);
  file->bytes = bytes;
  file->mapped = (size_t)facts.st_size;
  memcpy(&file->header, bytes, sizeof file->header);
  return WEFT_OK;
}

static weft_status check_header(const weft_trace_file *file, int rank) {
  const weft_trace_header *header = &file->header;
  WEFT_CHECK(memcmp(header->magic, WEFT_TRACE_MAGIC, sizeof header->magic) == 0, WEFT_ERROR_INPUT,
             "%s is not a Weft trace", file->path);
  WEFT_CHECK(__builtin_bswap32((uint32_t)header->version) != WEFT_TRACE_VERSION, WEFT_ERROR_UNSUPPORTED,
             "%s was written on a machine of the other byte order", file->path);
  WEFT_CHECK(header->version == WEFT_TRACE_VERSION, WEFT_ERROR_UNSUPPORTED,
             "%s has version %d of the trace format, and this Weft reads version %d", file->path, header->version,
             WEFT_TRACE_VERSION);
  WEFT_CHECK(header->rank == rank, WEFT_ERROR_INPUT, "%s is the trace of rank %d", file->path, header->rank);
  WEFT_CHECK(header->rank_count != 0, WEFT_ERROR_INPUT, "%s is from a run that did not start", file->path);
  WEFT_CHECK(header->size == 0 || (size_t)header->size == file->mapped, WEFT_ERROR_INPUT,
             "%s has %zu bytes, but %zu were written", file->path, file->mapped, (size_t)header->size);
  const weft_trace_moment first = header->first;
  const weft_trace_moment last = header->last;
  const bool sound = header->rank_count > rank && header->lane_count > WEFT_TRACE_MESSAGE_LANE &&
                     header->lane_count <= WEFT_TRACE_MAX_LANES && is_time(first.local) && is_time(last.local) &&
                     first.common > -LATEST && first.common < LATEST && is_time(last.common) &&
                     (last.local == 0 || (last.common - first.common) / 8 < last.local - first.local) &&
                     (last.local == 0 || last.common >= first.common);
  return sound ? WEFT_OK : damaged(file, file->bytes);
}

/* Each byte that is not part of a printable character becomes a question mark. */
static void copy_printable(const char *text, char *copy, size_t size) {
  (void)snprintf(copy, size, "%s", text);
  for (size_t length; *copy; copy += length) {
    wchar_t character = 0;
    length = mbrtowc(&character, copy, strlen(copy), &(mbstate_t){0});
    if (length <= strlen(copy) && iswprint((wint_t)character)) continue;
    *copy = '?';
    length = 1;
  }
}

static weft_status read_text(weft_pool *pool, weft_trace_file *file, const weft_trace_block *block) {
  const char *text = (const char *)(block + 1);
  if (block->size > WEFT_TRACE_NAME_SIZE || !*text || text[block->size - 1]) return damaged(file, block);
  if (block->kind == WEFT_BLOCK_LANE) {
    if (block->index >= (uint32_t)file->header.lane_count || block->detail > WEFT_LANE_DRIVER ||
        (block->index < WEFT_LANE_CPU ? block->detail != block->index : block->detail < WEFT_LANE_CPU))
      return damaged(file, block);
    weft_trace_lane *lane = &file->lanes[block->index];
    *lane = (weft_trace_lane){.rank = file->header.rank, .kind = (weft_lane_kind)block->detail};
    copy_printable(text, lane->name, sizeof lane->name);
    return WEFT_OK;
  }
  if (block->index != (uint32_t)file->name_count || block->index >= WEFT_TRACE_MAX_NAMES) return damaged(file, block);
  char *name = NULL;
  WEFT_NEW(pool, name, block->size);
  copy_printable(text, name, block->size);
  file->names[file->name_count++] = name;
  return WEFT_OK;
}

static weft_status translate(const weft_trace_file *file, const weft_trace_record *stored, weft_trace_record *record) {
  if (!is_time(stored->time) || !is_time(stored->amount)) return damaged(file, stored);
  *record = *stored;
  record->time = weft_trace_interpolate(file->header.first, file->header.last, stored->time);
  if (stored->kind == WEFT_EVENT_TASK_BEGIN)
    record->amount =
        weft_trace_interpolate(file->header.first, file->header.last, stored->time + stored->amount) - record->time;
  return WEFT_OK;
}

static weft_status note_length(weft_trace_file *file, const weft_trace_block *block) {
  if (block->index >= (uint32_t)file->header.lane_count || block->size % sizeof(weft_trace_record))
    return damaged(file, block);
  weft_trace_record last = {0};
  WEFT_TRY(translate(file, (const weft_trace_record *)(block + 1) + block->size / sizeof last - 1, &last));
  const int64_t end = last.time + (last.kind == WEFT_EVENT_TASK_BEGIN ? last.amount : 0);
  if (end > file->length) file->length = end;
  return WEFT_OK;
}

static const weft_trace_block *block_at(const weft_trace_file *file, size_t offset) {
  return (const void *)(file->bytes + offset);
}

static weft_status read_blocks(weft_pool *pool, weft_trace_file *file) {
  const size_t most_names = file->mapped / sizeof(weft_trace_block);
  WEFT_NEW(pool, file->names, most_names < WEFT_TRACE_MAX_NAMES ? most_names : WEFT_TRACE_MAX_NAMES);
  WEFT_NEW(pool, file->lanes, file->header.lane_count);
  file->names[file->name_count++] = "";
  for (file->size = sizeof file->header; file->mapped - file->size >= sizeof(weft_trace_block);) {
    const weft_trace_block *block = block_at(file, file->size);
    if (block->size == 0 || block->size % 8 || block->kind > WEFT_BLOCK_RECORDS) return damaged(file, block);
    if (block->size > file->mapped - file->size - sizeof *block) break;
    WEFT_TRY(block->kind == WEFT_BLOCK_RECORDS ? note_length(file, block) : read_text(pool, file, block));
    file->size += sizeof *block + block->size;
  }
  bool whole = file->header.size == 0 || file->size == file->mapped;
  for (int lane = 0; lane < file->header.lane_count; lane++) whole &= *file->lanes[lane].name != '\0';
  return whole ? WEFT_OK : damaged(file, file->bytes + file->size);
}

weft_status weft_trace_file_open(weft_pool *pool, const char *folder, int rank, weft_trace_file *file) {
  char *path = NULL;
  const size_t size = strlen(folder) + 32;
  WEFT_NEW(pool, path, size);
  (void)snprintf(path, size, "%s/" WEFT_TRACE_FILE, folder, rank);
  file->path = path;
  WEFT_TRY(map(file));
  WEFT_TRY(check_header(file, rank));
  locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
  locale_t before = uselocale(utf8);
  const weft_status status = read_blocks(pool, file);
  uselocale(before);
  if (utf8) freelocale(utf8);
  return status;
}

void weft_trace_file_close(weft_trace_file *file) {
  if (file->bytes) munmap((void *)file->bytes, file->mapped);
}

static bool belongs(const weft_trace_file *file, int lane, const weft_trace_record *record) {
  if (record->name == 0 || record->name >= file->name_count || record->phase >= file->name_count) return false;
  if (lane == WEFT_TRACE_APPLICATION_LANE)
    return record->kind == WEFT_EVENT_PHASE_BEGIN || record->kind == WEFT_EVENT_PHASE_END;
  if (lane != WEFT_TRACE_MESSAGE_LANE) return record->kind == WEFT_EVENT_TASK_BEGIN;
  return record->kind >= WEFT_EVENT_SEND_BEGIN && record->kind <= WEFT_EVENT_RECEIVE_END && record->peer >= 0 &&
         record->peer < file->header.rank_count;
}

weft_status weft_trace_cursor_next(weft_trace_cursor *cursor, weft_trace_record *record) {
  const weft_trace_file *file = cursor->file;
  if (cursor->next_block == 0) cursor->next_block = sizeof file->header;
  while (cursor->next == cursor->end && cursor->next_block < file->size) {
    const weft_trace_block *block = block_at(file, cursor->next_block);
    cursor->next_block += sizeof *block + block->size;
    if (block->kind != WEFT_BLOCK_RECORDS || block->index != (uint32_t)cursor->lane) continue;
    cursor->next = (const weft_trace_record *)(block + 1);
    cursor->end = cursor->next + block->size / sizeof *record;
  }
  *record = (weft_trace_record){.kind = WEFT_EVENT_NONE};
  if (cursor->next == cursor->end) return WEFT_OK;
  if (!belongs(file, cursor->lane, cursor->next)) return damaged(file, cursor->next);
  return translate(file, cursor->next++, record);
}
