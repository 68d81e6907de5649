/* The kernel that notes a GPU's clock. */
#include "lib/runtime/trace/stamp.h"

static __global__ void stamp(weft_stamp_log *log, uint16_t name, uint16_t phase) {
  int64_t time;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  const uint64_t index = log->count++;
  if (index < WEFT_STAMP_CAPACITY) log->stamps[index] = weft_stamp{time, name, phase};
}

void weft_stamp_launch(cudaStream_t stream, weft_stamp_log *log, uint16_t name, uint16_t phase) {
  stamp<<<1, 1, 0, stream>>>(log, name, phase);
}
