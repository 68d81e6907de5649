/* Packing and unpacking on a GPU. Threads take the values of an entry (x) and entries (y); each row of blocks, a run.
 */
#include "codelets/halo/body.h"

enum { THREADS = 256, RUNS_A_LAUNCH = 32, ENTRIES_A_THREAD = 4 };

struct run_span {
  int32_t position, count, listed;
};

struct launch {
  weft_move_arguments arguments;
  void *array;
  const int32_t *table;
  run_span runs[RUNS_A_LAUNCH];
  void *messages[RUNS_A_LAUNCH];
  int turn;
};

/* Entries that go to one place are moved in launches of their own, turn by turn. */
template <bool packs> static __global__ void __launch_bounds__(THREADS) move_kernel(const __grid_constant__ launch l) {
  const weft_move_arguments &a = l.arguments;
  const run_span run = l.runs[blockIdx.y];
  for (int64_t i = blockIdx.x * blockDim.y + threadIdx.y; i < run.count; i += gridDim.x * blockDim.y) {
    if (a.turn_count > 1 && l.table[a.turns + run.listed + i] != l.turn) continue;
    const int32_t index = l.table[run.listed + i];
    for (int v = threadIdx.x; v < a.values; v += blockDim.x)
      move_value(a.type, a.action, packs, l.array, move_place(&a.array, a.width, index, v), l.messages[blockIdx.y],
                 move_place(&a.message, a.width, run.position + i, v));
  }
}

/* Plain copies in words as wide as alignment allows, with several loads in flight. Shapes are counted in words. */
template <bool packs, class word>
static __global__ void __launch_bounds__(THREADS) copy_kernel(const __grid_constant__ launch l) {
  const weft_move_arguments &a = l.arguments;
  const run_span run = l.runs[blockIdx.y];
  const int64_t first = (int64_t)blockIdx.x * ENTRIES_A_THREAD * blockDim.y + threadIdx.y;
  word *in_array[ENTRIES_A_THREAD];
  word *in_message[ENTRIES_A_THREAD];
  WEFT_UNROLL
  for (int k = 0; k < ENTRIES_A_THREAD; k++) {
    const int64_t i = first + k * blockDim.y;
    in_array[k] = i < run.count ? (word *)l.array + move_place(&a.array, 1, l.table[run.listed + i], 0) : nullptr;
    in_message[k] = (word *)l.messages[blockIdx.y] + move_place(&a.message, 1, run.position + i, 0);
  }
  for (int v = threadIdx.x; v < a.values; v += blockDim.x) {
    word held[ENTRIES_A_THREAD];
    WEFT_UNROLL
    for (int k = 0; k < ENTRIES_A_THREAD; k++)
      if (in_array[k]) held[k] = (packs ? in_array : in_message)[k][v];
    WEFT_UNROLL
    for (int k = 0; k < ENTRIES_A_THREAD; k++)
      if (in_array[k]) (packs ? in_message : in_array)[k][v] = held[k];
  }
}

/* Recounts a plain copy in the widest words that fit it, and returns their size; 0 if it is no plain copy. */
static int widen(launch &l, int run_count) {
  weft_move_arguments &a = l.arguments;
  if (a.action != WEFT_MOVE_COPY || a.type >= WEFT_MOVE_DOUBLE_TO_FLOAT || !move_is_dense(&a)) return 0;
  const int size = a.type == WEFT_MOVE_DOUBLE || a.type == WEFT_MOVE_INT64 ? 8 : 4;
  int64_t *const counts[] = {&a.array.offset, &a.array.entry_stride, &a.message.offset, &a.message.entry_stride};
  uintptr_t bits = 16 | (uintptr_t)l.array | (uintptr_t)a.values * size;
  for (const int64_t *count : counts) bits |= (uintptr_t)*count * size;
  for (int r = 0; r < run_count; r++) bits |= (uintptr_t)l.messages[r];
  const int word = (int)(bits & -bits);
  for (int64_t *count : counts) *count = *count * size / word;
  a.values = a.values * size / word;
  return word;
}

template <bool packs> static void launch_runs(launch &l, int run_count, int32_t longest) {
  const int word = widen(l, run_count);
  const int width = l.arguments.values < THREADS ? l.arguments.values : THREADS;
  const dim3 threads(width, THREADS / width);
  const unsigned entries_a_block = threads.y * (word ? ENTRIES_A_THREAD : 1);
  const dim3 blocks((longest - 1) / entries_a_block + 1, run_count);
  const cudaStream_t stream = starpu_cuda_get_local_stream();
  if (word == 16) copy_kernel<packs, uint4><<<blocks, threads, 0, stream>>>(l);
  if (word == 8) copy_kernel<packs, uint2><<<blocks, threads, 0, stream>>>(l);
  if (word == 4) copy_kernel<packs, unsigned><<<blocks, threads, 0, stream>>>(l);
  for (l.turn = 0; word == 0 && l.turn < l.arguments.turn_count; l.turn++)
    move_kernel<packs><<<blocks, threads, 0, stream>>>(l);
}

template <bool packs> static void move_runs(void *buffers[], const void *arguments) {
  const auto &all = *static_cast<const weft_move_arguments *>(arguments);
  for (int next = 0; all.values > 0 && next < all.run_count;) {
    launch l = {all, weft_data(buffers, 0), static_cast<const int32_t *>(weft_data(buffers, 1))};
    int count = 0;
    int32_t longest = 1;
    for (; count < RUNS_A_LAUNCH && next < all.run_count; count++) {
      const weft_move_run &run = all.runs[next++];
      l.runs[count] = {run.position, run.count, run.listed};
      l.messages[count] = weft_data(buffers, run.buffer);
      if (l.runs[count].count > longest) longest = l.runs[count].count;
    }
    launch_runs<packs>(l, count, longest);
  }
}

void WEFT_CUDA(halo_pack)(void *buffers[], void *arguments) { move_runs<true>(buffers, arguments); }
void WEFT_CUDA(halo_insert)(void *buffers[], void *arguments) { move_runs<false>(buffers, arguments); }
void WEFT_CUDA(halo_accumulate)(void *buffers[], void *arguments) { move_runs<false>(buffers, arguments); }
