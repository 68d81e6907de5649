/* One cell of a space at a time, on the host. */
#include "lib/fem/cell.h"

#include "codelets/element/constraints.h"
#include "lib/runtime/parallel.h"

static void load_cell(const weft_space_part *part, const weft_cell_run *run, weft_local cell, weft_cell_view *view) {
  const weft_cell_plan *plan = &part->plan;
  const int size = view->space->cell_size, map_size = weft_map_size(plan->dimension, run->kind);
  view->slot = run->first_slot + cell;
  view->leaf = &view->space->mesh->leaves[part->leaves[view->slot]];
  view->hanging = ((const int32_t *)weft_part_array(part, plan->hanging))[view->slot];
  const double *map = (const double *)weft_part_array(part, run->maps) + weft_interleaved(cell, map_size, plan->group);
  for (int k = 0; k < map_size; k++) view->geometry.terms[k] = map[k * plan->group];
  const uint32_t *indices =
      (const uint32_t *)weft_part_array(part, plan->indices) + weft_interleaved(view->slot, size, plan->group);
  const int32_t *extra_nodes = weft_part_array(part, plan->extra_nodes);
  for (int k = 0; k < size; k++) {
    const uint32_t index = indices[k * plan->group], low = index & WEFT_NODE_MASK;
    view->nodes[k] = part->on_gpu && index >> WEFT_TAG_SHIFT == WEFT_EXTRA ? extra_nodes[low] : (weft_local)low;
  }
}

void weft_space_load_cell(const weft_space *space, int index, weft_local slot, weft_cell_view *view) {
  const weft_space_part *part = &space->parts[index];
  const weft_cell_run *run = part->plan.runs;
  while (slot >= run->first_slot + run->count) run++;
  view->space = space;
  view->part = index;
  view->owned_count = part->plan.owned_count;
  view->block = 0;
  if (view->geometry.dimension == 0 || view->geometry.kind != run->kind)
    view->geometry = (weft_geometry){space->dimension, run->kind};
  load_cell(part, run, slot - run->first_slot, view);
}

weft_status weft_space_find_slots(const weft_space *space, weft_pool *pool, weft_local **slots) {
  WEFT_NEW(pool, *slots, space->mesh->leaf_count);
  for (const weft_space_part *part = space->parts; part < space->parts + space->part_count; part++)
    for (weft_local slot = 0; slot < part->plan.slot_count; slot++)
      if (part->leaves[slot] >= 0) (*slots)[part->leaves[slot]] = slot;
  return WEFT_OK;
}

/* The slots that a thread takes at a time. */
enum { SLOTS_A_SHARE = 64 };

typedef struct {
  const weft_space *space;
  weft_vector *vector;
  weft_access access;
  weft_cell_visitor visit;
  void *data;
  double *owned[WEFT_MAX_PARTS], *ghosts[WEFT_MAX_PARTS];
  int first_shares[WEFT_MAX_PARTS + 1];
} tour;

static weft_status visit_slots(const tour *t, int index, weft_local first, weft_local end) {
  const weft_space_part *part = &t->space->parts[index];
  weft_cell_view view = {t->space,
                         index,
                         .owned = t->owned[index],
                         t->ghosts[index],
                         part->plan.owned_count,
                         t->vector ? weft_vector_block(t->vector) : 0};
  for (const weft_cell_run *run = part->plan.runs; run < part->plan.runs + part->plan.run_count; run++) {
    view.geometry = (weft_geometry){part->plan.dimension, run->kind};
    for (weft_local cell = first > run->first_slot ? first - run->first_slot : 0;
         cell < run->count && run->first_slot + cell < end; cell++) {
      load_cell(part, run, cell, &view);
      WEFT_TRY(t->visit(&view, t->data));
    }
  }
  return WEFT_OK;
}

static weft_status visit_part(void *data, int part) { return visit_slots(data, part, 0, INT32_MAX); }

static weft_status visit_share(void *data, int share) {
  const tour *t = data;
  int part = 0;
  while (share >= t->first_shares[part + 1]) part++;
  const weft_local first = (share - t->first_shares[part]) * SLOTS_A_SHARE;
  return visit_slots(t, part, first, first + SLOTS_A_SHARE);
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
    t.first_shares[held + 1] =
        t.first_shares[held] + (space->parts[held].plan.slot_count + SLOTS_A_SHARE - 1) / SLOTS_A_SHARE;
  if (status == WEFT_OK)
    status = access == WEFT_READ ? weft_parallel(space->context, t.first_shares[held], visit_share, &t)
                                 : weft_parallel(space->context, held, visit_part, &t);
  while (held-- > 0) weft_vector_release(v, held);
  return status;
}

bool weft_cell_node_hangs(const weft_cell_view *cell, int k) {
  return cell->hanging && (cell->hanging & weft_node_hanging_bits(cell->space->dimension, cell->space->nodes.count, k));
}

void weft_cell_node_position(const weft_cell_view *cell, int k, double position[3]) {
  const weft_rule *nodes = &cell->space->nodes;
  const bool hangs = weft_cell_node_hangs(cell, k);
  double reference[3] = {0};
  for (int d = 0; d < cell->space->dimension; d++, k /= nodes->count) {
    reference[d] = nodes->points[k % nodes->count];
    if (hangs) reference[d] = 2 * reference[d] + (cell->hanging >> (WEFT_UPPER_HALF_SHIFT + d) & 1 ? -1 : 1);
  }
  const weft_map_point point = weft_geometry_at(&cell->geometry, reference);
  for (int d = 0; d < 3; d++) position[d] = point.position[d];
}

void weft_cell_resolve(const weft_cell_view *cell, bool transposed, double *values) {
  const int n = cell->space->nodes.count;
  const weft_team team = {.hanging = cell->hanging, .any_hanging = cell->hanging};
  if (cell->hanging)
    weft_resolve_hanging((weft_shape){cell->space->dimension, n, n, n, 1}, &team, cell->space->half.entries, transposed,
                         values);
}

void weft_cell_read(const weft_cell_view *cell, int column, double *values) {
  for (int k = 0; k < cell->space->cell_size; k++) values[k] = weft_cell_entry(cell, k)[column];
  weft_cell_resolve(cell, false, values);
}

void weft_cell_add(const weft_cell_view *cell, int column, double *values) {
  weft_cell_resolve(cell, true, values);
  for (int k = 0; k < cell->space->cell_size; k++) weft_cell_entry(cell, k)[column] += values[k];
}

weft_map_point weft_cell_point(const weft_cell_view *cell, const weft_rule *rule, int k, double *weight) {
  double reference[3] = {0}, product = 1;
  for (int d = 0; d < cell->space->dimension; d++, k /= rule->count) {
    reference[d] = rule->points[k % rule->count];
    product *= rule->weights[k % rule->count];
  }
  if (weight) *weight = product;
  return weft_geometry_at(&cell->geometry, reference);
}
