/* An MPI datatype as runs of bytes, which a kernel can pack on any device. */
#ifndef WEFT_COMM_PATTERN_H
#define WEFT_COMM_PATTERN_H

#include "lib/runtime/buffer.h"

/* Starts as {0}. */
typedef struct {
  int64_t size, extent; /* of an item: packed, and from one to the next */
  int64_t low, high;    /* its bytes lie in [low, high) */
  int64_t run_count;    /* 0: items are dense, so that packing is a plain copy from `low` on */
  weft_buffer runs;     /* weft_copy_run, and one more to end them */
  uint64_t bits;        /* all offsets and lengths, or-ed */
} weft_pattern;

/* Only the sizes: enough to check that the items lie within some memory. */
weft_status weft_pattern_measure(MPI_Datatype type, weft_pattern *pattern);

/* Takes as much memory as one item spans, for a moment. Destroy `runs` afterwards. */
weft_status weft_pattern_trace(weft_context *context, MPI_Datatype type, weft_pattern *pattern);

#endif
