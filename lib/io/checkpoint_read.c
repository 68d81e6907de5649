/* Reads checkpoints. Each rank opens the file and reads its own rows; nothing is used before its checksum has held. */
#include "lib/io/checkpoint.h"

#include "lib/runtime/error.h"
#include "lib/runtime/ranks.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

static bool get_attribute(hid_t object, const char *name, uint64_t *value) {
  const hid_t attribute = H5Aopen(object, name, H5P_DEFAULT), space = H5Aget_space(attribute);
  const bool read = H5Sget_simple_extent_npoints(space) == 1 && H5Aread(attribute, H5T_NATIVE_UINT64, value) >= 0;
  weft_hdf5_close(space);
  weft_hdf5_close(attribute);
  return read;
}

static weft_status open_file(weft_checkpoint *checkpoint, const char *path) {
  WEFT_NEW(&checkpoint->pool, checkpoint->path, strlen(path) + 1);
  memcpy(checkpoint->path, path, strlen(path) + 1);
  WEFT_CHECK(access(path, R_OK) == 0, WEFT_ERROR_INPUT, "cannot read %s: %s", path, strerror(errno));
  const weft_hdf5_printer printer = weft_hdf5_silence();
  const hid_t list = weft_hdf5_access();
  uint64_t version = 0;
  checkpoint->file = H5Fopen(path, H5F_ACC_RDONLY, list);
  const bool marked = get_attribute(checkpoint->file, WEFT_CHECKPOINT_MARK, &version);
  weft_hdf5_close(list);
  weft_hdf5_restore(printer);
  WEFT_CHECK(marked, WEFT_ERROR_INPUT, "%s is damaged, or is no checkpoint of Weft's", path);
  WEFT_CHECK(version == WEFT_CHECKPOINT_VERSION, WEFT_ERROR_INPUT,
             "%s has version %" PRIu64 " of the checkpoint format, but this Weft reads version %d", path, version,
             WEFT_CHECKPOINT_VERSION);
  return WEFT_OK;
}

weft_status weft_checkpoint_open(weft_context *context, const char *path, weft_checkpoint **checkpoint) {
  WEFT_REQUIRE(context);
  WEFT_REQUIRE(path);
  WEFT_REQUIRE(checkpoint);
  WEFT_TRY(weft_checkpoint_allocate(context, checkpoint));
  const weft_status status = weft_agree(context, open_file(*checkpoint, path));
  if (status == WEFT_OK) return WEFT_OK;
  weft_checkpoint_destroy(*checkpoint);
  *checkpoint = NULL;
  return status;
}

static weft_status damaged(const weft_checkpoint *checkpoint, const weft_item *item, const char *symptom) {
  return WEFT_FAIL(WEFT_ERROR_INPUT, "%s is damaged: %s %s", checkpoint->path, item->path, symptom);
}

/* Lengths that the caller has set must hold; the others are taken from the file. */
static weft_status read_shape(const weft_checkpoint *checkpoint, hid_t set, weft_item *item) {
  const hid_t space = H5Dget_space(set), type = H5Dget_type(set);
  const bool text = item->type == WEFT_ITEM_TEXT;
  hsize_t shape[3] = {H5Tget_size(type)};
  const bool read = H5Sget_simple_extent_ndims(space) == (text ? 0 : item->axes) &&
                    H5Sget_simple_extent_dims(space, shape, NULL) >= 0 &&
                    get_attribute(set, "checksum", &item->checksum);
  weft_hdf5_close(type);
  weft_hdf5_close(space);
  WEFT_CHECK(read, WEFT_ERROR_INPUT, "%s is damaged, or lacks %s", checkpoint->path, item->path);
  for (int axis = 0; axis < item->axes; axis++) {
    const char *what = axis == 0 ? "rows" : axis == item->axes - 1 ? "columns" : "points in a cell";
    WEFT_CHECK(item->shape[axis] == 0 || item->shape[axis] == shape[axis], WEFT_ERROR_INPUT,
               "%s does not match: %s has %llu %s, not %llu", checkpoint->path, item->path,
               (unsigned long long)shape[axis], what, (unsigned long long)item->shape[axis]);
    item->shape[axis] = shape[axis];
  }
  if (!item->shared_out) item->count = (int64_t)shape[0];
  return WEFT_OK;
}

static bool read_rows(hid_t set, const weft_item *item) {
  const bool text = item->type == WEFT_ITEM_TEXT;
  const hsize_t start[3] = {(hsize_t)item->first}, counts[3] = {(hsize_t)item->count, item->shape[1], item->shape[2]};
  const hid_t type =
      text ? H5Dget_type(set) : H5Tcopy(item->type == WEFT_ITEM_REALS ? H5T_NATIVE_DOUBLE : H5T_NATIVE_INT64);
  const hid_t in_file = H5Dget_space(set), in_memory = H5Screate_simple(text ? 0 : item->axes, counts, NULL);
  const bool read = (text || H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, NULL, counts, NULL) >= 0) &&
                    H5Dread(set, type, in_memory, in_file, H5P_DEFAULT, item->rows) >= 0;
  weft_hdf5_close(in_memory);
  weft_hdf5_close(in_file);
  weft_hdf5_close(type);
  return read;
}

static weft_status read_item(const weft_checkpoint *checkpoint, weft_pool *pool, weft_item *item) {
  const weft_hdf5_printer printer = weft_hdf5_silence();
  const hid_t set = H5Dopen2(checkpoint->file, item->path, H5P_DEFAULT);
  weft_status status = read_shape(checkpoint, set, item);
  if (status == WEFT_OK) item->rows = weft_pool_allocate(pool, (size_t)item->count + 1, weft_item_row_bytes(item));
  if (status == WEFT_OK && !item->rows) status = WEFT_ERROR_MEMORY;
  if (status == WEFT_OK && item->count > 0 && !read_rows(set, item))
    status = damaged(checkpoint, item, "is unreadable");
  weft_hdf5_close(set);
  weft_hdf5_restore(printer);
  return status;
}

static weft_status get_item(const weft_checkpoint *checkpoint, weft_pool *pool, const char *group, const char *name,
                            weft_item *item) {
  WEFT_CHECK(checkpoint->path, WEFT_ERROR_ARGUMENT, "only a checkpoint that was opened can be read");
  WEFT_TRY(weft_item_name(item, group, name));
  WEFT_TRY_ALL(checkpoint->context, read_item(checkpoint, pool, item));
  const bool sound = weft_item_checksum(checkpoint, item, item->rows) == item->checksum;
  return weft_agree(checkpoint->context, sound ? WEFT_OK : damaged(checkpoint, item, "fails its checksum"));
}

weft_status weft_checkpoint_get_numbers(weft_checkpoint *checkpoint, const char *name, int *count,
                                        const double **values) {
  WEFT_REQUIRE(checkpoint);
  WEFT_REQUIRE(count);
  WEFT_REQUIRE(values);
  weft_item item = {.axes = 1};
  WEFT_TRY(get_item(checkpoint, &checkpoint->pool, "numbers", name, &item));
  *count = (int)item.count;
  *values = item.rows;
  return WEFT_OK;
}

bool weft_checkpoint_has_numbers(const weft_checkpoint *checkpoint, const char *name) {
  weft_item item = {0};
  const weft_hdf5_printer printer = weft_hdf5_silence();
  bool has =
      weft_item_name(&item, "numbers", name) != WEFT_OK || H5Lexists(checkpoint->file, item.path, H5P_DEFAULT) != 0;
  weft_hdf5_restore(printer);
  weft_ranks_allreduce(checkpoint->comm, &has, 1, MPI_C_BOOL, MPI_LOR);
  return has;
}

weft_status weft_checkpoint_get_text(weft_checkpoint *checkpoint, const char *name, const char **text) {
  WEFT_REQUIRE(checkpoint);
  WEFT_REQUIRE(text);
  weft_item item = {.type = WEFT_ITEM_TEXT, .axes = 1};
  WEFT_TRY(get_item(checkpoint, &checkpoint->pool, "texts", name, &item));
  *text = item.rows;
  return WEFT_OK;
}

/* An item with a row for each cell of the mesh, and these further lengths. */
static weft_item cell_item(const weft_checkpoint *checkpoint, const weft_mesh *mesh, int points, int columns) {
  return (weft_item){.axes = 3,
                     .shape = {(hsize_t)weft_mesh_cell_count(mesh), (hsize_t)points, (hsize_t)columns},
                     .shared_out = true,
                     .first = weft_ranks_offset(checkpoint->comm, mesh->leaf_count),
                     .count = mesh->leaf_count};
}

static weft_status other_mesh(const weft_checkpoint *checkpoint) {
  return WEFT_FAIL(WEFT_ERROR_INPUT, "%s does not match: it was made on another mesh", checkpoint->path);
}

static weft_status compare_points(const weft_checkpoint *checkpoint, weft_pool *pool, const weft_mesh *mesh,
                                  const double *saved) {
  const size_t numbers = (size_t)3 * weft_mesh_points_a_cell(mesh);
  double *points = NULL;
  WEFT_NEW(pool, points, numbers * mesh->leaf_count);
  weft_mesh_list_points(mesh, points);
  for (weft_local cell = 0; cell < mesh->leaf_count; cell++, points += numbers, saved += numbers) {
    double reach = 0;
    for (size_t i = 0; i < numbers; i++) reach = fmax(reach, fabs(points[i]));
    for (size_t i = 0; i < numbers; i++)
      if (fabs(points[i] - saved[i]) > 1e-12 * reach) return other_mesh(checkpoint);
  }
  return WEFT_OK;
}

static weft_status share_evenly(weft_pool *pool, int64_t cells, int ranks, int64_t **firsts) {
  WEFT_NEW(pool, *firsts, ranks + 1);
  for (int rank = 0; rank <= ranks; rank++) (*firsts)[rank] = cells / ranks * rank + cells % ranks * rank / ranks;
  return WEFT_OK;
}

static weft_status make_mesh(weft_checkpoint *checkpoint, weft_pool *pool, const weft_mesh *like, weft_mesh **mesh) {
  weft_item trees = {.type = WEFT_ITEM_INTEGERS, .axes = 1, .shape = {3}},
            partition = {.type = WEFT_ITEM_INTEGERS, .axes = 1};
  WEFT_TRY(get_item(checkpoint, pool, "mesh", "trees", &trees));
  const int64_t own_trees[] = {like->coarse->dimension, like->coarse->tree_count, like->coarse->base_level};
  if (memcmp(trees.rows, own_trees, sizeof own_trees) != 0) return other_mesh(checkpoint);
  WEFT_TRY(get_item(checkpoint, pool, "mesh", "partition", &partition));
  if (partition.count < 2) return damaged(checkpoint, &partition, "is empty");

  const int rank = weft_rank(checkpoint->context), ranks = weft_rank_count(checkpoint->context);
  const bool spread = partition.count != ranks + 1;
  int64_t *firsts = partition.rows;
  if (spread) WEFT_TRY_ALL(checkpoint->context, share_evenly(pool, firsts[partition.count - 1], ranks, &firsts));
  weft_item cells = {.type = WEFT_ITEM_INTEGERS,
                     .axes = 2,
                     .shape = {(hsize_t)firsts[ranks], WEFT_CELL_ROW},
                     .shared_out = true,
                     .first = firsts[rank],
                     .count = firsts[rank + 1] - firsts[rank]};
  WEFT_TRY(get_item(checkpoint, pool, "mesh", "cells", &cells));
  WEFT_TRY(weft_mesh_from_cells(like, firsts, cells.rows, spread, mesh));
  weft_item points = cell_item(checkpoint, *mesh, weft_mesh_points_a_cell(like), 3);
  WEFT_TRY(get_item(checkpoint, pool, "mesh", "points", &points));
  return weft_agree(checkpoint->context, compare_points(checkpoint, pool, *mesh, points.rows));
}

weft_status weft_checkpoint_get_mesh(weft_checkpoint *checkpoint, const weft_mesh *like, weft_mesh **mesh) {
  WEFT_REQUIRE(checkpoint);
  WEFT_REQUIRE(like);
  WEFT_REQUIRE(mesh);
  weft_pool pool = {0};
  weft_mesh *made = NULL;
  const weft_status status = make_mesh(checkpoint, &pool, like, &made);
  weft_pool_free(&pool);
  if (status != WEFT_OK) weft_mesh_destroy(made);
  checkpoint->mesh = *mesh = status == WEFT_OK ? made : NULL;
  return status;
}

weft_status weft_checkpoint_get_marks(weft_checkpoint *checkpoint, weft_pool *pool, weft_mark **marks) {
  weft_item item = cell_item(checkpoint, checkpoint->mesh, 0, 0);
  item.type = WEFT_ITEM_INTEGERS;
  item.axes = 1;
  WEFT_TRY(get_item(checkpoint, pool, "mesh", "marks", &item));
  *marks = weft_pool_allocate(pool, (size_t)item.count, sizeof **marks);
  for (int64_t i = 0; *marks && i < item.count; i++) (*marks)[i] = (weft_mark)((const int64_t *)item.rows)[i];
  return weft_agree(checkpoint->context, *marks ? WEFT_OK : WEFT_ERROR_MEMORY);
}

weft_status weft_checkpoint_get_columns(weft_checkpoint *checkpoint, const char *name, weft_space *space,
                                        weft_vector *u, int columns) {
  weft_pool pool = {0};
  weft_item item = cell_item(checkpoint, space->mesh, space->cell_size, columns);
  weft_status status = get_item(checkpoint, &pool, "fields", name, &item);
  if (status == WEFT_OK) status = weft_space_set_values(space, item.rows, columns, u);
  weft_pool_free(&pool);
  return status;
}

weft_status weft_checkpoint_get_field(weft_checkpoint *checkpoint, const char *name, weft_space *space,
                                      weft_vector *u) {
  WEFT_REQUIRE(checkpoint);
  WEFT_TRY(weft_space_check_vector(__func__, space, u));
  WEFT_CHECK(space->mesh == checkpoint->mesh, WEFT_ERROR_ARGUMENT, "%s: the space is not on the checkpoint's mesh",
             __func__);
  return weft_checkpoint_get_columns(checkpoint, name, space, u, weft_vector_block(u));
}
