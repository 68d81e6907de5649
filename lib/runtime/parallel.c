/* The caller and a task on each CPU worker draw indices from one counter. The caller waits for the calls that have
 * begun, and not for the tasks, so a worker that is busy delays nothing. */
#include "lib/runtime/parallel.h"

#include "lib/runtime/error.h"
#include "lib/runtime/submit.h"

#include <fenv.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  weft_parallel_work *work;
  void *data;
  int count;
  atomic_long next;
  atomic_int users;
  pthread_mutex_t mutex; /* guards the rest */
  pthread_cond_t ended;
  int done, failed_index;
  weft_status status;
  char message[WEFT_MESSAGE_SIZE];
} loop;

static _Thread_local bool inside; /* a loop that other threads share */

static void note_failure(loop *shared, int index, weft_status status) {
  pthread_mutex_lock(&shared->mutex);
  if (index < shared->failed_index) {
    shared->failed_index = index;
    shared->status = status;
    (void)snprintf(shared->message, sizeof shared->message, "%s", weft_error_message());
  }
  pthread_mutex_unlock(&shared->mutex);
}

static void draw(loop *shared) {
  int done = 0;
  const bool was_inside = inside;
  inside = inside || shared->count > 1;
  for (long index; (index = atomic_fetch_add(&shared->next, 1)) < shared->count; done++) {
    const weft_status status = shared->work(shared->data, (int)index);
    if (status != WEFT_OK) note_failure(shared, (int)index, status);
  }
  inside = was_inside;
  pthread_mutex_lock(&shared->mutex);
  shared->done += done;
  if (shared->done == shared->count) pthread_cond_signal(&shared->ended);
  pthread_mutex_unlock(&shared->mutex);
}

static void leave(loop *shared) {
  if (atomic_fetch_sub(&shared->users, 1) == 1) free(shared);
}

static void help(void *buffers[], void *argument) {
  (void)buffers;
  draw(*(loop **)argument);
  leave(*(loop **)argument);
}

int weft_parallel_width(void) {
  const int workers = (int)starpu_cpu_worker_get_count();
  return workers > 1 && !inside ? workers : 1;
}

/* The first worker's core is left to the caller. Work for which no task could be made falls to the others. */
static void call_helpers(weft_context *context, loop *shared) {
  static struct starpu_codelet codelet = {.name = "set_up", .cpu_funcs = {help}};
  for (int i = 1; i < weft_parallel_width() && i < shared->count; i++) {
    const weft_task task = {.foreign = &codelet,
                            .worker = starpu_worker_get_by_type(STARPU_CPU_WORKER, i),
                            .arguments = (const void *)&shared,
                            .arguments_size = sizeof(loop *)};
    shared->users++;
    if (weft_submit_now(context, &task) != WEFT_OK) shared->users--;
  }
}

weft_status weft_parallel(weft_context *context, int count, weft_parallel_work *work, void *data) {
  if (count <= 0) return WEFT_OK;
  loop *shared = malloc(sizeof *shared);
  WEFT_CHECK(shared, WEFT_ERROR_MEMORY, "out of memory for a parallel loop");
  *shared = (loop){work, data, count, 0, 1, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .failed_index = count};
  call_helpers(context, shared);
  fenv_t callers; /* it must round as the workers do */
  fegetenv(&callers);
  fesetenv(FE_DFL_ENV);
  draw(shared);
  fesetenv(&callers);
  pthread_mutex_lock(&shared->mutex);
  while (shared->done < count) pthread_cond_wait(&shared->ended, &shared->mutex);
  pthread_mutex_unlock(&shared->mutex);
  const weft_status status = shared->status;
  if (status != WEFT_OK) weft_error_set("%s", shared->message);
  leave(shared);
  return status;
}

typedef struct {
  weft_run_work *work;
  void *data;
  int64_t count, grain;
} runs;

static weft_status do_run(void *data, int index) {
  const runs *all = data;
  const int64_t first = index * all->grain;
  return all->work(all->data, first, all->count - first < all->grain ? all->count : first + all->grain);
}

weft_status weft_parallel_runs(weft_context *context, int64_t count, int64_t grain, weft_run_work *work, void *data) {
  return weft_parallel(context, (int)((count + grain - 1) / grain), do_run, &(runs){work, data, count, grain});
}

weft_status weft_parallel_outer(weft_context *context, int count, weft_parallel_work *work, void *data) {
  if (count >= weft_parallel_width() && count > 1) return weft_parallel(context, count, work, data);
  for (int index = 0; index < count; index++) WEFT_TRY(work(data, index));
  return WEFT_OK;
}
