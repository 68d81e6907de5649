/* The chain of `weft bench graph`, with the same codelet function, inserted in plain StarPU. */
#ifndef WEFT_BENCH_PLAIN_CHAIN_H
#define WEFT_BENCH_PLAIN_CHAIN_H

#include "apps/bench/peers/peer.h"
#include "apps/bench/stencil.h"
#include "codelets/common/pointwise.h"

#include <starpu.h>

typedef struct {
  struct starpu_codelet *codelet;
  int length;
  weft_pointwise_arguments arguments;
  starpu_data_handle_t x, y;
} plain_chain;

static void insert_chain(void *data) {
  plain_chain *c = (plain_chain *)data;
  for (int i = 0; i < c->length; i++)
    starpu_task_insert(c->codelet, STARPU_R, c->x, STARPU_R, c->y, STARPU_RW, c->y, STARPU_CL_ARGS_NFREE, &c->arguments,
                       sizeof c->arguments, 0);
}

static void wait_for_chains(void) { starpu_task_wait_for_all(); }

/* With one worker, of the kind that the codelet has a function for. */
static void time_plain_chain(const json_t *work, struct starpu_codelet *codelet, double budget) {
  struct starpu_conf conf;
  starpu_conf_init(&conf);
  starpu_conf_noworker(&conf);
  *(codelet->cpu_funcs[0] ? &conf.ncpus : &conf.ncuda) = 1;
  setenv("STARPU_SILENT", "1", 0);
  setenv("STARPU_WORKERS_NOBIND", "1", 0);
  if (starpu_init(&conf) != 0) abort();
  const int entries = peer_integer(work, "entries", 0);
  double *x = peer_doubles((size_t)entries), *y = peer_doubles((size_t)entries), check = 0;
  for (int i = 0; i < entries; i++) x[i] = stencil_input((long)peer_rank() * entries + i);
  plain_chain c = {codelet, peer_integer(work, "length", 0), {(size_t)entries, 1, 3, 0, 0, 1, 0.5}, NULL, NULL};
  starpu_vector_data_register(&c.x, STARPU_MAIN_RAM, (uintptr_t)x, (uint32_t)entries, sizeof *x);
  starpu_vector_data_register(&c.y, STARPU_MAIN_RAM, (uintptr_t)y, (uint32_t)entries, sizeof *y);
  insert_chain(&c);
  starpu_data_acquire(c.y, STARPU_R);
  for (int i = 0; i < entries; i++) check += y[i] * y[i];
  starpu_data_release(c.y);
  MPI_Allreduce(MPI_IN_PLACE, &check, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  peer_print(work, "StarPU", 1e6 * peer_time(insert_chain, wait_for_chains, &c, budget) / c.length, json_real(check));
  starpu_data_unregister(c.x);
  starpu_data_unregister(c.y);
  starpu_shutdown();
  free(x);
  free(y);
}

#endif
