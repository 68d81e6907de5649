/* The work of `weft bench graph` with Weft's own kernels but none of its runtime: in plain StarPU, and in an MPI loop.
 */
#ifndef WEFT_ISA
#define WEFT_ISA avx512 /* only a name: the compiler's flags choose the instructions */
#endif
#include "apps/bench/peers/plain_chain.h"
#include "apps/bench/peers/plain_slab.h"
#include "codelets/cg/cpu.c"
#include "codelets/vector/cpu.c"

enum { D, R, P, Q, E, B, X, SUMS, STATE, ARRAYS };

typedef struct {
  plain_slab problem;
  double *arrays[ARRAYS];
  weft_cg_progress progress;
} loop;

static void call(const loop *l, starpu_cpu_func_t kernel, void *arguments, int count, const int *which) {
  struct starpu_vector_interface interfaces[ARRAYS];
  void *buffers[ARRAYS];
  for (int i = 0; i < count; i++) {
    interfaces[i].id = STARPU_VECTOR_INTERFACE_ID;
    interfaces[i].ptr = (uintptr_t)l->arrays[which[i]];
    buffers[i] = &interfaces[i];
  }
  weft_pointwise_arguments pointwise = {l->problem.size, 1, count, 64, WEFT_CG_JACOBI, 0, 0};
  kernel(buffers, arguments ? arguments : &pointwise);
}

static void decide(loop *l, weft_cg_stage stage, int sums) {
  int alarm = 0;
  MPI_Allreduce(MPI_IN_PLACE, l->arrays[SUMS], sums, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  call(l, WEFT_CPU(cg_decide), &(weft_cg_arguments){stage, 1, 10000, 1e-8, 0, &l->progress, &alarm}, 2,
       (int[]){SUMS, STATE});
}

static void solve(void *data) {
  loop *l = data;
  call(l, WEFT_CPU(cg_start), NULL, 7, (int[]){D, R, Q, B, P, E, SUMS});
  decide(l, WEFT_CG_AT_START, 3);
  while (l->progress.going) {
    call(l, WEFT_CPU(cg_direction), NULL, 5, (int[]){D, R, P, E, STATE});
    plain_apply(&l->problem, false, l->arrays[P], l->arrays[Q]);
    call(l, WEFT_CPU(vector_dot), NULL, 3, (int[]){P, Q, SUMS});
    decide(l, WEFT_CG_AT_CURVATURE, 1);
    call(l, WEFT_CPU(cg_residual), NULL, 5, (int[]){D, R, Q, STATE, SUMS});
    decide(l, WEFT_CG_AT_RESIDUAL, 2);
  }
  call(l, WEFT_CPU(cg_finish), NULL, 4, (int[]){P, E, X, STATE});
}

static void time_loop(const json_t *work, double budget) {
  loop l = {.problem = plain_slab_create(work)};
  for (int i = 0; i < ARRAYS; i++)
    l.arrays[i] = i == B ? l.problem.x : i == X ? l.problem.y : peer_doubles(i < B ? l.problem.size : 256);
  for (size_t i = 0; i < l.problem.size; i++) l.arrays[D][i] = 1 / STENCIL_DIAGONAL;
  const double seconds = peer_time(solve, NULL, &l, budget);
  const int iterations = l.progress.last.iterations;
  peer_print(work, "MPI loop", 1e6 * seconds / iterations, json_pack("[fi]", plain_check(&l.problem), iterations));
  for (int i = 0; i < ARRAYS; i++)
    if (i != B && i != X) free(l.arrays[i]);
  plain_slab_destroy(&l.problem);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  static struct starpu_codelet combine = {
      .cpu_funcs = {WEFT_CPU(vector_combine)}, .nbuffers = 3, .modes = {STARPU_R, STARPU_R, STARPU_RW}};
  for (json_t *work; (work = peer_next_case()); json_decref(work)) {
    if (json_object_get(work, "slab"))
      time_loop(work, argc > 1 ? 0.5 : 3);
    else
      time_plain_chain(work, &combine, argc > 1 ? 0.5 : 3);
  }
  return MPI_Finalize();
}
