/* Box meshes. */
#include "lib/fem/mesh.h"
#include "lib/runtime/error.h"
#include "lib/runtime/ranks.h"

#include <math.h>

/* Generous estimates of what p4est allocates. */
enum { BYTES_A_TREE = 1024, BYTES_A_CELL = 64, MAX_TREES = 1 << 26 };

static weft_status check_box(const weft_box *box) {
  WEFT_CHECK(box->dimension == 2 || box->dimension == 3, WEFT_ERROR_ARGUMENT, "a box has dimension 2 or 3, not %d",
             box->dimension);
  for (int d = 0; d < box->dimension; d++) {
    WEFT_CHECK(box->cells[d] > 0, WEFT_ERROR_ARGUMENT, "a box cannot have %d cells along %c", box->cells[d], 'x' + d);
    WEFT_CHECK(box->cells[d] > 1 || !box->periodic[d], WEFT_ERROR_ARGUMENT,
               "a box that is periodic along %c needs two cells or more there", 'x' + d);
    WEFT_CHECK(box->lower[d] < box->upper[d] && isfinite(box->upper[d] - box->lower[d]), WEFT_ERROR_ARGUMENT,
               "a box cannot reach from %g to %g along %c", box->lower[d], box->upper[d], 'x' + d);
  }
  return WEFT_OK;
}

static weft_status check_size(weft_context *context, const weft_box *box, int level) {
  double cells = 1;
  for (int d = 0; d < box->dimension; d++) cells *= box->cells[d];
  const double trees = ldexp(cells, -level * box->dimension), share = cells / weft_rank_count(context);
  WEFT_CHECK(share < WEFT_NODE_MASK, WEFT_ERROR_ARGUMENT, "a box of %.3g cells has over %d for each rank", cells,
             WEFT_NODE_MASK);
  WEFT_CHECK(trees <= MAX_TREES, WEFT_ERROR_ARGUMENT,
             "a box of %.3g cells needs cell counts that a higher power of two divides", cells);
  return weft_mesh_check_memory(trees * BYTES_A_TREE + share * BYTES_A_CELL, "the box");
}

/* Trees that are joined at both ends cannot be told apart by their vertices. */
static weft_status list_vertices(weft_coarse_mesh *coarse, const int counts[3]) {
  const weft_box *box = &coarse->box;
  const int dimension = box->dimension == 2 ? 2 : 3;
  int sides[3] = {1, 1, 1};
  for (int d = 0; d < dimension; d++) {
    if (box->periodic[d] && counts[d] <= 2) return WEFT_OK;
    sides[d] = counts[d] + !box->periodic[d];
  }
  int32_t *vertices = NULL;
  WEFT_NEW(&coarse->pool, vertices, coarse->tree_count << dimension);
  for (int32_t use = 0; use < coarse->tree_count << dimension; use++) {
    const double *origin = coarse->methods->brick_origin(coarse->trees, use >> dimension);
    for (int d = dimension - 1; d >= 0; d--)
      vertices[use] = vertices[use] * sides[d] + ((int)origin[d] + (use >> d & 1)) % sides[d];
  }
  coarse->topology = (weft_topology){dimension, coarse->tree_count, sides[0] * sides[1] * sides[2], vertices};
  return weft_topology_list_uses(&coarse->pool, &coarse->topology);
}

static weft_status make_box(weft_coarse_mesh *coarse, const weft_box *box, weft_mesh **mesh) {
  static const char *const names[] = {"x_low", "x_high", "y_low", "y_high", "z_low", "z_high"};
  int level = coarse->methods->max_level, counts[3] = {1, 1, 1};
  for (int d = 0; d < box->dimension; d++) {
    WEFT_TRY(
        weft_ranks_check_same(coarse->comm, "a box's cell count", 2 * (weft_global)box->cells[d] + box->periodic[d]));
    while (box->cells[d] % (1 << level) != 0) level--;
  }
  WEFT_TRY_ALL(coarse->context, check_size(coarse->context, box, level));
  for (int d = 0; d < box->dimension; d++) counts[d] = box->cells[d] >> level;
  coarse->trees = coarse->methods->make_brick(counts, box->periodic);
  coarse->tree_count = counts[0] * counts[1] * counts[2];
  coarse->base_level = level;
  coarse->box = *box;
  coarse->order = box->curved ? 2 : 1;
  coarse->boundary_count = 2 * box->dimension;
  coarse->boundary_names = names;
  WEFT_TRY_ALL(coarse->context, list_vertices(coarse, counts));
  return weft_mesh_wrap(coarse, coarse->methods->make_forest(coarse->comm, coarse->trees, level), mesh);
}

weft_status weft_mesh_create_box(weft_context *context, const weft_box *box, weft_mesh **mesh) {
  WEFT_REQUIRE(context);
  WEFT_REQUIRE(box);
  WEFT_REQUIRE(mesh);
  *mesh = NULL;
  WEFT_TRY_ALL(context, check_box(box));
  WEFT_TRY(weft_ranks_check_same(weft_comm(context), "a box's dimension", box->dimension));
  weft_coarse_mesh *coarse = NULL;
  WEFT_TRY(weft_coarse_mesh_create(context, box->dimension, &coarse));
  const weft_status status = make_box(coarse, box, mesh);
  weft_coarse_mesh_release(coarse);
  return status;
}
