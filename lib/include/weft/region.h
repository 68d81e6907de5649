/* Regions: a rank's plain memory, on the host or a GPU, for collectives and an application's tasks to work on. */
#ifndef WEFT_REGION_H
#define WEFT_REGION_H

#include <weft/context.h>

WEFT_BEGIN_API

/** It never moves: tasks on it run where it is. */
typedef struct weft_region weft_region;

typedef struct {
  size_t bytes;
  /** The application's memory, on the host or on one of the rank's GPUs. By default Weft allocates zeros, which is
   *  faster within a node: other ranks then read them directly. */
  void *memory;
  weft_device device; /**< Where to allocate. Default: where the context's parts are. */
  /** Tasks on different blocks do not wait for each other. What bytes a block stands for is up to its users: an
   *  all-to-all on a region with a block for each rank means that rank's items. Default 1. */
  int block_count;
} weft_region_options;

/** Not collective. */
weft_status weft_region_create(weft_context *context, const weft_region_options *options, weft_region **region);

/** Waits for the tasks that use the region. Destroy its collectives first. Not collective. */
void weft_region_destroy(weft_region *region);

/** Waits for the tasks that use the region, and lends it to the application, where it is, until it is released; later
 *  tasks wait for that. `memory` may be NULL. */
weft_status weft_region_acquire(weft_region *region, weft_access access, void **memory);
void weft_region_release(weft_region *region);

/** Releases a region on a GPU once the work that is now in `stream`, a cudaStream_t, is done. Returns at once. */
weft_status weft_region_release_after(weft_region *region, void *stream);

WEFT_END_API
#endif
