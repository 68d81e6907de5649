/* The work of `weft bench collectives` in MPI's blocking collectives. */
#include "apps/bench/peers/peer.h"
#include "apps/bench/ring.h"

typedef struct {
  int count, root;
  double *in, *out;
} arrays;

static void all_to_all(void *data) {
  const arrays *a = data;
  MPI_Alltoall(a->in, a->count, MPI_DOUBLE, a->out, a->count, MPI_DOUBLE, MPI_COMM_WORLD);
}

static void allreduce(void *data) {
  const arrays *a = data;
  MPI_Allreduce(a->in, a->out, a->count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void allgather(void *data) {
  const arrays *a = data;
  MPI_Allgather(a->in, a->count, MPI_DOUBLE, a->out, a->count, MPI_DOUBLE, MPI_COMM_WORLD);
}

static void broadcast(void *data) {
  const arrays *a = data;
  MPI_Bcast(a->in, a->count, MPI_DOUBLE, a->root, MPI_COMM_WORLD);
}

static void scan(void *data) {
  const arrays *a = data;
  MPI_Scan(a->in, a->out, a->count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void time_case(const json_t *work, double budget) {
  const char *name = json_string_value(json_object_get(work, "collective"));
  void (*call)(void *) = !strcmp(name, "all-to-all")  ? all_to_all
                         : !strcmp(name, "allreduce") ? allreduce
                         : !strcmp(name, "allgather") ? allgather
                         : !strcmp(name, "scan")      ? scan
                                                      : broadcast;
  const int count = peer_integer(work, "count", 0);
  const long total = (long)count * (call == all_to_all || call == allgather ? peer_rank_count() : 1);
  arrays a = {count, peer_rank_count() - 1, peer_doubles((size_t)total), peer_doubles((size_t)total)};
  for (long i = 0; i < total; i++) a.in[i] = ring_value(peer_rank(), i);
  const double seconds = peer_time(call, NULL, &a, budget);
  double check = 0;
  for (long i = 0; i < total; i++) check += (call == broadcast ? a.in : a.out)[i] * (double)(1 + i % 7);
  MPI_Allreduce(MPI_IN_PLACE, &check, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  peer_print(work, "MPI", 1e6 * seconds, json_real(check));
  free(a.in);
  free(a.out);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  for (json_t *work; (work = peer_next_case()); json_decref(work)) time_case(work, argc > 1 ? 0.1 : 0.5);
  return MPI_Finalize();
}
