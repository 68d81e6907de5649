/* Layouts: which part owns each entry of a distributed vector, and which parts keep ghost copies of it. */
#ifndef WEFT_LAYOUT_H
#define WEFT_LAYOUT_H

#include <weft/context.h>

WEFT_BEGIN_API

typedef struct weft_layout weft_layout;

typedef struct {
  weft_global first;
  weft_local count;
} weft_range;

/** One part of a rank. Its entries have global indices, which are not negative and need not be dense. Its ghosts are
 *  entries that any part owns, on this rank or another, in any order: ghost k copies entry `ghosts[k]`. */
typedef struct {
  weft_global first; /**< It owns `first` to `first + owned_count - 1`, unless `ranges` or `ids` is set. */
  weft_local owned_count;
  weft_local ghost_count;
  const weft_global *ghosts;
  int range_count;
  const weft_range *ranges; /**< It owns these ranges, one after the other. Their counts add up to `owned_count`. */
  const weft_global *ids;   /**< Its entry i has the index `ids[i]`. */
} weft_layout_part;

/** Makes a layout from this rank's parts, of which weft_part_count() keep every worker busy. Parts may be empty.
 *  Collective. Copies `parts` and their arrays. */
weft_status weft_layout_create(weft_context *context, int part_count, const weft_layout_part *parts,
                               weft_layout **layout);

/** An entry, named by where it is. */
typedef struct {
  int rank;
  int part;
  weft_local index;
} weft_location;

typedef struct {
  weft_local owned_count;
  weft_local ghost_count;
  const weft_location *ghosts;
} weft_located_part;

/** Makes a layout for an application that knows the owner of each ghost, and has no global indices. Entries get theirs
 *  in order of rank and part; weft_layout_get_part() shows no `ghosts`. Collective. Keeps nothing of `parts`. */
weft_status weft_layout_create_located(weft_context *context, int part_count, const weft_located_part *parts,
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

/** Options of a ghost exchange, the same on all ranks. */
typedef struct {
  int first_column;
  int column_count;         /**< Default: all from `first_column` on. */
  bool single_precision;    /**< Round doubles to floats on their way, which halves the messages. */
  weft_reduction reduction; /**< For accumulating. Minima and maxima leave the ghosts as they are. */
} weft_halo_options;

WEFT_END_API
#endif
