/* StarPU tasks, made from Weft's descriptions of them. */
#include "lib/runtime/task.h"

#include "lib/runtime/workers.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

static int worker_of(const struct starpu_task *task) {
  return task->execute_on_a_specific_worker ? (int)task->workerid : WEFT_ANY_WORKER;
}

static void ready(void *task) { weft_workers_announce(worker_of(task), 1); }
static void taken(void *task) { weft_workers_announce(worker_of(task), -1); }

static bool copy_lists(const weft_task *description, struct starpu_task *task) {
  if (description->arguments_size > 0) {
    task->cl_arg = malloc(description->arguments_size);
    if (!task->cl_arg) return false;
    memcpy(task->cl_arg, description->arguments, description->arguments_size);
    task->cl_arg_size = description->arguments_size;
    task->cl_arg_free = 1;
  }
  if (description->buffer_count > STARPU_NMAXBUFS) { /* StarPU frees both */
    task->dyn_handles = calloc((size_t)description->buffer_count, sizeof(starpu_data_handle_t));
    task->dyn_modes = calloc((size_t)description->buffer_count, sizeof *task->dyn_modes);
    if (!task->dyn_handles || !task->dyn_modes) return false;
  }
  task->nbuffers = description->buffer_count;
  for (int i = 0; i < description->buffer_count; i++) {
    (task->dyn_handles ? task->dyn_handles : task->handles)[i] = description->buffers[i].handle;
    (task->dyn_modes ? task->dyn_modes : task->modes)[i] = description->buffers[i].mode;
  }
  return true;
}

struct starpu_codelet *weft_task_codelet(const weft_task *description) {
  return description->codelet ? &description->codelet->starpu : description->foreign;
}

const char *weft_task_name(const weft_task *description) {
  const char *name = weft_task_codelet(description)->name;
  return name ? name : "unnamed";
}

struct starpu_data_descr weft_task_access(const struct starpu_task *task, int index) {
  return (struct starpu_data_descr){STARPU_TASK_GET_HANDLE(task, index),
                                    (task->dyn_modes ? task->dyn_modes : task->modes)[index]};
}

void weft_task_discard(struct starpu_task *task) {
  if (!task) return;
  task->destroy = 0;
  starpu_task_destroy(task);
}

/* StarPU reads a memory node for each buffer, even from a codelet that names none, and so past the end of `nodes`. A
 * handle that is listed twice with different ones makes the task wait for itself. */
static weft_status extend_nodes(const weft_task *description) {
  static int zeros[1 << 22]; /* never written, so they take no memory */
  WEFT_CHECK(description->buffer_count <= WEFT_COUNT(zeros), WEFT_ERROR_UNSUPPORTED,
             "a task or a graph uses %d buffers, and the limit is %d", description->buffer_count, WEFT_COUNT(zeros));
  struct starpu_codelet *codelet = weft_task_codelet(description);
  if (!codelet->specific_nodes && !codelet->dyn_nodes) codelet->dyn_nodes = zeros;
  return WEFT_OK;
}

weft_status weft_task_make(const weft_task *description, struct starpu_task **task) {
  if (description->buffer_count > STARPU_NMAXBUFS) WEFT_TRY(extend_nodes(description));
  struct starpu_task *made = starpu_task_create();
  made->cl = weft_task_codelet(description);
  made->priority = (int)description->priority;
  if (description->worker != WEFT_ANY_WORKER) {
    made->execute_on_a_specific_worker = 1;
    made->workerid = (unsigned)description->worker;
  }
  made->prologue_callback_func = ready;
  made->prologue_callback_pop_func = taken;
  made->prologue_callback_arg = made->prologue_callback_pop_arg = made;
  if (!copy_lists(description, made)) {
    weft_task_discard(made);
    return WEFT_FAIL(WEFT_ERROR_MEMORY, "out of memory for a task");
  }
  *task = made;
  return WEFT_OK;
}

weft_status weft_reusable_task_make(const weft_task *description, void (*finished)(void *), void *argument,
                                    weft_reusable_task *task) {
  task->priority = description->priority;
  for (int i = 0; i < 2; i++) {
    WEFT_TRY(weft_task_make(description, &task->tasks[i]));
    struct starpu_task *made = task->tasks[i];
    made->destroy = made->detach = 0;
    made->sequential_consistency = 0;
    made->callback_func = finished;
    made->callback_arg = argument;
  }
  return WEFT_OK;
}

/* Its callback has run, but that thread may have lost its core before StarPU's last words on the task. */
static void await_end(const weft_reusable_task *task, unsigned long turn) {
  while (task->submissions > turn && !starpu_task_finished(task->tasks[turn])) sched_yield();
}

bool weft_reusable_task_submit(weft_reusable_task *task) {
  await_end(task, task->submissions % 2);
  struct starpu_task *next = task->tasks[task->submissions++ % 2];
  free((void *)next->dyn_interfaces); /* StarPU makes a new list at each submission, and frees only the last */
  next->dyn_interfaces = NULL;
  next->priority = (int)task->priority;
  if (starpu_task_submit(next) == 0) return true;
  task->submissions--;
  return false;
}

void weft_reusable_task_destroy(weft_reusable_task *task) {
  for (unsigned long i = 0; i < 2; i++) {
    await_end(task, i);
    weft_task_discard(task->tasks[i]);
  }
  *task = (weft_reusable_task){0};
}
