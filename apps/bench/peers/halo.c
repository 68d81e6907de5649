/* The work of `weft bench halo` in PETSc's star forests, and in hand-written MPI. */
#include "apps/bench/peers/peer.h"
#include "apps/bench/ring.h"

#include <petscsf.h>

typedef struct {
  ring ring;
  double *owned, *ghosts, *packed;
  PetscSF forest;
  MPI_Datatype entry;
} exchange;

static void rewrite(const exchange *e) {
  double *owned = e->owned;
  for (long i = 0, count = e->ring.rewrites ? (long)ring_owned(&e->ring) * e->ring.block : 0; i < count; i++)
    owned[i] = 2 * owned[i] - owned[i];
}

static void update_by_forest(void *data) {
  const exchange *e = data;
  rewrite(e);
  PetscCallAbort(MPI_COMM_WORLD, PetscSFBcastBegin(e->forest, e->entry, e->owned, e->ghosts, MPI_REPLACE));
  PetscCallAbort(MPI_COMM_WORLD, PetscSFBcastEnd(e->forest, e->entry, e->owned, e->ghosts, MPI_REPLACE));
}

static void update_by_hand(void *data) {
  const exchange *e = data;
  const ring r = e->ring;
  rewrite(e);
  const int values = r.count * r.block, rank = peer_rank(), count = peer_rank_count();
  MPI_Request requests[4];
  for (int half = 0; half < 2; half++)
    MPI_Irecv(e->ghosts + half * values, values, MPI_DOUBLE, ring_owner(&r, rank, count, half * r.count), half,
              MPI_COMM_WORLD, &requests[half]);
  for (int g = 0; r.gap > 1 && r.block == 1 && g < 2 * r.count; g++) e->packed[g] = e->owned[ring_index(&r, g)];
  for (int g = 0; r.gap > 1 && r.block > 1 && g < 2 * r.count; g++)
    for (int c = 0; c < r.block; c++) e->packed[g * r.block + c] = e->owned[ring_index(&r, g) * r.block + c];
  for (int half = 0; half < 2; half++)
    MPI_Isend((r.gap > 1 ? e->packed : e->owned) + half * values, values, MPI_DOUBLE,
              ring_owner(&r, rank, count, !half * r.count), half, MPI_COMM_WORLD, &requests[2 + half]);
  MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
}

static PetscErrorCode time_case(const json_t *work, double budget) {
  const ring r = {peer_integer(work, "ring", 0), peer_integer(work, "ring", 1), peer_integer(work, "ring", 2),
                  peer_integer(work, "ring", 3)};
  PetscSFNode *owners = NULL;
  PetscCall(PetscMalloc1(2 * r.count, &owners));
  for (int g = 0; g < 2 * r.count; g++)
    owners[g] = (PetscSFNode){ring_owner(&r, peer_rank(), peer_rank_count(), g), ring_index(&r, g)};
  exchange e = {.ring = r, .entry = MPI_DOUBLE};
  PetscCall(PetscSFCreate(MPI_COMM_WORLD, &e.forest));
  PetscCall(PetscSFSetGraph(e.forest, ring_owned(&r), 2 * r.count, NULL, PETSC_OWN_POINTER, owners, PETSC_OWN_POINTER));
  if (r.block > 1 && MPI_Type_contiguous(r.block, MPI_DOUBLE, &e.entry) == MPI_SUCCESS) MPI_Type_commit(&e.entry);
  const size_t values = 2 * (size_t)r.count * (size_t)r.block;
  e.owned = peer_doubles(values * (size_t)r.gap);
  e.ghosts = peer_doubles(values);
  e.packed = peer_doubles(values);
  for (size_t i = 0; i < values * (size_t)r.gap; i++) e.owned[i] = ring_value(peer_rank(), (long)i);
  for (int by_hand = 0; by_hand < 2; by_hand++) {
    memset(e.ghosts, 0, values * sizeof *e.ghosts);
    const double seconds = peer_time(by_hand ? update_by_hand : update_by_forest, NULL, &e, budget);
    peer_print(work, by_hand ? "MPI" : "PetscSF", 1e6 * seconds, json_real(ring_check(&r, e.ghosts)));
  }
  free(e.owned);
  free(e.ghosts);
  free(e.packed);
  if (r.block > 1) MPI_Type_free(&e.entry);
  return PetscSFDestroy(&e.forest);
}

int main(int argc, char **argv) {
  (void)argv;
  PetscCall(PetscInitializeNoArguments());
  for (json_t *work; (work = peer_next_case()); json_decref(work)) PetscCall(time_case(work, argc > 1 ? 0.3 : 1.5));
  return PetscFinalize();
}
