/* Work that outlasts its codelet. Each worker has its own list, so polling touches no shared line. */
#include "lib/runtime/pending.h"

#include "lib/runtime/workers.h"

#include <sched.h>
#include <starpu.h>
#include <stdatomic.h>

typedef struct {
  _Alignas(64) atomic_bool locked;
  atomic_int count;
  _Atomic double polled; /* when its work was last tested */
  unsigned activity;
  weft_pending *first;
} pending_list;

static pending_list lists[STARPU_NMAXWORKERS];

static _Thread_local struct {
  weft_release release;
  bool held;
} diversion;

static bool try_lock(pending_list *list) {
  return !atomic_exchange_explicit(&list->locked, true, memory_order_acquire);
}
static void unlock(pending_list *list) { atomic_store_explicit(&list->locked, false, memory_order_release); }

static void lock(pending_list *list) {
  while (!try_lock(list)) sched_yield();
}

static void release_task(void *task) { starpu_task_end_dep_release(task); }

void weft_pending_hold(weft_pending *pending) {
  if (pending->test(pending)) return;
  if (diversion.release.function) {
    pending->release = diversion.release;
    diversion.held = true;
  } else {
    struct starpu_task *task = starpu_task_get_current();
    task->nb_termination_call_required = 0; /* a race in its last run may have left -1 */
    starpu_task_end_dep_add(task, 1);
    pending->release = (weft_release){release_task, task};
  }
  pending_list *list = &lists[starpu_worker_get_id()];
  lock(list);
  pending->next = list->first;
  list->first = pending;
  list->activity++;
  atomic_fetch_add_explicit(&list->count, 1, memory_order_relaxed);
  unlock(list);
}

void weft_pending_divert(weft_release release) {
  diversion.release = release;
  diversion.held = false;
}

bool weft_pending_end_diversion(void) {
  diversion.release.function = NULL;
  return diversion.held;
}

bool weft_pending_any(int worker) { return atomic_load_explicit(&lists[worker].count, memory_order_relaxed) > 0; }

bool weft_pending_poll(int worker) {
  pending_list *list = &lists[worker];
  if (!weft_pending_any(worker) || !try_lock(list)) return false;
  atomic_store_explicit(&list->polled, weft_clock(), memory_order_relaxed);
  weft_pending *done = NULL;
  for (weft_pending **link = &list->first, *pending; (pending = *link);) {
    if (pending->test(pending)) {
      *link = pending->next;
      pending->next = done;
      done = pending;
      list->activity++;
      atomic_fetch_sub_explicit(&list->count, 1, memory_order_relaxed);
    } else {
      link = &pending->next;
    }
  }
  unlock(list);
  const bool any = done;
  while (done) { /* once released, the work may be started again or freed */
    const weft_release release = done->release;
    done = done->next;
    release.function(release.argument);
  }
  return any;
}

bool weft_pending_poll_if_neglected(int worker, double seconds) {
  const bool neglected = weft_pending_any(worker) && weft_clock() - atomic_load(&lists[worker].polled) > seconds;
  if (neglected) weft_pending_poll(worker);
  return neglected;
}

unsigned weft_pending_activity(void) {
  unsigned activity = 0;
  for (pending_list *list = lists; list < lists + STARPU_NMAXWORKERS; list++) {
    lock(list);
    activity += list->activity;
    unlock(list);
  }
  return activity;
}

int weft_pending_describe(FILE *out) {
  int count = 0;
  for (pending_list *list = lists; list < lists + STARPU_NMAXWORKERS; list++) {
    lock(list);
    for (weft_pending *pending = list->first; pending; pending = pending->next, count++)
      pending->describe(pending, out);
    unlock(list);
  }
  return count;
}
