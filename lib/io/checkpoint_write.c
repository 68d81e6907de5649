/* Puts checkpoints together and writes them.
 *
 * Rank 0 has HDF5 lay the file out and write the small items. Then all ranks write their cells' rows at once, straight
 * to the offsets that HDF5 gave. So a full disk is an error of one write(), which the ranks can agree on; within MPI-IO
 * it may pass unnoticed, or leave them in different collective calls. */
#include "lib/io/checkpoint.h"

#include "lib/runtime/error.h"
#include "lib/runtime/ranks.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Generous room for HDF5's own structures. */
enum { BYTES_A_FILE = 16384, BYTES_AN_ITEM = 2048 };

/* Appends an item. Unless it is a field, it gets room for its rows, or a copy of `rows`. */
static weft_status add_item(weft_checkpoint *checkpoint, const char *group, const char *name, weft_item item,
                            const void *rows, void **room) {
  WEFT_CHECK(checkpoint->space, WEFT_ERROR_ARGUMENT, "nothing can be put in a checkpoint that was opened");
  WEFT_TRY(weft_item_name(&item, group, name));
  weft_item **last = &checkpoint->items;
  for (; *last; last = &(*last)->next)
    WEFT_CHECK(strcmp((*last)->path, item.path) != 0, WEFT_ERROR_ARGUMENT, "the checkpoint has %s already", item.path);
  const weft_mesh *mesh = checkpoint->space->mesh;
  if (item.shared_out) item.shape[0] = (hsize_t)weft_mesh_cell_count(mesh);
  item.first = item.shared_out ? checkpoint->first_cell : 0;
  item.count = item.shared_out ? mesh->leaf_count : (int64_t)item.shape[0];
  if (!item.field) {
    item.rows = weft_pool_allocate(&checkpoint->pool, (size_t)item.count, weft_item_row_bytes(&item));
    if (!item.rows) return WEFT_ERROR_MEMORY;
    if (rows) memcpy(item.rows, rows, (size_t)item.count * weft_item_row_bytes(&item));
    if (room) *room = item.rows;
  }
  WEFT_NEW(&checkpoint->pool, *last, 1);
  **last = item;
  return WEFT_OK;
}

static weft_status add_mesh(weft_checkpoint *checkpoint, void **partition) {
  const weft_mesh *mesh = checkpoint->space->mesh;
  const int64_t trees[] = {mesh->coarse->dimension, mesh->coarse->tree_count, mesh->coarse->base_level};
  const hsize_t ranks = (hsize_t)weft_rank_count(checkpoint->context), points = (hsize_t)weft_mesh_points_a_cell(mesh);
  const weft_item tree_item = {.type = WEFT_ITEM_INTEGERS, .axes = 1, .shape = {3}},
                  rank_item = {.type = WEFT_ITEM_INTEGERS, .axes = 1, .shape = {ranks + 1}},
                  cell_item = {.type = WEFT_ITEM_INTEGERS, .axes = 2, .shape = {0, WEFT_CELL_ROW}, .shared_out = true},
                  point_item = {.axes = 3, .shape = {0, points, 3}, .shared_out = true};
  void *rows = NULL;
  WEFT_TRY(add_item(checkpoint, "mesh", "trees", tree_item, trees, NULL));
  WEFT_TRY(add_item(checkpoint, "mesh", "partition", rank_item, NULL, partition));
  WEFT_TRY(add_item(checkpoint, "mesh", "cells", cell_item, NULL, &rows));
  weft_mesh_list_cells(mesh, rows);
  WEFT_TRY(add_item(checkpoint, "mesh", "points", point_item, NULL, &rows));
  weft_mesh_list_points(mesh, rows);
  return WEFT_OK;
}

static weft_status start(weft_checkpoint *checkpoint, weft_space *space) {
  checkpoint->space = space;
  checkpoint->first_cell = weft_ranks_offset(checkpoint->comm, space->mesh->leaf_count);
  void *partition = NULL;
  WEFT_TRY_ALL(space->context, add_mesh(checkpoint, &partition));
  ((int64_t *)partition)[weft_rank(space->context) + 1] = checkpoint->first_cell + space->mesh->leaf_count;
  weft_ranks_allreduce(checkpoint->comm, partition, weft_rank_count(space->context) + 1, MPI_INT64_T, MPI_SUM);
  return WEFT_OK;
}

weft_status weft_checkpoint_create(weft_space *space, weft_checkpoint **checkpoint) {
  WEFT_REQUIRE(space);
  WEFT_REQUIRE(checkpoint);
  WEFT_TRY(weft_checkpoint_allocate(space->context, checkpoint));
  const weft_status status = start(*checkpoint, space);
  if (status == WEFT_OK) return WEFT_OK;
  weft_checkpoint_destroy(*checkpoint);
  *checkpoint = NULL;
  return status;
}

weft_status weft_checkpoint_put_columns(weft_checkpoint *checkpoint, const char *name, weft_vector *u, int columns) {
  WEFT_TRY(weft_space_check_vector("weft_checkpoint_put_field", checkpoint->space, u));
  const weft_item item = {
      .axes = 3, .shape = {0, (hsize_t)checkpoint->space->cell_size, (hsize_t)columns}, .shared_out = true, .field = u};
  return weft_agree(checkpoint->context, add_item(checkpoint, "fields", name, item, NULL, NULL));
}

weft_status weft_checkpoint_put_field(weft_checkpoint *checkpoint, const char *name, weft_vector *u) {
  WEFT_REQUIRE(checkpoint);
  WEFT_REQUIRE(u);
  return weft_checkpoint_put_columns(checkpoint, name, u, weft_vector_block(u));
}

weft_status weft_checkpoint_put_marks(weft_checkpoint *checkpoint, const weft_mark *marks) {
  const weft_item item = {.type = WEFT_ITEM_INTEGERS, .axes = 1, .shared_out = true};
  void *rows = NULL;
  WEFT_TRY_ALL(checkpoint->context, add_item(checkpoint, "mesh", "marks", item, NULL, &rows));
  for (weft_local i = 0; i < checkpoint->space->mesh->leaf_count; i++) ((int64_t *)rows)[i] = marks[i];
  return WEFT_OK;
}

weft_status weft_checkpoint_put_numbers(weft_checkpoint *checkpoint, const char *name, int count,
                                        const double *values) {
  WEFT_REQUIRE(checkpoint);
  WEFT_CHECK(count == 0 || (count > 0 && values), WEFT_ERROR_ARGUMENT, "%s: %d numbers are missing", __func__, count);
  const weft_item item = {.axes = 1, .shape = {(hsize_t)count}};
  return weft_agree(checkpoint->context, add_item(checkpoint, "numbers", name, item, values, NULL));
}

weft_status weft_checkpoint_put_text(weft_checkpoint *checkpoint, const char *name, const char *text) {
  WEFT_REQUIRE(checkpoint);
  WEFT_REQUIRE(text);
  const weft_item item = {.type = WEFT_ITEM_TEXT, .axes = 1, .shape = {strlen(text) + 1}};
  return weft_agree(checkpoint->context, add_item(checkpoint, "texts", name, item, text, NULL));
}

typedef struct {
  weft_checkpoint *checkpoint;
  const char *path;
  char draft[PATH_MAX];
  weft_pool pool;
  double *values; /* room for the rows of one field at a time */
  int descriptor;
} saving;

static weft_status cannot_write(const saving *job) {
  return WEFT_FAIL(WEFT_ERROR_OUTPUT, "cannot write %s: %s", job->path, errno ? strerror(errno) : "HDF5 failed");
}

static weft_status find_rows(saving *job, const weft_item *item, const void **rows) {
  *rows = item->field ? job->values : item->rows;
  return item->field ? weft_space_list_values(job->checkpoint->space, item->field, (int)item->shape[2], job->values)
                     : WEFT_OK;
}

static bool put_attribute(hid_t object, const char *name, uint64_t value) {
  const hid_t space = H5Screate(H5S_SCALAR);
  const hid_t attribute = H5Acreate2(object, name, H5T_STD_U64LE, space, H5P_DEFAULT, H5P_DEFAULT);
  const bool written = H5Awrite(attribute, H5T_NATIVE_UINT64, &value) >= 0;
  weft_hdf5_close(attribute);
  weft_hdf5_close(space);
  return written;
}

/* Without times in it, a file has the same bytes whenever it is written. */
static hid_t timeless(hid_t class) {
  const hid_t list = H5Pcreate(class);
  H5Pset_obj_track_times(list, false);
  return list;
}

static bool put_dataset(hid_t file, weft_item *item) {
  const bool text = item->type == WEFT_ITEM_TEXT;
  const hid_t type = H5Tcopy(text ? H5T_C_S1 : item->type == WEFT_ITEM_REALS ? H5T_NATIVE_DOUBLE : H5T_NATIVE_INT64);
  if (text) H5Tset_size(type, item->shape[0]);
  if (text) H5Tset_cset(type, H5T_CSET_UTF8);
  const hid_t space = text ? H5Screate(H5S_SCALAR) : H5Screate_simple(item->axes, item->shape, NULL);
  const hid_t creation = timeless(H5P_DATASET_CREATE);
  H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY);
  H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
  const hid_t set = H5Dcreate2(file, item->path, type, space, H5P_DEFAULT, creation, H5P_DEFAULT);
  item->offset = H5Dget_offset(set);
  const bool written = put_attribute(set, "checksum", item->checksum) &&
                       (item->shared_out ? item->offset != HADDR_UNDEF
                                         : H5Dwrite(set, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, item->rows) >= 0);
  weft_hdf5_close(set);
  weft_hdf5_close(creation);
  weft_hdf5_close(space);
  weft_hdf5_close(type);
  return written;
}

static bool put_contents(hid_t file, weft_item *items) {
  static const char *const groups[] = {"mesh", "fields", "numbers", "texts"};
  bool written = put_attribute(file, WEFT_CHECKPOINT_MARK, WEFT_CHECKPOINT_VERSION);
  const hid_t creation = timeless(H5P_GROUP_CREATE);
  for (size_t i = 0; i < sizeof groups / sizeof *groups; i++)
    weft_hdf5_close(H5Gcreate2(file, groups[i], H5P_DEFAULT, creation, H5P_DEFAULT));
  weft_hdf5_close(creation);
  for (weft_item *item = items; item && written; item = item->next) written = put_dataset(file, item);
  return written;
}

/* False if there is no room. A file system that cannot set room aside is taken to have it. */
static bool reserve(const saving *job, int mode) {
  off_t bytes = BYTES_A_FILE;
  for (const weft_item *item = job->checkpoint->items; item; item = item->next)
    bytes += BYTES_AN_ITEM + (off_t)(item->shape[0] * weft_item_row_bytes(item));
  return fallocate(job->descriptor, mode, 0, bytes) == 0 || (errno != ENOSPC && errno != EDQUOT && errno != EFBIG);
}

/* HDF5 does not recover from a file that it cannot close, so it starts only where there is room for all. Making the
 * file empties it, which is why the room is taken twice. */
static weft_status lay_out(saving *job) {
  job->descriptor = open(job->draft, O_WRONLY | O_CREAT | O_TRUNC | O_DSYNC | O_CLOEXEC, 0666);
  if (job->descriptor < 0 || !reserve(job, 0)) return cannot_write(job);
  const weft_hdf5_printer printer = weft_hdf5_silence();
  const hid_t access = weft_hdf5_access(), creation = timeless(H5P_FILE_CREATE);
  errno = 0;
  const hid_t file = H5Fcreate(job->draft, H5F_ACC_TRUNC, creation, access);
  bool written = file >= 0 && reserve(job, FALLOC_FL_KEEP_SIZE) && put_contents(file, job->checkpoint->items);
  written = (file < 0 || H5Fclose(file) >= 0) && written;
  const weft_status status = written ? WEFT_OK : cannot_write(job);
  weft_hdf5_close(creation);
  weft_hdf5_close(access);
  weft_hdf5_restore(printer);
  return status;
}

static int open_folder(const saving *job) {
  char copy[PATH_MAX];
  memcpy(copy, job->draft, sizeof copy);
  return open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

/* An NFS client may remember the name for the last draft, which is now the checkpoint. Opening the folder makes it ask
 * the server again. */
static int open_draft(const saving *job) {
  const int folder = open_folder(job);
  if (folder >= 0) (void)close(folder);
  return open(job->draft, O_WRONLY | O_DSYNC | O_CLOEXEC);
}

/* O_DSYNC reports an error at once, and keeps NFS from widening a write to a page that another rank shares. */
static weft_status write_rows(saving *job, const weft_item *item) {
  const void *rows = NULL;
  WEFT_TRY(find_rows(job, item, &rows));
  if (job->descriptor < 0) job->descriptor = open_draft(job);
  if (job->descriptor < 0) return cannot_write(job);
  const size_t row_bytes = weft_item_row_bytes(item), bytes = (size_t)item->count * row_bytes;
  for (size_t done = 0; done < bytes;) {
    const ssize_t written = pwrite(job->descriptor, (const char *)rows + done, bytes - done,
                                   (off_t)(item->offset + (size_t)item->first * row_bytes + done));
    if (written < 0 && errno != EINTR) return cannot_write(job);
    if (written > 0) done += (size_t)written;
  }
  return WEFT_OK;
}

static weft_status publish(saving *job) {
  if (fsync(job->descriptor) != 0 || rename(job->draft, job->path) != 0) return cannot_write(job);
  const int folder = open_folder(job);
  if (folder < 0) return WEFT_OK;
  (void)fsync(folder); /* if the new name is lost with the power, the old file is still whole */
  (void)close(folder);
  return WEFT_OK;
}

static weft_status make_room(saving *job) {
  size_t most = 0;
  for (const weft_item *item = job->checkpoint->items; item; item = item->next)
    if (item->field && (size_t)item->count * weft_item_row_bytes(item) > most)
      most = (size_t)item->count * weft_item_row_bytes(item);
  WEFT_NEW(&job->pool, job->values, most / sizeof *job->values);
  return WEFT_OK;
}

static weft_status save(saving *job) {
  weft_checkpoint *checkpoint = job->checkpoint;
  weft_context *context = checkpoint->context;
  WEFT_TRY_ALL(context, make_room(job));
  for (weft_item *item = checkpoint->items; item; item = item->next)
    if (item->field) WEFT_TRY(weft_halo_update(item->field));
  WEFT_TRY(weft_wait(context)); /* what a failed task left must not replace a good checkpoint */
  for (weft_item *item = checkpoint->items; item; item = item->next) {
    const void *rows = NULL;
    WEFT_TRY_ALL(context, find_rows(job, item, &rows));
    item->checksum = weft_item_checksum(checkpoint, item, rows);
  }
  WEFT_TRY_ALL(context, weft_rank(context) == 0 ? lay_out(job) : WEFT_OK);
  for (weft_item *item = checkpoint->items; item; item = item->next) {
    if (!item->shared_out) continue;
    weft_ranks_broadcast(checkpoint->comm, &item->offset, sizeof item->offset, 0);
    WEFT_TRY_ALL(context, write_rows(job, item));
  }
  return weft_agree(context, weft_rank(context) == 0 ? publish(job) : WEFT_OK);
}

weft_status weft_checkpoint_save(weft_checkpoint *checkpoint, const char *path) {
  WEFT_REQUIRE(checkpoint);
  WEFT_REQUIRE(path);
  WEFT_CHECK(checkpoint->space, WEFT_ERROR_ARGUMENT, "a checkpoint that was opened cannot be saved");
  saving job = {checkpoint, path, .descriptor = -1};
  WEFT_CHECK(snprintf(job.draft, sizeof job.draft, "%s.part", path) < (int)sizeof job.draft, WEFT_ERROR_ARGUMENT,
             "the path %.200s is too long", path);
  const weft_status status = save(&job);
  if (job.descriptor >= 0) (void)close(job.descriptor);
  if (job.descriptor >= 0 && status != WEFT_OK && weft_rank(checkpoint->context) == 0) (void)unlink(job.draft);
  weft_pool_free(&job.pool);
  return status;
}
