/* Counts the work of cells. */
#include "lib/fem/work.h"

#include "lib/fem/nodes.h"
#include "lib/runtime/ranks.h"

/* A plain cell's, and what a metric by point and each face and edge that hangs add to it, as measured in a flame. */
enum { PLAIN_WORK = 100, METRIC_WORK = 20, FACE_WORK = 6, EDGE_WORK = 1 };

/* Ranks may differ from their mean work by this part of it. */
static const double tolerated_imbalance = 0.02;

int weft_leaf_work(const weft_mesh *mesh, const weft_forest_nodes *nodes, weft_local leaf) {
  const weft_forest_hanging hanging = weft_nodes_hanging(mesh, nodes, leaf);
  return PLAIN_WORK + (mesh->leaves[leaf].kind > WEFT_AFFINE ? METRIC_WORK : 0) +
         FACE_WORK * __builtin_popcount((unsigned)hanging.faces) +
         EDGE_WORK * __builtin_popcount((unsigned)hanging.edges);
}

static weft_status share(weft_pool *pool, weft_mesh **mesh) {
  const weft_coarse_mesh *coarse = (*mesh)->coarse;
  int *work = weft_pool_allocate(pool, (size_t)(*mesh)->leaf_count, sizeof *work);
  WEFT_TRY_ALL(coarse->context, work ? weft_mesh_check_numbering(*mesh, 1) : WEFT_ERROR_MEMORY);
  weft_forest_nodes nodes;
  WEFT_TRY(weft_nodes_find(*mesh, 1, pool, &nodes));
  weft_global total = 0;
  for (weft_local leaf = 0; work && leaf < (*mesh)->leaf_count; leaf++)
    total += work[leaf] = weft_leaf_work(*mesh, &nodes, leaf);
  weft_nodes_destroy(*mesh, &nodes);
  weft_global most = total;
  weft_ranks_allreduce(coarse->comm, &total, 1, MPI_INT64_T, MPI_SUM);
  weft_ranks_allreduce(coarse->comm, &most, 1, MPI_INT64_T, MPI_MAX);
  if ((double)most * weft_rank_count(coarse->context) <= (1 + tolerated_imbalance) * (double)total) return WEFT_OK;
  weft_mesh *moved = NULL;
  WEFT_TRY(weft_mesh_repartition(*mesh, work, &moved));
  weft_mesh_destroy(*mesh);
  *mesh = moved;
  return WEFT_OK;
}

weft_status weft_mesh_share_work(weft_mesh **mesh) {
  if (weft_rank_count((*mesh)->coarse->context) == 1) return WEFT_OK;
  weft_pool pool = {0};
  const weft_status status = share(&pool, mesh);
  weft_pool_free(&pool);
  return status;
}
