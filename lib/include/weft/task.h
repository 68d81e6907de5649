/* An application's own StarPU codelets on Weft's vectors and regions. <weft.h> leaves this header out, since it needs
 * StarPU's. */
#ifndef WEFT_TASK_H
#define WEFT_TASK_H

#include <starpu.h>
#include <weft/region.h>
#include <weft/vector.h>

WEFT_BEGIN_API

typedef enum {
  WEFT_GHOSTS_UNUSED = 0,
  WEFT_GHOSTS_UPDATED,     /**< Updated first, and read. */
  WEFT_GHOSTS_ACCUMULATED, /**< Zeroed first, added to by the codelet, and then accumulated. */
  WEFT_GHOSTS_AS_THEY_ARE  /**< Accessed as the owned entries are. The application exchanges them itself. */
} weft_ghost_use;

typedef struct {
  weft_vector *vector;
  weft_access access; /**< To the owned entries. */
  weft_ghost_use ghosts;
} weft_map_vector;

/** A task's buffers are: for each vector its owned entries, and its ghosts if they are used; each scalar, to be read;
 *  and the part's handles. Weft's are StarPU vectors: STARPU_VECTOR_GET_NX is a vector's number of entries.
 *  The codelet lists those modes, or has STARPU_VARIABLE_NBUFFERS. */
typedef struct {
  struct starpu_codelet *codelet;
  int vector_count; /**< At least one. They share a layout. */
  const weft_map_vector *vectors;
  int scalar_count;
  weft_scalar *const *scalars;
  int handle_count;                        /**< For each part. */
  const struct starpu_data_descr *handles; /**< The application's own data: those of part 0, then of part 1, ... */
  const void *arguments;                   /**< Copied, and passed as `cl_arg`. */
  size_t arguments_size;
  bool arguments_by_part; /**< `arguments` is an array, with `arguments_size` bytes for each part. */
  bool urgent;            /**< Messages wait for this work, so it goes before other work. */
  /** A graph may run the codelet within a larger task. It then must not use starpu_task_get_current(), and its CUDA
   *  function only launches kernels on StarPU's stream, with STARPU_CUDA_ASYNC. */
  bool fusable;
} weft_map;

/** Runs a codelet on each part, on the part's worker if it has a function for that, and else on one for which it has.
 *  The codelet must outlive its tasks. Collective if ghosts are updated or accumulated. Submits tasks and returns at
 *  once. */
weft_status weft_vector_map(const weft_map *map);

/** A part's handles and its StarPU worker, for starpu_task_insert(). Each result is optional. Such tasks are ordered
 *  with Weft's through the handles, but weft_wait() does not wait for them, and graphs do not record them. */
weft_status weft_vector_get_handles(weft_vector *vector, int part, starpu_data_handle_t *owned,
                                    starpu_data_handle_t *ghosts, int *worker);

enum { WEFT_ALL_BLOCKS = -1 };

typedef struct {
  weft_region *region;
  int block;
  weft_access access;
} weft_region_use;

/** Buffer i is a StarPU vector whose one item is all the memory of use i. More follow if a use is of several blocks,
 * and the codelet then needs STARPU_VARIABLE_NBUFFERS. The other fields are as in weft_map. */
typedef struct {
  struct starpu_codelet *codelet;
  int use_count;
  const weft_region_use *uses;
  const void *arguments;
  size_t arguments_size;
  bool urgent, fusable;
} weft_region_task;

/** Runs a codelet where its regions are. On the host, the first use's block picks the worker. Submits a task and
 * returns at once. */
weft_status weft_region_submit(const weft_region_task *task);

WEFT_END_API
#endif
