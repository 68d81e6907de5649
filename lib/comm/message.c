/* Sending and receiving as tasks. */
#include "lib/comm/message.h"

#include "lib/runtime/context.h"
#include "lib/runtime/pending.h"
#include "lib/runtime/submit.h"

#include <limits.h>
#include <string.h>

typedef enum { WAITING, STARTED, DONE } progress; /* only a linked send tells the first two apart */

struct weft_transfer {
  weft_pending pending; /* first, so that it converts back */
  weft_context *context;
  const char *purpose;
  weft_direction direction;
  int count;
  weft_message *messages;
  MPI_Request *requests;
  size_t item_bytes; /* of the running task */
  char *data;
  progress *states;
  size_t *moved; /* bytes of each queued message */
  int left;
  unsigned tests;
};

typedef struct {
  weft_transfer *transfer;
  size_t item_bytes;
  void *memory; /* NULL: the first buffer */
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

static weft_signal *signal_of(const weft_message *message) { return message->link ? message->link->signal : NULL; }

static weft_queue *queue_of(const weft_message *message) { return message->link ? message->link->queue : NULL; }
static bool uses_mpi(const weft_message *message) { return !signal_of(message) && !queue_of(message); }

static bool is_out(weft_signal *signal) {
  return __atomic_load_n(&signal->posted, __ATOMIC_ACQUIRE) != __atomic_load_n(&signal->read, __ATOMIC_ACQUIRE);
}

/* Posts the message as soon as the last one has been read. */
static progress send_linked(const weft_transfer *transfer, const weft_message *message, progress state) {
  weft_signal *signal = signal_of(message);
  if (is_out(signal)) return state;
  if (state == STARTED) return DONE;
  signal->offset = message->offset * transfer->item_bytes;
  signal->bytes = message->count * transfer->item_bytes;
  __atomic_store_n(&signal->posted, signal->posted + 1, __ATOMIC_RELEASE);
  return STARTED;
}

static progress receive_linked(weft_transfer *transfer, int index) {
  const weft_message *message = &transfer->messages[index];
  weft_signal *signal = signal_of(message);
  if (!is_out(signal)) return STARTED;
  const size_t bytes = message->count * transfer->item_bytes;
  if (signal->bytes != bytes) complain(transfer, index, MPI_SUCCESS, WEFT_ERROR_ARGUMENT);
  if (message->link->lends) return DONE;
  if (signal->bytes == bytes)
    weft_shared_copy(transfer->data + message->offset * transfer->item_bytes,
                     message->link->first.data + signal->offset, bytes, bytes * (size_t)transfer->count);
  __atomic_store_n(&signal->read, signal->read + 1, __ATOMIC_RELEASE);
  return DONE;
}

static progress move_queued(weft_transfer *transfer, int index) {
  const weft_message *message = &transfer->messages[index];
  const size_t bytes = message->count * transfer->item_bytes;
  char *start = transfer->data + message->offset * transfer->item_bytes;
  size_t *moved = &transfer->moved[index];
  *moved = transfer->direction == WEFT_SEND ? weft_queue_put(queue_of(message), start, bytes, *moved)
                                            : weft_queue_take(queue_of(message), start, bytes, *moved);
  return *moved == bytes ? DONE : STARTED;
}

static void start_message(weft_transfer *transfer, int index) {
  const weft_message *message = &transfer->messages[index];
  const size_t bytes = message->count * transfer->item_bytes;
  MPI_Datatype type = bytes > INT_MAX ? long_type(bytes) : MPI_BYTE;
  const int count = bytes > INT_MAX ? 1 : (int)bytes;
  char *start = transfer->data + message->offset * transfer->item_bytes;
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

/* Testing one request advances them all. MPI may also still hold a short message whose request is done, and for which
 * a linked peer indirectly waits. */
static bool test(weft_pending *pending) {
  weft_transfer *transfer = (weft_transfer *)pending;
  bool mpi_waits = false;
  for (int i = 0; i < transfer->count; i++) {
    const weft_message *message = &transfer->messages[i];
    progress *state = &transfer->states[i];
    if (*state == DONE) continue;
    if (queue_of(message))
      *state = move_queued(transfer, i);
    else if (signal_of(message))
      *state = transfer->direction == WEFT_SEND ? send_linked(transfer, message, *state) : receive_linked(transfer, i);
    else if (!mpi_waits && test_message(transfer, i))
      *state = DONE;
    else
      mpi_waits = true;
    if (*state != DONE) continue;
    transfer->left--;
    trace_message(transfer, i, true);
  }
  int ignored = 0;
  if (transfer->left > 0 && !mpi_waits && ++transfer->tests % 256 == 0)
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, transfer->context->message_comm, &ignored, MPI_STATUS_IGNORE);
  return transfer->left == 0;
}

static void describe(weft_pending *pending, FILE *out) {
  const weft_transfer *transfer = (weft_transfer *)pending;
  const bool sends = transfer->direction == WEFT_SEND;
  for (int i = 0; i < transfer->count; i++) {
    const weft_message *message = &transfer->messages[i];
    int done = transfer->states[i] == DONE;
    if (!done && uses_mpi(message)) MPI_Request_get_status(transfer->requests[i], &done, MPI_STATUS_IGNORE);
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
  transfer->data = use->memory ? use->memory : weft_data(buffers, 0);
  transfer->left = transfer->count;
  for (int i = 0; i < transfer->count; i++) {
    transfer->states[i] = WAITING;
    transfer->moved[i] = 0;
    trace_message(transfer, i, false);
    if (uses_mpi(&transfer->messages[i])) start_message(transfer, i);
  }
  weft_pending_hold(&transfer->pending);
}

/* A GPU's worker starts these with the data in host memory: StarPU stages it, on streams of its own. */
#define STAGED .starpu.specific_nodes = 1, .starpu.nodes = {STARPU_MAIN_RAM, STARPU_MAIN_RAM}
extern weft_codelet weft_send_codelet, weft_receive_codelet, weft_send_staged_codelet, weft_receive_staged_codelet;
WEFT_DEFINE_MESSAGE_CODELET(send, start, .starpu.specific_nodes = 0);
WEFT_DEFINE_MESSAGE_CODELET(receive, start, .starpu.specific_nodes = 0);
WEFT_DEFINE_MESSAGE_CODELET(send_staged, start, STAGED);
WEFT_DEFINE_MESSAGE_CODELET(receive_staged, start, STAGED);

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
  WEFT_NEW(pool, made->states, count);
  WEFT_NEW(pool, made->moved, count);
  for (int i = 0; i < count; i++) made->messages[i] = messages[i];
  *transfer = made;
  return WEFT_OK;
}

static weft_status submit(message_arguments arguments, int worker, bool staged, const struct starpu_data_descr *buffers,
                          int buffer_count) {
  weft_codelet *const codelets[2][2] = {{&weft_send_codelet, &weft_receive_codelet},
                                        {&weft_send_staged_codelet, &weft_receive_staged_codelet}};
  const weft_transfer *transfer = arguments.transfer;
  if (transfer->count == 0) return WEFT_OK;
  return weft_submit(transfer->context, &(weft_task){.codelet = codelets[staged][transfer->direction],
                                                     .worker = worker,
                                                     .priority = WEFT_PRIORITY_MESSAGE,
                                                     .arguments = &arguments,
                                                     .arguments_size = sizeof arguments,
                                                     .buffers = buffers,
                                                     .buffer_count = buffer_count});
}

weft_status weft_transfer_submit(weft_transfer *transfer, weft_transfer_use use) {
  const enum starpu_data_access_mode receiving = use.order ? STARPU_RW : STARPU_W;
  const struct starpu_data_descr buffers[] = {{use.data, transfer->direction == WEFT_SEND ? STARPU_R : receiving},
                                              {use.order, STARPU_RW}};
  const bool staged = starpu_data_get_home_node(use.data) != (int)starpu_worker_get_memory_node((unsigned)use.worker);
  return submit((message_arguments){transfer, use.item_bytes, NULL}, use.worker, staged, buffers, use.order ? 2 : 1);
}

weft_status weft_transfer_submit_at(weft_transfer *transfer, int worker, void *memory, size_t item_bytes,
                                    const struct starpu_data_descr *buffers, int buffer_count) {
  return submit((message_arguments){transfer, item_bytes, memory}, worker, false, buffers, buffer_count);
}
