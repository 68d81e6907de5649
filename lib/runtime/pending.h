/* Work that outlasts the codelet that started it, such as a message. Its task stays open until it is done. */
#ifndef WEFT_RUNTIME_PENDING_H
#define WEFT_RUNTIME_PENDING_H

#include <stdbool.h>
#include <stdio.h>

/* What to call when pending work is done. */
typedef struct {
  void (*function)(void *argument);
  void *argument;
} weft_release;

/* Lies within its owner, which sets the first two fields. */
typedef struct weft_pending {
  bool (*test)(struct weft_pending *pending); /* advances the work, and says whether it is done; never blocks */
  void (*describe)(struct weft_pending *pending, FILE *out); /* lines that say what it still waits for */
  weft_release release;
  struct weft_pending *next;
} weft_pending;

/* For a codelet to call, at most once: unless the work is done already, holds the running task open until it is. */
void weft_pending_hold(weft_pending *pending);

/* For running a codelet outside a StarPU task of its own. If it holds work between these two calls on one thread, the
 * second returns true and `release` is called when that work is done. */
void weft_pending_divert(weft_release release);
bool weft_pending_end_diversion(void);

/* Tests the work that was started on `worker`, and returns whether any ended. Any thread may call it. */
bool weft_pending_poll(int worker);

/* Polls, and returns true, if work is pending and nobody has polled for so many seconds. */
bool weft_pending_poll_if_neglected(int worker, double seconds);

bool weft_pending_any(int worker);

/* Rises whenever work is held or ends. */
unsigned weft_pending_activity(void);

/* Describes all work that is not done, and returns how much there is. */
int weft_pending_describe(FILE *out);

#endif
