/* A checkpoint's life, its checksums, and Weft's manners towards HDF5. */
#include "lib/io/checkpoint.h"

#include "lib/runtime/context.h"
#include "lib/runtime/parallel.h"
#include "lib/runtime/ranks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

weft_status weft_checkpoint_allocate(weft_context *context, weft_checkpoint **checkpoint) {
  WEFT_NEW_ON_ALL(context, *checkpoint);
  **checkpoint = (weft_checkpoint){{0}, context, context->comm, .file = H5I_INVALID_HID};
  return WEFT_OK;
}

void weft_checkpoint_destroy(weft_checkpoint *checkpoint) {
  if (!checkpoint) return;
  weft_hdf5_close(checkpoint->file);
  weft_pool_free(&checkpoint->pool);
  free(checkpoint);
}

weft_status weft_item_name(weft_item *item, const char *group, const char *name) {
  const size_t length = name ? strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") : 0;
  WEFT_CHECK(length > 0 && length < 64 && !name[length], WEFT_ERROR_ARGUMENT,
             "a name in a checkpoint has 1 to 63 letters, digits and underscores, unlike \"%.80s\"", name ? name : "");
  (void)snprintf(item->path, sizeof item->path, "/%s/%s", group, name);
  return WEFT_OK;
}

size_t weft_item_row_bytes(const weft_item *item) {
  size_t bytes = item->type == WEFT_ITEM_TEXT ? 1 : 8;
  for (int axis = 1; axis < item->axes; axis++) bytes *= item->shape[axis];
  return bytes;
}

/* SplitMix64's output function. It is one to one, so no change of a single value goes unnoticed. */
static uint64_t scramble(uint64_t value, uint64_t index) {
  uint64_t z = value + (index + 1) * 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z ^ z >> 31;
}

typedef struct {
  const unsigned char *bytes;
  uint64_t first_word;
  _Atomic uint64_t sum;
} summing;

static weft_status sum_words(void *data, int64_t first, int64_t end) {
  summing *job = data;
  uint64_t sum = 0;
  for (int64_t i = first; i < end; i++) {
    uint64_t word = 0;
    memcpy(&word, job->bytes + 8 * i, 8);
    sum += scramble(word, job->first_word + (uint64_t)i);
  }
  job->sum += sum;
  return WEFT_OK;
}

/* A sum, so that ranks and threads may share it out in any way. */
uint64_t weft_item_checksum(const weft_checkpoint *checkpoint, const weft_item *item, const void *rows) {
  const int64_t words_a_row = (int64_t)weft_item_row_bytes(item) / 8, words = item->count * words_a_row;
  summing job = {rows, (uint64_t)(item->first * words_a_row)};
  if (weft_parallel_runs(checkpoint->context, words, 1 << 17, sum_words, &job) != WEFT_OK) sum_words(&job, 0, words);
  uint64_t sum = job.sum;
  for (int64_t i = 0; item->type == WEFT_ITEM_TEXT && i < item->count; i++) sum += scramble(job.bytes[i], (uint64_t)i);
  if (item->shared_out) weft_ranks_allreduce(checkpoint->comm, &sum, 1, MPI_UINT64_T, MPI_SUM);
  return sum;
}

weft_hdf5_printer weft_hdf5_silence(void) {
  weft_hdf5_printer printer = {0};
  H5Eget_auto2(H5E_DEFAULT, &printer.function, &printer.data);
  H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
  return printer;
}

void weft_hdf5_restore(weft_hdf5_printer printer) { H5Eset_auto2(H5E_DEFAULT, printer.function, printer.data); }

/* The file format of HDF5 1.8 is the first with checksums on its own structures. Locks serve nothing, since a file
 * never changes once it has its name, and many parallel file systems refuse them. The driver is named because the
 * variable HDF5_DRIVER could pick one whose addresses are no offsets in the file. */
hid_t weft_hdf5_access(void) {
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_fapl_sec2(access);
  H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18);
  H5Pset_file_locking(access, false, true);
  return access;
}

void weft_hdf5_close(hid_t identifier) {
  if (identifier >= 0) H5Idec_ref(identifier);
}
