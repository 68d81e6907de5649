/* A region as the library sees it. */
#ifndef WEFT_COMM_REGION_H
#define WEFT_COMM_REGION_H

#include "lib/comm/shared.h"
#include "lib/runtime/buffer.h"
#include "lib/runtime/pool.h"

#include <weft/region.h>

/* Each block is a handle on all of the memory, at the worker. That is sound because no task takes one elsewhere. */
struct weft_region {
  weft_pool pool;
  weft_context *context;
  char *memory;
  size_t bytes;
  int worker;
  bool in_gpu_memory;
  int block_count;
  weft_buffer *blocks;
  weft_shared shared;  /* if that is where the memory is from */
  weft_buffer storage; /* or that */
  bool acquired;
  void *event;
};

/* Zeros that `worker` can use, and MPI too: on a GPU they are pinned host memory unless `in_gpu_memory`. */
weft_status weft_region_allocate(weft_context *context, int worker, bool in_gpu_memory, size_t bytes, int block_count,
                                 weft_region **region);

/* Appends the handle of `block`, or for a negative one those of all blocks. */
void weft_region_list(const weft_region *region, int block, enum starpu_data_access_mode mode,
                      struct starpu_data_descr *buffers, int *count);

#endif
