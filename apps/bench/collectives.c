/* The benchmark of collectives on doubles. The size is that of a rank's values, or for all-to-all of one share. */
#include "apps/bench/bench.h"
#include "apps/bench/ring.h"

#include <stdio.h>
#include <stdlib.h>

typedef enum { ALL_TO_ALL, ALLREDUCE, ALLGATHER, BROADCAST, SCAN, KINDS } kind;
static const char *const names[KINDS] = {"all-to-all", "allreduce", "allgather", "broadcast", "scan"};

typedef struct {
  kind kind;
  int count;
  bool own; /* the application's memory, not Weft's */
  void *memory[2];
  weft_region *regions[2], *result;
  weft_collective *collective;
} work;

static weft_status create(weft_context *context, work *w) {
  MPI_Comm comm = weft_comm(context);
  weft_region *in = w->regions[0], *out = w->result = w->regions[w->kind != BROADCAST];
  if (w->kind == ALL_TO_ALL)
    return weft_alltoall_create(context, comm, &(weft_shares){.region = in, .type = MPI_DOUBLE, .count = w->count},
                                &(weft_shares){.region = out, .type = MPI_DOUBLE, .count = w->count},
                                WEFT_ALLTOALL_AUTO, &w->collective);
  if (w->kind == ALLREDUCE)
    return weft_allreduce_create(context, comm, in, out, w->count, WEFT_DOUBLE, WEFT_SUM, &w->collective);
  if (w->kind == SCAN) return weft_scan_create(context, comm, in, out, w->count, WEFT_DOUBLE, false, &w->collective);
  if (w->kind == BROADCAST)
    return weft_broadcast_create(context, comm, in, (size_t)w->count * sizeof(double), weft_rank_count(context) - 1,
                                 &w->collective);
  WEFT_TRY(weft_allgather_create(context, comm, in, w->count, WEFT_DOUBLE, false, &w->collective));
  return weft_allgather_result(w->collective, &w->result, NULL);
}

static weft_status run_once(void *collective) { return weft_collective_run(collective); }

static weft_status time_case(const command_line *line, double budget, work *w) {
  weft_context *context = line->context;
  const long count = (long)w->count * (w->kind == ALL_TO_ALL ? weft_rank_count(context) : 1);
  for (int i = 0; i < 2; i++) {
    if (w->own) w->memory[i] = calloc((size_t)count, sizeof(double));
    WEFT_TRY(weft_agree(context, weft_region_create(context,
                                                    &(weft_region_options){(size_t)count * sizeof(double), w->memory[i],
                                                                           WEFT_DEVICE_CPU, 1},
                                                    &w->regions[i])));
  }
  void *values = NULL;
  WEFT_TRY(weft_region_acquire(w->regions[0], WEFT_WRITE, &values));
  for (long i = 0; i < count; i++) ((double *)values)[i] = ring_value(weft_rank(context), i);
  weft_region_release(w->regions[0]);
  WEFT_TRY(create(context, w));
  double seconds = 0, check = 0;
  WEFT_TRY(bench_time(context, run_once, w->collective, budget, &seconds));
  WEFT_TRY(weft_region_acquire(w->result, WEFT_READ, &values));
  for (long i = 0; i < count * (w->kind == ALLGATHER ? weft_rank_count(context) : 1); i++)
    check += ((double *)values)[i] * (double)(1 + i % 7);
  weft_region_release(w->result);
  MPI_Allreduce(MPI_IN_PLACE, &check, 1, MPI_DOUBLE, MPI_SUM, weft_comm(context));
  char name[80];
  snprintf(name, sizeof name, "%s, %zu bytes%s", names[w->kind], (size_t)w->count * sizeof(double),
           w->own ? ", own memory" : "");
  return print_result(line, json_pack("{ss ss sf sf ss si}", "case", name, "unit", "us", "value", 1e6 * seconds,
                                      "check", check, "collective", names[w->kind], "count", w->count));
}

static weft_status run(const command_line *line, bool quick) {
  for (int k = 0; k < 2 * KINDS; k++) {
    for (int count = 1; count <= 1 << 18; count *= quick ? 64 : 8) {
      work w = {.kind = (kind)(k / 2), .count = count, .own = k % 2};
      const weft_status status = time_case(line, quick ? 0.1 : 0.5, &w);
      weft_collective_destroy(w.collective);
      for (int i = 0; i < 2; i++) {
        weft_region_destroy(w.regions[i]);
        free(w.memory[i]);
      }
      WEFT_TRY(status);
    }
  }
  return WEFT_OK;
}

const benchmark collectives_benchmark = {"collectives", "all-to-all, allreduce, allgather, broadcast and scan", run};
