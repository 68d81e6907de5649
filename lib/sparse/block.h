/* A block of a matrix on one part: its rows against the part's own columns, or against its ghosts. */
#ifndef WEFT_SPARSE_BLOCK_H
#define WEFT_SPARSE_BLOCK_H

#include "codelets/sparse/codelets.h"
#include "lib/runtime/pool.h"
#include "lib/runtime/spill.h"

/* Starts as {0}. */
typedef struct {
  weft_pool pool;
  /* The pattern, by rows, with rising columns. */
  weft_local row_count, column_count;
  int64_t *starts;
  weft_local *columns;
  int64_t *slots;    /* of its entries among the stored values */
  uint32_t *origins; /* for a transpose: the same entries in the block that it came from */

  weft_sliced_shape shape;
  int64_t slot_count;
  weft_buffer structure, values;
  weft_spill *spills;
} weft_block;

/* How much one call of a parallel loop takes on. */
enum { WEFT_RUN_ENTRIES = 1 << 16 };

static inline int64_t weft_rows_in_run(int64_t rows, int64_t entries) {
  return 1 + WEFT_RUN_ENTRIES * rows / (entries + rows + 1);
}

/* Slices the pattern; the values are then still to be set. With `skips_empty`, empty rows get no piece, so products
 * leave them alone. */
weft_status weft_block_slice(weft_context *context, bool on_gpu, bool skips_empty, size_t value_bytes,
                             weft_block *block);

/* Makes the pattern of the transpose. */
weft_status weft_block_transpose(weft_context *context, const weft_block *block, weft_block *transpose);

void weft_block_destroy(weft_block *block);

#endif
