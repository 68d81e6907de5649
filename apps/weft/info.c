/* weft info: the build, and where each rank runs. */
#include "apps/weft/command.h"

#include <stdlib.h>
#include <string.h>

static json_t *describe_rank(int rank, const weft_placement *place) {
  return json_pack("{si ss ss ss? si si si ss ss sb sb}", "rank", rank, "host", place->host, "cpus", place->cpus,
                   "gpus", *place->gpus ? place->gpus : NULL, "cpu_workers", place->cpu_workers, "gpu_workers",
                   place->gpu_workers, "parts", place->parts, "scheduler", place->scheduler, "instruction_set",
                   place->instruction_set, "shares_cores", place->shares_cores, "cuda_aware_mpi",
                   place->cuda_aware_mpi);
}

static json_t *describe_build(json_t *ranks) {
  const weft_build *build = weft_get_build();
  char mpi[MPI_MAX_LIBRARY_VERSION_STRING];
  int length = 0;
  MPI_Get_library_version(mpi, &length);
  return json_pack("{ss ss ss sb ss? ss% so}", "version", build->version, "compiler", build->compiler, "starpu",
                   build->starpu, "fxt", build->fxt, "cuda", build->cuda, "mpi", mpi, strcspn(mpi, ",\n"), "ranks",
                   ranks);
}

static weft_status info(const command_line *line) {
  weft_context *context = line->context;
  const int count = weft_rank(context) == 0 ? weft_rank_count(context) : 0;
  weft_placement own, *all = calloc((size_t)count + 1, sizeof *all);
  weft_status status = weft_agree(context, all ? WEFT_OK : WEFT_FAIL(WEFT_ERROR_MEMORY, "out of memory"));
  if (status == WEFT_OK && all) {
    weft_get_placement(context, &own);
    MPI_Gather(&own, sizeof own, MPI_BYTE, all, sizeof own, MPI_BYTE, 0, weft_comm(context));
    json_t *ranks = json_array();
    for (int rank = 0; rank < count; rank++) json_array_append_new(ranks, describe_rank(rank, &all[rank]));
    status = print_result(line, describe_build(ranks));
  }
  free(all);
  return status;
}

const command info_command = {
    .name = "info", .usage = "", .summary = "Shows how Weft was built and where each rank runs.", .run = info};
