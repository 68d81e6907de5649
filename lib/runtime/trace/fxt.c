/* Switches FxT on and off, and runs StarPU's converter. */
#include "lib/runtime/ranks.h"
#include "lib/runtime/trace/state.h"

#include <weft/folder.h>

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef STARPU_USE_FXT
enum { MOST_RANKS = STARPU_FXT_MAX_FILES };
#else
enum { MOST_RANKS = 0 };
#endif

enum { DEFAULT_TASKS = 1000, LONGEST_FOLDER = 900 /* StarPU's limit */ };

#define FILE_PREFIX "prof_file_weft"

static const char *const variables[] = {"STARPU_FXT_TRACE", "STARPU_FXT_PREFIX", "STARPU_FXT_SUFFIX",
                                        "STARPU_FXT_EVENTS", "STARPU_TRACE_BUFFER_SIZE"};

static weft_status read_task_count(int *count) {
  const char *text = getenv("WEFT_TRACE_FXT_TASKS");
  char *end = NULL;
  const long number = text && *text ? strtol(text, &end, 10) : DEFAULT_TASKS;
  WEFT_CHECK((!end || !*end) && number >= 0 && number <= INT_MAX, WEFT_ERROR_ARGUMENT,
             "WEFT_TRACE_FXT_TASKS is \"%s\": it must be a whole number from 0 to %d", text, INT_MAX);
  *count = (int)number;
  return WEFT_OK;
}

/* StarPU starts FxT with itself, and then waits for all of MPI_COMM_WORLD. A user who sets FxT up keeps it. */
static bool is_available(const weft_trace *trace) {
  int relation = MPI_UNEQUAL;
  MPI_Comm_compare(trace->context->comm, MPI_COMM_WORLD, &relation);
  bool available = relation == MPI_CONGRUENT && trace->context->rank_count <= MOST_RANKS && !starpu_is_initialized() &&
                   strlen(trace->folder) < LONGEST_FOLDER && access(WEFT_STARPU_FXT_TOOL, X_OK) == 0;
  for (int i = 0; i < 3; i++) available &= !getenv(variables[i]);
  return available;
}

weft_status weft_fxt_prepare(weft_trace *trace) {
  weft_context *context = trace->context;
  int count = 0;
  WEFT_TRY_ALL(context, read_task_count(&count));
  weft_ranks_broadcast(context->comm, &count, sizeof count, 0);
  if (!is_available(trace)) count = 0;
  weft_ranks_allreduce(context->comm, &count, 1, MPI_INT, MPI_MIN);
  if (count == 0) return WEFT_OK;
  char folder[PATH_MAX + 8];
  (void)snprintf(folder, sizeof folder, "%s/fxt", trace->folder);
  WEFT_TRY_ALL(context, weft_folder_make(folder));
  weft_fxt *fxt = &trace->fxt;
  fxt->used = true;
  fxt->tasks_left = count;
  const char *mebibytes =
      count <= 2 * DEFAULT_TASKS ? "8" : "64"; /* FxT clears its buffer first, and saves a full one */
  const char *const values[] = {"1", folder, FILE_PREFIX, "USER|TASK|TASK_VERBOSE|DATA|WORKER|DSM|SCHED", mebibytes};
  for (int i = 0; i < WEFT_COUNT(variables); i++)
    if (!getenv(variables[i]) && setenv(variables[i], values[i], 0) == 0) fxt->lent |= 1 << i;
  starpu_fxt_autostart_profiling(0);
  return WEFT_OK;
}

/* Without them StarPU does not wait for the other ranks when it stops, which it may do with a later context. */
void weft_fxt_restore_variables(weft_fxt *fxt) {
  if (fxt->lent) starpu_fxt_autostart_profiling(1);
  for (int i = 0; i < WEFT_COUNT(variables); i++)
    if (fxt->lent & 1 << i) unsetenv(variables[i]);
  fxt->lent = 0;
}

/* The clock is read just before FxT reads its own. A mark is made again if the thread lost its core in between. */
static void mark(void) {
  for (int trial = 0; trial < 8; trial++) {
    char text[64];
    const int64_t now = weft_trace_now();
    (void)snprintf(text, sizeof text, WEFT_FXT_MARK "%" PRId64, now);
    starpu_fxt_trace_user_meta_string(text);
    if (weft_trace_now() - now < 1000) return;
  }
}

void weft_fxt_start(weft_fxt *fxt) {
  if (!fxt->used) return;
  starpu_fxt_start_profiling();
  fxt->recording = true;
}

void weft_fxt_stop(weft_fxt *fxt) {
  if (!fxt->recording || atomic_exchange(&fxt->stopping, true)) return;
  mark();
  starpu_fxt_stop_profiling();
  fxt->recording = false;
}

/* In a process of its own, since it prints, and aborts on what it does not expect. */
static weft_status start_tool(const char *folder, char **arguments, pid_t *child) {
  char log[PATH_MAX + 32];
  (void)snprintf(log, sizeof log, "%s/starpu_fxt_tool.log", folder);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC, 0666);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  const int error = posix_spawn(child, arguments[0], &actions, NULL, arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  WEFT_CHECK(error == 0, WEFT_ERROR_OUTPUT, "cannot start %s: %s", WEFT_STARPU_FXT_TOOL, strerror(error));
  return WEFT_OK;
}

weft_status weft_fxt_begin_conversion(const char *folder, int rank_count, pid_t *child) {
  char own_folder[PATH_MAX + 8];
  (void)snprintf(own_folder, sizeof own_folder, "%s/fxt", folder);
  char names[MOST_RANKS + 1][32];
  /* The tool writes to its working folder, which posix_spawn() cannot set before glibc 2.29. */
  char *arguments[MOST_RANKS + 8] = {"/usr/bin/env", "-C", own_folder, WEFT_STARPU_FXT_TOOL, "-c", "-no-acquire", "-i"};
  for (int rank = 0; rank < rank_count; rank++) {
    (void)snprintf(names[rank], sizeof names[rank], FILE_PREFIX "_%d", rank);
    arguments[7 + rank] = names[rank];
  }
  return start_tool(own_folder, arguments, child);
}

weft_status weft_fxt_end_conversion(const char *folder, pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  WEFT_CHECK(status == 0, WEFT_ERROR_OUTPUT,
             "%s failed, and only Weft's own trace is whole: see %s/fxt/starpu_fxt_tool.log", WEFT_STARPU_FXT_TOOL,
             folder);
  return weft_fxt_mend(folder);
}
