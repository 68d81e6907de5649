/* Teams: the lanes that share one cell's work, and the scratch through which they share it.
 *
 * Cells are solved in groups that run in step: the cells of a vector on a CPU, where a team has one lane, and the cells
 * of a block on a GPU, where a lane is a thread. Code outside WEFT_FOR_EACH and weft_single() runs on every lane with
 * the same values. Every lane of a group must reach each weft_sync(), so a branch around one depends on weft_any(). */
#ifndef WEFT_LANES_TEAM_H
#define WEFT_LANES_TEAM_H

#include "codelets/lanes/job.h"
#include "codelets/lanes/math.h"

typedef struct {
  weft_simd *scratch;
  int stride; /* from one slot of the scratch to the next */
  int lane, size;
} weft_team;

/* Slot `index` of the cell's scratch. What one lane writes there, the others may read after a weft_sync(). */
WEFT_INLINE weft_simd *weft_slot(weft_team team, int index) { return team.scratch + (unsigned)(index * team.stride); }

/* Deals the indices from 0 to `count` - 1 out to the lanes. With one count, an index always goes to the same lane. */
#define WEFT_FOR_EACH(team, index, count)                                                                              \
  for (int index = (team).lane; index < (count); index += (team).size) // NOLINT(bugprone-macro-parentheses)

/* True on one lane of the team. */
WEFT_INLINE bool weft_single(weft_team team) { return team.lane == 0; }

/* A CPU's team has one lane, unless the includer emulates more and defines WEFT_LANES_BARRIER for them. */
WEFT_INLINE void weft_sync(weft_team team) {
  (void)team;
#if defined(__CUDACC__)
  __syncthreads();
#elif defined(WEFT_LANES_BARRIER)
  WEFT_LANES_BARRIER(team);
#endif
}

/* Whether the mask is set for any cell of the group. It is a weft_sync() too. */
WEFT_INLINE bool weft_any(weft_team team, weft_mask mask) {
#ifdef __CUDACC__
  (void)team;
  return __syncthreads_or(mask);
#else
  weft_sync(team);
  return weft_some(mask);
#endif
}

/* The reductions below read slots that were written before the last weft_sync(), overwrite WEFT_LANES_WORK(count) slots
 * from `work` on, give every lane the result, and end with a weft_sync(). */

/* The sum of `count` slots from `first` on. Share s adds the slots s, s + 32, ... in order, and then the shares are
 * added in order: the bits do not depend on the team's size. */
WEFT_INLINE weft_simd weft_sum(weft_team team, int first, int count, int work) {
  if (count > WEFT_SHARES) {
    WEFT_FOR_EACH (team, share, WEFT_SHARES) {
      weft_simd sum = *weft_slot(team, first + share);
      for (int i = share + WEFT_SHARES; i < count; i += WEFT_SHARES) sum += *weft_slot(team, first + i);
      *weft_slot(team, work + share) = sum;
    }
    weft_sync(team);
    first = work;
    count = WEFT_SHARES;
  }
  weft_simd total = weft_splat(0);
  for (int i = 0; i < count; i++) total += *weft_slot(team, first + i);
  weft_sync(team);
  return total;
}

typedef struct {
  weft_simd value; /* absolute */
  weft_simd index; /* a whole number */
} weft_largest;

WEFT_INLINE weft_largest weft_larger(weft_largest a, weft_simd value, weft_simd index) {
  const weft_mask nan = weft_is_nan(value), was_nan = weft_is_nan(a.value);
  const weft_mask tie = (value == a.value) | (nan & was_nan);
  const weft_mask wins = (value > a.value) | (nan & weft_not(was_nan)) | (tie & (index < a.index));
  const weft_largest larger = {weft_select(wins, value, a.value), weft_select(wins, index, a.index)};
  return larger;
}

/* The largest absolute value among the slots `first` + i for `start` <= i < `count`, and its i. The lowest i wins a
 * tie, and a NaN counts as larger than any number. Without any slot, both are -1. */
WEFT_INLINE weft_largest weft_arg_max(weft_team team, int first, int start, int count, int work) {
  const weft_largest none = {weft_splat(-1), weft_splat(-1)};
  weft_largest best = none;
  if (count - start <= WEFT_SHARES || team.size == 1) {
    for (int i = start; i < count; i++) best = weft_larger(best, weft_abs(*weft_slot(team, first + i)), weft_splat(i));
  } else {
    WEFT_FOR_EACH (team, share, WEFT_SHARES) {
      weft_largest own = none;
      for (int i = start + share; i < count; i += WEFT_SHARES)
        own = weft_larger(own, weft_abs(*weft_slot(team, first + i)), weft_splat(i));
      *weft_slot(team, work + share) = own.value;
      *weft_slot(team, work + WEFT_SHARES + share) = own.index;
    }
    weft_sync(team);
    for (int share = 0; share < WEFT_SHARES; share++)
      best = weft_larger(best, *weft_slot(team, work + share), *weft_slot(team, work + WEFT_SHARES + share));
  }
  weft_sync(team);
  return best;
}

/* Sets the first `count` slots, and ends with a weft_sync(). */
WEFT_INLINE void weft_fill(weft_team team, int count, double value) {
  WEFT_FOR_EACH (team, i, count) *weft_slot(team, i) = weft_splat(value);
  weft_sync(team);
}

#endif
