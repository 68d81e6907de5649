/* weft bench: picks a benchmark, and times its work. */
#include "apps/bench/bench.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

extern const benchmark flame_benchmark, step_benchmark, survey_benchmark;
extern const benchmark laplace_benchmark, poisson_benchmark;
extern const benchmark vector_benchmark, react_benchmark, read_benchmark;
extern const benchmark spmv_benchmark, filter_benchmark;
extern const benchmark graph_benchmark, halo_benchmark, collectives_benchmark, overlap_benchmark;

static const benchmark *const benchmarks[] = {
#ifdef WEFT_HAVE_P4EST
    &laplace_benchmark,
    &poisson_benchmark,
#endif
    &vector_benchmark,
    &graph_benchmark,
    &halo_benchmark,
    &collectives_benchmark,
    &overlap_benchmark,
    &spmv_benchmark,
    &filter_benchmark,
#ifdef WEFT_HAVE_YAML
    &react_benchmark,
#endif
#if defined(WEFT_HAVE_YAML) && defined(WEFT_HAVE_P4EST)
    &flame_benchmark,
    &step_benchmark,
#endif
#if defined(WEFT_HAVE_YAML) && defined(WEFT_HAVE_CSV) && defined(WEFT_HAVE_P4EST)
    &read_benchmark,
#if defined(WEFT_HAVE_PNG) && defined(WEFT_HAVE_HDF5)
    &survey_benchmark,
#endif
#endif
    NULL,
};

enum { BATCHES = 5 };

/* Two ranks' threads may share a core. One that spun in a blocking call of MPI would keep the other from reading its
 * clock for milliseconds, so they first meet in a call that yields. */
double bench_seconds_since(weft_context *context, double start) {
  double seconds = MPI_Wtime() - start;
  (void)weft_agree(context, WEFT_OK);
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, weft_comm(context));
  return seconds;
}

static weft_status time_batch(weft_context *context, weft_status (*work)(void *), void *data, long calls,
                              double *seconds) {
  WEFT_TRY(weft_wait(context));
  const double start = MPI_Wtime();
  for (long call = 0; call < calls; call++) WEFT_TRY(work(data));
  WEFT_TRY(weft_wait(context));
  *seconds = bench_seconds_since(context, start) / (double)calls;
  return WEFT_OK;
}

static int compare_numbers(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double bench_median(double *numbers, int count) {
  qsort(numbers, (size_t)count, sizeof *numbers, compare_numbers);
  return numbers[count / 2];
}

long bench_calls_for(double batch_seconds, double call_seconds) {
  return lround(ceil(batch_seconds / fmax(call_seconds, 1e-9)));
}

bool bench_batch_counts(double batch_seconds, long calls, double call_seconds) {
  return (double)calls * fmax(call_seconds, 1e-9) > batch_seconds / 2;
}

weft_status bench_time(weft_context *context, weft_status (*work)(void *data), void *data, double budget,
                       double *seconds) {
  double times[BATCHES];
  WEFT_TRY(time_batch(context, work, data, 1, seconds));
  for (int batch = 0; batch < BATCHES;) {
    const long calls = bench_calls_for(budget / BATCHES, *seconds);
    WEFT_TRY(time_batch(context, work, data, calls, seconds));
    if (bench_batch_counts(budget / BATCHES, calls, *seconds)) times[batch++] = *seconds;
  }
  *seconds = bench_median(times, BATCHES);
  return WEFT_OK;
}

static weft_status replay(void *graph) { return weft_graph_replay(graph); }

weft_status bench_time_replayed(weft_context *context, weft_status (*work)(void *data), void *data, double budget,
                                double *seconds) {
  weft_graph *graph = NULL;
  WEFT_TRY(weft_graph_begin(context));
  weft_status status = work(data);
  WEFT_TRY(weft_graph_end(context, &graph));
  if (status == WEFT_OK) status = bench_time(context, replay, graph, budget, seconds);
  weft_graph_destroy(graph);
  return status;
}

bool bench_on_gpu(const weft_context *context) {
  weft_placement placement;
  weft_get_placement(context, &placement);
  return placement.gpu_workers > 0;
}

static weft_status bench(const command_line *line) {
  for (const benchmark *const *each = benchmarks; *each && line->operand_count > 0; each++)
    if (strcmp((*each)->name, line->operands[0]) == 0) return (*each)->run(line, option_text(line, "quick") != NULL);
  weft_error_set("name one of the benchmarks:");
  for (const benchmark *const *each = benchmarks; *each; each++)
    weft_error_set("%s\n  %-12s %s", weft_error_message(), (*each)->name, (*each)->summary);
  return WEFT_ERROR_ARGUMENT;
}

const command bench_command = {.name = "bench",
                               .usage = "NAME [ARGUMENT...]",
                               .summary = "Times one of Weft's operations. Without a name, it lists them.",
                               .most_operands = 64,
                               .options = (const command_option[]){{"quick", NULL, "fewer and smaller cases"}, {0}},
                               .run = bench};
