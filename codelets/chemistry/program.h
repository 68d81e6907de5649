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

/* Who runs an operation: a thread, for `cells` neighbouring cells of its group. */
enum { MOST_CELLS = 2 };

typedef struct {
  char *group;           /* the scratch of the group's first cell */
  uint32_t stride, skip; /* in slots, and in bytes to the first of these cells */
  int lane, cells;
} performer;

WEFT_INLINE performer performer_of(weft_team team, int cells) {
#ifdef __CUDACC__
  const int own = threadIdx.x, turn = cells > 1 && cells * own >= team.stride;
#else
  const int own = 0, turn = 0;
#endif
  const performer p = {(char *)(team.scratch - own), (uint32_t)team.stride,
                       (uint32_t)sizeof(double) * (uint32_t)(cells * own - turn * team.stride),
                       cells * team.lane + turn, cells};
  return p;
}

typedef struct __attribute__((aligned(MOST_CELLS * sizeof(double)))) {
  weft_simd of[MOST_CELLS];
} operand;

WEFT_INLINE operand get_operand(performer p, uint32_t offset) {
  const void *address = p.group + (size_t)offset * WEFT_WIDTH;
  if (p.cells > 1) return *(const operand *)address;
  const operand one = {{*(const weft_simd *)address}};
  return one;
}

WEFT_INLINE void put_operand(performer p, uint32_t offset, const operand *value) {
  void *address = p.group + (size_t)offset * WEFT_WIDTH;
  if (p.cells > 1)
    *(operand *)address = *value;
  else
    *(weft_simd *)address = value->of[0];
}

/* Keeps the compiler from putting off the work for a variable until the round, which others would then wait for. */
#ifdef __CUDACC__
#define SETTLE(constraint, variable) asm volatile("" : constraint(variable))
#else
#define SETTLE(constraint, variable) (void)(variable)
#endif

/* An operand's offset, and the value that it has if that is the offset of its `usual` slot. */
typedef struct {
  uint32_t offset, usual;
  operand value;
} pending;

typedef struct {
  uint32_t target, divides;
  pending source, scale, a[3], b[3];
} decoded;

WEFT_INLINE uint32_t offset_of(performer p, uint32_t place) {
  uint32_t offset = place * p.stride + p.skip;
  SETTLE("+r", offset);
  return offset;
}

WEFT_INLINE pending expect(performer p, uint32_t place, bool one) {
  const uint32_t usual = (one ? WEFT_SLOT_ONE : WEFT_SLOT_ZERO) << WEFT_SLOT_SHIFT;
  pending x = {offset_of(p, place), usual * p.stride + p.skip};
  for (int c = 0; c < p.cells; c++) {
    x.value.of[c] = weft_splat(one);
    SETTLE("+d", x.value.of[c]);
  }
  return x;
}

/* A quarter of all operands are the usual 0 or 1. Reads of shared memory bound a team, so it leaves those out; a CPU
 * would mispredict the test. */
WEFT_INLINE bool is_usual(pending x) { return (int)SCHEDULE == WEFT_SCHEDULE_TEAM && x.offset == x.usual; }

WEFT_INLINE operand fetch(performer p, pending x, bool usual) { return usual ? x.value : get_operand(p, x.offset); }

WEFT_INLINE decoded decode(performer p, const weft_operation *operation) {
  const uint32_t target = operation->target, word = operation->scale;
  decoded d;
  d.target = offset_of(p, target);
  d.source = expect(p, target & ((word & WEFT_FRESH) - 1), false); /* WEFT_SLOT_ZERO, without a branch */
  d.scale = expect(p, word & WEFT_SLOT_MASK, true);
  d.divides = word & WEFT_DIVIDES;
  SETTLE("+r", d.divides);
  WEFT_UNROLL
  for (int k = 0; k < 3; k++) {
    d.a[k] = expect(p, operation->a[k], false);
    d.b[k] = expect(p, operation->b[k], false);
  }
  return d;
}

WEFT_INLINE void operate(performer p, decoded d, bool may_divide) {
  operand sum = fetch(p, d.source, is_usual(d.source)), a[3], b[3];
  WEFT_UNROLL
  for (int k = 0; k < 3; k++) {
    const bool pads = k > 0 && is_usual(d.a[k]);
    a[k] = fetch(p, d.a[k], pads);
    b[k] = fetch(p, d.b[k], pads);
  }
  const operand scale = fetch(p, d.scale, is_usual(d.scale));
  WEFT_UNROLL
  for (int k = 0; k < 3; k++)
    for (int c = 0; c < p.cells; c++) sum.of[c] = weft_fma(a[k].of[c], b[k].of[c], sum.of[c]);
  if (may_divide && __builtin_expect(d.divides, 0))
    for (int c = 0; c < p.cells; c++) sum.of[c] = 1 / sum.of[c];
  for (int c = 0; c < p.cells; c++) sum.of[c] *= scale.of[c];
  put_operand(p, d.target, &sum);
}

/* A weft_sync() that warps may reach at different places in the code, which __syncthreads() does not allow. */
WEFT_INLINE void end_round(weft_team team) {
#ifdef __CUDACC__
  asm volatile("barrier.sync 1, %0;" ::"r"((team.size * team.stride + 31) & ~31) : "memory");
#else
  weft_sync(team);
#endif
}

/* Most rounds are short, and the next one waits for them. So the lanes take the operations in turn, and each fetches
 * and decodes its next one while others work. That one is at most as many rounds away as there are lanes, which the
 * round's lowest bits can tell. The schedule gives all lanes of a warp the same round. */
WEFT_INLINE void run_rounds(weft_team team, performer p, int lanes, weft_program program,
                            const weft_operation *operations, bool may_divide) {
  uint32_t round = UINT32_MAX; /* the work before the program */
  operations += p.lane;
  weft_operation next = *operations;
  WEFT_ROLLED
  for (int i = p.lane < lanes ? p.lane : program.count; i < program.count; i += lanes) {
    const decoded now = decode(p, &next);
    const uint32_t due = round + ((next.scale - (round << WEFT_ROUND_SHIFT)) >> WEFT_ROUND_SHIFT);
    next = *(operations += lanes);
    WEFT_ROLLED
    for (; round != due; round++) end_round(team);
    operate(p, now, may_divide);
    end_round(team);
    round++;
  }
  WEFT_ROLLED
  for (; round != (uint32_t)program.rounds; round++) end_round(team);
}

/* Needs no weft_sync() before it, and ends in step. */
WEFT_INLINE void run_program(weft_team team, const weft_plan *plan, int which) {
  const bool serial = (int)SCHEDULE == WEFT_SCHEDULE_SERIAL, fixed = which < WEFT_PROGRAM_CHUNKS;
  const bool may_divide = fixed && which != WEFT_PROGRAM_SOLVE;
  const weft_program program =
      !serial && fixed ? plan->team_programs[which] : WEFT_PLAN_TABLE(weft_program, plan, programs[SCHEDULE])[which];
  const weft_operation *operations = WEFT_PLAN_TABLE(weft_operation, plan, operations[SCHEDULE]) + program.first;
  const performer alone = performer_of(team, 1);
  if (serial)
    for (int i = 0; i < program.count; i++) operate(alone, decode(alone, &operations[i]), may_divide);
  else if (WEFT_WIDTH == 1 && team.stride >= WEFT_PAIRED_FROM)
    run_rounds(team, performer_of(team, MOST_CELLS), plan->program_lanes, program, operations, may_divide);
  else
    run_rounds(team, alone, plan->program_lanes, program, operations, may_divide);
}

#endif
