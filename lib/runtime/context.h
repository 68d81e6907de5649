/* The context as the library sees it. */
#ifndef WEFT_RUNTIME_CONTEXT_H
#define WEFT_RUNTIME_CONTEXT_H

#include "lib/runtime/alarm.h"
#include "lib/runtime/backlog.h"
#include "lib/runtime/buffer.h"
#include "lib/runtime/error.h"
#include "lib/runtime/monitor.h"
#include "lib/runtime/placement.h"
#include "lib/runtime/trace/hooks.h"
#include "lib/runtime/turns.h"

#include <starpu.h>

struct weft_context {
  MPI_Comm user_comm;
  MPI_Comm comm;         /* for set-up calls and waits, on the application's thread */
  MPI_Comm message_comm; /* for tasks */
  MPI_Comm node_comm;
  int rank, rank_count;
  int node;            /* the lowest rank of this node; -1 if no memory is to be shared */
  bool cuda_aware_mpi; /* it takes device memory */

  weft_share share;
  bool engine_started;
  int part_count;
  int home_count;
  int homes[STARPU_NMAXWORKERS]; /* part i lives on homes[i % home_count] */

  weft_backlog backlog;
  weft_monitor monitor;
  weft_trace *trace; /* NULL unless one was asked for */

  struct weft_graph *graphs;    /* all that exist */
  struct weft_graph *recording; /* the innermost that is being recorded */
  weft_turns turns;
  uint32_t lottery; /* picks one access in 16, in step with no loop */

  weft_buffer alarm; /* one pinned int, used outside StarPU */
  weft_watcher *watchers;
  weft_status kept_status; /* for the next wait */
  char kept_message[WEFT_MESSAGE_SIZE];

  struct weft_tag_range *tags[2]; /* reserved by all ranks, and by groups of them */
};

#endif
