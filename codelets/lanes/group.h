/* Groups: how a kernel's body gets its team on each device, and which cells its job selects. */
#ifndef WEFT_LANES_GROUP_H
#define WEFT_LANES_GROUP_H

#include "codelets/lanes/team.h"

typedef void weft_group_body(weft_team team, const weft_job *job);

WEFT_INLINE int weft_selected(weft_selection selection, const int32_t *order, int k) {
  const int place = selection.first + k / selection.run * selection.period + k % selection.run;
  return order ? order[place] : place;
}

WEFT_INLINE double *weft_row(weft_rows rows, int cell) { return rows.values + (size_t)cell * rows.stride; }

WEFT_INLINE double weft_time_step(const weft_job *job, int cell) {
  return job->time_steps.values ? *weft_row(job->time_steps, cell) : job->settings.dt;
}

/* The next cell that no group has taken yet, or -1. Called by one lane. */
WEFT_INLINE int weft_take_cell(const weft_job *job) {
  unsigned *taken = (unsigned *)job->work;
#ifdef __CUDACC__
  const unsigned k = atomicAdd(taken, 1);
#else
  const unsigned k = (*taken)++;
#endif
  return k < (unsigned)job->settings.selection.count ? weft_selected(job->settings.selection, job->order, (int)k) : -1;
}

#ifdef __CUDACC__

/* Neighbouring threads work on neighbouring cells, so they read one table entry and adjacent slots. */
template <weft_group_body body, bool on_chip>
static __global__ void __launch_bounds__(WEFT_MAX_GROUP_THREADS, 1)
    weft_group_kernel(const __grid_constant__ weft_job job) {
  extern __shared__ double weft_chip[];
  double *scratch =
      on_chip ? weft_chip : job.work + WEFT_WORK_HEADER + (size_t)blockIdx.x * blockDim.x * job.settings.slots;
  body(weft_team{scratch + threadIdx.x, (int)blockDim.x, (int)threadIdx.y, (int)blockDim.y}, &job);
}

template <weft_group_body body> static void weft_launch_groups(const weft_job *job) {
  const weft_lanes_shape shape = job->settings.shape;
  const cudaStream_t stream = static_cast<cudaStream_t>(job->stream);
  const int wanted = job->settings.selection.count / shape.group_cells + 1;
  const dim3 blocks(wanted < shape.groups ? wanted : shape.groups), threads(shape.group_cells, shape.team_size);
  cudaMemsetAsync(job->work, 0, sizeof(unsigned), stream);
  if (!shape.on_chip) {
    weft_group_kernel<body, false><<<blocks, threads, 0, stream>>>(*job);
    return;
  }
  int device = 0, most = 0; /* the device's limit, not this job's need: other threads launch the same kernel */
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
  cudaFuncSetAttribute(weft_group_kernel<body, true>, cudaFuncAttributeMaxDynamicSharedMemorySize, most);
  const size_t bytes = sizeof(double) * shape.group_cells * job->settings.slots;
  weft_group_kernel<body, true><<<blocks, threads, bytes, stream>>>(*job);
}

#define WEFT_RUN_GROUPS(body, job) weft_launch_groups<body>(job)

#else

/* The work space need not be aligned for vectors: the header leaves room to shift the scratch. */
WEFT_INLINE weft_team weft_start_group(const weft_job *job) {
  double *scratch = job->work + 1;
  scratch += -(uintptr_t)scratch % sizeof(weft_simd) / sizeof(double);
  *(unsigned *)job->work = 0;
  return (weft_team){(weft_simd *)scratch, 1, 0, 1};
}

#define WEFT_RUN_GROUPS(body, job) body(weft_start_group(job), job)

#endif

#endif
