/* The stencil's operator in hand-written MPI. */
#ifndef WEFT_BENCH_PLAIN_SLAB_H
#define WEFT_BENCH_PLAIN_SLAB_H

#include "apps/bench/peers/peer.h"
#include "apps/bench/stencil.h"

#include <stdbool.h>

typedef struct {
  slab shape;
  size_t size;
  double *x, *y, *ghosts; /* x holds the input */
} plain_slab;

static plain_slab plain_slab_create(const json_t *work) {
  plain_slab p = {.shape = {peer_integer(work, "slab", 0), peer_integer(work, "slab", 1), peer_integer(work, "slab", 2),
                            peer_rank() > 0, peer_rank() + 1 < peer_rank_count(), 0, 0}};
  p.size = plane_size(&p.shape) * (size_t)p.shape.planes;
  p.x = peer_doubles(p.size);
  p.y = peer_doubles(p.size);
  p.ghosts = peer_doubles(2 * plane_size(&p.shape));
  for (size_t i = 0; i < p.size; i++) p.x[i] = stencil_input((long)(p.size * (size_t)peer_rank() + i));
  return p;
}

static void plain_slab_destroy(plain_slab *p) {
  free(p->x);
  free(p->y);
  free(p->ghosts);
}

static void plain_planes(const plain_slab *p, int first, int end, const double *x, double *y) {
  slab s = p->shape;
  s.first = first;
  s.end = end;
  stencil_apply(&s, x, p->ghosts, y);
}

/* Unless `blocking`, the interior is computed between starting the messages and waiting for them. */
static void plain_apply(const plain_slab *p, bool blocking, const double *x, double *y) {
  const slab *s = &p->shape;
  const int plane = (int)plane_size(s);
  const int below = s->has_below ? peer_rank() - 1 : MPI_PROC_NULL,
            above = s->has_above ? peer_rank() + 1 : MPI_PROC_NULL;
  MPI_Request requests[4];
  MPI_Irecv(p->ghosts, plane, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Irecv(p->ghosts + s->has_below * plane, plane, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, &requests[1]);
  MPI_Isend(x, plane, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &requests[2]);
  MPI_Isend(x + p->size - plane, plane, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, &requests[3]);
  if (blocking) MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
  plain_planes(p, s->has_below, s->planes - s->has_above, x, y);
  if (!blocking) MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
  plain_planes(p, 0, s->has_below, x, y);
  plain_planes(p, s->planes - s->has_above, s->planes, x, y);
}

static double plain_check(const plain_slab *p) {
  double sum = 0;
  for (size_t i = 0; i < p->size; i++) sum += p->y[i] * p->y[i];
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return sum;
}

#endif
