/* Runs a plan's programs. */
#ifndef WEFT_CHEMISTRY_PROGRAM_H
#define WEFT_CHEMISTRY_PROGRAM_H

#include "codelets/chemistry/plan.h"
#include "codelets/lanes/team.h"

#if defined(__CUDACC__) || defined(WEFT_LANES_BARRIER)
enum { SCHEDULE = WEFT_SCHEDULE_TEAM };
#else
enum { SCHEDULE = WEFT_SCHEDULE_SERIAL };
#endif

WEFT_INLINE weft_simd *operand(weft_team team, uint32_t place) {
  return (weft_simd *)((char *)team.scratch + (size_t)(place * (uint32_t)team.stride) * WEFT_WIDTH);
}

WEFT_INLINE void operate(weft_team team, const weft_operation *operation) {
  const uint32_t target = operation->target, word = operation->scale;
  weft_simd sum = *operand(team, target & ((word & WEFT_FRESH) - 1)); /* WEFT_SLOT_ZERO, without a branch */
  WEFT_UNROLL
  for (int k = 0; k < 3; k++) sum = weft_fma(*operand(team, operation->a[k]), *operand(team, operation->b[k]), sum);
  const weft_simd scale = *operand(team, word & WEFT_SLOT_MASK);
  *operand(team, target) = __builtin_expect(word & WEFT_DIVIDES, 0) ? scale / sum : sum * scale;
}

/* Ends with a weft_sync(), unless the program is empty. */
WEFT_INLINE void run_program(weft_team team, const weft_plan *plan, int which) {
  const weft_program program = WEFT_PLAN_TABLE(weft_program, plan, programs[SCHEDULE])[which];
  const weft_operation *operations = WEFT_PLAN_TABLE(weft_operation, plan, operations[SCHEDULE]) + program.first;
  if ((int)SCHEDULE == WEFT_SCHEDULE_SERIAL) {
    for (int i = 0; i < program.count; i++) operate(team, &operations[i]);
    return;
  }
  /* The lanes take the operations in turn, and each holds its next two, so no round waits for the table. A lane's next
   * one is at most WEFT_MAX_TEAM rounds away, which the round's lowest bits can tell. */
  int i = team.lane + team.size;
  weft_operation now = operations[team.lane < program.count ? team.lane : program.count];
  weft_operation next = operations[i < program.count ? i : program.count];
  for (uint32_t round = 0; round < (uint32_t)program.rounds; round++) {
    while ((now.scale ^ (round << WEFT_ROUND_SHIFT)) < 1 << WEFT_ROUND_SHIFT) {
      operate(team, &now);
      now = next;
      i += team.size;
      next = operations[i < program.count ? i : program.count];
    }
    weft_sync(team);
  }
}

#endif
