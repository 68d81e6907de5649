/* A context's unfinished tasks: counting them, waiting for them, and keeping them few. */
#ifndef WEFT_RUNTIME_BACKLOG_H
#define WEFT_RUNTIME_BACKLOG_H

#include <stdatomic.h>

enum { WEFT_BACKLOG_LIMIT = 4096 };

/* Starts as {0}. */
typedef struct {
  atomic_long unfinished;
  long allowance; /* beyond the usual limit */
} weft_backlog;

/* Counts tasks that are about to be submitted, after sleeping if there are many. */
void weft_backlog_add(weft_backlog *backlog, long count);

/* From any thread. The backlog may be freed before this returns. */
void weft_backlog_remove(weft_backlog *backlog, long count);

void weft_backlog_drain(weft_backlog *backlog);

#endif
