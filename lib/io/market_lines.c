/* The lines and words of a Matrix Market file, and its header, which every rank reads. */
#include "lib/io/market_parser.h"
#include "lib/io/text.h"
#include "lib/runtime/context.h"

#include <endian.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define SHOWN(w) (w).length < 40 ? (w).length : 40, (w).start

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

const char *weft_market_after_line(const parser *p, const char *at) {
  while (at < p->end && !ends_line(*at)) at = skip_word(at + 1, p->end);
  if (at + 1 < p->end && at[0] == '\r' && at[1] == '\n') at++;
  return at < p->end ? at + 1 : at;
}

bool weft_market_read_line(parser *p) {
  const char *at = p->next;
  p->line++;
  for (p->word_count = 0; p->word_count < MOST_WORDS; p->word_count++) {
    const char *start = at = skip_blanks(at, p->end);
    while (at < p->end && !is_blank(*at) && !ends_line(*at)) at = skip_word(at + 1, p->end);
    if (at == start) break;
    p->words[p->word_count] = (word){start, at - start <= LONGEST_WORD ? (int)(at - start) : LONGEST_WORD + 1};
  }
  p->next = weft_market_after_line(p, at);
  return p->word_count > 0 && p->words[0].start[0] != '%';
}

/* The number of lines, if each starts with neither a blank nor a comment and ends in a line feed; else -1. */
static weft_global count_plain_lines(const unsigned char *at, const unsigned char *end) {
  enum { BLOCK = 240 }; /* so that a byte holds the count */
  weft_global lines = 1;
  unsigned char odd = *at <= '%' || end[-1] != '\n';
  for (end--; at < end && !odd; at += BLOCK < end - at ? BLOCK : end - at) {
    const int size = BLOCK < end - at ? BLOCK : (int)(end - at);
    unsigned char feeds = 0;
    for (int line = 0; line < BLOCK; line += 64)
      __builtin_prefetch(at + 4096 + line); /* hardware stops at a page's end */
#pragma omp simd reduction(+ : feeds) reduction(| : odd)
    for (int i = 0; i < size; i++) {
      feeds += at[i] == '\n';
      odd |= ((at[i] == '\n') & (at[i + 1] <= '%')) | ((at[i] == '\r') & (at[i + 1] != '\n'));
    }
    lines += feeds;
  }
  return odd ? -1 : lines;
}

weft_global weft_market_count_lines(const parser *p, const char *at, const char *end, weft_global *lines) {
  *lines = at < end ? count_plain_lines((const unsigned char *)at, (const unsigned char *)end) : 0;
  if (*lines >= 0) return *lines;
  weft_global count = 0;
  for (*lines = 0; at < end; at = weft_market_after_line(p, at), ++*lines) {
    at = skip_blanks(at, p->end);
    count += at < p->end && *at != '%' && !ends_line(*at);
  }
  return count;
}

weft_status weft_market_check_separators(const parser *p) {
  for (const word *w = p->words; w < p->words + p->word_count; w++)
    for (const char *at = w->start; at < w->start + w->length; at++)
      if (*at == ';' || *at == ',')
        return FAIL_AT(p, p->line, "the line has a %s, but Matrix Market puts blanks between numbers",
                       *at == ';' ? "semicolon" : "comma");
  return WEFT_OK;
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

weft_status weft_market_read_whole(const parser *p, int index, const char *what, weft_global least, weft_global most,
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

weft_status weft_market_read_real(const parser *p, int index, double *value) {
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
  do weft_market_read_line(p);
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

static weft_status read_sizes(parser *p) {
  weft_market_header *h = &p->header;
  bool found = false;
  while (!found && p->next < p->end) found = weft_market_read_line(p);
  if (found && p->word_count < 3 - p->is_array) WEFT_TRY(weft_market_check_separators(p));
  if (!found || p->word_count != 3 - p->is_array)
    return FAIL_AT(p, p->line, "the numbers of %s must come after the banner",
                   p->is_array ? "rows and columns" : "rows, columns and entries");
  p->size_line = p->line;
  /* Empty rows cost memory too, and a short file can claim any number of them. */
  const weft_global most = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 256 * p->context->rank_count;
  const weft_global limit = p->is_array && most > INT32_MAX ? INT32_MAX : most;
  WEFT_TRY(weft_market_read_whole(p, 0, "the number of rows, which must fit in memory,", 0, limit, &h->rows));
  WEFT_TRY(weft_market_read_whole(p, 1, "the number of columns, which must fit in memory,", 0, limit, &h->columns));
  if (p->symmetry != GENERAL && h->rows != h->columns)
    return FAIL_AT(p, p->line, "%s", "a matrix with a symmetry must be square");
  if (p->is_array)
    p->declared = before_column(p, h->columns);
  else
    WEFT_TRY(weft_market_read_whole(p, 2, "the number of entries", 0, INT64_MAX, &p->declared));
  h->is_complex = p->field == COMPLEX;
  h->is_symmetric = p->symmetry == SYMMETRIC || p->symmetry == HERMITIAN;
  return WEFT_OK;
}

weft_status weft_market_open(parser *p) {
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
