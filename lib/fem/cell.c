/* One cell of a space at a time, on the host. */
#include "lib/fem/cell.h"

#include "codelets/element/constraints.h"

static void load_cell(const weft_space_part *part, const weft_cell_run *run, weft_local cell, weft_cell_view *view) {
  const weft_cell_plan *plan = &part->plan;
  const int size = view->space->cell_size, map_size = weft_map_size(plan->dimension, run->kind);
  view->slot = run->first_slot + cell;
  view->leaf = &view->space->mesh->leaves[part->leaves[view->slot]];
  view->hanging = ((const int32_t *)weft_part_array(part, plan->hanging))[view->slot];
  const double *map = (const double *)weft_part_array(part, run->maps) + weft_interleaved(cell, map_size, plan->group);
  for (int k = 0; k < map_size; k++) view->geometry.terms[k] = map[k * plan->group];
  const uint32_t *indices = weft_part_indices(part, view->slot);
  for (int k = 0; k < size; k++) view->nodes[k] = weft_part_node(part, indices[k * plan->group]);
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

void weft_cell_weights(const weft_space *space, double *weights) {
  const int n = space->nodes.count;
  const double *line = space->nodes.weights;
  for (int k = 0; k < space->cell_size; k++)
    weights[k] = line[k % n] * line[k / n % n] * (space->dimension == 3 ? line[k / n / n] : 1);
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
