/* The context: the ranks, cores and GPUs that Weft runs on. */
#ifndef WEFT_CONTEXT_H
#define WEFT_CONTEXT_H

#include <mpi.h>
#include <weft/base.h>

WEFT_BEGIN_API

/** One thread at a time may call Weft on a context and its objects. */
typedef struct weft_context weft_context;

typedef enum {
  WEFT_DEVICE_AUTO = 0, /**< GPUs where there are some, else CPUs. */
  WEFT_DEVICE_CPU,
  WEFT_DEVICE_CUDA
} weft_device;

typedef enum { WEFT_AUTO = 0, WEFT_ON, WEFT_OFF } weft_switch;

enum { WEFT_MAX_PARTS = 1024 };

/** A field left at zero takes the environment variable named beside it, or else the default. */
typedef struct {
  weft_device device; /**< WEFT_DEVICE: auto, cpu or cuda. */
  int threads;        /**< WEFT_THREADS: workers on each rank, GPU drivers included. Default: one a core. */
  int parts;          /**< WEFT_PARTS: parts on each rank. Default: one a GPU, or else one a CPU worker. */
  int stall_seconds;  /**< WEFT_STALL_SECONDS: weft_report_stall() is called when no message moves for this long. */
  /** WEFT_PROGRESS_THREAD: auto, on or off. The thread advances messages that long tasks keep their worker from, and
   *  wakes 500 to 4,000 times a second. Default: on if the ranks span several nodes. */
  weft_switch progress_thread;
  /** WEFT_TRACE: a new or empty folder for a trace of all ranks, which weft_finalize() completes. Rank 0's counts. */
  const char *trace;
  /** WEFT_SHARED_MEMORY: auto, on or off. Off, the ranks of a node talk through MPI too. Default: on. */
  weft_switch shared_memory;
} weft_options;

/** Starts Weft on `comm`, and MPI and StarPU if they are not running. `options` may be NULL. Collective. One thread
 *  of a process at a time may start or end a context. */
weft_status weft_init(MPI_Comm comm, const weft_options *options, weft_context **context);

/** Does weft_wait() and ends the context, whose objects must be destroyed first. If Weft started StarPU, the last
 *  context stops it; if Weft started MPI, that stops when the process exits. Collective. Like every destroy call, it
 *  takes NULL. */
weft_status weft_finalize(weft_context *context);

/** Waits for the context's tasks. If one failed on any rank, all ranks get its error, once. Collective. */
weft_status weft_wait(weft_context *context);

/** Has this rank write to standard error how many tasks are unfinished, and which of them wait for which messages.
 *  Returns at once. Any thread may call it, and so may a signal handler. */
void weft_report_stall(weft_context *context);

/** Makes a local status collective: all ranks get the status and message of the lowest rank that failed. */
weft_status weft_agree(weft_context *context, weft_status status);

int weft_rank(const weft_context *context);
int weft_rank_count(const weft_context *context);

/** The number of parts into which this rank cuts its data by default. */
int weft_part_count(const weft_context *context);

/** The communicator that weft_init() was given. */
MPI_Comm weft_comm(const weft_context *context);

/** Where one rank runs. */
typedef struct {
  char host[64];
  char cpus[256]; /**< The operating system's numbers of the rank's CPUs, as in "0-3,8". */
  char gpus[256]; /**< CUDA's numbers and the names of the rank's GPUs; empty without any. */
  char scheduler[32];
  char instruction_set[16];
  int cpu_workers;
  int gpu_workers;
  int parts;
  bool shares_cores;   /**< The node has more workers than cores to run them. */
  bool cuda_aware_mpi; /**< Messages leave straight from device memory. */
} weft_placement;

void weft_get_placement(const weft_context *context, weft_placement *placement);

/** What the library was built with. */
typedef struct {
  const char *version;
  const char *compiler;
  const char *starpu; /**< Its version. */
  const char *cuda;   /**< Its version, or NULL. */
  bool fxt;
} weft_build;

const weft_build *weft_get_build(void);

WEFT_END_API
#endif
