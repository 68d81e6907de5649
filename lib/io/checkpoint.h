/* What the writer and the reader of checkpoints share. */
#ifndef WEFT_IO_CHECKPOINT_H
#define WEFT_IO_CHECKPOINT_H

#include "lib/fem/listing.h"

#include <hdf5.h>
#include <weft/checkpoint.h>

/* The root group's attribute of this name holds the version of the format. */
#define WEFT_CHECKPOINT_MARK "weft_checkpoint"
enum { WEFT_CHECKPOINT_VERSION = 1 };

typedef enum { WEFT_ITEM_REALS, WEFT_ITEM_INTEGERS, WEFT_ITEM_TEXT } weft_item_type;

/* A dataset, and the rows of it that this rank has. */
typedef struct weft_item {
  char path[80];
  weft_item_type type;
  int axes;
  hsize_t shape[3]; /* a text has one axis, of bytes, with a zero at its end */
  bool shared_out;  /* its rows are cells; else every rank has all */
  int64_t first, count;
  void *rows;

  /* For the writer. */
  weft_vector *field; /* from which the rows are made when they are needed */
  uint64_t checksum;
  haddr_t offset;
  struct weft_item *next;
} weft_item;

struct weft_checkpoint {
  weft_pool pool;
  weft_context *context;
  MPI_Comm comm;

  /* Of one that is put together. */
  weft_space *space;
  weft_item *items;
  int64_t first_cell;

  /* Of one that is read. */
  char *path;
  hid_t file;
  const weft_mesh *mesh; /* the last one made */
};

/* An empty checkpoint. Collective. */
weft_status weft_checkpoint_allocate(weft_context *context, weft_checkpoint **checkpoint);

/* Like the public calls for fields, but of u's first columns only. */
weft_status weft_checkpoint_put_columns(weft_checkpoint *checkpoint, const char *name, weft_vector *u, int columns);
weft_status weft_checkpoint_get_columns(weft_checkpoint *checkpoint, const char *name, weft_space *space,
                                        weft_vector *u, int columns);

/* False only if the file is known to lack them. Collective. */
bool weft_checkpoint_has_numbers(const weft_checkpoint *checkpoint, const char *name);

/* A mark for each of the rank's cells. */
weft_status weft_checkpoint_put_marks(weft_checkpoint *checkpoint, const weft_mark *marks);
weft_status weft_checkpoint_get_marks(weft_checkpoint *checkpoint, weft_pool *pool, weft_mark **marks);

/* Checks the name, and sets the item's path to "/group/name". */
weft_status weft_item_name(weft_item *item, const char *group, const char *name);

size_t weft_item_row_bytes(const weft_item *item);

/* Of the whole item, from the rows of each rank. Collective. */
uint64_t weft_item_checksum(const weft_checkpoint *checkpoint, const weft_item *item, const void *rows);

/* HDF5 prints its errors unless told not to. The application's own choice is put back after each call. */
typedef struct {
  H5E_auto2_t function;
  void *data;
} weft_hdf5_printer;

weft_hdf5_printer weft_hdf5_silence(void);
void weft_hdf5_restore(weft_hdf5_printer printer);

/* How files are opened and made. Negative if HDF5 fails. */
hid_t weft_hdf5_access(void);

/* Closes any kind of identifier, unless it is negative. */
void weft_hdf5_close(hid_t identifier);

#endif
