/* One rank's trace file, mapped into memory and checked. */
#ifndef WEFT_RUNTIME_TRACE_FILE_H
#define WEFT_RUNTIME_TRACE_FILE_H

#include "lib/runtime/pool.h"
#include "lib/runtime/trace/format.h"

/* Starts as {0}. */
typedef struct {
  const char *path;
  const char *bytes;
  size_t mapped, size; /* `size` leaves out a last block that is not whole */
  weft_trace_header header;
  weft_trace_lane *lanes;
  int name_count;
  const char **names; /* printable */
  int64_t length;
} weft_trace_file;

/* Close the file even if this fails. */
weft_status weft_trace_file_open(weft_pool *pool, const char *folder, int rank, weft_trace_file *file);
void weft_trace_file_close(weft_trace_file *file);

/* A place among one lane's records. Starts with `file` and `lane` alone. */
typedef struct {
  const weft_trace_file *file;
  int lane;
  size_t next_block;
  const weft_trace_record *next, *end;
} weft_trace_cursor;

/* Gives the next record, with its times counted from the start of the trace, or else one of WEFT_EVENT_NONE. */
weft_status weft_trace_cursor_next(weft_trace_cursor *cursor, weft_trace_record *record);

#endif
