/* Sending and receiving as tasks. A task starts its messages and stays open until they are done. */
#ifndef WEFT_COMM_MESSAGE_H
#define WEFT_COMM_MESSAGE_H

#include "lib/comm/link.h"
#include "lib/comm/tags.h"
#include "lib/runtime/pool.h"

#include <starpu.h>

/* Items `offset` to `offset + count - 1` of a buffer. There is no limit on its size. */
typedef struct {
  int peer;
  int tag;
  size_t offset, count;
  const weft_link *link; /* optional: its way past MPI, if that has been connected */
} weft_message;

/* Messages that one task sends, or receives, again and again. */
typedef struct weft_transfer weft_transfer;

/* `purpose` is a literal that names the messages in errors and traces. Copies `messages`. The transfer lives in `pool`,
 * which must outlast the buffers that its tasks use. Not collective. */
weft_status weft_transfer_create(weft_context *context, weft_pool *pool, const char *purpose, weft_direction direction,
                                 const weft_message *messages, int count, weft_transfer **transfer);

/* Messages with one peer and tag match in the order in which their tasks run, and a transfer runs once at a time. So
 * such tasks must depend on each other: through `data`, which a send reads and a receive overwrites, or through
 * `order`, which both update. With `order`, a receive keeps the items of `data` that no message covers. */
typedef struct {
  int worker;
  starpu_data_handle_t data; /* MPI uses its home: pinned memory if a GPU uses it, or the GPU's own if MPI can */
  size_t item_bytes;
  starpu_data_handle_t order; /* optional */
} weft_transfer_use;

/* Does nothing for a transfer without messages. A message of another size than expected raises the alarm. */
weft_status weft_transfer_submit(weft_transfer *transfer, weft_transfer_use use);

/* For `memory` that stays where it is. The buffers lie at the worker, and only order the task. */
weft_status weft_transfer_submit_at(weft_transfer *transfer, int worker, void *memory, size_t item_bytes,
                                    const struct starpu_data_descr *buffers, int buffer_count);

#endif
