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

/* An operation, with its addresses worked out. */
typedef struct {
  weft_simd *target, *source, *scale, *a[3], *b[3];
  bool divides;
} decoded;

WEFT_INLINE decoded decode(weft_team team, const weft_operation *operation) {
  const uint32_t target = operation->target, word = operation->scale;
  decoded d;
  d.target = operand(team, target);
  d.source = operand(team, target & ((word & WEFT_FRESH) - 1)); /* WEFT_SLOT_ZERO, without a branch */
  d.scale = operand(team, word & WEFT_SLOT_MASK);
  d.divides = word & WEFT_DIVIDES;
  WEFT_UNROLL
  for (int k = 0; k < 3; k++) {
    d.a[k] = operand(team, operation->a[k]);
    d.b[k] = operand(team, operation->b[k]);
  }
  return d;
}

WEFT_INLINE void operate(decoded d) {
  const weft_simd scale = *d.scale;
  const weft_simd sum = weft_fma(*d.a[2], *d.b[2], weft_fma(*d.a[1], *d.b[1], weft_fma(*d.a[0], *d.b[0], *d.source)));
  weft_simd result = sum * scale;
  if (__builtin_expect(d.divides, 0)) result = scale / sum;
  *d.target = result;
}

/* A weft_sync() that warps may reach at different places in the code, which __syncthreads() does not allow. */
WEFT_INLINE void end_round(weft_team team) {
#ifdef __CUDACC__
  asm volatile("barrier.sync 1, %0;" ::"r"((team.size * team.stride + 31) & ~31) : "memory");
#else
  weft_sync(team);
#endif
}

/* Ends in step, unless the program is empty. */
WEFT_INLINE void run_program(weft_team team, const weft_plan *plan, int which) {
  const bool serial = (int)SCHEDULE == WEFT_SCHEDULE_SERIAL;
  const weft_program program = !serial && which < WEFT_PROGRAM_CHUNKS
                                   ? plan->team_programs[which]
                                   : WEFT_PLAN_TABLE(weft_program, plan, programs[SCHEDULE])[which];
  const weft_operation *operations = WEFT_PLAN_TABLE(weft_operation, plan, operations[SCHEDULE]) + program.first;
  if (serial) {
    for (int i = 0; i < program.count; i++) operate(decode(team, &operations[i]));
    return;
  }
  /* Most rounds are short, and the next one waits for them. So the lanes take the operations in turn, and each fetches
   * and decodes its next one while others work. That one is at most WEFT_MAX_TEAM rounds away, which the round's lowest
   * bits can tell. The schedule gives all lanes of a warp the same round. */
  const int lanes = plan->program_lanes;
  uint32_t round = 0;
  operations += team.lane;
  weft_operation next = *operations;
  WEFT_ROLLED
  for (int i = team.lane < lanes ? team.lane : program.count; i < program.count; i += lanes) {
    const decoded now = decode(team, &next);
    const uint32_t due = round + ((next.scale - (round << WEFT_ROUND_SHIFT)) >> WEFT_ROUND_SHIFT);
    next = *(operations += lanes);
    WEFT_ROLLED
    for (; round != due; round++) end_round(team);
    operate(now);
    end_round(team);
    round++;
  }
  WEFT_ROLLED
  for (; round != (uint32_t)program.rounds; round++) end_round(team);
}

#endif
