/* The plan of a ghost exchange: which entries go between which parts. It holds no values, so any number of vectors and
 * exchanges share it. */
#ifndef WEFT_COMM_PLAN_H
#define WEFT_COMM_PLAN_H

#include "lib/runtime/buffer.h"
#include "lib/runtime/pool.h"

#include <weft/layout.h>

/* An update goes from the owned side of some parts to the ghost side of others, and an accumulation the other way. */
typedef enum { WEFT_OWNED_SIDE, WEFT_GHOST_SIDE, WEFT_SIDES } weft_side_name;

/* The entries of a side that pair up, in order, with those of a segment on the other side of one part. */
typedef struct {
  int rank, part;
  weft_local position, count;  /* within the side */
  weft_local peer_position;    /* within the peer's side */
  weft_local consecutive;      /* the first index if they rise by one, else -1 */
  weft_local peer_consecutive; /* the same for the peer's indices */
  int number; /* the same at both ends; no other ghost segment between the two ranks, that way, has it */
} weft_segment;

typedef struct {
  weft_local count;
  int segment_count;
  weft_segment *segments; /* by rank, then part */
  /* `count` indices into the part's array, their turns (see weft_move_arguments), and their partners' indices. */
  weft_buffer table;
  int turn_count;
} weft_side;

typedef struct {
  weft_pool pool;
  int part_count;
  weft_side (*sides)[WEFT_SIDES];
  int number_count; /* above every segment's number, on all ranks */
} weft_halo_plan;

/* `plan` starts as {0}. Collective. Destroy the plan even if this fails. */
weft_status weft_plan_create(weft_context *context, int part_count, const weft_located_part *parts,
                             weft_halo_plan *plan);
void weft_plan_destroy(weft_halo_plan *plan);

#endif
