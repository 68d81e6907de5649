/* The operator of `weft bench overlap` with blocking and with non-blocking MPI. */
#include "apps/bench/peers/plain_slab.h"

typedef struct {
  plain_slab problem;
  bool blocking;
} trial;

/* Weft's side waits for all ranks after each apply too. */
static void apply(void *data) {
  const trial *t = data;
  plain_apply(&t->problem, t->blocking, t->problem.x, t->problem.y);
  MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  for (json_t *work; (work = peer_next_case()); json_decref(work)) {
    trial t = {plain_slab_create(work), false};
    for (int i = 0; i < 2; i++, t.blocking = true) {
      const double seconds = peer_time(apply, NULL, &t, argc > 1 ? 0.7 : 3);
      peer_print(work, t.blocking ? "blocking MPI" : "non-blocking MPI", 1e3 * seconds,
                 json_real(plain_check(&t.problem)));
    }
    plain_slab_destroy(&t.problem);
  }
  return MPI_Finalize();
}
