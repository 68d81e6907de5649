/* Sending and receiving as tasks. */
#include "lib/comm/message.h"

#include "lib/runtime/context.h"
#include "lib/runtime/pending.h"
#include "lib/runtime/submit.h"

#include <limits.h>
#include <string.h>

struct weft_transfer {
  weft_pending pending; /* first, so that it converts back */
  weft_context *context;
  const char *purpose;
  weft_direction direction;
  int count;
  weft_message *messages;
  MPI_Request *requests;
  size_t item_bytes; /* of the running task */
  int done;          /* messages before this one are */
};

typedef struct {
  weft_transfer *transfer;
  size_t item_bytes;
} message_arguments;

/* MPI counts in int, so a longer message is one item of a type made for it. */
static MPI_Datatype long_type(size_t bytes) {
  const size_t chunk = (size_t)1 << 30;
  MPI_Datatype types[2] = {MPI_DATATYPE_NULL, MPI_BYTE};
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_contiguous((int)chunk, MPI_BYTE, &types[0]);
  MPI_Type_create_struct(2, (const int[]){(int)(bytes / chunk), (int)(bytes % chunk)},
                         (const MPI_Aint[]){0, (MPI_Aint)(bytes / chunk * chunk)}, types, &type);
  MPI_Type_commit(&type);
  MPI_Type_free(&types[0]);
  return type;
}

static void complain(weft_transfer *transfer, int index, int error, weft_status status) {
  const weft_message *message = &transfer->messages[index];
  char cause[MPI_MAX_ERROR_STRING] = "the sender's has another size: the ranks made different calls";
  int length = 0;
  if (status == WEFT_ERROR_RUNTIME) MPI_Error_string(error, cause, &length);
  weft_error_set("a %s message of %zu bytes between ranks %d and %d failed: %s", transfer->purpose,
                 message->count * transfer->item_bytes, transfer->context->rank, message->peer, cause);
  weft_alarm_raise(transfer->context, status, weft_error_message());
}

static void trace_message(const weft_transfer *transfer, int index, bool done) {
  const weft_message *message = &transfer->messages[index];
  if (transfer->context->trace)
    weft_trace_message(transfer->context->trace, done, transfer->purpose, transfer->direction == WEFT_SEND,
                       message->peer, message->tag, message->count * transfer->item_bytes);
}

static void start_message(weft_transfer *transfer, int index, char *data) {
  const weft_message *message = &transfer->messages[index];
  const size_t bytes = message->count * transfer->item_bytes;
  MPI_Datatype type = bytes > INT_MAX ? long_type(bytes) : MPI_BYTE;
  const int count = bytes > INT_MAX ? 1 : (int)bytes;
  char *start = data + message->offset * transfer->item_bytes;
  MPI_Comm comm = transfer->context->message_comm;
  MPI_Request *request = &transfer->requests[index];
  const int error = transfer->direction == WEFT_SEND
                        ? MPI_Isend(start, count, type, message->peer, message->tag, comm, request)
                        : MPI_Irecv(start, count, type, message->peer, message->tag, comm, request);
  if (bytes > INT_MAX) MPI_Type_free(&type);
  if (error == MPI_SUCCESS) return;
  *request = MPI_REQUEST_NULL;
  complain(transfer, index, error, WEFT_ERROR_RUNTIME);
}

static bool test_message(weft_transfer *transfer, int index) {
  int done = 0;
  MPI_Status status;
  const int error = MPI_Test(&transfer->requests[index], &done, &status);
  if (error != MPI_SUCCESS) {
    int class = 0;
    MPI_Error_class(error, &class);
    complain(transfer, index, error, class == MPI_ERR_TRUNCATE ? WEFT_ERROR_ARGUMENT : WEFT_ERROR_RUNTIME);
    return true;
  }
  if (!done || transfer->direction == WEFT_SEND) return done;
  MPI_Count bytes = 0;
  MPI_Get_elements_x(&status, MPI_BYTE, &bytes);
  if ((size_t)bytes != transfer->messages[index].count * transfer->item_bytes)
    complain(transfer, index, error, WEFT_ERROR_ARGUMENT);
  return true;
}

/* Testing one request advances them all. */
static bool test(weft_pending *pending) {
  weft_transfer *transfer = (weft_transfer *)pending;
  while (transfer->done < transfer->count && test_message(transfer, transfer->done))
    trace_message(transfer, transfer->done++, true);
  return transfer->done == transfer->count;
}

static void describe(weft_pending *pending, FILE *out) {
  const weft_transfer *transfer = (weft_transfer *)pending;
  const bool sends = transfer->direction == WEFT_SEND;
  for (int i = transfer->done; i < transfer->count; i++) {
    int done = 0;
    MPI_Request_get_status(transfer->requests[i], &done, MPI_STATUS_IGNORE);
    const weft_message *message = &transfer->messages[i];
    if (!done)
      (void)fprintf(out, "rank %d: task %s waits for a %s message %s rank %d (%zu bytes, tag %d)\n",
                    transfer->context->rank, sends ? "send" : "receive", transfer->purpose, sends ? "to" : "from",
                    message->peer, message->count * transfer->item_bytes, message->tag);
  }
}

static void start(void *buffers[], void *arguments) {
  const message_arguments *use = arguments;
  weft_transfer *transfer = use->transfer;
  transfer->item_bytes = use->item_bytes;
  transfer->done = 0;
  for (int i = 0; i < transfer->count; i++) {
    trace_message(transfer, i, false);
    start_message(transfer, i, weft_data(buffers, 0));
  }
  weft_pending_hold(&transfer->pending);
}

/* On a GPU's worker too the data is in host memory: StarPU stages it, on streams of its own. */
#define ON_THE_HOST .starpu.specific_nodes = 1, .starpu.nodes = {STARPU_MAIN_RAM, STARPU_SPECIFIC_NODE_NONE}
extern weft_codelet weft_send_codelet, weft_receive_codelet;
WEFT_DEFINE_MESSAGE_CODELET(send, start, ON_THE_HOST);
WEFT_DEFINE_MESSAGE_CODELET(receive, start, ON_THE_HOST);

weft_status weft_transfer_create(weft_context *context, weft_pool *pool, const char *purpose, weft_direction direction,
                                 const weft_message *messages, int count, weft_transfer **transfer) {
  weft_transfer *made = NULL;
  WEFT_NEW(pool, made, 1);
  *made = (weft_transfer){.pending = {.test = test, .describe = describe},
                          .context = context,
                          .purpose = purpose,
                          .direction = direction,
                          .count = count};
  WEFT_NEW(pool, made->messages, count);
  WEFT_NEW(pool, made->requests, count);
  for (int i = 0; i < count; i++) made->messages[i] = messages[i];
  *transfer = made;
  return WEFT_OK;
}

weft_status weft_transfer_submit(weft_transfer *transfer, weft_transfer_use use) {
  if (transfer->count == 0) return WEFT_OK;
  const bool sends = transfer->direction == WEFT_SEND;
  const message_arguments arguments = {transfer, use.item_bytes};
  const struct starpu_data_descr buffers[] = {{use.data, sends       ? STARPU_R
                                                         : use.order ? STARPU_RW
                                                                     : STARPU_W},
                                              {use.order, STARPU_RW}};
  return weft_submit(transfer->context, &(weft_task){.codelet = sends ? &weft_send_codelet : &weft_receive_codelet,
                                                     .worker = use.worker,
                                                     .priority = WEFT_PRIORITY_MESSAGE,
                                                     .arguments = &arguments,
                                                     .arguments_size = sizeof arguments,
                                                     .buffers = buffers,
                                                     .buffer_count = use.order ? 2 : 1});
}
