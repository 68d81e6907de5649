/* New meshes from old: refined, coarsened or repartitioned. */
#include "lib/fem/mesh.h"
#include "lib/runtime/error.h"
#include "lib/runtime/ranks.h"

/* With room for what balancing adds, and for p4est's copies. */
enum { BYTES_A_CELL = 256 };

static weft_status read_marks(const weft_mesh *mesh, const weft_mark *marks, weft_pool *pool, int8_t **checked) {
  const weft_coarse_mesh *coarse = mesh->coarse;
  WEFT_NEW(pool, *checked, mesh->leaf_count);
  double count = mesh->leaf_count;
  for (weft_local i = 0; marks && i < mesh->leaf_count; i++) {
    const int level = (int)mesh->leaves[i].level;
    WEFT_CHECK(marks[i] >= WEFT_COARSEN && marks[i] <= WEFT_REFINE, WEFT_ERROR_ARGUMENT,
               "cell %d has %d, which is no weft_mark", i, (int)marks[i]);
    WEFT_CHECK(marks[i] != WEFT_REFINE || level < coarse->methods->max_level, WEFT_ERROR_ARGUMENT,
               "a cell of this mesh cannot be refined more than %d times", level - coarse->base_level);
    (*checked)[i] = (int8_t)(marks[i] == WEFT_COARSEN && level == coarse->base_level ? WEFT_KEEP : marks[i]);
    if (marks[i] == WEFT_REFINE) count += (1 << coarse->dimension) - 1;
  }
  WEFT_CHECK(count < WEFT_NODE_MASK, WEFT_ERROR_ARGUMENT, "a rank would have over %d cells", WEFT_NODE_MASK);
  return weft_mesh_check_memory(count * BYTES_A_CELL, "adapting the mesh");
}

/* A rank without cells may have NULL for either array, so `adapts` tells which one counts. */
static weft_status derive(const weft_mesh *mesh, bool adapts, const weft_mark *marks, const int *weights,
                          weft_mesh **made) {
  weft_coarse_mesh *coarse = mesh->coarse;
  weft_pool pool = {0};
  int8_t *checked = NULL;
  weft_status status = weft_agree(coarse->context, read_marks(mesh, marks, &pool, &checked));
  void *forest = status == WEFT_OK ? coarse->methods->adapt(mesh->forest, adapts ? checked : NULL) : NULL;
  weft_pool_free(&pool);
  WEFT_TRY(status);
  if (adapts) status = coarse->methods->balance(coarse->context, forest);
  if (status != WEFT_OK) coarse->methods->destroy_forest(forest);
  WEFT_TRY(status);
  coarse->methods->partition(forest, weights);
  return weft_mesh_wrap(coarse, forest, made);
}

static weft_status check_given(const weft_mesh *mesh, const void *array, const char *name) {
  WEFT_CHECK(array || mesh->leaf_count == 0, WEFT_ERROR_ARGUMENT, "the cells' %s are NULL", name);
  return WEFT_OK;
}

weft_status weft_mesh_adapt(const weft_mesh *mesh, const weft_mark *marks, weft_mesh **adapted) {
  WEFT_REQUIRE(mesh);
  WEFT_REQUIRE(adapted);
  WEFT_TRY_ALL(mesh->coarse->context, check_given(mesh, marks, "marks"));
  return derive(mesh, true, marks, NULL, adapted);
}

static weft_status check_weights(const weft_mesh *mesh, const int *weights) {
  WEFT_TRY(check_given(mesh, weights, "weights"));
  for (weft_local i = 0; i < mesh->leaf_count; i++)
    WEFT_CHECK(weights[i] >= 0, WEFT_ERROR_ARGUMENT, "cell %d has the negative weight %d", i, weights[i]);
  return WEFT_OK;
}

weft_status weft_mesh_repartition(const weft_mesh *mesh, const int *weights, weft_mesh **moved) {
  WEFT_REQUIRE(mesh);
  WEFT_REQUIRE(moved);
  WEFT_TRY_ALL(mesh->coarse->context, check_weights(mesh, weights));
  return derive(mesh, false, NULL, weights, moved);
}
