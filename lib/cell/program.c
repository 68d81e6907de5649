/* Sums of products as operations, and operations in rounds. */
#include "lib/cell/program.h"

#include "lib/cell/banks.h"

#include <stdlib.h>
#include <string.h>

enum { PAIRS = 3, BRANCHES = 9, READS = 2 * PAIRS + 2 };

static int larger(int a, int b) { return a > b ? a : b; }

static uint32_t place_of(int slot) { return (uint32_t)slot << WEFT_SLOT_SHIFT; }
static int slot_of(uint32_t place) { return (int)(place & WEFT_SLOT_MASK) >> WEFT_SLOT_SHIFT; }

void weft_program_begin(weft_program_builder *builder, int slot_count, int first_temporary) {
  if (builder->status != WEFT_OK) return;
  free(builder->depth);
  builder->depth = calloc((size_t)slot_count, sizeof *builder->depth);
  if (!builder->depth) builder->status = WEFT_FAIL(WEFT_ERROR_MEMORY, "out of memory for a mechanism's plan");
  builder->first = builder->count;
  builder->first_temporary = first_temporary;
  builder->temporaries = 0;
}

void weft_program_free(weft_program_builder *builder) {
  free(builder->operations);
  free(builder->depth);
  *builder = (weft_program_builder){0};
}

static weft_status append(weft_program_builder *builder, weft_operation operation) {
  if (builder->count == builder->capacity) {
    WEFT_CHECK(builder->count < WEFT_MAX_OPERATIONS, WEFT_ERROR_UNSUPPORTED,
               "the mechanism's Jacobian is too dense: it takes more than %d operations", WEFT_MAX_OPERATIONS);
    const int capacity = builder->count < WEFT_MAX_OPERATIONS / 3 ? 2 * builder->count + 1024 : WEFT_MAX_OPERATIONS;
    weft_operation *grown = realloc(builder->operations, (size_t)capacity * sizeof *grown);
    WEFT_CHECK(grown, WEFT_ERROR_MEMORY, "out of memory for a mechanism's plan");
    builder->operations = grown;
    builder->capacity = capacity;
  }
  builder->operations[builder->count++] = operation;
  return WEFT_OK;
}

static int depth_of(const int *depth, weft_product product) { return larger(depth[product.a], depth[product.b]); }

void weft_program_sum(weft_program_builder *builder, weft_sum_of sum, weft_product *products, int count) {
  if (builder->status != WEFT_OK || (count == 0 && sum.flags == 0 && sum.scale == WEFT_SLOT_ONE)) return;
  int *depth = builder->depth;
  for (int i = 1; i < count; i++) { /* stable, and quick on lists that are nearly in order */
    const weft_product product = products[i];
    int j = i;
    for (; j > 0 && depth_of(depth, products[j - 1]) > depth_of(depth, product); j--) products[j] = products[j - 1];
    products[j] = product;
  }
  /* The first operation takes the odd products, so that the last ones to be known are not held up. */
  for (int first = 0, end = (count + PAIRS - 1) % PAIRS + 1; builder->status == WEFT_OK; first = end, end += PAIRS) {
    const bool last = end >= count;
    const unsigned flags = (first == 0 ? sum.flags & WEFT_FRESH : 0) | (last ? sum.flags & WEFT_DIVIDES : 0);
    const int scale = last ? sum.scale : WEFT_SLOT_ONE;
    weft_operation operation = {.target = place_of(sum.target), .scale = place_of(scale) | flags};
    int ready = larger(depth[sum.target], depth[scale]);
    for (int k = 0; k < PAIRS; k++) {
      const bool given = first + k < end && first + k < count;
      const weft_product product = given ? products[first + k] : (weft_product){WEFT_SLOT_ZERO, WEFT_SLOT_ZERO};
      operation.a[k] = place_of(product.a);
      operation.b[k] = place_of(product.b);
      ready = larger(ready, depth_of(depth, product));
    }
    depth[sum.target] = ready + 1;
    builder->status = append(builder, operation);
    if (last) return;
  }
}

void weft_program_tree(weft_program_builder *builder, weft_sum_of sum, weft_product *products, int count) {
  while (count > BRANCHES + PAIRS && builder->status == WEFT_OK) {
    int kept = 0, i = 0;
    for (; i + BRANCHES <= count; i += BRANCHES) {
      const int temporary = builder->first_temporary + builder->temporaries++;
      weft_program_sum(builder, (weft_sum_of){temporary, WEFT_SLOT_ONE, WEFT_FRESH}, products + i, BRANCHES);
      products[kept++] = (weft_product){temporary, WEFT_SLOT_ONE};
    }
    while (i < count) products[kept++] = products[i++];
    count = kept;
  }
  builder->most_temporaries = larger(builder->most_temporaries, builder->temporaries);
  weft_program_sum(builder, sum, products, count);
}

/* The slots that an operation touches, the target first. */
static void slots_of(const weft_operation *operation, int slots[READS]) {
  slots[0] = slot_of(operation->target);
  slots[1] = slot_of(operation->scale);
  for (int k = 0; k < PAIRS; k++) {
    slots[2 + 2 * k] = slot_of(operation->a[k]);
    slots[3 + 2 * k] = slot_of(operation->b[k]);
  }
}

/* The latest mark of an operation that wrote each slot, and of one that touched it. Marks start at 1. */
typedef struct {
  int *written, *touched;
} history;

/* The latest mark among the recorded operations that conflict with this one. */
static int latest_conflict(history h, const int slots[READS]) {
  int latest = h.touched[slots[0]];
  for (int k = 1; k < READS; k++) latest = larger(latest, h.written[slots[k]]);
  return latest;
}

static void record(history h, const int slots[READS], int mark) {
  h.written[slots[0]] = mark;
  for (int k = 0; k < READS; k++) h.touched[slots[k]] = larger(h.touched[slots[k]], mark);
}

/* The indices in the order of their keys, which run from 1 to `count`. Stable. */
static weft_status sort_by(weft_pool *pool, const int *keys, int count, int *order) {
  int *starts = NULL;
  WEFT_NEW(pool, starts, count + 2);
  for (int i = 0; i < count; i++) starts[keys[i] + 1]++;
  for (int key = 1; key <= count; key++) starts[key] += starts[key - 1];
  for (int i = 0; i < count; i++) order[starts[keys[i]]++] = i;
  return WEFT_OK;
}

/* An operation comes after all that it conflicts with, since their paths to the end are longer. */
static weft_status order_by_path(weft_pool *pool, const weft_operation *operations, int count, int slot_count,
                                 int *order) {
  history h;
  int *keys = NULL, slots[READS];
  WEFT_NEW(pool, h.written, slot_count);
  WEFT_NEW(pool, h.touched, slot_count);
  WEFT_NEW(pool, keys, count);
  for (int i = count - 1; i >= 0; i--) {
    slots_of(&operations[i], slots);
    const int path = latest_conflict(h, slots) + 1;
    record(h, slots, path);
    keys[i] = count + 1 - path;
  }
  return sort_by(pool, keys, count, order);
}

/* Gives each operation the first round, from 1, that follows its conflicts and has room. */
static weft_status choose_rounds(weft_pool *pool, const weft_operation *operations, int count, int slot_count,
                                 weft_schedule_rules rules, int *rounds, int *order) {
  history h;
  int *filled = NULL, *skip = NULL, slots[READS];
  WEFT_NEW(pool, h.written, slot_count);
  WEFT_NEW(pool, h.touched, slot_count);
  WEFT_NEW(pool, filled, count + 2);
  WEFT_NEW(pool, skip, count + 2); /* for a full round, the distance to a later one; all between are full */
  for (int i = 0; i < count; i++) order[i] = i;
  if (rules.hurry) WEFT_TRY(order_by_path(pool, operations, count, slot_count, order));
  for (int i = 0; i < count; i++) {
    slots_of(&operations[order[i]], slots);
    int round = latest_conflict(h, slots) + 1;
    for (; skip[round] > 0; round += skip[round]) skip[round] += skip[round + skip[round]];
    if (++filled[round] == rules.width) skip[round] = 1;
    record(h, slots, rounds[order[i]] = round);
  }
  return sort_by(pool, rounds, count, order);
}

/* Returns the count with the padding. Without `to`, only that. */
static int list_rounds(const weft_operation *operations, int count, const int *rounds, const int *order, int granule,
                       weft_operation *to) {
  const weft_operation idle = {.target = place_of(WEFT_SLOT_UNUSED), .scale = place_of(WEFT_SLOT_ONE) | WEFT_FRESH};
  int listed = 0;
  for (int i = 0; i < count; i++) {
    const int round = rounds[order[i]];
    const bool last = i + 1 == count || rounds[order[i + 1]] != round;
    for (const int first = listed; listed == first || (last && listed % granule != 0); listed++) {
      if (!to) continue;
      to[listed] = listed == first ? operations[order[i]] : idle;
      to[listed].scale |= (uint32_t)(round - 1) << WEFT_ROUND_SHIFT;
    }
  }
  return listed;
}

static weft_status schedule(weft_pool *pool, weft_pool *scratch, const weft_operation *operations, int slot_count,
                            weft_schedule_rules rules, weft_program *program, weft_operation **scheduled) {
  const int count = program->count;
  int *order = NULL, *rounds = NULL;
  WEFT_NEW(scratch, order, count);
  WEFT_NEW(scratch, rounds, count);
  WEFT_TRY(choose_rounds(scratch, operations, count, slot_count, rules, rounds, order));
  program->rounds = count > 0 ? rounds[order[count - 1]] : 0;
  program->count = list_rounds(operations, count, rounds, order, rules.granule, NULL);
  WEFT_NEW(pool, *scheduled, program->count);
  weft_operation *list = *scheduled;
  list_rounds(operations, count, rounds, order, rules.granule, list);
  for (int first = 0, end = 0; first < program->count; first = end) {
    while (end < program->count && list[end].scale >> WEFT_ROUND_SHIFT == list[first].scale >> WEFT_ROUND_SHIFT) end++;
    weft_spread_over_banks(list + first, end - first, rules.together);
  }
  return WEFT_OK;
}

weft_status weft_program_schedule(weft_pool *pool, const weft_operation *operations, int slot_count,
                                  weft_schedule_rules rules, weft_program *program, weft_operation **scheduled) {
  weft_pool scratch = {0};
  const weft_status status = schedule(pool, &scratch, operations, slot_count, rules, program, scheduled);
  weft_pool_free(&scratch);
  return status;
}
