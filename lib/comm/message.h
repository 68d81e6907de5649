/* Sending and receiving as tasks. A task starts its messages and stays open until they are done. */
#ifndef WEFT_COMM_MESSAGE_H
#define WEFT_COMM_MESSAGE_H

#include "lib/comm/tags.h"
#include "lib/runtime/pool.h"

#include <starpu.h>

/* Items `offset` to `offset + count - 1` of a buffer. There is no limit on its size. */
typedef struct {
  int peer;
  int tag;
  size_t offset, count;
} weft_message;

typedef enum { WEFT_SEND, WEFT_RECEIVE } weft_direction;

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
  starpu_data_handle_t data; /* of a WEFT_BUFFER_PINNED buffer, if a GPU uses it */
  size_t item_bytes;
  starpu_data_handle_t order; /* optional */
} weft_transfer_use;

/* Does nothing for a transfer without messages. A message of another size than expected raises the alarm. */
weft_status weft_transfer_submit(weft_transfer *transfer, weft_transfer_use use);

#endif
