/* The codelets that form batches of cells, and that solve an application's own problem on them. */
#ifndef WEFT_BATCH_CODELETS_H
#define WEFT_BATCH_CODELETS_H

#include "codelets/batch/arguments.h"

/* Copy a job's cells to the records of a batch, and their states and outcomes back. */
WEFT_DECLARE_CODELET(batch_gather);
WEFT_DECLARE_CODELET(batch_scatter);

/* Runs the kernel that the arguments name. */
WEFT_DECLARE_CODELET(problem_advance);

/* Sorts a part's cells by their cost, the dearest first, and reports the first that failed.
 * Buffers: outcomes, states, order, tally. */
WEFT_DECLARE_CODELET(batch_tally);

enum { WEFT_COST_CLASSES = 64 }; /* four to each factor of two; class 0 is the dearest */

typedef struct {
  unsigned long long steps[WEFT_COST_CLASSES];
  unsigned cells[WEFT_COST_CLASSES];
  unsigned failures;
  unsigned from_end; /* the place of the first failure, counted from the last cell as 1 */
} weft_histogram;

/* Starts as zeros. The state of the reported cell follows it. */
typedef struct {
  weft_histogram running, last;
  unsigned next_place[WEFT_COST_CLASSES];
  struct {
    int32_t count; /* in the first advance that had any, since the host last cleared it */
    int32_t cell, outcome;
  } failure;
} weft_tally;

typedef struct {
  int32_t count, block;
  volatile int *alarm;
  double *started; /* where a GPU's task notes the time */
} weft_tally_arguments;

#endif
