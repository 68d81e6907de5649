/* The text of a Matrix Market file, as a list of entries. */
#ifndef WEFT_IO_MARKET_ENTRIES_H
#define WEFT_IO_MARKET_ENTRIES_H

#include "lib/runtime/pool.h"

#include <weft/market.h>

typedef struct {
  weft_market_header header;
  weft_global count;
  weft_global *rows, *columns; /* from 0 */
  double *values;              /* pairs, if asked for */
  weft_pool index_pools[2];    /* of the rows, and of the columns */
} weft_market_entries;

/* This rank's share of the entries, with both triangles; with `header_only`, none. The values are in `pool`. The caller
 * frees the index pools, even after an error. Collective. */
weft_status weft_market_parse(weft_context *context, const char *path, bool header_only, bool as_pairs, weft_pool *pool,
                              weft_market_entries *entries);

#endif
