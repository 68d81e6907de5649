/* Checkpoints: a mesh, fields on it, numbers and texts, in one HDF5 file. doc/checkpoints.md gives the format. */
#ifndef WEFT_CHECKPOINT_H
#define WEFT_CHECKPOINT_H

#include <weft/space.h>

WEFT_BEGIN_API

/** It is either put together and saved, or opened and read. A name has 1 to 63 ASCII letters, digits and underscores.
 *  Every call is collective. All ranks must see the file, and give the same names, numbers and texts. */
typedef struct weft_checkpoint weft_checkpoint;

/** Starts a checkpoint of the space's mesh. The space must last until it is saved. */
weft_status weft_checkpoint_create(weft_space *space, weft_checkpoint **checkpoint);

/** Keeps u, a vector of doubles of the space, which must last until the checkpoint is saved. */
weft_status weft_checkpoint_put_field(weft_checkpoint *checkpoint, const char *name, weft_vector *u);

/** These two copy what they are given. */
weft_status weft_checkpoint_put_numbers(weft_checkpoint *checkpoint, const char *name, int count, const double *values);
weft_status weft_checkpoint_put_text(weft_checkpoint *checkpoint, const char *name, const char *text);

/** Writes `path`.part, and renames it once all of it is on the disk: whatever happens, `path` is the file that it was
 *  or the whole new one. Waits for the fields, and updates their ghosts. */
weft_status weft_checkpoint_save(weft_checkpoint *checkpoint, const char *path);

/** Here and below, a file that is damaged, or lacks what is asked for, gives WEFT_ERROR_INPUT. */
weft_status weft_checkpoint_open(weft_context *context, const char *path, weft_checkpoint **checkpoint);

/** Makes the saved mesh anew, from any mesh `like` of the same box or Gmsh file; another is refused. On as many ranks
 *  as saved it, each has the cells that it had; on others they are spread evenly. */
weft_status weft_checkpoint_get_mesh(weft_checkpoint *checkpoint, const weft_mesh *like, weft_mesh **mesh);

/** Gives u, ghosts included, the bits that were saved. Its space is on the mesh from the last call, and has the saved
 *  degree. Waits for u. */
weft_status weft_checkpoint_get_field(weft_checkpoint *checkpoint, const char *name, weft_space *space, weft_vector *u);

/** What these two give lasts as long as the checkpoint. */
weft_status weft_checkpoint_get_numbers(weft_checkpoint *checkpoint, const char *name, int *count,
                                        const double **values);
weft_status weft_checkpoint_get_text(weft_checkpoint *checkpoint, const char *name, const char **text);

/** Not collective. */
void weft_checkpoint_destroy(weft_checkpoint *checkpoint);

WEFT_END_API
#endif
