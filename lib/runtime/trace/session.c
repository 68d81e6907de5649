/* Starts and ends a context's trace. */
#include "lib/runtime/ranks.h"
#include "lib/runtime/task.h"
#include "lib/runtime/trace/state.h"
#include "lib/runtime/trace/stopwatch.h"

#include <weft/folder.h>

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_FOLDER = PATH_MAX - 128 };

static weft_status check_empty(const char *folder) {
  DIR *listing = opendir(folder);
  WEFT_CHECK(listing, WEFT_ERROR_OUTPUT, "cannot open the folder %s: %m", folder);
  bool empty = true;
  for (const struct dirent *entry; empty && (entry = readdir(listing));)
    empty = strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0;
  closedir(listing);
  WEFT_CHECK(empty, WEFT_ERROR_ARGUMENT, "the trace folder %s is not empty: name another, or remove it", folder);
  return WEFT_OK;
}

/* All of a job's contexts see WEFT_TRACE. Only the first one on all ranks takes the folder itself. */
static weft_status claim_folder(const weft_context *context, const char *wanted, bool from_variable,
                                char folder[PATH_MAX]) {
  static atomic_int earlier;
  WEFT_CHECK(strlen(wanted) < LONGEST_FOLDER, WEFT_ERROR_ARGUMENT, "the trace folder's name is too long");
  int world_rank = 0;
  int world_size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
  MPI_Comm_size(MPI_COMM_WORLD, &world_size);
  const int number = from_variable ? atomic_fetch_add(&earlier, 1) + 1 : 0;
  const bool nested = from_variable && (number > 1 || world_rank != 0 || context->rank_count != world_size);
  char path[PATH_MAX];
  if (nested) (void)snprintf(path, sizeof path, "%s/context-%d-of-rank-%d", wanted, number, world_rank);
  if (nested) wanted = path;
  WEFT_TRY(weft_folder_make(wanted));
  WEFT_TRY(check_empty(wanted));
  WEFT_CHECK(realpath(wanted, folder) && strlen(folder) < LONGEST_FOLDER, WEFT_ERROR_OUTPUT,
             "the trace folder %s has no usable absolute path", wanted); /* the application may change directory */
  return WEFT_OK;
}

static weft_status allocate(weft_context *context, const char folder[PATH_MAX]) {
  weft_trace *trace = context->trace = aligned_alloc(_Alignof(weft_trace), sizeof *trace);
  WEFT_CHECK(trace, WEFT_ERROR_MEMORY, "out of memory for a trace");
  *trace = (weft_trace){.context = context, .message_mutex = PTHREAD_MUTEX_INITIALIZER};
  memcpy(trace->folder, folder, PATH_MAX);
  WEFT_TRY(weft_folder_make(folder)); /* the hosts may not share it */
  return weft_journal_create(folder, context->rank, &trace->journal);
}

/* Rank 0 decides, since mpirun may not pass a variable on to other hosts. */
weft_status weft_trace_create(weft_context *context, const weft_options *options) {
  const char *wanted = options->trace ? options->trace : getenv("WEFT_TRACE");
  char folder[PATH_MAX] = "";
  const bool claims = context->rank == 0 && wanted && *wanted;
  WEFT_TRY_ALL(context, claims ? claim_folder(context, wanted, !options->trace, folder) : WEFT_OK);
  weft_ranks_broadcast(context->comm, folder, sizeof folder, 0);
  if (!*folder) return WEFT_OK;
  WEFT_TRY_ALL(context, allocate(context, folder));
  return weft_fxt_prepare(context->trace);
}

static weft_status add_worker(weft_trace *trace, int id, bool on_gpu, int number) {
  weft_trace_worker *worker = &trace->workers[id];
  char name[32];
  if (on_gpu) {
    weft_lane *lane = NULL;
    (void)snprintf(name, sizeof name, "GPU %d", number);
    WEFT_TRY(weft_journal_add_lane(trace->journal, WEFT_LANE_GPU, name, &lane));
    WEFT_TRY(weft_stopwatch_create(lane, &worker->gpu));
  }
  (void)snprintf(name, sizeof name, on_gpu ? "driver %d" : "CPU %d", number);
  return weft_journal_add_lane(trace->journal, on_gpu ? WEFT_LANE_DRIVER : WEFT_LANE_CPU, name, &worker->lane);
}

static weft_status add_lanes(weft_trace *trace) {
  WEFT_TRY(weft_journal_add_lane(trace->journal, WEFT_LANE_APPLICATION, "application", &trace->application));
  WEFT_TRY(weft_journal_add_lane(trace->journal, WEFT_LANE_MESSAGES, "messages", &trace->messages));
  int counts[2] = {0};
  for (int id = 0; id < (int)starpu_worker_get_count(); id++) {
    const bool on_gpu = starpu_worker_get_type(id) == STARPU_CUDA_WORKER;
    if (on_gpu || starpu_worker_get_type(id) == STARPU_CPU_WORKER)
      WEFT_TRY(add_worker(trace, id, on_gpu, counts[on_gpu]++));
  }
  return WEFT_OK;
}

static void switch_stopwatch(void *buffers[], void *arguments) {
  (void)buffers;
  const weft_trace *trace = *(weft_trace **)arguments;
  weft_stopwatch *gpu = trace->workers[starpu_worker_get_id()].gpu;
  if (gpu) (trace->started ? weft_stopwatch_start : weft_stopwatch_stop)(gpu);
}

/* At the end this also waits for a CPU worker that has yet to leave a step whose messages another thread ended. */
static void visit_workers(weft_trace *trace) {
  static struct starpu_codelet codelet = {.name = "trace",
                                          .cpu_funcs = {switch_stopwatch},
                                          .cuda_funcs = {switch_stopwatch},
                                          .cuda_flags = {STARPU_CUDA_ASYNC}};
  weft_context *context = trace->context;
  context->trace = NULL;
  for (int id = 0; id < STARPU_NMAXWORKERS; id++) {
    const weft_task task = {
        .foreign = &codelet, .worker = id, .arguments = (const void *)&trace, .arguments_size = sizeof(weft_trace *)};
    if (trace->workers[id].lane && weft_submit_now(context, &task) != WEFT_OK)
      weft_journal_fail(trace->journal, weft_error_message());
  }
  weft_backlog_drain(&context->backlog);
  context->trace = trace;
}

weft_status weft_trace_start(weft_trace *trace) {
  weft_context *context = trace->context;
  weft_fxt_restore_variables(&trace->fxt);
  WEFT_TRY_ALL(context, add_lanes(trace));
  trace->started = true;
  visit_workers(trace);
  trace->origin = weft_trace_now();
  weft_ranks_broadcast(context->comm, &trace->origin, sizeof trace->origin, 0);
  weft_trace_moment first = weft_trace_compare_clocks(context);
  first.common -= trace->origin;
  weft_journal_begin(trace->journal, context->rank_count, trace->origin, first);
  weft_fxt_start(&trace->fxt);
  return WEFT_OK;
}

void weft_trace_stop(weft_trace *trace) {
  if (!trace->started) return;
  while (trace->depth > 0) weft_phase_end(trace->context);
  trace->started = false;
  weft_fxt_stop(&trace->fxt);
  visit_workers(trace);
  trace->last = weft_trace_compare_clocks(trace->context);
  trace->last.common -= trace->origin;
}

/* The first rank exports while the last one's converter works. */
static weft_status export_all(const weft_trace *trace, bool with_fxt) {
  const weft_context *context = trace->context;
  const bool converts = with_fxt && context->rank == context->rank_count - 1;
  pid_t converter = 0;
  weft_status fxt = converts ? weft_fxt_begin_conversion(trace->folder, context->rank_count, &converter) : WEFT_OK;
  int64_t end = INT64_MAX;
  const weft_status own = context->rank == 0 ? weft_trace_export(trace->folder, trace->folder, 0, &end) : WEFT_OK;
  if (converts && fxt == WEFT_OK) fxt = weft_fxt_end_conversion(trace->folder, converter);
  return fxt != WEFT_OK ? fxt : own;
}

static weft_status write_files(weft_trace *trace) {
  weft_context *context = trace->context;
  WEFT_TRY_ALL(context, weft_journal_end(trace->journal, trace->last));
  int stopped = !starpu_is_initialized(); /* only then has it written FxT's files */
  weft_ranks_allreduce(context->comm, &stopped, 1, MPI_INT, MPI_MIN);
  return weft_agree(context, export_all(trace, trace->fxt.used && stopped));
}

weft_status weft_trace_finish(weft_trace *trace, weft_status status) {
  char message[WEFT_MESSAGE_SIZE];
  (void)snprintf(message, sizeof message, "%s", weft_error_message());
  const weft_status own = trace->last.local != 0 ? write_files(trace) : WEFT_OK;
  weft_fxt_restore_variables(&trace->fxt);
  for (int id = 0; id < STARPU_NMAXWORKERS; id++) weft_stopwatch_destroy(trace->workers[id].gpu);
  weft_journal_destroy(trace->journal);
  trace->context->trace = NULL;
  free(trace);
  return status == WEFT_OK ? own : WEFT_FAIL(status, "%s", message);
}
