/* What a benchmark of `weft bench` is, and what it may call. bench.c has the table of benchmarks. */
#ifndef WEFT_BENCH_H
#define WEFT_BENCH_H

#include "apps/weft/command.h"

typedef struct {
  const char *name;
  const char *summary;
  /* Prints a result for each case, with print_result(). Its keys are `case`, `unit` (ending in "/s" where more is
   * better), `value`, and `check`: a number or a list of numbers that a peer doing the same work gets too. Any others
   * describe the work to the peer. The line's operands after the first are the benchmark's own. */
  weft_status (*run)(const command_line *line, bool quick);
} benchmark;

/* The seconds that a call of `work` takes, its tasks included, on the slowest rank. After a call to warm up, it times
 * five batches that last about `budget` seconds together, and gives their median. Collective. */
weft_status bench_time(weft_context *context, weft_status (*work)(void *data), void *data, double budget,
                       double *seconds);

/* The same for a replay of what one call of `work` submits. */
weft_status bench_time_replayed(weft_context *context, weft_status (*work)(void *data), void *data, double budget,
                                double *seconds);

/* From a time of MPI_Wtime(), on the slowest rank. Collective. */
double bench_seconds_since(weft_context *context, double start);

/* The calls that fill a batch, and whether a batch was long enough to count: those after a slow call are not. */
long bench_calls_for(double batch_seconds, double call_seconds);
bool bench_batch_counts(double batch_seconds, long calls, double call_seconds);

/* Sorts the numbers. */
double bench_median(double *numbers, int count);

bool bench_on_gpu(const weft_context *context);

#endif
