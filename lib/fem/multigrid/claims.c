/* Which cell claims each high node, and where a cell's low values come from.
 *
 * The first cell that has a node claims it. If the node hangs there, it lies on a coarser face or edge, whose low nodes
 * the cell has too. So that cell comes a second time, raw: with those nodes' values, not its own. */
#include "lib/fem/multigrid/claims.h"

#include "lib/fem/slots.h"

#include "codelets/element/constraints.h"
#include "lib/runtime/group.h"
#include "lib/runtime/parallel.h"

#include <string.h>

enum { RUN_GROUPS = 64, MOST_NODES = WEFT_MAX_NODES * WEFT_MAX_NODES * WEFT_MAX_NODES };

/* Where a run of the space's groups begins in the table. It has room for all of its hanging cells to come again.
 * Raw cells take their claims from the end. */
typedef struct {
  int32_t group, claim;
} run_start;

typedef struct {
  const weft_form_operator *high, *low;
  const weft_local *low_slots;
  int index;
  weft_degree_part *part;
  const weft_space_part *cells;
  int lanes, size, low_size;
  run_start *starts;

  /* By a cell's node: the bits of codes that concern it, and its place. */
  int32_t hanging_bits[MOST_NODES], fixed_bits[MOST_NODES], low_fixed_bits[MOST_NODES];
  uint16_t places[MOST_NODES];
} builder;

typedef struct {
  int32_t front, back; /* the claims that are free */
  int raw_group, raw_lanes;
} cursor;

static void *array_at(const builder *b, size_t offset) { return (char *)b->part->table.host + offset; }

static const int32_t *hanging_codes(const builder *b) { return weft_part_array(b->cells, b->cells->plan.hanging); }

static const int32_t *touched(const builder *b) { return weft_part_array(b->cells, b->cells->plan.touched); }

static weft_status measure_run(void *data, int64_t first, int64_t end) {
  const builder *b = data;
  int32_t claims = 0, hanging = 0;
  if (b->cells->on_gpu) {
    const uint32_t *indices = weft_part_indices(b->cells, (weft_local)first * b->lanes);
    const int64_t count = (end - first) * b->lanes * b->size;
#pragma omp simd reduction(+ : claims)
    for (int64_t i = 0; i < count; i++) claims += indices[i] >> WEFT_TAG_SHIFT == 0;
  } else {
    claims = touched(b)[end] - touched(b)[first];
  }
  for (int64_t slot = first * b->lanes; slot < end * b->lanes; slot++) hanging += hanging_codes(b)[slot] != 0;
  b->starts[first / RUN_GROUPS + 1] = (run_start){(int32_t)(end - first) + (hanging + b->lanes - 1) / b->lanes, claims};
  return WEFT_OK;
}

static int32_t *sources_of(const builder *b, int group) {
  return (int32_t *)array_at(b, b->part->arguments.sources) + (size_t)group * b->lanes * b->low_size;
}

static void write_sources(const builder *b, weft_local slot, int32_t *sources) {
  const weft_space_part *low = &b->low->space->parts[b->index];
  const weft_local low_slot = b->low_slots[b->cells->leaves[slot]];
  const uint32_t *indices = weft_part_indices(low, low_slot);
  const int32_t fixed = weft_form_fixed_code(b->low, b->index, low_slot);
  for (int k = 0, size = b->low_size, lanes = b->lanes, group = low->plan.group; k < size; k++)
    sources[k * lanes] = fixed & b->low_fixed_bits[k] ? -1 : weft_part_node(low, indices[k * group]);
}

/* For each of a cell's nodes, the lanes that are the first to have it. */
static void find_firsts(const builder *b, int group, int lanes, uint32_t *firsts) {
  const uint32_t *indices = weft_part_indices(b->cells, group * b->lanes);
  const bool on_gpu = b->cells->on_gpu;
  const uint32_t low = on_gpu ? 0 : (uint32_t)touched(b)[group],
                 span = on_gpu ? 0 : (uint32_t)touched(b)[group + 1] - low;
  bool unseen[WEFT_CPU_GROUP * MOST_NODES + 1];
  memset(unseen, true, span);
  unseen[span] = false;
  for (int k = 0; k < b->size; k++, indices += b->lanes) {
    uint32_t bits = 0;
    for (int lane = 0; on_gpu && lane < lanes; lane++) bits |= (uint32_t)(indices[lane] >> WEFT_TAG_SHIFT == 0) << lane;
    for (int lane = 0; !on_gpu && lane < lanes; lane++) {
      const uint32_t place = (indices[lane] & WEFT_NODE_MASK) - low, at = place < span ? place : span;
      bits |= (uint32_t)unseen[at] << lane;
      unseen[at] = false;
    }
    firsts[k] = bits;
  }
}

/* Takes the cell's nodes that are fixed, or that hang, from its `firsts`, and claims the latter for a raw cell. */
static void take_constrained(const builder *b, weft_local slot, int lane, uint32_t *firsts, cursor *c) {
  const weft_degree_arguments *a = &b->part->arguments;
  const uint32_t *indices = weft_part_indices(b->cells, slot);
  const int32_t hanging = hanging_codes(b)[slot], fixed = weft_form_fixed_code(b->high, b->index, slot), end = c->back;
  for (int k = 0; (hanging || fixed) && k < b->size; k++) {
    if (!(firsts[k] >> lane & 1) || !((fixed & b->fixed_bits[k]) | (hanging & b->hanging_bits[k]))) continue;
    firsts[k] &= ~(1U << lane);
    if (fixed & b->fixed_bits[k]) continue;
    ((int32_t *)array_at(b, a->claimed_nodes))[--c->back] = (int32_t)(indices[k * b->lanes] & WEFT_NODE_MASK);
    ((uint16_t *)array_at(b, a->places))[c->back] = (uint16_t)(b->places[k] + c->raw_lanes);
  }
  if (c->back == end) return;
  weft_degree_group *raw = (weft_degree_group *)array_at(b, 0) + c->raw_group;
  *raw = (weft_degree_group){c->back, c->raw_lanes == 0 ? end : raw->end};
  write_sources(b, slot, sources_of(b, c->raw_group) + c->raw_lanes);
  c->raw_lanes = (c->raw_lanes + 1) % b->lanes;
  c->raw_group += c->raw_lanes == 0;
}

/* `number` is its place in the table. */
static void take_group(const builder *b, int group, int number, cursor *c) {
  const weft_degree_arguments *a = &b->part->arguments;
  const weft_local slot = group * b->lanes;
  uint32_t firsts[MOST_NODES];
  int lanes = 0;
  while (lanes < b->lanes && b->cells->leaves[slot + lanes] >= 0) lanes++;
  find_firsts(b, group, lanes, firsts);
  for (int lane = 0; lane < lanes; lane++) take_constrained(b, slot + lane, lane, firsts, c);

  const uint32_t *indices = weft_part_indices(b->cells, slot);
  int32_t *nodes = array_at(b, a->claimed_nodes), *hanging = array_at(b, a->hanging);
  uint16_t *places = array_at(b, a->places);
  weft_degree_group made = {c->front, c->front};
  for (int k = 0, size = b->size; k < size; k++, indices += b->lanes)
    for (uint32_t bits = firsts[k], place = b->places[k]; bits; bits &= bits - 1, made.end++) {
      nodes[made.end] = (int32_t)(indices[__builtin_ctz(bits)] & WEFT_NODE_MASK);
      places[made.end] = (uint16_t)(place + (uint32_t)__builtin_ctz(bits));
    }
  for (int lane = 0; lane < lanes && made.end > made.first; lane++) {
    write_sources(b, slot + lane, sources_of(b, number) + lane);
    made.hangs |= hanging[number * b->lanes + lane] = hanging_codes(b)[slot + lane];
  }
  ((weft_degree_group *)array_at(b, 0))[number] = made;
  c->front = made.end;
}

static weft_status write_run(void *data, int64_t first, int64_t end) {
  const builder *b = data;
  const run_start *start = &b->starts[first / RUN_GROUPS];
  cursor c = {start->claim, start[1].claim, start->group + (int)(end - first)};
  memset(sources_of(b, start->group), -1,
         (size_t)(start[1].group - start->group) * b->lanes * b->low_size * sizeof(int32_t));
  for (int64_t group = first; group < end; group++) take_group(b, (int)group, start->group + (int)(group - first), &c);
  return WEFT_OK;
}

static void describe_nodes(builder *b) {
  const int dimension = b->high->space->dimension, n = b->high->space->nodes.count;
  for (int k = 0; k < b->size; k++) {
    b->hanging_bits[k] = weft_node_hanging_bits(dimension, n, k);
    b->fixed_bits[k] = weft_space_fixed_bit(b->high->space, k);
    b->places[k] = (uint16_t)weft_degree_place(n, b->lanes, k % n, k / n % n, k / n / n, 0);
  }
  for (int k = 0; k < b->low_size; k++) b->low_fixed_bits[k] = weft_space_fixed_bit(b->low->space, k);
}

static weft_status allocate(const builder *b, run_start end) {
  weft_context *context = b->high->space->context;
  weft_degree_arguments *a = &b->part->arguments;
  const size_t cells = (size_t)end.group * b->lanes, uses = b->cells->on_gpu ? cells * b->low_size : 0;
  size_t lines = 1;
  a->group_count = end.group;
  weft_reserve(&lines, (size_t)end.group, sizeof(weft_degree_group));
  a->hanging = weft_reserve(&lines, cells, sizeof(int32_t));
  a->sources = weft_reserve(&lines, cells * b->low_size, sizeof(int32_t));
  a->claimed_nodes = weft_reserve(&lines, (size_t)end.claim, sizeof(int32_t));
  a->places = weft_reserve(&lines, (size_t)end.claim, sizeof(uint16_t));
  a->use_starts = weft_reserve(&lines, uses ? (size_t)a->owned_count + a->ghost_count + 1 : 0, sizeof(uint32_t));
  a->uses = weft_reserve(&lines, uses, sizeof(uint32_t));
  WEFT_TRY(weft_buffer_create(context, WEFT_BUFFER_CONSTANT, lines, 64, &b->part->table));
  if (uses == 0) return WEFT_OK;
  return weft_buffer_create(context, WEFT_BUFFER_PLAIN, uses, a->block * (a->single ? sizeof(float) : sizeof(double)),
                            &b->part->cells);
}

static weft_status build(builder *b, weft_pool *pool) {
  weft_context *context = b->high->space->context;
  const weft_degree_arguments *a = &b->part->arguments;
  const int groups = b->cells->plan.slot_count / b->lanes, runs = (groups + RUN_GROUPS - 1) / RUN_GROUPS;
  describe_nodes(b);
  WEFT_NEW(pool, b->starts, runs + 1);
  WEFT_TRY(weft_parallel_runs(context, groups, RUN_GROUPS, measure_run, b));
  for (run_start *next = b->starts + 1; next <= b->starts + runs; next++)
    *next = (run_start){next[-1].group + next->group, next[-1].claim + next->claim};
  WEFT_TRY(allocate(b, b->starts[runs]));
  WEFT_TRY(weft_parallel_runs(context, groups, RUN_GROUPS, write_run, b));
  if (!b->part->cells.handle) return WEFT_OK;
  return weft_group_by_keys(context, sources_of(b, 0), (uint32_t)a->group_count * b->lanes * b->low_size,
                            a->owned_count + a->ghost_count, array_at(b, a->use_starts), array_at(b, a->uses));
}

weft_status weft_degree_part_fill(const weft_form_operator *high, const weft_form_operator *low,
                                  const weft_local *low_slots, int index, weft_degree_part *part) {
  const weft_space_part *cells = &high->space->parts[index];
  builder b = {
      high, low, low_slots, index, part, cells, cells->plan.group, high->space->cell_size, low->space->cell_size};
  weft_pool pool = {0};
  const weft_status status = build(&b, &pool);
  weft_pool_free(&pool);
  return status;
}
