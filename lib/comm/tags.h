/* Message tags. Tasks run in any order, so each series of messages keeps tags of its own for as long as it exists.
 * Ranks that reserve and release in the same order get the same tags, without communicating. */
#ifndef WEFT_COMM_TAGS_H
#define WEFT_COMM_TAGS_H

#include <weft/context.h>

/* Lies within its owner. Starts as {0}. */
typedef struct weft_tag_range {
  int first, count;
  struct weft_tag_range *next;
} weft_tag_range;

weft_status weft_tags_reserve(weft_context *context, int count, weft_tag_range *range);

/* For the ranks of `group` alone, which communicate to find tags that none of them uses. Fails on all or none. */
weft_status weft_tags_reserve_among(weft_context *context, MPI_Comm group, int count, weft_tag_range *range);

/* Once this rank's messages with these tags are done. Takes a range that was never reserved. */
void weft_tags_release(weft_context *context, weft_tag_range *range);

#endif
