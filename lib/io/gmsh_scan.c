/* The numbers and sections of a Gmsh file. */
#include "lib/io/gmsh_scan.h"

#include "lib/io/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void weft_gmsh_fail(weft_gmsh_scanner *s, const char *format, ...) {
  if (s->status != WEFT_OK) return;
  char cause[512];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  size_t line = 1;
  for (const char *c = s->start; c < s->at; c++) line += *c == '\n' || (*c == '\r' && c[1] != '\n');
  s->status = s->has_binary ? WEFT_FAIL(WEFT_ERROR_INPUT, "%s: byte %td: %s", s->path, s->at - s->start, cause)
                            : WEFT_FAIL(WEFT_ERROR_INPUT, "%s:%zu: %s", s->path, line, cause);
  s->at = s->end;
}

static void fail_cut_off(weft_gmsh_scanner *s) { weft_gmsh_fail(s, "the file is cut off within $%s", s->section); }

static bool is_space(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }

static void skip_space(weft_gmsh_scanner *s) {
  while (is_space(*s->at)) s->at++;
}

/* The printable word at the scanner, for a message. */
static int word_length(const weft_gmsh_scanner *s) {
  int length = 0;
  while (length < 40 && s->at[length] > ' ' && s->at[length] < 127) length++;
  return length;
}

static void fail_expected(weft_gmsh_scanner *s, const char *what) {
  const int length = word_length(s);
  if (s->at + length == s->end)
    fail_cut_off(s);
  else
    weft_gmsh_fail(s, "expected %s, not '%.*s'%s", what, length, s->at,
                   memchr(s->at, ',', length) ? " (numbers have a decimal point, and spaces between them)" : "");
}

void weft_gmsh_end_line(weft_gmsh_scanner *s) {
  s->at += strspn(s->at, " \t");
  if (*s->at == '\n' || *s->at == '\r')
    s->at += s->at[0] == '\r' && s->at[1] == '\n' ? 2 : 1;
  else
    fail_expected(s, "the end of the line");
}

bool weft_gmsh_enter(weft_gmsh_scanner *s) {
  skip_space(s);
  if (s->at == s->end) return false;
  const int length = word_length(s);
  if (*s->at != '$') {
    weft_gmsh_fail(s, *s->section ? "expected a section, such as $Nodes"
                                  : "this is no Gmsh file: it does not begin with $MeshFormat in ASCII");
    return false;
  }
  snprintf(s->section, sizeof s->section, "%.*s", length - 1, s->at + 1);
  s->at += length;
  weft_gmsh_end_line(s);
  return s->status == WEFT_OK;
}

void weft_gmsh_leave(weft_gmsh_scanner *s, bool skip) {
  char ending[sizeof s->section + 4];
  const size_t length = (size_t)snprintf(ending, sizeof ending, "$End%s", s->section);
  skip_space(s);
  const char *found = memmem(s->at, (size_t)(s->end - s->at), ending, length);
  if (!found)
    fail_cut_off(s);
  else if (found != s->at && !skip)
    fail_expected(s, ending);
  else
    s->at = found + length;
}

static void read_bytes(weft_gmsh_scanner *s, void *to, size_t size) {
  if ((size_t)(s->end - s->at) < size) {
    fail_cut_off(s);
    return;
  }
  memcpy(to, s->at, size);
  s->at += size;
}

int64_t weft_gmsh_integer(weft_gmsh_scanner *s, int bytes, int64_t least, int64_t most, const char *what) {
  int64_t value = 0;
  if (s->binary && bytes == 4) {
    int32_t narrow = 0;
    read_bytes(s, &narrow, sizeof narrow);
    value = narrow;
  } else if (s->binary) {
    read_bytes(s, &value, sizeof value);
  } else {
    skip_space(s);
    const char *first = s->at + (*s->at == '-' || *s->at == '+'), *end = first;
    for (; *end >= '0' && *end <= '9' && value <= (INT64_MAX - 9) / 10; end++) value = 10 * value + (*end - '0');
    if (*s->at == '-') value = -value;
    if (end > first && is_space(*end))
      s->at = end;
    else
      fail_expected(s, what);
  }
  if (value < least || value > most) weft_gmsh_fail(s, "%s cannot be %" PRId64, what, value);
  return s->status == WEFT_OK ? value : 0;
}

size_t weft_gmsh_count(weft_gmsh_scanner *s, int bytes, int numbers, const char *what) {
  const int64_t count = weft_gmsh_integer(s, bytes, 0, INT64_MAX, what);
  if (count > (s->end - s->at) / 2 / numbers)
    weft_gmsh_fail(s, "%s is %" PRId64 ", more than the file holds: it may be cut off", what, count);
  return s->status == WEFT_OK ? (size_t)count : 0;
}

double weft_gmsh_real(weft_gmsh_scanner *s) {
  double value = 0;
  if (s->binary) {
    read_bytes(s, &value, sizeof value);
    if (!isfinite(value)) weft_gmsh_fail(s, "a coordinate is %g", value);
  } else {
    skip_space(s);
    const char *end = weft_number_read(s->at, &value);
    if (end && is_space(*end))
      s->at = end;
    else
      fail_expected(s, "a number");
  }
  return s->status == WEFT_OK ? value : 0;
}

const char *weft_gmsh_quoted(weft_gmsh_scanner *s, size_t *length) {
  s->at += strspn(s->at, " \t");
  const char *first = s->at, *last = memrchr(first, '"', strcspn(first, "\r\n"));
  *length = 0;
  if (*first != '"' || !last || last == first) {
    if (first + strcspn(first, "\r\n") == s->end) fail_cut_off(s);
    fail_expected(s, "a name in quotes");
    return "";
  }
  s->at = last + 1;
  *length = (size_t)(last - first - 1);
  return first + 1;
}
