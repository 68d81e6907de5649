/* Orders the operations of a round so that neighbouring lanes of a GPU seldom wait for one bank of shared memory. */
#ifndef WEFT_CELL_BANKS_H
#define WEFT_CELL_BANKS_H

#include "codelets/chemistry/plan.h"

/* `together` lanes read at once, and slots that lie `together` apart share a bank. No result changes. */
void weft_spread_over_banks(weft_operation *round, int count, int together);

#endif
