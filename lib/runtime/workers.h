/* What StarPU's workers do between tasks: advance messages, yield, or sleep. */
#ifndef WEFT_RUNTIME_WORKERS_H
#define WEFT_RUNTIME_WORKERS_H

#include <weft/base.h>

/* Registers the hooks. `crowded` says that threads outnumber cores. */
weft_status weft_workers_attach(bool crowded);
void weft_workers_detach(void);

/* Adds `change` to the count of tasks that are ready for `worker`, or for WEFT_ANY_WORKER, and wakes whoever can run
 * them. Workers also find tasks that were not announced, within a millisecond. */
void weft_workers_announce(int worker, int change);

/* The application submits StarPU tasks of its own: from now on workers sleep only when StarPU has no task at all. */
void weft_workers_expect_strangers(void);

bool weft_workers_announced(int worker);

/* Whether any task may be ready for the worker, announced or not. */
bool weft_workers_contested(int worker);

/* Keeps the GPU drivers awake while `change` sums to more than 0, for transfers that no task accounts for. */
void weft_workers_need_gpus(int change);

/* One turn of a waiting loop that began at `since`, from weft_clock(). */
void weft_workers_relax(double since);

/* Seconds, monotonic. */
double weft_clock(void);

#endif
