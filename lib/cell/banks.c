/* A greedy choice of each lane's operation, and of which factor of each product comes first. */
#include "lib/cell/banks.h"

#include <limits.h>
#include <stdbool.h>

enum { TARGET, SOURCE, SCALE, FIRST_FACTOR, OPERANDS = FIRST_FACTOR + 6, CANDIDATES = 64, MOST_TOGETHER = 16 };

/* The slots that the lanes chosen so far read, for each operand and bank. */
typedef struct {
  int together;
  int counts[OPERANDS][MOST_TOGETHER], deepest[OPERANDS];
  uint32_t last[OPERANDS][MOST_TOGETHER];
} banks;

/* What reading `place` as well would cost: 2 for another pass, 1 for a conflict that another one hides, or for leaving
 * out a read that others make, since those that leave it out should keep together. */
static inline int cost_of(banks *b, int operand, uint32_t place, bool take) {
  const uint32_t usual = operand == SCALE ? WEFT_SLOT_ONE : WEFT_SLOT_ZERO;
  if (place == usual << WEFT_SLOT_SHIFT) return b->deepest[operand] > 0;
  const int bank = (int)(place >> WEFT_SLOT_SHIFT) & (b->together - 1), count = b->counts[operand][bank];
  if (count > 0 && b->last[operand][bank] == place) return 0;
  const int cost = count == b->deepest[operand] ? 2 : count > 0;
  if (!take) return cost;
  b->last[operand][bank] = place;
  if (++b->counts[operand][bank] > b->deepest[operand]) b->deepest[operand]++;
  return cost;
}

/* Stops counting at `limit`. With `take`, also swaps factors where that is cheaper, and notes the reads. */
static inline __attribute__((always_inline)) int cost_of_operation(banks *b, weft_operation *o, int limit, bool take) {
  int cost = cost_of(b, TARGET, o->target, take) + cost_of(b, SOURCE, o->scale & WEFT_FRESH ? 0 : o->target, take) +
             cost_of(b, SCALE, o->scale & WEFT_SLOT_MASK, take);
  for (int k = 0, left = FIRST_FACTOR; k < 3 && cost < limit; k++, left += 2) {
    const int straight = cost_of(b, left, o->a[k], false) + cost_of(b, left + 1, o->b[k], false);
    const int crossed = cost_of(b, left, o->b[k], false) + cost_of(b, left + 1, o->a[k], false);
    cost += crossed < straight ? crossed : straight;
    if (!take) continue;
    const uint32_t first = crossed < straight ? o->b[k] : o->a[k], second = crossed < straight ? o->a[k] : o->b[k];
    cost_of(b, left, o->a[k] = first, true);
    cost_of(b, left + 1, o->b[k] = second, true);
  }
  return cost;
}

void weft_spread_over_banks(weft_operation *round, int count, int together) {
  banks b = {0};
  for (int i = 0; i < count && together > 1; i++) {
    if (i % together == 0) b = (banks){.together = together};
    int best = i, least = INT_MAX;
    for (int j = i; j < count && j < i + CANDIDATES && least > 0; j++) {
      const int cost = cost_of_operation(&b, &round[j], least, false);
      if (cost < least) best = j;
      if (cost < least) least = cost;
    }
    const weft_operation chosen = round[best];
    round[best] = round[i];
    round[i] = chosen;
    cost_of_operation(&b, &round[i], INT_MAX, true);
  }
}
