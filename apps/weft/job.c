/* The program as an MPI job: its start, and its end when some rank fails. */
#include "apps/weft/job.h"

#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

enum { PATIENCE_SECONDS = 30 }; /* the others may still be writing files */

static MPI_Comm meeting; /* no command uses it, so a meeting cannot be taken for one of their collectives */

/* Open MPI would start a daemon, and load network libraries that sleep for 0.2 s. Without the daemon, all such
 * processes would share one session folder. */
static void stay_alone(void) {
  setenv("OMPI_MCA_pml", "ob1", 0);
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
  setenv("OMPI_MCA_orte_create_session_dirs", "0", 0);
}

void start_job(int *argc, char ***argv) {
  if (!getenv("PMIX_RANK") && !getenv("PMI_RANK") && !getenv("SLURM_PROCID")) stay_alone();
  int provided = 0;
  MPI_Init_thread(argc, argv, MPI_THREAD_MULTIPLE, &provided);
  MPI_Comm_dup(MPI_COMM_WORLD, &meeting);
}

static int own_rank(void) {
  int rank = 0;
  MPI_Comm_rank(meeting, &rank);
  return rank;
}

static int exit_status_of(weft_status status) {
  const bool refused = status == WEFT_ERROR_ARGUMENT || status == WEFT_ERROR_INPUT || status == WEFT_ERROR_UNSUPPORTED;
  return refused ? EXIT_BAD_INPUT : EXIT_RUN_FAILED;
}

/* Whether the request ends within `patience` seconds. MPI_Wait() may keep the core from a rank that shares it. */
static bool await(MPI_Request *request, double patience) {
  const double since = MPI_Wtime();
  int done = 0;
  while (MPI_Test(request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done && MPI_Wtime() - since < patience)
    sched_yield();
  return done;
}

int combine_wishes(weft_context *context, int wishes) {
  MPI_Request request;
  MPI_Iallreduce(MPI_IN_PLACE, &wishes, 1, MPI_INT, MPI_BOR, weft_comm(context), &request);
  await(&request, INFINITY);
  return wishes;
}

weft_status meet_ranks(weft_context *context, weft_status status) {
  MPI_Request request;
  MPI_Ibarrier(meeting, &request);
  if (!await(&request, status == WEFT_OK ? (double)INFINITY : PATIENCE_SECONDS)) {
    fprintf(stderr, "weft: rank %d: %s\n", own_rank(), weft_error_message());
    MPI_Abort(MPI_COMM_WORLD, exit_status_of(status));
  }
  return weft_agree(context, status);
}

int report_status(weft_status status) {
  if (status == WEFT_OK) return EXIT_DONE;
  if (own_rank() == 0) fprintf(stderr, "weft: %s\n", weft_error_message());
  return exit_status_of(status);
}

void end_job(void) {
  MPI_Comm_free(&meeting);
  MPI_Finalize();
}
