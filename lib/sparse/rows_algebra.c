/* Sums, transposes and products of rows on the host. Only the entries that another rank needs are sent. */
#include "lib/comm/route.h"
#include "lib/runtime/context.h"
#include "lib/runtime/parallel.h"
#include "lib/runtime/ranks.h"
#include "lib/sparse/block.h"
#include "lib/sparse/rows.h"

#include <stdlib.h>

typedef struct {
  int rank;
  weft_global row, column;
  double value;
} entry;

/* Entries on their way: those in `items` leave, and those in `arrived` have come. */
typedef struct {
  weft_pool pool;
  entry *items;
  size_t count, room;
  weft_records arrived;
} post;

static weft_status post_entry(post *p, entry e) {
  WEFT_TRY(weft_grow(&p->items, p->count, &p->room, sizeof *p->items));
  p->items[p->count++] = e;
  return WEFT_OK;
}

static weft_status deliver(weft_context *context, weft_status status, post *p) {
  p->arrived = (weft_records){p->items, p->count};
  return weft_route(context, status, &p->pool, sizeof(entry), &p->arrived);
}

static void post_free(post *p) {
  free(p->items);
  weft_pool_free(&p->pool);
}

typedef struct {
  const weft_piece *pieces;
  int piece_count;
  bool transposed;
  const weft_division *division;
  weft_rows *sum;
  post post;
  bool counting;
} collection;

static weft_global row_of(const weft_piece *piece, weft_local i) {
  return piece->indices ? piece->indices[i] : piece->first + i;
}

/* The first pass counts row i's entries in starts[i + 2], and the second moves starts[i + 1] from its start to its end.
 */
static inline void take_entry(const collection *c, weft_global local, weft_global column, double value) {
  const weft_global at = c->sum->starts[local + 1 + c->counting]++;
  if (c->counting) return;
  c->sum->columns[at] = column;
  c->sum->values[at] = value;
}

/* Each thread looks at all entries, and takes those of its rows. */
static weft_status take_band(void *data, int64_t first, int64_t end) {
  const collection c = *(const collection *)data;
  const weft_global offset = c.division->first;
  const weft_reach band = {offset + first, (weft_local)(end - first)};
  for (const weft_piece *piece = c.pieces; piece < c.pieces + c.piece_count; piece++) {
    const weft_rows rows = piece->rows;
    for (weft_local i = 0; i < rows.count; i++) {
      const weft_global row = row_of(piece, i),
                        stop = c.transposed || weft_reach_owns(&band, row) ? rows.starts[i + 1] : 0;
      for (weft_global e = rows.starts[i]; e < stop; e++)
        if (!c.transposed)
          take_entry(&c, row - offset, rows.columns[e], rows.values[e]);
        else if (weft_reach_owns(&band, rows.columns[e]))
          take_entry(&c, rows.columns[e] - offset, row, rows.values[e]);
    }
  }
  const entry *arrived = c.post.arrived.items;
  for (size_t i = 0; i < c.post.arrived.count; i++)
    if (weft_reach_owns(&band, arrived[i].row))
      take_entry(&c, arrived[i].row - offset, arrived[i].column, arrived[i].value);
  return WEFT_OK;
}

static weft_status post_strays(collection *c) {
  const weft_reach own = {c->division->first, c->division->count};
  for (const weft_piece *piece = c->pieces; piece < c->pieces + c->piece_count && own.count < c->division->total;
       piece++)
    for (weft_local i = 0; i < piece->rows.count; i++)
      for (weft_global e = piece->rows.starts[i]; e < piece->rows.starts[i + 1]; e++) {
        const weft_global places[2] = {row_of(piece, i), piece->rows.columns[e]}, row = places[c->transposed];
        if (!weft_reach_owns(&own, row))
          WEFT_TRY(post_entry(&c->post, (entry){weft_division_owner(c->division, row), row, places[!c->transposed],
                                                piece->rows.values[e]}));
      }
  return WEFT_OK;
}

/* Gives each row rising columns, and sums repeats. */
static void sort_rows(weft_rows *rows) {
  weft_global from = rows->size = 0;
  for (weft_local row = 0; row < rows->count; row++) {
    const weft_global end = rows->starts[row + 1];
    weft_entries_sort(rows->columns + from, rows->values + from, end - from);
    for (; from < end; from++)
      if (rows->size > rows->starts[row] && rows->columns[rows->size - 1] == rows->columns[from])
        rows->values[rows->size - 1] += rows->values[from];
      else
        weft_rows_push(rows, rows->columns[from], rows->values[from]);
    rows->starts[row + 1] = rows->size;
  }
}

static weft_status fill_sum(collection *c) {
  weft_rows *sum = c->sum;
  weft_global size = (weft_global)c->post.arrived.count;
  for (int i = 0; i < c->piece_count; i++) size += c->pieces[i].rows.size;
  const weft_local count = c->division->count, band = count / (size < WEFT_RUN_ENTRIES ? 1 : weft_parallel_width()) + 1;
  WEFT_TRY(weft_rows_begin(sum, count));
  c->counting = true;
  WEFT_TRY(weft_parallel_runs(c->division->context, count, band, take_band, c));
  for (weft_local row = 0; row < count; row++) sum->starts[row + 2] += sum->starts[row + 1];
  WEFT_TRY(weft_rows_reserve(sum, sum->starts[count + 1]));
  c->counting = false;
  WEFT_TRY(weft_parallel_runs(c->division->context, count, band, take_band, c));
  sum->count = c->division->count;
  sort_rows(sum);
  return WEFT_OK;
}

weft_status weft_rows_collect(const weft_piece *pieces, int piece_count, bool transposed, const weft_division *division,
                              weft_rows *sum) {
  collection c = {pieces, piece_count, transposed, division, sum};
  weft_status status = deliver(division->context, post_strays(&c), &c.post);
  if (status == WEFT_OK) status = weft_agree(division->context, fill_sum(&c));
  post_free(&c.post);
  return status;
}

static weft_status request_rows(const weft_rows *a, const weft_division *inner, weft_reach *reach, post *requests) {
  if (inner->count < inner->total) WEFT_TRY(weft_reach_extend(reach, a, 0, a->count));
  weft_reach_sort(reach);
  for (weft_local i = 0; i < reach->ghost_count; i++)
    WEFT_TRY(post_entry(requests, (entry){weft_division_owner(inner, reach->ghosts[i]), reach->ghosts[i]}));
  return WEFT_OK;
}

static weft_status reply(const weft_factor *factor, weft_records requests, post *replies) {
  const weft_rows *b = factor->own;
  for (const entry *request = requests.items; request < (const entry *)requests.items + requests.count; request++) {
    const weft_global *start = b->starts + (request->row - factor->reach.first);
    for (weft_global e = start[0]; e < start[1]; e++)
      WEFT_TRY(post_entry(replies, (entry){request->rank, request->row, b->columns[e], b->values[e]}));
  }
  return WEFT_OK;
}

/* The ghosts rise, and so do their owners, so the replies come in order. */
static weft_status store_replies(weft_records replies, weft_factor *factor) {
  const entry *next = replies.items, *end = next + replies.count;
  WEFT_TRY(weft_rows_begin(&factor->fetched, factor->reach.ghost_count));
  WEFT_TRY(weft_rows_reserve(&factor->fetched, end - next));
  for (weft_local i = 0; i < factor->reach.ghost_count; i++) {
    for (; next < end && next->row == factor->reach.ghosts[i]; next++)
      weft_rows_push(&factor->fetched, next->column, next->value);
    weft_rows_end_row(&factor->fetched);
  }
  return WEFT_OK;
}

weft_status weft_factor_fetch(const weft_rows *a, const weft_division *inner, const weft_rows *b, weft_factor *factor) {
  post requests = {0}, replies = {0};
  *factor = (weft_factor){b, {inner->first, inner->count}};
  weft_status status = deliver(inner->context, request_rows(a, inner, &factor->reach, &requests), &requests);
  if (status == WEFT_OK) status = deliver(inner->context, reply(factor, requests.arrived, &replies), &replies);
  if (status == WEFT_OK) status = weft_agree(inner->context, store_replies(replies.arrived, factor));
  post_free(&requests);
  post_free(&replies);
  return status;
}

void weft_factor_free(weft_factor *factor) {
  weft_reach_free(&factor->reach);
  weft_rows_free(&factor->fetched);
}

typedef struct {
  const weft_rows *a;
  weft_factor b;
} multiplication;

/* Gustavson's method: a row of the product is a sum of rows of b. */
static weft_status multiply_row(const void *data, weft_local row, weft_row_writer *writer) {
  const multiplication *m = data;
  for (weft_global e = m->a->starts[row], end = m->a->starts[row + 1]; e < end; e++)
    WEFT_TRY(weft_row_add_product(writer, &m->b, m->a->columns[e], m->a->values[e]));
  return WEFT_OK;
}

weft_status weft_rows_multiply(const weft_rows *a, const weft_division *inner, const weft_rows *b, bool sorts,
                               weft_rows *product) {
  multiplication m = {a};
  const weft_row_source source = {multiply_row, &m, a->size * (1 + b->size / (b->count + 1)), sorts};
  weft_status status = weft_factor_fetch(a, inner, b, &m.b);
  if (status == WEFT_OK) status = weft_agree(inner->context, weft_rows_make(inner->context, source, a->count, product));
  weft_factor_free(&m.b);
  return status;
}
