/* What every reader of text files needs: a file's bytes, copies, numbers, and the nearest of some names. */
#ifndef WEFT_IO_TEXT_H
#define WEFT_IO_TEXT_H

#include "lib/runtime/pool.h"

#include <weft/context.h>
#include <weft/number.h>

/* Reads a file of at most `limit` bytes (below 2 GiB) into `pool`, and ends it with a zero. Rank 0 reads it for all
 * ranks, so all judge the same bytes. Collective, unless `context` is NULL. */
weft_status weft_text_read(weft_context *context, const char *path, size_t limit, weft_pool *pool, char **bytes,
                           size_t *size);

/* Copies `text`, which may be NULL, into `pool`. */
weft_status weft_text_keep(weft_pool *pool, const char *text, const char **copy);

/* The one of `count` names that `word` is most likely a misspelling of, or NULL if none is close. */
const char *weft_text_nearest(const char *word, const char *const *names, int count);

#endif
