/* Making and ending a context. */
#include "lib/runtime/context.h"

#include "lib/runtime/engine.h"
#include "lib/runtime/gpu.h"
#include "lib/runtime/graph.h"
#include "lib/runtime/options.h"
#include "lib/runtime/ranks.h"

#include <fenv.h>
#include <stdlib.h>

static int list_workers(enum starpu_worker_archtype type, int *workers) {
  const int count = starpu_worker_get_count_by_type(type);
  if (count > 0) starpu_worker_get_ids_by_type(type, workers, STARPU_NMAXWORKERS);
  return count;
}

/* Goes by the workers that StarPU has, which the application or StarPU's variables may have chosen. */
static weft_status settle_parts(weft_context *context, const weft_options *options) {
#ifdef WEFT_HAVE_CUDA
  if (options->device != WEFT_DEVICE_CPU) context->home_count = list_workers(STARPU_CUDA_WORKER, context->homes);
#endif
  if (context->home_count <= 0 && options->device != WEFT_DEVICE_CUDA)
    context->home_count = list_workers(STARPU_CPU_WORKER, context->homes);
  WEFT_CHECK(context->home_count > 0, WEFT_ERROR_UNSUPPORTED, "StarPU runs without a %s worker",
             options->device == WEFT_DEVICE_CUDA ? "CUDA" : "CPU");
  context->cuda_aware_mpi = starpu_cuda_worker_get_count() > 0 && weft_gpu_mpi_is_aware();
  context->part_count = options->parts ? options->parts : context->home_count;
  return weft_buffer_create(context, WEFT_BUFFER_PINNED, 1, sizeof(int), &context->alarm);
}

static weft_status start(weft_context *context, weft_options options) {
  MPI_Comm_rank(context->user_comm, &context->rank);
  MPI_Comm_size(context->user_comm, &context->rank_count);
  context->comm = weft_ranks_duplicate(context->user_comm);
  context->message_comm = weft_ranks_duplicate(context->user_comm);
  MPI_Comm_set_errhandler(context->message_comm, MPI_ERRORS_RETURN); /* a task raises the alarm */
  MPI_Comm_split_type(context->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &context->node_comm);
  WEFT_TRY_ALL(context, weft_options_complete(&options));
  context->node = context->rank;
  weft_ranks_broadcast(context->node_comm, &context->node, sizeof context->node, 0);
  int on_node = 0;
  MPI_Comm_size(context->node_comm, &on_node);
  if (options.shared_memory == WEFT_OFF || on_node == 1) context->node = -1;
  WEFT_TRY_ALL(context, weft_share_create(context->node_comm, &options, &context->share));
  WEFT_TRY(weft_trace_create(context, &options));
  WEFT_TRY(weft_engine_start(context->comm, context->node_comm, &context->share));
  context->engine_started = true;
  WEFT_TRY_ALL(context, settle_parts(context, &options));
  WEFT_TRY_ALL(context, weft_monitor_start(context, &options));
  return context->trace ? weft_trace_start(context->trace) : WEFT_OK;
}

/* Returns `status`, or if that is no error, how the trace ended. */
static weft_status stop(weft_context *context, weft_status status) {
  if (context->trace) weft_trace_stop(context->trace);
  weft_monitor_stop(&context->monitor);
  weft_buffer_destroy(&context->alarm);
  if (context->engine_started) weft_engine_stop();
  if (context->trace) status = weft_trace_finish(context->trace, status);
  weft_share_destroy(&context->share);
  MPI_Comm_free(&context->node_comm);
  MPI_Comm_free(&context->message_comm);
  MPI_Comm_free(&context->comm);
  weft_pool_free(&context->turns.pool);
  free(context);
  return status;
}

weft_status weft_init(MPI_Comm comm, const weft_options *options, weft_context **context) {
  WEFT_REQUIRE(context);
  *context = NULL;
  WEFT_CHECK(comm != MPI_COMM_NULL, WEFT_ERROR_ARGUMENT, "weft_init: the communicator is MPI_COMM_NULL");
  WEFT_TRY(weft_engine_start_mpi());
  weft_context *made = weft_ranks_allocate(comm, sizeof *made);
  if (!made) return WEFT_ERROR_MEMORY;
  made->user_comm = comm;
  /* Threads inherit the floating-point environment. An application's may trap, or flush small numbers to zero. */
  fenv_t callers;
  fegetenv(&callers);
  fesetenv(FE_DFL_ENV);
  const weft_status status = start(made, options ? *options : (weft_options){0});
  fesetenv(&callers);
  if (status != WEFT_OK) return stop(made, status);
  *context = made;
  return WEFT_OK;
}

weft_status weft_finalize(weft_context *context) {
  if (!context) return WEFT_OK;
  weft_graph_abandon(context);
  return stop(context, weft_wait(context));
}

int weft_rank(const weft_context *context) { return context->rank; }
int weft_rank_count(const weft_context *context) { return context->rank_count; }
int weft_part_count(const weft_context *context) { return context->part_count; }
MPI_Comm weft_comm(const weft_context *context) { return context->user_comm; }
