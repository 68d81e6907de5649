/* The chains of `weft bench graph --device cuda`, with Weft's own kernel, in plain StarPU. */
#include "apps/bench/peers/plain_chain.h"
#include "codelets/vector/cuda.cu"

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  static starpu_codelet combine;
  combine.cuda_funcs[0] = WEFT_CUDA(vector_combine);
  combine.cuda_flags[0] = STARPU_CUDA_ASYNC;
  combine.nbuffers = STARPU_VARIABLE_NBUFFERS;
  for (json_t *work; (work = peer_next_case()); json_decref(work)) time_plain_chain(work, &combine, argc > 1 ? 0.5 : 3);
  return MPI_Finalize();
}
