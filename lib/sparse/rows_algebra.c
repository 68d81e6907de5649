/* Sums, transposes and products of rows on the host. Only the entries that another rank needs are sent. */
#include "lib/comm/route.h"
#include "lib/runtime/context.h"
#include "lib/runtime/ranks.h"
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
} collection;

/* The first pass counts row i's entries in starts[i + 2], and the second moves starts[i + 1] from its start to its end.
 */
static inline weft_status take_entry(collection *c, bool counting, weft_global row, weft_global column, double value) {
  const weft_global local = row - c->division->first;
  if ((uint64_t)local >= (uint64_t)c->division->count)
    return counting ? post_entry(&c->post, (entry){weft_division_owner(c->division, row), row, column, value})
                    : WEFT_OK;
  const weft_global at = c->sum->starts[local + 1 + counting]++;
  if (counting) return WEFT_OK;
  c->sum->columns[at] = column;
  c->sum->values[at] = value;
  return WEFT_OK;
}

static weft_status take_pieces(collection *c, bool counting) {
  for (const weft_piece *piece = c->pieces; piece < c->pieces + c->piece_count; piece++)
    for (weft_local i = 0; i < piece->rows.count; i++) {
      const weft_global row = piece->indices ? piece->indices[i] : piece->first + i;
      for (weft_global e = piece->rows.starts[i]; e < piece->rows.starts[i + 1]; e++) {
        const weft_global column = piece->rows.columns[e];
        WEFT_TRY(
            take_entry(c, counting, c->transposed ? column : row, c->transposed ? row : column, piece->rows.values[e]));
      }
    }
  return WEFT_OK;
}

static weft_status take_arrived(collection *c, bool counting) {
  const entry *entries = c->post.arrived.items;
  for (size_t i = 0; i < c->post.arrived.count; i++)
    WEFT_TRY(take_entry(c, counting, entries[i].row, entries[i].column, entries[i].value));
  return WEFT_OK;
}

static weft_status fill_sum(collection *c) {
  weft_rows *sum = c->sum;
  WEFT_TRY(take_arrived(c, true));
  for (weft_local row = 0; row < c->division->count; row++) sum->starts[row + 2] += sum->starts[row + 1];
  WEFT_TRY(weft_rows_reserve(sum, sum->starts[c->division->count + 1]));
  WEFT_TRY(take_pieces(c, false));
  WEFT_TRY(take_arrived(c, false));
  sum->count = c->division->count;
  weft_rows_sort(sum);
  return WEFT_OK;
}

weft_status weft_rows_collect(const weft_piece *pieces, int piece_count, bool transposed, const weft_division *division,
                              weft_rows *sum) {
  collection c = {pieces, piece_count, transposed, division, sum};
  weft_status status = weft_rows_begin(sum, division->count);
  status = deliver(division->context, status == WEFT_OK ? take_pieces(&c, true) : status, &c.post);
  if (status == WEFT_OK) status = weft_agree(division->context, fill_sum(&c));
  post_free(&c.post);
  return status;
}

/* b[0] has this rank's rows of b, and b[1] those of the ghosts among a's columns. */
typedef struct {
  weft_pool pool;
  const weft_rows *a, *b[2];
  weft_rows fetched;
  weft_reach inner, outer;
  post requests, replies;
  weft_local *places[2]; /* of b's columns */
  weft_global *indices, *latest;
} multiplication;

static weft_local place_in(const weft_reach *reach, weft_global index) {
  if ((uint64_t)(index - reach->first) < (uint64_t)reach->count) return (weft_local)(index - reach->first);
  size_t low = 0;
  for (size_t count = reach->ghost_count; count > 1; count -= count / 2)
    low += reach->ghosts[low + count / 2] <= index ? count / 2 : 0;
  return reach->count + (weft_local)low;
}

static weft_status request_rows(multiplication *m, const weft_division *inner) {
  WEFT_TRY(weft_reach_extend(&m->inner, m->a, 0, m->a->count));
  for (size_t i = 0; i < m->inner.ghost_count; i++)
    WEFT_TRY(post_entry(&m->requests, (entry){weft_division_owner(inner, m->inner.ghosts[i]), m->inner.ghosts[i]}));
  return WEFT_OK;
}

static weft_status reply(multiplication *m) {
  const entry *requests = m->requests.arrived.items;
  const weft_rows *b = m->b[0];
  for (size_t i = 0; i < m->requests.arrived.count; i++) {
    const weft_global *start = b->starts + (requests[i].row - m->inner.first);
    for (weft_global e = start[0]; e < start[1]; e++)
      WEFT_TRY(post_entry(&m->replies, (entry){requests[i].rank, requests[i].row, b->columns[e], b->values[e]}));
  }
  return WEFT_OK;
}

/* The ghosts rise, and so do their owners, so the replies come in order. */
static weft_status store_replies(multiplication *m) {
  const entry *next = m->replies.arrived.items, *end = next + m->replies.arrived.count;
  WEFT_TRY(weft_rows_begin(&m->fetched, (weft_global)m->inner.ghost_count));
  WEFT_TRY(weft_rows_reserve(&m->fetched, end - next));
  for (size_t i = 0; i < m->inner.ghost_count; i++) {
    for (; next < end && next->row == m->inner.ghosts[i]; next++)
      weft_rows_push(&m->fetched, next->column, next->value);
    weft_rows_end_row(&m->fetched);
  }
  return WEFT_OK;
}

static weft_status place_columns(multiplication *m) {
  for (int side = 0; side < 2; side++) WEFT_TRY(weft_reach_extend(&m->outer, m->b[side], 0, m->b[side]->count));
  for (int side = 0; side < 2; side++) {
    WEFT_NEW(&m->pool, m->places[side], m->b[side]->size);
    for (weft_global e = 0; e < m->b[side]->size; e++) m->places[side][e] = place_in(&m->outer, m->b[side]->columns[e]);
  }
  const weft_local owned = m->outer.count, count = owned + (weft_local)m->outer.ghost_count;
  WEFT_NEW(&m->pool, m->latest, count);
  WEFT_NEW(&m->pool, m->indices, count);
  for (weft_local i = 0; i < count; i++) m->indices[i] = i < owned ? m->outer.first + i : m->outer.ghosts[i - owned];
  return WEFT_OK;
}

/* Gustavson's method: a row of the product is a sum of rows of b. The copy of `product` stays in registers. */
static void multiply_row(const multiplication *m, weft_local row, weft_rows *product) {
  weft_rows sum = *product;
  for (weft_global e = m->a->starts[row], end = m->a->starts[row + 1]; e < end; e++) {
    const double factor = m->a->values[e];
    const weft_local place = place_in(&m->inner, m->a->columns[e]), side = place >= m->inner.count;
    const weft_global *start = m->b[side]->starts + (place - side * m->inner.count);
    const weft_local *places = m->places[side];
    const double *values = m->b[side]->values;
    for (weft_global f = start[0], stop = start[1]; f < stop; f++)
      weft_rows_add(&sum, m->latest, m->indices, places[f], factor * values[f]);
  }
  weft_rows_end_row(&sum);
  *product = sum;
}

static weft_status multiply_rows(multiplication *m, weft_rows *product) {
  WEFT_TRY(store_replies(m));
  WEFT_TRY(place_columns(m));
  WEFT_TRY(weft_rows_begin(product, m->a->count));
  for (weft_local row = 0; row < m->a->count; row++) {
    WEFT_TRY(weft_rows_reserve(product, m->outer.count + (weft_global)m->outer.ghost_count));
    multiply_row(m, row, product);
  }
  return WEFT_OK;
}

weft_status weft_rows_multiply(const weft_rows *a, const weft_division *inner, const weft_rows *b,
                               const weft_division *outer, weft_rows *product) {
  multiplication m = {
      .a = a, .b = {b, &m.fetched}, .inner = {inner->first, inner->count}, .outer = {outer->first, outer->count}};
  weft_status status = deliver(inner->context, request_rows(&m, inner), &m.requests);
  if (status == WEFT_OK) status = deliver(inner->context, reply(&m), &m.replies);
  if (status == WEFT_OK) status = weft_agree(inner->context, multiply_rows(&m, product));
  post_free(&m.requests);
  post_free(&m.replies);
  free(m.inner.ghosts);
  free(m.outer.ghosts);
  weft_rows_free(&m.fetched);
  weft_pool_free(&m.pool);
  return status;
}
