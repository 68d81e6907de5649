/* Parses the entries of a Matrix Market file. A rank has the lines that start in its share of the bytes, and its
 * workers take stretches of those. */
#include "lib/io/market_entries.h"

#include "lib/io/digits.h"
#include "lib/io/market_parser.h"
#include "lib/runtime/context.h"
#include "lib/runtime/parallel.h"
#include "lib/runtime/ranks.h"

#include <sys/mman.h>

enum { STRETCH_BYTES = 1 << 20 };

typedef struct {
  const char *start;
  weft_global entries, lines; /* its own, and then those of the rank before it */
  int triangles[2];           /* whether it has an entry below the diagonal, and above */
} stretch;

typedef struct {
  parser parser;
  weft_market_entries *entries;
  int width;   /* of the values that are kept */
  int numbers; /* in a value of the file */
  stretch *stretches;
  weft_global first_entry, first_line; /* that the ranks before have */
  const char *last_line;               /* every one before it has an end */
} body;

typedef struct {
  weft_global row, column; /* from 1 */
  double value[2];
} entry;

static const char *past_blanks(const char *at) {
  while (is_blank(*at)) at++;
  return at;
}

/* Past the blanks after a word, or NULL if the word goes on. One space is by far the most likely. */
static inline const char *past_word(const char *at) {
  if (at[0] == ' ' && at[1] > ' ') return at + 1;
  return ends_line(*at) || is_blank(*at) ? past_blanks(at) : NULL;
}

static inline const char *skim_index(const char *at, const char *end, weft_global most, weft_global *index) {
  uint64_t number = 0;
  const char *after = weft_digits_read(at, end, &number);
  *index = (weft_global)number;
  return after - at <= 18 && number - 1 < (uint64_t)most ? past_word(after) : NULL;
}

/* Takes a line that has an end, if it is a plain and sound entry, without splitting it. Returns the next, or NULL. */
static const char *skim_entry(const body *b, const char *at, entry *e) {
  const parser *p = &b->parser;
  at = past_blanks(at);
  if (!p->is_array) at = skim_index(at, p->end, p->header.rows, &e->row);
  if (!p->is_array && at) at = skim_index(at, p->end, p->header.columns, &e->column);
  for (int i = 0; at && i < b->numbers; i++) {
    const char *after = weft_number_read_ahead(at, p->end, &e->value[i]);
    at = after && after - at <= LONGEST_WORD ? past_word(after) : NULL;
  }
  return at && ends_line(*at) ? at + 1 + (at[0] == '\r' && at[1] == '\n') : NULL;
}

static weft_status read_entry(const body *b, const parser *p, entry *e) {
  const int indices = p->is_array ? 0 : 2;
  if (p->word_count < indices + b->numbers) WEFT_TRY(weft_market_check_separators(p));
  if (p->word_count != indices + b->numbers)
    return FAIL_AT(p, p->line, "an entry of this file is %s%d number%s, but the line has %s",
                   indices ? "a row, a column and " : "", b->numbers, b->numbers == 1 ? "" : "s",
                   p->word_count < indices + b->numbers ? "less" : "more");
  if (indices) WEFT_TRY(weft_market_read_whole(p, 0, "the row", 1, p->header.rows, &e->row));
  if (indices) WEFT_TRY(weft_market_read_whole(p, 1, "the column", 1, p->header.columns, &e->column));
  for (int i = 0; i < b->numbers; i++) WEFT_TRY(weft_market_read_real(p, indices + i, &e->value[i]));
  return WEFT_OK;
}

static inline void keep(const body *b, weft_global place, entry e) {
  const weft_market_entries *kept = b->entries;
  kept->rows[place] = e.row - 1;
  kept->columns[place] = e.column - 1;
  kept->values[place * b->width] = e.value[0];
  if (b->width == 2) kept->values[place * 2 + 1] = e.value[1];
}

/* An entry on the diagonal has a zero for its mirror image, so that each has the same room. */
static weft_status keep_pair(const body *b, const parser *p, weft_global place, entry e, int triangles[2]) {
  if (e.row == e.column && p->symmetry == SKEW && (e.value[0] != 0 || e.value[1] != 0))
    return FAIL_AT(p, p->line, "%s", "a skew-symmetric matrix has zeros on its diagonal");
  const double factor = e.row == e.column ? 0 : p->symmetry == SKEW ? -1 : 1;
  keep(b, 2 * place, e);
  keep(b, 2 * place + 1,
       (entry){e.column, e.row, {factor * e.value[0], (p->symmetry == HERMITIAN ? -factor : factor) * e.value[1]}});
  if (e.row != e.column && !triangles[e.row < e.column]) triangles[e.row < e.column] = 1;
  return WEFT_OK;
}

static weft_status read_stretch(void *data, int index) {
  const body *b = data;
  stretch *s = &b->stretches[index];
  parser p = b->parser;
  p.next = s->start;
  p.line = p.size_line + b->first_line + s->lines;
  entry e = {1, 1, {1, 0}};
  for (weft_global place = s->entries; place < s[1].entries && p.next < s[1].start;) {
    const char *next = p.next < b->last_line ? skim_entry(b, p.next, &e) : NULL;
    if (next)
      p.next = next, p.line++;
    else if (!weft_market_read_line(&p))
      continue;
    const weft_global ordinal = b->first_entry + place;
    if (ordinal >= p.declared)
      return FAIL_AT(&p, p.line, "there are more entries than the %" PRId64 " that line %" PRId64 " declares",
                     p.declared, p.size_line);
    if (!next) WEFT_TRY(read_entry(b, &p, &e));
    while (p.is_array && before_column(&p, e.column) <= ordinal) e.column++;
    if (p.is_array) e.row = p.header.rows + 1 - (before_column(&p, e.column) - ordinal);
    if (p.symmetry == GENERAL)
      keep(b, place++, e);
    else
      WEFT_TRY(keep_pair(b, &p, place++, e, s->triangles));
  }
  return WEFT_OK;
}

static weft_status count_stretch(void *data, int index) {
  const body *b = data;
  stretch *s = &b->stretches[index];
  s[1].entries = weft_market_count_lines(&b->parser, s->start, s[1].start, &s[1].lines);
  return WEFT_OK;
}

/* The first line that starts at or after `share` of `count` equal ones. */
static const char *share_start(const parser *p, const char *first, const char *end, int share, int count) {
  const char *at = share == count ? end : first + (end - first) / count * share;
  return at == first ? at : weft_market_after_line(p, at - 1);
}

/* A long line may pass several stretches, which are then empty. */
static weft_status count_share(body *b, weft_pool *pool, int *count) {
  const parser *p = &b->parser;
  const int rank = p->context->rank, ranks = p->context->rank_count;
  const char *first = share_start(p, p->next, p->end, rank, ranks),
             *end = share_start(p, p->next, p->end, rank + 1, ranks);
  *count = (int)((end - first) / STRETCH_BYTES + 1);
  WEFT_NEW(pool, b->stretches, *count + 1);
  for (int i = 0; i <= *count; i++) {
    const bool passed = i > 0 && i < *count && b->stretches[i - 1].start > first + (end - first) / *count * i;
    b->stretches[i].start = passed ? b->stretches[i - 1].start : share_start(p, first, end, i, *count);
  }
  WEFT_TRY(weft_parallel(p->context, *count, count_stretch, b));
  for (stretch *s = b->stretches + 1; s <= b->stretches + *count; s++) {
    s->entries += s[-1].entries;
    s->lines += s[-1].lines;
  }
  return WEFT_OK;
}

static weft_status read_share(body *b, weft_pool *pool, int count) {
  weft_market_entries *e = b->entries;
  e->count = b->stretches[count].entries * (b->parser.symmetry == GENERAL ? 1 : 2);
  WEFT_NEW(&e->index_pools[0], e->rows, e->count);
  WEFT_NEW(&e->index_pools[1], e->columns, e->count);
  WEFT_NEW(pool, e->values, e->count * b->width);
  b->last_line = b->parser.end - 1;
  while (b->last_line > b->stretches->start && !ends_line(b->last_line[-1])) b->last_line--;
  return weft_parallel(b->parser.context, count, read_stretch, b);
}

/* Lines are counted first, so that memory follows what the file holds and not what it claims. A file that lists both
 * triangles, and says that it is symmetric, would get each entry twice. */
static weft_status read_body(body *b, weft_pool *pool) {
  const parser *p = &b->parser;
  int count = 0;
  WEFT_TRY_ALL(p->context, count_share(b, pool, &count));
  const stretch *end = &b->stretches[count];
  b->first_entry = weft_ranks_offset(p->context->comm, end->entries);
  b->first_line = weft_ranks_offset(p->context->comm, end->lines);
  WEFT_TRY_ALL(p->context, read_share(b, pool, count));
  weft_global sums[4] = {end->entries, end->lines};
  for (const stretch *s = b->stretches; s < end; s++)
    for (int upper = 0; upper < 2; upper++) sums[2 + upper] += s->triangles[upper];
  weft_ranks_allreduce(p->context->comm, sums, WEFT_COUNT(sums), MPI_INT64_T, MPI_SUM);
  if (sums[0] < p->declared)
    return FAIL_AT(p, p->size_line + sums[1],
                   "the file ends after %" PRId64 " entries, but line %" PRId64 " declares %" PRId64, sums[0],
                   p->size_line, p->declared);
  if (!sums[2] || !sums[3]) return WEFT_OK;
  return FAIL_AT(p, (weft_global)1, "%s",
                 "the banner names a symmetry, so the file may list only one triangle, but it has entries in both");
}

weft_status weft_market_parse(weft_context *context, const char *path, bool header_only, bool as_pairs, weft_pool *pool,
                              weft_market_entries *entries) {
  body b = {{.context = context, .path = path}, entries, as_pairs ? 2 : 1};
  parser *p = &b.parser;
  weft_status status =
      weft_agree(context, path ? weft_market_open(p) : WEFT_FAIL(WEFT_ERROR_ARGUMENT, "the path is NULL"));
  *entries = (weft_market_entries){p->header};
  b.numbers = p->field == PATTERN ? 0 : p->field == COMPLEX ? 2 : 1;
  if (status == WEFT_OK && !header_only && p->field == COMPLEX && !as_pairs)
    status = WEFT_FAIL(WEFT_ERROR_INPUT, "%s holds complex numbers, where real ones are needed", path);
  if (status == WEFT_OK && !header_only) status = read_body(&b, pool);
  if (p->text) munmap((void *)p->text, (size_t)(p->end - p->text));
  return status;
}
