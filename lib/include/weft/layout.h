/* Layouts: which part owns each entry of a distributed vector, and which parts keep ghost copies of it. */
#ifndef WEFT_LAYOUT_H
#define WEFT_LAYOUT_H

#include <weft/context.h>

WEFT_BEGIN_API

typedef struct weft_layout weft_layout;

/** One part of a rank. It owns the entries `first` to `first + owned_count - 1`. Its ghosts are entries that other
 *  parts own, on this rank or another, in any order. Ghost k of a vector's part copies entry `ghosts[k]`. */
typedef struct {
  weft_global first;
  weft_local owned_count;
  weft_local ghost_count;
  const weft_global *ghosts;
} weft_layout_part;

/** Makes a layout from this rank's parts, of which weft_part_count() keep every worker busy. Parts may be empty.
 *  Collective. Copies `parts` and their ghosts. */
weft_status weft_layout_create(weft_context *context, int part_count, const weft_layout_part *parts,
                               weft_layout **layout);

/** Makes a layout without ghosts: this rank's `owned_count` entries follow those of the lower ranks and are cut evenly
 *  into weft_part_count() parts. Collective. */
weft_status weft_layout_create_even(weft_context *context, weft_global owned_count, weft_layout **layout);

/** Destroy the layout's vectors first. Collective. */
void weft_layout_destroy(weft_layout *layout);

weft_context *weft_layout_context(const weft_layout *layout);

/** The number of owned entries on all ranks. */
weft_global weft_layout_size(const weft_layout *layout);

int weft_layout_part_count(const weft_layout *layout);

/** Part `part` of this rank. Valid as long as the layout. */
const weft_layout_part *weft_layout_get_part(const weft_layout *layout, int part);

WEFT_END_API
#endif
