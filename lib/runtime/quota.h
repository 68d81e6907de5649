/* CPU quotas of control groups, as containers and batch systems set them. */
#ifndef WEFT_RUNTIME_QUOTA_H
#define WEFT_RUNTIME_QUOTA_H

#include <stdint.h>

typedef struct {
  int cores;      /* rounded up; 0 without a quota */
  uint64_t group; /* the same in all processes that draw on this quota */
} weft_quota;

/* The tightest quota on a process whose groups the file `membership` lists, under the mount point `root`. */
weft_quota weft_quota_read(const char *membership, const char *root);

#endif
