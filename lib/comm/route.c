/* Sends records to ranks that do not expect them. Counts go first, as synchronous sends that a non-blocking barrier
 * closes (the NBX protocol of Hoefler, Siebert and Lumsdaine), so that memory can be agreed on before records move. */
#include "lib/comm/route.h"

#include "lib/comm/sort.h"
#include "lib/runtime/context.h"
#include "lib/runtime/ranks.h"

#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT_TAG, RECORD_TAG };

/* The records for one rank, or from one. */
typedef struct {
  int rank;
  int count;
  MPI_Request request;
} bundle;

typedef struct {
  weft_pool pool;
  size_t size;
  char *outgoing; /* grouped by rank */
  bundle *sends, *receives;
  int send_count, receive_count;
  size_t send_room, receive_room;
} router;

static uint64_t rank_of(const void *record) {
  int rank = 0;
  memcpy(&rank, record, sizeof rank);
  return (uint64_t)rank;
}

static int compare_bundles(const void *a, const void *b) {
  return ((const bundle *)a)->rank - ((const bundle *)b)->rank;
}

/* Starts a bundle, unless the last one is that rank's. */
static weft_status note_receiver(router *r, int rank) {
  if (r->send_count > 0 && r->sends[r->send_count - 1].rank == rank) return WEFT_OK;
  WEFT_TRY(weft_grow(&r->sends, (size_t)r->send_count, &r->send_room, sizeof *r->sends));
  r->sends[r->send_count++] = (bundle){.rank = rank};
  return WEFT_OK;
}

static weft_status group(router *r, weft_records records) {
  WEFT_CHECK(records.count <= INT_MAX, WEFT_ERROR_MEMORY, "%zu records are too many for one rank", records.count);
  WEFT_TRY(weft_sort_records(&r->pool, r->size, rank_of, &records));
  r->outgoing = records.items;
  for (size_t i = 0; i < records.count; i++) {
    WEFT_TRY(note_receiver(r, (int)rank_of(r->outgoing + i * r->size)));
    r->sends[r->send_count - 1].count++;
  }
  return WEFT_OK;
}

static weft_status note_sender(router *r, int rank, int count) {
  WEFT_TRY(weft_grow(&r->receives, (size_t)r->receive_count, &r->receive_room, sizeof *r->receives));
  r->receives[r->receive_count++] = (bundle){.rank = rank, .count = count};
  return WEFT_OK;
}

/* Goes through the protocol even if memory runs out. */
static weft_status exchange_counts(router *r, MPI_Comm comm) {
  for (bundle *b = r->sends; b < r->sends + r->send_count; b++)
    MPI_Issend(&b->count, 1, MPI_INT, b->rank, COUNT_TAG, comm, &b->request);
  weft_status status = WEFT_OK;
  MPI_Request barrier = MPI_REQUEST_NULL;
  int delivered = 0;
  for (int over = 0; !over;) {
    int arrived = 0;
    MPI_Status envelope;
    MPI_Iprobe(MPI_ANY_SOURCE, COUNT_TAG, comm, &arrived, &envelope);
    if (arrived) {
      int count = 0;
      MPI_Recv(&count, 1, MPI_INT, envelope.MPI_SOURCE, COUNT_TAG, comm, MPI_STATUS_IGNORE);
      if (status == WEFT_OK) status = note_sender(r, envelope.MPI_SOURCE, count);
    } else if (delivered < r->send_count) {
      int done = 0;
      MPI_Test(&r->sends[delivered].request, &done, MPI_STATUS_IGNORE);
      delivered += done;
    } else if (barrier == MPI_REQUEST_NULL) {
      MPI_Ibarrier(comm, &barrier);
    } else {
      MPI_Test(&barrier, &over, MPI_STATUS_IGNORE);
    }
    if (!arrived) sched_yield();
  }
  return status;
}

static weft_status make_room(router *r, weft_pool *pool, weft_records *records) {
  if (r->receive_count > 0) qsort(r->receives, (size_t)r->receive_count, sizeof *r->receives, compare_bundles);
  records->count = 0;
  for (int i = 0; i < r->receive_count; i++) records->count += (size_t)r->receives[i].count;
  records->items = weft_pool_allocate(pool, records->count, r->size);
  return records->items ? WEFT_OK : WEFT_ERROR_MEMORY;
}

static void exchange_records(router *r, MPI_Comm comm, char *incoming) {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_contiguous((int)r->size, MPI_BYTE, &type);
  MPI_Type_commit(&type);
  char *next = incoming;
  for (bundle *b = r->receives; b < r->receives + r->receive_count; next += (size_t)b++->count * r->size)
    MPI_Irecv(next, b->count, type, b->rank, RECORD_TAG, comm, &b->request);
  next = r->outgoing;
  for (bundle *b = r->sends; b < r->sends + r->send_count; next += (size_t)b++->count * r->size)
    MPI_Isend(next, b->count, type, b->rank, RECORD_TAG, comm, &b->request);
  for (int i = 0; i < r->send_count; i++) weft_ranks_wait(&r->sends[i].request);
  next = incoming;
  for (bundle *b = r->receives; b < r->receives + r->receive_count; b++) {
    weft_ranks_wait(&b->request);
    for (int i = 0; i < b->count; i++, next += r->size) memcpy(next, &b->rank, sizeof(int));
  }
  MPI_Type_free(&type);
}

static weft_status route(weft_context *context, weft_status status, router *r, weft_pool *pool, weft_records *records) {
  WEFT_TRY_ALL(context, status == WEFT_OK ? group(r, *records) : status);
  status = exchange_counts(r, context->comm);
  WEFT_TRY_ALL(context, status == WEFT_OK ? make_room(r, pool, records) : status);
  exchange_records(r, context->comm, records->items);
  return WEFT_OK;
}

weft_status weft_route(weft_context *context, weft_status status, weft_pool *pool, size_t record_size,
                       weft_records *records) {
  router r = {.size = record_size};
  status = route(context, status, &r, pool, records);
  free(r.receives);
  free(r.sends);
  weft_pool_free(&r.pool);
  return status;
}
