/* The rounds of an allreduce by recursive doubling. */
#include "lib/comm/doubling.h"

/* A power of two of the ranks take part. The first ones pair up beforehand: the odd one hands its value to the even
 * one, and gets the result at the end. */
int weft_doubling_rounds(int rank, int rank_count, weft_round rounds[WEFT_MAX_ROUNDS]) {
  int members = 1;
  while (members <= rank_count / 2) members *= 2;
  const int pairs = rank_count - members;
  const bool paired = rank < 2 * pairs;
  int count = 0;
  if (paired) rounds[count++] = (weft_round){rank ^ 1, rank % 2, true, rank % 2};
  if (paired && rank % 2) return count;
  const int member = paired ? rank / 2 : rank - pairs;
  for (int bit = 1; bit < members; bit *= 2) {
    const int peer = member ^ bit;
    rounds[count++] = (weft_round){peer < pairs ? 2 * peer : peer + pairs, true, true, false};
  }
  if (paired) rounds[count++] = (weft_round){rank + 1, true, false, false};
  return count;
}
