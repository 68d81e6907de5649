/* Teams of any size on one CPU thread: each lane is a fibre that runs until its next weft_sync(). A missing sync then
 * shows as another result when the lanes run in the other order. Include this before any header of the lanes. */
#ifndef WEFT_TESTS_CELL_TEAM_H
#define WEFT_TESTS_CELL_TEAM_H

#include <stdbool.h>

void emulated_barrier(void);
#define WEFT_LANES_BARRIER(team) emulated_barrier()

#include "codelets/lanes/team.h"

void emulate_team(int size, bool backwards, weft_simd *scratch, void (*body)(weft_team team, void *data), void *data);

#endif
