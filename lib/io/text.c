/* A file's bytes, copies of texts, and the nearest of some names. */
#include "lib/io/text.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

/* A pipe does not tell its size, so the room doubles whenever it is full. `*size` is that of a regular file at first.
 */
static weft_status read_stream(FILE *from, const char *path, size_t limit, weft_pool *pool, char **bytes,
                               size_t *size) {
  size_t count = 0;
  for (size_t room = *size + 4096; *size <= limit; room *= 2) {
    char *larger = NULL;
    WEFT_NEW(pool, larger, room);
    if (count > 0) memcpy(larger, *bytes, count);
    *bytes = larger;
    *size = count += fread(larger + count, 1, (room <= limit ? room : limit + 1) - count, from);
    WEFT_CHECK(!ferror(from), WEFT_ERROR_INPUT, "%s: %s", path, strerror(errno));
    if (count < room && count <= limit) return WEFT_OK;
  }
  return WEFT_FAIL(WEFT_ERROR_INPUT, "%s: the file is larger than the limit of %zu MiB", path, limit >> 20);
}

static weft_status read_here(const char *path, size_t limit, weft_pool *pool, char **bytes, size_t *size) {
  FILE *from = fopen(path, "rb");
  WEFT_CHECK(from, WEFT_ERROR_INPUT, "%s: %s", path, strerror(errno));
  struct stat facts;
  *size = fstat(fileno(from), &facts) == 0 && S_ISREG(facts.st_mode) ? (size_t)facts.st_size : 0;
  const weft_status status = read_stream(from, path, limit, pool, bytes, size);
  (void)fclose(from);
  return status;
}

weft_status weft_text_read(weft_context *context, const char *path, size_t limit, weft_pool *pool, char **bytes,
                           size_t *size) {
  if (!context) return read_here(path, limit, pool, bytes, size);
  const bool reads = weft_rank(context) == 0;
  WEFT_TRY(weft_agree(context, reads ? read_here(path, limit, pool, bytes, size) : WEFT_OK));
  int count = reads ? (int)*size : 0;
  MPI_Bcast(&count, 1, MPI_INT, 0, weft_comm(context));
  *size = (size_t)count;
  if (!reads) *bytes = weft_pool_allocate(pool, *size + 1, 1);
  WEFT_TRY(weft_agree(context, *bytes ? WEFT_OK : WEFT_ERROR_MEMORY));
  MPI_Bcast(*bytes, count, MPI_CHAR, 0, weft_comm(context));
  return WEFT_OK;
}

weft_status weft_text_keep(weft_pool *pool, const char *text, const char **copy) {
  char *bytes = NULL;
  if (text) WEFT_NEW(pool, bytes, strlen(text) + 1);
  *copy = text ? memcpy(bytes, text, strlen(text) + 1) : NULL;
  return WEFT_OK;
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
