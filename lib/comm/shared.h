/* Memory that the other ranks of a node can map. It has no name in any file system, so nothing is left behind and no
 * size limit of /dev/shm applies. */
#ifndef WEFT_COMM_SHARED_H
#define WEFT_COMM_SHARED_H

#include <weft/context.h>

/* What another process needs to map a region. */
typedef struct {
  int process, file;
  uint64_t device, inode;
  size_t bytes;
} weft_shared_key;

/* Starts as {0}. */
typedef struct {
  char *memory;
  weft_shared_key key;
  bool open; /* others can map it */
} weft_shared;

/* Zeroed. It is private if the rank shares with none, if the system refuses, or if file descriptors are running short.
 */
weft_status weft_shared_create(const weft_context *context, size_t bytes, weft_shared *region);

/* Maps another process's region, if it can. */
bool weft_shared_map(const weft_shared_key *key, weft_shared *region);

/* memcpy, for one of some copies that move `total` bytes together. */
void weft_shared_copy(char *to, const char *from, size_t bytes, size_t total);

/* Nobody else will map it: gives its file descriptor back. */
void weft_shared_close(weft_shared *region);

/* The memory lasts until the last process that mapped it does this. */
void weft_shared_destroy(weft_shared *region);

#endif
