/* What StarPU's workers do between tasks.
 *
 * StarPU's idle workers spin through shared locks, which slows the busy ones and takes cores from the application. So
 * an idle worker stays in the hook, first watching a counter of its own and then asleep on it. */
#include "lib/runtime/workers.h"

#include "lib/runtime/pending.h"
#include "lib/runtime/resident.h"

#include <linux/futex.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static const double YIELD_AFTER = 20e-6;  /* the submitting thread has no core of its own */
static const double SLEEP_AFTER = 300e-6; /* waking takes about 50 us */
static const double LOOK_EVERY = 10e-6;   /* for tasks that nobody announced */
static const double LONGEST_SLEEP = 1e-3;

typedef struct {
  _Alignas(64) atomic_int announced;
  atomic_int asleep;
  double idle_since;
  unsigned turns; /* of StarPU's loop; on a CPU, since the worker last found no task */
} worker_state;

static struct {
  worker_state each[STARPU_NMAXWORKERS];
  _Alignas(64) atomic_int movable;
  _Alignas(64) atomic_int gpus_needed;
  _Alignas(64) int count;
  int progress_hook, idle_hook;
  bool attached, crowded;
  atomic_bool strangers;
} workers;

double weft_clock(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static bool wake(int worker) {
  atomic_int *asleep = &workers.each[worker].asleep;
  if (!atomic_load(asleep) || !atomic_exchange(asleep, 0)) return false;
  syscall(SYS_futex, asleep, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
  return true;
}

void weft_workers_announce(int worker, int change) {
  atomic_fetch_add(worker == WEFT_ANY_WORKER ? &workers.movable : &workers.each[worker].announced, change);
  if (change <= 0) return;
  if (worker != WEFT_ANY_WORKER) wake(worker);
  /* The scheduler does not say whom it picked. */
  for (int w = 0; worker == WEFT_ANY_WORKER && w < workers.count; w++) wake(w);
}

void weft_workers_expect_strangers(void) { workers.strangers = true; }

bool weft_workers_announced(int worker) {
  return atomic_load(&workers.each[worker].announced) > 0 || atomic_load(&workers.movable) > 0;
}

bool weft_workers_contested(int worker) { return workers.strangers || weft_workers_announced(worker); }

void weft_workers_need_gpus(int change) {
  atomic_fetch_add(&workers.gpus_needed, change);
  for (int w = 0; change > 0 && w < workers.count && weft_worker_is_gpu(w); w++)
    wake(w); /* StarPU numbers GPUs first */
}

void weft_workers_relax(double since) {
  if (workers.crowded || weft_clock() - since > YIELD_AFTER) sched_yield();
#ifdef __x86_64__
  else
    __builtin_ia32_pause();
#endif
}

/* Sleeps a quarter of the time idled so far, so that a task nobody announced is late by no more than that. */
static void nap(int worker, double idled) {
  worker_state *self = &workers.each[worker];
  const double seconds = idled / 4 < LONGEST_SLEEP ? idled / 4 : LONGEST_SLEEP;
  const struct timespec timeout = {.tv_nsec = (long)(seconds * 1e9)};
  atomic_store(&self->asleep, 1);
  if (!weft_workers_announced(worker) && !(weft_worker_is_gpu(worker) && atomic_load(&workers.gpus_needed) > 0))
    syscall(SYS_futex, &self->asleep, FUTEX_WAIT_PRIVATE, 1, &timeout, NULL, 0);
  atomic_store(&self->asleep, 0);
}

/* Runs on a CPU worker that found no task. */
static unsigned idle(void *unused) {
  (void)unused;
  const int worker = starpu_worker_get_id();
  worker_state *self = &workers.each[worker];
  const double entered = weft_clock();
  if (self->turns != 1) self->idle_since = entered;
  self->turns = 0;
  if (entered - self->idle_since > SLEEP_AFTER && workers.strangers && starpu_task_nsubmitted() > 0)
    self->idle_since = entered - YIELD_AFTER;
  if (entered - self->idle_since > SLEEP_AFTER && !weft_pending_any(worker) && !weft_workers_announced(worker)) {
    nap(worker, entered - self->idle_since);
    return 1;
  }
  do {
    if (weft_pending_poll(worker)) break;
    weft_workers_relax(self->idle_since);
  } while (!weft_workers_announced(worker) && weft_clock() - entered < LOOK_EVERY);
  return 1;
}

/* A GPU's driver has no idle hook, and polls for transfers as well as tasks: it may sleep only when StarPU is empty. */
static void rest_driver(int worker) {
  worker_state *self = &workers.each[worker];
  if (workers.crowded || self->turns % 32 == 0) sched_yield();
  if (self->turns % 32 != 0) return;
  const double now = weft_clock();
  if (starpu_task_nsubmitted() > 0 || atomic_load(&workers.gpus_needed) > 0) self->idle_since = now;
  if (now - self->idle_since <= SLEEP_AFTER) return;
  nap(worker, now - self->idle_since);
  self->turns--; /* look again on the next turn */
}

/* StarPU also calls this on the submitting thread, within itself, and while a task releases its data. */
static unsigned progress(void *unused) {
  (void)unused;
  const int worker = starpu_worker_get_id();
  if (worker < 0) return 1;
  workers.each[worker].turns++;
  /* A GPU's current task stays set for as long as its kernels run. */
  if (starpu_task_get_current() && !weft_worker_is_gpu(worker)) return 1;
  if (!weft_worker_is_gpu(worker)) {
    weft_pending_poll(worker);
    return 1;
  }
  /* One thread may drive several of them, under any of their numbers. */
  for (int w = 0; w < workers.count && weft_worker_is_gpu(w); w++) weft_pending_poll(w);
  rest_driver(worker);
  return 1;
}

weft_status weft_workers_attach(bool crowded) {
  workers.count = (int)starpu_worker_get_count();
  workers.crowded = crowded;
  workers.strangers = false;
  workers.progress_hook = starpu_progression_hook_register(progress, NULL);
  workers.idle_hook = starpu_idle_hook_register(idle, NULL);
  workers.attached = true;
  WEFT_CHECK(workers.progress_hook >= 0 && workers.idle_hook >= 0, WEFT_ERROR_RUNTIME,
             "StarPU has no room for another hook");
  return WEFT_OK;
}

void weft_workers_detach(void) {
  if (!workers.attached) return;
  if (workers.progress_hook >= 0) starpu_progression_hook_deregister(workers.progress_hook);
  if (workers.idle_hook >= 0) starpu_idle_hook_deregister(workers.idle_hook);
  workers.attached = false;
  for (int w = 0; w < workers.count; w++) wake(w);
}
