/* The kernels of a sparse block, for the types of body_template.h. */

template <bool multiplies, bool is_complex, int kind>
WEFT_INLINE void SPARSE(sum_piece)(const sparse_view &v, weft_slice slice, int32_t piece, int block, int column,
                                   REAL *real, REAL *imaginary) {
  const int lane = piece % LANES;
#pragma unroll 4
  for (int step = 0; step < slice.steps; step++) {
    SPARSE(add_term)
    (&v, multiplies ? WEFT_TERM_PRODUCT : v.arguments.term, is_complex, piece, (slice.first_step + step) * LANES + lane,
     sparse_column(&v, slice, kind, step, lane), block, column, real, imaginary);
  }
}

/* A thread for each piece and column; with one column, a warp is a slice. */
template <bool multiplies, bool is_complex, bool one_column>
static __global__ void __launch_bounds__(THREADS) SPARSE(pieces_kernel)(const __grid_constant__ sparse_view v) {
  const int block = one_column ? 1 : v.arguments.block;
  const int64_t thread = (int64_t)blockIdx.x * THREADS + threadIdx.x;
  if (thread >= (int64_t)v.arguments.shape.piece_count * block) return;
  const int32_t piece = thread / block;
  const int column = thread % block;
  const weft_slice slice = v.slices[piece / LANES];
  REAL real = 0, imaginary = 0;
  if (slice.kind == WEFT_SLICE_CONSECUTIVE)
    SPARSE(sum_piece)<multiplies, is_complex, WEFT_SLICE_CONSECUTIVE>(v, slice, piece, block, column, &real,
                                                                      &imaginary);
  else if (slice.kind == WEFT_SLICE_SHORT)
    SPARSE(sum_piece)<multiplies, is_complex, WEFT_SLICE_SHORT>(v, slice, piece, block, column, &real, &imaginary);
  else
    SPARSE(sum_piece)<multiplies, is_complex, WEFT_SLICE_WIDE>(v, slice, piece, block, column, &real, &imaginary);
  SPARSE(finish)(&v, multiplies && is_complex, piece, block, column, real, imaginary);
}

/* A team of 1 or 32 threads for each real of each long row. */
template <int team> static __global__ void SPARSE(long_rows_kernel)(const __grid_constant__ sparse_view v, int reals) {
  const int64_t item = ((int64_t)blockIdx.x * THREADS + threadIdx.x) / team;
  if (item >= (int64_t)v.arguments.shape.long_row_count * reals) return;
  const weft_long_row row = v.long_rows[item / reals];
  REAL sum = SPARSE(gather)(&v, row, reals, item % reals, threadIdx.x % team, team);
  for (int distance = team / 2; distance > 0; distance /= 2) sum += __shfl_down_sync(~0U, sum, distance);
  if (threadIdx.x % team == 0) SPARSE(write)(&v, (int64_t)row.row * reals + item % reals, sum);
}

template <bool multiplies> static void SPARSE(rows)(const sparse_view &v) {
  const weft_sparse_arguments &a = v.arguments;
  const cudaStream_t stream = starpu_cuda_get_local_stream();
  auto pieces =
      a.is_complex ? SPARSE(pieces_kernel)<multiplies, true, false> : SPARSE(pieces_kernel)<multiplies, false, false>;
  if (a.block == 1)
    pieces = a.is_complex ? SPARSE(pieces_kernel)<multiplies, true, multiplies>
                          : SPARSE(pieces_kernel)<multiplies, false, multiplies>;
  pieces<<<blocks_for((int64_t)a.shape.piece_count * a.block), THREADS, 0, stream>>>(v);
  const int reals = a.block * (multiplies && a.is_complex ? 2 : 1);
  const int64_t items = (int64_t)a.shape.long_row_count * reals;
  if (a.shape.most_pieces > 32)
    SPARSE(long_rows_kernel)<32><<<blocks_for(32 * items), THREADS, 0, stream>>>(v, reals);
  else if (items > 0)
    SPARSE(long_rows_kernel)<1><<<blocks_for(items), THREADS, 0, stream>>>(v, reals);
}

template <bool is_complex>
static __global__ void SPARSE(scale_kernel)(const __grid_constant__ weft_scale_arguments a, void *values) {
  const int64_t i = (int64_t)blockIdx.x * THREADS + threadIdx.x;
  if (i < a.count) SPARSE(scale)(&a, is_complex, static_cast<VALUE *>(values), i);
}
