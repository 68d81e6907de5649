/* Folding the results of parts and of ranks into a scalar.
 * A scalar's buffer holds `count` numbers, wrapped, and then 1 + the number of a rank on which a task failed, or 0. */
#ifndef WEFT_CODELETS_REDUCE_H
#define WEFT_CODELETS_REDUCE_H

#include "codelets/common/codelet.h"
#include "codelets/common/pointwise.h"

typedef struct {
  weft_fold fold;
  int count;
  int source_count;
  int rank;
  const volatile int *alarm; /* this rank's, if the sources are parts' results; NULL if they are scalars */
} weft_reduce_arguments;

/* Buffers: the scalar, then the sources, in the order in which they are folded. The scalar may be one of the first two.
 */
WEFT_DECLARE_CODELET(reduce_fold);

/* Sets up to this many of a scalar's numbers, the last word included. */
enum { WEFT_SET_BATCH = 256 };

typedef struct {
  int first, count;
  double values[WEFT_SET_BATCH];
} weft_set_arguments;

WEFT_DECLARE_CODELET(reduce_set); /* the scalar */

#endif
