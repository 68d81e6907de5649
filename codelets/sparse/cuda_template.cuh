/* The kernels of a sparse block, for the types of body_template.h. */

/* What a thread sums: `reals` real numbers of each entry of x. The values' real and imaginary parts each get their own
 * sums, so that the parts of a complex x need changing places only at the end. `once`: no other thread needs its
 * values. */
template <bool is_complex, int reals, bool once> struct SPARSE(share) {
  const REAL *x;
  int64_t stride;
  bool waited; /* for the kernel before */
  int places[reals];
  REAL sums[reals], crossed[reals];
};

/* Adds the first `count` of `batch` steps from `first` on, with all loads before any use. */
template <int kind, int batch, bool is_complex, int reals, bool once>
WEFT_INLINE void SPARSE(add_batch)(const sparse_view &v, weft_slice slice, int lane, int first, int count,
                                   SPARSE(share) < is_complex, reals, once > &s) {
  const int64_t slot = (slice.first_step + first) * LANES + lane;
  SPARSE(number) values[batch];
  int32_t columns[batch];
  REAL entries[batch][reals];
  WEFT_UNROLL
  for (int i = 0; i < batch; i++)
    if (i < count) columns[i] = sparse_column(&v, slice, kind, (int64_t)first + i, lane, once);
  WEFT_UNROLL
  for (int i = 0; i < batch; i++)
    values[i] = i < count ? SPARSE(value)(&v, is_complex, slot + i * LANES, once) : SPARSE(number){0, 0};
  if (!s.waited) await_kernel_before();
  s.waited = true;
  WEFT_UNROLL
  for (int i = 0; i < batch; i++)
    for (int r = 0; r < reals; r++) entries[i][r] = i < count ? s.x[columns[i] * s.stride + s.places[r]] : 0;
  WEFT_UNROLL
  for (int i = 0; i < batch; i++) {
    for (int r = 0; r < reals && SPARSE(is_stored)(values[i]); r++) {
      s.sums[r] = fma(values[i].re, entries[i][r], s.sums[r]);
      if (is_complex) s.crossed[r] = fma(values[i].im, entries[i][r], s.crossed[r]);
    }
  }
}

template <int kind, int batch, class share>
WEFT_INLINE void SPARSE(add_steps)(const sparse_view &v, weft_slice slice, int lane, int first, int end, share &s) {
  WEFT_ROLLED
  for (; first + batch <= end; first += batch) SPARSE(add_batch)<kind, batch>(v, slice, lane, first, batch, s);
  if (first < end) SPARSE(add_batch)<kind, batch - 1>(v, slice, lane, first, end - first, s);
}

/* The steps of one `member` of a team, whose size is a power of two. */
template <int batch, class share>
WEFT_INLINE void SPARSE(add_piece)(const sparse_view &v, int32_t piece, int member, int team, share &s) {
  const weft_slice slice = v.slices[piece / LANES];
  const int shift = 31 - __clz(team), lane = piece % LANES;
  const int first = slice.steps * member >> shift, end = slice.steps * (member + 1) >> shift;
  if (slice.kind == WEFT_SLICE_CONSECUTIVE)
    SPARSE(add_steps)<WEFT_SLICE_CONSECUTIVE, batch>(v, slice, lane, first, end, s);
  else if (slice.kind == WEFT_SLICE_SHIFTED)
    SPARSE(add_steps)<WEFT_SLICE_SHIFTED, batch>(v, slice, lane, first, end, s);
  else if (slice.kind == WEFT_SLICE_SHORT)
    SPARSE(add_steps)<WEFT_SLICE_SHORT, batch>(v, slice, lane, first, end, s);
  else
    SPARSE(add_steps)<WEFT_SLICE_WIDE, batch>(v, slice, lane, first, end, s);
  if (!s.waited) await_kernel_before();
}

/* One column: x is the lanes of a slice, y the team that shares its steps, and z the slices of a block. */
template <bool is_complex, bool teams, bool early, int batch = is_complex ? 4 : 8>
static __global__ void __launch_bounds__(512, 2) SPARSE(slices_kernel)(const __grid_constant__ sparse_view v) {
  enum { WIDTH = 1 + is_complex };
  const int64_t piece = ((int64_t)blockIdx.x * blockDim.z + threadIdx.z) * LANES + threadIdx.x;
  const bool exists = piece < v.arguments.shape.piece_count;
  const int32_t target = exists ? sparse_target(&v, piece) : 0;
  SPARSE(share)<is_complex, WIDTH, true> s = {(const REAL *)v.x, WIDTH, !early};
  s.places[WIDTH - 1] = WIDTH - 1;
  if (exists) SPARSE(add_piece)<batch>(v, piece, teams ? threadIdx.y : 0, teams ? blockDim.y : 1, s);
  for (int r = 0; is_complex && r < WIDTH; r++) s.sums[r] += r ? s.crossed[0] : -s.crossed[WIDTH - 1];
  if (teams) {
    extern __shared__ double memory[];
    REAL *shares = (REAL *)memory + threadIdx.z * blockDim.y * WIDTH * LANES + threadIdx.x;
    for (int r = 0; r < WIDTH; r++) shares[(threadIdx.y * WIDTH + r) * LANES] = s.sums[r];
    __syncthreads();
    if (threadIdx.y > 0) return;
    for (unsigned member = 1; member < blockDim.y; member++)
      for (int r = 0; r < WIDTH; r++) s.sums[r] += shares[(member * WIDTH + r) * LANES];
  }
  for (int r = 0; exists && r < WIDTH; r++) SPARSE(finish)(&v, target, r, s.sums[r]);
}

/* Many columns: x is a tile of them, and y the pieces. The grid does all rows of a tile before the next, so that the
 * rows of x that a stencil comes back to are still in the cache. */
template <bool is_complex, int batch, int reals>
static __global__ void __launch_bounds__(THREADS, 3) SPARSE(columns_kernel)(const __grid_constant__ sparse_view v) {
  const int64_t piece = (int64_t)blockIdx.x * blockDim.y + threadIdx.y;
  const int first = reals * blockIdx.y * blockDim.x + threadIdx.x, left = v.arguments.reals - first;
  if (piece >= v.arguments.shape.piece_count || left <= 0) return;
  const int32_t target = sparse_target(&v, piece);
  SPARSE(share)<is_complex, reals, false> s = {(const REAL *)v.x + first, v.arguments.x.stride, true};
  for (int r = 0; r < reals; r++) s.places[r] = r * (int)blockDim.x < left ? r * blockDim.x : 0;
  for (int r = 0; v.z && target >= 0 && r < reals; r++)
    asm volatile("prefetch.global.L2 [%0];" ::"l"((const REAL *)v.z + (int64_t)target * v.arguments.z.stride + first +
                                                  s.places[r]));
  SPARSE(add_piece)<batch>(v, piece, 0, 1, s);
  for (int r = 0; is_complex && r < reals; r++) s.sums[r] += (REAL)weft_swap_parts(weft_conjugate(true, s.crossed[r]));
  for (int r = 0; target >= 0 && r < reals; r++)
    s.sums[r] = SPARSE(combine)(&v, target, first + s.places[r], s.sums[r]);
  for (int r = 0; r < reals; r++)
    if (r == 0 || s.places[r]) *SPARSE(place)(&v, target, first + s.places[r]) = s.sums[r];
}

static __global__ void SPARSE(measure_kernel)(const __grid_constant__ sparse_view v) {
  const int64_t thread = (int64_t)blockIdx.x * THREADS + threadIdx.x;
  if (thread / v.arguments.reals < v.arguments.shape.piece_count)
    SPARSE(measure)(&v, thread / v.arguments.reals, thread % v.arguments.reals);
}

/* A team of threads for each real number of each long row. */
template <int team> static __global__ void SPARSE(long_rows_kernel)(const __grid_constant__ sparse_view v) {
  const int reals = v.arguments.reals;
  const int64_t item = ((int64_t)blockIdx.x * THREADS + threadIdx.x) / team;
  if (item >= (int64_t)v.arguments.shape.long_row_count * reals) return;
  const weft_long_row row = v.long_rows[item / reals];
  await_kernel_before();
  REAL sum = SPARSE(gather)(&v, row, item % reals, threadIdx.x % team, team);
  for (int distance = team / 2; distance > 0; distance /= 2) sum += __shfl_down_sync(~0U, sum, distance);
  if (threadIdx.x % team == 0) SPARSE(finish)(&v, row.row, item % reals, sum);
}

/* An early start saves a microsecond, and costs a large product more than that. A large one without teams or long rows
 * gains more from many threads than from long batches. */
template <bool is_complex> static void SPARSE(multiply_column)(const sparse_view &v) {
  const weft_sliced_shape &shape = v.arguments.shape;
  const unsigned team = shape.team, warps = shape.together / LANES;
  const dim3 threads(LANES, team, team < warps ? warps / team : 1);
  const size_t shared = team > 1 ? LANES * team * threads.z * (1 + is_complex) * sizeof(REAL) : 0;
  auto kernel = shape.long_row_count ? SPARSE(slices_kernel)<is_complex, false, false>
                                     : SPARSE(slices_kernel)<is_complex, false, false, 4>;
  if (team > 1) kernel = SPARSE(slices_kernel)<is_complex, true, false>;
  if (shape.is_small)
    kernel = team > 1 ? SPARSE(slices_kernel)<is_complex, true, true> : SPARSE(slices_kernel)<is_complex, false, true>;
  launch(kernel, (shape.piece_count - 1) / (LANES * threads.z) + 1, threads, shared, shape.is_small, v);
}

template <bool is_complex> static void SPARSE(multiply)(const sparse_view &v) {
  const weft_sparse_arguments &a = v.arguments;
  if (sparse_one_column(&a)) return SPARSE(multiply_column)<is_complex>(v);
  const int reals = a.reals <= 16 ? 1 : 4, width = min(16, ((a.reals - 1) / (reals << is_complex) + 1) << is_complex);
  const dim3 threads(width, THREADS / width);
  launch(reals == 1 ? SPARSE(columns_kernel) < is_complex, 8, 1 > : SPARSE(columns_kernel) < is_complex, 4, 4 >,
         dim3((a.shape.piece_count - 1) / threads.y + 1, (a.reals - 1) / (reals * width) + 1), threads, 0, false, v);
}

template <bool may_multiply> static void SPARSE(rows)(const sparse_view &v) {
  const weft_sparse_arguments &a = v.arguments;
  if (a.term != WEFT_TERM_PRODUCT)
    SPARSE(measure_kernel)<<<blocks_for((int64_t)a.shape.piece_count * a.reals), THREADS, 0,
                             starpu_cuda_get_local_stream()>>>(v);
  else if constexpr (may_multiply)
    (a.is_complex ? SPARSE(multiply) < true > : SPARSE(multiply) < false >)(v);
  const int64_t items = (int64_t)a.shape.long_row_count * a.reals;
  if (a.shape.most_pieces > 16 && a.reals <= 2)
    launch(SPARSE(long_rows_kernel) < 32 >, blocks_for(32 * items), THREADS, 0, a.shape.is_small, v);
  else if (items > 0)
    launch(SPARSE(long_rows_kernel) < 1 >, blocks_for(items), THREADS, 0, a.shape.is_small, v);
}

template <bool is_complex>
static __global__ void SPARSE(scale_kernel)(const __grid_constant__ weft_scale_arguments a, void *values) {
  const int64_t i = (int64_t)blockIdx.x * THREADS + threadIdx.x;
  if (i < a.count) SPARSE(scale)(&a, is_complex, static_cast<VALUE *>(values), i);
}
