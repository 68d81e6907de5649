/* What weft.f90 calls in place of the functions that take MPI's handles or a list of parts. */
#ifndef WEFT_FORTRAN_BRIDGE_H
#define WEFT_FORTRAN_BRIDGE_H

#include <weft/collective.h>
#include <weft/layout.h>

WEFT_BEGIN_API

/* weft_shares, with Fortran's datatype. */
typedef struct {
  weft_region *region;
  MPI_Fint type;
  weft_global count;
  const weft_global *counts, *displacements;
} weft_fortran_shares;

weft_status weft_fortran_init(MPI_Fint comm, const weft_options *options, weft_context **context);

weft_status weft_fortran_layout_create(weft_context *context, weft_global first, weft_local owned_count,
                                       const weft_global *ids, weft_local ghost_count, const weft_global *ghosts,
                                       weft_layout **layout);
weft_status weft_fortran_layout_create_located(weft_context *context, weft_local owned_count, weft_local ghost_count,
                                               const weft_location *ghosts, weft_layout **layout);

weft_status weft_fortran_alltoall_create(weft_context *context, MPI_Fint comm, const weft_fortran_shares *send,
                                         const weft_fortran_shares *receive, weft_alltoall_algorithm algorithm,
                                         weft_collective **collective);
weft_status weft_fortran_allgather_create(weft_context *context, MPI_Fint comm, weft_region *send, weft_global count,
                                          weft_type type, bool by_rank, weft_collective **collective);
weft_status weft_fortran_allreduce_create(weft_context *context, MPI_Fint comm, weft_region *send, weft_region *receive,
                                          weft_global count, weft_type type, weft_reduction reduction,
                                          weft_collective **collective);
weft_status weft_fortran_scan_create(weft_context *context, MPI_Fint comm, weft_region *send, weft_region *receive,
                                     weft_global count, weft_type type, bool exclusive, weft_collective **collective);
weft_status weft_fortran_broadcast_create(weft_context *context, MPI_Fint comm, weft_region *region, size_t bytes,
                                          int root, weft_collective **collective);

WEFT_END_API
#endif
