/* Parses a Matrix Market file. Every rank reads the header, and then the lines that start in its share of the bytes. */
#include "lib/io/market_entries.h"

#include "lib/io/text.h"
#include "lib/runtime/context.h"
#include "lib/runtime/ranks.h"

#include <endian.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef enum { REAL, INTEGER, COMPLEX, PATTERN } field;
typedef enum { GENERAL, SYMMETRIC, SKEW, HERMITIAN } symmetry;
enum { MOST_WORDS = 6, LONGEST_WORD = 127 };

typedef struct {
  const char *start;
  int length;
} word;

typedef struct {
  weft_context *context;
  const char *path;
  const char *text, *end; /* the whole file, mapped */
  const char *next;
  weft_global line; /* the number of the one last read */
  word words[MOST_WORDS];
  int word_count;

  bool is_array;
  field field;
  symmetry symmetry;
  weft_global declared, size_line;
  weft_market_entries *entries;
  int width; /* of the values that are kept */
} parser;

#define FAIL_AT(p, line, format, ...)                                                                                  \
  WEFT_FAIL(WEFT_ERROR_INPUT, "%s:%" PRId64 ": " format, (p)->path, line, __VA_ARGS__)
#define SHOWN(w) (w).length < 40 ? (w).length : 40, (w).start

static bool ends_line(char c) { return c == '\n' || c == '\r'; }

static bool is_blank(char c) { return c == ' ' || c == '\t'; }

static const char *skip_blanks(const char *at, const char *end) {
  while (at < end && is_blank(*at)) at++;
  return at;
}

/* The first blank, end of a line or other control character. Eight bytes are tested at once while all are above. */
static const char *skip_word(const char *at, const char *end) {
  for (uint64_t bytes = 0; end - at >= 8; at += 8) {
    memcpy(&bytes, at, 8);
    bytes = le64toh(bytes);
    const uint64_t low = (bytes - 0x2121212121212121) & ~bytes & 0x8080808080808080;
    if (low) return at + __builtin_ctzll(low) / 8;
  }
  while (at < end && (unsigned char)*at > ' ') at++;
  return at;
}

static const char *after_line(const parser *p, const char *at) {
  while (at < p->end && !ends_line(*at)) at = skip_word(at + 1, p->end);
  if (at + 1 < p->end && at[0] == '\r' && at[1] == '\n') at++;
  return at < p->end ? at + 1 : at;
}

static void read_line(parser *p) {
  const char *at = p->next;
  p->line++;
  for (p->word_count = 0; p->word_count < MOST_WORDS; p->word_count++) {
    const char *start = at = skip_blanks(at, p->end);
    while (at < p->end && !is_blank(*at) && !ends_line(*at)) at = skip_word(at + 1, p->end);
    if (at == start) break;
    p->words[p->word_count] = (word){start, at - start <= LONGEST_WORD ? (int)(at - start) : LONGEST_WORD + 1};
  }
  p->next = after_line(p, at);
}

/* Passes blank lines and comments. */
static bool read_content(parser *p, const char *end) {
  while (p->next < end) {
    read_line(p);
    if (p->word_count > 0 && p->words[0].start[0] != '%') return true;
  }
  return false;
}

/* The same lines, counted without splitting them. */
static weft_global count_content(parser *p, const char *end) {
  weft_global count = 0;
  for (const char *at = p->next; at < end; at = after_line(p, at), p->line++) {
    at = skip_blanks(at, p->end);
    count += at < p->end && *at != '%' && !ends_line(*at);
  }
  return count;
}

static bool is_word(word w, const char *name) {
  bool same = (size_t)w.length == strlen(name);
  for (int i = 0; same && i < w.length; i++) same = (w.start[i] | 0x20) == (name[i] | 0x20);
  return same;
}

static weft_status read_choice(const parser *p, int index, const char *const names[4], const char *all, int *choice) {
  for (*choice = 0; *choice < 4 && names[*choice]; ++*choice)
    if (is_word(p->words[index], names[*choice])) return WEFT_OK;
  return FAIL_AT(p, p->line, "the banner has '%.*s' where it needs %s", SHOWN(p->words[index]), all);
}

static weft_status read_whole(const parser *p, int index, const char *what, weft_global least, weft_global most,
                              weft_global *value) {
  const word w = p->words[index];
  bool sound = w.length <= 18;
  weft_global sum = 0;
  for (int i = w.start[0] == '+' && w.length > 1; sound && i < w.length; i++) {
    sound = w.start[i] >= '0' && w.start[i] <= '9';
    sum = 10 * sum + (w.start[i] - '0');
  }
  *value = sum;
  if (sound && *value >= least && *value <= most) return WEFT_OK;
  return FAIL_AT(p, p->line, "%s is '%.*s': it must be a whole number from %" PRId64 " to %" PRId64, what, SHOWN(w),
                 least, most);
}

static weft_status read_real(const parser *p, int index, double *value) {
  const word w = p->words[index];
  const bool ends = w.length <= LONGEST_WORD && w.start + w.length < p->end; /* before the mapped bytes do */
  if (ends && weft_number_read(w.start, value) == w.start + w.length) return WEFT_OK;
  char text[LONGEST_WORD + 2];
  for (int i = 0; i < w.length; i++)
    text[i] = (char)((w.start[i] | 0x20) == 'd' ? 'e' : w.start[i]); /* Fortran's exponent */
  text[w.length] = '\0';
  if (w.length <= LONGEST_WORD && weft_number_read(text, value) == text + w.length) return WEFT_OK;
  return FAIL_AT(p, p->line, "'%.*s' is not a finite number%s", SHOWN(w),
                 strchr(text, ',') ? " with a decimal point" : "");
}

static weft_status read_banner(parser *p) {
  if (p->end - p->next >= 3 && memcmp(p->next, "\xEF\xBB\xBF", 3) == 0) p->next += 3;
  do read_line(p);
  while (p->word_count == 0 && p->next < p->end);
  if (p->word_count != 5 || !is_word(p->words[0], "%%MatrixMarket") || !is_word(p->words[1], "matrix"))
    return FAIL_AT(p, p->line, "%s",
                   "a Matrix Market file is uncompressed text in ASCII that starts like '%%MatrixMarket matrix "
                   "coordinate real general'");
  int choices[3];
  WEFT_TRY(read_choice(p, 2, (const char *[4]){"coordinate", "array"}, "coordinate or array", &choices[0]));
  WEFT_TRY(read_choice(p, 3, (const char *[]){"real", "integer", "complex", "pattern"},
                       "real, integer, complex or pattern", &choices[1]));
  WEFT_TRY(read_choice(p, 4, (const char *[]){"general", "symmetric", "skew-symmetric", "hermitian"},
                       "general, symmetric, skew-symmetric or hermitian", &choices[2]));
  p->is_array = choices[0];
  p->field = (field)choices[1];
  p->symmetry = (symmetry)choices[2];
  return p->is_array && p->field == PATTERN ? FAIL_AT(p, p->line, "%s", "an array cannot be a pattern") : WEFT_OK;
}

/* Of an array: how many values come before a column. */
static weft_global before_column(const parser *p, weft_global column) {
  const weft_global rows = p->entries->header.rows - (p->symmetry == SKEW);
  return column * rows - (p->symmetry == GENERAL ? 0 : column * (column - 1) / 2);
}

static weft_status read_sizes(parser *p) {
  weft_market_header *h = &p->entries->header;
  if (!read_content(p, p->end) || p->word_count != 3 - p->is_array)
    return FAIL_AT(p, p->line, "the numbers of %s must come after the banner",
                   p->is_array ? "rows and columns" : "rows, columns and entries");
  p->size_line = p->line;
  /* Empty rows cost memory too, and a short file can claim any number of them. */
  const weft_global most = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 256 * p->context->rank_count;
  const weft_global limit = p->is_array && most > INT32_MAX ? INT32_MAX : most;
  WEFT_TRY(read_whole(p, 0, "the number of rows, which must fit in memory,", 0, limit, &h->rows));
  WEFT_TRY(read_whole(p, 1, "the number of columns, which must fit in memory,", 0, limit, &h->columns));
  if (p->symmetry != GENERAL && h->rows != h->columns)
    return FAIL_AT(p, p->line, "%s", "a matrix with a symmetry must be square");
  if (p->is_array)
    p->declared = before_column(p, h->columns);
  else
    WEFT_TRY(read_whole(p, 2, "the number of entries", 0, INT64_MAX, &p->declared));
  h->is_complex = p->field == COMPLEX;
  h->is_symmetric = p->symmetry == SYMMETRIC || p->symmetry == HERMITIAN;
  return WEFT_OK;
}

static weft_status open_file(parser *p) {
  const int file = open(p->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  WEFT_CHECK(file >= 0, WEFT_ERROR_INPUT, "cannot read %s: %m", p->path);
  struct stat status;
  const bool regular = fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0;
  const char *text = regular ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0) : NULL;
  close(file);
  WEFT_CHECK(regular, WEFT_ERROR_INPUT, "%s is empty, or is not a regular file", p->path);
  WEFT_CHECK(text != MAP_FAILED, WEFT_ERROR_INPUT, "cannot read %s: %m", p->path); // NOLINT(performance-no-int-to-ptr)
  p->next = p->text = text;
  p->end = text + status.st_size;
  WEFT_TRY(read_banner(p));
  return read_sizes(p);
}

static void keep(const parser *p, weft_global row, weft_global column, double real, double imaginary) {
  weft_market_entries *e = p->entries;
  e->rows[e->count] = row;
  e->columns[e->count] = column;
  e->values[e->count * p->width] = real;
  if (p->width == 2) e->values[e->count * 2 + 1] = imaginary;
  e->count++;
}

/* `ordinal` counts the file's entries, and `*column` follows an array's. */
static weft_status read_entry(const parser *p, weft_global ordinal, weft_global *column) {
  const weft_market_header *h = &p->entries->header;
  if (ordinal >= p->declared)
    return FAIL_AT(p, p->line, "there are more entries than the %" PRId64 " that line %" PRId64 " declares",
                   p->declared, p->size_line);
  const int indices = p->is_array ? 0 : 2, numbers = p->field == PATTERN ? 0 : p->field == COMPLEX ? 2 : 1;
  if (p->word_count != indices + numbers)
    return FAIL_AT(p, p->line, "an entry of this file is %s%d number%s, but the line has %s",
                   indices ? "a row, a column and " : "", numbers, numbers == 1 ? "" : "s",
                   p->word_count < indices + numbers ? "less" : "more");
  weft_global row = 0;
  if (p->is_array) {
    while (before_column(p, *column + 1) <= ordinal) ++*column;
    row = h->rows - (before_column(p, *column + 1) - ordinal);
  } else {
    WEFT_TRY(read_whole(p, 0, "the row", 1, h->rows, &row));
    WEFT_TRY(read_whole(p, 1, "the column", 1, h->columns, column));
    row--, --*column;
  }
  double value[2] = {1, 0};
  for (int i = 0; i < numbers; i++) WEFT_TRY(read_real(p, indices + i, &value[i]));
  if (row == *column && p->symmetry == SKEW && (value[0] != 0 || value[1] != 0))
    return FAIL_AT(p, p->line, "%s", "a skew-symmetric matrix has zeros on its diagonal");
  keep(p, row, *column, value[0], value[1]);
  if (row != *column && p->symmetry != GENERAL)
    keep(p, *column, row, p->symmetry == SKEW ? -value[0] : value[0], p->symmetry == SYMMETRIC ? value[1] : -value[1]);
  return WEFT_OK;
}

static const char *share_start(const parser *p, const char *body, int rank) {
  const ptrdiff_t size = p->end - body;
  if (rank == p->context->rank_count) return p->end;
  const char *at = body + size / p->context->rank_count * rank;
  return at == body ? at : after_line(p, at - 1);
}

static weft_status read_share(parser *p, weft_pool *pool, const char *end, weft_global ordinal, weft_global count) {
  weft_market_entries *e = p->entries;
  const weft_global room = p->symmetry == GENERAL ? count : 2 * count;
  WEFT_NEW(pool, e->rows, room);
  WEFT_NEW(pool, e->columns, room);
  WEFT_NEW(pool, e->values, room * p->width);
  for (weft_global column = 0; read_content(p, end); ordinal++) WEFT_TRY(read_entry(p, ordinal, &column));
  return WEFT_OK;
}

/* A file that lists both triangles, and says that it is symmetric, would get each entry twice. */
static weft_status check_one_triangle(const parser *p) {
  int triangles[2] = {0};
  const weft_market_entries *e = p->entries;
  for (weft_global i = 0; p->symmetry != GENERAL && i < e->count; i++)
    if (e->rows[i] != e->columns[i]) triangles[e->rows[i] < e->columns[i]] = 1, i++; /* past its mirror image */
  weft_ranks_allreduce(p->context->comm, triangles, 2, MPI_INT, MPI_MAX);
  if (!triangles[0] || !triangles[1]) return WEFT_OK;
  return FAIL_AT(p, (weft_global)1, "%s",
                 "the banner names a symmetry, so the file may list only one triangle, but it has entries in both");
}

/* Lines are counted first, so that memory follows what the file holds and not what it claims. */
static weft_status read_body(parser *p, weft_pool *pool) {
  MPI_Comm comm = p->context->comm;
  const char *start = share_start(p, p->next, p->context->rank), *end = share_start(p, p->next, p->context->rank + 1);
  weft_global counts[2] = {0}; /* entries and lines */
  p->next = start;
  counts[0] = count_content(p, end);
  counts[1] = p->line - p->size_line;
  p->next = start;
  p->line = p->size_line + weft_ranks_offset(comm, counts[1]);
  WEFT_TRY_ALL(p->context, read_share(p, pool, end, weft_ranks_offset(comm, counts[0]), counts[0]));
  weft_ranks_allreduce(comm, counts, 2, MPI_INT64_T, MPI_SUM);
  if (counts[0] < p->declared)
    return FAIL_AT(p, p->size_line + counts[1],
                   "the file ends after %" PRId64 " entries, but line %" PRId64 " declares %" PRId64, counts[0],
                   p->size_line, p->declared);
  return check_one_triangle(p);
}

weft_status weft_market_parse(weft_context *context, const char *path, bool header_only, bool as_pairs, weft_pool *pool,
                              weft_market_entries *entries) {
  *entries = (weft_market_entries){0};
  parser p = {.context = context, .path = path, .entries = entries, .width = as_pairs ? 2 : 1};
  weft_status status = weft_agree(context, path ? open_file(&p) : WEFT_FAIL(WEFT_ERROR_ARGUMENT, "the path is NULL"));
  if (status == WEFT_OK && !header_only && p.field == COMPLEX && !as_pairs)
    status = WEFT_FAIL(WEFT_ERROR_INPUT, "%s holds complex numbers, where real ones are needed", path);
  if (status == WEFT_OK && !header_only) status = read_body(&p, pool);
  if (p.text) munmap((void *)p.text, (size_t)(p.end - p.text));
  return status;
}
