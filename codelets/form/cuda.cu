/* Finite element operators on a GPU: launches the cell kernels, and sums what several cells wrote for one node. */
#include "codelets/form/rows.h"

enum { THREADS = 256, ITEMS = 4, MANY_CELLS = 8 };

template <class real> struct spill_view {
  const real *spill;
  const int32_t *extra_first;
  size_t planes[WEFT_EXTRA + 1], sizes[WEFT_EXTRA + 1]; /* in numbers */
  unsigned block;
};

template <class real> WEFT_INLINE real add_extras(const spill_view<real> &view, size_t at, real sum) {
  const size_t row = at / view.block;
  const real *extras = view.spill + view.planes[WEFT_EXTRA] + at % view.block;
#pragma unroll 8
  for (size_t k = view.extra_first[row], end = view.extra_first[row + 1]; k < end; k++) sum += extras[k * view.block];
  return sum;
}

template <class real>
static __global__ void sum_ghosts(const __grid_constant__ spill_view<real> view, size_t count, real *y) {
  const size_t at = (size_t)blockIdx.x * THREADS + threadIdx.x;
  if (at < count) y[at] = add_extras(view, at, real(0));
}

/* Sums `items` numbers, and reads `depth` planes of each before it waits for them. */
template <int items, int depth, class real>
WEFT_INLINE void sum_numbers(const spill_view<real> &view, size_t first, real *__restrict__ y) {
  real sum[items];
  WEFT_UNROLL
  for (int i = 0; i < items; i++) {
    const size_t at = first + i * THREADS;
    sum[i] = at < view.sizes[1] ? y[at] + __ldcs(view.spill + view.planes[1] + at) : 0;
  }
  for (int plane = 2; plane < WEFT_EXTRA && first < view.sizes[plane]; plane += depth) {
    WEFT_UNROLL
    for (int n = 0; n < items * depth; n++) {
      const size_t at = first + n % items * THREADS;
      sum[n % items] +=
          at < view.sizes[plane + n / items] ? __ldcs(view.spill + view.planes[plane + n / items] + at) : 0;
    }
  }
  WEFT_UNROLL
  for (int i = 0; i < items; i++) {
    const size_t at = first + i * THREADS;
    if (at < view.sizes[1]) y[at] = items == 1 && at < view.sizes[WEFT_EXTRA] ? add_extras(view, at, sum[i]) : sum[i];
  }
}

/* A thread has several numbers, so that enough loads are in flight. The first `deep` blocks have the nodes of many
 * cells, one number a thread, or the whole kernel would wait for them. */
template <class real>
static __global__ void sum_owned(const __grid_constant__ spill_view<real> view, size_t deep, real *y) {
  if (blockIdx.x < deep)
    sum_numbers<1, WEFT_EXTRA - 2>(view, (size_t)blockIdx.x * THREADS + threadIdx.x, y);
  else
    sum_numbers<ITEMS, 1>(view, (deep + (blockIdx.x - deep) * ITEMS) * THREADS + threadIdx.x, y);
}

template <class real> static void sum_spill(void *buffers[], const weft_form_arguments *task, cudaStream_t stream) {
  const weft_cell_plan *cells = task->cells;
  spill_view<real> view;
  view.spill = (const real *)form_buffer(buffers, task, WEFT_FORM_SPILL);
  view.extra_first = (const int32_t *)(form_buffer(buffers, task, WEFT_FORM_CELLS) + cells->extra_first);
  view.block = task->block;
  for (int plane = 0; plane <= WEFT_EXTRA; plane++) {
    view.planes[plane] = (size_t)cells->planes[plane] * task->block;
    view.sizes[plane] = (size_t)cells->plane_sizes[plane] * task->block;
  }
  const size_t ghosts = (size_t)cells->ghost_count * task->block;
  if (form_has_phase(task, WEFT_BORDER) && ghosts > 0)
    sum_ghosts<<<(ghosts - 1) / THREADS + 1, THREADS, 0, stream>>>(
        view, ghosts, (real *)form_buffer(buffers, task, WEFT_FORM_Y_GHOSTS));
  view.extra_first += cells->ghost_count;
  const size_t deep = (view.sizes[MANY_CELLS] + THREADS - 1) / THREADS, all = (view.sizes[1] + THREADS - 1) / THREADS;
  if (form_has_phase(task, WEFT_LATE) && all > 0)
    sum_owned<<<deep + (all - deep + ITEMS - 1) / ITEMS, THREADS, 0, stream>>>(
        view, deep, (real *)form_buffer(buffers, task, WEFT_FORM_Y));
}

void weft_form_sum_spill(void *buffers[], const weft_form_arguments *task) {
  (task->single ? sum_spill<float> : sum_spill<double>)(buffers, task, starpu_cuda_get_local_stream());
}

static __global__ void apply_rows(const __grid_constant__ form_rows rows) {
  const size_t at = (size_t)blockIdx.x * THREADS + threadIdx.x;
  if (at < (size_t)rows.count * rows.block) form_apply_row(&rows, at / rows.block, at % rows.block);
}

void WEFT_CUDA(form_cells)(void *buffers[], void *arguments) {
  const auto *task = static_cast<const weft_form_arguments *>(arguments);
  const weft_cell_plan *cells = task->cells;
  const cudaStream_t stream = starpu_cuda_get_local_stream();
  for (const weft_cell_run *run = cells->runs; run < cells->runs + cells->run_count; run++) {
    if (!form_has_phase(task, run->phase)) continue;
    weft_cell_job job;
    form_job(buffers, task, run, &job);
    task->form->kernels.cuda(&job, stream);
  }
  weft_form_sum_spill(buffers, task);
  const form_rows rows = form_rows_of(buffers, task);
  const size_t count = (size_t)rows.count * rows.block;
  if (count > 0) apply_rows<<<(count - 1) / THREADS + 1, THREADS, 0, stream>>>(rows);
}

static __global__ void clear_rows(weft_form_clear_arguments task, const char *data, double *y) {
  const int row = blockIdx.x * THREADS + threadIdx.x;
  if (row < task.count) form_clear_row(task, data, row, y);
}

void WEFT_CUDA(form_clear)(void *buffers[], void *arguments) {
  const auto &task = *static_cast<const weft_form_clear_arguments *>(arguments);
  clear_rows<<<task.count / THREADS + 1, THREADS, 0, starpu_cuda_get_local_stream()>>>(
      task, static_cast<const char *>(weft_data(buffers, 0)), static_cast<double *>(weft_data(buffers, 1)));
}
