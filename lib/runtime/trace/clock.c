/* Compares each rank's clock with rank 0's. */
#include "lib/runtime/ranks.h"
#include "lib/runtime/trace/state.h"

enum { ROUND_TRIPS = 16, TAG = 32767 };

static void send_time(MPI_Comm comm, int peer) {
  const int64_t now = weft_trace_now();
  MPI_Request request;
  MPI_Isend(&now, 1, MPI_INT64_T, peer, TAG, comm, &request);
  weft_ranks_wait(&request);
}

static int64_t receive_time(MPI_Comm comm, int peer) {
  int64_t time = 0;
  MPI_Request request;
  MPI_Irecv(&time, 1, MPI_INT64_T, peer, TAG, comm, &request);
  weft_ranks_wait(&request);
  return time;
}

/* Rank 0 reads its clock between the question and the answer, so each round trip bounds the difference from both
 * sides. Where the bounds allow it the clocks count as one, which on one host they are. */
static int64_t ask_difference(MPI_Comm comm) {
  int64_t least = INT64_MIN;
  int64_t most = INT64_MAX;
  for (int trip = 0; trip < ROUND_TRIPS; trip++) {
    const int64_t asked = weft_trace_now();
    send_time(comm, 0);
    const int64_t theirs = receive_time(comm, 0);
    const int64_t answered = weft_trace_now();
    if (theirs - answered > least) least = theirs - answered;
    if (theirs - asked < most) most = theirs - asked;
  }
  return least <= 0 && most >= 0 ? 0 : least + (most - least) / 2;
}

weft_trace_moment weft_trace_compare_clocks(const weft_context *context) {
  for (int peer = 1; context->rank == 0 && peer < context->rank_count; peer++) {
    for (int trip = 0; trip < ROUND_TRIPS; trip++) {
      receive_time(context->comm, peer);
      send_time(context->comm, peer);
    }
  }
  const int64_t difference = context->rank == 0 ? 0 : ask_difference(context->comm);
  const int64_t now = weft_trace_now();
  return (weft_trace_moment){now, now + difference};
}
