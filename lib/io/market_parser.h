/* A Matrix Market file while it is parsed: market_lines.c has its lines, words and header, and market_entries.c the
 * rest.
 */
#ifndef WEFT_IO_MARKET_PARSER_H
#define WEFT_IO_MARKET_PARSER_H

#include "lib/runtime/error.h"

#include <inttypes.h>
#include <weft/market.h>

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

  weft_market_header header;
  bool is_array;
  field field;
  symmetry symmetry;
  weft_global declared, size_line;
} parser;

#define FAIL_AT(p, line, format, ...)                                                                                  \
  WEFT_FAIL(WEFT_ERROR_INPUT, "%s:%" PRId64 ": " format, (p)->path, line, __VA_ARGS__)

static inline bool ends_line(char c) { return c == '\n' || c == '\r'; }

static inline bool is_blank(char c) { return c == ' ' || c == '\t'; }

/* Of an array: how many values come before a column. */
static inline weft_global before_column(const parser *p, weft_global column) {
  const weft_global rows = p->header.rows - (p->symmetry == SKEW);
  return column * rows - (p->symmetry == GENERAL ? 0 : column * (column - 1) / 2);
}

/* Maps the file and reads its header. The caller unmaps any `text`. */
weft_status weft_market_open(parser *p);

/* The start of the line after the one that has `at`. */
const char *weft_market_after_line(const parser *p, const char *at);

/* Splits the next line into words, and tells whether it is neither blank nor a comment. */
bool weft_market_read_line(parser *p);

/* Counts the lines from `at` up to `end`, and returns how many of them are neither. */
weft_global weft_market_count_lines(const parser *p, const char *at, const char *end, weft_global *lines);

/* Of the line's words. */
weft_status weft_market_read_whole(const parser *p, int index, const char *what, weft_global least, weft_global most,
                                   weft_global *value);
weft_status weft_market_read_real(const parser *p, int index, double *value);

/* For a line with too few words: fails if something other than blanks parts them. */
weft_status weft_market_check_separators(const parser *p);

#endif
