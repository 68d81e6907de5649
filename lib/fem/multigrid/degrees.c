/* Interpolation between two degrees on one mesh: which cell claims each high node, and where its values come from.
 *
 * A part may own a node that hangs in all of its cells. The node then lies on a coarser face or edge, whose low nodes
 * such a cell has too. So that cell comes a second time, raw: with those nodes' values, not its own. */
#include "lib/fem/multigrid/degrees.h"

#include "lib/fem/rules.h"
#include "lib/linalg/vector.h"
#include "lib/runtime/ranks.h"
#include "lib/runtime/submit.h"

#include <stdlib.h>

typedef struct weft_degree_part {
  weft_degree_arguments arguments;
  weft_buffer claims;
} degree_part;

typedef struct {
  const weft_form_operator *high, *low;
  const weft_local *low_slots; /* by leaf */
  weft_rows *gather;
  int index;
  degree_part *part;
  weft_pool pool;
  bool *taken, *low_fixed; /* by node */
  int32_t *starts, *nodes;
  uint16_t *places;
  int32_t count; /* of claims */

  /* The group that is being filled. */
  int group, lanes;
  weft_cell_view *high_cells, *low_cells;
} builder;

static bool is_open(const builder *b, weft_local node) { return node < b->high_cells->owned_count && !b->taken[node]; }

static void claim(builder *b, int lane, int k, int place) {
  b->taken[b->nodes[b->count] = b->high_cells[lane].nodes[k]] = true;
  b->places[b->count++] = (uint16_t)(place + lane);
}

/* In the order in which the space numbers its nodes. */
static void claim_group(builder *b, bool raw) {
  const weft_space *space = b->high->space;
  const int n = space->nodes.count;
  for (int k = 0; k < space->cell_size; k++) {
    const int place = weft_degree_place(n, b->group, k % n, k / n % n, k / n / n, 0);
    for (int lane = 0; lane < b->lanes; lane++) {
      const weft_cell_view *cell = &b->high_cells[lane];
      if (is_open(b, cell->nodes[k]) && (raw || !cell->hanging || !weft_cell_node_hangs(cell, k)))
        claim(b, lane, k, place);
    }
  }
}

static void gather_node(const builder *b, const weft_cell_view *cell, int k, double weight) {
  if (weight != 0 && !b->low_fixed[cell->nodes[k]])
    weft_rows_push(b->gather, weft_space_node_index(cell->space, b->index, cell->nodes[k]), weight);
}

static void gather_value(const builder *b, const weft_cell_view *cell, int k, bool raw) {
  if (raw || !cell->hanging || !weft_cell_node_hangs(cell, k)) {
    gather_node(b, cell, k, 1);
    return;
  }
  double weights[WEFT_CUBE];
  for (int j = 0; j < cell->space->cell_size; j++) weights[j] = j == k;
  weft_cell_resolve(cell, true, weights);
  for (int j = 0; j < cell->space->cell_size; j++) gather_node(b, cell, j, weights[j]);
}

static weft_status end_group(builder *b, bool raw) {
  const int size = b->low->space->cell_size;
  if (b->lanes == 0) return WEFT_OK;
  claim_group(b, raw);
  b->starts[++b->part->arguments.group_count] = b->count;
  WEFT_TRY(weft_rows_reserve(b->gather, (weft_global)b->lanes * size * size));
  for (int k = 0; k < size; k++)
    for (int lane = 0; lane < b->group; lane++) {
      if (lane < b->lanes) gather_value(b, &b->low_cells[lane], k, raw);
      weft_rows_end_row(b->gather);
    }
  b->lanes = 0;
  return WEFT_OK;
}

static bool has_open_node(const builder *b, const weft_cell_view *cell) {
  for (int k = 0; k < cell->space->cell_size; k++)
    if (is_open(b, cell->nodes[k])) return true;
  return false;
}

static weft_status take_cells(builder *b, bool raw) {
  const weft_space_part *part = &b->high->space->parts[b->index];
  const int32_t *hanging = weft_part_array(part, part->plan.hanging);
  for (weft_local slot = 0; slot < part->plan.slot_count; slot++) {
    if (part->leaves[slot] >= 0 && (!raw || hanging[slot])) {
      weft_space_load_cell(b->high->space, b->index, slot, &b->high_cells[b->lanes]);
      weft_space_load_cell(b->low->space, b->index, b->low_slots[part->leaves[slot]], &b->low_cells[b->lanes]);
      b->lanes += !raw || has_open_node(b, &b->high_cells[b->lanes]);
    }
    if (raw ? b->lanes == b->group : (slot + 1) % b->group == 0) WEFT_TRY(end_group(b, raw));
  }
  return end_group(b, raw);
}

static weft_degree_arguments describe(const weft_space *high, const weft_space *low, int block, weft_type type) {
  weft_degree_arguments arguments = {high->dimension, high->nodes.count, .block = block, .single = type == WEFT_FLOAT};
  weft_rule_fold(weft_basis_values(&low->nodes, high->nodes.count, high->nodes.points), 1, arguments.matrix);
  return arguments;
}

static weft_status build_part(builder *b) {
  const weft_cell_plan *plan = &b->high->space->parts[b->index].plan, *low = &b->low->space->parts[b->index].plan;
  weft_degree_arguments *arguments = &b->part->arguments;
  size_t lines = 0;
  weft_reserve(&lines, 2 * (size_t)(plan->slot_count / plan->group) + 1, sizeof *b->starts);
  arguments->claimed_nodes = weft_reserve(&lines, (size_t)plan->owned_count, sizeof *b->nodes);
  arguments->places = weft_reserve(&lines, (size_t)plan->owned_count, sizeof *b->places);
  WEFT_TRY(weft_buffer_create(b->high->space->context, WEFT_BUFFER_CONSTANT, lines, 64, &b->part->claims));
  b->starts = b->part->claims.host;
  b->nodes = (void *)((char *)b->part->claims.host + arguments->claimed_nodes);
  b->places = (void *)((char *)b->part->claims.host + arguments->places);
  b->group = plan->group;
  WEFT_NEW(&b->pool, b->high_cells, b->group);
  WEFT_NEW(&b->pool, b->low_cells, b->group);
  WEFT_NEW(&b->pool, b->taken, plan->owned_count + plan->ghost_count);
  WEFT_NEW(&b->pool, b->low_fixed, low->owned_count + low->ghost_count);
  weft_form_find_fixed(b->high, b->index, b->taken);
  weft_form_find_fixed(b->low, b->index, b->low_fixed);
  WEFT_TRY(take_cells(b, false));
  return take_cells(b, true);
}

static weft_status build_parts(builder common, weft_degree_arguments arguments, weft_degree_transfer *t,
                               weft_global *rows) {
  const weft_space *space = common.high->space;
  weft_local *slots = NULL;
  WEFT_NEW(&t->pool, t->parts, space->part_count);
  WEFT_NEW(&t->pool, t->cuts, space->part_count + 1);
  t->part_count = space->part_count;
  for (int p = 0; p < t->part_count; p++)
    *rows += 2 * (weft_global)space->parts[p].plan.slot_count * common.low->space->cell_size;
  WEFT_TRY(weft_rows_begin(common.gather, *rows));
  WEFT_TRY(weft_space_find_slots(common.low->space, &t->pool, &slots));
  for (int p = 0; p < t->part_count; p++) {
    builder b = {common.high, common.low, slots, common.gather, p, &t->parts[p]};
    b.part->arguments = arguments;
    const weft_status status = build_part(&b);
    weft_pool_free(&b.pool);
    WEFT_TRY(status);
    t->cuts[p + 1] = common.gather->count;
  }
  *rows = common.gather->count;
  weft_rows_sort(common.gather);
  return WEFT_OK;
}

weft_status weft_degree_transfer_create(const weft_form_operator *high, const weft_form_operator *low, int block,
                                        weft_type type, weft_degree_transfer *transfer, weft_rows *gather) {
  weft_context *context = transfer->context = high->space->context;
  weft_global rows = 0;
  WEFT_TRY_ALL(context, build_parts((builder){high, low, .gather = gather},
                                    describe(high->space, low->space, block, type), transfer, &rows));
  const weft_global first = weft_ranks_offset(high->space->mesh->coarse->comm, rows);
  weft_layout_part parts[WEFT_MAX_PARTS];
  for (int p = 0; p < transfer->part_count; p++)
    parts[p] = (weft_layout_part){first + transfer->cuts[p], transfer->cuts[p + 1] - transfer->cuts[p]};
  WEFT_TRY(weft_layout_create(context, transfer->part_count, parts, &transfer->layout));
  return weft_vector_create_typed(transfer->layout, block, type, &transfer->cells);
}

/* Each task that reads the claims uses the cells too, so destroying those waits for all of them. */
void weft_degree_transfer_destroy(weft_degree_transfer *transfer) {
  weft_vector_destroy(transfer->cells);
  weft_layout_destroy(transfer->layout);
  for (int p = 0; p < transfer->part_count; p++) weft_buffer_destroy(&transfer->parts[p].claims);
  weft_pool_free(&transfer->pool);
}

static weft_status submit(const weft_degree_transfer *t, weft_vector *high, weft_vector *image) {
  for (int p = 0; p < t->part_count; p++) {
    weft_degree_arguments arguments = t->parts[p].arguments;
    arguments.down = image != NULL;
    const struct starpu_data_descr buffers[] = {{t->parts[p].claims.handle, STARPU_R},
                                                {weft_vector_owned(t->cells, p), image ? STARPU_W : STARPU_R},
                                                {weft_vector_owned(high, p), image ? STARPU_R : STARPU_RW},
                                                {image ? weft_vector_owned(image, p) : NULL, STARPU_R}};
    if (arguments.group_count > 0)
      WEFT_TRY(weft_submit(t->context, &(weft_task){.codelet = &weft_degree_transfer_codelet,
                                                    .worker = weft_home(t->context, p),
                                                    .arguments = &arguments,
                                                    .arguments_size = sizeof arguments,
                                                    .buffers = buffers,
                                                    .buffer_count = image ? 4 : 3,
                                                    .work = 3.0 * (double)t->parts[p].claims.bytes * high->block}));
  }
  return WEFT_OK;
}

weft_status weft_degree_transfer_down(const weft_degree_transfer *transfer, weft_vector *b, weft_vector *image) {
  return submit(transfer, b, image);
}

weft_status weft_degree_transfer_up(const weft_degree_transfer *transfer, weft_vector *x) {
  return submit(transfer, x, NULL);
}
