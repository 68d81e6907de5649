/* Makes rows of unknown length on all workers. They go in waves: each call writes a run of rows to a small scratch
 * array, and once the sizes are known the runs are copied to their places. */
#include "lib/runtime/error.h"
#include "lib/runtime/parallel.h"
#include "lib/sparse/block.h"
#include "lib/sparse/rows.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  _Alignas(64) weft_row_writer writer;
  weft_global place; /* of its first entry in the result */
} run;

typedef struct {
  weft_row_source source;
  weft_rows *rows;
  weft_local count, grain;
  run *runs;
} making;

weft_status weft_row_grow(weft_row_writer *writer, weft_global more) {
  weft_rows *rows = &writer->rows;
  WEFT_TRY(weft_rows_reserve(rows, more));
  const weft_global first = rows->starts[rows->count];
  int bits = 10;
  while ((weft_global)1 << bits < 2 * (rows->size - first + more)) bits++;
  if (bits <= writer->bits) return WEFT_OK;
  weft_global *table = calloc((size_t)1 << bits, sizeof *table);
  WEFT_CHECK(table, WEFT_ERROR_MEMORY, "out of memory for a row of a matrix");
  free(writer->table);
  writer->table = table;
  writer->bits = bits;
  for (weft_global e = first; e < rows->size; e++) *weft_row_find(writer, first, rows->columns[e]) = e + 1;
  return WEFT_OK;
}

static weft_status write_run(void *data, int index) {
  const making *m = data;
  weft_row_writer *writer = &m->runs[index].writer;
  weft_rows *rows = &writer->rows;
  if (!rows->starts) WEFT_TRY(weft_rows_begin(rows, m->grain));
  if (writer->table) memset(writer->table, 0, sizeof *writer->table << writer->bits);
  rows->size = rows->count = 0;
  const weft_global first = m->rows->count + (weft_global)index * m->grain;
  for (weft_global row = first; row < first + m->grain && row < m->count; row++) {
    WEFT_TRY(m->source.write(m->source.data, (weft_local)row, writer));
    const weft_global start = rows->starts[rows->count];
    if (m->source.sorts) weft_entries_sort(rows->columns + start, rows->values + start, rows->size - start);
    weft_rows_end_row(rows);
  }
  return WEFT_OK;
}

static weft_status copy_run(void *data, int index) {
  const making *m = data;
  const weft_rows *from = &m->runs[index].writer.rows;
  const weft_global place = m->runs[index].place;
  weft_global *ends = m->rows->starts + m->rows->count + (weft_global)index * m->grain + 1;
  for (weft_local row = 0; row < from->count; row++) ends[row] = place + from->starts[row + 1];
  memcpy(m->rows->columns + place, from->columns, (size_t)from->size * sizeof *from->columns);
  memcpy(m->rows->values + place, from->values, (size_t)from->size * sizeof *from->values);
  return WEFT_OK;
}

/* Room that is never written costs nothing, so it is generous. */
static weft_status make_wave(weft_context *context, making *m, int runs) {
  weft_rows *rows = m->rows;
  WEFT_TRY(weft_parallel(context, runs, write_run, m));
  weft_global size = rows->size;
  weft_local count = rows->count;
  for (run *r = m->runs; r < m->runs + runs; r++) {
    r->place = size;
    size += r->writer.rows.size;
    count += r->writer.rows.count;
  }
  const double expected = (double)size + 1.5 * (double)size / count * (m->count - count);
  if (size > rows->room) WEFT_TRY(weft_rows_reserve(rows, (weft_global)expected - rows->size));
  WEFT_TRY(weft_parallel(context, runs, copy_run, m));
  rows->size = size;
  rows->count = count;
  return WEFT_OK;
}

static weft_status fill(weft_context *context, weft_row_source source, weft_local count, weft_rows *rows) {
  const int width = weft_parallel_width(), most = width > 1 ? 4 * width : 1;
  /* A wave should fill several huge pages, since one thread zeroes each. But a small matrix needs short runs. */
  const weft_global share = source.terms / most / WEFT_RUN_ENTRIES;
  making m = {source, rows, count,
              (weft_local)weft_rows_in_run(count, width > 1 && share >= 2 ? source.terms / 2 : 2 * source.terms)};
  m.runs = aligned_alloc(_Alignof(run), (size_t)most * sizeof *m.runs);
  WEFT_CHECK(m.runs, WEFT_ERROR_MEMORY, "out of memory");
  memset(m.runs, 0, (size_t)most * sizeof *m.runs);
  weft_status status = WEFT_OK;
  while (status == WEFT_OK && rows->count < count) {
    const int left = (count - rows->count - 1) / m.grain + 1;
    status = make_wave(context, &m, left < most ? left : most);
  }
  for (run *r = m.runs; r < m.runs + most; r++) {
    weft_rows_free(&r->writer.rows);
    free(r->writer.table);
  }
  free(m.runs);
  return status;
}

weft_status weft_rows_make(weft_context *context, weft_row_source source, weft_global count, weft_rows *rows) {
  WEFT_TRY(weft_rows_begin(rows, count));
  return fill(context, source, (weft_local)count, rows);
}

typedef struct {
  weft_rows rows;
  double fraction;
} pruning;

static weft_status prune_row(const void *data, weft_local row, weft_row_writer *writer) {
  const pruning *p = data;
  const weft_global first = p->rows.starts[row], end = p->rows.starts[row + 1];
  const double *values = p->rows.values;
  WEFT_TRY(weft_row_reserve(writer, end - first));
  double largest = 0;
  for (weft_global e = first; e < end; e++) largest = fabs(values[e]) > largest ? fabs(values[e]) : largest;
  weft_rows kept = writer->rows;
  for (weft_global e = first; e < end; e++) {
    weft_rows_push(&kept, p->rows.columns[e], values[e]);
    kept.size -= fabs(values[e]) <= p->fraction * largest;
  }
  writer->rows.size = kept.size;
  return WEFT_OK;
}

/* In place: a wave writes over no more than it has read. */
weft_status weft_rows_prune(weft_context *context, weft_rows *rows, double fraction) {
  const pruning old = {*rows, fraction};
  weft_global *starts = calloc((size_t)rows->count + 2, sizeof *starts);
  WEFT_CHECK(starts, WEFT_ERROR_MEMORY, "out of memory for %d rows", rows->count);
  *rows = (weft_rows){0, starts, rows->columns, rows->values, 0, rows->room};
  const weft_status status = fill(context, (weft_row_source){prune_row, &old, old.rows.size}, old.rows.count, rows);
  free(old.rows.starts);
  return status;
}
