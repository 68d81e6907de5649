/* The rounds of an allreduce by recursive doubling. Both ranks of a pair fold the same two values in the same order, so
 * all end with the same bits. */
#ifndef WEFT_COMM_DOUBLING_H
#define WEFT_COMM_DOUBLING_H

#include <stdbool.h>

enum { WEFT_MAX_ROUNDS = 33 };

typedef struct {
  int peer;
  bool sends, receives;
  bool replaces; /* what arrives is the result; otherwise it is folded in, the lower rank's first */
} weft_round;

/* Returns the number of rounds. Two ranks meet in one round at most in each direction. */
int weft_doubling_rounds(int rank, int rank_count, weft_round rounds[WEFT_MAX_ROUNDS]);

#endif
