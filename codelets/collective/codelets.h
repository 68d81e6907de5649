/* The local work of collectives. Their data never moves, so arguments hold its addresses, and further buffers only
 * order the tasks. */
#ifndef WEFT_CODELETS_COLLECTIVE_H
#define WEFT_CODELETS_COLLECTIVE_H

#include "codelets/halo/codelets.h"

/* Bytes of an item that lie side by side, until the next run's `packed`. */
typedef struct {
  int64_t offset, packed;
} weft_copy_run;

/* Consecutive items. All three count bytes. */
typedef struct {
  int64_t typed, packed, bytes;
} weft_copy_piece;

typedef struct {
  char *typed, *packed;
  bool packs;
  int word; /* a power of two, up to 16, that divides every address and length */
  int piece_count;
  int64_t longest_piece;
  int64_t size, extent, run_count; /* of the items; with no runs a piece is plain bytes */
} weft_copy_arguments;

WEFT_DECLARE_CODELET(collective_copy); /* pieces, then runs if there are any */

/* to = a op b, where `to` may be either. */
typedef struct {
  weft_move_type type;
  weft_move_action action;
  int64_t count;
  void *to, *a, *b;
  volatile int *overflow, *alarm; /* optional: both are set if a sum of integers does not fit */
} weft_fold_arguments;

WEFT_DECLARE_CODELET(collective_fold);

#endif
