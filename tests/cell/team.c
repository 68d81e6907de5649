/* Teams of fibres. */
#include "tests/cell/team.h"

#include "tests/support/test.h"

#include <ucontext.h>

enum { STACK_BYTES = 1 << 16 };

static struct {
  ucontext_t scheduler, fibres[WEFT_MAX_TEAM];
  char stacks[WEFT_MAX_TEAM][STACK_BYTES];
  weft_team team; /* of the running lane */
  int finished;
  void (*body)(weft_team team, void *data);
  void *data;
} emulation;

void emulated_barrier(void) {
  if (emulation.team.size > 1) swapcontext(&emulation.fibres[emulation.team.lane], &emulation.scheduler);
}

static void run_lane(void) {
  emulation.body(emulation.team, emulation.data);
  emulation.finished++;
}

static void make_fibre(int lane) {
  ucontext_t *fibre = &emulation.fibres[lane];
  getcontext(fibre);
  fibre->uc_stack = (stack_t){.ss_sp = emulation.stacks[lane], .ss_size = STACK_BYTES};
  fibre->uc_link = &emulation.scheduler;
  makecontext(fibre, run_lane, 0);
}

static void resume(int lane) {
  emulation.team.lane = lane;
  swapcontext(&emulation.scheduler, &emulation.fibres[lane]);
}

void emulate_team(int size, bool backwards, weft_simd *scratch, void (*body)(weft_team team, void *data), void *data) {
  emulation.team = (weft_team){scratch, 1, 0, size};
  emulation.finished = 0;
  emulation.body = body;
  emulation.data = data;
  for (int lane = 0; lane < size; lane++) make_fibre(lane);
  while (emulation.finished == 0)
    for (int turn = 0; turn < size; turn++) resume(backwards ? size - 1 - turn : turn);
  ck_assert_msg(emulation.finished == size, "only %d of %d lanes passed the same syncs", emulation.finished, size);
}
