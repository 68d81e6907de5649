/* Runners. */
#include "lib/runtime/runner.h"

#include "lib/runtime/pending.h"
#include "lib/runtime/task.h"
#include "lib/runtime/workers.h"

#include <sched.h>
#include <stdatomic.h>

static const double PATIENCE = 200e-6;

typedef struct {
  _Alignas(64) _Atomic(weft_job *) inbox;
  atomic_bool running;
  _Alignas(64) weft_job *ready; /* the running task's own, by urgency */
  weft_reusable_task task;
} runner;

static runner runners[STARPU_NMAXWORKERS];
static _Alignas(64) atomic_int expected;
static _Thread_local runner *current;

static void enqueue(runner *self, weft_job *job) {
  weft_job **link = &self->ready;
  while (*link && (*link)->urgency >= job->urgency) link = &(*link)->next;
  job->next = *link;
  *link = job;
}

static weft_job *take(runner *self, int worker) {
  weft_pending_poll(worker);
  if (atomic_load_explicit(&self->inbox, memory_order_relaxed)) {
    for (weft_job *job = atomic_exchange(&self->inbox, NULL), *next; job; job = next) {
      next = job->next;
      enqueue(self, job);
    }
  }
  weft_job *job = self->ready;
  if (job) self->ready = job->next;
  return job;
}

/* Gives way at once to any other task. */
static weft_job *await(runner *self, int worker) {
  const double since = weft_clock();
  while (atomic_load_explicit(&expected, memory_order_relaxed) > 0 && !weft_workers_announced(worker) &&
         weft_clock() - since < PATIENCE) {
    weft_workers_relax(since);
    weft_job *job = take(self, worker);
    if (job) return job;
  }
  return NULL;
}

static void run_jobs(void *buffers[], void *arguments) {
  (void)buffers, (void)arguments;
  const int worker = starpu_worker_get_id();
  runner *self = current = &runners[worker];
  do {
    for (weft_job *job; (job = take(self, worker)) || (job = await(self, worker));) job->run(job);
    atomic_store(&self->running, false);
  } while (atomic_load(&self->inbox) && !atomic_exchange(&self->running, true));
  current = NULL;
}

weft_status weft_runners_start(void) {
  static struct starpu_codelet codelet = {.name = "replay", .cpu_funcs = {run_jobs}};
  for (int worker = 0; worker < (int)starpu_worker_get_count(); worker++) {
    const weft_task task = {.foreign = &codelet, .worker = worker};
    WEFT_TRY(weft_reusable_task_make(&task, NULL, NULL, &runners[worker].task));
    atomic_store(&runners[worker].running, false);
  }
  return WEFT_OK;
}

void weft_runner_post(int worker, weft_job *job) {
  runner *target = &runners[worker];
  if (target == current) {
    enqueue(target, job);
    return;
  }
  job->next = atomic_load_explicit(&target->inbox, memory_order_relaxed);
  while (!atomic_compare_exchange_weak(&target->inbox, &job->next, job)) continue;
  if (atomic_load(&target->running) || atomic_exchange(&target->running, true)) return;
  /* StarPU allocates a queue for any priority but the lowest. */
  target->task.priority = weft_workers_contested(worker) ? WEFT_PRIORITY_BORDER : WEFT_PRIORITY_INTERIOR;
  weft_reusable_task_submit(&target->task);
}

void weft_runners_expect(int change) { atomic_fetch_add(&expected, change); }

/* A thread that lost its core after posting may start a runner long after its job has run. None can while `running` is
 * set. */
void weft_runners_stop(void) {
  for (runner *r = runners; r < runners + STARPU_NMAXWORKERS && r->task.tasks[0]; r++) {
    while (atomic_exchange(&r->running, true)) sched_yield();
    weft_reusable_task_destroy(&r->task);
  }
}
