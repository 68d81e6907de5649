/* Visits the cells of a space on the host, on one thread or on several. */
#include "lib/fem/cell.h"
#include "lib/runtime/parallel.h"

/* A share is the slots that a thread takes at a time. */
enum { SHARE = 64 };

/* Unless each thread has a part of its own, they write to one at once, if it has this many shares. */
enum { SHARES_WORTH_COLOURING = 32, COLOURS = 32 };

typedef struct {
  const weft_space *space;
  weft_vector *vector;
  weft_access access;
  weft_cell_visitor visit;
  void *data;
  double *owned[WEFT_MAX_PARTS], *ghosts[WEFT_MAX_PARTS];
  int first_shares[WEFT_MAX_PARTS + 1];
  int *chosen; /* the shares of one colour */
} tour;

static weft_status visit_slots(const tour *t, int index, weft_local first, weft_local end) {
  const weft_space_part *part = &t->space->parts[index];
  weft_cell_view view = {.owned = t->owned[index], t->ghosts[index]};
  for (weft_local slot = first; slot < end && slot < part->plan.slot_count; slot++) {
    if (part->leaves[slot] < 0) continue;
    weft_space_load_cell(t->space, index, slot, &view);
    view.block = t->vector ? weft_vector_block(t->vector) : 0;
    WEFT_TRY(t->visit(&view, t->data));
  }
  return WEFT_OK;
}

static weft_status visit_part(void *data, int part) { return visit_slots(data, part, 0, INT32_MAX); }

static weft_status visit_share(void *data, int share) {
  const tour *t = data;
  int part = 0;
  while (share >= t->first_shares[part + 1]) part++;
  const weft_local first = (share - t->first_shares[part]) * SHARE;
  return visit_slots(t, part, first, first + SHARE);
}

static weft_status visit_chosen(void *data, int index) {
  return visit_share(data, ((const tour *)data)->chosen[index]);
}

/* The first colour that no earlier share has at this one's corners, or COLOURS. `taken` has a bit for each, by node. */
static int choose_colour(const weft_space *space, const weft_space_part *part, int share, uint32_t *taken) {
  weft_local corners[8 * SHARE];
  int count = 0, colour = 0;
  uint32_t near = 0;
  for (weft_local slot = share * SHARE; slot < (share + 1) * SHARE && slot < part->plan.slot_count; slot++)
    for (int i = 0; part->leaves[slot] >= 0 && i < 1 << space->dimension; i++) {
      corners[count] =
          weft_part_node(part, weft_part_indices(part, slot)[weft_corner_node(space, i) * part->plan.group]);
      near |= taken[corners[count++]];
    }
  while (colour < COLOURS && near >> colour & 1) colour++;
  for (int i = 0; i < count && colour < COLOURS; i++) taken[corners[i]] |= 1U << colour;
  return colour;
}

/* Shares of one colour have no node in common. So the order of a node's sum does not depend on the threads. */
static weft_status visit_by_colour(tour *t, int index, weft_pool *pool) {
  const weft_space_part *part = &t->space->parts[index];
  const int first = t->first_shares[index], count = t->first_shares[index + 1] - first;
  if (count < SHARES_WORTH_COLOURING) return visit_part(t, index);
  uint32_t *taken = NULL;
  int *colours = NULL;
  WEFT_NEW(pool, taken, part->plan.owned_count + part->plan.ghost_count);
  WEFT_NEW(pool, colours, count);
  WEFT_NEW(pool, t->chosen, count);
  for (int share = 0; share < count; share++) colours[share] = choose_colour(t->space, part, share, taken);
  for (int colour = 0; colour < COLOURS; colour++) {
    int chosen = 0;
    for (int share = 0; share < count; share++)
      if (colours[share] == colour) t->chosen[chosen++] = first + share;
    WEFT_TRY(weft_parallel(t->space->context, chosen, visit_chosen, t));
  }
  for (int share = 0; share < count; share++)
    if (colours[share] == COLOURS) WEFT_TRY(visit_share(t, first + share));
  return WEFT_OK;
}

static weft_status visit_all(tour *t) {
  const weft_space *space = t->space;
  if (t->access == WEFT_READ) return weft_parallel(space->context, t->first_shares[space->part_count], visit_share, t);
  if (!space->parts->on_gpu && space->part_count > 1)
    return weft_parallel(space->context, space->part_count, visit_part, t);
  weft_status status = WEFT_OK;
  for (int part = 0; part < space->part_count && status == WEFT_OK; part++) {
    weft_pool pool = {0};
    status = visit_by_colour(t, part, &pool);
    weft_pool_free(&pool);
  }
  return status;
}

static weft_status acquire(tour *t, int part) {
  return t->vector ? weft_vector_acquire(t->vector, part, t->access, &t->owned[part], &t->ghosts[part]) : WEFT_OK;
}

weft_status weft_space_visit(const weft_space *space, weft_vector *v, weft_access access, weft_cell_visitor visit,
                             void *data) {
  tour t = {space, v, access, visit, data};
  for (int part = 0; part < space->part_count; part++) {
    WEFT_TRY(acquire(&t, part));
    const weft_status status = visit_part(&t, part);
    weft_vector_release(v, part);
    WEFT_TRY(status);
  }
  return WEFT_OK;
}

weft_status weft_space_visit_parallel(const weft_space *space, weft_vector *v, weft_access access,
                                      weft_cell_visitor visit, void *data) {
  tour t = {space, v, access, visit, data};
  weft_status status = WEFT_OK;
  int held = 0;
  for (; held < space->part_count && (status = acquire(&t, held)) == WEFT_OK; held++)
    t.first_shares[held + 1] = t.first_shares[held] + (space->parts[held].plan.slot_count + SHARE - 1) / SHARE;
  if (status == WEFT_OK) status = visit_all(&t);
  while (held-- > 0) weft_vector_release(v, held);
  return status;
}
