/* The work of `weft bench graph` with Weft's own kernels but none of its runtime: in plain StarPU, and in an MPI loop.
 */
#ifndef WEFT_ISA
#define WEFT_ISA avx512 /* only a name: the compiler's flags choose the instructions */
#endif
#include "apps/bench/peers/plain_chain.h"
#include "apps/bench/peers/plain_slab.h"
#include "codelets/krylov/cpu.c"
#include "codelets/vector/cpu.c"

enum { D, R, P, Q, E, OWN_B, B, X, SUMS, STATE, ARRAYS };

typedef struct {
  plain_slab problem;
  double *arrays[ARRAYS];
  weft_krylov_progress progress;
  int variant;
} loop;

static void call(const loop *l, starpu_cpu_func_t kernel, void *arguments, int count, const int *which) {
  struct starpu_vector_interface interfaces[ARRAYS];
  void *buffers[ARRAYS];
  for (int i = 0; i < count; i++) {
    interfaces[i].id = STARPU_VECTOR_INTERFACE_ID;
    interfaces[i].ptr = (uintptr_t)l->arrays[which[i]];
    buffers[i] = &interfaces[i];
  }
  weft_pointwise_arguments pointwise = {l->problem.size, 1, count, 64, l->variant};
  kernel(buffers, arguments ? arguments : &pointwise);
}

static void decide(loop *l, weft_krylov_stage stage, int sums) {
  int alarm = 0;
  MPI_Allreduce(MPI_IN_PLACE, l->arrays[SUMS], sums, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  weft_krylov_arguments arguments = {.stage = stage,
                                     .block = 1,
                                     .max_iterations = 10000,
                                     .relative_tolerance = 1e-8,
                                     .progress = &l->progress,
                                     .alarm = &alarm};
  call(l, WEFT_CPU(krylov_decide), &arguments, 2, (int[]){SUMS, STATE});
}

static void iterate(loop *l) {
  call(l, WEFT_CPU(cg_direction), NULL, 5, (int[]){D, R, P, E, STATE});
  plain_apply(&l->problem, false, l->arrays[P], l->arrays[Q]);
  call(l, WEFT_CPU(vector_dot), NULL, 3, (int[]){P, Q, SUMS});
  decide(l, WEFT_AFTER_CG_PRODUCT, 1);
  call(l, WEFT_CPU(cg_residual), NULL, 5, (int[]){D, R, Q, STATE, SUMS});
  decide(l, WEFT_AFTER_UPDATE, 2);
}

static void solve(void *data) {
  loop *l = data;
  l->variant = WEFT_KRYLOV_JACOBI;
  call(l, WEFT_CPU(krylov_load), NULL, 6, (int[]){R, B, Q, OWN_B, E, SUMS});
  decide(l, WEFT_AFTER_LOAD, 1);
  for (weft_krylov_stage stage = WEFT_AFTER_FIRST_RESIDUAL;; stage = WEFT_AFTER_RESIDUAL) {
    call(l, WEFT_CPU(krylov_residual), NULL, 6, (int[]){D, R, OWN_B, Q, STATE, SUMS});
    decide(l, stage, 3);
    if (!l->progress.cycling) break;
    while (l->progress.iterating) iterate(l);
    call(l, WEFT_CPU(cg_close), NULL, 3, (int[]){P, E, STATE});
    plain_apply(&l->problem, false, l->arrays[E], l->arrays[Q]);
    l->variant |= WEFT_KRYLOV_APPLIED;
  }
  call(l, WEFT_CPU(krylov_unload), NULL, 4, (int[]){R, B, E, X});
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
