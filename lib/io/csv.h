/* CSV tables as programs and spreadsheets save them, read row by row. */
#ifndef WEFT_IO_CSV_H
#define WEFT_IO_CSV_H

#include "lib/runtime/pool.h"

enum { WEFT_CSV_MAX_BYTES = 1 << 30, WEFT_CSV_MAX_COLUMNS = 20000, WEFT_CSV_MAX_TITLE_LINES = 100 };

/* The last number of each kind, by which a file's decimal mark is told from one that groups digits. */
typedef struct {
  int line;     /* 0 if there was none */
  bool decimal; /* whether any of them can only be a fraction: 0,250 but not 1,250 */
  char text[32];
} weft_csv_mark;

typedef struct {
  const char *file;
  int line;  /* on which the row starts */
  int count; /* in every row, as many as the header has */
  char **fields;
  size_t most_rows; /* a bound for the whole file */
  char delimiter;
  weft_csv_mark points, commas;
} weft_csv;

typedef weft_status weft_csv_visitor(void *data, weft_csv *row);

/* The header is the first row with the field `key`, split at commas, semicolons or tabs; what is above it is a title.
 * It may start with `#` if there is no other. Empty rows are passed over, and spaces around a field are dropped. Not
 * collective. */
weft_status weft_csv_read(const char *path, const char *key, weft_csv_visitor *header, weft_csv_visitor *row,
                          void *data);

/* A field as a finite number, with a decimal point or comma. Errors call it `name`. */
weft_status weft_csv_number(weft_csv *row, int column, const char *name, double *value);

#define WEFT_CSV_CHECK(condition, row, format, ...)                                                                    \
  WEFT_CHECK(condition, WEFT_ERROR_INPUT, "%s:%d: " format, (row)->file, (row)->line, __VA_ARGS__)

#endif
