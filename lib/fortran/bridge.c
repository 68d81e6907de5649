/* Turns Fortran's MPI handles into C's, and a rank's entries into its one part. */
#include "lib/fortran/bridge.h"

#include "lib/runtime/engine.h"

weft_status weft_fortran_init(MPI_Fint comm, const weft_options *options, weft_context **context) {
  WEFT_TRY(weft_engine_start_mpi()); /* handles cannot be converted before */
  return weft_init(MPI_Comm_f2c(comm), options, context);
}

weft_status weft_fortran_layout_create(weft_context *context, weft_global first, weft_local owned_count,
                                       const weft_global *ids, weft_local ghost_count, const weft_global *ghosts,
                                       weft_layout **layout) {
  return weft_layout_create(context, 1, &(weft_layout_part){first, owned_count, ghost_count, ghosts, .ids = ids},
                            layout);
}

weft_status weft_fortran_layout_create_located(weft_context *context, weft_local owned_count, weft_local ghost_count,
                                               const weft_location *ghosts, weft_layout **layout) {
  return weft_layout_create_located(context, 1, &(weft_located_part){owned_count, ghost_count, ghosts}, layout);
}

static const weft_shares *convert_shares(const weft_fortran_shares *given, weft_shares *shares) {
  if (!given) return NULL;
  *shares = (weft_shares){given->region, MPI_Type_f2c(given->type), given->count, given->counts, given->displacements};
  return shares;
}

weft_status weft_fortran_alltoall_create(weft_context *context, MPI_Fint comm, const weft_fortran_shares *send,
                                         const weft_fortran_shares *receive, weft_alltoall_algorithm algorithm,
                                         weft_collective **collective) {
  weft_shares sides[2];
  return weft_alltoall_create(context, MPI_Comm_f2c(comm), convert_shares(send, &sides[0]),
                              convert_shares(receive, &sides[1]), algorithm, collective);
}

weft_status weft_fortran_allgather_create(weft_context *context, MPI_Fint comm, weft_region *send, weft_global count,
                                          weft_type type, bool by_rank, weft_collective **collective) {
  return weft_allgather_create(context, MPI_Comm_f2c(comm), send, count, type, by_rank, collective);
}

weft_status weft_fortran_allreduce_create(weft_context *context, MPI_Fint comm, weft_region *send, weft_region *receive,
                                          weft_global count, weft_type type, weft_reduction reduction,
                                          weft_collective **collective) {
  return weft_allreduce_create(context, MPI_Comm_f2c(comm), send, receive, count, type, reduction, collective);
}

weft_status weft_fortran_scan_create(weft_context *context, MPI_Fint comm, weft_region *send, weft_region *receive,
                                     weft_global count, weft_type type, bool exclusive, weft_collective **collective) {
  return weft_scan_create(context, MPI_Comm_f2c(comm), send, receive, count, type, exclusive, collective);
}

weft_status weft_fortran_broadcast_create(weft_context *context, MPI_Fint comm, weft_region *region, size_t bytes,
                                          int root, weft_collective **collective) {
  return weft_broadcast_create(context, MPI_Comm_f2c(comm), region, bytes, root, collective);
}
