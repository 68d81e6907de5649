/* How much of a GPU's part the CPUs solve meanwhile. It changes no bit, so it may follow the clock: it starts at
 * nothing, grows to what the CPUs are seen to finish in time, and ends for good if it does not make advances faster. */
#ifndef WEFT_CELL_HELP_H
#define WEFT_CELL_HELP_H

#include <stdbool.h>

/* Starts as {0}. Tasks write the times, in seconds. */
typedef struct {
  double started, finished; /* the part's last advance */
  double share;             /* of its cells */
  double alone;             /* the least time for one step of one cell, without help */
  int disappointments;      /* in a row */
} weft_help;

/* Revises the share after an advance in which the part's cells took `steps`, and `helpers` CPU workers were done at
 * the time `helped`. */
void weft_help_revise(weft_help *help, double steps, double helpers, double helped);

#endif
