/* Starts and stops MPI and StarPU. Each exists once in a process, so all contexts share them. */
#ifndef WEFT_RUNTIME_ENGINE_H
#define WEFT_RUNTIME_ENGINE_H

#include "codelets/common/codelet.h"
#include "lib/runtime/placement.h"

/* Starts MPI unless it runs. MPI cannot start twice, so it is stopped only when the process exits. */
weft_status weft_engine_start_mpi(void);

/* Starts StarPU on the share, or joins the one that runs. Collective on `comm`, of which `node` is this node's part. */
weft_status weft_engine_start(MPI_Comm comm, MPI_Comm node, const weft_share *share);

/* Undoes one weft_engine_start() that succeeded. */
void weft_engine_stop(void);

weft_isa weft_engine_isa(void);

#endif
