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

WEFT_INLINE void operate(weft_team team, const weft_operation *operation) {
  const int target = (int)(operation->target & WEFT_SLOT_MASK);
  weft_simd sum = *weft_slot(team, operation->target & WEFT_FRESH ? WEFT_SLOT_ZERO : target);
  WEFT_UNROLL
  for (int k = 0; k < 3; k++)
    sum = weft_fma(*weft_slot(team, (int)operation->a[k]), *weft_slot(team, (int)operation->b[k]), sum);
  const weft_simd scale = *weft_slot(team, (int)(operation->scale & WEFT_SLOT_MASK));
  if (__builtin_expect(operation->target & WEFT_DIVIDES, 0))
    *weft_slot(team, target) = scale / sum;
  else
    *weft_slot(team, target) = sum * scale;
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
    while ((now.scale ^ (round << WEFT_SLOT_BITS)) <= WEFT_SLOT_MASK) {
      operate(team, &now);
      now = next;
      i += team.size;
      next = operations[i < program.count ? i : program.count];
    }
    weft_sync(team);
  }
}

#endif
