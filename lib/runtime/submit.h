/* The one way in which the library submits a task. */
#ifndef WEFT_RUNTIME_SUBMIT_H
#define WEFT_RUNTIME_SUBMIT_H

#include "codelets/common/codelet.h"

#include <weft/context.h>

/* Of the tasks that are ready, the more urgent runs first. */
typedef enum {
  WEFT_PRIORITY_INTERIOR = 0, /* nobody else waits for it */
  WEFT_PRIORITY_BORDER,       /* a message waits for it */
  WEFT_PRIORITY_MESSAGE       /* packs, sends, receives or unpacks */
} weft_priority;

/* Lets the scheduler choose. Only for work that has the same bits on every kind of device. */
enum { WEFT_ANY_WORKER = -1 };

typedef struct {
  weft_codelet *codelet;
  struct starpu_codelet *foreign; /* an application's, in place of `codelet` */
  bool foreign_fusable;           /* it keeps the rules of codelets/common/codelet.h */
  int worker;                     /* a StarPU worker, usually weft_home(), or WEFT_ANY_WORKER */
  weft_priority priority;
  const void *arguments; /* copied; may be captured in a recorded graph, so it holds nothing that changes later */
  size_t arguments_size;
  const struct starpu_data_descr *buffers; /* copied; dependencies follow from the modes, in submission order */
  int buffer_count;
  double work; /* roughly the bytes that it moves, or the like in arithmetic; 0 for a tiny task */
} weft_task;

/* Returns at once, unless the workers are far behind. While a graph is being recorded, the task goes there. */
weft_status weft_submit(weft_context *context, const weft_task *task);

/* Past any recording: for set-up work, which is to happen once. */
weft_status weft_submit_now(weft_context *context, const weft_task *task);

/* These take over a task from weft_task_make(). The first orders it with replays and gives it a callback. For the
 * second the caller does so, and the callback removes 1 from the backlog. */
weft_status weft_submit_ordinary(weft_context *context, struct starpu_task *task);
weft_status weft_submit_made(weft_context *context, struct starpu_task *task);

/* Before each access that StarPU is told of. Keeps its notes of past readers from growing. */
void weft_forget_readers(weft_context *context, struct starpu_data_descr access);

/* The worker that part `part` of any layout lives on. */
int weft_home(const weft_context *context, int part);

/* Whether that worker drives a GPU. */
bool weft_home_is_gpu(const weft_context *context, int part);

#define WEFT_COUNT(array) ((int)(sizeof(array) / sizeof *(array))) // NOLINT(bugprone-sizeof-expression)

#endif
