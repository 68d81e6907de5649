/* A file's bytes, numbers, and the nearest of some names. */
#include "lib/io/text.h"

#include <errno.h>
#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A pipe does not tell its size, so the bytes gather in a stream that grows. */
static weft_status copy_stream(FILE *from, const char *path, size_t limit, FILE *to) {
  char block[16384];
  size_t total = 0;
  for (size_t count; (count = fread(block, 1, sizeof block, from)) > 0;) {
    total += count;
    WEFT_CHECK(total <= limit, WEFT_ERROR_INPUT, "%s: the file is larger than the limit of %zu MiB", path, limit >> 20);
    WEFT_CHECK(fwrite(block, 1, count, to) == count, WEFT_ERROR_MEMORY, "%s: out of memory", path);
  }
  WEFT_CHECK(!ferror(from), WEFT_ERROR_INPUT, "%s: %s", path, strerror(errno));
  return WEFT_OK;
}

static weft_status read_here(const char *path, size_t limit, char **bytes, size_t *size) {
  FILE *from = fopen(path, "rb");
  WEFT_CHECK(from, WEFT_ERROR_INPUT, "%s: %s", path, strerror(errno));
  FILE *to = open_memstream(bytes, size);
  weft_status status = to ? copy_stream(from, path, limit, to) : WEFT_OK;
  if ((!to || fclose(to) != 0) && status == WEFT_OK) status = WEFT_FAIL(WEFT_ERROR_MEMORY, "%s: out of memory", path);
  (void)fclose(from);
  return status;
}

static weft_status share(weft_context *context, const char *read, weft_pool *pool, char **bytes, size_t *size) {
  int count = (int)*size;
  if (context) MPI_Bcast(&count, 1, MPI_INT, 0, weft_comm(context));
  *size = (size_t)count;
  *bytes = weft_pool_allocate(pool, *size + 1, 1);
  const weft_status status = *bytes ? WEFT_OK : WEFT_ERROR_MEMORY;
  WEFT_TRY(context ? weft_agree(context, status) : status);
  if (read && *bytes) memcpy(*bytes, read, *size);
  if (context) MPI_Bcast(*bytes, count, MPI_CHAR, 0, weft_comm(context));
  return WEFT_OK;
}

weft_status weft_text_read(weft_context *context, const char *path, size_t limit, weft_pool *pool, char **bytes,
                           size_t *size) {
  char *read = NULL;
  *size = 0;
  weft_status status = !context || weft_rank(context) == 0 ? read_here(path, limit, &read, size) : WEFT_OK;
  if (context) status = weft_agree(context, status);
  if (status == WEFT_OK) status = share(context, read, pool, bytes, size);
  free(read);
  return status;
}

static locale_t plain_locale;
static void make_plain_locale(void) { plain_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0); }

const char *weft_text_number(const char *text, double *value) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, make_plain_locale);
  const locale_t before = uselocale(plain_locale);
  char *end = NULL;
  *value = strtod(text, &end);
  uselocale(before);
  const bool decimal = end > text && strspn(text, "0123456789+-.eE") >= (size_t)(end - text);
  return decimal && isfinite(*value) ? end : NULL;
}

enum { LONGEST_WORD = 63 };

/* Insertions, deletions, changes and swaps of neighbours that turn `a` into `b`; letter case is free. */
static int edit_distance(const char *a, int a_length, const char *b, int b_length) {
  unsigned char distance[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
  for (int i = 0; i <= a_length; i++)
    for (int j = 0; j <= b_length; j++) {
      int best = i + j;
      if (i > 0 && j > 0) {
        best = distance[i - 1][j - 1] + (strncasecmp(&a[i - 1], &b[j - 1], 1) != 0);
        if (distance[i - 1][j] + 1 < best) best = distance[i - 1][j] + 1;
        if (distance[i][j - 1] + 1 < best) best = distance[i][j - 1] + 1;
        if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1] && distance[i - 2][j - 2] + 1 < best)
          best = distance[i - 2][j - 2] + 1;
      }
      distance[i][j] = (unsigned char)best;
    }
  return distance[a_length][b_length];
}

const char *weft_text_nearest(const char *word, const char *const *names, int count) {
  const int length = (int)strnlen(word, LONGEST_WORD);
  const char *nearest = NULL;
  int best = length / 2 + 1;
  for (int i = 0; i < count; i++) {
    const int distance = edit_distance(word, length, names[i], (int)strnlen(names[i], LONGEST_WORD));
    if (distance >= best) continue;
    best = distance;
    nearest = names[i];
  }
  return nearest;
}
