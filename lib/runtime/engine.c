/* Starts and stops MPI and StarPU. */
#include "lib/runtime/engine.h"

#include "lib/runtime/gpu.h"
#include "lib/runtime/models.h"
#include "lib/runtime/options.h"
#include "lib/runtime/plain.h"
#include "lib/runtime/ranks.h"
#include "lib/runtime/runner.h"
#include "lib/runtime/workers.h"

#include <fenv.h>
#include <starpu_mpi.h>
#include <stdio.h>
#include <stdlib.h>

static struct {
  int users;
  bool owns_starpu, owns_starpu_mpi;
  MPI_Comm starpu_comm;
  weft_isa isa;
} engine;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names for a section's ends
extern weft_codelet *const __start_weft_codelets[] __attribute__((visibility("hidden")));
extern weft_codelet *const __stop_weft_codelets[] __attribute__((visibility("hidden")));
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

weft_codelet *const *weft_codelet_list(int *count) {
  *count = (int)(((uintptr_t)__stop_weft_codelets - (uintptr_t)__start_weft_codelets) / sizeof(void *));
  return __start_weft_codelets;
}

weft_isa weft_engine_isa(void) { return engine.isa; }

/* With a context still open the process is giving up, and MPI_Finalize would wait for ranks that are not. */
static void stop_mpi(void) {
  int stopped = 0;
  MPI_Finalized(&stopped);
  if (!stopped && engine.users == 0) MPI_Finalize();
}

weft_status weft_engine_start_mpi(void) {
  int started = 0;
  int stopped = 0;
  int level = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&stopped);
  WEFT_CHECK(!stopped, WEFT_ERROR_RUNTIME, "MPI has been finalised, and cannot start again");
  if (!started) {
    fenv_t callers;
    feholdexcept(&callers); /* MPI probes devices whose drivers raise exceptions, and the application may trap them */
    const int error = MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
    fesetenv(&callers);
    WEFT_CHECK(error == MPI_SUCCESS, WEFT_ERROR_RUNTIME, "MPI did not start");
    (void)atexit(stop_mpi);
  }
  MPI_Query_thread(&level);
  WEFT_CHECK(level == MPI_THREAD_MULTIPLE, WEFT_ERROR_UNSUPPORTED, "Weft's workers call MPI, so it needs %s",
             started ? "MPI_Init_thread with MPI_THREAD_MULTIPLE, not MPI_Init or a lower level"
                     : "an MPI library that supports MPI_THREAD_MULTIPLE");
  return WEFT_OK;
}

/* StarPU takes some settings from the environment only. These are there while it starts, unless the user set them. */
typedef struct {
  const char *names[8];
  int count;
} lent_variables;

static void lend(lent_variables *lent, const char *name, const char *value) {
  if (!getenv(name) && setenv(name, value, 0) == 0) lent->names[lent->count++] = name;
}

static bool user_binds_workers(void) {
  return getenv("STARPU_WORKERS_CPUID") || getenv("STARPU_WORKERS_COREID") || getenv("STARPU_WORKERS_NOBIND");
}

static void bind_worker(void *share) { weft_share_bind(share, starpu_worker_get_id()); }

static weft_status start_starpu(const weft_share *share, const weft_models *models) {
  const bool bind = !user_binds_workers();
  lent_variables lent = {0};
  lend(&lent, "STARPU_SILENT", "1");
  if (bind) lend(&lent, "STARPU_WORKERS_NOBIND", "1");
  if (models->moved) lend(&lent, "STARPU_PERF_MODEL_DIR", models->folder);
  if (share->gpu_sharers > 1) {
    char mebibytes[32];
    (void)snprintf(mebibytes, sizeof mebibytes, "%zu",
                   (weft_gpu_describe(share->gpus[0]).bytes >> 20) * 9 / 10 / (size_t)share->gpu_sharers);
    lend(&lent, "STARPU_LIMIT_CUDA_MEM", mebibytes);
  }

  weft_gpu_leave_default(share->gpus, share->gpu_count);

  struct starpu_conf conf;
  starpu_conf_init(&conf);
  starpu_conf_noworker(&conf);
  conf.ncpus = share->threads - share->gpu_count;
  conf.ncuda = share->gpu_count;
  conf.use_explicit_workers_cuda_gpuid = 1;
  for (int i = 0; i < share->gpu_count; i++) conf.workers_cuda_gpuid[i] = (unsigned)share->gpus[i];
  if (!conf.sched_policy_name) conf.sched_policy_name = "lws";
  if (models->damaged) conf.bus_calibrate = 1;
  conf.catch_signals = 0;
  conf.will_use_mpi = 1;
  const locale_t callers = weft_use_plain_locale();
  const int error = starpu_init(&conf);
  uselocale(callers);
  while (lent.count > 0) unsetenv(lent.names[--lent.count]);
  WEFT_CHECK(error == 0, WEFT_ERROR_RUNTIME, "StarPU did not start with %d CPU workers and %d GPUs (error %d)",
             conf.ncpus, conf.ncuda, error);
  engine.owns_starpu = true;
  if (bind) starpu_execute_on_each_worker(bind_worker, (void *)share, STARPU_CPU | STARPU_CUDA);
  return WEFT_OK;
}

/* On its first start on a host StarPU times the buses and writes files, which the host's other ranks must not read half
 * written. So one rank goes first then. */
static weft_status start_starpu_in_turn(MPI_Comm comm, MPI_Comm node, const weft_share *share) {
  weft_models models;
  WEFT_TRY(weft_ranks_agree(comm, weft_models_locate(&models)));
  engine.starpu_comm = weft_ranks_duplicate(comm);
  int node_rank = 0;
  MPI_Comm_rank(node, &node_rank);
  models.damaged &= node_rank == 0;
  int calibrated = models.calibrated;
  weft_ranks_allreduce(node, &calibrated, 1, MPI_INT, MPI_MIN);
  const bool first = calibrated || node_rank == 0;
  weft_status status = weft_ranks_agree(node, first ? start_starpu(share, &models) : WEFT_OK);
  if (status == WEFT_OK && !first) status = start_starpu(share, &models);
  WEFT_TRY(weft_ranks_agree(comm, status));
  /* Not in turn: under FxT it waits for all ranks. */
  const int error = starpu_mpi_init_comm(NULL, NULL, 0, engine.starpu_comm);
  WEFT_CHECK(error == 0, WEFT_ERROR_RUNTIME, "StarPU-MPI did not start (error %d)", error);
  engine.owns_starpu_mpi = true;
  return WEFT_OK;
}

static weft_status pick_cpu_functions(void) {
  WEFT_TRY(weft_options_isa(&engine.isa));
  int count = 0;
  weft_codelet *const *codelets = weft_codelet_list(&count);
  for (int i = 0; i < count; i++) codelets[i]->starpu.cpu_funcs[0] = codelets[i]->cpu[engine.isa];
  return WEFT_OK;
}

weft_status weft_engine_start(MPI_Comm comm, MPI_Comm node, const weft_share *share) {
  weft_status status = WEFT_OK;
  int start = engine.users++ == 0 && !starpu_is_initialized();
  if (engine.users == 1) {
    engine.starpu_comm = MPI_COMM_NULL;
    status = pick_cpu_functions();
  }
  status = weft_ranks_agree(comm, status);
  /* Where StarPU already runs on some ranks, the others start it alone. */
  int all_start = start;
  weft_ranks_allreduce(comm, &all_start, 1, MPI_INT, MPI_MIN);
  if (status == WEFT_OK && start)
    status = start_starpu_in_turn(all_start ? comm : MPI_COMM_SELF, all_start ? node : MPI_COMM_SELF, share);
  if (status == WEFT_OK && engine.users == 1) status = weft_workers_attach(share->shares_cores);
  if (status == WEFT_OK && engine.users == 1) status = weft_runners_start();
  if (!engine.owns_starpu) weft_workers_expect_strangers();
  status = weft_ranks_agree(comm, status);
  if (status != WEFT_OK) weft_engine_stop();
  return status;
}

void weft_engine_stop(void) {
  if (--engine.users > 0) return;
  weft_runners_stop();
  weft_workers_detach();
  if (engine.owns_starpu) {
    const locale_t callers = weft_use_plain_locale();
    if (engine.owns_starpu_mpi) starpu_mpi_shutdown_comm(engine.starpu_comm);
    /* Once anyone has called starpu_mpi_init_conf(), stopping StarPU-MPI stops StarPU too. */
    if (starpu_is_initialized()) starpu_shutdown();
    uselocale(callers);
    engine.owns_starpu = engine.owns_starpu_mpi = false;
  }
  if (engine.starpu_comm != MPI_COMM_NULL) MPI_Comm_free(&engine.starpu_comm);
}
