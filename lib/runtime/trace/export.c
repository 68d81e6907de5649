/* Writes the viewers' files of a trace. */
#include "lib/runtime/trace/export.h"

#include "lib/runtime/error.h"

#include <weft/folder.h>

#include <limits.h>
#include <stdlib.h>

void weft_put_number(FILE *out, const char *before, int64_t value, int decimals) {
  char text[32];
  char *start = text + sizeof text;
  if (value < 0) value = 0;
  for (int digits = 0; value > 0 || digits <= decimals; digits++, value /= 10) {
    if (digits == decimals && digits > 0) *--start = '.';
    *--start = (char)('0' + value % 10);
  }
  weft_put(out, before);
  (void)fwrite_unlocked(start, 1, (size_t)(text + sizeof text - start), out);
}

weft_status weft_replace_file(const char *folder, const char *name, void (*write)(FILE *, const void *),
                              const void *what) {
  char path[PATH_MAX];
  char draft[PATH_MAX];
  WEFT_CHECK(snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX &&
                 snprintf(draft, sizeof draft, "%s.part", path) < PATH_MAX,
             WEFT_ERROR_OUTPUT, "the name of the folder %.200s is too long", folder);
  FILE *out = fopen(draft, "we");
  WEFT_CHECK(out, WEFT_ERROR_OUTPUT, "cannot write %s: %m", path);
  char buffer[1 << 16];
  (void)setvbuf(out, buffer, _IOFBF, sizeof buffer);
  write(out, what);
  const bool failed = ferror(out);
  if (fclose(out) == 0 && !failed && rename(draft, path) == 0) return WEFT_OK;
  weft_error_set("cannot write %s: %m", path);
  (void)remove(draft);
  return WEFT_ERROR_OUTPUT;
}

weft_status weft_trace_export(const char *folder, const char *destination, int64_t from, int64_t *to) {
  WEFT_REQUIRE(destination);
  WEFT_REQUIRE(to);
  WEFT_CHECK(from >= 0 && from <= *to, WEFT_ERROR_ARGUMENT, "weft_trace_export: `from` is negative, or after `to`");
  weft_trace_reader *reader = NULL;
  WEFT_TRY(weft_trace_open(folder, &reader));
  weft_excerpt excerpt;
  weft_status status = weft_excerpt_read(reader, from, *to, WEFT_TRACE_EXPORT_LIMIT, &excerpt);
  if (status == WEFT_OK) status = weft_folder_make(destination);
  if (status == WEFT_OK) status = weft_replace_file(destination, "perfetto.json", weft_write_perfetto, &excerpt);
  if (status == WEFT_OK) status = weft_replace_file(destination, "paje.trace", weft_write_paje, &excerpt);
  if (excerpt.to < excerpt.contents->length) *to = excerpt.to;
  free(excerpt.events);
  weft_trace_close(reader);
  return status;
}
