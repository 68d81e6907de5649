/* Meshes: their life, and the shapes of their cells. */
#include "lib/fem/mesh.h"

#include "lib/runtime/error.h"
#include "lib/runtime/parallel.h"
#include "lib/runtime/ranks.h"

#include <math.h>
#include <stdlib.h>

weft_status weft_mesh_check_memory(double bytes, const char *what) {
  void *volatile trial = bytes < 1e18 ? malloc((size_t)bytes + 1) : NULL;
  const bool enough = trial != NULL;
  free(trial);
  WEFT_CHECK(enough, WEFT_ERROR_MEMORY, "out of memory: %s would take %.3g GB on one rank", what, bytes / 1e9);
  return WEFT_OK;
}

weft_status weft_mesh_check_numbering(const weft_mesh *mesh, int degree) {
  const double nodes = (double)mesh->leaf_count * weft_power(degree + 1, mesh->coarse->dimension);
  WEFT_CHECK(nodes < INT32_MAX, WEFT_ERROR_ARGUMENT, "%d cells of degree %d are too many for one rank",
             mesh->leaf_count, degree);
  return weft_mesh_check_memory(24 * nodes, "numbering the nodes");
}

weft_status weft_coarse_mesh_create(weft_context *context, int dimension, weft_coarse_mesh **coarse) {
  WEFT_NEW_ON_ALL(context, *coarse);
  **coarse = (weft_coarse_mesh){.users = 1,
                                .context = context,
                                .comm = weft_ranks_duplicate(weft_ranks_of(context)),
                                .dimension = dimension,
                                .methods = dimension == 2 ? &weft_forest_2d : &weft_forest_3d};
  return WEFT_OK;
}

void weft_coarse_mesh_release(weft_coarse_mesh *coarse) {
  if (!coarse || --coarse->users > 0) return;
  if (coarse->trees) coarse->methods->destroy_trees(coarse->trees);
  MPI_Comm_free(&coarse->comm);
  weft_pool_free(&coarse->pool);
  free(coarse);
}

/* Coordinate `d` of a place in a box, which is given in cells. */
static double box_coordinate(const weft_box *box, int d, double place) {
  return box->lower[d] + (box->upper[d] - box->lower[d]) * (place / box->cells[d]);
}

static void box_geometry(const weft_coarse_mesh *coarse, const weft_leaf *leaf, weft_geometry *geometry) {
  const weft_box *box = &coarse->box;
  const int dimension = coarse->dimension, size = coarse->order + 1;
  const double *origin = coarse->methods->brick_origin(coarse->trees, leaf->tree);
  double corner[3] = {0};
  for (int d = 0; d < dimension; d++)
    corner[d] = origin[d] * (1 << coarse->base_level) + (leaf->position[d] >> (leaf->level - coarse->base_level));
  if (!box->map) {
    *geometry = (weft_geometry){dimension, WEFT_CARTESIAN};
    for (int d = 0; d < dimension; d++) {
      geometry->terms[d] = box_coordinate(box, d, corner[d] + 0.5);
      geometry->terms[dimension * (d + 1) + d] = (box->upper[d] - box->lower[d]) / box->cells[d] / 2;
    }
    return;
  }
  double nodes[27][3] = {{0}};
  for (int n = 0; n < weft_power(size, dimension); n++) {
    for (int d = 0, rest = n; d < dimension; d++, rest /= size)
      nodes[n][d] = box_coordinate(box, d, corner[d] + (double)(rest % size) / coarse->order);
    box->map(nodes[n], box->data);
  }
  weft_geometry_fit(dimension, coarse->order, nodes[0], geometry);
}

void weft_mesh_geometry(const weft_coarse_mesh *coarse, const weft_leaf *leaf, weft_geometry *geometry) {
  const size_t numbers = (size_t)3 * weft_power(coarse->order + 1, coarse->dimension);
  if (coarse->nodes)
    weft_geometry_fit(coarse->dimension, coarse->order, coarse->nodes + numbers * leaf->tree, geometry);
  else
    box_geometry(coarse, leaf, geometry);
  const int cuts = 1 << (leaf->level - coarse->base_level);
  if (cuts == 1) return;
  double centre[3];
  for (int d = 0; d < 3; d++) centre[d] = (2.0 * (leaf->position[d] % cuts) + 1) / cuts - 1;
  weft_geometry_restrict(geometry, centre, 1.0 / cuts);
}

static weft_status classify(void *data, int64_t first, int64_t end) {
  const weft_mesh *mesh = data;
  const weft_coarse_mesh *coarse = mesh->coarse;
  for (weft_leaf *leaf = mesh->leaves + first; leaf < mesh->leaves + end; leaf++) {
    weft_geometry geometry;
    weft_mesh_geometry(coarse, leaf, &geometry);
    leaf->kind = (int8_t)geometry.kind;
    WEFT_CHECK(weft_geometry_orientation(&geometry) > 0, WEFT_ERROR_ARGUMENT,
               "the cell at (%g, %g, %g) is inverted or flat", geometry.terms[0], geometry.terms[1],
               coarse->dimension == 3 ? geometry.terms[2] : 0);
  }
  return WEFT_OK;
}

static weft_status list_leaves(weft_mesh *mesh) {
  const weft_coarse_mesh *coarse = mesh->coarse;
  mesh->leaf_count = coarse->methods->leaf_count(mesh->forest);
  mesh->leaves = malloc(sizeof *mesh->leaves * ((size_t)mesh->leaf_count + 1));
  WEFT_CHECK(mesh->leaves, WEFT_ERROR_MEMORY, "out of memory for %d cells", mesh->leaf_count);
  coarse->methods->get_leaves(mesh->forest, mesh->leaves);
  return weft_mesh_allows_threads(mesh)
             ? weft_parallel_runs(coarse->context, mesh->leaf_count, WEFT_CELLS_A_RUN, classify, mesh)
             : classify(mesh, 0, mesh->leaf_count);
}

weft_status weft_mesh_wrap(weft_coarse_mesh *coarse, void *forest, weft_mesh **mesh) {
  weft_mesh *made = malloc(sizeof *made);
  if (made) *made = (weft_mesh){coarse, forest};
  const weft_status status =
      weft_agree(coarse->context, made ? list_leaves(made) : WEFT_FAIL(WEFT_ERROR_MEMORY, "out of memory"));
  if (status == WEFT_OK) {
    coarse->users++;
    *mesh = made;
    return WEFT_OK;
  }
  coarse->methods->destroy_forest(forest);
  if (made) free(made->leaves);
  free(made);
  return status;
}

void weft_mesh_destroy(weft_mesh *mesh) {
  if (!mesh) return;
  mesh->coarse->methods->destroy_forest(mesh->forest);
  weft_coarse_mesh_release(mesh->coarse);
  free(mesh->leaves);
  free(mesh);
}

int weft_mesh_dimension(const weft_mesh *mesh) { return mesh->coarse->dimension; }

weft_global weft_mesh_cell_count(const weft_mesh *mesh) {
  return mesh->coarse->methods->total_leaf_count(mesh->forest);
}

weft_local weft_mesh_local_cell_count(const weft_mesh *mesh) { return mesh->leaf_count; }

weft_status weft_mesh_get_cell(const weft_mesh *mesh, weft_local index, weft_mesh_cell *cell) {
  WEFT_REQUIRE(mesh);
  WEFT_REQUIRE(cell);
  WEFT_CHECK(index >= 0 && index < mesh->leaf_count, WEFT_ERROR_ARGUMENT, "there is no cell %d among this rank's %d",
             index, mesh->leaf_count);
  weft_geometry geometry;
  weft_mesh_geometry(mesh->coarse, &mesh->leaves[index], &geometry);
  *cell = (weft_mesh_cell){mesh->leaves[index].level - mesh->coarse->base_level};
  const int count = 1 << geometry.dimension;
  for (int k = 0; k < count; k++) {
    const weft_map_point vertex =
        weft_geometry_at(&geometry, (double[]){k & 1 ? 1 : -1, k & 2 ? 1 : -1, k & 4 ? 1 : -1});
    for (int d = 0; d < 3; d++) {
      cell->vertices[k][d] = vertex.position[d];
      cell->centre[d] += vertex.position[d] / count;
    }
  }
  return WEFT_OK;
}
