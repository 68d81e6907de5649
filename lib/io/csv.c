/* Reads CSV with libcsv. */
#include "lib/io/csv.h"

#include "lib/io/text.h"

#include <csv.h>
#include <stdio.h>
#include <string.h>

typedef struct {
  weft_csv row;
  const char *key;
  weft_csv_visitor *visit_header, *visit_row;
  void *data;
  weft_status status;
  bool takes_comment; /* for the header, as NumPy writes it */
  int line, columns;  /* being parsed; of the header, once it is found */
  char *text, *end;   /* the row's fields, one after the other */
} parsing;

static void take_field(void *bytes, size_t size, void *data) {
  parsing *p = data;
  if (p->row.count <= WEFT_CSV_MAX_COLUMNS) p->row.fields[p->row.count++] = p->end;
  const char *field = bytes;
  for (; size > 0 && *field == ' '; size--) field++;
  while (size > 0 && field[size - 1] == ' ') size--;
  if (size > 0) memcpy(p->end, field, size);
  p->end[size] = '\0';
  p->end += size + 1;
}

static weft_status judge_row(parsing *p) {
  weft_csv *row = &p->row;
  int filled = row->count;
  while (filled > 0 && !*row->fields[filled - 1]) filled--;
  if (filled == 0) return WEFT_OK;
  WEFT_CSV_CHECK(row->count <= WEFT_CSV_MAX_COLUMNS, row, "more than %d columns", WEFT_CSV_MAX_COLUMNS);
  if (p->columns > 0) {
    WEFT_CSV_CHECK(filled <= p->columns && row->count >= p->columns, row,
                   "the row has %d fields, but the header has %d%s", row->count, p->columns,
                   filled > p->columns && row->delimiter == ',' ? "; write decimal points, not commas" : "");
    row->count = p->columns;
    return p->visit_row(p->data, row);
  }
  const bool comment = *row->fields[0] == '#';
  if (comment && !p->takes_comment) return WEFT_OK;
  if (comment) row->fields[0] += strspn(row->fields[0], "# ");
  for (int i = 0; i < filled && filled > 1; i++) {
    if (strcmp(row->fields[i], p->key) != 0) continue;
    p->columns = row->count = filled;
    return p->visit_header(p->data, row);
  }
  return WEFT_OK;
}

static void take_row(int terminator, void *data) {
  (void)terminator;
  parsing *p = data;
  if (p->status == WEFT_OK) p->status = judge_row(p);
  p->row.count = 0;
  p->row.line = p->line + 1;
  p->end = p->text;
}

/* Line by line, since libcsv counts none. Leaves `columns` at 0 if this delimiter gives no header. */
static weft_status parse(parsing *p, const char *bytes) {
  struct csv_parser parser;
  csv_init(&parser, CSV_REPALL_NL);
  csv_set_blk_size(&parser, 1 << 16); /* its buffer grows by this much at a time */
  csv_set_delim(&parser, (unsigned char)p->row.delimiter);
  p->row.line = 1;
  p->row.count = 0;
  p->end = p->text;
  bool whole = true;
  for (p->line = 1; *bytes && whole && p->status == WEFT_OK && (p->columns > 0 || p->line <= WEFT_CSV_MAX_TITLE_LINES);
       p->line++) {
    size_t length = strcspn(bytes, "\r\n");
    length += bytes[length] == '\r';
    length += bytes[length] == '\n';
    /* A field that spans lines must double its quotation marks, or the next quoted field would close a forgotten one.
     */
    csv_set_opts(&parser, p->row.line < p->line ? CSV_REPALL_NL | CSV_STRICT : CSV_REPALL_NL);
    whole = csv_parse(&parser, bytes, length, take_field, take_row, p) == length;
    bytes += length;
  }
  csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI); /* a stray quotation mark is text, but an open one is not */
  whole = whole && csv_fini(&parser, take_field, take_row, p) == 0;
  csv_free(&parser);
  WEFT_TRY(p->status);
  WEFT_CSV_CHECK(whole || p->columns == 0, &p->row, "%s", "a quotation mark is never closed");
  return WEFT_OK;
}

static weft_status check_marks(weft_csv *row) {
  const weft_csv_mark *points = &row->points, *commas = &row->commas;
  const weft_csv_mark *doubtful = commas->line ? commas : row->delimiter == ';' && points->line ? points : NULL;
  if (!doubtful) return WEFT_OK;
  row->line = doubtful->line;
  WEFT_CSV_CHECK(!points->line || !commas->line, row,
                 "`%s` has a comma, but `%s` on line %d has a point; use one decimal mark, and group no digits",
                 commas->text, points->text, points->line);
  WEFT_CSV_CHECK(
      doubtful->decimal, row,
      "the mark in `%s` may be a decimal one or group digits; write the number without one, or with more digits",
      doubtful->text);
  return WEFT_OK;
}

static weft_status read_table(weft_pool *pool, parsing *p) {
  char *bytes = NULL;
  size_t size = 0;
  WEFT_TRY(weft_text_read(NULL, p->row.file, WEFT_CSV_MAX_BYTES, pool, &bytes, &size));
  WEFT_CHECK(strlen(bytes) == size, WEFT_ERROR_INPUT, "%s: the file must be CSV text in UTF-8", p->row.file);
  WEFT_NEW(pool, p->text, size + 2);
  WEFT_NEW(pool, p->row.fields, WEFT_CSV_MAX_COLUMNS + 1);
  for (const char *line = bytes; *line; p->row.most_rows++) {
    line += strcspn(line, "\r\n");
    line += strspn(line, "\r\n");
  }
  if (strncmp(bytes, "\xef\xbb\xbf", 3) == 0) bytes += 3;
  for (int attempt = 0; attempt < 6 && p->columns == 0; attempt++) {
    p->row.delimiter = ",;\t"[attempt % 3];
    p->takes_comment = attempt >= 3;
    WEFT_TRY(parse(p, bytes));
  }
  WEFT_CHECK(p->columns > 0, WEFT_ERROR_INPUT,
             "%s:1: no header has a column `%s`, spelt so and without a unit, between commas, semicolons or tabs",
             p->row.file, p->key);
  return check_marks(&p->row);
}

weft_status weft_csv_read(const char *path, const char *key, weft_csv_visitor *header, weft_csv_visitor *row,
                          void *data) {
  weft_pool pool = {0};
  parsing p = {.row.file = path, .key = key, .visit_header = header, .visit_row = row, .data = data};
  const weft_status status = read_table(&pool, &p);
  weft_pool_free(&pool);
  return status;
}

weft_status weft_csv_number(weft_csv *row, int column, const char *name, double *value) {
  char *text = row->fields[column], *mark = text + strcspn(text, ".,");
  const char written = *mark;
  if (written) *mark = '.';
  const char *rest = weft_number_read(text, value);
  *mark = written;
  WEFT_CSV_CHECK(rest && !*rest, row, "`%.80s` must be a plain number, not `%.80s`", name, text);
  weft_csv_mark *seen = written == ',' ? &row->commas : &row->points;
  if (!written || seen->decimal) return WEFT_OK;
  const char *digits = text + strspn(text, "+-");
  seen->line = row->line;
  seen->decimal =
      mark == digits || mark - digits > 3 || *digits == '0' || strspn(mark + 1, "0123456789") != 3 || mark[4];
  (void)snprintf(seen->text, sizeof seen->text, "%s", text);
  return WEFT_OK;
}
