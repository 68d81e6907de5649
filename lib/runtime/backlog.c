/* A context's unfinished tasks. */
#include "lib/runtime/backlog.h"

#include <errno.h>
#include <pthread.h>
#include <time.h>

enum { SLEEP_AT = WEFT_BACKLOG_LIMIT, WAKE_AT = SLEEP_AT / 2, PATIENCE_SECONDS = 1 };

/* Not in the backlog, which may be gone by the time that its last task signals. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t shrunk = PTHREAD_COND_INITIALIZER;

/* The tasks may be waiting for something that this thread has yet to do: release a vector, submit a matching receive,
 * or send a message of its own. So when none finishes for a while the limit doubles, and sleeping never deadlocks. */
static void throttle(weft_backlog *backlog) {
  pthread_mutex_lock(&mutex);
  for (long before; (before = atomic_load(&backlog->unfinished)) > WAKE_AT;) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += PATIENCE_SECONDS;
    if (pthread_cond_timedwait(&shrunk, &mutex, &deadline) == ETIMEDOUT &&
        atomic_load(&backlog->unfinished) == before) {
      backlog->allowance = 2 * before;
      break;
    }
  }
  pthread_mutex_unlock(&mutex);
}

void weft_backlog_add(weft_backlog *backlog, long count) {
  const long unfinished = atomic_load_explicit(&backlog->unfinished, memory_order_relaxed);
  if (unfinished <= WAKE_AT) backlog->allowance = 0;
  if (unfinished >= SLEEP_AT + backlog->allowance) throttle(backlog);
  atomic_fetch_add(&backlog->unfinished, count);
}

void weft_backlog_remove(weft_backlog *backlog, long count) {
  const long left = atomic_fetch_sub(&backlog->unfinished, count) - count;
  if (left != 0 && (left > WAKE_AT || left + count <= WAKE_AT)) return;
  pthread_mutex_lock(&mutex);
  pthread_cond_broadcast(&shrunk);
  pthread_mutex_unlock(&mutex);
}

void weft_backlog_drain(weft_backlog *backlog) {
  pthread_mutex_lock(&mutex);
  while (atomic_load(&backlog->unfinished) > 0) pthread_cond_wait(&shrunk, &mutex);
  pthread_mutex_unlock(&mutex);
}
