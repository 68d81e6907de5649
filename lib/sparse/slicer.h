/* A block while it is laid out: slice.c cuts its rows into pieces and stores them, and sort.c orders them in between.
 */
#ifndef WEFT_SPARSE_SLICER_H
#define WEFT_SPARSE_SLICER_H

#include "lib/sparse/block.h"

typedef struct {
  int64_t first; /* entry */
  int32_t length, target;
} piece;

typedef struct {
  weft_pool pool;
  weft_context *context;
  weft_block *block;
  int lanes;
  int longest;
  int stretch;   /* the fewest pieces that are sorted together */
  piece *pieces; /* padded to whole slices */
  bool in_order; /* piece i is row i */
  weft_slice *slices;
  int64_t slice_count, step_count, offset_units;
} slicer;

static inline int least(int64_t a, int b) { return a < b ? (int)a : b; }

static inline int longest_in(const slicer *s, const piece *lanes) {
  int longest = 0;
  for (int lane = 0; lane < s->lanes; lane++) longest = lanes[lane].length > longest ? lanes[lane].length : longest;
  return longest;
}

weft_status weft_sort_if_ragged(slicer *s);

#endif
