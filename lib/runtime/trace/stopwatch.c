/* Times the steps on a GPU's stream. */
#include "lib/runtime/trace/stopwatch.h"

#include "lib/runtime/trace/stamp.h"

#include <stdlib.h>

enum {
  FETCH_AFTER = 1000000000, /* ns. A stamp takes 1 us, so half the log stays free. Sooner would skew the clocks more. */
  TRIALS = 4,
  DRIFT_PARTS = 1000,       /* the clocks' rates differ by less than one in these */
  REPLAY_PHASE = UINT16_MAX /* as a stamp's name: later steps without a phase have this stamp's */
};

struct weft_stopwatch {
  weft_lane *lane;
  weft_stamp_log *log;        /* on the device */
  uint16_t stamped_phase;     /* the last REPLAY_PHASE that was launched, */
  uint16_t replay_phase;      /* and the last that was fetched */
  weft_trace_moment compared; /* the GPU's clock and the host's, at the last fetch */
  bool light;                 /* of the task that is being launched */
#ifdef WEFT_HAVE_CUDA
  cudaStream_t aside;
  cudaEvent_t link;
#endif
  weft_stamp_log fetched;
};

weft_status weft_stopwatch_create(weft_lane *lane, weft_stopwatch **stopwatch) {
  *stopwatch = calloc(1, sizeof **stopwatch);
  WEFT_CHECK(*stopwatch, WEFT_ERROR_MEMORY, "out of memory for a trace");
  (*stopwatch)->lane = lane;
  return WEFT_OK;
}

void weft_stopwatch_destroy(weft_stopwatch *stopwatch) { free(stopwatch); }

#ifdef WEFT_HAVE_CUDA

static bool check(weft_stopwatch *stopwatch, cudaError_t error) {
  if (error != cudaSuccess) weft_journal_fail(stopwatch->lane->journal, cudaGetErrorString(error));
  return error == cudaSuccess;
}

void weft_stopwatch_wait(void) { cudaStreamSynchronize(starpu_cuda_get_local_stream()); }

/* Copies the log to the host and empties it. Returns the number of stamps. */
static int take_stamps(weft_stopwatch *stopwatch) {
  cudaStream_t stream = starpu_cuda_get_local_stream();
  weft_stamp_log *fetched = &stopwatch->fetched;
  cudaMemcpyAsync(fetched, stopwatch->log, sizeof fetched->count, cudaMemcpyDeviceToHost, stream);
  if (!check(stopwatch, cudaStreamSynchronize(stream))) return 0;
  if (fetched->count > WEFT_STAMP_CAPACITY) {
    weft_journal_fail(stopwatch->lane->journal, "one task on a GPU ran more steps than can be timed");
    fetched->count = 0;
  }
  cudaMemcpyAsync(fetched->stamps, stopwatch->log->stamps, fetched->count * sizeof(weft_stamp), cudaMemcpyDeviceToHost,
                  stream);
  cudaMemsetAsync(stopwatch->log, 0, sizeof fetched->count, stream);
  return check(stopwatch, cudaStreamSynchronize(stream)) ? (int)fetched->count : 0;
}

static void record_steps(weft_stopwatch *stopwatch, int count, weft_trace_moment now) {
  for (const weft_stamp *stamp = stopwatch->fetched.stamps, *end = stamp + count; stamp + 1 < end; stamp++) {
    if (stamp->name == REPLAY_PHASE) stopwatch->replay_phase = stamp->phase;
    if (stamp->name == REPLAY_PHASE || stamp->name == 0) continue;
    const int64_t begin = weft_trace_interpolate(stopwatch->compared, now, stamp[0].time);
    const int64_t finish = weft_trace_interpolate(stopwatch->compared, now, stamp[1].time);
    weft_lane_append(stopwatch->lane,
                     (weft_trace_record){.kind = WEFT_EVENT_TASK_BEGIN,
                                         .time = begin,
                                         .amount = finish - begin,
                                         .name = stamp->name,
                                         .phase = stamp->phase ? stamp->phase : stopwatch->replay_phase});
  }
}

/* The host sees a stamp late, by milliseconds if other processes share the GPU. Of two comparisons, the one that was
 * less late corrects the other, as far as the clocks cannot have drifted apart in between. */
static void correct(weft_trace_moment *moment, weft_trace_moment other) {
  const int64_t passed = moment->local - other.local, latest = other.common + passed + llabs(passed) / DRIFT_PARTS;
  if (moment->common > latest) moment->common = latest;
}

/* The log ends with stamps that compare the clocks: the host reads its own when it sees each one done, and the one
 * that it saw soonest counts. A step then never seems to begin before the host launched it. */
static void fetch(weft_stopwatch *stopwatch) {
  int64_t seen[TRIALS];
  for (int trial = 0; trial < TRIALS; trial++) {
    weft_stamp_launch(starpu_cuda_get_local_stream(), stopwatch->log, 0, 0);
    weft_stopwatch_wait();
    seen[trial] = weft_trace_now();
  }
  const int count = take_stamps(stopwatch);
  if (count < TRIALS) return;
  const weft_stamp *trials = stopwatch->fetched.stamps + count - TRIALS;
  int best = 0;
  for (int trial = 1; trial < TRIALS; trial++)
    if (seen[trial] - trials[trial].time < seen[best] - trials[best].time) best = trial;
  weft_trace_moment now = {trials[best].time, seen[best]};
  if (stopwatch->compared.common) correct(&now, stopwatch->compared);
  correct(&stopwatch->compared, now);
  record_steps(stopwatch, count, now);
  stopwatch->compared = now;
}

void weft_stopwatch_start(weft_stopwatch *stopwatch) {
  check(stopwatch, cudaStreamCreateWithFlags(&stopwatch->aside, cudaStreamNonBlocking));
  check(stopwatch, cudaEventCreateWithFlags(&stopwatch->link, cudaEventDisableTiming));
  if (!stopwatch->aside || !stopwatch->link) return;
  if (!check(stopwatch, cudaMalloc((void **)&stopwatch->log, sizeof *stopwatch->log))) return;
  cudaMemsetAsync(stopwatch->log, 0, sizeof *stopwatch->log, starpu_cuda_get_local_stream());
  fetch(stopwatch);
}

void weft_stopwatch_stop(weft_stopwatch *stopwatch) {
  if (stopwatch->aside) cudaStreamDestroy(stopwatch->aside);
  if (stopwatch->link) cudaEventDestroy(stopwatch->link);
  if (!stopwatch->log) return;
  fetch(stopwatch);
  cudaFree(stopwatch->log);
  stopwatch->log = NULL;
}

void weft_stopwatch_prepare(weft_stopwatch *stopwatch, uint16_t replay_phase, bool light) {
  if (!stopwatch->log) return;
  if (weft_trace_now() - stopwatch->compared.common > FETCH_AFTER) fetch(stopwatch);
  stopwatch->light = light;
  if (replay_phase != stopwatch->stamped_phase)
    weft_stamp_launch(starpu_cuda_get_local_stream(), stopwatch->log, REPLAY_PHASE, replay_phase);
  stopwatch->stamped_phase = replay_phase;
}

static void follow(const weft_stopwatch *stopwatch, cudaStream_t follower, cudaStream_t leader) {
  cudaEventRecord(stopwatch->link, leader);
  cudaStreamWaitEvent(follower, stopwatch->link, 0);
}

/* On an H100 a stamp between two kernels of a CUDA graph delays the second by 1.2 us, and one on a branch beside it by
 * 0.3. But a kernel that fills the GPU would hold up a stamp beside it, so only light steps get those. */
void weft_stopwatch_mark(weft_stopwatch *stopwatch, weft_trace_label label) {
  if (!stopwatch->log) return;
  cudaStream_t stream = starpu_cuda_get_local_stream();
  enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  if (stopwatch->light) cudaStreamIsCapturing(stream, &capture);
  const bool beside = capture == cudaStreamCaptureStatusActive;
  if (beside) follow(stopwatch, stopwatch->aside, stream);
  weft_stamp_launch(beside ? stopwatch->aside : stream, stopwatch->log, label.name, label.phase);
  if (beside && !label.name) follow(stopwatch, stream, stopwatch->aside);
}

#else /* no task of Weft's runs on a GPU */

void weft_stopwatch_start(weft_stopwatch *stopwatch) { (void)stopwatch; }
void weft_stopwatch_stop(weft_stopwatch *stopwatch) { (void)stopwatch; }
void weft_stopwatch_wait(void) {}
void weft_stopwatch_mark(weft_stopwatch *stopwatch, weft_trace_label label) { (void)stopwatch, (void)label; }

void weft_stopwatch_prepare(weft_stopwatch *stopwatch, uint16_t replay_phase, bool light) {
  (void)stopwatch, (void)replay_phase, (void)light;
}

#endif
