/* The local work of collectives on a GPU. */
#include "codelets/collective/body.h"

enum { THREADS = 256, MOST_BLOCKS = 4096 };

static unsigned blocks_for(int64_t count) { return count / THREADS < MOST_BLOCKS ? count / THREADS + 1 : MOST_BLOCKS; }

/* Where packed byte `byte` of a piece lies among the items. */
static __device__ int64_t locate(const weft_copy_arguments &a, const weft_copy_run *runs, int64_t byte) {
  const int64_t item = byte / a.size;
  byte -= item * a.size;
  int64_t low = 0;
  for (int64_t high = a.run_count; high - low > 1;) {
    const int64_t middle = (low + high) / 2;
    (runs[middle].packed <= byte ? low : high) = middle;
  }
  return item * a.extent + runs[low].offset + byte - runs[low].packed;
}

/* A thread for each packed word, and a row of blocks for each piece. */
template <class word>
static __global__ void copy_kernel(const __grid_constant__ weft_copy_arguments a, const weft_copy_piece *pieces,
                                   const weft_copy_run *runs) {
  for (int p = blockIdx.y; p < a.piece_count; p += gridDim.y) {
    const weft_copy_piece piece = pieces[p];
    const int64_t stride = (int64_t)gridDim.x * THREADS * sizeof(word);
    for (int64_t byte = ((int64_t)blockIdx.x * THREADS + threadIdx.x) * sizeof(word); byte < piece.bytes;
         byte += stride) {
      word *typed = reinterpret_cast<word *>(a.typed + piece.typed + (runs ? locate(a, runs, byte) : byte));
      word *packed = reinterpret_cast<word *>(a.packed + piece.packed + byte);
      *(a.packs ? packed : typed) = *(a.packs ? typed : packed);
    }
  }
}

void WEFT_CUDA(collective_copy)(void *buffers[], void *arguments) {
  const auto &a = *static_cast<const weft_copy_arguments *>(arguments);
  const auto kernel = a.word == 16  ? copy_kernel<uint4>
                      : a.word == 8 ? copy_kernel<uint2>
                      : a.word == 4 ? copy_kernel<unsigned>
                                    : copy_kernel<char>;
  const dim3 blocks(blocks_for(a.longest_piece / (a.word < 4 ? 1 : a.word)),
                    a.piece_count < MOST_BLOCKS ? a.piece_count : MOST_BLOCKS);
  kernel<<<blocks, THREADS, 0, starpu_cuda_get_local_stream()>>>(
      a, static_cast<const weft_copy_piece *>(weft_data(buffers, 0)),
      a.run_count ? static_cast<const weft_copy_run *>(weft_data(buffers, 1)) : nullptr);
}

static __global__ void fold_kernel(const __grid_constant__ weft_fold_arguments a) {
  for (int64_t i = (int64_t)blockIdx.x * THREADS + threadIdx.x; i < a.count; i += (int64_t)gridDim.x * THREADS) {
    const bool wrapped = a.type == WEFT_MOVE_DOUBLE  ? fold_value(WEFT_MOVE_DOUBLE, a.action, a.to, a.a, a.b, i)
                         : a.type == WEFT_MOVE_FLOAT ? fold_value(WEFT_MOVE_FLOAT, a.action, a.to, a.a, a.b, i)
                         : a.type == WEFT_MOVE_INT32 ? fold_value(WEFT_MOVE_INT32, a.action, a.to, a.a, a.b, i)
                                                     : fold_value(WEFT_MOVE_INT64, a.action, a.to, a.a, a.b, i);
    if (wrapped) fold_report(&a);
  }
}

void WEFT_CUDA(collective_fold)(void *[], void *arguments) {
  const auto &a = *static_cast<const weft_fold_arguments *>(arguments);
  fold_kernel<<<blocks_for(a.count), THREADS, 0, starpu_cuda_get_local_stream()>>>(a);
}
