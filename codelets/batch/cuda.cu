/* Batches on a GPU. */
#include "codelets/batch/body.h"

enum { ROW_LANES = 16, ROWS = 16, TALLY_THREADS = 1024 };

template <void move_cell(const batch_move *, int, int, int)>
static __global__ void move_kernel(const __grid_constant__ batch_move move) {
  const int k = blockIdx.x * ROWS + threadIdx.y;
  if (k < move.job.settings.selection.count) move_cell(&move, k, threadIdx.x, ROW_LANES);
}

template <void move_cell(const batch_move *, int, int, int)> static void launch_move(void *buffers[], void *arguments) {
  const batch_move move = batch_move_of(buffers, arguments);
  const int blocks = move.job.settings.selection.count / ROWS + 1;
  move_kernel<move_cell><<<blocks, dim3(ROW_LANES, ROWS), 0, starpu_cuda_get_local_stream()>>>(move);
}

void WEFT_CUDA(batch_gather)(void *buffers[], void *arguments) { launch_move<gather_cell>(buffers, arguments); }
void WEFT_CUDA(batch_scatter)(void *buffers[], void *arguments) { launch_move<scatter_cell>(buffers, arguments); }

/* Without `order`, adds the block's cells to the counts. With it, takes their places. The order within a class then
 * varies from run to run, which changes no result. */
static __global__ void tally_kernel(int count, const double *outcomes, weft_tally *tally, int32_t *order) {
  __shared__ unsigned cells[WEFT_COST_CLASSES];
  __shared__ unsigned long long steps[WEFT_COST_CLASSES];
  const int cell = blockIdx.x * TALLY_THREADS + threadIdx.x;
  const double outcome = cell < count ? outcomes[cell] : 0;
  const int kind = cost_class(outcome), own = threadIdx.x;
  if (own < WEFT_COST_CLASSES) steps[own] = cells[own] = 0;
  __syncthreads();
  const unsigned place = cell < count ? atomicAdd(&cells[kind], 1) : 0;
  const unsigned alike = __match_any_sync(~0U, steps_of(outcome)); /* most cells cost the same */
  if (!order && own % 32 == __ffs(alike) - 1) atomicAdd(&steps[kind], 1ULL * __popc(alike) * steps_of(outcome));
  if (!order && outcome < 0) {
    atomicAdd(&tally->running.failures, 1);
    atomicMax(&tally->running.from_end, count - cell);
  }
  __syncthreads();
  if (own < WEFT_COST_CLASSES && cells[own] > 0) {
    if (!order) atomicAdd(&tally->running.steps[own], steps[own]);
    cells[own] = atomicAdd(order ? &tally->next_place[own] : &tally->running.cells[own], cells[own]);
  }
  __syncthreads();
  if (order && cell < count) order[cells[kind] + place] = cell;
}

static __global__ void conclude_kernel(weft_tally_arguments arguments, const double *outcomes, const double *states,
                                       weft_tally *tally) {
  conclude_tally(arguments, outcomes, states, tally);
}

void WEFT_CUDA(batch_tally)(void *buffers[], void *arguments) {
  const weft_tally_arguments a = *static_cast<const weft_tally_arguments *>(arguments);
  const double *outcomes = static_cast<const double *>(weft_data(buffers, 0));
  weft_tally *tally = static_cast<weft_tally *>(weft_data(buffers, 3));
  const cudaStream_t stream = starpu_cuda_get_local_stream();
  const int blocks = a.count / TALLY_THREADS + 1;
  weft_note_time(a.started);
  tally_kernel<<<blocks, TALLY_THREADS, 0, stream>>>(a.count, outcomes, tally, nullptr);
  conclude_kernel<<<1, 1, 0, stream>>>(a, outcomes, static_cast<const double *>(weft_data(buffers, 1)), tally);
  tally_kernel<<<blocks, TALLY_THREADS, 0, stream>>>(a.count, outcomes, tally,
                                                     static_cast<int32_t *>(weft_data(buffers, 2)));
}

void WEFT_CUDA(problem_advance)(void *buffers[], void *arguments) {
  const weft_job job = weft_job_of(buffers, arguments, starpu_cuda_get_local_stream());
  static_cast<const weft_job_arguments *>(arguments)->cuda(&job);
}
